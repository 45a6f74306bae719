#include "rules/plan.h"

#include <fmt/core.h>

#include <optional>

namespace profdb::rules {
namespace {

using Redo = RuleRunOptions::Redo;

/// Empty if nothing was ever stored under this key.
std::optional<std::int64_t> find_rule_id(db::Connection& db, const RuleInfo& rule, const std::string& key) {
  return db.find<std::int64_t>(
      "SELECT rule_id FROM _rules WHERE (identifier, title, section, origin, version) = (?, ?, ?, 'rerun', "
      "?)",
      rule.identifier, rule.title, rule.section, db::BlobView{key});
}

/// Brings `ids` to the rule_id of each rule for this run, and returns them as JSON.
std::string update_rule_ids(db::Connection& db, const Plan& plan, RunId run, std::vector<std::int64_t>& ids) {
  const std::vector<LoadedRule>& rules = plan.set->rules();
  const bool is_first = ids.empty();
  ids.resize(rules.size());
  std::string json = "[0";
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (is_first || ResultKeys::depends_on_history(rules[i])) {
      ids[i] = find_rule_id(db, rules[i].info, plan.keys.key(rules[i], run)).value_or(0);
    }
    json += fmt::format(",{}", ids[i]);
  }
  return json + "]";
}

}  // namespace

Plan make_plan(db::Connection& db, const RuleSet& set, const RunSettings& settings) {
  const db::Transaction snapshot(db, db::Transaction::Kind::Snapshot);
  Plan plan{&set, &settings, ResultKeys(db)};

  const sql::Condition nvtx = settings.nvtx.on_state("a.nvtx_state_id");
  // The + makes it one walk over an action's results, rather than a seek for each rule.
  const std::string sql = fmt::format(
      "SELECT a.action_id, a.report_id, (SELECT count(*) FROM _rule_results x WHERE x.action_id = "
      "a.action_id "
      "  AND +x.rule_id IN (SELECT value FROM json_each(?)) {}) "
      "FROM _reports r CROSS JOIN _actions a USING (report_id) WHERE r.run_id = ? AND {} "
      "ORDER BY r.report_id, a.idx",
      settings.redo == Redo::Failed ? "AND x.status <> 'failed'" : "", nvtx.sql);

  std::vector<std::int64_t> rule_ids;
  for (const RunId run : db.list<RunId>("SELECT run_id FROM _runs WHERE run_id = coalesce(?, run_id) "
                                        "AND run_id IN (SELECT run_id FROM _reports) ORDER BY time, run_id",
                                        settings.run)) {
    const std::string current = update_rule_ids(db, plan, run, rule_ids);
    std::vector<db::Param> params = {current, run};
    params.insert(params.end(), nvtx.values.begin(), nvtx.values.end());
    for (auto row = db.query_with(sql, params); row.next(); ++plan.selected) {
      if (settings.redo == Redo::Everything || row.get<std::size_t>(2) < rule_ids.size()) {
        plan.pending.push_back({row.get<ActionId>(0), row.get<ReportId>(1), run});
      }
    }
  }
  return plan;
}

}  // namespace profdb::rules
