#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/builtin/measure.h"

namespace profdb::rules::builtin {

/// A state in which the profiler can find a warp.
struct StallReason {
  std::string_view name;
  std::string_view waits_for;  ///< Empty for a warp that is issuing, or ready to.
  std::string_view next_step;

  /// Of the metric that counts its samples for each instruction.
  std::string sample_metric() const;
};

struct Stall {
  const StallReason* reason = nullptr;
  Measure source;
  double share = 0;  ///< Of the cycles that warps are resident.
};

/// Largest first, from the warp state counters or else from PC sampling. Empty with neither.
std::vector<Stall> stalls(const IAction& action);

}  // namespace profdb::rules::builtin
