#pragma once

// How far each number moved between the two sides, and how far noise could have moved it.

#include <cstddef>
#include <span>
#include <vector>

#include "analysis/noise/samples.h"

namespace profdb::analysis {

struct Movement {
  // In the metric's unit:
  double level = 0;  ///< What the candidate is held against: the baseline, or its usual level.
  double loss = 0;   ///< How much worse than that a quorum of the candidate's runs is; 0 if they are not.
  double typical_loss = 0;  ///< That of their median.
  double gain = 0;          ///< Like the loss, for better runs.
  double floor = 0;         ///< The one that applies: for measured noise, or else the assumed one.
  double ordinary = 0;      ///< A change that does not matter, or is within the series' own spread.
  double threshold = 0;  ///< What noise exceeds anywhere in the build only by `chance`. At least those two.

  double chance = 0;
  bool has_enough_runs = false;  ///< For that chance to keep to the false alarm rate.
  bool is_measured = false;      ///< Runs have shown the noise, so the assumed floor does not apply.
  bool is_usual = false;         ///< Earlier runs were often as bad as the candidate.
  std::size_t earlier_runs = 0;  ///< Those that were of use.
  std::size_t runs = 0;          ///< The candidate's.
  Basis basis = Basis::Floors;

  /// As a fraction of the level. Infinite from a level of zero.
  double share(double amount) const { return amount == 0 ? 0 : amount / std::abs(level); }
};

/// One for each of the samples. `false_alarm_rate` is that of all together.
std::vector<Movement> estimate_movements(std::span<const Samples* const> all, double false_alarm_rate);

}  // namespace profdb::analysis
