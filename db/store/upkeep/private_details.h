#pragma once

// Where a database says how and on which machine a program was run. The writer masks the secrets there, but
// older versions stored them whole.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::db {

/// Whether a column of a private table can hold a command line, or a program's arguments.
bool holds_command_lines(std::string_view table, std::string_view column);

/// Masks those columns in a copy of a database, of any format, that nobody has open and that has no log.
/// Errors call it `name`.
void mask_secrets_in_copy(const std::filesystem::path& file, const std::filesystem::path& name);

/// Each works inside the caller's transaction, and returns the different values that it has cleared.
std::vector<std::string> clear_command_lines(Connection& db, RunId run);
std::vector<std::string> clear_hosts(Connection& db, RunId run);

}  // namespace profdb::db
