#pragma once

// Which of a branch's runs stand for it: on each model of GPU, all runs of the newest commit that ran there.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/sides/runs.h"

namespace profdb::analysis {

/// The tag in which `gate` notes how it ended, and its values.
inline constexpr std::string_view kGateTag = "gate";
inline constexpr std::string_view kGatePassed = "passed";
inline constexpr std::string_view kGateFailed = "failed";
inline constexpr std::string_view kGateUndecided = "undecided";
inline constexpr std::string_view kGateUnfinished = "unfinished";
inline constexpr std::string_view kGateAgainst = "against";  ///< The baseline's build, measured too.

/// The tag in which it lists the acceptances that excused its build.
inline constexpr std::string_view kAcceptedTag = "gate-accepted";

/// Empty for a run that no gate made.
std::string gate_outcome_of(db::Connection& db, RunId run);

/// A run's tags without those two, each as KEY=VALUE, in the order of their keys.
using Tags = std::vector<std::string>;
Tags own_tags_of(db::Connection& db, RunId run);

/// Whether a gate turned the run down, or made it only to compare with. Such a run is no sample of noise.
bool is_set_aside(db::Connection& db, const RunInfo& run);

/// The newest run of this one's branch, up to itself, whose tag lists the acceptance.
std::optional<RunInfo> last_run_excused_by(db::Connection& db, std::string_view acceptance,
                                           const RunInfo& until);

/// The names that the main branch may have, the likeliest first. `default_branch` is the repository's; if it
/// is empty, git is asked.
std::vector<std::string> main_branch_names(const std::string& default_branch);

/// The first of those that has runs.
std::optional<std::string> main_branch(db::Connection& db, const std::string& default_branch);

/// The runs of each commit, oldest commit first. A run without a commit stands alone.
using Commits = std::vector<Runs>;

/// A commit's place is that of its first run, so profiling an old commit again does not make it the newest.
Commits group_by_commit(const Runs& runs);

/// As a candidate. A GPU that has not run the branch for 30 days has left the fleet, and is left out.
Runs newest_runs_on_each_gpu(db::Connection& db, const Commits& commits);

/// As a baseline, for the candidate's GPUs, however far back that is. Empty if none of them ran the branch.
Runs newest_runs_on(db::Connection& db, const Commits& commits, const Models& wanted);

}  // namespace profdb::analysis
