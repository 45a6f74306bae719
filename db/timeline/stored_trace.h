#pragma once

#include <set>

#include "db/store/connection.h"
#include "db/timeline/trace.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Reads all of a trace back, less its operators' inputs and call sites. `communicating` has ids of kernels.
timeline::Trace read_trace(Connection& db, ReportId report, std::set<std::int64_t> communicating = {});

}  // namespace profdb::db
