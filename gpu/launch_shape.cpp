#include "gpu/launch_shape.h"

#include <algorithm>

namespace profdb::gpu {

double LaunchShape::unused_share() const {
  return std::max(0.0, multiprocessors.value - blocks.value) / multiprocessors.value;
}

std::optional<LaunchShape> launch_shape(const IAction& action) {
  if (action.workload_type() != IAction::WorkloadType::KERNEL) return std::nullopt;
  const auto blocks = measure(action, "launch__grid_size");
  // A green context or an MPS client has only some of the device.
  const auto multiprocessors =
      measure(action, {"launch__sm_count", "device__attribute_multiprocessor_count"});
  if (!blocks || !multiprocessors || blocks->value < 1 || multiprocessors->value < 1) return std::nullopt;
  return LaunchShape{*blocks, *multiprocessors};
}

std::optional<double> active_share(const IAction& action) {
  const auto active = measure(action, "sm__cycles_active.avg");
  const auto elapsed =
      measure(action, {"gpc__cycles_elapsed.max", "sm__cycles_elapsed.max", "sm__cycles_elapsed.avg"});
  if (!active || !elapsed || elapsed->value <= 0) return std::nullopt;
  return std::clamp(active->value / elapsed->value, 0.0, 1.0);
}

bool is_brief(const IAction& action) {
  return value_or(action, "gpu__time_duration.sum", kBriefNs) < kBriefNs;
}

Terms terms_of(const IAction& action) {
  return action.vendor() == "AMD" ? Terms{"wavefront", "compute unit"} : Terms{"warp", "multiprocessor"};
}

int compute_capability(const IAction& action) {
  const double major = value_or(action, "device__attribute_compute_capability_major", 0);
  const double minor = value_or(action, "device__attribute_compute_capability_minor", 0);
  return static_cast<int>(std::clamp(10 * major + minor, 0.0, 9999.0));
}

}  // namespace profdb::gpu
