#pragma once

// The earlier runs that tell a comparison about noise.

#include <span>
#include <vector>

#include "analysis/compare/kernel.h"
#include "db/store/connection.h"

namespace profdb::analysis {

struct EarlierRun {
  RunInfo info;
  Measurements measurements;
};

/// Oldest first: for each GPU of the baseline, a bounded number of the runs that its branch had before it.
/// None is of the candidate's commit, or among `later`.
std::vector<EarlierRun> look_back(db::Connection& db, MeasurementReader& reader, const MeasuredSide& baseline,
                                  const std::set<RunId>& later, const Side& candidate);

/// Gives each kernel of the baseline its measurements in those runs.
void add_earlier_runs(std::span<const EarlierRun> runs, std::span<Kernel> kernels);

}  // namespace profdb::analysis
