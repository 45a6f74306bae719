#pragma once

#include <optional>
#include <span>
#include <vector>

#include "db/kernels/metric.h"
#include "db/store/connection.h"
#include "db/store/traits.h"
#include "db/summary/launch_groups.h"

namespace profdb::kernels {

/// Which of a report's launches to read, and what of them.
struct LaunchQuery {
  ReportId report{};
  const db::Traits& traits;
  std::optional<KernelId> kernel;  ///< Empty for all.
  std::span<const Metric> metrics;
};

struct MeasuredGroup {
  db::LaunchGroup group;
  std::vector<std::vector<double>> values;  ///< For each metric, of each launch; none for the duration.
  double rounding_ns = 0;
  std::int64_t sm_count = 0;  ///< Printed output gives it for the launch, and not for the GPU.
  bool is_summary = false;    ///< Its launches were not read.
};

/// From the report's summary, where it has one that serves.
std::vector<MeasuredGroup> read_launches(db::Connection& db, const Selection& selection,
                                         const LaunchQuery& query);

/// The details page of a CSV export prints two decimals of a number that is at least 1.
inline constexpr double kWorstRounding = 0.005;

}  // namespace profdb::kernels
