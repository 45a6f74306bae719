#pragma once

#include <filesystem>

namespace profdb::db {

/// For a process that has dropped its connections without closing them: folds the log into the database, and
/// gives the turn back. If another process is in the way, that is left to it.
void empty_log(const std::filesystem::path& database) noexcept;

}  // namespace profdb::db
