#pragma once

#include <optional>

#include "gpu/measure.h"

namespace profdb::gpu {

/// How a kernel's grid lies on the multiprocessors.
struct LaunchShape {
  Measure blocks;
  Measure multiprocessors;

  /// The share of the multiprocessors that get no block at all.
  double unused_share() const;
  /// A few idle multiprocessors are the price of any tile size.
  bool is_small() const { return unused_share() >= 0.1; }
};

/// Nothing for a range or graph, whose launch metrics sum over several kernels.
std::optional<LaunchShape> launch_shape(const IAction& action);

/// The share of the duration for which the average multiprocessor had a warp.
std::optional<double> active_share(const IAction& action);

/// An empty kernel takes nearly this long.
constexpr double kEmptyLaunchNs = 4000;
/// Traces are stored by this too, so another value needs a migration.
constexpr double kBriefNs = 20'000;

/// Whether filling and draining the GPU, which take a few microseconds, are much of its duration.
bool is_brief(const IAction& action);

/// What the vendor of a launch's GPU calls these.
struct Terms {
  std::string_view warp;
  std::string_view multiprocessor;
};
Terms terms_of(const IAction& action);

/// 86 for compute capability 8.6; 0 where the action does not say.
int compute_capability(const IAction& action);

}  // namespace profdb::gpu
