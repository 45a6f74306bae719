#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gpu/hot_lines.h"
#include "gpu/utilization.h"
#include "profdb/frontend.h"

namespace profdb::rules::builtin {

// The rules are written in the terms of gpu/.
using namespace gpu;

/// What every built-in rule says, in the same order: what it saw, where, and what to do.
struct Advice {
  std::string title;
  std::string evidence;
  std::string next_step;
  /// In place of `next_step`, for the caller of a closed library. Without one, its kernels get no advice.
  std::string library_step;
  std::vector<Measure> metrics;  ///< Those behind the evidence, the most telling first.
  std::optional<double> saving;  ///< The share of the duration that the next step could save.
  std::set<Unit> relieved;       ///< The units that it takes work off. The others bound the saving.
  std::vector<HotSpot> spots;    ///< Largest first. Only the notable ones are shown.
  std::string spot_note;         ///< For the markers, after a spot's share: "of the excess sectors".
  bool is_problem = true;        ///< Otherwise it only describes the action.
  bool is_warning = false;       ///< The measurement itself misleads.
};

/// The units that a memory access passes through.
std::set<Unit> memory_units();
/// Those of which each multiprocessor has its own.
std::set<Unit> units_of_multiprocessor();

/// Its `next_step` or, for the kernel of a closed library, its `library_step`.
std::string next_step_of(const Advice& advice, const IAction& action);

void deliver(Advice advice, const IAction& action, IFrontend& frontend);

}  // namespace profdb::rules::builtin
