#pragma once

// Which runs a comparison or a history reads.

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/sides/side_name.h"
#include "db/store/connection.h"
#include "profdb/comparison.h"

namespace profdb::analysis {

/// A baseline, with what was learnt in choosing it.
struct Baseline : Side {
  std::set<RunId> later;  ///< Runs of its branch whose commits the other side lacks.
  std::string caveat;     ///< Why they may be the wrong runs; or empty.
};

/// What a candidate is: one job, which answers only for the GPUs that it ran on, or a whole fleet.
enum class Scope { Job, Fleet };

/// A baseline leaves out the candidate's runs unless it names one, and a branch also leaves out the
/// candidate's commit. So "main" against main's newest run is the commit before that.
Baseline find_baseline(db::Connection& db, NamedRuns named, const Runs& candidate, Scope scope);

/// The baseline and the candidate, from their names.
std::pair<Baseline, Side> find_sides(db::Connection& db, std::string_view baseline,
                                     std::string_view candidate);

/// The run that the view previous_actions compares this one's kernels with; where it has none, simply the
/// latest earlier run. An empty branch is any.
std::optional<RunInfo> run_before(db::Connection& db, const RunInfo& run, std::string_view branch);

/// Oldest first. An empty branch is any, and `last` 0 is all.
std::vector<RunInfo> newest_runs(db::Connection& db, std::string_view branch, std::size_t last);

/// The branch whose runs a history follows by default: git's default branch, main, master, or else the one
/// that has lasted longest. That can be the runs that were ingested without a branch, whose name is empty.
/// None if no run has a branch.
std::optional<std::string> main_line(db::Connection& db);

/// Oldest first: the runs of such a branch, or without one all runs but those of `gate --against`'s
/// baselines. `last` 0 is all.
Runs runs_of_line(db::Connection& db, const std::optional<std::string>& branch, std::size_t last);

}  // namespace profdb::analysis
