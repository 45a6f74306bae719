// The peak rates of GPU models. A trace has no counters that would tell them.

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gpu/operator.h"

namespace profdb::gpu {

/// From the makers' data sheets: at the boost clock, and without sparsity. 0 for what a model lacks.
struct Peaks {
  std::int64_t sm_count = 0;
  double gb_per_second = 0;
  // In 10^12 operations a second, of matrix products.
  double fp64 = 0;
  double fp32 = 0;
  double tf32 = 0;
  double fp16 = 0;  ///< Also bf16.
  double fp8 = 0;
};

/// Null for an unknown model, and for a slice of a known one, which has fewer multiprocessors.
const Peaks* peaks_of(std::string_view gpu_name, std::int64_t sm_count);

/// The time of one call at the peaks.
struct LeastTime {
  double ns = 0;
  bool is_compute_bound = false;
};

/// With the tensor cores of `precision`, which may be "tf32". Empty where the work or the peak is unknown.
std::optional<LeastTime> least_time(const Operator& it, std::string_view precision, const Peaks& peaks);

}  // namespace profdb::gpu
