#pragma once

#include <optional>

#include "profdb/rule.h"
#include "rules/builtin/advice.h"

namespace profdb::rules::builtin {

/// A built-in rule: a function that has at most one thing to say about an action.
struct Check {
  RuleInfo info;
  std::optional<Advice> (*advise)(const IAction& action) = nullptr;
};

// Each is in the file of its name.
Check bank_conflicts();
Check bottleneck();
Check divergence();
Check double_precision();
Check leading_stall();
Check local_memory();
Check low_occupancy();
Check replayed_access();
Check small_grid();
Check tail_wave();
Check uncoalesced_access();

}  // namespace profdb::rules::builtin
