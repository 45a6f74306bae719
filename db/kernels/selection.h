#pragma once

#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "gpu/kernel_name.h"
#include "profdb/alias.h"
#include "profdb/verdict.h"

namespace profdb::kernels {

using gpu::KernelName;
using gpu::Key;

/// Which launches and events are read, and which of them are the same kernel.
struct Selection {
  std::vector<Alias> aliases;
  sql::NvtxFilter nvtx;
  bool group_by_nvtx = false;
  bool nsys_events = false;  ///< Also the ranges and copies of traces that have kernels.
};

}  // namespace profdb::kernels
