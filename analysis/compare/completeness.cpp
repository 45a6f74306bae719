// Whether each side recorded all that its program launched, and whether the gates could check it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "analysis/compare/stages.h"
#include "analysis/sides/run_problems.h"
#include "base/ranges.h"
#include "base/units.h"
#include "gpu/ncu_options.h"

namespace profdb::analysis {
namespace {

/// The share of the other side's time that is in launches which this side lacks; 0 unless it has fewer.
double missing_share(std::span<const Kernel> kernels, SideOfKernel own, SideOfKernel other) {
  const auto timed = [](const Track* track) {
    const auto count = [](const Measurement& it) { return static_cast<double>(it.durations.count()); };
    return track == nullptr ? 0 : std::ranges::min(collect(*track, count));
  };
  double missing = 0;
  double all = 0;
  double shortfall = 0;
  for (const Kernel& kernel : kernels) {
    if (kernel.gpu == nullptr) continue;
    const double theirs = timed(kernel.*other);
    const double ours = timed(kernel.*own);
    shortfall += theirs - ours;
    if (theirs == 0) continue;
    const double time = median_of(*(kernel.*other), &Measurement::total_ns).value_or(0);
    all += time;
    missing += time * std::max(0.0, 1 - ours / theirs);
  }
  return shortfall > 0 && all > 0 ? missing / all : 0;
}

/// `missing` is that share, for the run's side.
void check_run(db::Connection& db, const RunInfo& run, double missing, Obstacles& obstacles) {
  constexpr double kShareThatMatters = 0.01;
  for (const auto& [kind, file, problem] : problems_of(db, run.id)) {
    const std::string text = fmt::format("{} of run {} {}", file, run.name, problem);
    if (kind == RunProblem::kFailed) {
      obstacles.meet(ObstacleKind::Incomplete, text);
    } else if (kind == RunProblem::kMayLackLaunches && missing > kShareThatMatters) {
      obstacles.meet(
          ObstacleKind::Incomplete,
          fmt::format("{}, and does lack {} of the other side's GPU time", text, readable_percent(missing)));
    } else {
      obstacles.is_partial |= kind != RunProblem::kMayLackLaunches;
      obstacles.result.notes.push_back(text);
    }
  }
}

/// As they are shown to people. Empty if no report has a command line.
std::string launch_filters(db::Connection& db, const Side& side) {
  const auto command_lines = values_in<std::string>(db, side.runs, R"(
      SELECT command_line FROM reports JOIN formats USING (format)
      WHERE run_id = ? AND has_counters AND command_line NOT NULL)");
  if (command_lines.empty()) return "";
  std::set<std::string> filters;
  for (const std::string& line : command_lines) filters.merge(gpu::parse_ncu_options(line).launch_filters);
  return filters.empty() ? "none" : fmt::to_string(fmt::join(filters, " "));
}

/// The most in one report.
std::int64_t steps_of(db::Connection& db, const Side& side) {
  const auto counts = values_in<std::int64_t>(db, side.runs, R"(
      SELECT ifnull((SELECT max(position) + 1 FROM timeline_steps s WHERE s.report_id = r.report_id), 0)
      FROM reports r WHERE run_id = ?)");
  return counts.empty() ? 0 : *counts.rbegin();
}

/// Empty unless the sides were told to record different launches.
std::string other_launches_recorded(db::Connection& db, const Side& baseline, const Side& candidate) {
  if (const std::int64_t one = steps_of(db, baseline), other = steps_of(db, candidate);
      one != other && one > 0 && other > 0)
    return fmt::format("the traces have {} and {} steps", one, other);
  const std::string before = launch_filters(db, baseline);
  const std::string after = launch_filters(db, candidate);
  if (before.empty() || after.empty() || before == after) return "";
  return fmt::format("the profiler's launch filters differ ({} against {})", before, after);
}

/// Neither another gate nor a recorded step may stand in for kernels that a gate could not check.
void check_gate_met_kernels(const Context& context, const Metric& metric, std::span<const Kernel> kernels,
                            Obstacles& obstacles) {
  bool baseline_has_kernels = false;
  bool in_baseline = false;
  bool in_candidate = false;
  for (const Kernel& kernel : kernels) {
    const auto result = std::ranges::find(kernel.row.metrics, metric.name, &MetricResult::metric);
    if (result == kernel.row.metrics.end() || (kernel.name().is_event() && !metric.is_of_timeline()))
      continue;
    if (result->change || (kernel.ambiguity && metric.is_duration() && obstacles.result.gpu_time.change))
      return;
    baseline_has_kernels |= kernel.baseline != nullptr;
    in_baseline |= result->baseline.has_value();
    in_candidate |= result->candidate.has_value();
  }
  if (in_baseline && in_candidate) {
    obstacles.meet(ObstacleKind::Unmatched,
                   "the two sides have no kernel in common with a measured " + metric.name);
  } else if (metric.is_of_timeline() || (baseline_has_kernels && in_baseline != in_candidate)) {
    obstacles.meet_unmeasured(in_baseline ? context.candidate : context.baseline, metric.name);
  }
}

/// Where the candidate launched kernels that had much of the baseline's time, but has no time for them.
void check_unmeasured_time(std::span<const Kernel> kernels, Obstacles& obstacles) {
  const double all =
      sum_of(kernels, [](const Kernel& it) { return it.is_beside_kernels ? 0 : it.baseline_ns(); });
  const double unmeasured = sum_of(kernels, [](const Kernel& it) {
    return it.is_paired() && it.lacks_a_time() && !it.row.fails_gate ? it.baseline_ns() : 0;
  });
  if (unmeasured <= kPolicy.unmeasured * all) return;
  obstacles.meet(ObstacleKind::Incomplete,
                 fmt::format("the candidate has no duration for kernels with {} of the baseline's time; the "
                             "view diagnostics says why",
                             readable_percent(unmeasured / all)));
}

}  // namespace

void check_recordings(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles) {
  const double before = missing_share(kernels, &Kernel::baseline, &Kernel::candidate);
  const double after = missing_share(kernels, &Kernel::candidate, &Kernel::baseline);
  for (const RunInfo& run : context.baseline.runs) check_run(context.db, run, before, obstacles);
  for (const RunInfo& run : context.candidate.runs) check_run(context.db, run, after, obstacles);
}

bool can_compare_counts(const Context& context, Obstacles& obstacles) {
  using enum ObstacleKind;
  const std::string difference = other_launches_recorded(context.db, context.baseline, context.candidate);
  if (!difference.empty()) obstacles.result.notes.push_back(difference + ", so launch counts are not judged");
  const std::set<ObstacleKind>& met = obstacles.met;
  return difference.empty() && !met.contains(Ranks) && !met.contains(Devices) && !met.contains(Incomplete) &&
         !met.contains(Profiler);
}

void check_coverage(const Context& context, std::span<const Kernel> kernels, Obstacles& obstacles) {
  const auto is_stopped = [&] {
    return obstacles.met.contains(ObstacleKind::Empty) || !obstacles.result.obstacles.empty();
  };
  if (is_stopped()) return;
  if (compared_anything(kernels, obstacles.result)) {
    for (const Metric& metric : context.metrics) check_gate_met_kernels(context, metric, kernels, obstacles);
  } else {
    const std::string detail = std::ranges::any_of(kernels, &Kernel::is_ambiguous)
                                   ? " that can be paired without a guess"
                               : std::ranges::any_of(kernels, &Kernel::is_paired) ? " that both have measured"
                                                                                  : "";
    obstacles.meet(ObstacleKind::Unmatched, "the two sides have no kernel in common" + detail);
  }
  if (!is_stopped() && std::ranges::any_of(context.metrics, &Metric::is_duration))
    check_unmeasured_time(kernels, obstacles);
}

}  // namespace profdb::analysis
