#include <fmt/format.h>

#include <algorithm>

#include "gpu/bottleneck.h"
#include "gpu/launch_shape.h"
#include "gpu/roofline.h"
#include "gpu/stalls.h"
#include "gpu/utilization.h"
#include "rules/builtin/builtin.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

// With fewer multiprocessors unused, the grid alone does not explain why no unit is busy.
constexpr double kMostlyGridShare = 1.0 / 3;

/// From compute capability 8.6 on, an FP32 instruction takes its pipe as long as it takes to issue.
bool issues_mostly_fp32(const IAction& action, const Utilization& use) {
  return compute_capability(action) >= 86 && use.share(Unit::Fp32) >= 0.8 * use.share(Unit::Issue);
}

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
      return "Do fewer operations in double precision, above all divisions and square roots, or use float "
             "where it is enough.";
    case Unit::Fp16:
    case Unit::Fp32:
      return "Only less arithmetic, or matrix products on the tensor cores, take it past the peak of this "
             "pipe.";
    case Unit::Tensor:
      return "Only less arithmetic, a narrower type or sparse matrices take it past the peak of this pipe.";
    case Unit::OtherCompute:
      return "To see which unit is the limit, profile with --set full, and keep the report itself.";
    case Unit::Special:
      return "Convert between types less often, and hoist divisions and transcendental functions out of "
             "loops.";
    default:
      return "Execute fewer instructions: hoist index arithmetic out of loops, and unroll the hot ones.";
  }
}

std::string rounded(double number) {
  return number < 10 ? fmt::format("{:.2g}", number) : fmt::format("{:.0f}", number);
}

/// Intensity and ridge in numbers, for the pipe that was busiest.
std::string counted_roofline(const Work& work, int warp_size) {
  const PipeWork* pipe = work.leading_pipe();
  if (pipe == nullptr) return "";
  // A kernel that computes nothing still sets a few constants with arithmetic instructions.
  if (pipe->slots / warp_size < 0.01 * work.instructions.value_or(0)) return "";
  const auto intensity = work.intensity(*pipe);
  const auto ridge = work.ridge(*pipe);
  const auto rate = work.per_second(pipe->ops);
  const auto roof = work.roof(*pipe);
  if (!intensity || !ridge || !rate || !roof) return "";
  return fmt::format(
      " On the {} roofline of device memory it has {} {}/byte, {} the ridge at {}, and reaches {} of the "
      "roof.",
      label_of(pipe->pipe), rounded(*intensity), pipe->pipe == Pipe::Tensor ? "operations" : "FLOP",
      *intensity < *ridge ? "left of" : "right of", rounded(*ridge), percent(*rate / *roof));
}

/// A kernel is at the ridge when it uses the same share of both peaks, so the side needs no counts.
std::string roofline_side(const Utilization& use) {
  const Unit unit = std::ranges::max({Unit::Fp32, Unit::Fp16, Unit::Fp64, Unit::Tensor}, {},
                                     [&](Unit it) { return use.share(it); });
  const double pipe = use.share(unit);
  const double dram = use.share(Unit::Dram);
  if (use.find(Unit::Dram) == nullptr || use.find(unit) == nullptr || std::max(pipe, dram) < 0.05) return "";
  return fmt::format(
      " On the roofline of device memory it lies {} the ridge, with {} at {} and device memory at {}.",
      pipe < dram ? "left of" : "right of", label_of(unit), percent(pipe), percent(dram));
}

std::string roofline(const IAction& action, const Utilization& use) {
  const Work work = work_done(action);
  const bool is_counted =
      work.counts_operations && work.dram_bytes &&
      std::ranges::all_of(work.pipes, [](const PipeWork& it) { return it.ops.has_value(); });
  return is_counted ? counted_roofline(work, action.warp_size()) : roofline_side(use);
}

Advice bound_by(const IAction& action, const Utilization& use) {
  const Load& busiest = *use.busiest();
  Advice advice{
      .next_step = std::string(way_to_relieve(busiest.unit)),
      .library_step = "Give it less to do, or a narrower type.",
      .is_problem = false,
  };
  if (busiest.unit == Unit::Issue && issues_mostly_fp32(action, use)) {
    advice.evidence += " Nearly all that it issues goes to the FP32 pipe.";
    advice.next_step = way_to_relieve(Unit::Fp32);
  }
  const bool is_arithmetic = busiest.unit == Unit::Fp16 || busiest.unit == Unit::Fp32 ||
                             busiest.unit == Unit::Tensor || !advice.evidence.empty();
  if (is_arithmetic && busiest.share < kSaturatedShare)
    advice.next_step = "Fewer stalls could bring it nearer to its peak. " + advice.next_step;
  if (busiest.moves_data() && use.find(Unit::Dram) != nullptr && use.share(Unit::Dram) < busiest.share / 2)
    advice.evidence += " The limit is on the chip, not in device memory.";
  return advice;
}

Advice latency_bound(const IAction& action) {
  Advice advice{
      .next_step = "Keep more warps resident, or give each more independent work.",
      .library_step = "Give it a larger problem, or batch several calls into one.",
  };
  const auto shape = launch_shape(action);
  if (shape && shape->is_small()) advice.is_problem = false;  // SmallGrid reports the problem

  if (shape && shape->unused_share() >= kMostlyGridShare) {
    advice.next_step = "Start with its grid, which is too small for this GPU.";
  } else if (is_brief(action)) {
    advice.next_step =
        "It is so short that starting and ending dominate: fuse it with a neighbour, or give it more work.";
  } else if (const double waves = value_or(action, "launch__waves_per_multiprocessor", 1); waves < 1) {
    advice.next_step = fmt::format(
        "Its grid fills only {} of the room for blocks: spread the work over more threads.", percent(waves));
  } else if (stalls(action).ranked.empty()) {
    advice.next_step += " Profile with --section WarpStateStats to see what they wait for.";
  }
  return advice;
}

std::optional<Advice> check_bottleneck(const IAction& action) {
  const Utilization use(action);
  const auto limit = find_bottleneck(use);
  if (!limit) return std::nullopt;

  Advice advice = limit->is_latency() ? latency_bound(action) : bound_by(action, use);
  advice.title = limit->title;
  advice.evidence = limit->sentence() + advice.evidence + roofline(action, use);
  advice.metrics = {limit->busiest.source};
  return advice;
}

}  // namespace

Check bottleneck() {
  return {
      {.identifier = "Bottleneck",
       .title = "Bottleneck",
       .description = "Whether compute, memory or latency bounds the kernel, and its place on the roofline."},
      check_bottleneck};
}

}  // namespace profdb::rules::builtin

std::string profdb::rules::step_past_limit(const IAction& action) {
  const auto advice = builtin::check_bottleneck(action);
  return advice ? builtin::next_step_of(*advice, action) : "";
}
