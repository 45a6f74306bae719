#pragma once

namespace profdb::gpu {

/// 30 days. A profiler that has lost a launch's start gives the time since 1970 as its duration.
inline constexpr double kLongestDurationNs = 30 * 24 * 3600 * 1e9;

/// Whether work on a GPU can have taken this long. False for NaN.
constexpr bool is_possible_duration(double ns) { return ns >= 0 && ns <= kLongestDurationNs; }

}  // namespace profdb::gpu
