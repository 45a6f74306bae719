#pragma once

// Which numbers of a kernel are tested. Launches within one process are not independent, so each run gives
// one value of each.

#include <span>
#include <vector>

#include "analysis/compare/kernel.h"
#include "analysis/compare/look_back.h"
#include "analysis/settings/settings.h"
#include "db/store/connection.h"

namespace profdb::analysis {

/// What holds for all kernels of a comparison.
struct Context {
  db::Connection& db;
  const Settings& settings;
  std::span<const Metric> metrics;  ///< Those of the settings' gates.
  std::span<const EarlierRun> earlier;
  const Side& baseline;
  const Side& candidate;
  bool counts_are_comparable = true;  ///< Both sides were told to record the same launches.
};

/// What the other kernels on its GPU mean for a kernel.
struct Surroundings {
  double compute_ns = 0;  ///< Of one run of the baseline, in a trace; 0 in a suite.
  bool run_is_faster = false;
  bool has_variants = false;  ///< Its launches may have moved to or from another row.
};

/// For a paired kernel. A gate that a side did not measure has none.
std::vector<Question> questions_about(const Context& context, const Kernel& kernel,
                                      const Surroundings& surroundings);

}  // namespace profdb::analysis
