#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "db/store/connection.h"
#include "profdb/launch.h"

namespace profdb::db {

/// Hottest first, by the named query `hot-lines`. The source is without indentation. Empty without source
/// counters or line tables.
std::vector<CodeLine> hot_lines(Connection& db, ActionId action,
                                std::int64_t most = std::numeric_limits<std::int64_t>::max());

}  // namespace profdb::db
