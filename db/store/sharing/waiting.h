#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>

#include "base/notice.h"

namespace profdb::db {

/// One wait for another process to be done with a database.
///
///   for (Wait wait(path); !try_to_lock();) if (!wait.pause(why)) fail(...);
class Wait {
 public:
  explicit Wait(std::filesystem::path database) : database_(std::move(database)) {}

  /// Sleeps a moment. Once the wait is long enough to be noticed, it tells the user the reason, and again
  /// whenever that changes. False means give up: an hour has passed, or a StopWaiting says so.
  bool pause(std::string_view reason);

 private:
  std::filesystem::path database_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::microseconds nap_{1000};
  NoticeTimer timer_;
  std::string told_;
};

/// While it lives, the waits of this thread fail as soon as `should_stop` returns true.
class StopWaiting {
 public:
  explicit StopWaiting(std::function<bool()> should_stop);
  StopWaiting(const StopWaiting&) = delete;
  StopWaiting& operator=(const StopWaiting&) = delete;
  ~StopWaiting();

  /// Whether it has ended a wait.
  bool has_stopped() const { return has_stopped_; }

 private:
  friend class Wait;

  std::function<bool()> should_stop_;
  StopWaiting* outer_;
  bool has_stopped_ = false;
};

}  // namespace profdb::db
