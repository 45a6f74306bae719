#pragma once

// A profiler that starts in the middle of a job records what the GPU still had queued. How much that is
// depends on the moment, and not on the build.

#include <map>

#include "db/store/connection.h"
#include "db/summary/launch_groups.h"

namespace profdb::kernels {

/// By their idx: the launches of a trace with steps that have no launching call, and that ran before the
/// first step or were queued before every launch that has one.
std::map<std::int64_t, db::Launch> warm_up_of(db::Connection& db, ReportId report);

/// Takes them out of a report's summary.
void leave_out(const std::map<std::int64_t, db::Launch>& warm_up, std::vector<db::LaunchGroup>& groups);

}  // namespace profdb::kernels
