#pragma once

struct sqlite3;

namespace profdb::sql {

/// Adds those of profdb's SQL functions that read no private table to a connection. The views use none of
/// them.
void register_functions(sqlite3* connection);

}  // namespace profdb::sql
