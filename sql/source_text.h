#pragma once

struct sqlite3;

namespace profdb::sql {

/// Adds `source_text(compressed)`, the text of a row of `source_files`, and `source_text(compressed, line)`,
/// one line of it without its ending. Lines count from 1; one that the file does not have is NULL.
void register_source_text(sqlite3* connection);

}  // namespace profdb::sql
