#include "db/kernels/alignment.h"

#include <algorithm>
#include <cmath>

namespace profdb::kernels {
namespace {

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// Bounded, so that one kernel that did change does not pull its neighbours out of line.
double mismatch(double a, double b) { return std::fmin(std::abs(std::log(a / b)), 0.5); }

Pairs best_subsequence(std::span<const double> shorter, std::span<const double> longer) {
  const std::size_t width = longer.size() - shorter.size() + 1;
  // costs[i][skipped]: the least mismatch of shorter[0..i], with i paired after that many were left out.
  std::vector costs(shorter.size(), std::vector<double>(width));
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    double best = i == 0 ? 0 : INFINITY;
    for (std::size_t skipped = 0; skipped < width; ++skipped) {
      if (i > 0) best = std::min(best, costs[i - 1][skipped]);
      costs[i][skipped] = best + mismatch(shorter[i], longer[i + skipped]);
    }
  }
  Pairs pairs(shorter.size());
  std::size_t skipped = width - 1;
  for (std::size_t i = shorter.size(); i-- > 0;) {
    const auto choices = std::span(costs[i]).first(skipped + 1);
    skipped = std::ranges::min_element(choices) - choices.begin();
    pairs[i] = {i, i + skipped};
  }
  return pairs;
}

}  // namespace

bool are_close(double a, double b) { return mismatch(a, b) < 0.1; }

Pairs align(std::span<const double> left, std::span<const double> right) {
  constexpr std::size_t kFewestToAgree = 2;
  constexpr std::size_t kMostLeftOut = 64;
  if (left.size() > right.size()) {
    Pairs pairs = align(right, left);  // NOLINT(readability-suspicious-call-argument)
    for (auto& [first, second] : pairs) std::swap(first, second);
    return pairs;
  }
  if (right.size() - left.size() > kMostLeftOut) return {};
  Pairs pairs = best_subsequence(left, right);
  if (left.size() == right.size()) return pairs;
  const auto agreeing = static_cast<std::size_t>(std::ranges::count_if(
      pairs, [&](const auto& it) { return are_close(left[it.first], right[it.second]); }));
  return agreeing >= kFewestToAgree && 3 * agreeing >= 2 * pairs.size() ? pairs : Pairs();
}

}  // namespace profdb::kernels
