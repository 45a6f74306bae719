#include <fmt/format.h>

#include <algorithm>

#include "gpu/roofline.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"
#include "rules/causes.h"

namespace profdb::rules::builtin {
namespace {

constexpr const char* kSectorsMetric = "memory_l2_theoretical_sectors_global";
constexpr const char* kIdealMetric = "memory_l2_theoretical_sectors_global_ideal";
// A coalesced access that is merely misaligned touches five sectors for four, and stays below this.
constexpr double kLeastWaste = 0.25;

std::optional<Advice> check_uncoalesced_access(const IAction& action) {
  const auto sectors = measure(action, kSectorsMetric);
  const auto ideal = measure(action, kIdealMetric);
  if (!sectors || !ideal || ideal->value <= 0 || sectors->value <= 0) return std::nullopt;
  const double waste = 1 - ideal->value / sectors->value;
  if (waste < kLeastWaste) return std::nullopt;
  const Utilization use(action);
  if (use.is_complete() && use.memory_share() < kNegligibleShare) return std::nullopt;

  // Caches absorb some of the excess, and the L1 cache serves shared memory too.
  const double shared_sectors = 4 * value_or(action, "memory_l1_wavefronts_shared", 0);
  const double l1_waste = waste * sectors->value / (sectors->value + shared_sectors);
  const double l2_sectors = value_or(action, "lts__t_sectors.sum", 0);
  const double l2_waste = l2_sectors > ideal->value ? 1 - ideal->value / l2_sectors : 0;
  const double dram_waste = avoidable_dram_share(action, ideal->value * kSectorBytes);
  return Advice{
      .title = std::string(cause_named("UncoalescedAccess")->title),
      .evidence = fmt::format("Global loads and stores touch {:.1f} times the sectors that their data needs.",
                              sectors->value / ideal->value),
      .next_step = std::string(cause_named("UncoalescedAccess")->remedy),
      .metrics = {*sectors, *ideal},
      .saving = use.saving({{Unit::L1, l1_waste},
                            {Unit::L2, std::min(waste, l2_waste)},
                            {Unit::Dram, std::min(waste, dram_waste)}}),
      .relieved = memory_units(),
      .spots = hot_spots(
          action, excess(by_instruction(action, kSectorsMetric), by_instruction(action, kIdealMetric))),
      .spot_note = "of the sectors that uncoalesced accesses waste",
  };
}

}  // namespace

Check uncoalesced_access() {
  return {{.identifier = "UncoalescedAccess",
           .title = std::string(cause_named("UncoalescedAccess")->title),
           .description = "The threads of a warp access scattered addresses in global memory.",
           .required_metrics = {kSectorsMetric, kIdealMetric}},
          check_uncoalesced_access};
}

}  // namespace profdb::rules::builtin
