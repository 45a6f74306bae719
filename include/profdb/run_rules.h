#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "profdb/alias.h"
#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/ids.h"
#include "profdb/rule.h"

namespace profdb {

struct RuleRunOptions {
  /// Which stored results are made anew although their rule has not changed.
  enum class Redo { Nothing, Failed, Everything };

  std::optional<RunId> run;  ///< By default, every run.
  std::size_t jobs = 0;      ///< How many actions are worked on at once; 0 for one on each processor.
  Redo redo = Redo::Nothing;
};

/// What one call did with one rule. The first three count actions or runs, without those that were up to
/// date.
struct RuleTally {
  std::string identifier;
  std::size_t done = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  std::size_t findings = 0;
};

/// Applies rules, parents first, to the actions that have no result of this version yet, and stores the
/// results as it goes. The database must be open with Access::Create. A rule that throws fails alone; rules
/// that share an identifier or form a cycle throw ErrorKind::InvalidArgument.
std::vector<RuleTally> run_rules(const Database& database, const RuleList& rules,
                                 const RuleRunOptions& options = {});

/// Which rules to apply. With neither `sources` nor `compiled`, the built-in ones.
struct RuleChoice {
  /// Each is a folder of .py and .sql rules, one such file, "builtin", or "ncu" for those of the installed
  /// Nsight Compute. Python files run in worker processes.
  std::vector<std::string> sources;
  RuleList compiled;
  std::vector<std::string> only;  ///< Only the rules with these identifiers, and those that they build on.
  double timeout = 30;            ///< Seconds for each application of a Python or SQL rule.
};

/// The options of `profdb rules run`.
struct RuleRequest {
  RuleChoice choice;
  std::string run;  ///< A name, an id or "latest"; by default every run.
  std::vector<std::string> nvtx_include;
  std::vector<std::string> nvtx_exclude;
  std::vector<Alias> aliases;        ///< For rules that look across runs; see read_aliases().
  std::optional<std::int64_t> jobs;  ///< By default one for each processor.
  bool retry_failed = false;
  bool force = false;

  // Called from any of the working threads, but never from two at once. An exception stops the work.
  std::function<void(double share_done)> on_progress;
  /// For each rule's first failure. Without it, these are among the notices.
  std::function<void(const std::string& message)> on_failure;
};

struct RuleRun {
  std::vector<RuleTally> tallies;    ///< Of the rules that had something to do.
  std::size_t selected = 0;          ///< Actions that the request selects.
  std::size_t applied = 0;           ///< Those of them that were not up to date.
  std::vector<std::string> notices;  ///< What the command prints on stderr.
};

/// As `profdb rules run`, on a database that is open for writing.
RuleRun run_rules(const Database& database, const RuleRequest& request = {});

std::string to_string(const RuleRun& run, Format format = Format::Table);

}  // namespace profdb
