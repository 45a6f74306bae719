#pragma once

// The smallest changes that count: the defaults for a metric and a profiler, and those of the settings.

#include "analysis/compare/kernel.h"
#include "analysis/settings/settings.h"

namespace profdb::analysis {

/// A kernel of a trace that exchanges data, and so mostly waits for the other GPUs.
bool is_communication(const Kernel& kernel);

/// Whether a `[[kernel]]` of the settings gives it a floor for this metric.
bool has_own_floors(const Settings& settings, std::string_view metric, const KernelName& name);

/// What one value of some samples stands for.
struct Extent {
  double launches = 1;   ///< It is made from this many...
  double added_up = 1;   ///< ...and is the time of this many.
  double whole_run = 0;  ///< What its value would be if it were all the run's compute time; 0 in a suite.
  bool is_of_several_kernels = false;
};

/// Samples that have all but their observations.
Samples samples_for(const Settings& settings, std::size_t gate, const Metric& metric, const Kernel& like,
                    const Extent& extent);

}  // namespace profdb::analysis
