#include "analysis/compare/completeness.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "analysis/compare/presence.h"
#include "analysis/compare/verdict.h"
#include "analysis/noise/policy.h"
#include "base/text.h"
#include "db/store/traits.h"
#include "gpu/ncu_options.h"

namespace profdb::analysis {
namespace {

/// The share of the other side's time that is in launches which this side lacks; 0 unless it has fewer.
double missing_share(std::span<const Kernel> kernels, const Track* Kernel::* own,
                     const Track* Kernel::* other) {
  double missing = 0;
  double all = 0;
  double shortfall = 0;
  for (const Kernel& kernel : kernels) {
    if (kernel.gpu == nullptr) continue;
    const auto timed = [](const Track* track) {
      const auto count = [](const Measurement& it) { return static_cast<double>(it.durations.count()); };
      return track == nullptr ? 0 : std::ranges::min(collect(*track, count));
    };
    const double theirs = timed(kernel.*other);
    const double ours = timed(kernel.*own);
    shortfall += theirs - ours;
    if (theirs == 0) continue;
    const double time = presence_of(*(kernel.*other)).total_ns.value_or(0);
    all += time;
    missing += time * std::max(0.0, 1 - ours / theirs);
  }
  return shortfall > 0 && all > 0 ? missing / all : 0;
}

void check_side(db::Connection& db, const Side& side, const std::function<double()>& missing,
                Completeness& result) {
  constexpr double kShareThatMatters = 0.01;
  enum Kind : std::uint8_t { kFailed, kMayLackLaunches, kRecordingFailed, kRecordingLostEvents };
  for (const RunInfo& run : side.runs) {
    for (auto row = db.query(R"(
        SELECT 0, path, 'is of a program that failed: ' || min(d.message)
        FROM reports CROSS JOIN diagnostics d USING (report_id)
        WHERE run_id = ?1 AND d.code IN ('program_failed', 'profiler_error') GROUP BY report_id
        UNION ALL
        SELECT 1, path, 'was cut short, so launches may be missing' FROM reports WHERE run_id = ?1 AND partial
        UNION ALL
        SELECT 1, path, 'may lack launches (' || min(d.message) || ')'
        FROM reports CROSS JOIN diagnostics d USING (report_id)
        WHERE run_id = ?1 AND d.code IN ('lost_events', 'no_timestamps') GROUP BY report_id
        UNION ALL
        SELECT 2, path, 'ended with status ' || p.value || ', so events may be missing'
        FROM reports CROSS JOIN report_properties p USING (report_id)
        WHERE run_id = ?1 AND p.name = 'exit_status' AND p.value <> '0'
        UNION ALL
        SELECT DISTINCT 3, path, 'lost events (' || d.code || ' in the view diagnostics)'
        FROM reports CROSS JOIN diagnostics d USING (report_id)
        WHERE run_id = ?1 AND d.code IN ('dropped_events', 'damaged_recording', 'still_running'))",
                             run.id);
         row.next();) {
      const auto kind = row.get<Kind>(0);
      std::string text = fmt::format(
          "{} of run {} {}", std::filesystem::path(row.text(1)).filename().string(), run.name, row.text(2));
      if (kind == kFailed) {
        result.obstacles.push_back({ObstacleKind::Incomplete, std::move(text)});
      } else if (const double share = kind == kMayLackLaunches ? missing() : 0; share > kShareThatMatters) {
        result.obstacles.push_back(
            {ObstacleKind::Incomplete,
             fmt::format("{}, and does lack {} of the other side's GPU time", text, percent(share))});
      } else {
        result.rules_out_unchanged |= kind != kMayLackLaunches;
        result.notes.push_back(std::move(text));
      }
    }
  }
}

/// Empty if no report has a command line.
std::optional<std::set<std::string>> launch_filters(db::Connection& db, const Side& side) {
  std::optional<std::set<std::string>> filters;
  for (const RunInfo& run : side.runs) {
    for (const auto& command_line : db.list<std::string>(R"(
             SELECT command_line FROM reports JOIN formats USING (format)
             WHERE run_id = ? AND has_counters AND command_line NOT NULL)",
                                                         run.id)) {
      if (!filters) filters.emplace();
      filters->merge(gpu::parse_ncu_options(command_line).launch_filters);
    }
  }
  return filters;
}

/// The most in one report.
std::int64_t steps_of(db::Connection& db, const Side& side) {
  std::int64_t most = 0;
  for (const RunInfo& run : side.runs) {
    const auto last = db.find<std::int64_t>(
        "SELECT max((SELECT max(position) FROM timeline_steps s WHERE s.report_id = r.report_id)) FROM "
        "reports r "
        "WHERE run_id = ?",
        run.id);
    most = std::max(most, last.value_or(-1) + 1);
  }
  return most;
}

}  // namespace

Completeness check_completeness(db::Connection& db, const Side& baseline, const Side& candidate,
                                std::span<const Kernel> kernels) {
  Completeness result;
  check_side(
      db, baseline, [&] { return missing_share(kernels, &Kernel::baseline, &Kernel::candidate); }, result);
  check_side(
      db, candidate, [&] { return missing_share(kernels, &Kernel::candidate, &Kernel::baseline); }, result);
  return result;
}

std::optional<Obstacle> mostly_unmeasured(std::span<const Kernel> kernels) {
  double all = 0;
  double unmeasured = 0;
  for (const Kernel& kernel : kernels) {
    all += kernel.baseline_ns();
    if (kernel.is_paired() && kernel.lacks_a_time()) unmeasured += kernel.baseline_ns();
  }
  if (unmeasured <= kPolicy.unmeasured * all) return std::nullopt;
  return Obstacle{ObstacleKind::Incomplete,
                  fmt::format("the candidate has no duration for kernels with {} of the baseline's time; the "
                              "view diagnostics says why",
                              percent(unmeasured / all))};
}

std::optional<std::string> other_launches_recorded(db::Connection& db, const Side& baseline,
                                                   const Side& candidate) {
  if (const std::int64_t one = steps_of(db, baseline), other = steps_of(db, candidate);
      one != other && one > 0 && other > 0)
    return fmt::format("the traces have {} and {} steps, so launch counts are not judged", one, other);
  const auto before = launch_filters(db, baseline);
  const auto after = launch_filters(db, candidate);
  if (!before || !after || before == after) return std::nullopt;
  const auto listed = [](const std::set<std::string>& filters) {
    return filters.empty() ? "none" : join(std::vector(filters.begin(), filters.end()), " ");
  };
  return fmt::format("the profiler's launch filters differ ({} against {}), so launch counts are not judged",
                     listed(*before), listed(*after));
}

}  // namespace profdb::analysis
