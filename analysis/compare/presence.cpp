#include "analysis/compare/presence.h"

#include <algorithm>

#include "base/statistics.h"

namespace profdb::analysis {

Presence presence_of(const Track& track) {
  // The typical launch is that of the run in the middle, so that a spike does not get to explain anything.
  std::vector<std::pair<double, ActionId>> typical;
  for (const auto& [run, measurement] : track) {
    if (!measurement.typical) continue;
    typical.emplace_back(measurement.durations.median(), *measurement.typical);
  }
  std::ranges::sort(typical);
  return {.signature = identity_of(track).name->signature,
          .shape = identity_of(track).shape.description(),
          .runs = track.size(),
          .launches =
              median(collect(track, [](const Measurement& it) { return static_cast<double>(it.launches); })),
          .total_ns = median_if_any(collect(track, [](const Measurement& it) { return it.total_ns(); })),
          .action = typical.empty() ? std::nullopt : std::optional(typical[typical.size() / 2].second)};
}

bool shape_changed(const Presence& before, const Presence& after) {
  return !before.shape.empty() && !after.shape.empty() && before.shape != after.shape;
}

}  // namespace profdb::analysis
