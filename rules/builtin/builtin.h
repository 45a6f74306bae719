#pragma once

#include "profdb/rule.h"

namespace profdb::rules {

/// profdb's own rules in C++; docs/builtin-rules.md describes each.
RuleList builtin_rules();

}  // namespace profdb::rules
