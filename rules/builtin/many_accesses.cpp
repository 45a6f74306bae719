#include <fmt/format.h>

#include "gpu/executed_code.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

// What a tile of a few results for each thread, or accesses of 16 bytes, commonly remove.
constexpr double kAvoidableShare = 0.75;

std::optional<Advice> check_many_accesses(const IAction& action) {
  const Utilization use(action);
  const Load* unit = use.find(Unit::LoadStore);
  if (unit == nullptr || unit->share < kBoundShare || unit->share < use.busiest_share() - kNegligibleShare)
    return std::nullopt;
  const auto saving = use.saving({{Unit::LoadStore, kAvoidableShare}, {Unit::L1, kAvoidableShare}});
  if (saving && *saving < kNegligibleShare) return std::nullopt;

  const bool has_tiles = value_or(action, "launch__shared_mem_per_block_static", 0) > 0 ||
                         value_or(action, "launch__shared_mem_per_block_dynamic", 0) > 0;
  ExecutedCode code(action);
  return Advice{
      .title = "Too many loads and stores",
      .evidence = fmt::format("The load/store unit is at {} of its peak: what limits the kernel is the "
                              "number of its accesses, and not their bytes.",
                              percent(unit->share)),
      .next_step = fmt::format("Load each value less often: {}let each thread compute several results from "
                               "values in registers, and move 16 bytes at a time (float4).",
                               has_tiles ? "" : "stage reused data in shared memory, "),
      .metrics = {unit->source},
      .saving = saving,
      .relieved = {Unit::LoadStore, Unit::L1},
      .spots = hot_spots(action, code.counted_places(kMemoryAccess)),
      .spot_note = "of the loads and stores",
  };
}

}  // namespace

Check many_accesses() {
  return {{.identifier = "ManyAccesses",
           .title = "Too many loads and stores",
           .description = "The number of loads and stores limits the kernel."},
          check_many_accesses};
}

}  // namespace profdb::rules::builtin
