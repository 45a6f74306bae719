#include "db/rules/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/fail.h"
#include "db/rules/versions.h"
#include "db/store/id_list.h"
#include "db/store/upkeep/remove.h"
#include "db/store/writer/rule_result.h"

namespace profdb::db {
namespace {

std::vector<Message> messages_in(Rows row) {
  std::vector<Message> messages;
  while (row.next()) {
    Message& read = messages.emplace_back(row.as<Message, 7>());
    read.speedup = row.get<std::optional<double>>(7);
    read.finding_id = row.get<std::optional<std::int64_t>>(8);
  }
  return messages;
}

}  // namespace

std::map<std::string, StoredResult> rerun_results_of(Connection& db, ActionId action, std::string_view kind) {
  std::map<std::string, StoredResult> results;
  for (auto row = db.query(R"(
           SELECT x.result_id, r.title, r.section, r.version, x.status,
             (SELECT content FROM _rule_attachments t WHERE t.result_id = x.result_id AND t.kind = ?), r.identifier
           FROM _rule_results x CROSS JOIN _rules r USING (rule_id) WHERE x.action_id = ? AND r.origin = 'rerun')",
                           kind, action);
       row.next();) {
    results.emplace(row.text(6), row.as<StoredResult, 6>());
  }
  return results;
}

void count_results(Connection& db, ReportId report, const sql::Condition& on_nvtx_state,
                   std::span<const std::int64_t> rule_ids,
                   const std::function<void(const LaunchResults&)>& take) {
  const std::string ids = json_ids(rule_ids);
  std::vector<Param> params = {ids, report};
  params.insert(params.end(), on_nvtx_state.values.begin(), on_nvtx_state.values.end());
  // The + makes it one walk over an action's results, rather than a seek for each rule.
  for (Rows row = db.query_with(fmt::format(R"(
           SELECT a.action_id, count(x.status), total(x.status = 'failed')
           FROM _actions a
           LEFT JOIN _rule_results x ON x.action_id = a.action_id AND +x.rule_id IN (SELECT value FROM json_each(?))
           WHERE a.report_id = ? AND {} GROUP BY a.idx ORDER BY a.idx)",
                                            on_nvtx_state.sql),
                                params);
       row.next();) {
    take(row.as<LaunchResults, 3>());
  }
}

std::string results_within(std::string_view report) {
  return fmt::format(R"(x.action_id
      BETWEEN (SELECT action_id FROM _actions WHERE report_id = {0} ORDER BY idx)
          AND (SELECT action_id FROM _actions WHERE report_id = {0} ORDER BY idx DESC))",
                     report);
}

std::vector<ActionId> launches_with_results(Connection& db, ReportId report) {
  return db.list<ActionId>("SELECT DISTINCT action_id FROM _rule_results x WHERE " + results_within("?1"),
                           report);
}

std::vector<ActionId> launches_with_failures(Connection& db, ReportId report,
                                             std::span<const std::int64_t> rule_ids) {
  return db.list<ActionId>(fmt::format(R"(
      SELECT DISTINCT action_id FROM _rule_results x
      WHERE {} AND status = 'failed' AND +rule_id IN (SELECT value FROM json_each(?2)))",
                                       results_within("?1")),
                           report, json_ids(rule_ids));
}

std::string status_with_attachment(Connection& db, ActionId action, std::int64_t rule_id,
                                   std::string_view kind, std::string_view content) {
  return db
      .find<std::string>(R"(
      SELECT status FROM _rule_results JOIN _rule_attachments USING (result_id)
      WHERE action_id = ? AND rule_id = ? AND kind = ? AND content = ?)",
                         action, rule_id, kind, BlobView{content})
      .value_or("");
}

bool all_results(Connection& db, RunId run, std::int64_t rule_id, std::string_view kind,
                 const std::function<bool(const LaunchResult&)>& test) {
  for (auto row = db.query(R"(
           SELECT a.action_id, a.report_id, a.kernel_id, x.status,
             (SELECT content FROM _rule_attachments t WHERE t.result_id = x.result_id AND t.kind = ?)
           FROM _reports r CROSS JOIN _actions a USING (report_id)
           LEFT JOIN _rule_results x ON x.action_id = a.action_id AND x.rule_id = ?
           WHERE r.run_id = ? ORDER BY r.report_id, a.idx)",
                           kind, rule_id, run);
       row.next();) {
    if (!test(row.as<LaunchResult, 5>())) return false;
  }
  return true;
}

std::vector<Message> messages_about(Connection& db, ActionId action) {
  // A message without text or title only carries a table.
  return messages_in(db.query(R"(
      SELECT x.rule_id, x.status = 'done', f.type, f.title, substr(f.message, 1, 1000), f.speedup_type = 'global',
        f.finding_id AND EXISTS (SELECT 1 FROM _rule_attachments WHERE result_id = x.result_id AND kind = ?),
        f.speedup, f.finding_id
      FROM _rule_results x
      LEFT JOIN _findings f ON f.result_id = x.result_id AND (f.message <> '' OR f.title <> '' OR f.type <> 'none')
      WHERE x.action_id = ? AND x.status <> 'skipped')",
                              kChangeKind, action));
}

std::vector<Message> messages_about(Connection& db, RunId run) {
  return messages_in(db.query(R"(
      SELECT rule_id, status = 'done', type, title, message, 1, 0, speedup, NULL
      FROM _reports CROSS JOIN _run_findings USING (report_id) WHERE run_id = ?)",
                              run));
}

void forget_other_kind(Connection& db, std::string_view identifier, bool is_about_runs,
                       std::optional<RunId> run) {
  for (const auto rule : db.list<std::int64_t>(R"(
           SELECT rule_id FROM _rules
           WHERE identifier = ? AND origin = 'rerun' AND (rule_id IN (SELECT rule_id FROM _run_findings)) <> ?)",
                                               identifier, is_about_runs)) {
    Transaction transaction(db);
    const std::string chosen =
        "rule_id = ?1 AND report_id IN (SELECT report_id FROM _reports WHERE run_id = coalesce(?2, run_id))";
    db.execute("DELETE FROM _run_findings WHERE " + chosen, rule, run);
    for (const auto result : db.list<std::int64_t>(
             "SELECT result_id FROM _rule_results JOIN _actions USING (action_id) WHERE " + chosen, rule,
             run))
      remove_rule_result(db, result);
    erase_unused_rules(db);
    transaction.commit();
  }
}

std::size_t forget_rules(Connection& db, std::span<const std::string> identifiers) {
  Transaction transaction(db);
  std::size_t erased = 0;
  for (const std::string& rule : std::set(identifiers.begin(), identifiers.end())) {
    const auto results =
        db.list<std::int64_t>("SELECT result_id FROM rule_results WHERE rule = ? AND origin = 'rerun'", rule);
    for (const std::int64_t result : results) remove_rule_result(db, result);
    const std::size_t count =
        results.size() +
        db.execute(
            "DELETE FROM _run_findings WHERE rule_id IN (SELECT rule_id FROM _rules WHERE identifier = ?)",
            rule);
    if (count == 0) fail(ErrorKind::NotFound, "`rules run` has stored nothing for a rule '{}'", rule);
    erased += count;
  }
  erase_unused_rules(db);
  transaction.commit();
  return erased;
}

}  // namespace profdb::db
