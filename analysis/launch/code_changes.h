#pragma once

// What differs between two builds of one kernel, neither of which was run.

#include <optional>
#include <string>
#include <vector>

#include "db/store/connection.h"
#include "profdb/ids.h"
#include "profdb/verdict.h"

namespace profdb::analysis {

struct CodeChange {
  std::string metric;  ///< One of gpu::code.
  double baseline = 0;
  double candidate = 0;
  Verdict verdict = Verdict::Unchanged;  ///< Regressed or Improved for a change that is nearly always one.
  std::string text;                      ///< A clause in lower case, with the source line if there is one.
};

struct CodeChanges {
  std::vector<CodeChange> changes;
  /// Apart from register numbers and addresses. Empty unless both sides were disassembled.
  std::optional<bool> sass_differs;
};

CodeChanges code_changes(db::Connection& db, ActionId baseline, ActionId candidate);

/// For a kernel that has no baseline; empty if it uses none.
std::string use_of_local_memory(db::Connection& db, ActionId action);

}  // namespace profdb::analysis
