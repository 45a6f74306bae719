// Whether the two sides were measured alike: on the same GPUs, by the same profiler, with the same settings.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>

#include "analysis/compare/stages.h"
#include "base/text.h"

namespace profdb::analysis {
namespace {

using Names = std::set<std::string>;

std::string listed(const Names& names) { return fmt::to_string(fmt::join(names, " and ")); }

bool has_value(const Track& track) {
  return std::ranges::any_of(track, [](const TrackPoint& point) {
    return std::ranges::any_of(point.measurement.values, &std::optional<double>::has_value);
  });
}

void check_emptiness(const MeasuredSide& side, const Settings& settings, Obstacles& obstacles) {
  if (std::ranges::any_of(side.tracks, has_value)) return;
  if (side.runs.empty()) return obstacles.meet_empty(side, "no runs");
  const std::string& metric = settings.gates.front().metric;
  if (settings.by != GroupBy::Kernel && side.tracks.empty() && !run_metric_unit(metric))
    return obstacles.meet_empty(side, "no trace with PyTorch's operators");
  if (!side.tracks.empty() || run_metric_unit(metric)) return obstacles.meet_unmeasured(side, metric);
  obstacles.meet_empty(side,
                       settings.nvtx.empty() ? "no launches" : "no launches that pass the NVTX filters");
}

/// Of its kernels, or if it has none, of its steps.
std::vector<const Gpu*> gpus_of(const MeasuredSide& side) {
  std::vector<const Gpu*> gpus = side.gpus;
  for (const Identity* identity : identities_of(side.tracks)) {
    if (side.gpus.empty() && run_metric_unit(identity->name->event_kind)) gpus.push_back(identity->gpu);
  }
  return gpus;
}

void check_models(const Context& context, Obstacles& obstacles) {
  const std::vector<const Gpu*> before = gpus_of(context.baseline);
  const std::vector<const Gpu*> after = gpus_of(context.candidate);
  if (before.empty() || after.empty()) return;
  const bool is_traced = identity_of(context.candidate.tracks.front()).traits->has_timeline;
  const auto may_be = [](const Gpu* a, const Gpu* b) { return a->may_be(*b); };
  if (const auto shared = std::ranges::find_first_of(before, after, may_be); shared != before.end()) {
    if (is_traced && (*shared)->is_unnamed)
      obstacles.result.notes.emplace_back(
          "neither side's trace names its GPU; the verdict holds only if it is one model");
    return;
  }

  // Slices of one model differ only in their size.
  const bool names_agree =
      before.front()->description() == after.front()->description() && !before.front()->description().empty();
  const auto described = [&](const std::vector<const Gpu*>& gpus) {
    Names names;
    for (const Gpu* gpu : gpus) {
      std::string name = gpu->description();
      if (gpu->is_unnamed && !is_traced && gpu->vendor.empty()) {
        name = "an unnamed machine";
      } else if (gpu->is_unnamed) {
        name = fmt::format("an unnamed {}{}GPU{}{}", gpu->vendor, gpu->vendor.empty() ? "" : " ",
                           name.empty() ? "" : " of ", name);
      }
      names.insert(name + (names_agree ? fmt::format(" with {} SMs", gpu->sm_count) : ""));
    }
    return listed(names);
  };
  const bool is_known = !before.front()->is_unnamed && !after.front()->is_unnamed;
  obstacles.meet(ObstacleKind::Gpu,
                 fmt::format("{}another GPU: the baseline ran on {}, the candidate on {}",
                             is_known || !is_traced ? "" : "perhaps ", described(before), described(after)));
}

/// On each model, how many GPUs one report of a side used: the most in a run, and the fewest over runs.
std::map<const Gpu*, std::size_t> gpu_counts(const MeasuredSide& side) {
  std::map<const Gpu*, std::map<std::size_t, std::size_t>> by_run;
  for (const Track& track : side.tracks) {
    for (const auto& [run, measurement] : track) {
      if (measurement.gpus_in_report == 0) continue;
      std::size_t& count = by_run[measurement.identity.gpu][run];
      count = std::max(count, measurement.gpus_in_report);
    }
  }
  std::map<const Gpu*, std::size_t> counts;
  for (const auto& [gpu, runs] : by_run) counts[gpu] = std::ranges::min(std::views::values(runs));
  return counts;
}

void check_gpu_counts(const Context& context, Obstacles& obstacles) {
  const auto after = gpu_counts(context.candidate);
  for (const auto& [gpu, count] : gpu_counts(context.baseline)) {
    for (const auto& [other, other_count] : after) {
      if (count == other_count || !gpu->may_be(*other)) continue;
      return obstacles.meet(ObstacleKind::Devices, fmt::format("the baseline used {} and the candidate {}",
                                                               count_of(count, "GPU"), other_count));
    }
  }
}

/// Of a side's kernels, or if it has none, of its events.
Names profilers_of(const MeasuredSide& side) {
  Names profilers;
  for (const Identity* identity : identities_of(side.tracks)) {
    if (side.gpus.empty() || !identity->name->is_event()) profilers.insert(*identity->profiler);
  }
  return profilers;
}

void check_profilers(const Names& before, const Names& after, Obstacles& obstacles) {
  if (before.empty() || after.empty() || std::ranges::find_first_of(before, after) != before.end()) return;
  obstacles.meet(
      ObstacleKind::Profiler,
      fmt::format("another profiler: the baseline is from {} and the candidate from {}, which time "
                  "things differently",
                  listed(before), listed(after)));
}

/// Each run that has ranks should have all that any other has.
void check_ranks(const Context& context, Obstacles& obstacles) {
  constexpr std::string_view kRanks = "SELECT rank FROM reports WHERE run_id = ? AND rank NOT NULL";
  Runs runs = context.baseline.runs;
  std::ranges::copy(context.candidate.runs, std::back_inserter(runs));
  const auto all = values_in<std::int64_t>(context.db, runs, kRanks);
  for (const RunInfo& run : runs) {
    const auto own = values_in<std::int64_t>(context.db, {run}, kRanks);
    std::vector<std::int64_t> missing;
    std::ranges::set_difference(all, own, std::back_inserter(missing));
    if (own.empty() || missing.empty()) continue;
    obstacles.meet(ObstacleKind::Ranks, fmt::format("run {} is missing rank{} {}", run.name,
                                                    missing.size() > 1 ? "s" : "", fmt::join(missing, ", ")));
  }
}

/// What the launches say, whatever the command line asked for: locking fails without the permission.
std::optional<bool> clocks_were_locked(db::Connection& db, const Side& side) {
  const auto states = values_in<bool>(db, side.runs, R"(
      SELECT a.clock_locked FROM reports r CROSS JOIN main.actions a USING (report_id)
      WHERE r.run_id = ? AND a.idx = 0 AND a.clock_locked NOT NULL)");
  return states.empty() ? std::nullopt : std::optional(*states.begin());
}

}  // namespace

void Obstacles::meet(ObstacleKind kind, const std::string& reason) {
  met.insert(kind);
  if (allowed.contains(kind)) {
    result.notes.push_back("compared in spite of this: " + reason);
  } else {
    result.obstacles.push_back({kind, reason});
  }
}

void Obstacles::meet_empty(const MeasuredSide& side, std::string_view lack) {
  meet(ObstacleKind::Empty, fmt::format("the {} is empty: {} has {}", side.role, side.description, lack));
}

void Obstacles::meet_unmeasured(const MeasuredSide& side, std::string_view metric) {
  if (metric == kStepTime)
    return meet_empty(side, "no trace with steps; the view timeline_steps lists those that were found");
  if (metric == kIdleShare) return meet_empty(side, "no trace with work on a GPU");
  meet_empty(side, fmt::format("no launch with a measured {}", metric));
}

void check_sides(const Context& context, Obstacles& obstacles) {
  check_emptiness(context.baseline, context.settings, obstacles);
  check_emptiness(context.candidate, context.settings, obstacles);
  check_models(context, obstacles);
  check_gpu_counts(context, obstacles);
  check_profilers(profilers_of(context.baseline), profilers_of(context.candidate), obstacles);
  check_ranks(context, obstacles);
}

void check_debug_builds(std::span<const Kernel> kernels, Obstacles& obstacles) {
  for (const Kernel& kernel : kernels) {
    if (!kernel.is_paired()) continue;
    const std::optional<bool> before = kernel.baseline->back().measurement.debug_build;
    const std::optional<bool> after = kernel.newest().debug_build;
    if (!before || !after || before == after) continue;
    return obstacles.meet(ObstacleKind::Debug,
                          fmt::format("{} is a debug build (nvcc -G) in the {} only", kernel.name().function,
                                      *before ? "baseline" : "candidate"));
  }
}

void check_profiler_settings(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles) {
  const auto lacks_cycles = [](const Kernel& it) { return it.is_timed_pair() && !it.clock; };
  bool is_only_clock_rate = true;
  for (const std::string_view column : {"clock_control", "cache_control", "replay_mode"}) {
    const std::string sql = fmt::format("SELECT {0} FROM reports WHERE run_id = ? AND {0} NOT NULL", column);
    const Names before = values_in<std::string>(context.db, context.baseline.runs, sql);
    const Names after = values_in<std::string>(context.db, context.candidate.runs, sql);
    if (before.empty() || after.empty() || before == after) continue;
    const std::string text =
        fmt::format("other profiler settings: --{} was {} for the baseline and {} for the candidate",
                    replace_all(column, "_", "-"), listed(before), listed(after));
    // Both sides locked the clocks, to different rates, as an upgrade of the profiler does by itself.
    const bool is_clock_rate =
        column == "clock_control" && !before.contains("none") && !after.contains("none");
    is_only_clock_rate &= is_clock_rate;
    if (is_clock_rate && std::ranges::none_of(kernels, lacks_cycles)) {
      obstacles.result.notes.push_back(text + "; each change of time was checked against cycles");
    } else {
      obstacles.meet(ObstacleKind::Settings, text);
    }
  }
  const std::optional<bool> was_locked = clocks_were_locked(context.db, context.baseline);
  const std::optional<bool> is_locked = clocks_were_locked(context.db, context.candidate);
  if (!was_locked || !is_locked || was_locked == is_locked || !is_only_clock_rate) return;
  obstacles.meet(ObstacleKind::Settings, fmt::format("the clocks were locked for the {} only",
                                                     *was_locked ? "baseline" : "candidate"));
}

}  // namespace profdb::analysis
