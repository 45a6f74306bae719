#pragma once

struct sqlite3;

namespace profdb::sql {

/// Adds profdb's SQL functions to a connection. The views use none of them.
void register_functions(sqlite3* connection);

}  // namespace profdb::sql
