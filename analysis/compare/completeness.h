#pragma once

// Whether each side recorded all that its program launched.

#include <span>
#include <string>
#include <vector>

#include "analysis/compare/kernel.h"
#include "db/store/connection.h"

namespace profdb::analysis {

struct Completeness {
  std::vector<Obstacle> obstacles;
  std::vector<std::string> notes;
  bool rules_out_unchanged = false;  ///< By a note.
};

/// Failed programs, reports that were cut short, and lost events. A warning of lost events is an obstacle
/// only where that side does lack launches.
Completeness check_completeness(db::Connection& db, const Side& baseline, const Side& candidate,
                                std::span<const Kernel> kernels);

/// Where the candidate launched kernels that had much of the baseline's time, but has no time for them.
std::optional<Obstacle> mostly_unmeasured(std::span<const Kernel> kernels);

/// A note, if the profiler was told to record other launches on the two sides, or other numbers of steps.
std::optional<std::string> other_launches_recorded(db::Connection& db, const Side& baseline,
                                                   const Side& candidate);

}  // namespace profdb::analysis
