#include "analysis/history/levels.h"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>

#include "analysis/noise/steps.h"
#include "base/ranges.h"
#include "base/statistics.h"

namespace profdb::analysis {
namespace {

constexpr double kFalseChangeRate = 0.002;  ///< Of a flat series, whatever its length.
constexpr double kOutlierDeviations = 5;
constexpr std::size_t kShortestLevel = 2;

using Indices = std::vector<std::size_t>;

/// The standard deviation of normal noise that has these deviations from its centre, however wild up to
/// half of them are. Zero for none.
double robust_deviation(std::vector<double> deviations) {
  constexpr double kMedianOfNormalSize = 0.6745;
  if (deviations.empty()) return 0;
  for (double& deviation : deviations) deviation = std::abs(deviation);
  return median(std::move(deviations)) / kMedianOfNormalSize;
}

/// The value that Student's t exceeds with this probability.
double t_exceeded(double probability, double degrees_of_freedom) {
  // Finding one takes longer than all else that is done for a kernel, and most kernels ask for the same few.
  constexpr std::size_t kMostKept = 4096;
  thread_local std::map<std::pair<double, double>, double> known;
  if (known.size() > kMostKept) known.clear();
  const auto [entry, is_new] = known.try_emplace({probability, degrees_of_freedom});
  if (is_new)
    entry->second =
        boost::math::quantile(complement(boost::math::students_t(degrees_of_freedom), probability));
  return entry->second;
}

/// Noise grows with the level, so positive values are taken as logarithms, and others as shares of the
/// largest. Either way a difference is about a fraction.
std::vector<double> as_fractions(std::span<const Observation> series) {
  double largest = std::numeric_limits<double>::min();
  for (const Observation& point : series) largest = std::max(largest, std::abs(point.value));
  const bool is_positive =
      std::ranges::all_of(series, [](const Observation& point) { return point.value > 0; });
  return each_of(series, [&](const Observation& point) {
    return is_positive ? std::log(point.value) - std::log(series[0].value) : point.value / largest;
  });
}

/// Where new code or a new launch shape explains a jump that the next run does not take back.
Indices explained_jumps(std::span<const Observation> series, const LevelOptions& options) {
  const auto differ = [&](std::size_t a, std::size_t b) {
    const double least = std::max(options.relative_jump * std::abs(series[a].value), options.absolute_jump);
    return std::abs(series[b].value - series[a].value) > least;
  };
  Indices jumps;
  for (std::size_t i = 1; i < series.size(); ++i) {
    if (!differ(i - 1, i)) continue;
    if (i + 1 < series.size() && !differ(i - 1, i + 1)) {
      ++i;
    } else if (series[i].is_new_build) {
      jumps.push_back(i);
    }
  }
  return jumps;
}

/// Adds the steps of a staircase, in which each run goes on where the one before went. They would pass for
/// spikes, and their sum for one change.
void add_stairs(std::span<const double> scaled, double least, Indices& jumps) {
  for (std::size_t i = 1; i + 1 < scaled.size(); ++i) {
    const double sign = scaled[i] > scaled[i - 1] ? 1 : -1;
    const auto is_past = [&](std::size_t a, std::size_t b) { return sign * (scaled[a] - scaled[b]) > least; };
    const bool has_third = i + 2 < scaled.size();
    const bool starts_there = i < 2 || is_past(i, i - 2);
    if (!is_past(i, i - 1) || !is_past(i + 1, i) || !starts_there || (has_third && !is_past(i + 2, i)))
      continue;
    jumps.push_back(i);
    if (has_third) jumps.push_back(i + 1);
  }
  std::ranges::sort(jumps);
  jumps.erase(std::ranges::unique(jumps).begin(), jumps.end());
}

/// From the differences between neighbours, of which a step spoils only one and a spike two.
double noise_of(std::span<const double> scaled, const Indices& jumps) {
  constexpr double kLargestOrdinaryStep = 3.5;
  std::vector<double> steps;
  for (std::size_t i = 1; i < scaled.size(); ++i) {
    if (!std::ranges::binary_search(jumps, i))
      steps.push_back((scaled[i] - scaled[i - 1]) / std::numbers::sqrt2);
  }
  const double limit = kLargestOrdinaryStep * robust_deviation(steps);
  std::vector<double> squares;
  for (const double step : steps) {
    if (std::abs(step) <= limit) squares.push_back(step * step);
  }
  return squares.empty() ? 0 : std::sqrt(mean(squares));
}

/// From the quarter of the neighbours that differ least.
double noise_of_quiet_runs(std::span<const double> scaled) {
  constexpr double kQuartileOfNormalSteps = 0.45;
  return scaled.size() < 2 ? 0 : quantile(differences_of(scaled), 0.25) / kQuartileOfNormalSteps;
}

/// The points from `begin` to `end` that are like two of their four neighbours. So one or two odd runs in a
/// row are spikes, except that two make a level at either end.
Indices without_spikes(std::span<const double> scaled, std::size_t begin, std::size_t end, double tolerance) {
  Indices kept;
  for (std::size_t i = begin; i < end; ++i) {
    const std::size_t first = i - std::min<std::size_t>(2, i - begin);
    const auto around = scaled.subspan(first, std::min(i + 3, end) - first);
    const auto is_alike = [&](double other) { return std::abs(other - scaled[i]) <= tolerance; };
    const auto alike = std::ranges::count_if(around, is_alike) - 1;
    if (alike >= (around.size() == 5 ? 2 : 1)) kept.push_back(i);
  }
  if (kept.empty() && end == scaled.size() && begin > 0 && end - begin == 2) return {begin};
  if (kept.empty()) {
    for (std::size_t i = begin; i < end; ++i) kept.push_back(i);
  }
  return kept;
}

/// The starts of the pieces that minimise the squared error plus a penalty for each piece (optimal
/// partitioning). Only the most promising starts of the last piece are kept, which makes it linear.
Indices partition(std::span<const double> values, double penalty) {
  constexpr std::size_t kMostCandidates = 96;
  constexpr std::ptrdiff_t kRecentCandidates = 32;
  struct Candidate {
    std::size_t start = 0;
    double mean = 0;
    double cost = 0;  ///< Of the best partition whose last piece starts there.
  };
  std::vector<Candidate> candidates = {{}};
  Indices last_start(values.size() + 1, 0);
  for (std::size_t end = 1; end <= values.size(); ++end) {
    double best = std::numeric_limits<double>::infinity();
    for (Candidate& candidate : candidates) {
      const double deviation = values[end - 1] - candidate.mean;
      candidate.mean += deviation / static_cast<double>(end - candidate.start);
      candidate.cost += deviation * (values[end - 1] - candidate.mean);
      if (end - candidate.start < kShortestLevel || candidate.cost >= best) continue;
      best = candidate.cost;
      last_start[end] = candidate.start;
    }
    if (candidates.size() == kMostCandidates) {
      candidates.erase(std::ranges::max_element(candidates.begin(), candidates.end() - kRecentCandidates, {},
                                                &Candidate::cost));
    }
    if (end >= kShortestLevel) candidates.push_back({.start = end, .cost = best + penalty});
  }
  Indices starts;
  for (std::size_t end = values.size(); end > 0; end = last_start[end]) starts.push_back(last_start[end]);
  std::ranges::reverse(starts);
  return starts;
}

/// A level's true first point looks like a spike if a spike follows it.
std::size_t first_alike(std::span<const double> scaled, std::size_t last_old, std::size_t first_new,
                        double tolerance) {
  for (std::size_t i = last_old + 1; i < first_new; ++i) {
    const double distance = std::abs(scaled[i] - scaled[first_new]);
    if (distance <= tolerance && distance < std::abs(scaled[i] - scaled[last_old])) return i;
  }
  return first_new;
}

/// Adds a level, or its values to the last one if they hardly differ.
void add_level(std::vector<Level>& levels, Level level, double smallest_change) {
  std::vector<double>& last = levels.back().values;
  if (std::abs(relative_change(median(last), median(level.values))) > smallest_change) {
    levels.push_back(std::move(level));
  } else {
    last.insert(last.end(), level.values.begin(), level.values.end());
  }
}

}  // namespace

Levels find_levels(std::span<const Observation> series, const LevelOptions& options) {
  constexpr double kArithmeticNoise = 1e-9;
  constexpr double kFewestDegreesOfFreedom = 6;
  if (series.empty()) return {};
  const std::vector<double> scaled = as_fractions(series);
  Indices jumps = explained_jumps(series, options);
  const double typical = median(each_of(series, [](const Observation& it) { return std::abs(it.value); }));
  const double noise = std::max(
      {noise_of(scaled, jumps), typical > 0 ? options.resolution / 2 / typical : 0, kArithmeticNoise});

  // Neighbouring differences share a point, so they are worth two thirds of their number.
  const auto length = static_cast<double>(series.size());
  const double t =
      t_exceeded(kFalseChangeRate / 2 / length, std::max(kFewestDegreesOfFreedom, length * 2 / 3));
  const double penalty = t * t * noise * noise;
  const double tolerance = std::max(kOutlierDeviations * noise, 2 * options.smallest_change);
  // In a short series, the stairs themselves pass for much of the noise.
  const double least = std::max(kOutlierDeviations * noise_of_quiet_runs(scaled), options.relative_jump);
  add_stairs(scaled, std::max(std::min(kOutlierDeviations * noise, least), options.smallest_change), jumps);

  Levels found;
  jumps.push_back(series.size());
  for (std::size_t begin = 0; const std::size_t end : jumps) {
    const Indices kept = without_spikes(scaled, begin, end, tolerance);
    Indices bounds = partition(each_of(kept, [&](std::size_t i) { return scaled[i]; }), penalty);
    bounds.push_back(kept.size());
    const auto values_in_piece = [&](std::size_t piece) {
      return each_of(std::span(kept).first(bounds[piece + 1]).subspan(bounds[piece]),
                     [&](std::size_t i) { return series[i].value; });
    };
    found.levels.push_back({begin, values_in_piece(0)});
    for (std::size_t piece = 1; piece + 1 < bounds.size(); ++piece) {
      const std::size_t first = first_alike(scaled, kept[bounds[piece] - 1], kept[bounds[piece]], tolerance);
      add_level(found.levels, {first, values_in_piece(piece)}, options.smallest_change);
    }
    found.ends_in_spike = kept.back() + 1 != end;
    begin = end;
  }
  return found;
}

}  // namespace profdb::analysis
