#pragma once

#include "analysis/settings/settings.h"
#include "db/objects/object_store.h"
#include "profdb/findings.h"

namespace profdb::analysis {

/// profdb::findings(), for a caller that has begun a snapshot. It reads no settings file: the aliases and the
/// NVTX filter are those of `settings`. For the findings that one launch has and another lacks, give
/// `action` and `baseline_action`, and take those that are new.
Findings list_findings(db::ObjectStore& store, const FindingsOptions& options, const Settings& settings = {});

}  // namespace profdb::analysis
