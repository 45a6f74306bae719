#pragma once

// The names of gpu/kernel_name.h, which all of the analysis uses.

#include "analysis/settings/settings.h"
#include "gpu/kernel_name.h"

namespace profdb::analysis {

using gpu::KernelName;
using gpu::Key;
using gpu::name_event;
using gpu::name_kernel;

}  // namespace profdb::analysis
