#pragma once

#include <set>
#include <string>
#include <string_view>

#include "analysis/settings/settings.h"
#include "analysis/sides/run_selection.h"
#include "db/store/connection.h"
#include "profdb/comparison.h"

namespace profdb::analysis {

/// With what a gate must remember of it.
struct Judgement : Comparison {
  std::set<std::string> acceptances;  ///< A digest of each `[[accept]]` that excused a slowdown.
};

/// Each side is a run, a branch (its latest run), a commit or a tag KEY=VALUE (all their runs); "run:",
/// "branch:", "commit:" or "tag:" in front says which. Throws for a name that is none of them.
Comparison compare_sides(db::Connection& db, std::string_view baseline, std::string_view candidate,
                         const Settings& settings);

/// Likewise for sides whose runs are already chosen. They may hold runs on several models of GPU.
Judgement compare_sides(db::Connection& db, const Baseline& baseline, const Side& candidate,
                        const Settings& settings);

}  // namespace profdb::analysis
