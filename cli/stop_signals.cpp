#include "cli/stop_signals.h"

#include <unistd.h>

#include <csignal>
#include <set>
#include <string>

#include "base/leftovers.h"
#include "base/process.h"
#include "db/store/checkpointer.h"

namespace profdb::cli {
namespace {

constexpr std::initializer_list<int> kStopSignals = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

/// Less than CI systems and container runtimes wait before they kill.
constexpr std::chrono::seconds kTimeForChildren{5};

void restart_to_tidy_up(int signal) {
  char* const* arguments = take_leftovers(signal);
  if (arguments == nullptr) return;
  std::raise(signal);  // stays blocked and pending, also in the new start
  execve("/proc/self/exe", arguments, environ);
  std::signal(signal, SIG_DFL);
}

std::set<std::string> of_kind(Leftover::Kind kind, std::span<char* const> leftovers) {
  std::set<std::string> names;
  for (const char* word : leftovers) {
    if (*word == kind) names.emplace(word + 1);
  }
  return names;
}

}  // namespace

sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void catch_stop_signals() {
  list_leftovers();
  for (const int signal : kStopSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // Many programs pass an ignored SIGPIPE on by mistake.
    if (action.sa_handler == SIG_IGN && signal != SIGPIPE) continue;
    action.sa_handler = restart_to_tidy_up;
    action.sa_mask = signal_set(kStopSignals);
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

int tidy_up_and_end(std::span<char* const> leftovers) {
  sigset_t signals = signal_set(kStopSignals);
  const int signal = sigwaitinfo(&signals, nullptr);

  // Children first, as they may be writing to the rest.
  std::vector<pid_t> children;
  for (const std::string& pid : of_kind(Leftover::Child, leftovers)) children.push_back(std::stoi(pid));
  end_processes(children, kTimeForChildren);
  for (const std::string& path : of_kind(Leftover::Path, leftovers)) const TemporaryPath removed(path);
  for (const std::string& database : of_kind(Leftover::Database, leftovers)) db::empty_log(database);

  sigdelset(&signals, signal);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::raise(signal);
  return 128 + signal;
}

}  // namespace profdb::cli
