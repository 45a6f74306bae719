#pragma once

#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

namespace profdb::db {

/// Folds the write-ahead log into the database on a thread of its own. Otherwise a writer of many reports
/// ends by waiting for the disk to take them all, which is a third of its time.
class Checkpointer {
 public:
  explicit Checkpointer(std::filesystem::path database) : database_(std::move(database)) {}

  /// Says that there is a new commit, and returns at once.
  void notify();

 private:
  void work(const std::stop_token& stop);

  std::filesystem::path database_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool pending_ = false;
  std::jthread thread_;  ///< Last, so that it ends before the rest is gone.
};

/// For a process that has dropped its connections without closing them: folds the log into the database, and
/// gives the turn back. If another process is in the way, that is left to it.
void empty_log(const std::filesystem::path& database) noexcept;

}  // namespace profdb::db
