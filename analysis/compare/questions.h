#pragma once

// Which numbers of a kernel are tested. Launches within one process are not independent, so each run gives
// one value of each.

#include <vector>

#include "analysis/compare/kernel.h"

namespace profdb::analysis {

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
