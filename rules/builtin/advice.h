#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profdb/frontend.h"
#include "rules/builtin/hot_spots.h"
#include "rules/builtin/measure.h"

namespace profdb::rules::builtin {

/// What every built-in rule says, in the same order: what it saw, where, and what to do.
struct Advice {
  std::string title;
  std::string evidence;
  std::string next_step;
  std::vector<Measure> metrics;  ///< Those behind the evidence, the most telling first.
  std::optional<double> saving;  ///< The share of the duration that the next step could save.
  std::vector<HotSpot> spots;
  std::string spot_note;   ///< For the markers, after a spot's share: "of the excess sectors".
  bool is_problem = true;  ///< Otherwise it only describes the action.
};

void deliver(const Advice& advice, IFrontend& frontend);

}  // namespace profdb::rules::builtin
