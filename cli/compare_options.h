#pragma once

#include "cli/command.h"
#include "compare/settings.h"

namespace profdb::cli {

/// profdb.toml, and the options that override it, for the commands that compare runs.
class CompareOptions {
 public:
  /// --config, and the options that choose and group launches. Enough for a history.
  void add_matching_to(Usage& usage);
  /// --metric, --threshold, --force and the other options that decide a verdict.
  void add_gate_to(Usage& usage);

  /// The file's settings (--config, else ./profdb.toml if there is one), with the options applied.
  compare::Settings get() const;
};

}  // namespace profdb::cli
