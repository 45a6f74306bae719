#pragma once

// What makes two sides incomparable. A gate that passes such a pair is worse than none.

#include <span>
#include <string>
#include <vector>

#include "analysis/compare/kernel.h"
#include "db/store/connection.h"

namespace profdb::analysis {

/// Of its kernels, in the order of their names.
std::vector<const Gpu*> gpus_of(const MeasuredSide& measured);

/// An empty side, other or fewer GPUs, other profilers and missing ranks: all that is known before matching.
std::vector<Obstacle> find_obstacles(db::Connection& db, const MeasuredSide& baseline,
                                     const MeasuredSide& candidate, const Settings& settings);

/// For a side in which no launch has this metric.
Obstacle unmeasured_side(const MeasuredSide& measured, std::string_view metric);

struct SettingDifference {
  std::string text;
  /// Both sides locked the clocks, to different rates, as an upgrade of the profiler does by itself.
  bool is_only_clock_rate = false;
};

std::vector<SettingDifference> profiler_setting_differences(db::Connection& db, const Side& baseline,
                                                            const Side& candidate);

/// For kernels that only one side compiled for a debugger.
std::optional<Obstacle> one_debug_build(std::span<const Kernel> kernels);

}  // namespace profdb::analysis
