#pragma once

#include <string>

#include "db/store/connection.h"

namespace profdb::db {

/// A SELECT of the view `benchmarks`, with a further column for each parameter that the database has.
std::string benchmarks_with_parameters(Connection& db);

}  // namespace profdb::db
