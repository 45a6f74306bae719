#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/leftovers.h"

namespace profdb {

struct ProcessOptions {
  std::string_view input;  ///< Its standard input, which is a regular file.
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
  std::function<bool()> is_abandoned;  ///< Asked every few milliseconds; true counts as the time limit.
};

struct ProcessResult {
  enum class Outcome { NotStarted, Exited, Signalled, TimedOut };

  Outcome outcome = Outcome::NotStarted;
  int code = 0;  ///< By outcome: an errno, the exit status or the signal.
  std::string output;
  std::string errors;

  bool succeeded() const { return outcome == Outcome::Exited && code == 0; }

  /// How it ended, to follow the program's name: "exited with status 1: " and its first line of errors.
  std::string describe() const;
};

/// Stands for /dev/null among StartOptions::descriptors.
inline constexpr int kNullDevice = -1;

struct StartOptions {
  /// Pairs of a descriptor of ours and the number that it has in the program, applied in order.
  std::vector<std::pair<int, int>> descriptors;
  std::map<std::string, std::string> variables;  ///< Added to our environment.
  bool own_group = false;                        ///< Which spares it the terminal's Ctrl-C.
  std::optional<sigset_t> blocked_signals;       ///< By default those that the calling thread blocks.
};

struct StartedProcess {
  pid_t pid = 0;                     ///< 0 if it did not start.
  int error = 0;                     ///< Then the errno.
  std::unique_ptr<Leftover> listed;  ///< While it is kept, a signal that stops profdb ends the process too.
};

/// The one way in which profdb starts a program. `command[0]` is looked up in PATH; no shell is involved.
StartedProcess start_process(std::vector<std::string> command, const StartOptions& options);

/// Kills a process that start_process() started, and waits for it. It may have ended by itself before.
ProcessResult kill_process(pid_t pid);

/// From the status that waitpid() gives.
ProcessResult ending_of(int wait_status);

/// Asks those of the processes that are our running children to end, and kills them at the time limit.
void end_processes(std::vector<pid_t> children, std::chrono::milliseconds time_limit);

/// Runs a program to its end, however long that takes, with our streams unless the options say otherwise.
ProcessResult run_attached(std::vector<std::string> command, const StartOptions& options = {});

/// Likewise, but all that it prints goes to our standard error. The result's `output` is the end of that.
ProcessResult run_relayed(std::vector<std::string> command);

/// Runs a program to its end, or kills it at the time limit. A program that fails, or cannot be started, is a
/// result and not an exception.
ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options = {});

/// Empty if it is not set.
std::string_view environment_variable(const char* name);

/// The kernel's id of the calling thread.
pid_t current_thread_id();

/// The running program's file, with links resolved.
std::filesystem::path executable_path();

/// The folder of the files that the program comes with: lib/profdb, beside its own folder. A build tree, an
/// installed tree and a wheel all have it there.
std::filesystem::path support_folder();

}  // namespace profdb
