#pragma once

#include <cstddef>
#include <vector>

#include "db/objects/object_store.h"
#include "db/store/writer/rule_result.h"
#include "rules/plan.h"
#include "rules/python/applier.h"

namespace profdb::rules {

struct NewResult {
  std::size_t rule = 0;  ///< Its index in the set.
  db::RuleResult result;
};

/// Takes one action through the rules in their order, applying those that have no current result. Writes
/// nothing. Empty if the action was removed since the plan was made.
std::vector<NewResult> pass_through_rules(const Plan& plan, const Target& target, db::ObjectStore& store,
                                          PythonApplier& python);

}  // namespace profdb::rules
