#pragma once

#include <cstdint>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Whether `rm --thin` has taken this report's instances and cubins.
bool is_thinned(Connection& db, ReportId report);

/// Deletes a rule's result for one action, with its findings and all else, inside the caller's transaction.
void remove_rule_result(Connection& db, std::int64_t result_id);

}  // namespace profdb::db
