#pragma once

// Every number that a verdict depends on. docs/verdicts.md has the method, and bench/verdicts.py measures
// it on real noise: run that before and after changing one.

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace profdb::analysis {

struct Policy {
  // Floors: the smallest changes that count.
  double floor = 0.02;
  double floor_ns = 100;
  double floor_of_run = 0.01;  ///< What a traced kernel must add to the time of all compute kernels.
  double floor_idle_points = 2;

  // The floors that stand in for noise while too few runs have measured it. Under Nsight Compute, unchanged
  // kernels repeat within 2.5%, and one of 11 µs has moved by 1.3 µs. A tracer leaves the clocks free.
  double assumed = 0.03;
  double assumed_traced = 0.05;
  double assumed_benchmark = 0.05;
  double assumed_recorded = 0.10;
  double assumed_communication = 1.0;
  double assumed_jitter_ns = 2000;  ///< Of one launch.
  double assumed_idle_points = 5;

  double large = 0.25;      ///< A slowdown past this never passes as inconclusive.
  double unmeasured = 0.4;  ///< A candidate with more of the time unmeasured cannot be compared.

  // Runs.
  std::size_t history_runs = 8;     ///< With the baseline's, this many measure a kernel's level and noise.
  std::size_t confirming_runs = 3;  ///< Of the candidate: fewer may all be outliers.
  std::size_t settling_runs = 5;    ///< Of the candidate: more would add little.
  std::size_t most_earlier_runs = 30;

  // The spread of a series, and its steps.
  double spread_from = 0.1;  ///< Percentiles. Outliers are mostly slow, so the top is left out.
  double spread_to = 0.7;
  double slow_runs = 0.2;         ///< A time that this share of the earlier runs reached is a usual one.
  double ordinary_spreads = 1.5;  ///< A change within this many passes at once.
  double borrowed_spreads = 2.5;  ///< The threshold of a new series, in typical spreads of the others.
  double least_spread = 0.15;     ///< In floors: no series is trusted to be steadier.
  std::size_t step_window = 17;   ///< Runs on either side of a step.
  double step_gap = 1.5;          ///< In median differences between neighbouring runs.
  double step_odds = 400;         ///< Against a chance order of the runs.
  double step_standout = 40;      ///< Divided by the number of runs: see take_out_steps().

  // The test.
  double false_alarm_rate = 0.01;
  double share_of_last_look = 0.35;  ///< Of that rate. What no look spends is for steps found in error.
  double share_of_early_looks = 0.14;
  double few_runs_factor = 2.3;     ///< Raises a share where the runs are too few for the others to be spent.
  double unconfirmed_margin = 1.5;  ///< Raises the threshold of a candidate without confirming runs.
  std::size_t most_permutations = 10'000;

  // Launches.
  std::size_t many_launches = 10;
  double size_gap = 0.3;  ///< Between launches of one shape that had inputs of different sizes.
};

inline constexpr Policy kPolicy;

/// For a time that is made from this many launches. The jitter is each launch's own, so it averages out.
inline double assumed_floor_ns(double launches) {
  return std::max(kPolicy.assumed_jitter_ns / std::sqrt(std::max(launches, 1.0)), kPolicy.floor_ns);
}

}  // namespace profdb::analysis
