#pragma once

// profdb's side of Python rules. The worker's side is serve.h.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/rule_result.h"
#include "rules/loaded_rule.h"
#include "rules/python/worker_process.h"

namespace profdb::rules {

/// The rules among these files, without their helpers. Starts Python only if a file looks like a rule. One
/// that cannot be loaded is a BrokenRule.
std::vector<LoadedRule> load_python_rules(std::span<const std::filesystem::path> files, Seconds time_limit);

/// Applies Python rules in one worker, an action after the other.
class PythonApplier {
 public:
  PythonApplier(const std::filesystem::path& database, Seconds time_limit) : worker_(database, time_limit) {}

  /// `handovers` are those of all earlier rules on this action. The caller appends that of the result.
  db::RuleResult apply(const LoadedRule& rule, const Target& target, std::span<const std::string> handovers);

 private:
  WorkerProcess worker_;
  std::optional<Target> current_;  ///< What the worker has before it.
  std::size_t handovers_seen_ = 0;
  std::size_t actions_with_these_modules_ = 0;
};

}  // namespace profdb::rules
