#include "base/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <thread>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/text.h"

namespace profdb {
namespace {

using Outcome = ProcessResult::Outcome;

std::string error_text(int number) { return std::generic_category().message(number); }

/// A nameless file behind one of a child's streams. Unlike a pipe it never fills, so neither side can block.
class Stream {
 public:
  explicit Stream(std::string_view content = {}) {
    const auto write = [&] { return std::fwrite(content.data(), 1, content.size(), file_.get()); };
    if (!file_ || (!content.empty() && write() != content.size()) ||
        std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      fail(ErrorKind::Storage, "cannot write a temporary file: {}", error_text(errno));
    }
    ::fcntl(descriptor(), F_SETFD, FD_CLOEXEC);
  }

  int descriptor() const { return ::fileno(file_.get()); }

  std::string content() const {
    std::string content;
    std::array<char, 1 << 14> buffer{};
    ssize_t count = 0;
    while ((count = ::pread(descriptor(), buffer.data(), buffer.size(), std::ssize(content))) > 0) {
      content.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return content;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

/// Arguments or variables as the system takes them, ending in a null. They point into `words`.
std::vector<char*> argv_of(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> all;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view ours = *variable;
    if (!variables.contains(std::string(ours.substr(0, ours.find('='))))) all.emplace_back(ours);
  }
  for (const auto& [name, value] : variables) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

ProcessResult reap(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return ending_of(status);
}

/// POSIX has no wait with a time limit, short of taking over SIGCHLD, which a library must not do.
ProcessResult wait_until(pid_t child, std::chrono::steady_clock::time_point deadline,
                         const std::function<bool()>& is_abandoned = {}) {
  using namespace std::chrono_literals;
  int status = 0;
  for (auto pause = 200us; ::waitpid(child, &status, WNOHANG) == 0; pause = std::min(pause * 2, 5000us)) {
    if (std::chrono::steady_clock::now() >= deadline || (is_abandoned && is_abandoned())) {
      kill_process(child);
      return {Outcome::TimedOut};
    }
    std::this_thread::sleep_for(pause);
  }
  return ending_of(status);
}

}  // namespace

std::string ProcessResult::describe() const {
  switch (outcome) {
    case Outcome::NotStarted:
      return code == ENOENT ? "was not found" : "could not be started: " + error_text(code);
    case Outcome::Signalled:
      return fmt::format("was ended by signal {}", code);
    case Outcome::TimedOut:
      return "did not finish within its time limit";
    case Outcome::Exited:
      break;
  }
  const std::string_view reason = trim(split(trim(errors), '\n').front());
  return fmt::format("exited with status {}{}{}", code, reason.empty() ? "" : ": ", reason);
}

StartedProcess start_process(std::vector<std::string> command, const StartOptions& options) {
  std::vector<std::string> environment = environment_with(options.variables);
  const std::vector<char*> arguments = argv_of(command);
  const std::vector<char*> variables = argv_of(environment);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const auto& [ours, theirs] : options.descriptors) {
    if (ours == kNullDevice) {
      posix_spawn_file_actions_addopen(&files, theirs, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&files, ours, theirs);
    }
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (options.blocked_signals) posix_spawnattr_setsigmask(&attributes, &*options.blocked_signals);
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>((options.own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                                              (options.blocked_signals ? POSIX_SPAWN_SETSIGMASK : 0)));
  pid_t pid = 0;
  const StopDelay until_listed;
  const int error =
      posix_spawnp(&pid, arguments.front(), &files, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return {0, error, nullptr};
  return {pid, 0, std::make_unique<Leftover>(Leftover::Child, std::to_string(pid))};
}

ProcessResult kill_process(pid_t pid) {
  ::kill(pid, SIGKILL);
  return reap(pid);
}

ProcessResult ending_of(int wait_status) {
  if (WIFSIGNALED(wait_status)) return {Outcome::Signalled, WTERMSIG(wait_status)};
  return {Outcome::Exited, WEXITSTATUS(wait_status)};
}

void end_processes(std::vector<pid_t> children, std::chrono::milliseconds time_limit) {
  std::erase_if(children, [](pid_t child) { return ::waitpid(child, nullptr, WNOHANG) != 0; });
  for (const pid_t child : children) ::kill(child, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  for (const pid_t child : children) wait_until(child, deadline);
}

ProcessResult run_attached(std::vector<std::string> command, const StartOptions& options) {
  const StartedProcess child = start_process(std::move(command), options);
  if (child.error != 0) return {Outcome::NotStarted, child.error};
  return reap(child.pid);
}

ProcessResult run_relayed(std::vector<std::string> command) {
  constexpr std::size_t kKeptBytes = 1 << 16;
  constexpr int kPauseMs = 20;
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {Outcome::NotStarted, errno};
  const Descriptor ours(ends[0]);
  std::optional<Descriptor> theirs(ends[1]);
  const StartedProcess child = start_process(
      std::move(command), {.descriptors = {{ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}}});
  theirs.reset();
  if (child.error != 0) return {Outcome::NotStarted, child.error};

  // A server that the program has started may keep the pipe open, so its end is no sign of the program's.
  std::string output;
  std::optional<ProcessResult> result;
  for (std::string chunk(kKeptBytes, '\0'); !result;) {
    if (int status = 0; ::waitpid(child.pid, &status, WNOHANG) != 0) result = ending_of(status);
    pollfd readable{ours.get(), POLLIN, 0};
    if (::poll(&readable, 1, result ? 0 : kPauseMs) <= 0) continue;
    const ssize_t count = ::read(ours.get(), chunk.data(), chunk.size());
    if (count == 0 && !result) result = reap(child.pid);
    const auto size = static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    std::fwrite(chunk.data(), 1, size, stderr);
    output.erase(0, output.size() - std::min(output.size(), kKeptBytes)).append(chunk, 0, size);
  }
  result->output = std::move(output);
  return *result;
}

ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options) {
  const std::array<Stream, 3> streams{Stream(options.input), Stream(), Stream()};
  StartOptions start;
  for (int theirs = 0; const Stream& stream : streams)
    start.descriptors.emplace_back(stream.descriptor(), theirs++);
  const StartedProcess child = start_process(std::move(command), start);
  if (child.error != 0) return {Outcome::NotStarted, child.error};

  ProcessResult result =
      wait_until(child.pid, std::chrono::steady_clock::now() + options.time_limit, options.is_abandoned);
  if (result.outcome != Outcome::TimedOut) result.output = streams[STDOUT_FILENO].content();
  result.errors = streams[STDERR_FILENO].content();
  return result;
}

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// glibc has gettid() only from 2.30 on.
pid_t current_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path support_folder() {
  return executable_path().parent_path().parent_path() / "lib/profdb";
}

}  // namespace profdb
