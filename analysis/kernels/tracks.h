#pragma once

// One kernel followed through several runs.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/noise/samples.h"
#include "analysis/settings/settings.h"
#include "base/statistics.h"
#include "db/kernels/measurements.h"

namespace profdb::analysis {

struct TrackPoint {
  std::size_t run = 0;  ///< Its position among the runs that were followed.
  Measurement measurement;
};

/// Oldest first, and never empty.
using Track = std::vector<TrackPoint>;

/// Follows each kernel, in each of its launch shapes, through runs in their order. They are numbered from
/// `first_run`.
std::vector<Track> follow(std::vector<Measurements> runs, std::size_t first_run = 0);

/// Continues a track that ended with the one that began after it in another launch shape.
std::vector<Track> join_changed_shapes(std::vector<Track> tracks);

/// As each was last seen.
std::vector<const Identity*> identities_of(std::span<const Track> tracks);
std::vector<const Measurement*> newest_of(std::span<const Track> tracks);
inline const Identity& identity_of(const Track& track) { return track.back().measurement.identity; }

/// Whether the machine code or the launch shape differs.
bool is_new_build(const Identity& before, const Identity& after);

using Statistic = std::function<std::optional<double>(const Measurement&)>;

/// Of the runs for which the statistic has a value.
std::vector<Observation> observations_of(std::span<const TrackPoint> track, const Statistic& statistic);

/// One number for each run that has one.
template <class Number>
std::vector<double> collect(const Track& track, const Number& number_in) {
  std::vector<double> numbers;
  for (const TrackPoint& point : track) {
    if (const std::optional<double> number = std::invoke(number_in, point.measurement))
      numbers.push_back(*number);
  }
  return numbers;
}

/// Empty if no run has one.
template <class Number>
std::optional<double> median_of(const Track& track, const Number& number_in) {
  return median_if_any(collect(track, number_in));
}

}  // namespace profdb::analysis
