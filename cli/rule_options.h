#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "cli/command.h"
#include "rules/plan.h"
#include "rules/rule_set.h"

namespace profdb::cli {

/// --rules, --rule and --timeout
class RuleOptions {
 public:
  void add_to(Usage& usage);

  bool names_sources() const { return !sources_.empty(); }
  std::chrono::duration<double> time_limit() const;
  /// Runs, in a worker, the top level of each Python rule file that `memory` does not know.
  rules::RuleSet load(db::Connection* memory = nullptr) const;

 private:
  std::vector<std::string> sources_;
  std::vector<std::string> identifiers_;
  double seconds_ = rules::kDefaultTimeLimit.count();
};

}  // namespace profdb::cli
