#include "analysis/compare/obstacles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "base/text.h"

namespace profdb::analysis {
namespace {

using Names = std::set<std::string>;

std::string listed(const Names& names) { return join(std::vector(names.begin(), names.end()), " and "); }

bool has_value(const Track& track) {
  return std::ranges::any_of(track, [](const TrackPoint& point) {
    return std::ranges::any_of(point.measurement.values, &std::optional<double>::has_value);
  });
}

Obstacle empty_side(const MeasuredSide& measured, std::string_view lack) {
  return {ObstacleKind::Empty,
          fmt::format("the {} is empty: {} has {}", measured.role, measured.side.description, lack)};
}

std::optional<Obstacle> emptiness(const MeasuredSide& measured, const Settings& settings) {
  if (std::ranges::any_of(measured.tracks, has_value)) return std::nullopt;
  if (measured.side.runs.empty()) return empty_side(measured, "no runs");
  const std::string& metric = settings.gates.front().metric;
  if (!measured.tracks.empty() || run_metric_unit(metric)) return unmeasured_side(measured, metric);
  return empty_side(measured,
                    settings.nvtx.empty() ? "no launches" : "no launches that pass the NVTX filters");
}

std::optional<Obstacle> other_gpu(const MeasuredSide& baseline, const MeasuredSide& candidate) {
  const std::vector<const Gpu*> before = gpus_of(baseline);
  const std::vector<const Gpu*> after = gpus_of(candidate);
  if (before.empty() || after.empty()) return std::nullopt;
  for (const Gpu* gpu : before) {
    if (std::ranges::any_of(after, [&](const Gpu* other) { return gpu->may_be(*other); }))
      return std::nullopt;
  }
  // Slices of one model differ only in their size.
  const bool names_agree = before.front()->description() == after.front()->description();
  const auto described = [&](const std::vector<const Gpu*>& gpus) {
    Names names;
    for (const Gpu* gpu : gpus) {
      names.insert(gpu->description() + (names_agree ? fmt::format(" with {} SMs", gpu->sm_count) : ""));
    }
    return listed(names);
  };
  return Obstacle{ObstacleKind::Gpu, fmt::format("another GPU: the baseline ran on {}, the candidate on {}",
                                                 described(before), described(after))};
}

/// On each model, how many GPUs one report of a side used: the most in a run, and the fewest over runs.
std::map<const Gpu*, std::size_t> gpu_counts(const MeasuredSide& measured) {
  std::map<const Gpu*, std::map<std::size_t, std::size_t>> by_run;
  for (const Track& track : measured.tracks) {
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

std::optional<Obstacle> other_gpu_count(const MeasuredSide& baseline, const MeasuredSide& candidate) {
  const auto after = gpu_counts(candidate);
  for (const auto& [gpu, count] : gpu_counts(baseline)) {
    for (const auto& [other, other_count] : after) {
      if (count == other_count || !gpu->may_be(*other)) continue;
      return Obstacle{ObstacleKind::Devices, fmt::format("the baseline used {} and the candidate {}",
                                                         count_of(count, "GPU"), other_count)};
    }
  }
  return std::nullopt;
}

/// What the launches say, whatever the command line asked for: locking fails without the permission.
std::optional<bool> clocks_were_locked(db::Connection& db, const Side& side) {
  std::set<bool> states;
  for (const RunInfo& run : side.runs) {
    for (const bool is_locked : db.list<bool>(R"(
             SELECT a.clock_locked FROM reports r CROSS JOIN main.actions a USING (report_id)
             WHERE r.run_id = ? AND a.idx = 0 AND a.clock_locked NOT NULL)",
                                              run.id)) {
      states.insert(is_locked);
    }
  }
  return states.empty() ? std::nullopt : std::optional(*states.begin());
}

/// Of a side's kernels, or if it has none, of its events.
Names profilers_of(const MeasuredSide& measured) {
  Names of_kernels;
  Names of_events;
  for (const Identity* identity : identities_of(measured.tracks)) {
    (identity->name->is_event() ? of_events : of_kernels).emplace(*identity->profiler);
  }
  return of_kernels.empty() ? of_events : of_kernels;
}

std::optional<Obstacle> other_profiler(const MeasuredSide& baseline, const MeasuredSide& candidate) {
  const Names before = profilers_of(baseline);
  const Names after = profilers_of(candidate);
  if (before.empty() || after.empty() || std::ranges::find_first_of(before, after) != before.end()) {
    return std::nullopt;
  }
  return Obstacle{
      ObstacleKind::Profiler,
      fmt::format("another profiler: the baseline is from {} and the candidate from {}, which time "
                  "things differently",
                  listed(before), listed(after))};
}

/// Each run that has ranks should have all that any other has.
void add_missing_ranks(db::Connection& db, const Side& baseline, const Side& candidate,
                       std::vector<Obstacle>& obstacles) {
  std::vector<std::pair<std::string, std::vector<std::int64_t>>> runs;
  std::set<std::int64_t> all;
  for (const Side* side : {&baseline, &candidate}) {
    for (const RunInfo& run : side->runs) {
      auto ranks = db.list<std::int64_t>(
          "SELECT DISTINCT rank FROM reports WHERE run_id = ? AND rank IS NOT NULL ORDER BY 1", run.id);
      all.insert(ranks.begin(), ranks.end());
      if (!ranks.empty()) runs.emplace_back(run.name, std::move(ranks));
    }
  }
  for (const auto& [run, ranks] : runs) {
    std::vector<std::string> missing;
    for (const std::int64_t rank : all) {
      if (!std::ranges::binary_search(ranks, rank)) missing.push_back(std::to_string(rank));
    }
    if (missing.empty()) continue;
    obstacles.push_back(
        {ObstacleKind::Ranks, fmt::format("run {} is missing rank{} {}", run, missing.size() > 1 ? "s" : "",
                                          join(missing, ", "))});
  }
}

Names values_of_setting(db::Connection& db, const Side& side, std::string_view column) {
  Names values;
  const std::string sql = fmt::format("SELECT {0} FROM reports WHERE run_id = ? AND {0} IS NOT NULL", column);
  for (const RunInfo& run : side.runs) {
    for (std::string& value : db.list<std::string>(sql, run.id)) values.insert(std::move(value));
  }
  return values;
}

}  // namespace

std::vector<const Gpu*> gpus_of(const MeasuredSide& measured) {
  std::set<const Gpu*> found;
  for (const Identity* identity : identities_of(measured.tracks)) {
    if (!identity->name->is_event()) found.insert(identity->gpu);
  }
  std::vector gpus(found.begin(), found.end());
  std::ranges::sort(gpus, [](const Gpu* a, const Gpu* b) { return *a < *b; });
  return gpus;
}

std::vector<Obstacle> find_obstacles(db::Connection& db, const MeasuredSide& baseline,
                                     const MeasuredSide& candidate, const Settings& settings) {
  std::vector<Obstacle> obstacles;
  for (const auto& obstacle :
       {emptiness(baseline, settings), emptiness(candidate, settings), other_gpu(baseline, candidate),
        other_gpu_count(baseline, candidate), other_profiler(baseline, candidate)}) {
    if (obstacle) obstacles.push_back(*obstacle);
  }
  add_missing_ranks(db, baseline.side, candidate.side, obstacles);
  return obstacles;
}

Obstacle unmeasured_side(const MeasuredSide& measured, std::string_view metric) {
  if (metric == kStepTime)
    return empty_side(measured, "no trace with steps; the view timeline_steps lists those that were found");
  if (metric == kIdleShare) return empty_side(measured, "no trace with work on a GPU");
  return empty_side(measured, fmt::format("no launch with a measured {}", metric));
}

std::vector<SettingDifference> profiler_setting_differences(db::Connection& db, const Side& baseline,
                                                            const Side& candidate) {
  std::vector<SettingDifference> differences;
  for (const std::string_view column : {"clock_control", "cache_control", "replay_mode"}) {
    const Names before = values_of_setting(db, baseline, column);
    const Names after = values_of_setting(db, candidate, column);
    if (before.empty() || after.empty() || before == after) continue;
    std::string option(column);
    std::ranges::replace(option, '_', '-');
    differences.push_back(
        {fmt::format("other profiler settings: --{} was {} for the baseline and {} for the candidate", option,
                     listed(before), listed(after)),
         column == "clock_control" && !before.contains("none") && !after.contains("none")});
  }
  const std::optional<bool> was_locked = clocks_were_locked(db, baseline);
  const std::optional<bool> is_locked = clocks_were_locked(db, candidate);
  if (was_locked && is_locked && was_locked != is_locked &&
      std::ranges::all_of(differences, &SettingDifference::is_only_clock_rate)) {
    differences.push_back(
        {fmt::format("the clocks were locked for the {} only", *was_locked ? "baseline" : "candidate")});
  }
  return differences;
}

std::optional<Obstacle> one_debug_build(std::span<const Kernel> kernels) {
  const auto is_debug = [](const Track* track) { return track->back().measurement.debug_build; };
  for (const Kernel& kernel : kernels) {
    if (!kernel.is_paired()) continue;
    const std::optional<bool> before = is_debug(kernel.baseline);
    const std::optional<bool> after = is_debug(kernel.candidate);
    if (!before || !after || before == after) continue;
    return Obstacle{ObstacleKind::Debug,
                    fmt::format("{} is a debug build (nvcc -G) in the {} only", kernel.name().function,
                                *before ? "baseline" : "candidate")};
  }
  return std::nullopt;
}

}  // namespace profdb::analysis
