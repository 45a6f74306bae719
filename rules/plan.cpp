#include "rules/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/ranges.h"
#include "db/rules/results.h"
#include "db/rules/versions.h"
#include "db/store/traits.h"
#include "db/summary/launch_kinds.h"
#include "rules/action_pass.h"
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
  Planner(db::ObjectStore& store, Plan& plan)
      : store_(store),
        db_(store.db()),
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

  /// One kernel's launches on one GPU.
  struct Launches {
    std::map<db::LaunchKind::Key, db::LaunchKind> kinds;
    /// The launches that have a stored result, or that an SQL rule names, each with its kind.
    std::map<ActionId, db::LaunchKind::Key> singled_out;
    bool retries = false;
    const TracedKernel* pending = nullptr;
    std::map<db::LaunchKind::Key, std::vector<NewResult>> silent_kinds;
  };
  using Kernels = std::map<std::pair<KernelId, std::int64_t>, Launches>;

  void add_trace(Target target) {
    Kernels kernels;
    for (const KernelId kernel : db::kernels_in(db_, target.report)) {
      for (const auto& [key, kind] : db::launch_kinds(db_, target.report, kernel, plan_.settings->nvtx)) {
        plan_.selected += kind.launches;
        kernels[{kernel, std::get<0>(key)}].kinds.emplace(key, kind);
      }
    }
    if (redoes(Redo::Failed)) {
      for (const ActionId action : db::launches_with_failures(db_, target.report, due_ids_)) {
        if (Launches* launches = single_out(target.report, action, kernels)) launches->retries = true;
      }
    }
    std::set<SqlRule*> executed;
    for (auto& [key, launches] : kernels) find_silent_kinds(target, launches, executed);
    if (std::ranges::none_of(kernels, [](const auto& it) { return it.second.pending != nullptr; })) return;

    for (const ActionId action : db::launches_with_results(db_, target.report))
      single_out(target.report, action, kernels);
    for (SqlRule* sql : executed) {
      for (const ActionId action : sql->actions_named(db_, target, plan_.settings->time_limit))
        single_out(target.report, action, kernels);
    }
    for (auto& [key, launches] : kernels) {
      if (launches.pending != nullptr) add_visits(target, key.first, launches);
    }
  }

  /// Null if the launch is not selected.
  Launches* single_out(ReportId report, ActionId action, Kernels& kernels) {
    const auto found = db::kind_of_launch(db_, report, action, plan_.settings->nvtx);
    if (!found) return nullptr;
    Launches& launches = kernels.at({found->first, std::get<0>(found->second)});
    launches.singled_out.emplace(action, found->second);
    return &launches;
  }

  /// Does nothing where the results are current.
  void find_silent_kinds(Target target, Launches& launches, std::set<SqlRule*>& executed) {
    const auto& [first_key, first_kind] =
        *std::ranges::min_element(launches.kinds, {}, [](const auto& it) { return it.second.first; });
    std::size_t count = 0;
    for (const auto& [key, kind] : launches.kinds) count += kind.launches;
    TracedKernel kernel{first_kind.first, fmt::format("{} {}", count, filter_digest_)};
    if (read_statuses(kernel) && !launches.retries) return;
    launches.singled_out.emplace(kernel.first, first_key);

    // A launch that is not the first is judged by the rules that have no status for the whole kernel.
    TracedKernel others{.statuses = kernel.statuses};
    launches.pending = &plan_.traced.emplace_back(std::move(kernel));
    target.traced = &others;
    for (const auto& [key, kind] : launches.kinds) {
      target.action = kind.first;
      auto results = kind.launches > 1 ? silent_results(plan_, target, store_) : std::nullopt;
      if (!results) continue;
      for (const auto& [rule, result] : *results) {
        SqlRule* sql = as_sql_rule(plan_.set->rules()[rule]);
        if (sql != nullptr && result.status == "done") executed.insert(sql);
      }
      launches.silent_kinds.emplace(key, std::move(*results));
    }
  }

  void add_visits(Target target, KernelId kernel, Launches& launches) {
    std::vector<ActionId> visits = each_of(launches.singled_out, [](const auto& it) { return it.first; });
    for (const auto& [action, key] : launches.singled_out) --launches.kinds.at(key).launches;
    bool needs_list = false;
    for (const auto& [key, kind] : launches.kinds) {
      if (const auto silent = launches.silent_kinds.find(key); silent != launches.silent_kinds.end()) {
        spare(silent->second, kind.launches);
      } else {
        needs_list |= kind.launches > 0;
      }
    }
    if (needs_list) {
      for (const auto& [action, key] :
           db::launches_with_kinds(db_, target.report, kernel, plan_.settings->nvtx)) {
        if (launches.kinds.contains(key) && !launches.silent_kinds.contains(key) &&
            !launches.singled_out.contains(action))
          visits.push_back(action);
      }
    }
    std::ranges::sort(visits);
    std::ranges::rotate(visits, visits.begin() + 1);
    target.traced = launches.pending;
    for (const ActionId action : visits) {
      target.action = action;
      plan_.pending.push_back(target);
    }
  }

  void spare(const std::vector<NewResult>& results, std::size_t launches) {
    plan_.spared += launches;
    for (const auto& [rule, result] : results) {
      RuleTally& tally = plan_.spared_tallies[rule];
      (result.status == "done" ? tally.done : tally.skipped) += launches;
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

  db::ObjectStore& store_;
  db::Connection& db_;
  Plan& plan_;
  sql::Condition nvtx_;
  std::string filter_digest_;
  std::vector<std::int64_t> ids_;  ///< The rule_id of each rule for the run at hand; 0 if it has no results.
  std::vector<std::int64_t> due_ids_;  ///< Those of the rules that are due.
};

}  // namespace

Plan make_plan(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings, Agenda agenda) {
  db::Connection& db = store.db();
  std::optional<db::Transaction> snapshot(std::in_place, db, db::Transaction::Kind::Snapshot);
  Plan plan{&set, &settings, std::move(agenda), ResultKeys(db, set, settings.run, settings.aliases)};
  snapshot.reset();
  keep_unchanged_results(db, plan);

  snapshot.emplace(db, db::Transaction::Kind::Snapshot);
  plan.spared_tallies.resize(plan.agenda.size());
  Planner planner(store, plan);
  for (const RunId run : plan.keys.runs()) planner.add(run);
  return plan;
}

}  // namespace profdb::rules
