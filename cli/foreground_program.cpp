#include "cli/foreground_program.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <optional>

#include "cli/stop_signals.h"

namespace profdb::cli {
namespace {

using Outcome = ProcessResult::Outcome;

/// How long a program's events wait for the database if the program was asked to stop. Its other ranks may
/// all be storing theirs.
constexpr std::chrono::seconds kPatience{5};

bool was_program_stopped = false;
std::chrono::steady_clock::time_point program_end;

const sigset_t kRequestsToStop = signal_set({SIGHUP, SIGINT, SIGQUIT, SIGTERM});

/// Returns the wait status of `child`. `signals` must be blocked.
int wait_for(pid_t child, const sigset_t& signals, bool wait_all) {
  std::optional<int> child_status;
  while (true) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == child) child_status = status;
    }
    if (child_status && (!wait_all || ended < 0)) return *child_status;

    siginfo_t signal{};
    if (sigwaitinfo(&signals, &signal) < 0 || signal.si_signo == SIGCHLD) continue;
    was_program_stopped |= sigismember(&kRequestsToStop, signal.si_signo) == 1;
    if (child_status) return *child_status;
    // The terminal has already sent Ctrl-C to the program too.
    const bool from_keyboard = signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP;
    if (!from_keyboard) kill(child, signal.si_signo);
  }
}

/// Takes one pending signal of those that ask a program to end.
bool take_request_to_stop() {
  const timespec no_wait{};
  return sigtimedwait(&kRequestsToStop, nullptr, &no_wait) > 0;
}

}  // namespace

ProcessResult run_in_foreground(std::vector<std::string> command,
                                const std::map<std::string, std::string>& variables, bool wait_all) {
  if (wait_all) prctl(PR_SET_CHILD_SUBREAPER, 1);

  const sigset_t signals = signal_set({SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2});
  sigset_t original;
  sigprocmask(SIG_BLOCK, &signals, &original);
  const StartedProcess child =
      start_process(std::move(command), {.variables = variables, .blocked_signals = original});
  if (child.error != 0) return {Outcome::NotStarted, child.error};

  const int status = wait_for(child.pid, signals, wait_all);
  while (take_request_to_stop()) was_program_stopped = true;
  program_end = std::chrono::steady_clock::now();
  return ending_of(status);
}

bool is_asked_to_stop() {
  return take_request_to_stop() ||
         (was_program_stopped && std::chrono::steady_clock::now() > program_end + kPatience);
}

int shell_status(const ProcessResult& result) {
  if (result.outcome == Outcome::NotStarted) return result.code == ENOENT ? 127 : 126;
  return result.outcome == Outcome::Signalled ? 128 + result.code : result.code;
}

}  // namespace profdb::cli
