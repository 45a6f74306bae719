#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

#include "db/store/connection.h"
#include "profdb/run_rules.h"
#include "rules/rule_set.h"

namespace profdb::rules {

/// Asks a C++ rule what it needs. Its version is `RuleInfo::version`.
LoadedRule load_native_rule(std::shared_ptr<const Rule> rule);

/// Throws if it is out of range.
std::chrono::duration<double> time_limit_of(const RuleChoice& choice);

/// A file named "builtin" or "ncu" wins over the word. Runs, in a worker, the top level of each Python rule
/// file that `memory` does not know.
RuleSet load_rules(const RuleChoice& choice, db::Connection* memory = nullptr);

/// The `sections` folders of the Nsight Compute installations on this machine: that of $PROFDB_NCU, that of
/// the `ncu` on PATH, then those in the usual places, newest first.
std::vector<std::filesystem::path> find_sections_folders();

}  // namespace profdb::rules
