#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "gpu/utilization.h"

namespace profdb::gpu {

/// What limits a launch.
struct Bottleneck {
  std::string_view title;  ///< "Memory bound", "Compute bound" or "Latency bound".
  Load busiest;

  bool is_latency() const { return busiest.share < kBoundShare; }
  /// "The busiest unit is device memory, at 89% of its peak."
  std::string sentence() const;
};

/// Nothing where the report measures too few units to tell.
std::optional<Bottleneck> find_bottleneck(const Utilization& use);

/// The one finding about a debug build, whose counters describe code that nobody ships.
inline constexpr std::string_view kDebugBuildRule = "DebugBuild";
inline constexpr std::string_view kDebugBuildTitle = "Debug build";
inline constexpr std::string_view kDebugBuildEvidence =
    "The kernel was compiled for a debugger (nvcc -G), which turns optimization off. Its time and counters "
    "say little about the optimized code.";
inline constexpr std::string_view kDebugBuildNextStep =
    "Compile with -lineinfo in place of -G, or in the Release configuration, and profile again.";

}  // namespace profdb::gpu
