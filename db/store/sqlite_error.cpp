#include "db/store/sqlite_error.h"

#include <chrono>
#include <thread>

#include "base/fail.h"

namespace profdb::db {
namespace {

std::string_view advice_for(int code) {
  switch (code & 0xff) {
    case SQLITE_FULL:
      return "; what was stored before is intact: free some space and run the command again";
    case SQLITE_IOERR:
      return "; what was stored before is intact: check that the disk is not full";
    case SQLITE_NOTADB:
      return "; name another file";
    case SQLITE_CORRUPT:
      return "; the file is damaged or incomplete";
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
      return "; check that its folder exists, and the permissions of both";
    case SQLITE_BUSY:
      return "; stopped waiting for another program that is writing to it";
    default:
      return "";
  }
}

}  // namespace

void throw_sqlite_error(const std::filesystem::path& path, int code, std::string_view message) {
  fail(ErrorKind::Storage, "{}: {}{}", path.empty() ? "temporary database" : path.string(), message,
       advice_for(code));
}

bool is_storage_failure(int code) { return !advice_for(code).empty() || (code & 0xff) == SQLITE_PROTOCOL; }

bool waited_for_recovery(sqlite3* connection) {
  const int code = sqlite3_extended_errcode(connection);
  if (code != SQLITE_READONLY_RECOVERY && code != SQLITE_READONLY_CANTINIT) return false;
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return true;
}

}  // namespace profdb::db
