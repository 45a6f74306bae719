#include "analysis/compare/floors.h"

#include <algorithm>

#include "analysis/compare/checks.h"
#include "analysis/noise/policy.h"

namespace profdb::analysis {
namespace {

double assumed_for(const Kernel& kernel) {
  const db::Traits& traits = *kernel.identity().traits;
  if (traits.is_benchmark) return kPolicy.assumed_benchmark;
  if (traits.is_suite) return kPolicy.assumed;
  return traits.has_timeline ? kPolicy.assumed_traced : kPolicy.assumed_recorded;
}

/// A user's floor holds whether or not the noise is known.
void apply(const Floors& floors, double added_up, Samples& samples) {
  if (floors.relative) samples.floor.relative = samples.assumed.relative = *floors.relative;
  if (floors.absolute) samples.floor.absolute = samples.assumed.absolute = *floors.absolute * added_up;
}

}  // namespace

std::optional<Floors> own_floors(const Settings& settings, std::string_view metric, const KernelName& name) {
  Floors floors;
  for (const KernelFloors& own : settings.kernel_floors) {
    if (usual_name(own.metric) != metric || !name.fits(own.pattern)) continue;
    if (own.floors.relative) floors.relative = own.floors.relative;
    if (own.floors.absolute) floors.absolute = own.floors.absolute;
  }
  return floors.relative || floors.absolute ? std::optional(floors) : std::nullopt;
}

Samples samples_for(const Context& context, std::size_t gate, const Kernel& like, const Extent& extent) {
  const Settings& settings = context.settings;
  const Metric& metric = like.metrics[gate];
  const std::string& gated = context.metrics[gate].name;
  Samples samples{.better = metric.better, .is_exact = metric.is_exact()};
  if (!metric.is_exact()) {
    samples.floor.relative = kPolicy.floor;
    samples.assumed.relative = assumed_for(like);
    apply({.relative = settings.threshold}, 1, samples);
  }
  if (metric.name == kIdleShare) {
    // From 1% to 1.5% idle is a rise by half, and costs half a percent of the time.
    samples.floor.absolute = kPolicy.floor_idle_points;
    samples.assumed.absolute = kPolicy.assumed_idle_points;
  }
  // A benchmark repeats its work until the timer's steps do not matter.
  if (metric.is_duration() && !like.name().benchmark) {
    samples.floor.absolute = kPolicy.floor_ns * extent.added_up;
    samples.assumed.absolute = assumed_floor_ns(extent.launches) * extent.added_up;
  }
  // An amount is in the unit of the metric that it was given for.
  const auto in_unit = [&](Floors floors) {
    if (metric.name != gated) floors.absolute.reset();
    return floors;
  };
  apply(in_unit(settings.gates[gate].floors), extent.added_up, samples);
  std::optional<Floors> own = own_floors(settings, metric.name, like.name());
  if (const auto of_gate = own ? std::nullopt : own_floors(settings, gated, like.name()))
    own = in_unit(*of_gate);
  if (own && !extent.is_of_several_kernels) {
    apply(*own, extent.added_up, samples);
  } else if (metric.is_duration()) {
    for (Floor* floor : {&samples.floor, &samples.assumed})
      floor->absolute = std::max(floor->absolute, kPolicy.floor_of_run * extent.whole_run);
    if (!extent.is_of_several_kernels && is_communication(like))
      samples.assumed.relative = std::max(samples.assumed.relative, kPolicy.assumed_communication);
  }
  return samples;
}

}  // namespace profdb::analysis
