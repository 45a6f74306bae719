#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "profdb/database.h"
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

/// What one call did with one rule. The first three count actions, without those that were up to date.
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

}  // namespace profdb
