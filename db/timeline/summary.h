#pragma once

#include "db/store/connection.h"
#include "db/timeline/trace.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Fills the tables behind the views `timeline_*` and `operator_*`, inside the caller's transaction.
void summarize_trace(Connection& db, ReportId report, const timeline::Trace& trace);

/// The same for all the traces of a database that has just been migrated from format 1 or 2.
void summarize_all_traces(Connection& db);

}  // namespace profdb::db
