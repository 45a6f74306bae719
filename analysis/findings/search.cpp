#include "analysis/findings/search.h"

#include <algorithm>
#include <array>

#include "analysis/findings/occurrences.h"
#include "db/query/kernel_names.h"
#include "db/store/runs.h"

namespace profdb::analysis {
namespace {

FindingFilter filter_of(const FindingsOptions& options, const Settings& settings, Changes changes) {
  FindingFilter filter{.rules = {options.rules.begin(), options.rules.end()},
                       .types = {options.types.begin(), options.types.end()},
                       .origin = options.origin,
                       .has_changes = changes == Changes::Include,
                       // Whoever names two sides wants them compared.
                       .devices_apart = options.baseline.empty() && !options.baseline_action,
                       .communication = settings.communication};
  if (filter.types.empty()) filter.types = {"none", "optimization", "warning", "error"};
  return filter;
}

}  // namespace

ProblemSearch::ProblemSearch(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings,
                             Changes changes)
    : store_(&store),
      db_(&store.db()),
      options_(&options),
      settings_(&settings),
      filter_(filter_of(options, settings, changes)),
      finder_(*db_, settings.nvtx, options.action, options.baseline_action),
      reader_(store, finder_, filter_, settings.aliases),
      predecessors_(*db_, settings.aliases) {
  if (!options.baseline.empty()) baseline_ = db::find_run(*db_, options.baseline);
  if (!options.run.empty() || baseline_)
    run_ = db::find_run(*db_, options.run.empty() ? "latest" : options.run);
  if (options.action) run_ = finder_.runs()[finder_.of_action(*options.action).run];
}

/// Each once.
std::vector<const Lineage*> ProblemSearch::lineages_of(const std::vector<KernelId>& names) {
  std::vector<const Lineage*> found;
  std::set<const Lineage*> seen;
  for (const KernelId name : names) {
    std::ranges::copy_if(lineages_.of(name), std::back_inserter(found),
                         [&](const Lineage* it) { return seen.insert(it).second; });
  }
  return found;
}

/// The kernels of these runs that the options pick. A name that the runs lack picks its kernel's other names.
std::set<KernelId> ProblemSearch::names_in(const std::vector<RunId>& runs) {
  std::set<KernelId> present;
  for (const RunId run : runs)
    std::ranges::copy(kernels_of(*db_, run), std::inserter(present, present.end()));
  if (options_->kernels.empty()) return present;
  std::set<KernelId> picked;
  for (const std::string& text : options_->kernels) {
    const std::vector<KernelId> named = db::find_kernels(*db_, text);
    picked.insert(named.begin(), named.end());
    if (std::ranges::any_of(named, [&](KernelId it) { return present.contains(it); })) continue;
    for (const Lineage* lineage : lineages_of(named))
      picked.insert(lineage->names.begin(), lineage->names.end());
  }
  std::erase_if(picked, [&](KernelId it) { return !present.contains(it); });
  return picked;
}

Occurrences ProblemSearch::read(const Lineage& lineage) {
  auto launches = reader_.launches_of(lineage.names, std::nullopt);
  std::erase_if(launches, [&](const auto& it) { return !lineage.has(it.run, it.kernel); });
  return reader_.read(launches);
}

/// Whether a change that a rule reports is a difference from these kernels of the baseline.
bool ProblemSearch::is_against(ActionId action, const std::vector<KernelId>& kernels, std::size_t baseline) {
  const std::optional<Predecessor> previous = predecessors_.of(action);
  if (!previous) return true;  // the rule looks back in a way of its own
  return previous->previous_run == finder_.runs()[baseline] &&
         std::ranges::count(kernels, previous->previous_kernel) > 0;
}

Occurrences ProblemSearch::read(const Launch& launch) {
  std::vector<Launch> launches(launch.is_traced ? 2 : 1, launch);
  launches.front().stands_for = launch.is_traced ? 1 : 0;
  return reader_.read(launches);
}

void ProblemSearch::add_launch(ActionId action, ProblemList& list) {
  const Occurrences now = read(finder_.of_action(action));
  if (!options_->baseline_action) return list.add(now, false);
  const Launch baseline = finder_.of_action(*options_->baseline_action);
  list.add(now, read(baseline),
           [&](ActionId changed) { return is_against(changed, {baseline.kernel}, baseline.run); });
}

void ProblemSearch::add_kernels(ProblemList& list, const std::set<KernelId>& only) {
  if (!run_) {
    std::vector<KernelId> names;
    for (const std::string& text : options_->kernels)
      std::ranges::copy(db::find_kernels(*db_, text), std::back_inserter(names));
    if (names.empty()) names = predecessors_.reader().catalog().all_kernels();
    for (const Lineage* lineage : lineages_of(names)) list.add(read(*lineage), true);
    return;
  }
  if (!baseline_) {
    for (const KernelId name : only.empty() ? names_in({*run_}) : only)
      list.add(reader_.read(reader_.launches_of(std::array{name}, run_)), false);
    return;
  }
  const std::set<KernelId> wanted = names_in({*run_, *baseline_});
  const auto is_wanted = [&](KernelId kernel) { return wanted.contains(kernel); };
  const std::size_t baseline = finder_.place_of(*baseline_);
  for (const KernelPair& pair : pair_kernels(predecessors_.reader(), *baseline_, *run_)) {
    if (std::ranges::none_of(pair.now, is_wanted) && std::ranges::none_of(pair.before, is_wanted)) continue;
    list.add(reader_.read(reader_.launches_of(pair.now, run_)),
             reader_.read(reader_.launches_of(pair.before, baseline_)),
             [&](ActionId changed) { return is_against(changed, pair.before, baseline); });
  }
}

void ProblemSearch::add_programs(ProblemList& list) {
  const auto read = [&](const std::vector<RunId>& runs) {
    return read_run_findings(*store_, finder_, filter_, runs);
  };
  if (run_ && baseline_) {
    list.add(read({*run_}), read({*baseline_}), {});
  } else if (run_) {
    list.add(read({*run_}), false);
  } else {
    for (const std::vector<RunId>& runs : traced_programs(*db_)) list.add(read(runs), true);
  }
}

ProblemList ProblemSearch::find(Estimator& estimator, const std::set<KernelId>& only) {
  ProblemList list(estimator);
  if (options_->action) {
    add_launch(*options_->action, list);
    return list;
  }
  add_kernels(list, only);
  if (only.empty() && options_->kernels.empty() && settings_->nvtx.empty()) add_programs(list);
  return list;
}

Occurrences ProblemSearch::history_of(const Problem& problem) {
  if (const auto& leading = problem.estimate.leading) {
    for (const Lineage* lineage : lineages_.of(leading->launch.kernel)) {
      if (lineage->has(leading->launch.run, leading->launch.kernel)) return read(*lineage);
    }
    return {};
  }
  for (const std::vector<RunId>& runs : traced_programs(*db_)) {
    if (std::ranges::count(runs, finder_.runs()[problem.run]) > 0)
      return read_run_findings(*store_, finder_, filter_, runs);
  }
  return {};
}

void ProblemSearch::add_dates(std::span<Problem> problems, Estimator& estimator) {
  // The two sides of a pair can be of different lineages.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Problem*>> undated;
  for (Problem& problem : problems) {
    if (!problem.dates) undated[{problem.subject, problem.run}].push_back(&problem);
  }
  for (const auto& [subject, members] : undated) {
    std::set<std::string> rules;
    for (const Problem* problem : members) rules.insert(problem->key.rule);
    reader_.narrow_to(std::move(rules));
    const Occurrences history = history_of(*members.front());
    for (Problem* problem : members)
      problem->dates = dates_of(problem->key, history, estimator).value_or(Dates{problem->run, problem->run});
  }
}

bool ProblemSearch::has_applied_rules() {
  return reader_.has_applied_rules() ||
         std::ranges::any_of(finder_.applied_rules(run_),
                             [&](std::int64_t rule) { return reader_.takes(rule); });
}

}  // namespace profdb::analysis
