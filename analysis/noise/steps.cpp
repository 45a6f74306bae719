#include "analysis/noise/steps.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/noise/policy.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

/// From one run to the next. Sizes are in units of the series' noise.
struct Jump {
  std::size_t to = 0;
  double size = 0;
  double gap = 0;  ///< Between the runs before and those after; 0 unless they stand clear of each other.
  bool is_rise = false;  ///< By more than the floor.
  bool is_certain = false;
};

/// The slowest of some runs but for a tenth of outliers, or the fastest. A level that was seen before is no
/// gain.
double edge_of(std::span<const Observation> runs, double direction) {
  std::vector<double> values = values_of(runs);
  std::ranges::sort(values);
  return direction < 0 ? values.front() : values[values.size() - 1 - values.size() / 10];
}

/// Marks both ends of a level that the series held for a while and then left again, as after a slowdown that
/// was mended. Across it, neither end stands clear.
void mark_plateaus(std::span<const Observation> runs, double least, std::vector<Jump>& jumps) {
  for (std::size_t from = 1; from < runs.size(); ++from) {
    const double rise = runs[from].value - runs[from - 1].value;
    if (std::abs(rise) <= least) continue;
    std::size_t to = from;
    while (to < runs.size() && std::abs(runs[to].value - runs[from].value) < std::abs(rise) / 4) ++to;
    if (to - from <= kPolicy.confirming_runs || to > jumps.size()) continue;
    const double sign = rise > 0 ? 1 : -1;
    const double edge = edge_of(runs.subspan(from, to - from), -sign);
    const auto is_clear = [&](const Observation& it) { return sign * (edge - it.value) > least; };
    if (std::ranges::all_of(runs.first(from), is_clear) && std::ranges::all_of(runs.subspan(to), is_clear) &&
        combinations(runs.size(), to - from) >= kPolicy.step_odds)
      jumps[from - 1].is_certain = jumps[to - 1].is_certain = true;
  }
}

std::vector<Jump> jumps_of(const Reference& reference) {
  const std::span runs(reference.runs);
  const double noise = median_if_any(differences_of(values_of(runs))).value_or(0);
  const double unit = noise + kPolicy.least_spread * reference.floor;
  const double least = std::max(reference.floor, kPolicy.step_gap * noise);
  std::vector<Jump> jumps;
  for (std::size_t i = 1; i + reference.baseline_runs <= runs.size(); ++i) {
    const double size = std::abs(runs[i].value - runs[i - 1].value);
    Jump& jump = jumps.emplace_back(i, size / unit);
    jump.is_rise = runs[i].value - runs[i - 1].value > reference.floor;
    jump.is_certain = runs[i].is_accepted || (runs[i].is_new_build && size > reference.floor);
    if (size <= least) continue;

    const double sign = runs[i].value > runs[i - 1].value ? 1 : -1;
    const auto before = runs.first(i).last(std::min(i, kPolicy.step_window));
    const auto after = runs.subspan(i, std::min(runs.size() - i, kPolicy.step_window));
    const double from = edge_of(before, sign);
    const double to = edge_of(after, -sign);
    const bool is_here =
        sign * (runs[i - 1].value - from) <= least / 2 && sign * (to - runs[i].value) <= least / 2;
    // A gain that is none would fail every build at the old level, so a young one must be twice as clear.
    const bool is_young_gain = sign < 0 && after.size() < kPolicy.settling_runs;
    if (sign * (to - from) <= std::max(least, is_young_gain ? 2 * reference.floor : 0) || !is_here) continue;
    jump.gap = sign * (to - from) / unit;
    jump.is_certain |= combinations(before.size() + after.size(), after.size()) >= kPolicy.step_odds;
  }
  mark_plateaus(runs, std::max(least, 2 * reference.floor), jumps);
  return jumps;
}

void move_to_last_level(Reference& reference, const std::vector<Jump>& steps) {
  if (steps.empty()) return;
  const std::span runs(reference.runs);
  const double last = median_of(runs.subspan(steps.back().to));
  for (std::size_t begin = 0; const Jump& step : steps) {
    const auto level = runs.subspan(begin, step.to - begin);
    const double shift = last - median_of(level);
    for (Observation& run : level) run.value += shift;
    begin = step.to;
  }
  reference.steps = steps.size();
}

}  // namespace

std::vector<double> differences_of(std::span<const double> values) {
  std::vector<double> sizes;
  for (std::size_t i = 1; i < values.size(); ++i) sizes.push_back(std::abs(values[i] - values[i - 1]));
  return sizes;
}

void take_out_steps(std::span<Reference> references) {
  std::vector<std::vector<Jump>> jumps;
  double largest_noise = 1;
  for (const Reference& reference : references) {
    for (const Jump& jump : jumps.emplace_back(jumps_of(reference))) {
      if (jump.gap == 0 && !jump.is_certain) largest_noise = std::max(largest_noise, jump.size);
    }
  }
  std::set<std::size_t> rises;  // the runs at which any series so far has stepped up
  for (std::size_t i = 0; i < references.size(); ++i) {
    Reference& reference = references[i];
    const double least = largest_noise * kPolicy.step_standout / static_cast<double>(reference.runs.size());
    std::erase_if(jumps[i], [&](const Jump& jump) {
      const bool is_of_a_term =
          reference.is_sum && jump.is_rise && rises.contains(reference.runs[jump.to].run);
      return !jump.is_certain && jump.gap <= least && !is_of_a_term;
    });
    for (const Jump& step : jumps[i]) {
      if (step.is_rise) rises.insert(reference.runs[step.to].run);
    }
    move_to_last_level(reference, jumps[i]);
  }
}

}  // namespace profdb::analysis
