#include "analysis/noise/permutation.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <utility>

#include "analysis/noise/policy.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

using RunSet = std::uint64_t;

RunSet only_run(std::size_t run) { return RunSet{1} << run; }

/// The runs that reach a score in one series.
struct Reach {
  double score = 0;
  RunSet runs = 0;
};

/// Highest first, so the first that a choice of runs fits is its score.
std::vector<Reach> reaches_of(std::span<const std::vector<double>> series, std::size_t quorum) {
  std::vector<Reach> reaches;
  std::vector<std::size_t> order(series.front().size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::vector<double>& scores : series) {
    std::ranges::sort(order, std::greater(), [&](std::size_t run) { return scores[run]; });
    RunSet runs = 0;
    for (std::size_t rank = 0; rank < order.size() && scores[order[rank]] > 0; ++rank) {
      runs |= only_run(order[rank]);
      if (rank + 1 >= quorum) reaches.push_back({scores[order[rank]], runs});
    }
  }
  std::ranges::sort(reaches, std::greater(), &Reach::score);
  return reaches;
}

/// All but the candidate's own, or a sample of them that is the same every time.
std::vector<RunSet> other_choices(std::size_t runs, std::size_t chosen) {
  std::vector<RunSet> choices;
  if (combinations(runs, chosen) <= static_cast<double>(kPolicy.most_permutations)) {
    std::vector<bool> is_chosen(runs);
    std::fill(is_chosen.end() - static_cast<std::ptrdiff_t>(chosen), is_chosen.end(), true);
    while (std::next_permutation(is_chosen.begin(), is_chosen.end())) {  // NOLINT(modernize-use-ranges)
      RunSet& choice = choices.emplace_back();
      for (std::size_t run = 0; run < runs; ++run) choice |= is_chosen[run] ? only_run(run) : 0;
    }
    return choices;
  }
  std::mt19937_64 random(runs);
  while (choices.size() + 1 < kPolicy.most_permutations) {
    RunSet choice = 0;
    while (std::cmp_less(std::popcount(choice), chosen)) choice |= only_run(random() % runs);
    if (std::cmp_less(std::countr_zero(choice), runs - chosen)) choices.push_back(choice);
  }
  return choices;
}

}  // namespace

CriticalScore critical_score(std::span<const std::vector<double>> series, std::size_t chosen, double rate) {
  const std::size_t runs = series.front().size();
  const auto ways = static_cast<std::size_t>(
      std::min(std::round(combinations(runs, chosen)), static_cast<double>(kPolicy.most_permutations)));
  const std::size_t allowed =
      std::max<std::size_t>(static_cast<std::size_t>(rate * static_cast<double>(ways)), 1);
  CriticalScore critical{.chance = static_cast<double>(allowed) / static_cast<double>(ways)};
  const std::size_t quorum = quorum_of(chosen);
  const std::vector<Reach> reaches = reaches_of(series, quorum);
  if (reaches.empty()) return critical;

  // The candidate may be one of the `allowed` best, so it must beat the other that would come last of them.
  std::vector<RunSet> others = other_choices(runs, chosen);
  for (std::size_t beaten_by = 0; const Reach& reach : reaches) {
    beaten_by += std::erase_if(others, [&](RunSet choice) {
      return quorum == chosen ? (choice & reach.runs) == choice
                              : std::cmp_greater_equal(std::popcount(choice & reach.runs), quorum);
    });
    if (beaten_by < allowed) continue;
    critical.score = reach.score;
    break;
  }
  return critical;
}

}  // namespace profdb::analysis
