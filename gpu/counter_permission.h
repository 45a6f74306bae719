#pragma once

// The commonest reason why Nsight Compute fails on a CI runner.

#include <string_view>

#include "base/text.h"

namespace profdb::gpu {

inline bool lacks_counter_permission(std::string_view ncu_output) {
  return contains(ncu_output, "ERR_NVGPUCTRPERM");
}

inline constexpr std::string_view kWithoutCounters =
    "this user may not read the GPU's performance counters (ERR_NVGPUCTRPERM), which only the machine's "
    "administrator can allow. profdb also works without them: with a trace from `nsys profile`, with the "
    "results of "
    "a benchmark suite, or with the compiled code, which needs no GPU";

}  // namespace profdb::gpu
