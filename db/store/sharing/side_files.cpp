#include "db/store/sharing/side_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/leftovers.h"

namespace profdb::db {
namespace {

namespace fs = std::filesystem;

bool may(int access, const fs::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), access, AT_EACCESS) == 0;
}

fs::path log_of(const fs::path& database) { return database.string() + "-wal"; }

std::array<fs::path, 2> side_files(const fs::path& database) {
  return {log_of(database), database.string() + "-shm"};
}

/// The index is made anew from the log, but a log with content must be kept.
bool replace(const fs::path& file, const fs::path& database) {
  std::error_code error;
  if (file != log_of(database) || !has_log(database)) {
    remove(file, error);
    return !error;
  }
  const TemporaryPath copy(file.string() + "-new");
  if (copy_file(file, copy.path(), fs::copy_options::overwrite_existing, error))
    rename(copy.path(), file, error);
  return !error;
}

}  // namespace

bool may_write(const fs::path& path) { return may(R_OK | W_OK, path); }

void set_access(const fs::path& path, const struct stat& model, mode_t mode) {
  struct stat now{};
  if (lstat(path.c_str(), &now) != 0 || S_ISLNK(now.st_mode)) return;
  const uid_t owner = geteuid() == 0 ? model.st_uid : now.st_uid;
  if (owner != now.st_uid || model.st_gid != now.st_gid) {
    [[maybe_unused]] const int refused = lchown(path.c_str(), owner, model.st_gid);
  }
  if ((now.st_mode & ACCESSPERMS) != (mode & ACCESSPERMS)) chmod(path.c_str(), mode & ACCESSPERMS);
}

bool can_read_side_files(const fs::path& database) {
  return std::ranges::all_of(side_files(database), [](const fs::path& file) { return may(R_OK, file); });
}

bool can_write_side_files(const fs::path& database) {
  return std::ranges::all_of(side_files(database), [](const fs::path& file) {
    // Asked again at the end, as another process may have made the file meanwhile.
    return may_write(file) || (!may(F_OK, file) && may(W_OK, file.parent_path())) || may_write(file);
  });
}

bool has_log(const fs::path& database) {
  struct stat log{};
  return stat(log_of(database).c_str(), &log) == 0 && log.st_size > 0;
}

void match_side_files(const fs::path& database) {
  struct stat model{};
  if (stat(database.c_str(), &model) != 0) return;
  for (const fs::path& file : side_files(database)) set_access(file, model, model.st_mode);
}

Replacement replace_side_files(const fs::path& database, sqlite3* unused) {
  // Every connection that uses the side files holds a shared lock on the database.
  sqlite3_file* file = nullptr;
  sqlite3_file_control(unused, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  const auto lock = [&](int level) { return file->pMethods->xLock(file, level) == SQLITE_OK; };
  Replacement outcome = Replacement::InUse;
  if (lock(SQLITE_LOCK_SHARED) && lock(SQLITE_LOCK_EXCLUSIVE)) {
    const bool replaced = std::ranges::all_of(side_files(database), [&](const fs::path& side) {
      return may_write(side) || replace(side, database);
    });
    match_side_files(database);
    outcome = replaced && can_write_side_files(database) ? Replacement::Done : Replacement::Forbidden;
  }
  file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
  return outcome;
}

std::string fingerprint(const fs::path& database) {
  std::string text;
  for (const fs::path& path : {database, log_of(database)}) {
    // An empty log comes and goes with every reader.
    if (struct stat file{}; stat(path.c_str(), &file) == 0 && file.st_size > 0) {
      text +=
          fmt::format("{} {} {}.{};", file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
  }
  return text;
}

}  // namespace profdb::db
