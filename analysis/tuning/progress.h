#pragma once

#include <vector>

#include "analysis/tuning/steps.h"
#include "profdb/tune.h"

namespace profdb::analysis {

/// Sets a kernel against its earlier steps, the newest first: `previous`, `best`, `why` and their warnings.
void add_progress(const Database& database, const TunedKernel& kernel,
                  const std::vector<TunedKernel>& earlier, Tuning& tuning);

}  // namespace profdb::analysis
