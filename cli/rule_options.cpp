#include "cli/rule_options.h"

#include "base/fail.h"
#include "rules/load.h"

namespace profdb::cli {

void RuleOptions::add_to(Usage& usage) {
  usage.arguments.insert(
      usage.arguments.end(),
      {{"--rules", &sources_,
        "In place of the built-in rules: a folder of .py and .sql rules, one such file, 'ncu' for those of "
        "the installed Nsight Compute, or 'builtin'; may be repeated.",
        "DIR"},
       {"--rule", &identifiers_, "Only this rule and those that it builds on; may be repeated.", "ID"},
       {"--timeout", &seconds_,
        fmt::format("The time limit for each application of a Python or SQL rule; by default {:g}", seconds_),
        "SECONDS"}});
}

std::chrono::duration<double> RuleOptions::time_limit() const {
  constexpr double kMostSeconds = 1e6;
  if (seconds_ > 0 && seconds_ <= kMostSeconds) return std::chrono::duration<double>(seconds_);
  fail(ErrorKind::InvalidArgument, "--timeout must be more than 0 seconds, and at most {:.0f}", kMostSeconds);
}

rules::RuleSet RuleOptions::load(db::Connection* memory) const {
  rules::RuleSet set = rules::load_rules(sources_, time_limit(), memory);
  if (!identifiers_.empty()) set.keep_only(identifiers_);
  return set;
}

}  // namespace profdb::cli
