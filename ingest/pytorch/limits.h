#pragma once

// What a trace may not exceed. Real ones stay far below; docs/limits.md lists these for users.

#include <cstddef>
#include <cstdint>

namespace profdb::ingest::pytorch {

inline constexpr std::size_t kMaxDepth = 64;

/// Any event or other value, even one that is not read.
inline constexpr std::size_t kLongestValue = std::size_t{16} << 20;
inline constexpr std::size_t kLongestEventName = std::size_t{256} << 10;
inline constexpr std::size_t kMostKernelNameBytes = std::size_t{64} << 20;

inline constexpr std::size_t kMostGpus = 1024;
inline constexpr std::size_t kLongestGpuName = std::size_t{1} << 10;

/// A gzipped trace may expand to the larger of these two. Real ones grow 10 to 20 times.
inline constexpr std::uint64_t kExpandedSize = std::uint64_t{256} << 20;
inline constexpr std::uint64_t kExpansionFactor = 200;

}  // namespace profdb::ingest::pytorch
