#include "analysis/compare/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "analysis/compare/checks.h"
#include "analysis/compare/stages.h"
#include "analysis/settings/options.h"
#include "base/option_name.h"
#include "base/ranges.h"
#include "base/text.h"
#include "base/units.h"
#include "db/kernels/pairing.h"
#include "db/objects/object_store.h"
#include "db/query/kernel_names.h"
#include "db/timeline/stored_operators.h"

namespace profdb::analysis {
namespace {

MeasuredSide measure_side(MeasurementReader& reader, const Side& side, std::string_view role,
                          std::size_t first_run) {
  std::vector<Track> tracks =
      follow(each_of(side.runs, [&](const RunInfo& run) { return reader.read_run(run.id); }), first_run);
  std::set<const Gpu*> found;
  for (const Identity* identity : identities_of(tracks)) {
    if (!identity->name->is_event()) found.insert(identity->gpu);
  }
  std::vector gpus(found.begin(), found.end());
  std::ranges::sort(gpus, [](const Gpu* a, const Gpu* b) { return *a < *b; });
  return {side, role, std::move(tracks), std::move(gpus)};
}

Presence presence_of(const Track& track) {
  // The typical launch is that of the run in the middle, so that a spike does not get to explain anything.
  std::vector<std::pair<double, ActionId>> typical;
  for (const auto& [run, measurement] : track) {
    if (measurement.typical) typical.emplace_back(measurement.durations.median(), *measurement.typical);
  }
  std::ranges::sort(typical);
  return {.signature = identity_of(track).name->signature,
          .shape = identity_of(track).shape.description(),
          .runs = track.size(),
          .launches = *median_of(track, &Measurement::launches),
          .total_ns = median_of(track, &Measurement::total_ns),
          .action = typical.empty() ? std::nullopt : std::optional(typical[typical.size() / 2].second)};
}

KernelComparison row_of(const Context& context, const Ambiguity& ambiguity) {
  const auto total_time = [](const MeasuredSide& side, const std::vector<std::size_t>& members) {
    const auto time = [&](std::size_t i) { return presence_of(side.tracks[i]).total_ns.value_or(0); };
    return readable(sum_of(members, time), "ns");
  };
  const bool is_compiled = identity_of(context.candidate.tracks[ambiguity.right.front()]).traits->is_compiled;
  const std::string times =
      fmt::format("; together they take {} → {}", total_time(context.baseline, ambiguity.left),
                  total_time(context.candidate, ambiguity.right));
  return {.is_remarkable = true,
          .match = "ambiguous",
          .reasons = {fmt::format(
              "ambiguous: {} in the baseline and {} in the candidate could be the same{}",
              count_of(ambiguity.left.size(), context.settings.by == GroupBy::Kernel ? "kernel" : "variant"),
              ambiguity.right.size(), is_compiled ? "" : times)}};
}

std::vector<Kernel> pair_kernels(const Context& context, const PairingOptions& options) {
  const std::vector<Track>& before = context.baseline.tracks;
  const std::vector<Track>& after = context.candidate.tracks;
  const Matching matching = pair_up(newest_of(before), newest_of(after), options);
  std::vector<Kernel> kernels;
  for (const Pair& pair : matching.pairs) {
    Kernel& kernel = kernels.emplace_back(Kernel{&before[pair.left], &after[pair.right]});
    const Identity& old = identity_of(*kernel.baseline);
    const Identity& now = kernel.identity();
    kernel.row.code_changed = now.variant.code_differs_from(old.variant);
    kernel.row.match = pair.how;
    if (old.shape != Shape() && now.shape != Shape())
      kernel.row.match += fmt::format(", {} {}", old.shape == now.shape ? "same" : "other",
                                      now.shape.inputs.empty() ? "launch shape" : "shapes");
  }
  for (std::size_t number = 0; const Ambiguity& ambiguity : matching.ambiguities) {
    const KernelComparison row = row_of(context, ambiguity);
    for (const std::size_t i : ambiguity.right)
      kernels.push_back({.candidate = &after[i], .ambiguity = number, .row = row});
    for (const std::size_t i : ambiguity.left)
      kernels.push_back({.baseline = &before[i], .ambiguity = number, .row = row});
    ++number;
  }

  std::map<std::string_view, const KernelName*> removed;
  for (const std::size_t i : matching.only_left) {
    kernels.push_back(
        {.baseline = &before[i], .row = {.verdict = Verdict::Removed, .reasons = {"only in the baseline"}}});
    removed[kernels.back().name().function] = &kernels.back().name();
  }
  for (const std::size_t i : matching.only_right) {
    kernels.push_back(
        {.candidate = &after[i], .row = {.verdict = Verdict::Added, .reasons = {"only in the candidate"}}});
    const KernelName& name = kernels.back().name();
    const auto namesake = removed.find(name.function);
    if (namesake == removed.end() || namesake->second->stable == name.stable) continue;
    KernelComparison& row = kernels.back().row;
    row.is_remarkable = row.has_removed_namesake = true;
    row.reasons.push_back(fmt::format("another {} was removed", name.function));
  }
  for (Kernel& kernel : kernels) {
    if (kernel.baseline != nullptr) kernel.row.baseline = presence_of(*kernel.baseline);
    if (kernel.candidate != nullptr) kernel.row.candidate = presence_of(*kernel.candidate);
    for (const Metric& metric : context.metrics) {
      Metric own = metric_for(context.settings, metric, kernel.identity());
      // A history may know the direction that one file does not.
      if (!own.has_direction && kernel.is_paired())
        own = metric_for(context.settings, metric, identity_of(*kernel.baseline));
      kernel.metrics.push_back(std::move(own));
    }
    if (kernel.is_timed_pair()) kernel.clock = check_clock(context.db, kernel);
  }
  return kernels;
}

/// Each model of GPU is compared with itself. One that only one side has is said, and counts for nothing.
void assign_gpus(const Context& context, std::span<Kernel> kernels, Obstacles& obstacles) {
  const std::vector<const Gpu*>& before = context.baseline.gpus;
  const std::vector<const Gpu*>& after = context.candidate.gpus;
  const auto counterpart = [&](const Gpu* gpu, const std::vector<const Gpu*>& others) -> const Gpu* {
    if (std::ranges::count(others, gpu) > 0) return gpu;
    const auto found = std::ranges::find_if(others, [&](const Gpu* other) {
      return obstacles.overrode(ObstacleKind::Gpu) || gpu->may_be(*other);
    });
    return found == others.end() ? nullptr : *found;
  };
  std::set<std::string> notes;
  for (Kernel& kernel : kernels) {
    const Gpu* own = kernel.identity().gpu;
    if (kernel.name().is_event()) {
      kernel.gpu = own;
    } else if (kernel.candidate == nullptr) {
      kernel.gpu = counterpart(own, after);
    } else if (const Gpu* old = counterpart(own, before)) {
      // Through the baseline's, so that two spellings of one model end up in one group.
      kernel.gpu = counterpart(old, after);
    }
    if (kernel.gpu != nullptr || before.empty() || after.empty() || obstacles.met.contains(ObstacleKind::Gpu))
      continue;
    notes.insert(kernel.candidate != nullptr
                     ? own->description() + " has no baseline, so its kernels were not checked"
                     : "the candidate did not run on " + own->description() +
                           ", so nothing was checked there");
    obstacles.is_partial = true;
  }
  std::ranges::copy(notes, std::back_inserter(obstacles.result.notes));
}

/// The stages up to the verdicts of the rows. Those point into it.
struct JudgedSides {
  JudgedSides(db::Connection& db, const Baseline& baseline, const Side& candidate, Settings own)
      : settings(std::move(own)),
        reader(
            db, settings,
            each_of(settings.gates, [&](const Gate& it) { return find_metric(db, it.metric, it.better); })),
        context{db, settings, reader.metrics(), measure_side(reader, baseline, "baseline", kFirstBaselineRun),
                measure_side(reader, candidate, "candidate", kFirstCandidateRun)},
        result{{.baseline = baseline, .candidate = candidate}} {
    check_sides(context, obstacles);
    kernels = pair_kernels(context, {.any_gpu = obstacles.overrode(ObstacleKind::Gpu),
                                     .any_profiler = obstacles.overrode(ObstacleKind::Profiler)});
    assign_gpus(context, kernels, obstacles);
    check_recordings(context, kernels, obstacles);
    check_debug_builds(kernels, obstacles);
    check_benchmarks(context, kernels, obstacles);
    check_compiled_code(context, reader.catalog(), kernels, obstacles);
    // How often a case was measured is no part of its result.
    context.counts_are_comparable =
        can_compare_counts(context, obstacles) &&
        std::ranges::none_of(kernels, [](const Kernel& it) { return it.name().benchmark.has_value(); });
    if (settings.by == GroupBy::Kernel)
      std::ranges::move(db::alias_warnings(db, settings.aliases), std::back_inserter(result.notes));

    if (settings.uses_history) context.earlier = look_back(context, reader, baseline.later);
    add_earlier_runs(context.earlier, kernels);
    few_runs = judge(context, kernels, result);
    locate_changes(context, kernels);
  }

