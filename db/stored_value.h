#pragma once

#include <string>

#include "db/connection.h"
#include "profdb/value.h"

namespace profdb::db {

/// The exact value behind the columns `kind, value` of a row, which start at `kind_column`.
Value read_value(const Rows& row, int kind_column);

/// The original content of a row of _blobs.
std::string read_blob(Connection& db, std::int64_t blob_id);

}  // namespace profdb::db
