#include "rules/result_keys.h"

#include "db/kernels/predecessors.h"
#include "rules/sql_rule.h"

namespace profdb::rules {
namespace {

void hash_rows(Hasher& hasher, db::Rows rows) {
  while (rows.next()) {
    for (int column = 0; column < rows.column_count(); ++column) hasher.field(rows.text(column));
  }
}

/// A result that is made anew can get its old id again, so this goes by content.
Digest results_of_others(db::Connection& db, const std::string& rule) {
  Hasher hasher;
  hash_rows(hasher, db.query(R"(
      SELECT x.action_id, x.result_id, r.identifier, substr(r.version, 1, 16), x.status, f.type, f.title, f.message,
        f.speedup, (SELECT total(value) FROM _focus_metrics m WHERE m.finding_id = f.finding_id)
      FROM _rule_results x JOIN _rules r USING (rule_id) LEFT JOIN _findings f USING (result_id)
      WHERE r.identifier <> ? OR r.origin = 'report'
      ORDER BY x.result_id)",
                             rule));
  return hasher.digest();
}

}  // namespace

ResultKeys::ResultKeys(db::Connection& db, const RuleSet& set, std::optional<RunId> only,
                       std::span<const Alias> aliases) {
  read_runs(db, only);
  Hasher renames;
  for (const Alias& alias : aliases) renames.field(alias.old_pattern).field(alias.new_pattern);
  aliases_ = renames.digest();

  bool needs_previous = false;
  for (const LoadedRule& rule : set.rules()) {
    const SqlRule* sql = as_sql_rule(rule);
    if (sql == nullptr) continue;
    needs_previous = needs_previous || sql->reach() == SqlRule::Reach::PreviousRun;
    if (sql->reads_results())
      results_of_others_[rule.info.identifier] = results_of_others(db, rule.info.identifier);
  }
  if (!needs_previous) return;
  kernels::Predecessors predecessors(db, {aliases.begin(), aliases.end()});
  for (const RunId run : runs_) {
    Hasher hasher;
    hasher.field(digests_[run].own.view());
    for (const RunId previous : predecessors.previous_runs(run)) hasher.field(digests_[previous].own.view());
    digests_[run].with_previous = hasher.digest();
  }
}

void ResultKeys::read_runs(db::Connection& db, std::optional<RunId> only) {
  Hasher history;
  for (auto row = db.query(R"(
           SELECT run_id, uid, run_id IN (SELECT run_id FROM _reports) FROM _runs ORDER BY time, run_id)");
       row.next();) {
    const auto run = row.get<RunId>(0);
    Hasher own;
    hash_rows(own, db.query("SELECT * FROM _runs WHERE run_id = ?", run));
    hash_rows(own, db.query("SELECT key, value FROM _run_tags WHERE run_id = ? ORDER BY key", run));
    hash_rows(own, db.query("SELECT report_id FROM _reports WHERE run_id = ? ORDER BY report_id", run));
    whole_history_ = history.field(own.digest().view()).digest();
    digests_[run] = {.identity = digest_of(row.text(1)), .own = own.digest(), .with_earlier = whole_history_};
    if (row.get<bool>(2) && only.value_or(run) == run) runs_.push_back(run);
  }
}

bool ResultKeys::depends_on_history(const LoadedRule& rule) { return as_sql_rule(rule) != nullptr; }

std::string ResultKeys::key(const LoadedRule& rule, RunId run) const {
  std::string key(rule.version.view());
  const SqlRule* sql = as_sql_rule(rule);
  if (sql == nullptr) return key;

  const RunDigests& digests = digests_.at(run);
  Hasher inputs;
  inputs.field(aliases_.view());
  switch (sql->reach()) {
    case SqlRule::Reach::PreviousRun:
      inputs.field(digests.with_previous.view());
      break;
    case SqlRule::Reach::EarlierRuns:
      inputs.field(digests.with_earlier.view());
      break;
    case SqlRule::Reach::AllRuns:
      inputs.field(whole_history_.view());
      break;
  }
  if (sql->reads_results()) inputs.field(results_of_others_.at(rule.info.identifier).view());
  return key.append(digests.identity.view()).append(inputs.digest().view());
}

}  // namespace profdb::rules
