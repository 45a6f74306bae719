#pragma once

// A permutation test on the largest effect (Westfall and Young). If the candidate is like the runs before
// it, any other choice of as many runs is as likely to score highest. Whole runs are chosen, so this holds
// for any distribution, and however the series move together.

#include <cstddef>
#include <span>
#include <vector>

namespace profdb::analysis {

inline constexpr std::size_t kMostPooledRuns = 64;

/// How many of its runs must show a change for a side to have it: all but one in six.
inline std::size_t quorum_of(std::size_t runs) { return runs - runs / 6; }

struct CriticalScore {
  double score = 0;   ///< An unchanged candidate scores higher...
  double chance = 0;  ///< ...with at most this probability.
};

/// Each series has a score of at least 0 for each of the same runs, of which the last `chosen` are the
/// candidate's. A choice of runs scores the most that a quorum of them reach in any one series. Where the
/// runs allow too few choices for `rate`, the result is the best other choice, and its chance is higher.
CriticalScore critical_score(std::span<const std::vector<double>> series, std::size_t chosen, double rate);

}  // namespace profdb::analysis
