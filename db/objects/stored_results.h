#pragma once

#include <vector>

#include "db/objects/action_ref.h"
#include "profdb/rule_results.h"

namespace profdb::db {

/// Both are in the order of the report.
std::vector<StoredFinding> read_stored_findings(const ActionRef& action);
std::vector<StoredMarker> read_stored_markers(const ActionRef& action);

}  // namespace profdb::db
