#pragma once

// Helps a person whose query failed, or found nothing.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"

namespace profdb::db {

/// The connection's last error, for a statement that began `start` bytes into `sql`: the message, the line
/// with a mark under the place, and the names that may have been meant.
std::string explain_sql_error(Connection& db, std::string_view sql, std::size_t start);

/// A sentence for each text that is shaped like a metric's name, but is none in this database.
std::vector<std::string> metric_hints(Connection& db, std::span<const std::string> texts);

/// Likewise, for a text that should be a kernel's function name.
std::optional<std::string> kernel_hint(Connection& db, std::string_view name);

}  // namespace profdb::db
