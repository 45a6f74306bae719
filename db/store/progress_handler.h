#pragma once

#include <sqlite3.h>

#include <chrono>
#include <functional>
#include <utility>

#include "db/store/connection.h"

namespace profdb::db {

/// While it lives, a connection's statements call `look` every so many steps, and fail if that returns true.
/// One at a time.
class ProgressHandler {
 public:
  ProgressHandler(Connection& db, int steps, std::function<bool()> look)
      : hold_(db), handle_(db.handle()), look_(std::move(look)) {
    const auto call = [](void* self) { return static_cast<ProgressHandler*>(self)->look_() ? 1 : 0; };
    sqlite3_progress_handler(handle_, steps, call, this);
  }
  ~ProgressHandler() { sqlite3_progress_handler(handle_, 0, nullptr, nullptr); }

 private:
  Connection::Hold hold_;
  sqlite3* handle_;
  std::function<bool()> look_;
};

/// While it lives, the statements of a connection fail once the time is up. One at a time.
class TimeLimit {
 public:
  TimeLimit(Connection& db, std::chrono::duration<double> limit)
      : limit_(limit), handler_(db, kStepsBetweenLooks, [this] { return is_over(); }) {}

  bool is_over() const { return std::chrono::steady_clock::now() - start_ > limit_; }

 private:
  static constexpr int kStepsBetweenLooks = 10'000;

  std::chrono::duration<double> limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  ProgressHandler handler_;
};

}  // namespace profdb::db
