#pragma once

// The smallest changes that count: the defaults for a metric and a profiler, and those of the settings.

#include "analysis/compare/kernel.h"

namespace profdb::analysis {

/// Those that the `[[kernel]]` entries of the settings give it for this metric, if any.
std::optional<Floors> own_floors(const Settings& settings, std::string_view metric, const KernelName& name);

/// What one value of some samples stands for.
struct Extent {
  double launches = 1;   ///< It is made from this many...
  double added_up = 1;   ///< ...and is the time of this many.
  double whole_run = 0;  ///< What its value would be if it were all the run's compute time; 0 in a suite.
  bool is_of_several_kernels = false;
};

/// Samples that have all but their observations.
Samples samples_for(const Context& context, std::size_t gate, const Kernel& like, const Extent& extent);

}  // namespace profdb::analysis
