#pragma once

#include <sqlite3.h>

#include <filesystem>
#include <string_view>

namespace profdb::db {

/// Throws the Error for a failed SQLite call on the database at `path`, with advice where there is any.
[[noreturn]] void throw_sqlite_error(const std::filesystem::path& path, int code, std::string_view message);

/// Whether a result code blames the disk, the file or another process, and not the statement.
bool is_storage_failure(int code);

/// A reader who may not write the log's index fails in the moment in which another process rebuilds that.
/// This tells whether the connection's last error is of that kind, and if so it has waited a little.
bool waited_for_recovery(sqlite3* connection);

/// Repeats a call to SQLite while it fails for that reason, and returns its last result code.
template <class Call>
int retrying(sqlite3* connection, const Call& call) {
  constexpr int kMostAttempts = 500;
  for (int attempts = 1;; ++attempts) {
    const int code = call();
    if ((code & 0xff) != SQLITE_READONLY || attempts == kMostAttempts || !waited_for_recovery(connection))
      return code;
  }
}

}  // namespace profdb::db
