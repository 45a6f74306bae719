#include "gpu/peaks.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace profdb::gpu {

const Peaks* peaks_of(std::string_view gpu_name, std::int64_t sm_count) {
  // The first that fits counts.
  static constexpr auto kModels = std::to_array<std::pair<std::string_view, Peaks>>({
      {"*V100-SXM2*", {80, 900, 7.8, 15.7, 0, 125, 0}},
      {"*V100-PCIE*", {80, 900, 7, 14, 0, 112, 0}},
      {"* T4", {40, 320, 0.25, 8.1, 0, 65, 0}},
      {"*A100-SXM4-80GB", {108, 2039, 19.5, 19.5, 156, 312, 0}},
      {"*A100 80GB PCIe", {108, 1935, 19.5, 19.5, 156, 312, 0}},
      {"*A100-*-40GB", {108, 1555, 19.5, 19.5, 156, 312, 0}},
      {"* A10", {72, 600, 0, 31.2, 62.5, 125, 0}},
      {"* L4", {58, 300, 0, 30.3, 60, 121, 242}},
      {"* L40S", {142, 864, 0, 91.6, 183, 362, 733}},
      {"*RTX 3090", {82, 936, 0, 35.6, 35.6, 71, 0}},
      {"*RTX 4090", {128, 1008, 0, 82.6, 82.6, 165.2, 330.3}},
      {"* H100 PCIe", {114, 2000, 51, 51, 378, 756, 1513}},
      {"* H100 NVL", {132, 3900, 60, 60, 417.5, 835.5, 1670.5}},
      {"* H100 80GB HBM3", {132, 3350, 67, 67, 494.7, 989.4, 1978.9}},
      {"* H800", {132, 3350, 0, 67, 494.7, 989.4, 1978.9}},
      {"* H200 NVL", {132, 4800, 60, 60, 417.5, 835.5, 1670.5}},
      {"* H200", {132, 4800, 67, 67, 494.7, 989.4, 1978.9}},
      {"* B200", {148, 7700, 37, 75, 1100, 2250, 4500}},
      {"*MI210*", {104, 1638, 45.3, 45.3, 0, 181, 0}},
      // These two cards are two GPUs each.
      {"*MI250*", {104, 1638, 45.3, 45.3, 0, 181, 0}},
      {"*MI250X*", {110, 1638, 47.9, 47.9, 0, 191.5, 0}},
      {"*MI300X*", {304, 5300, 163.4, 163.4, 653.7, 1307.4, 2614.9}},
      {"*MI325X*", {304, 6000, 163.4, 163.4, 653.7, 1307.4, 2614.9}},
      {"*MI350X*", {256, 8000, 72.1, 144.2, 0, 2307, 4614}},
      {"*MI355X*", {256, 8000, 78.6, 157.3, 0, 2516, 5033}},
  });
  const auto* found = std::ranges::find_if(kModels, [&](const auto& model) {
    return model.second.sm_count == sm_count && fits_wildcards(gpu_name, model.first);
  });
  return found == kModels.end() ? nullptr : &found->second;
}

std::optional<LeastTime> least_time(const Operator& it, std::string_view precision, const Peaks& peaks) {
  if (!it.bytes) return std::nullopt;
  const double memory_ns = *it.bytes / peaks.gb_per_second;
  if (!it.multiplies_matrices()) return LeastTime{memory_ns};
  const double rate = precision == "fp64"                          ? peaks.fp64
                      : precision == "fp32"                        ? peaks.fp32
                      : precision == "tf32"                        ? peaks.tf32
                      : precision == "fp16" || precision == "bf16" ? peaks.fp16
                      : precision == "fp8"                         ? peaks.fp8
                                                                   : 0;
  if (rate == 0 || !it.flops) return std::nullopt;
  const double compute_ns = *it.flops / rate / 1000;
  return LeastTime{std::max(compute_ns, memory_ns), compute_ns > memory_ns};
}

}  // namespace profdb::gpu
