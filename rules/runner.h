#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "db/objects/object_store.h"
#include "rules/plan.h"

namespace profdb::rules {

/// Called from any of the working threads, but never from two at once.
struct RunObserver {
  /// With the share of the work that is done.
  std::function<void(double)> on_progress;
  /// For the first failure of each rule.
  std::function<void(const std::string& message)> on_failure;
};

struct RunSummary {
  std::size_t selected = 0;        ///< Actions that the settings select.
  std::size_t pending = 0;         ///< Those of them that were not up to date.
  std::size_t whole_runs = 0;      ///< To which rules about runs were applied.
  std::vector<RuleTally> tallies;  ///< One for each rule, in their order.
};

/// Brings the results of these rules up to date. An action's new results are stored together, and many times
/// a second, so little is lost if the process is killed. The store's connection must be able to write.
RunSummary apply_rules(db::ObjectStore& store, const RuleSet& set, const RunSettings& settings,
                       const RunObserver& observer = {});

}  // namespace profdb::rules
