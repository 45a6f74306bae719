#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace profdb {

struct ProcessOptions {
  std::string_view input;  ///< Its standard input, which is a regular file.
  std::chrono::milliseconds time_limit = std::chrono::seconds(60);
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

/// Runs a program to its end, or kills it at the time limit. `command[0]` is looked up in PATH; no shell is
/// involved. A program that fails, or cannot be started, is a result and not an exception.
ProcessResult run_process(std::vector<std::string> command, const ProcessOptions& options = {});

/// The running program's file, with links resolved.
std::filesystem::path executable_path();

}  // namespace profdb
