#pragma once

#include <string>

#include "db/store/connection.h"
#include "profdb/ids.h"

namespace profdb::analysis {

/// The run of this name, or for none the newest that has a trace. Throws for one without a trace.
RunId traced_run(db::Connection& db, const std::string& name);

}  // namespace profdb::analysis
