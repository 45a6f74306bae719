#pragma once

#include <cstddef>
#include <optional>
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

/// The results that the rules would give each traced launch of this one's kind, if it has none stored and no
/// SQL rule names it. Empty if a rule has something to say, or could tell such launches apart.
std::optional<std::vector<NewResult>> silent_results(const Plan& plan, const Target& target,
                                                     db::ObjectStore& store);

bool says_nothing(const db::RuleResult& result);

}  // namespace profdb::rules
