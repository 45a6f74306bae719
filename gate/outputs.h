#pragma once

// The files in which a gate leaves its result.

#include "analysis/settings/settings.h"
#include "analysis/sides/side_name.h"
#include "profdb/gate.h"

namespace profdb::gating {

/// Throws for a file that could not be written.
void check_outputs(const Database& database, const GateOptions& options);

void write_outputs(const Database& database, const GateOptions& options, const analysis::Settings& settings,
                   const Comparison& comparison, const analysis::NamedRuns& baseline);

}  // namespace profdb::gating
