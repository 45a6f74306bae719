#pragma once

// The metrics of a whole traced run, which `compare` gates and `history` follows when they are asked for.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::kernels {

inline constexpr std::string_view kStepTime = "step_time";
inline constexpr std::string_view kIdleShare = "idle_share";

/// Empty for any other metric. For both, lower is better.
std::optional<std::string_view> run_metric_unit(std::string_view metric);

struct RunMeasure {
  std::string name;  ///< The step's, such as "ProfilerStep#N", or "GPU idle".
  std::optional<std::int64_t> device_id;
  ReportId report{};
  double value = 0;  ///< Of one step, or of one GPU.
};

/// Empty for a run without a trace, or without steps.
std::vector<RunMeasure> run_measures(db::Connection& db, RunId run, std::string_view metric);

}  // namespace profdb::kernels
