#pragma once

// What profdb knows about its own rules and those of Nsight Compute: which of them report the same cause.

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/loads.h"

namespace profdb::rules {

struct Cause {
  std::string_view own_rule;     ///< The built-in rule that judges it, if there is one.
  std::set<gpu::Unit> relieved;  ///< The units that a fix takes work off. Empty if it only hides latency.
  /// That rule is silent about a launch without any of these metrics, whatever the truth. Empty if it says
  /// so.
  std::vector<std::string_view> evidence;
  /// What it brings about: the built-in rules of other causes, and reasons for stalls. "stalls" stands for
  /// all.
  std::set<std::string_view> symptoms;
  std::string_view title;
  std::string_view remedy;        ///< Only where it is the same for every launch.
  bool is_description = false;    ///< Findings restate the bottleneck, or name what nobody can change.
  bool differs_by_topic = false;  ///< Each stall reason is a cause of its own.

  /// Whether a fix takes work off a unit that moves data as this one does, or computes as this one does.
  bool relieves_side_of(const gpu::Load& load) const {
    return std::ranges::any_of(
        relieved, [&](gpu::Unit unit) { return gpu::Load{.unit = unit}.moves_data() == load.moves_data(); });
  }
};

/// By its built-in rule. Null for one that stands alone.
const Cause* cause_named(std::string_view name);
std::vector<std::string> cause_names();

/// Nsight Compute's rules cannot name their causes, so profdb keeps a list of them. Null where it has none.
/// `text` is a message's title or, as printed pages have none, the message. There, `rule` may be a section.
const Cause* cause_in_vendor_rule(std::string_view rule, std::string_view text);
/// Whether a message only says that the rule lacked something.
bool is_about_missing_metric(std::string_view message);
bool is_vendor_rule(std::string_view rule);

/// "long_scoreboard", from any rule's title for that stall.
std::string stall_reason_in(std::string_view title);

}  // namespace profdb::rules
