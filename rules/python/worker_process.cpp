#include "rules/python/worker_process.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <vector>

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

std::string describe_end(const ProcessResult& end) {
  if (end.outcome == ProcessResult::Outcome::Exited) {
    return fmt::format("the interpreter exited with status {}", end.code);
  }
  return fmt::format("the interpreter crashed with signal {} ({})", end.code, strsignal(end.code));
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
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_to_start(command[0], std::strerror(errno));
  auto channel = std::make_unique<Channel>(ends[0]);
  // What a rule prints goes to stderr, away from the results. Rules iterate over sets of strings: with a
  // fixed seed they say the same in every worker. A Ctrl-C would be reported as a failure of the rule.
  child_ = start_process(
      command,
      {.descriptors = {{ends[1], kWorkerSocket}, {STDERR_FILENO, STDOUT_FILENO}, {kNullDevice, STDIN_FILENO}},
       .variables = {{"PYTHONHASHSEED", "0"}},
       .own_group = true});
  ::close(ends[1]);
  if (child_.error != 0) fail_to_start(command[0], std::strerror(child_.error));

  channel_ = std::move(channel);
  const auto greeting = channel_->receive(after(kTimeToStart));
  if (greeting == version()) return;
  const ProcessResult end = stop();
  fail_to_start(command[0],
                greeting ? fmt::format("it has profdb {}, not {}", *greeting, version()) : describe_end(end));
}

ProcessResult WorkerProcess::stop() {
  ::kill(-child_.pid, SIGKILL);
  ProcessResult end = kill_process(child_.pid);  // a rule may have left the group
  child_ = {};
  channel_.reset();
  return end;
}

std::string WorkerProcess::explain_silence() {
  const bool hangs = !channel_->is_closed();
  if (hangs) ::kill(child_.pid, SIGTERM);  // the worker answers with its traceback
  const std::string traceback = channel_->last_words(after(kTimeForLastWords));
  const ProcessResult end = stop();
  const std::string what =
      hangs ? fmt::format("timed out: it did not finish within the time limit of {:g} s", time_limit_.count())
            : describe_end(end);
  return std::string(trim(what + "\n" + traceback));
}

WorkerProcess::Answer WorkerProcess::ask(std::string_view request) {
  if (!channel_) start();
  channel_->send(request);
  if (auto message = channel_->receive(after(time_limit_))) return {.message = std::move(*message)};
  return {.failure = explain_silence()};
}

}  // namespace profdb::rules
