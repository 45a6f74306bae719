#pragma once

// The units of a GPU, and the counters that say how busy each was.

#include <optional>
#include <string_view>

#include "gpu/measure.h"

namespace profdb::gpu {

/// The units that can limit a kernel. Those from LoadStore on move data.
enum class Unit {
  Issue,
  Fp16,
  Fp32,
  FmaHeavy,
  Integer,
  Special,
  Fp64,
  Tensor,
  OtherCompute,  ///< The busiest part of a multiprocessor, whichever that is.
  LoadStore,
  L1,
  L2,
  Dram,
  OtherMemory,  ///< The busiest part of the memory system, whichever that is.
};

constexpr double kSectorBytes = 32;

/// "the L2 cache"
std::string_view label_of(Unit unit);

struct Load {
  Unit unit = Unit::Issue;
  Measure source;
  double share = 0;  ///< Of the unit's peak, over the whole duration.

  std::string_view label() const { return label_of(unit); }
  bool moves_data() const { return unit >= Unit::LoadStore; }
};

/// Nothing where the action has no throughput counter for the unit.
std::optional<Load> measured_load(const IAction& action, Unit unit);

/// A printed page has no table of the pipes, but one of its messages names the busiest. The load's source has
/// no name.
std::optional<Load> load_named_in_findings(const IAction& action);

}  // namespace profdb::gpu
