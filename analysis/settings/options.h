#pragma once

// The settings file, with a caller's options applied on top. Each function throws for a bad file or option.

#include "analysis/settings/settings.h"
#include "profdb/compare.h"

namespace profdb::analysis {

Settings settings_from(const AliasOptions& options);
Settings settings_from(const MatchOptions& options);
Settings settings_from(const CompareOptions& options);

}  // namespace profdb::analysis
