#include "db/store/open_file.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <mutex>

#include "base/fail.h"
#include "base/notice.h"
#include "db/store/sharing/side_files.h"
#include "db/store/sqlite_error.h"

namespace profdb::db {
namespace {

namespace fs = std::filesystem;

constexpr int kTemporary = SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;

std::string as_uri(const fs::path& path) {
  std::string uri = "file://";
  for (const char c : path.string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", int{c}) : std::string(1, c);
  }
  return uri;
}

/// SQLite would make it with mode 644 at most, whatever the umask. If this fails, so will SQLite.
void create_if_missing(const fs::path& path) {
  // Closing the file would release the locks of a thread that had opened it in between.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor >= 0) close(descriptor);
}

bool nobody_may_write(const fs::path& path) {
  using enum fs::perms;
  return (status(path).permissions() & (owner_write | group_write | others_write)) == none;
}

}  // namespace

OpenFile::OpenFile(const fs::path& path, OpenMode mode) : name_(path) {
  if (path.empty() && mode == OpenMode::Create) {
    database_.emplace("", kTemporary);
    return;
  }
  if (is_directory(path)) fail(ErrorKind::BadInput, "{}: is a folder", path.string());
  if (mode != OpenMode::Create && !exists(path)) {
    fail(ErrorKind::NotFound, "{}: no such database; `profdb ingest` creates one", path.string());
  }
  path_ = weakly_canonical(absolute(path));
  if (mode == OpenMode::Foreign) {
    // SQLite cannot make side files in such a folder, and without a log no writer is at work.
    const bool is_still = !may_write(path_.parent_path()) && !exists(fs::path(path_.string() + "-wal"));
    open(SQLITE_OPEN_READONLY, is_still ? "?immutable=1" : "");
    return;
  }
  listed_.emplace(Leftover::Database, path_);
  if (mode == OpenMode::Create) create_if_missing(path_);
  match_side_files(path_);
  const bool writes = mode == OpenMode::Write || mode == OpenMode::Create;
  if (writes && exists(path_) && !may_write(path_))
    throw_sqlite_error(name_, SQLITE_READONLY, "attempt to write a readonly database");
  const bool takes_turns = is_shared_between_hosts(path_);
  if (takes_turns && (prepare_turns(path_) || writes)) turn_.emplace(path_);
  if (writes) {
    open_as_writer();
  } else if (takes_turns && !turn_) {
    open_without_locks();
  } else {
    open_as_reader();
  }
}

void OpenFile::open(int flags, std::string_view parameters) {
  database_.reset();
  database_.emplace(as_uri(path_).append(parameters), flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI);
  const auto on_busy = [](void* self, int earlier_calls) {
    auto& file = *static_cast<OpenFile*>(self);
    if (earlier_calls == 0 || !file.wait_) file.wait_.emplace(file.name_);
    return file.wait_->pause("another program is writing to it") ? 1 : 0;
  };
  sqlite3_busy_handler(database_->getHandle(), on_busy, this);
}

void OpenFile::open_as_writer() {
  open(SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
  for (Wait wait(name_); !can_write_side_files(path_);) {
    const Replacement outcome = replace_side_files(path_, database_->getHandle());
    const char* reason = "another user's program has it open, with -wal and -shm files of its own";
    if (outcome == Replacement::Done || (outcome == Replacement::InUse && wait.pause(reason))) continue;
    fail(ErrorKind::Storage,
         "{0}: you can neither write nor replace {1}-wal and {1}-shm; check the permissions of their folder, "
         "or have their owner run `chmod a+w` on them",
         name_.string(), path_.string());
  }
}

void OpenFile::open_as_reader() {
  const bool is_writable = may_write(path_);
  if (is_writable) {
    // Only a connection that may write folds the log into the file when it is the last to close.
    open(SQLITE_OPEN_READWRITE);
    if (can_write_side_files(path_)) return;
    if (replace_side_files(path_, database_->getHandle()) == Replacement::Done) return;
  }
  // A database with a rollback journal, as VACUUM INTO makes it, needs no side files.
  if (!can_read_side_files(path_) && !exists(fs::path(path_.string() + "-journal")))
    return open_without_locks();
  open(SQLITE_OPEN_READONLY, "?readonly_shm=1");
  // Staying would keep a writer of this very process from replacing the side files.
  if (is_writable) switch_to_copy();
}

/// A writer cannot see this reader. So the file is read in place only if there can be no writer; otherwise it
/// is copied, again and again until nothing has changed meanwhile.
void OpenFile::open_without_locks() {
  for (Wait wait(name_);;) {
    const std::string before = fingerprint(path_);
    const bool reads_log = has_log(path_);
    open(SQLITE_OPEN_READONLY, reads_log ? "?vfs=unix-none" : "?immutable=1");
    if (!reads_log && nobody_may_write(path_)) return turn_.reset();
    try {
      if (reads_log) database_->exec("PRAGMA locking_mode = EXCLUSIVE");  // keeps the log's index in memory
      switch_to_copy();
      if (fingerprint(path_) == before) return;
    } catch (const std::exception&) {
      if (fingerprint(path_) == before) throw;
    }
    if (!wait.pause("it keeps changing, and you may not take part in its locking"))
      throw_sqlite_error(name_, SQLITE_BUSY, "it kept changing while it was read");
  }
}

void OpenFile::switch_to_copy() {
  const std::string state = fingerprint(path_);
  SQLite::Database copy("", kTemporary);
  // The file stays as it is, even if a killed writer has left commits in the log.
  sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log(path_) ? 1 : 0,
                    nullptr);
  const int code = state.empty() ? SQLITE_OK : copy_pages(database_->getHandle(), copy.getHandle(), name_);
  if (code == SQLITE_FULL || code == SQLITE_IOERR) {
    fail(ErrorKind::Storage, "{}: cannot make a temporary copy of it: {}; set TMPDIR to a folder with room",
         name_.string(), sqlite3_errstr(code));
  }
  if (code != SQLITE_OK) throw_sqlite_error(name_, code, sqlite3_errstr(code));
  database_.emplace(std::move(copy));
  turn_.reset();
  copied_state_ = state;
}

void OpenFile::keep_side_files() {
  if (is_copy() || path_.empty()) return;
  int yes = 1;
  sqlite3_file_control(database_->getHandle(), "main", SQLITE_FCNTL_PERSIST_WAL, &yes);
  match_side_files(path_);
}

bool OpenFile::is_outdated() const { return is_copy() && fingerprint(path_) != copied_state_; }

int copy_pages(sqlite3* source, sqlite3* target, const fs::path& name) {
  constexpr int kPagesPerStep = 2048;
  // Outside a transaction, the copy would start again at every commit of another process.
  const auto run = [&](const char* sql) { return sqlite3_exec(source, sql, nullptr, nullptr, nullptr); };
  int code = run("BEGIN");
  if (code == SQLITE_OK) code = retrying(source, [&] { return run("PRAGMA schema_version"); });
  if (code != SQLITE_OK) {
    run("ROLLBACK");
    return code;
  }
  if (sqlite3_backup* backup = sqlite3_backup_init(target, "main", source, "main")) {
    for (NoticeTimer timer; (code = sqlite3_backup_step(backup, kPagesPerStep)) == SQLITE_OK;) {
      if (!timer.is_due()) continue;
      const double left =
          static_cast<double>(sqlite3_backup_remaining(backup)) / sqlite3_backup_pagecount(backup);
      notify(fmt::format("{}: copied {:.0f}%", name.string(), 100 * (1 - left)));
    }
    sqlite3_backup_finish(backup);
  } else {
    code = sqlite3_errcode(target);
  }
  run("ROLLBACK");
  return code == SQLITE_DONE ? SQLITE_OK : code & 0xff;
}

}  // namespace profdb::db
