#include "rules/result_keys.h"

#include "rules/sql_rule.h"

namespace profdb::rules {

ResultKeys::ResultKeys(db::Connection& db) {
  Hasher history;
  for (auto row = db.query("SELECT run_id, report_id, name, run.time, branch FROM _runs run "
                           "JOIN _reports USING (run_id) ORDER BY run.time, run_id, report_id");
       row.next();) {
    history.field(row.integer(1)).field(row.text(2)).field(row.text(3)).field(row.text(4));
    whole_history_ = history_up_to_[row.get<RunId>(0)] = history.digest();
  }
}

bool ResultKeys::depends_on_history(const LoadedRule& rule) {
  return std::holds_alternative<std::shared_ptr<SqlRule>>(rule.body);
}

std::string ResultKeys::key(const LoadedRule& rule, RunId run) const {
  std::string key(rule.version.view());
  if (const auto* sql = std::get_if<std::shared_ptr<SqlRule>>(&rule.body)) {
    // A query about one run or action is taken to look back only. Else each new run would redo all others.
    key += ((*sql)->scope() == SqlRule::Scope::Database ? whole_history_ : history_up_to_.at(run)).view();
  }
  return key;
}

}  // namespace profdb::rules
