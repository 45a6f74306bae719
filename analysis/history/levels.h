#pragma once

// Change points: a series as a sequence of levels, with noise and spikes on them.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/noise/samples.h"

namespace profdb::analysis {

struct LevelOptions {
  double smallest_change = 0.01;  ///< A fraction.
  double resolution = 0;          ///< Of the values: a constant series is not known to be steadier than this.
  /// A new build that moves the value by more than both of these begins a level, without further runs.
  double relative_jump = 0.05;
  double absolute_jump = 0;
};

struct Level {
  std::size_t begin = 0;       ///< The index of its first observation.
  std::vector<double> values;  ///< Without spikes, and never empty.
};

struct Levels {
  std::vector<Level> levels;  ///< Empty for an empty series.
  bool ends_in_spike = false;
};

/// Takes time in proportion to the length of the series.
Levels find_levels(std::span<const Observation> series, const LevelOptions& options);

}  // namespace profdb::analysis
