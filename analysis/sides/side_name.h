#pragma once

// What the text of a side names: "build-12", "main", "commit:4f2a9c1", "release=1.0", "main,suite=attention".

#include <cstddef>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/sides/branch.h"

namespace profdb::analysis {

/// All the runs that a side can draw on.
struct NamedRuns {
  std::string kind;  ///< "run", "branch", "commit" or "tag"
  std::string name;
  std::vector<std::string> tags;  ///< Each KEY=VALUE that followed the name.
  Commits commits;                ///< Only a branch has more than one group, and no group is empty.
  std::set<RunId> later;          ///< As in Baseline.
  std::string caveat;             ///< Likewise.

  /// Returns how many runs were erased.
  std::size_t erase_if(const std::function<bool(const RunInfo&)>& is_unwanted);
  /// "branch main with suite=attention"
  std::string description() const;
};

/// It may have no runs.
NamedRuns branch_named(db::Connection& db, std::string_view name);

using MayBeBranch = std::function<bool(std::string_view name)>;

/// Throws for a name without a prefix that nothing has, unless it may be a branch that has no runs yet.
NamedRuns find_named_runs(db::Connection& db, std::string_view text, const MayBeBranch& may_be_branch = {});

}  // namespace profdb::analysis
