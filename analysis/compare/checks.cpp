#include "analysis/compare/checks.h"

#include <cmath>

#include "analysis/noise/policy.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

/// Of the median over runs.
template <class Statistic>
double change_of(const Kernel& kernel, const Statistic& statistic) {
  return relative_change(*median_of(*kernel.baseline, statistic), *median_of(*kernel.candidate, statistic));
}

auto duration_at(double share) {
  return [share](const Measurement& it) -> std::optional<double> {
    if (it.durations.empty()) return std::nullopt;
    return it.durations.at(static_cast<std::size_t>(share * static_cast<double>(it.durations.count() - 1)));
  };
}

}  // namespace

std::optional<double> mean_of(const Measurement& measurement) {
  if (measurement.durations.empty()) return std::nullopt;
  return (measurement.durations.total() - measurement.overlap_ns) /
         static_cast<double>(measurement.durations.count());
}

std::optional<double> mean_without_slowest(const Measurement& measurement) {
  const db::Durations& durations = measurement.durations;
  if (durations.count() < 3) return mean_of(measurement);
  return durations.mean(0, durations.count() - 1) * (1 - measurement.overlap_ns / durations.total());
}

std::optional<double> total_time_of(const Measurement& measurement) {
  const std::optional<double> mean = mean_of(measurement);
  return mean ? std::optional(*mean * static_cast<double>(measurement.launches)) : std::nullopt;
}

bool is_communication(const Kernel& kernel) { return kernel.name().communicates; }

std::optional<Evidence::Clock> check_clock(db::Connection& db, const Kernel& kernel) {
  const auto clock_of = [&](const Measurement& it) {
    return it.typical ? clock_during(db, *it.typical) : std::nullopt;
  };
  const std::optional<double> before = median_of(*kernel.baseline, clock_of);
  const std::optional<double> after = median_of(*kernel.candidate, clock_of);
  if (!before || !after) return std::nullopt;
  return Evidence::Clock{*before, *after, change_of(kernel, mean_of)};
}

bool check_one_launch(const Kernel& kernel, double floor) {
  // A launch that is most of the time on both sides is what the kernel is there for.
  const auto is_most = [](const Track* track) {
    return 2 * *median_of(*track, duration_at(1)) > *median_of(*track, &Measurement::total_ns);
  };
  return !(is_most(kernel.baseline) && is_most(kernel.candidate)) &&
         std::abs(change_of(kernel, mean_without_slowest)) <= floor;
}

bool check_waiting(const Kernel& kernel) {
  return is_communication(kernel) && (kernel.newest().launches < kPolicy.many_launches ||
                                      change_of(kernel, duration_at(0)) <= kPolicy.large);
}

}  // namespace profdb::analysis
