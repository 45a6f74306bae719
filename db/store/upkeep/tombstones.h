#pragma once

// What was removed on purpose, and must not come back with a merge. Writes go into the caller's transaction.

#include <string_view>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

/// For a run that is about to be deleted.
void remember_removed_reports(Connection& db, RunId run);
void remember_removed_tag(Connection& db, RunId run, std::string_view key);

bool was_report_removed(Connection& db, std::string_view digest);
bool was_tag_removed(Connection& db, RunId run, std::string_view key);

}  // namespace profdb::db
