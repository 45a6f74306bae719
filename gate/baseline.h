#pragma once

// What a gate compares its build with.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/sides/side_name.h"
#include "gate/origin.h"

namespace profdb::gating {

/// The runs that may serve, as they are before anything is measured, so that neither the gate's own runs nor
/// those of a job beside it move the baseline. Empty `text` asks for the default. Throws for a name that
/// nothing has, unless it may be a branch without runs.
analysis::NamedRuns name_baseline(db::Connection& db, const std::string& text, const Origin& origin,
                                  bool may_be_missing);

/// The ids of the acceptances that the settings file already had where the build left the main branch.
/// Without a history, that is all that shows them to be spent. `scratch` is a file to work in. Empty where
/// git cannot tell.
std::optional<std::vector<std::string>> acceptances_at_merge_base(const Origin& origin,
                                                                  const std::filesystem::path& config,
                                                                  const std::filesystem::path& scratch);

}  // namespace profdb::gating
