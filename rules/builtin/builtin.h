#pragma once

#include "profdb/rule.h"

namespace profdb::rules {

/// profdb's own rules in C++; docs/builtin-rules.md describes each.
RuleList builtin_rules();

/// Those of them that are about a whole traced run. Each is a RunRule.
RuleList builtin_run_rules();

/// What the rule Bottleneck says to do about a launch. Empty where too few units were measured.
std::string step_past_limit(const IAction& action);

}  // namespace profdb::rules