  Settings settings;
  MeasurementReader reader;
  Context context;
  Judgement result;
  Obstacles obstacles{settings.allowed, result};
  std::vector<Kernel> kernels;
  std::optional<std::string> few_runs;
};

/// The settings with which operators are judged beside the kernels; empty where that would say nothing.
std::optional<Settings> settings_for_operators(const JudgedSides& judged) {
  const Context& context = judged.context;
  Settings settings = context.settings;
  std::erase_if(settings.gates, [](const Gate& it) { return usual_name(it.metric) != kDuration; });
  const auto has_operators = [&](const RunInfo& run) { return db::has_operators(context.db, run.id); };
  const auto is_unchanged = [](const auto& row) { return row.verdict == Verdict::Unchanged; };
  if (settings.by != GroupBy::Kernel || settings.gates.empty() || !settings.nvtx.empty() ||
      settings.group_by_nvtx || !std::ranges::all_of(context.baseline.runs, has_operators) ||
      !std::ranges::all_of(context.candidate.runs, has_operators) ||
      (std::ranges::all_of(judged.kernels, is_unchanged, &Kernel::row) &&
       std::ranges::all_of(judged.result.totals, is_unchanged))) {
    return std::nullopt;
  }
  settings.by = GroupBy::Operator;
  return settings;
}

/// No kernel's row follows an operator from one kernel to another, so such an operator gets its own.
void add_operators_with_other_kernels(const JudgedSides& operators, JudgedSides& judged) {
  for (const Kernel& it : operators.kernels) {
    if (it.row.code_changed != true || it.name().function.starts_with('(')) continue;
    judged.kernels.emplace_back(it).is_beside_kernels = true;
  }
  judged.result.acceptances.insert(operators.result.acceptances.begin(), operators.result.acceptances.end());
}

}  // namespace

Judgement compare_sides(db::Connection& db, const Baseline& baseline, const Side& candidate,
                        const Settings& settings) {
  JudgedSides judged(db, baseline, candidate, settings);
  auto& [own_settings, reader, context, result, obstacles, kernels, few_runs] = judged;
  std::optional<JudgedSides> operators;
  if (const std::optional<Settings> by_operator = settings_for_operators(judged)) {
    if (result.obstacles.empty()) {
      add_operators_with_other_kernels(operators.emplace(db, baseline, candidate, *by_operator), judged);
    } else if (result.obstacles.front().kind == ObstacleKind::Gpu) {
      result.notes.push_back(fmt::format("{} with {} sets the two GPUs side by side",
                                         option_name("by", "operator"), option_name("allow", "gpu")));
    }
  }

  const bool has_empty_side = obstacles.met.contains(ObstacleKind::Empty);
  check_coverage(context, kernels, obstacles);
  check_profiler_settings(context, kernels, obstacles);
  if (!has_empty_side && std::ranges::equal(baseline.runs, candidate.runs, {}, &RunInfo::id, &RunInfo::id))
    result.notes.emplace_back("both sides are the same runs");
  if (!baseline.caveat.empty()) result.notes.push_back(baseline.caveat);
  if (few_runs && result.obstacles.empty()) result.notes.push_back(*few_runs);
  conclude(context, kernels, obstacles.is_partial, result);
  if (operators) explain_by_operators(operators->context, operators->kernels, result);
  return std::move(result);
}

Comparison compare_sides(db::Connection& db, std::string_view baseline, std::string_view candidate,
                         const Settings& settings) {
  const auto [before, after] = find_sides(db, baseline, candidate);
  return compare_sides(db, before, after, settings);
}

}  // namespace profdb::analysis

profdb::Comparison profdb::compare(const Database& database, std::string_view baseline,
                                   std::string_view candidate, const CompareOptions& options) {
  const analysis::Settings settings = analysis::settings_from(options);
  db::Connection& connection = db::connection_of(database);
  const db::Transaction snapshot(connection, db::Transaction::Kind::Snapshot);
  return analysis::compare_sides(connection, baseline, candidate, settings);
}
