#include "db/summary/launch_groups.h"

#include <algorithm>
#include <cmath>

namespace profdb::db {

std::size_t LaunchGrouper::add(const Launch& launch) {
  const auto [entry, is_new] = positions_.try_emplace(launch.configuration, groups_.size());
  if (is_new) {
    groups_.push_back({.configuration = launch.configuration, .first_idx = launch.idx});
    timed_.emplace_back();
  }
  LaunchGroup& group = groups_[entry->second];
  ++group.launches;
  if (launch.duration_ns > 0 && std::isfinite(*launch.duration_ns)) {
    timed_[entry->second].emplace_back(*launch.duration_ns, launch.idx);
    group.overlap_ns += overlap_of(launch);
  }
  return entry->second;
}

double LaunchGrouper::overlap_of(const Launch& launch) {
  constexpr double kLongestTime = 1e18;  // so that a damaged trace cannot overflow the sums
  if (!launch.start_ns ||
      std::abs(static_cast<double>(*launch.start_ns)) + *launch.duration_ns > kLongestTime)
    return 0;
  constexpr std::int64_t kShortestLeadNs = 1000;
  const std::int64_t start = *launch.start_ns;
  const std::int64_t end = start + std::llround(*launch.duration_ns);
  Stream& stream = streams_[launch.stream];
  const Stream before = std::exchange(stream, {start, {end, stream.last_ends[0], stream.last_ends[1]}});
  // One that starts with its predecessor, ends before it or is one of many at once runs beside it and does
  // not wait for it, like a branch of a graph.
  const bool waits = start - kShortestLeadNs >= before.last_start && start < before.last_ends[0] &&
                     end > before.last_ends[0] && start >= before.last_ends[2];
  return waits ? static_cast<double>(before.last_ends[0] - start) : 0;
}

std::vector<LaunchGroup> LaunchGrouper::finish() {
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (timed_[i].empty()) continue;
    // Already by idx. A merge sort is not slowed by the many equal durations.
    std::ranges::stable_sort(timed_[i], {}, [](const auto& it) { return it.first; });
    std::vector<double> sorted;
    sorted.reserve(timed_[i].size());
    for (const auto& [duration, idx] : timed_[i]) sorted.push_back(duration);
    groups_[i].durations = Durations::of(sorted);
    groups_[i].typical_idx = timed_[i][sorted.size() / 2].second;
  }
  return std::exchange(*this, {}).groups_;
}

}  // namespace profdb::db
