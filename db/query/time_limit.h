#pragma once

#include <chrono>

#include "db/store/progress_handler.h"

namespace profdb::db {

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
