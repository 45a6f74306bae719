#pragma once

#include <cstdint>
#include <optional>

namespace profdb::gpu {

/// For each block, from Ampere on.
inline constexpr std::uint64_t kReservedSharedBytes = 1024;

/// For a kernel that does not declare its own.
inline constexpr std::uint64_t kAssumedBlockSize = 256;

struct BlockNeeds {
  std::uint64_t threads = 0;
  std::uint64_t registers = 0;  ///< For each thread.
  std::uint64_t shared_bytes = 0;
};

/// The warps that such blocks can have on a multiprocessor, in percent of the most that it holds.
/// `architecture` is 86 for sm_86. Empty for one whose limits profdb does not know.
std::optional<double> theoretical_occupancy(int architecture, const BlockNeeds& block);

}  // namespace profdb::gpu
