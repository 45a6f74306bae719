#pragma once

// A branch moves on while a candidate is worked on. What landed there since is not what the candidate
// changed.

#include <cstdint>
#include <string>

#include "analysis/sides/side_name.h"

namespace profdb::analysis {

/// What to do where git knows that no commit with runs is an ancestor.
enum class WithoutAncestor : std::uint8_t { KeepAll, KeepNone };

/// Leaves a branch only `commit` and its ancestors, in git's order. Where git in the current folder cannot
/// tell which they are, it leaves all and adds a caveat. `branch` is the commit's own.
void keep_ancestors(NamedRuns& named, const std::string& commit, const std::string& branch,
                    WithoutAncestor without);

}  // namespace profdb::analysis
