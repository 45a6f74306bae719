#pragma once

#include <vector>

#include "db/store/connection.h"
#include "profdb/timeline.h"

namespace profdb::analysis {

/// Most time first.
std::vector<CollectiveTime> collective_times(db::Connection& db, RunId run);

}  // namespace profdb::analysis
