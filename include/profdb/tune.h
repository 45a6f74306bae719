#pragma once

// One step of tuning a kernel: what the step did, and what to try next. All text here is plain, and
// unescaped.

#include <optional>
#include <string>
#include <vector>

#include "profdb/database.h"
#include "profdb/format.h"
#include "profdb/launch.h"
#include "profdb/match_options.h"

namespace profdb {

struct TuneOptions {
  std::string run;     ///< By default the newest.
  std::string kernel;  ///< By default the one that matters most.
  AliasOptions aliases;
  std::string database_argument;  ///< What the commands that it suggests need for `--db`, if anything.
};

/// A smaller change of time, as a fraction, is told as none.
constexpr double kSameTime = 0.01;

/// The kernel in an earlier run.
struct EarlierStep {
  LaunchInfo launch;
  double duration_ns = 0;  ///< Of that launch or, with `is_of_all_launches`, of them all.
  double change = 0;       ///< Of that duration since then, as a fraction.
  bool is_of_all_launches =
      false;  ///< The work has since been split into more launches, or joined into fewer.
};

struct Limit {
  std::string kind;  ///< "Memory bound", "Compute bound" or "Latency bound".
  std::string unit;  ///< The busiest: "device memory".
  double share = 0;  ///< Of that unit's peak.
};

struct NextStep {
  std::string rule;
  std::string title;
  std::string advice;
  std::optional<double> speedup;  ///< The percentage of the time that it could save.
  std::string file;               ///< Empty where no line is known.
  std::int64_t line = 0;
  std::string source;  ///< The line's text, if the report holds the file.
};

struct Tuning {
  LaunchInfo launch;         ///< The kernel's longest.
  std::size_t launches = 1;  ///< Of the kernel in its run.
  double total_ns = 0;       ///< Their time.
  std::size_t kernels = 1;   ///< In its run.
  double share = 1;          ///< Of their time.
  std::string passed_over;   ///< The kernel with most time, if that is another.
  std::optional<EarlierStep> previous;
  std::optional<EarlierStep> best;    ///< The fastest earlier step that is a fair measure.
  std::vector<std::string> why;       ///< What moved with the time since the previous step.
  std::vector<std::string> warnings;  ///< Why these numbers may mislead.
  std::optional<Limit> limit;
  std::optional<NextStep> next;
  std::vector<std::string> more;  ///< Commands.
};

/// What `profdb tune` prints, for a run that is stored. Its steps are the runs before it on the same GPU.
Tuning tune(const Database& database, const TuneOptions& options = {});

/// In under 2,000 characters.
std::string to_string(const Tuning& tuning, Format format = Format::Table);

}  // namespace profdb
