// A backup is marked as having no write-ahead log. So it is one file that can be read anywhere, and it can be
// told from a database in use: the first command that writes to it gives it a log again.

#include <sqlite3.h>

#include <fstream>

#include "base/fail.h"
#include "base/output_file.h"
#include "db/objects/object_store.h"
#include "db/store/open_file.h"
#include "db/store/sharing/side_files.h"
#include "db/store/sqlite_error.h"
#include "db/store/upkeep/private_details.h"
#include "profdb/upkeep.h"

namespace profdb {
namespace {

namespace fs = std::filesystem;

bool is_backup(const fs::path& path) {
  try {
    return db::Connection(path, db::OpenMode::AsItIs).find<std::string>("PRAGMA journal_mode") != "wal";
  } catch (const Error&) {
    return false;
  }
}

void refuse_to_replace(const fs::path& copy) {
  if (exists(copy) && file_size(copy) > 0 && !is_backup(copy)) {
    fail(ErrorKind::InvalidArgument,
         "{}: exists, and is not an earlier backup; remove it, or name another file", copy.string());
  }
  // SQLite would take it for the log of the copy.
  if (db::has_log(copy)) {
    fail(ErrorKind::InvalidArgument,
         "{0}-wal is the log of another database; remove it, or name another file", copy.string());
  }
}

void copy_into(const fs::path& file, db::Connection& source, const fs::path& name) {
  try {
    SQLite::Database target(file.string(), SQLITE_OPEN_READWRITE);
    target.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
    const db::Connection::Hold hold(source);
    const int code = db::copy_pages(source.handle(), target.getHandle(), source.path());
    if (code != SQLITE_OK)
      db::throw_sqlite_error(code == SQLITE_CORRUPT ? source.path() : name, code, sqlite3_errstr(code));
  } catch (const SQLite::Exception& error) {
    db::throw_sqlite_error(name, error.getErrorCode(), error.what());
  }
  // Bytes 18 and 19 of SQLite's header are 2 with a log, and 1 without.
  std::fstream header(file, std::ios::in | std::ios::out | std::ios::binary);
  if (!header.seekp(18).write("\1\1", 2).flush()) fail(ErrorKind::Storage, "cannot write {}", name.string());
}

}  // namespace

Backup backup(const fs::path& database, const fs::path& copy) {
  db::Connection source(database, db::OpenMode::AsItIs);
  if (file_size(database) == 0) fail(ErrorKind::BadInput, "{}: the file is empty", database.string());
  OutputFile file(copy, database);
  refuse_to_replace(copy);
  // Who may not read the database may not read its copy.
  const fs::perms allowed = status(database).permissions() | fs::perms::owner_write;
  permissions(file.temporary_path(), status(file.temporary_path()).permissions() & allowed);
  copy_into(file.temporary_path(), source, copy);
  db::mask_secrets_in_copy(file.temporary_path(), copy);
  file.commit();
  return {copy, file_size(copy)};
}

Backup backup(const Database& database, const fs::path& copy) {
  return backup(db::connection_of(database).path(), copy);
}

}  // namespace profdb
