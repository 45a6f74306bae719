#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "db/nvtx/nvtx_filter.h"
#include "gpu/kernel_name.h"
#include "profdb/alias.h"
#include "profdb/verdict.h"

namespace profdb::kernels {

using gpu::KernelName;
using gpu::Key;

/// What the time of a trace is added up by. A class is all the instances of a module.
enum class GroupBy : std::uint8_t { Kernel, Operator, Module, Class };

/// Which launches and events are read, and which of them are the same kernel.
struct Selection {
  std::vector<Alias> aliases;
  sql::NvtxFilter nvtx;
  bool group_by_nvtx = false;
  bool nsys_events = false;  ///< Also the ranges and copies of traces that have kernels.
  GroupBy by = GroupBy::Kernel;
  std::vector<std::string> communication;  ///< Patterns for kernels that communicate, beside the known ones.
};

}  // namespace profdb::kernels
