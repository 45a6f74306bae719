#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "db/objects/object_store.h"
#include "gpu/roofline.h"
#include "gpu/stalls.h"
#include "gpu/utilization.h"
#include "profdb/explanation.h"

namespace profdb::analysis {

/// What was measured of one launch.
struct Profile {
  Profile(db::ObjectStore& store, ActionId id);

  /// How long a unit was busy, which is a measure of its work. Unknown where its load was not collected.
  std::optional<double> busy_ns(gpu::Unit unit) const;
  /// 0 for a pipe that is known to have been idle.
  std::optional<double> operations(gpu::Pipe pipe) const;

  std::shared_ptr<IAction> action;
  gpu::Stalls stalls;
  gpu::Utilization utilization;
  gpu::Work work;
  double duration_ns = 0;  ///< 0 where it was not measured.
  bool debug_build = false;
  std::optional<std::int64_t> code_hash;
  std::string signature;
  std::string block;  ///< Its size in each dimension.
};

/// Two launches to be compared.
struct ProfilePair {
  ProfilePair(db::ObjectStore& store, ActionId baseline, ActionId candidate);

  /// Whether something that adds this much time, or saves it if negative, goes against the trend.
  bool opposes(double added_time) const;
  /// A time as a share of the longer of the two durations.
  double share_of_time(double ns) const;

  Profile before;
  Profile after;
  Trend trend = Trend::Same;
};

/// "registers per thread: 64 → 128 (+100%)"
std::string describe_change(std::string_view label, double baseline, double candidate, std::string_view unit);

}  // namespace profdb::analysis
