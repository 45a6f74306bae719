#pragma once

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "db/objects/object_store.h"
#include "db/store/writer/rule_result.h"
#include "profdb/timeline.h"
#include "rules/loaded_rule.h"

namespace profdb::rules {

/// For a rule about runs. Writes nothing.
db::RuleResult apply_to_run(const LoadedRule& rule, db::ObjectStore& store, RunId run,
                            std::chrono::duration<double> time_limit);

struct RunResults {
  std::vector<RunFinding> findings;  ///< Most time at stake first.
  std::set<std::string> done;        ///< The rules that have seen the run.
  std::set<std::string> failed;
};

/// What `rules run` has stored, and what the built-in rules say. Those read a few rows, so they are applied
/// anew. `devices` are the run's db::device_times().
RunResults results_of_run(db::ObjectStore& store, RunId run, const std::vector<DeviceTime>& devices);

}  // namespace profdb::rules
