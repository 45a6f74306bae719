#include "gpu/occupancy.h"

#include <algorithm>
#include <iterator>

namespace profdb::gpu {
namespace {

/// Of one multiprocessor, from the table of compute capabilities in the CUDA programming guide.
struct MultiprocessorLimits {
  int architecture;
  std::uint64_t warps;
  std::uint64_t blocks;
  std::uint64_t shared_kib;
};

constexpr MultiprocessorLimits kMultiprocessors[] = {
    {50, 64, 32, 64},   {52, 64, 32, 96},   {53, 64, 32, 64},   {60, 64, 32, 64},   {61, 64, 32, 96},
    {62, 64, 32, 64},   {70, 64, 32, 96},   {72, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
    {86, 48, 16, 100},  {87, 48, 16, 164},  {89, 48, 24, 100},  {90, 64, 32, 228},  {100, 64, 32, 228},
    {101, 48, 24, 228}, {103, 64, 32, 228}, {110, 48, 24, 228}, {120, 48, 24, 100}, {121, 48, 24, 100},
};

std::uint64_t rounded_up(std::uint64_t amount, std::uint64_t unit) {
  return (amount + unit - 1) / unit * unit;
}

}  // namespace

std::optional<double> theoretical_occupancy(int architecture, const BlockNeeds& block) {
  constexpr std::uint64_t kWarpSize = 32;
  constexpr std::uint64_t kRegisters = 64 << 10;
  constexpr std::uint64_t kRegisterUnit = 256;
  constexpr std::uint64_t kMostThreads = 1024;
  const auto* limits = std::ranges::find(kMultiprocessors, architecture, &MultiprocessorLimits::architecture);
  if (limits == std::end(kMultiprocessors) || block.threads == 0) return std::nullopt;

  const std::uint64_t warps = rounded_up(std::min(block.threads, kMostThreads), kWarpSize) / kWarpSize;
  // Each scheduler has its own part of the registers, and a warp lives in one part.
  const std::uint64_t parts = architecture == 60 ? 2 : 4;
  const std::uint64_t of_warp =
      rounded_up(std::clamp<std::uint64_t>(block.registers, 1, 255) * kWarpSize, kRegisterUnit);
  const std::uint64_t shared = architecture >= 80 ? rounded_up(block.shared_bytes + kReservedSharedBytes, 128)
                                                  : rounded_up(block.shared_bytes, 256);
  const std::uint64_t blocks =
      std::min({limits->blocks, limits->warps / warps, kRegisters / parts / of_warp * parts / warps,
                (limits->shared_kib << 10U) / std::max<std::uint64_t>(shared, 1)});
  return 100 * static_cast<double>(blocks * warps) / static_cast<double>(limits->warps);
}

}  // namespace profdb::gpu
