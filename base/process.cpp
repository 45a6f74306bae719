#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>
#include <thread>

#include "base/argv.h"
#include "base/fail.h"
#include "base/text.h"

namespace profdb {
namespace {

using Outcome = ProcessResult::Outcome;

std::string error_text(int number) { return std::generic_category().message(number); }

/// A nameless file behind one of a child's streams. Unlike a pipe it never fills, so neither side can block.
class Stream {
 public:
  explicit Stream(std::string_view content = {}) : file_(std::tmpfile()) {
    const auto write = [&] { return std::fwrite(content.data(), 1, content.size(), file_.get()); };
    if (!file_ || (!content.empty() && write() != content.size()) || !seek_to_start()) {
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
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool seek_to_start() { return std::fseek(file_.get(), 0, SEEK_SET) == 0; }

  std::unique_ptr<std::FILE, Close> file_;
};

/// Returns an errno. `streams` become descriptors 0, 1 and 2.
int spawn(std::vector<std::string>& command, const std::array<Stream, 3>& streams, pid_t& child) {
  const std::vector<char*> arguments = argv_of(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int target = STDIN_FILENO;
  for (const Stream& stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream.descriptor(), target++);
  const int error = posix_spawnp(&child, command.at(0).c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// POSIX has no wait with a time limit, short of taking over SIGCHLD, which a library must not do.
ProcessResult wait_for(pid_t child, std::chrono::milliseconds time_limit) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  ProcessResult result;
  int status = 0;
  for (auto pause = 200us; ::waitpid(child, &status, WNOHANG) == 0; pause = std::min(pause * 2, 5000us)) {
    if (std::chrono::steady_clock::now() >= deadline) {
      ::kill(child, SIGKILL);
      while (::waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
      result.outcome = Outcome::TimedOut;
      return result;
    }
    std::this_thread::sleep_for(pause);
  }
  result.outcome = WIFSIGNALED(status) ? Outcome::Signalled : Outcome::Exited;
  result.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return result;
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

ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options) {
  const std::array<Stream, 3> streams{Stream(options.input), Stream(), Stream()};
  pid_t child = 0;
  ProcessResult result;
  result.code = spawn(command, streams, child);
  if (result.code != 0) return result;

  result = wait_for(child, options.time_limit);
  if (result.outcome != Outcome::TimedOut) result.output = streams[STDOUT_FILENO].content();
  result.errors = streams[STDERR_FILENO].content();
  return result;
}

std::filesystem::path executable_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace profdb
