#pragma once

#include <cstdint>

#include "cli/table.h"
#include "db/connection.h"
#include "profdb/ids.h"

namespace profdb::cli {

/// Prints up to `most` of an action's hottest source lines. A notice says how to collect whatever is missing.
void print_hot_lines(db::Connection& db, ActionId action, std::int64_t most, Format format);

}  // namespace profdb::cli
