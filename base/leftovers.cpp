#include "base/leftovers.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <vector>

namespace profdb {
namespace {

/// A signal handler can neither lock nor allocate. So each change makes a new list, and whoever swaps a list
/// out owns it.
struct LeftoverList {
  std::vector<std::string> words;
  std::vector<char*> argv;
};

bool is_listing = false;
std::atomic<LeftoverList*> current_list;
std::mutex list_mutex;
std::atomic<int> stop_delays, stop_signal;

[[noreturn]] void halt() {
  while (true) pause();
}

void end_delay() {
  if (--stop_delays == 0 && stop_signal != 0) kill(getpid(), stop_signal);
}

void publish(std::vector<std::string> words) {
  auto* list = new LeftoverList{std::move(words), {}};
  for (std::string& word : list->words) list->argv.push_back(word.data());
  list->argv.push_back(nullptr);
  LeftoverList* old = current_list;
  if ((is_listing && old == nullptr) || !current_list.compare_exchange_strong(old, list)) halt();
  delete old;
}

std::vector<std::string> listed_words() {
  const LeftoverList* list = current_list;
  return list != nullptr ? list->words : std::vector<std::string>();
}

}  // namespace

Leftover::Leftover(Kind kind, const std::string& name) : word_(static_cast<char>(kind) + name) {
  if (!is_listing) return;
  const std::scoped_lock lock(list_mutex);
  std::vector<std::string> words = listed_words();
  words.push_back(word_);
  publish(std::move(words));
}

Leftover::~Leftover() {
  if (!is_listing) return;
  const std::scoped_lock lock(list_mutex);
  std::vector<std::string> words = listed_words();
  if (const auto own = std::ranges::find(words, word_); own != words.end()) words.erase(own);
  publish(std::move(words));
}

TemporaryPath::~TemporaryPath() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

StopDelay::StopDelay() {
  ++stop_delays;
  if (stop_signal == 0) return;
  end_delay();
  halt();
}

StopDelay::~StopDelay() { end_delay(); }

void list_leftovers() {
  publish({kTidyingProgram});
  is_listing = true;
}

char* const* take_leftovers(int signal) {
  stop_signal = signal;
  if (stop_delays > 0) return nullptr;
  LeftoverList* list = current_list.exchange(nullptr);
  return list != nullptr ? list->argv.data() : nullptr;
}

}  // namespace profdb
