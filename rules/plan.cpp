#include "rules/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "db/store/traits.h"
#include "rules/sql_rule.h"

namespace profdb::rules {
namespace {

using Redo = RuleRunOptions::Redo;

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
      const db::Traits traits = db::traits_of(db_, report);
      if (traits.is_benchmark || traits.is_compiled) continue;  // they have no launches
      traits.has_timeline ? add_trace(place) : add_launches(place);
    }
  }

 private:
  bool redoes(Redo what) const { return std::ranges::count(plan_.agenda, what) > 0; }

  void find_rule_ids(RunId run) {
    const bool is_first = due_ids_.empty();
    due_ids_.clear();
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      const LoadedRule& rule = plan_.set->rules()[i];
      if (!plan_.agenda[i]) continue;
      if (is_first || ResultKeys::depends_on_history(rule)) {
        const std::string key = plan_.keys.key(rule, run);
        ids_[i] = rule_ids(db_, rule.info, key)[key];
      }
      due_ids_.push_back(ids_[i]);
    }
  }

  void add_launches(Target target) {
    db::count_results(db_, target.report, nvtx_, due_ids_, [&](const db::LaunchResults& it) {
      ++plan_.selected;
      target.action = it.action;
      if (redoes(Redo::Everything) || it.results < std::ssize(due_ids_) ||
          (it.failures > 0 && redoes(Redo::Failed)))
        plan_.pending.push_back(target);
    });
  }

  void add_trace(Target target) {
    struct Launches {
      std::vector<ActionId> actions;
      bool retries = false;
    };
    std::map<std::pair<KernelId, std::int64_t>, Launches> kernels;
    db::count_results(db_, target.report, nvtx_, due_ids_, [&](const db::LaunchResults& it) {
      ++plan_.selected;
      Launches& launches = kernels[{it.kernel, it.device}];
      launches.actions.push_back(it.action);
      launches.retries = launches.retries || (it.failures > 0 && redoes(Redo::Failed));
    });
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
      if (plan_.agenda[i] != Redo::Everything)
        status = db::status_with_attachment(db_, kernel.first, ids_[i], kCoverKind, kernel.cover);
      is_complete = is_complete && !status.empty();
    }
    return is_complete;
  }

  db::Connection& db_;
  Plan& plan_;
  sql::Condition nvtx_;
  std::string filter_digest_;
  std::vector<std::int64_t> ids_;  ///< The rule_id of each rule for the run at hand; 0 if it has no results.
  std::vector<std::int64_t> due_ids_;  ///< Those of the rules that are due.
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
