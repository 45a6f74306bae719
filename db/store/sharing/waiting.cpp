#include "db/store/sharing/waiting.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

namespace profdb::db {
namespace {

using namespace std::chrono_literals;

// A writer waits behind whole reports of other processes, and those can be gigabytes.
constexpr auto kLongestWait = 1h;

thread_local StopWaiting* innermost = nullptr;

}  // namespace

bool Wait::pause(std::string_view reason) {
  for (StopWaiting* stop = innermost; stop != nullptr; stop = stop->outer_) {
    stop->has_stopped_ = stop->has_stopped_ || stop->should_stop_();
    if (stop->has_stopped_) return false;
  }
  if (std::chrono::steady_clock::now() - start_ > kLongestWait) return false;
  if (timer_.is_due() && std::exchange(told_, reason) != reason)
    notify(fmt::format("{}: waiting, because {}", database_.string(), reason));
  std::this_thread::sleep_for(nap_);
  nap_ = std::min(2 * nap_, 50'000us);
  return true;
}

StopWaiting::StopWaiting(std::function<bool()> should_stop)
    : should_stop_(std::move(should_stop)), outer_(std::exchange(innermost, this)) {}

StopWaiting::~StopWaiting() { innermost = outer_; }

}  // namespace profdb::db
