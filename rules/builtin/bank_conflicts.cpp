#include <fmt/format.h>

#include "gpu/utilization.h"
#include "rules/builtin/checks.h"
#include "rules/causes.h"

namespace profdb::rules::builtin {
namespace {

constexpr std::string_view kSharedPassesMetric = "memory_l1_wavefronts_shared";
constexpr std::string_view kIdealPassesMetric = "memory_l1_wavefronts_shared_ideal";
constexpr double kLeastConflictShare = 0.25;

struct Passes {
  std::vector<Measure> metrics;
  double made = 0;
  double needed = 0;
};

/// The hardware's counter is the second choice: it also counts clashes with other users of the L1 cache.
std::optional<Passes> shared_memory_passes(const IAction& action) {
  const auto made = measure(action, kSharedPassesMetric);
  const auto ideal = measure(action, kIdealPassesMetric);
  if (made && ideal) return Passes{{*made, *ideal}, made->value, ideal->value};

  const auto counted = measure(action, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum");
  const auto conflicts = measure(action, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum");
  if (counted && conflicts)
    return Passes{{*conflicts, *counted}, counted->value, counted->value - conflicts->value};
  return std::nullopt;
}

std::optional<Advice> check_bank_conflicts(const IAction& action) {
  const auto passes = shared_memory_passes(action);
  if (!passes || passes->needed <= 0 || passes->made <= 0) return std::nullopt;
  const double wasted = passes->made - passes->needed;
  if (wasted / passes->made < kLeastConflictShare) return std::nullopt;

  // A pass serves up to four sectors of global memory.
  const double global_passes = value_or(action, "memory_l2_theoretical_sectors_global", 0) / 4;
  const double l1_waste = wasted / (passes->made + global_passes);
  const Utilization use(action);
  if (use.find(Unit::L1) != nullptr && use.share(Unit::L1) * l1_waste < kNegligibleShare / 2)
    return std::nullopt;
  return Advice{
      .title = std::string(cause_named("BankConflicts")->title),
      .evidence = fmt::format(
          "Accesses to shared memory take {:.1f} times the passes that they would without bank conflicts.",
          passes->made / passes->needed),
      .next_step = std::string(cause_named("BankConflicts")->remedy),
      .metrics = passes->metrics,
      .saving = use.saving({{Unit::L1, l1_waste}}),
      .relieved = {Unit::L1},
      .spots = hot_spots(action, excess(by_instruction(action, kSharedPassesMetric),
                                        by_instruction(action, kIdealPassesMetric))),
      .spot_note = "of the passes that bank conflicts add",
  };
}

}  // namespace

Check bank_conflicts() {
  return {{.identifier = "BankConflicts",
           .title = std::string(cause_named("BankConflicts")->title),
           .description = "The threads of a warp access the same bank of shared memory."},
          check_bank_conflicts};
}

}  // namespace profdb::rules::builtin
