#pragma once

// The findings about whole runs, in the form of those about kernels.

#include <span>
#include <vector>

#include "analysis/findings/occurrences.h"
#include "db/objects/object_store.h"

namespace profdb::analysis {

/// The runs that have a trace or a result of a rule about runs, oldest first, with those of one program
/// together. A run continues the latest one that shares at least half of their kernels with it.
std::vector<std::vector<RunId>> traced_programs(db::Connection& db);

Occurrences read_run_findings(db::ObjectStore& store, const LaunchFinder& finder, const FindingFilter& filter,
                              std::span<const RunId> runs);

}  // namespace profdb::analysis
