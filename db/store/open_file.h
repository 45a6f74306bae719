#pragma once

#include <SQLiteCpp/Database.h>

#include <filesystem>
#include <optional>
#include <string>

#include "base/leftovers.h"
#include "db/store/connection.h"
#include "db/store/sharing/turn.h"
#include "db/store/sharing/waiting.h"

namespace profdb::db {

/// SQLite's connection to a file, opened in the way that is safe for this user on this file system. A reader
/// for whom there is no such way gets a private copy.
class OpenFile {
 public:
  OpenFile(const std::filesystem::path& path, OpenMode mode);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  SQLite::Database& database() { return *database_; }

  /// Goes on with a temporary copy, which can be written and vanishes with the process. All statements must
  /// have been finalized.
  void switch_to_copy();
  /// Leaves the side files in place at the end. Only for a file that has turned out to be ours.
  void keep_side_files();

  bool is_copy() const { return copied_state_.has_value(); }
  /// Whether this is a copy, and the file has changed since.
  bool is_outdated() const;
  std::optional<Turn>& turn() { return turn_; }

 private:
  void open(int flags, std::string_view parameters = {});
  void open_as_writer();
  void open_as_reader();
  void open_without_locks();

  std::filesystem::path name_;               ///< As the user gave it.
  std::filesystem::path path_;               ///< With links resolved, as SQLite names the side files.
  std::optional<std::string> copied_state_;  ///< Of the file, if this is a copy.
  std::optional<Leftover> listed_;
  std::optional<Wait> wait_;
  std::optional<Turn> turn_;
  std::optional<SQLite::Database> database_;  ///< Last, so that it closes before the turn ends.
};

/// Copies all of one database over another, as it is at one moment. `name` is that of `source`, for notices.
/// Returns SQLite's result code.
int copy_pages(sqlite3* source, sqlite3* target, const std::filesystem::path& name);

}  // namespace profdb::db
