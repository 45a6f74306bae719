#pragma once

#include <set>
#include "analysis/settings/settings.h"
#include "db/objects/object_store.h"
#include "profdb/findings.h"

namespace profdb::analysis {

/// Empty unless a run's profiles have only the kernels with which a framework sets up data.
std::string warning_about_setup(db::Connection& db, RunId run);

/// What the built-in rules across runs report. To find it for one launch, they read its whole run.
enum class Changes { Include, LeaveOut };

/// profdb::findings(), for a caller that has begun a snapshot. It reads no settings file: the aliases and the
/// NVTX filter are those of `settings`. For the findings that one launch has and another lacks, give
/// `action` and `baseline_action`, and take those that are new. Unless it is empty, `only` has the run's
/// kernels that are asked about.
Findings list_findings(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings = {},
                       Changes changes = Changes::Include, const std::set<KernelId>& only = {});

}  // namespace profdb::analysis
