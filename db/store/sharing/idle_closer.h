#pragma once

#include <unistd.h>

#include <csignal>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace profdb::db {

/// Closes a connection that has not been used for a moment, from a thread that lives only until then. Without
/// it, a notebook or server that keeps a database open would keep all other hosts out.
class IdleCloser : public std::enable_shared_from_this<IdleCloser> {
 public:
  /// The connection is idle from now on. With an empty function it is in use again, and an earlier one has
  /// either finished or will not be called.
  void when_idle(std::function<void()> close) {
    const std::scoped_lock lock(mutex_);
    close_ = std::move(close);
    was_used_ = true;
    if (!close_ || process_with_thread_ == getpid()) return;

    // The program's signals are not for this thread.
    sigset_t all, original;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &original);
    try {
      std::thread(&IdleCloser::wait_and_close, shared_from_this()).detach();
      process_with_thread_ = getpid();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it stays open until the next try
    }
    pthread_sigmask(SIG_SETMASK, &original, nullptr);
  }

 private:
  void wait_and_close() {
    std::unique_lock lock(mutex_);
    for (; close_ && std::exchange(was_used_, false); lock.lock()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    if (close_) close_();
    process_with_thread_ = 0;
  }

  std::mutex mutex_;
  std::function<void()> close_;
  bool was_used_ = false;
  pid_t process_with_thread_ = 0;  ///< Not a flag, as a child of fork() lacks the thread.
};

}  // namespace profdb::db
