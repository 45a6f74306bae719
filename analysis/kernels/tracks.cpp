#include "analysis/kernels/tracks.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "base/ranges.h"
#include "db/kernels/pairing.h"

namespace profdb::analysis {
namespace {

using Indices = std::vector<std::size_t>;

/// Matches each run with the one before it on its GPU, and only what is new with older tracks. So a run costs
/// the same however many tracks have ended.
class Follower {
 public:
  void add(std::size_t run, Measurements measurements) {
    std::set<const Gpu*> gpus;
    for (const Measurement& measurement : measurements) gpus.insert(measurement.identity.gpu);
    Indices recent;
    for (const Gpu* gpu : gpus) {
      for (const std::size_t i : std::exchange(recent_[gpu], {})) {
        if (tracks_[i].back().measurement.identity.gpu == gpu) recent.push_back(i);
      }
    }
    std::vector<std::optional<std::size_t>> track_of(measurements.size());
    assign(recent, measurements, track_of);
    assign(older_tracks(recent, measurements, track_of), measurements, track_of);

    for (std::size_t i = 0; i < measurements.size(); ++i) {
      if (!track_of[i]) {
        track_of[i] = tracks_.size();
        tracks_.emplace_back();
      }
      const Identity& identity = measurements[i].identity;
      recent_[identity.gpu].push_back(*track_of[i]);
      by_shape_[{loosest_name(identity), identity.shape}].insert(*track_of[i]);
      tracks_[*track_of[i]].push_back({run, std::move(measurements[i])});
    }
  }

  std::vector<Track> finish() { return std::move(tracks_); }

 private:
  using TrackOf = std::vector<std::optional<std::size_t>>;

  Indices older_tracks(const Indices& recent, const Measurements& measurements, const TrackOf& track_of) {
    constexpr std::ptrdiff_t kMostOfOneShape = 256;
    std::set<std::pair<Key, Shape>> keys;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      if (!track_of[i]) keys.emplace(loosest_name(measurements[i].identity), measurements[i].identity.shape);
    }
    std::set<std::size_t> found;
    for (const auto& key : keys) {
      const std::set<std::size_t>& alike = by_shape_[key];
      found.insert(std::prev(alike.end(), std::min(std::ssize(alike), kMostOfOneShape)), alike.end());
    }
    for (const std::size_t i : recent) found.erase(i);
    return {found.begin(), found.end()};
  }

  void assign(const Indices& candidates, const Measurements& measurements, TrackOf& track_of) const {
    const auto known = each_of(candidates, [&](std::size_t i) { return &tracks_[i].back().measurement; });
    std::vector<const Measurement*> open;
    for (std::size_t i = 0; i < measurements.size(); ++i) {
      if (!track_of[i]) open.push_back(&measurements[i]);
    }
    if (known.empty() || open.empty()) return;
    for (const Pair& pair : pair_up(known, open, {.any_shape = false}).pairs)
      track_of[open[pair.right] - measurements.data()] = candidates[pair.left];
  }

  std::vector<Track> tracks_;
  std::map<const Gpu*, Indices> recent_;
  std::map<std::pair<Key, Shape>, std::set<std::size_t>> by_shape_;
};

}  // namespace

std::vector<const Identity*> identities_of(std::span<const Track> tracks) {
  return each_of(tracks, [](const Track& track) { return &identity_of(track); });
}

std::vector<const Measurement*> newest_of(std::span<const Track> tracks) {
  return each_of(tracks, [](const Track& track) { return &track.back().measurement; });
}

bool is_new_build(const Identity& before, const Identity& after) {
  return before.shape != after.shape || after.variant.code_differs_from(before.variant) == true;
}

std::vector<Observation> observations_of(std::span<const TrackPoint> track, const Statistic& statistic) {
  std::vector<Observation> series;
  const Identity* previous = nullptr;
  for (const auto& [run, measurement] : track) {
    const std::optional<double> value = statistic(measurement);
    if (!value) continue;
    series.push_back({*value, run, previous != nullptr && is_new_build(*previous, measurement.identity)});
    previous = &measurement.identity;
  }
  return series;
}

std::vector<Track> follow(std::vector<Measurements> runs, std::size_t first_run) {
  Follower follower;
  for (std::size_t run = 0; run < runs.size(); ++run) follower.add(first_run + run, std::move(runs[run]));
  return follower.finish();
}

std::vector<Track> join_changed_shapes(std::vector<Track> tracks) {
  // For each function on each GPU, and each run: the tracks that begin there, and those that end.
  struct Ends {
    Indices begun;
    Indices ended;
  };
  std::map<std::pair<Key, const Gpu*>, std::map<std::size_t, Ends>> functions;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    auto& runs = functions[{loosest_name(identity_of(tracks[i])), identity_of(tracks[i]).gpu}];
    runs[tracks[i].front().run].begun.push_back(i);
    runs[tracks[i].back().run].ended.push_back(i);
  }

  std::vector<std::optional<std::size_t>> sequel(tracks.size());
  for (const auto& [function, runs] : functions) {
    Indices ended;
    for (const auto& [run, ends] : runs) {
      const auto before = each_of(ended, [&](std::size_t i) { return &tracks[i].back().measurement; });
      const auto after = each_of(ends.begun, [&](std::size_t i) { return &tracks[i].front().measurement; });
      if (!before.empty() && !after.empty()) {
        for (const Pair& pair : pair_up(before, after).pairs)
          sequel[ended[pair.left]] = ends.begun[pair.right];
      }
      ended = ends.ended;
    }
  }
  // Tracks are in the order of their first runs, so each chain is met at its head.
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (tracks[i].empty()) continue;
    for (auto next = sequel[i]; next; next = sequel[*next]) {
      Track rest = std::exchange(tracks[*next], {});
      std::ranges::move(rest, std::back_inserter(tracks[i]));
    }
  }
  std::erase_if(tracks, [](const Track& track) { return track.empty(); });
  return tracks;
}

}  // namespace profdb::analysis
