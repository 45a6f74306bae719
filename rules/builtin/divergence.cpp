#include <fmt/format.h>

#include <cmath>

#include "gpu/launch_shape.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

// Bounds checks and reductions idle a few threads in any kernel.
constexpr double kLeastIdleShare = 0.25;

/// A warp takes these units as long with one active thread as with all.
std::set<Unit> warp_wide_units() {
  using enum Unit;
  return {Issue, Fp16, Fp32, FmaHeavy, Integer, Special, Fp64, OtherCompute, LoadStore};
}

std::optional<double> saving_of(const IAction& action, double idle) {
  std::map<Unit, double> relief;
  for (const Unit unit : warp_wide_units()) relief[unit] = idle;
  return Utilization(action).saving(relief);
}

/// Needs no counters: the last warp of each block is filled up with threads that never run.
std::optional<Advice> partial_warps(const IAction& action, int warp_size) {
  const auto block = measure(action, "launch__block_size");
  if (!block || block->value < 1 || action.workload_type() != IAction::WorkloadType::KERNEL)
    return std::nullopt;
  const double idle = 1 - block->value / (std::ceil(block->value / warp_size) * warp_size);
  if (idle < kLeastIdleShare) return std::nullopt;
  const std::string_view warp = terms_of(action).warp;
  return Advice{
      .title = fmt::format("Partial {}s", warp),
      .evidence = fmt::format("A block size of {:.0f} leaves {} of the lanes of its {}s empty.", block->value,
                              percent(idle), warp),
      .next_step = fmt::format("Make the block size a multiple of {}.", warp_size),
      .metrics = {*block},
      .saving = saving_of(action, idle),
      .relieved = warp_wide_units(),
  };
}

std::optional<Measure> active_threads(const IAction& action) {
  auto counted = measure(action, {"smsp__thread_inst_executed_pred_on_per_inst_executed.ratio",
                                  "smsp__thread_inst_executed_per_inst_executed.ratio"});
  if (counted) return counted;
  const auto threads = measure(action, "thread_inst_executed_true");
  const double warps = value_or(action, "inst_executed", 0);
  if (!threads || warps <= 0) return std::nullopt;
  return Measure{"thread_inst_executed_true / inst_executed", threads->value / warps};
}

std::optional<Advice> check_divergence(const IAction& action) {
  // One block is one-off work, such as setting a flag, whatever its threads do.
  if (value_or(action, "launch__grid_size", 0) == 1) return std::nullopt;
  const int warp_size = action.warp_size();
  if (auto advice = partial_warps(action, warp_size)) return advice;
  const auto threads = active_threads(action);
  if (!threads || threads->value <= 0) return std::nullopt;
  const double idle = 1 - threads->value / warp_size;
  if (idle < kLeastIdleShare) return std::nullopt;

  const ByInstruction used = by_instruction(action, "thread_inst_executed_true");
  ByInstruction lanes = used.empty() ? ByInstruction() : by_instruction(action, "inst_executed");
  for (auto& [pc, count] : lanes) count *= warp_size;
  return Advice{
      .title = "Divergent warps",
      .evidence = fmt::format("On average an instruction does work for {:.1f} of a warp's {} threads.",
                              threads->value, warp_size),
      .next_step =
          "Group the data so that the threads of a warp take the same branches and loop equally often.",
      .metrics = {*threads},
      .saving = saving_of(action, idle),
      .relieved = warp_wide_units(),
      .spots = hot_spots(action, excess(std::move(lanes), used)),
      .spot_note = "of the idle lanes",
  };
}

}  // namespace

Check divergence() {
  return {{.identifier = "Divergence",
           .title = "Divergence",
           .description = "Many threads of a warp sit out its instructions."},
          check_divergence};
}

}  // namespace profdb::rules::builtin
