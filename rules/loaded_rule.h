#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/digest.h"
#include "profdb/ids.h"
#include "profdb/rule.h"

namespace profdb::rules {

class SqlRule;
struct TracedKernel;

/// Its code is its file, which only a worker runs.
struct PythonRule {
  // For remember_descriptions(); empty if the database knew the file.
  Digest file_key;
  std::string new_description;
};

/// A file that should be a rule, but cannot be loaded. It fails for every action.
struct BrokenRule {
  std::string reason;
};

/// A rule of any kind, ready to be applied.
struct LoadedRule {
  RuleInfo info;
  std::vector<std::string> required_rules;
  std::string_view language;   ///< "c++", "python" or "sql"
  std::filesystem::path file;  ///< Empty for a rule that is compiled in.
  std::variant<std::shared_ptr<const Rule>, PythonRule, std::shared_ptr<SqlRule>, BrokenRule> body;
  /// Of its content and its helpers; in a RuleSet, also of its author and the rules that it builds on.
  Digest version;
  /// Its findings report a change, such as "registers rose", and not lasting problems.
  bool reports_changes = false;
  bool is_about_runs = false;
  RuleAuthor author = RuleAuthor::User;
};

/// An action that rules are applied to.
struct Target {
  ActionId action{};
  ReportId report{};
  RunId run{};
  const TracedKernel* traced = nullptr;  ///< For a launch in a trace.
};

/// Thrown by a compiled rule that finds out while it works that it cannot judge the action.
struct RuleSkipped {
  std::string reason;
};

}  // namespace profdb::rules
