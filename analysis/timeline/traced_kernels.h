#pragma once

// Joins the two kinds of profiler: a trace knows which kernels matter, and Nsight Compute why they are slow.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "analysis/settings/settings.h"
#include "gpu/kernel_name.h"
#include "profdb/database.h"
#include "profdb/timeline.h"

namespace profdb::analysis {

/// The kernels with the most time in the run's traces. `spans_ns` is the sum of the windows of its GPUs.
std::vector<TracedKernel> traced_kernels(const Database& database, const Settings& settings, RunId run,
                                         double spans_ns, std::size_t limit);

/// A shell command that profiles a few launches of one kernel, with the word PROGRAM for the user's own.
/// `others` are the program's other kernels, which it must not pick. Empty if no filter tells them apart.
std::string ncu_command(const gpu::KernelName& kernel, std::span<const gpu::KernelName* const> others);

}  // namespace profdb::analysis
