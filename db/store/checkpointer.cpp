#include "db/store/checkpointer.h"

#include <chrono>

#include "db/store/connection.h"
#include "db/store/open_file.h"
#include "db/store/sharing/waiting.h"

namespace profdb::db {

void Checkpointer::notify() {
  if (database_.empty()) return;  // a temporary database has no log
  const std::lock_guard lock(mutex_);
  pending_ = true;
  changed_.notify_one();
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Checkpointer::work(const std::stop_token& stop) {
  try {
    const StopWaiting at_the_end([&] { return stop.stop_requested(); });
    Connection db(database_, OpenMode::Write);
    for (std::unique_lock lock(mutex_); changed_.wait(lock, stop, [&] { return pending_; }); lock.lock()) {
      pending_ = false;
      lock.unlock();
      db.execute("PRAGMA wal_checkpoint(PASSIVE)");
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The commits are safe in the log, and whatever is wrong with the disk is for the writer to report.
  }
}

void empty_log(const std::filesystem::path& database) noexcept try {
  // The other processes of a cancelled job are doing the same just now.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  const StopWaiting soon([&] { return std::chrono::steady_clock::now() > deadline; });
  OpenFile file(database, OpenMode::Write);
  file.database().tryExec("PRAGMA journal_size_limit = 0; PRAGMA wal_checkpoint(TRUNCATE)");
  file.keep_side_files();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): as for a user who may only read
}

}  // namespace profdb::db
