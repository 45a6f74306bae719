#pragma once

#include <optional>

#include "profdb/rule.h"
#include "rules/builtin/advice.h"

namespace profdb::rules::builtin {

/// A built-in rule: a function that has at most one thing to say about an action.
struct Check {
  RuleInfo info;
  std::optional<Advice> (*advise)(const IAction& action) = nullptr;
  /// The counters of a debug build describe code that nobody ships, so the other rules are silent about it.
  bool is_for_debug_builds = false;
};

// Each is in the file of its name.
Check bank_conflicts();
Check bottleneck();
Check debug_build();
Check divergence();
Check double_precision();
Check idle_tensor_pipe();
Check leading_stall();
Check local_memory();
Check low_occupancy();
Check many_accesses();
Check narrow_access();
Check replayed_access();
Check slow_math();
Check small_grid();
Check tail_wave();
Check too_few_threads();
Check uncoalesced_access();
Check unused_tensor_cores();

}  // namespace profdb::rules::builtin
