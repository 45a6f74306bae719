#pragma once

// Joins the two kinds of profiler: a trace knows which kernels matter, and Nsight Compute why they are slow.

#include <cstddef>
#include <vector>

#include "analysis/settings/settings.h"
#include "profdb/database.h"
#include "profdb/timeline.h"

namespace profdb::analysis {

/// The kernels with the most time in the run's traces. `spans_ns` is the sum of the spans of its GPUs.
std::vector<TracedKernel> traced_kernels(const Database& database, const Settings& settings, RunId run,
                                         double spans_ns, std::size_t limit);

}  // namespace profdb::analysis
