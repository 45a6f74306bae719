#pragma once

// A real change in the runs before a candidate is no noise, so the runs before it are moved to its level.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/noise/samples.h"

namespace profdb::analysis {

/// The earlier runs of a series and then its baseline's, as logarithms.
struct Reference {
  std::vector<Observation> runs;
  double floor = 0;               ///< Above 0.
  std::size_t baseline_runs = 0;  ///< They are of one build, so no step lies between them.
  bool is_sum = false;            ///< As in Samples.
  std::size_t steps = 0;          ///< How many were taken out.
};

/// A step is a jump of more than the floor that a new build or an acceptance explains, or after which the
/// runs stand clear of those before. For that to be no chance, there must be enough runs on both sides, or
/// the gap must dwarf every jump that any of the series has taken back.
void take_out_steps(std::span<Reference> references);

/// The size of each difference between neighbours.
std::vector<double> differences_of(std::span<const double> values);

}  // namespace profdb::analysis
