#pragma once

#include "db/store/connection.h"
#include "profdb/rule.h"
#include "profdb/timeline.h"

namespace profdb::rules {

/// profdb's own rules in C++; docs/builtin-rules.md describes each.
RuleList builtin_rules();

/// Those of them that are about a whole traced run. Each is a RunRule.
RuleList builtin_run_rules();

/// The same for one run only, which they read once. `devices` are its db::device_times().
RuleList builtin_run_rules(db::Connection& db, RunId run, std::vector<DeviceTime> devices);

/// What the rule Bottleneck says to do about a launch. Empty where too few units were measured.
std::string step_past_limit(const IAction& action);

}  // namespace profdb::rules
