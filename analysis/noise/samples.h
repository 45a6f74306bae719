#pragma once

// One number in each run of a comparison, and the smallest changes of it that count.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "base/ranges.h"
#include "base/statistics.h"
#include "profdb/verdict.h"

namespace profdb::analysis {

struct Observation {
  double value = 0;
  std::size_t run = 0;        ///< The same number in all the series that were measured together.
  bool is_new_build = false;  ///< The machine code or the launch shape differs from the observation before.
  bool is_accepted = false;   ///< Someone has accepted the level that begins here.
};

struct Floor {
  double relative = 0;
  double absolute = 0;

  double at(double level) const { return std::max(relative * std::abs(level), absolute); }
};

/// Each list is oldest first.
struct Samples {
  std::vector<Observation> earlier;    ///< Before the baseline.
  std::vector<Observation> baseline;   ///< At least one.
  std::vector<Observation> candidate;  ///< At least one.
  Floor floor;                         ///< A smaller change does not matter, however certain it is.
  Floor assumed;                       ///< Stands in for noise that nothing has measured.
  double rounding = 0;                 ///< How far print may have moved the two sides apart.
  Better better = Better::Lower;
  bool is_exact = false;      ///< What differs between runs is never noise.
  bool is_sum = false;        ///< Of series that come before it, so it rises where they do.
  bool code_changed = false;  ///< Between the sides, for certain.
};

inline std::vector<double> values_of(std::span<const Observation> runs) {
  return each_of(runs, &Observation::value);
}
inline double median_of(std::span<const Observation> runs) { return median(values_of(runs)); }

}  // namespace profdb::analysis
