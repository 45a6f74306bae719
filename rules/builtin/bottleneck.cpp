#include <fmt/core.h>

#include <algorithm>

#include "rules/builtin/checks.h"
#include "rules/builtin/launch_shape.h"
#include "rules/builtin/roofline.h"
#include "rules/builtin/utilization.h"

namespace profdb::rules::builtin {
namespace {

std::string_view way_to_relieve(Unit unit) {
  switch (unit) {
    case Unit::Dram:
      return "Move fewer bytes: use narrower types, or fuse it with the kernel that makes or uses its data.";
    case Unit::L2:
      return "Reuse more data within a block, through shared memory or larger tiles.";
    case Unit::L1:
    case Unit::LoadStore:
    case Unit::OtherMemory:
      return "Make fewer and wider accesses, and keep reused values in registers.";
    case Unit::Fp64:
      return "Do less in double precision, or run it on a GPU with more FP64 units.";
    case Unit::Fp32:
    case Unit::Tensor:
      return "Only less arithmetic, or a narrower type on the tensor cores, makes it much faster.";
    case Unit::Special:
      return "Convert between types less often, and hoist divisions and transcendental functions out of "
             "loops.";
    default:
      return "Execute fewer instructions: hoist index arithmetic out of loops, and unroll the hot ones.";
  }
}

/// Intensity and ridge in numbers, for the precision whose pipe is busier.
std::optional<std::string> counted_roofline(const IAction& action, const Utilization& use) {
  const bool is_double = use.share(Unit::Fp64) > use.share(Unit::Fp32);
  const auto work = arithmetic(action, is_double ? Precision::Double : Precision::Single);
  const auto traffic = dram_bandwidth(action);
  const double clock = value_or(action, "sm__cycles_elapsed.avg.per_second", 0);
  if (!work || !traffic || clock <= 0 || traffic->achieved.value <= 0) return std::nullopt;
  // The counters leave out integer, half-precision and tensor work.
  if (work->flops() <= 0 || use.share(Unit::Tensor) > work->pipe_share()) return "";

  const double intensity = work->flops() * clock / traffic->achieved.value;
  const double ridge = work->peak_flops() * clock / traffic->peak;
  const double roof = std::min(work->peak_flops() * clock, intensity * traffic->peak);
  const auto rounded = [](double number) {
    return number < 10 ? fmt::format("{:.2g}", number) : fmt::format("{:.0f}", number);
  };
  return fmt::format(
      " On the {} roofline of device memory it has {} FLOP/byte, {} the ridge at {}, and reaches {} of the "
      "roof.",
      is_double ? "FP64" : "FP32", rounded(intensity), intensity < ridge ? "left of" : "right of",
      rounded(ridge), percent(work->flops() * clock / roof));
}

/// A kernel is at the ridge when it uses the same share of both peaks, so the side needs no counts.
std::string roofline_side(const Utilization& use) {
  const double pipes = std::max({use.share(Unit::Fp32), use.share(Unit::Fp64), use.share(Unit::Tensor)});
  const double dram = use.share(Unit::Dram);
  if (use.find(Unit::Dram) == nullptr || use.find(Unit::Fp32) == nullptr || std::max(pipes, dram) < 0.05)
    return "";
  return fmt::format(
      " On the roofline of device memory it lies {} the ridge, with floating-point pipes at {} and device "
      "memory at {}.",
      pipes < dram ? "left of" : "right of", percent(pipes), percent(dram));
}

Advice bound_by(const Load& busiest) {
  return {
      .title = busiest.moves_data() ? "Memory bound" : "Compute bound",
      .evidence =
          fmt::format("The busiest unit is {}, at {} of its peak.", busiest.label, percent(busiest.share)),
      .next_step = std::string(way_to_relieve(busiest.unit)),
      .is_problem = false,
  };
}

Advice latency_bound(const IAction& action, const Load& busiest) {
  Advice advice{
      .title = "Latency bound",
      .evidence = fmt::format("No unit is near its peak: the busiest is {}, at {}.", busiest.label,
                              percent(busiest.share)),
      .next_step =
          "Keep more warps resident, or give each more independent work; the warp state section says what "
          "they wait for.",
  };
  if (const auto shape = launch_shape(action); shape && shape->is_small()) {
    advice.next_step = "Start with its grid, which is too small for this GPU.";
    advice.is_problem = false;  // SmallGrid reports the problem
  } else if (is_brief(action)) {
    advice.next_step =
        "It is so short that starting and ending dominate: fuse it with a neighbour, or give it more work.";
  } else if (const double waves = value_or(action, "launch__waves_per_multiprocessor", 1); waves < 1) {
    advice.next_step = fmt::format(
        "Its grid fills only {} of the room for blocks: spread the work over more threads.", percent(waves));
  }
  return advice;
}

std::optional<Advice> advise(const IAction& action) {
  const Utilization use(action);
  const Load* busiest = use.busiest();
  if (busiest == nullptr || (busiest->share < kBoundShare && !use.is_complete())) return std::nullopt;

  Advice advice = busiest->share >= kBoundShare ? bound_by(*busiest) : latency_bound(action, *busiest);
  advice.evidence += counted_roofline(action, use).value_or(roofline_side(use));
  advice.metrics = {busiest->source};
  return advice;
}

}  // namespace

Check bottleneck() {
  return {
      {.identifier = "Bottleneck",
       .title = "Bottleneck",
       .description = "Whether compute, memory or latency bounds the kernel, and its place on the roofline."},
      advise};
}

}  // namespace profdb::rules::builtin
