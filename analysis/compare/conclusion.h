#pragma once

#include <span>

#include "analysis/compare/kernel.h"
#include "db/store/connection.h"

namespace profdb::analysis {

/// Whether any kernel has a change, or most of the time is in ambiguous kernels whose totals have one.
bool compared_anything(std::span<const Kernel> kernels, const Comparison& result);

/// Moves the kernels' rows into the result, and gives it its verdict, doubt and summary.
/// With `is_partial`, some of the work was not checked, and the verdict is at best inconclusive.
void conclude(db::Connection& db, std::span<Kernel> kernels, const Settings& settings, bool is_partial,
              Comparison& result);

}  // namespace profdb::analysis
