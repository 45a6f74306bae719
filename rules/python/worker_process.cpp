#include "rules/python/worker_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>
#include <vector>

#include "base/argv.h"
#include "base/fail.h"
#include "base/python.h"
#include "base/text.h"
#include "profdb/version.h"
#include "rules/python/protocol.h"

namespace profdb::rules {
namespace {

constexpr Seconds kTimeToStart{120};
constexpr Seconds kTimeForLastWords{2};

Channel::Deadline after(Seconds time) {
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<Channel::Deadline::duration>(time);
}

[[noreturn]] void fail_to_start(const std::string& python, std::string_view cause) {
  fail(ErrorKind::NotFound,
       "cannot run Python rules with {}: {}. Set PROFDB_PYTHON to an interpreter that can import profdb",
       python, cause);
}

std::vector<std::string> worker_environment() {
  // Rules iterate over sets of strings. With a fixed seed they say the same in every worker.
  std::vector<std::string> variables = {"PYTHONHASHSEED=0"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("PYTHONHASHSEED=")) variables.emplace_back(*variable);
  }
  return variables;
}

/// Returns an errno. What a rule prints goes to stderr, away from the results. In a process group of its own,
/// the worker is spared the Ctrl-C that it would report as a failure of the rule.
int spawn(std::vector<std::string>& command, int socket, pid_t& child) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, kWorkerSocket);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> environment = worker_environment();
  const int error = posix_spawnp(&child, command[0].c_str(), &files, &attributes, argv_of(command).data(),
                                 argv_of(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

std::string describe_end(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("the interpreter exited with status {}", WEXITSTATUS(status));
  return fmt::format("the interpreter crashed with signal {} ({})", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
}

}  // namespace

WorkerProcess::WorkerProcess(std::filesystem::path database, Seconds time_limit)
    : database_(std::move(database)), time_limit_(time_limit) {}

WorkerProcess::~WorkerProcess() {
  if (!channel_) return;
  channel_->send({});  // asks it to leave in good order, which flushes the files that rules left open
  channel_->last_words(after(kTimeForLastWords));
  stop();
}

void WorkerProcess::start() {
  std::vector<std::string> command = python_command("profdb._rules.worker");
  // The worker's working folder is for its rules to change.
  command.push_back(database_.empty() ? "" : std::filesystem::absolute(database_).string());

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_to_start(command[0], std::generic_category().message(errno));
  }
  auto channel = std::make_unique<Channel>(ends[0]);
  const int error = spawn(command, ends[1], pid_);
  ::close(ends[1]);
  if (error != 0) fail_to_start(command[0], std::generic_category().message(error));

  channel_ = std::move(channel);
  const auto greeting = channel_->receive(after(kTimeToStart));
  if (greeting == version()) return;
  const int status = stop();
  fail_to_start(command[0], greeting ? fmt::format("it has profdb {}, not {}", *greeting, version())
                                     : describe_end(status));
}

int WorkerProcess::stop() {
  ::kill(-pid_, SIGKILL);
  ::kill(pid_, SIGKILL);  // in case a rule has left the group
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  channel_.reset();
  return status;
}

std::string WorkerProcess::explain_silence() {
  const bool hangs = !channel_->is_closed();
  if (hangs) ::kill(pid_, SIGTERM);  // the worker answers with its traceback
  const std::string traceback = channel_->last_words(after(kTimeForLastWords));
  const int status = stop();
  const std::string what =
      hangs ? fmt::format("timed out: it did not finish within the time limit of {:g} s", time_limit_.count())
            : describe_end(status);
  return std::string(trim(what + "\n" + traceback));
}

WorkerProcess::Answer WorkerProcess::ask(std::string_view request) {
  if (!channel_) start();
  channel_->send(request);
  if (auto message = channel_->receive(after(time_limit_))) return {.message = std::move(*message)};
  return {.failure = explain_silence()};
}

}  // namespace profdb::rules
