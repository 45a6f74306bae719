#pragma once

#include <span>

#include "db/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Deletes runs, and whatever only they used, in one transaction. The file shrinks by as much.
void remove_runs(Connection& db, std::span<const RunId> runs);

/// Likewise, but deletes only the runs' instance values and cubins, which are most of their bytes.
void thin_runs(Connection& db, std::span<const RunId> runs);

}  // namespace profdb::db
