#include "rules/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "db/store/rule_versions.h"
#include "db/store/traits.h"
#include "rules/sql_rule.h"

namespace profdb::rules {
namespace {

using Redo = RuleRunOptions::Redo;

/// The versions under which results are stored, of those that start like this.
std::map<std::string, std::int64_t> rule_ids(db::Connection& db, const RuleInfo& rule,
                                             const std::string& start) {
  const std::string end = start + std::string(3 * sizeof(Digest), '\xff');
  std::map<std::string, std::int64_t> ids;
  for (auto row = db.query(R"(
           SELECT version, rule_id FROM _rules
           WHERE (identifier, title, section, origin) = (?, ?, ?, 'rerun') AND version BETWEEN ? AND ?)",
                           rule.identifier, rule.title, rule.section, db::BlobView{start}, db::BlobView{end});
       row.next();) {
    ids.emplace(row.text(0), row.integer(1));
  }
  return ids;
}

void keep_unchanged_results(db::Connection& db, const Plan& plan) {
  for (std::size_t i = 0; i < plan.agenda.size(); ++i) {
    const LoadedRule& rule = plan.set->rules()[i];
    SqlRule* sql = as_sql_rule(rule);
    if (sql == nullptr) continue;
    sql->forget_executions();
    if (plan.agenda[i].value_or(Redo::Everything) == Redo::Everything) continue;
    for (const RunId run : plan.keys.runs()) {
      const std::string key = plan.keys.key(rule, run);
      const auto stored = rule_ids(db, rule.info, key.substr(0, key.size() - sizeof(Digest)));
      if (stored.size() != 1 || stored.contains(key)) continue;
      const std::int64_t id = stored.begin()->second;
      if (sql->says_the_same(db, run, id, plan.settings->time_limit)) db::change_rule_version(db, id, key);
    }
  }
}

class Planner {
 public:
  Planner(db::Connection& db, Plan& plan)
      : db_(db),
        plan_(plan),
        nvtx_(plan.settings->nvtx.on_state("a.nvtx_state_id")),
        ids_(plan.agenda.size()) {
    Hasher filter;
    filter.field(nvtx_.sql);
    for (const std::string& value : nvtx_.values) filter.field(value);
    if (!plan.settings->nvtx.empty()) filter_digest_ = filter.digest().hex();
  }

  void add(RunId run) {
    find_rule_ids(run);
    for (const auto report :
         db_.list<ReportId>("SELECT report_id FROM reports WHERE run_id = ? ORDER BY 1", run)) {
      const Target place{.report = report, .run = run};
      db::traits_of(db_, report).has_timeline ? add_trace(place) : add_launches(place);
    }
  }

 private:
  bool redoes(Redo what) const { return std::ranges::count(plan_.agenda, what) > 0; }

  void find_rule_ids(RunId run) {
    const bool is_first = id_list_.empty();
    id_list_ = "[0";
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      const LoadedRule& rule = plan_.set->rules()[i];
      if (!plan_.agenda[i]) continue;
      if (is_first || ResultKeys::depends_on_history(rule)) {
        const std::string key = plan_.keys.key(rule, run);
        ids_[i] = rule_ids(db_, rule.info, key)[key];
      }
      id_list_ += fmt::format(",{}", ids_[i]);
    }
    id_list_ += "]";
  }

  /// The id of each selected action, then `columns`, which can look up a rule_id `IN current`.
  db::Rows launches_of(ReportId report, std::string_view columns) {
    std::vector<db::Param> params = {id_list_, report};
    params.insert(params.end(), nvtx_.values.begin(), nvtx_.values.end());
    return db_.query_with(fmt::format(R"(
        WITH current AS (SELECT value FROM json_each(?))
        SELECT a.action_id, {} FROM _actions a WHERE a.report_id = ? AND {} ORDER BY a.idx)",
                                      columns, nvtx_.sql),
                          params);
  }

  void add_launches(Target target) {
    // The + makes it one walk over an action's results, rather than a seek for each rule.
    const std::string count = fmt::format(
        "(SELECT count(*) FROM _rule_results x WHERE x.action_id = a.action_id AND +x.rule_id IN current {})",
        redoes(Redo::Failed) ? "AND x.status <> 'failed'" : "");
    const auto due = std::ranges::count_if(plan_.agenda, [](const auto& redo) { return redo.has_value(); });
    const bool redoes_all = redoes(Redo::Everything);
    for (auto row = launches_of(target.report, count); row.next(); ++plan_.selected) {
      target.action = row.get<ActionId>(0);
      if (redoes_all || row.integer(1) < due) plan_.pending.push_back(target);
    }
  }

  void add_trace(Target target) {
    struct Launches {
      std::vector<ActionId> actions;
      bool retries = false;
    };
    std::map<std::pair<KernelId, std::int64_t>, Launches> kernels;
    const std::string_view columns = !redoes(Redo::Failed) ? "kernel_id, device_id, 0" : R"(
        kernel_id, device_id, EXISTS (SELECT 1 FROM _rule_results x
          WHERE x.action_id = a.action_id AND +x.rule_id IN current AND x.status = 'failed'))";
    for (auto row = launches_of(target.report, columns); row.next(); ++plan_.selected) {
      Launches& launches = kernels[{row.get<KernelId>(1), row.integer(2)}];
      launches.actions.push_back(row.get<ActionId>(0));
      launches.retries = launches.retries || row.get<bool>(3);
    }
    for (auto& [key, launches] : kernels) {
      TracedKernel kernel{launches.actions.front(),
                          fmt::format("{} {}", launches.actions.size(), filter_digest_)};
      if (read_statuses(kernel) && !launches.retries) continue;
      target.traced = &plan_.traced.emplace_back(std::move(kernel));
      std::ranges::rotate(launches.actions, launches.actions.begin() + 1);
      for (const ActionId action : launches.actions) {
        target.action = action;
        plan_.pending.push_back(target);
      }
    }
  }

  /// Returns whether every rule that is due has one.
  bool read_statuses(TracedKernel& kernel) {
    bool is_complete = true;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      std::string& status = kernel.statuses.emplace_back();
      if (!plan_.agenda[i]) continue;
      if (plan_.agenda[i] != Redo::Everything) {
        status = db_.find<std::string>(R"(
            SELECT status FROM _rule_results JOIN _rule_attachments USING (result_id)
            WHERE action_id = ? AND rule_id = ? AND kind = ? AND content = ?)",
                                       kernel.first, ids_[i], kCoverKind, db::BlobView{kernel.cover})
                     .value_or("");
      }
      is_complete = is_complete && !status.empty();
    }
    return is_complete;
  }

  db::Connection& db_;
  Plan& plan_;
  sql::Condition nvtx_;
  std::string filter_digest_;
  std::vector<std::int64_t> ids_;  ///< The rule_id of each rule for the run at hand; 0 if it has no results.
  std::string id_list_;            ///< Those of the rules that are due, as JSON.
};

}  // namespace

Plan make_plan(db::Connection& db, const RuleSet& set, const RunSettings& settings, Agenda agenda) {
  std::optional<db::Transaction> snapshot(std::in_place, db, db::Transaction::Kind::Snapshot);
  Plan plan{&set, &settings, std::move(agenda), ResultKeys(db, set, settings.run, settings.aliases)};
  snapshot.reset();
  keep_unchanged_results(db, plan);

  snapshot.emplace(db, db::Transaction::Kind::Snapshot);
  Planner planner(db, plan);
  for (const RunId run : plan.keys.runs()) planner.add(run);
  return plan;
}

}  // namespace profdb::rules
