#pragma once

// The metrics of a kernel that was compiled, but not run. The view `compiled_kernels` describes them.

#include <string_view>

#include "profdb/verdict.h"

namespace profdb::gpu::code {

inline constexpr std::string_view kPrefix = "code__";

// As for a launch.
inline constexpr std::string_view kRegisters = "launch__registers_per_thread";
inline constexpr std::string_view kShared = "launch__shared_mem_per_block_static";

inline constexpr std::string_view kStack = "code__stack_bytes";
inline constexpr std::string_view kLocal = "code__local_bytes";
inline constexpr std::string_view kConstant = "code__constant_bytes";
inline constexpr std::string_view kModuleConstant = "code__module_constant_bytes";
inline constexpr std::string_view kLaunchBound = "code__launch_bound";
inline constexpr std::string_view kOccupancy = "code__occupancy";

// Only from a log of ptxas.
inline constexpr std::string_view kSpills = "code__spill_bytes";

// Only where the code was disassembled.
inline constexpr std::string_view kInstructions = "code__instructions";
inline constexpr std::string_view kLocalLoads = "code__local_loads";
inline constexpr std::string_view kLocalStores = "code__local_stores";
inline constexpr std::string_view kLocalTraffic = "code__local_traffic_bytes";
inline constexpr std::string_view kFp64 = "code__fp64_instructions";
inline constexpr std::string_view kTensor = "code__tensor_instructions";
inline constexpr std::string_view kSassHash = "code__sass_hash";
/// JSON: {"FFMA": 120, "LDG": 16}
inline constexpr std::string_view kOpcodes = "code__opcodes";

// Only with line tables.
inline constexpr std::string_view kSource = "code__source";
/// JSON: the lines with the most instructions behind kLocalTraffic, kFp64 and kTensor.
///   {"code__fp64_instructions": {"gemm.cu:42": 12}}
inline constexpr std::string_view kLines = "code__lines";

inline std::string_view unit_of(std::string_view metric) {
  return metric == kOccupancy ? "%" : metric.ends_with("_bytes") || metric == kShared ? "byte" : "";
}

inline Better better_of(std::string_view metric) {
  return metric == kOccupancy || metric == kTensor ? Better::Higher : Better::Lower;
}

}  // namespace profdb::gpu::code
