#pragma once

// What `profdb gate` does: measure a build, store it, compare it, and measure again while that is in doubt.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profdb/compare.h"

namespace profdb {

/// Profiles a build once, and leaves one or more files in the folder of `output`, which is a path without
/// an extension. Returns how it failed, such as "'ncu' exited with status 1", or nothing. An exception ends
/// the gate.
using Profile = std::function<std::string(const std::filesystem::path& output)>;

struct GateOptions {
  /// A side, as for compare(). By default the branch that the pull request is for, else the main branch.
  std::string baseline;
  std::string commit;  ///< By default from the variables of a CI system, or from git.
  std::string branch;  ///< Likewise.
  std::map<std::string, std::string> tags;
  std::int64_t max_runs = 5;
  /// A folder for the profiler's files. Without it they go to a new one in the current folder, and are
  /// deleted.
  std::filesystem::path keep;

  // Files to write the result to, whatever the verdict.
  std::filesystem::path markdown;
  std::filesystem::path junit;
  std::filesystem::path html;

  CompareOptions comparing;

  /// Called with a line for the log before each run, and for each warning about a file.
  std::function<void(std::string_view)> on_notice;

  /// In place of `baseline`: profiles the baseline's build, in turn with the candidate's. Only those runs are
  /// compared. Its path needs no quotes in a shell.
  Profile against;
  std::string device;  ///< As in IngestOptions.
};

struct GateResult {
  /// Of all the runs that were stored. CannotCompare also if profiling failed, or too much stayed in doubt.
  Comparison comparison;
  std::size_t runs = 0;  ///< How often the build was profiled.
};

/// Needs a database opened with Access::Create. The runs get their commit, branch and tags only when the gate
/// ends, so those of a gate that was stopped never become a baseline.
GateResult gate(const Database& database, const Profile& profile, const GateOptions& options = {});

/// The JSON is that of the comparison, plus "runs".
std::string to_string(const GateResult& result, Format format = Format::Table);

}  // namespace profdb
