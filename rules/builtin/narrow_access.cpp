#include <fmt/format.h>

#include <algorithm>

#include "gpu/executed_code.h"
#include "gpu/launch_shape.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastNarrowShare = 0.5;
constexpr double kLeastMemoryLoad = 0.3;
// One access in place of four.
constexpr double kWidening = 0.75;
// Of its peak, what device memory reaches when enough bytes are under way.
constexpr double kStreamingShare = 0.9;

std::optional<Advice> check_narrow_access(const IAction& action) {
  // Only an access to neighbouring addresses can be widened, and local memory has its own rule.
  const auto sectors = measure(action, "memory_l2_theoretical_sectors_global");
  const auto ideal = measure(action, "memory_l2_theoretical_sectors_global_ideal");
  if (!sectors || !ideal || ideal->value < 0.75 * sectors->value || is_brief(action)) return std::nullopt;
  if (value_or(action, "memory_l2_theoretical_sectors_local", 0) > sectors->value) return std::nullopt;
  const Utilization use(action);
  if (!use.is_complete() || use.memory_share() < kLeastMemoryLoad) return std::nullopt;

  // Either the kernel streams and has too few bytes under way, or the accesses and their addresses fill a
  // unit.
  const double dram = use.share(Unit::Dram);
  if (dram >= kSaturatedShare) return std::nullopt;
  const Unit limit = use.busiest()->unit;
  if (limit != Unit::Dram && limit != Unit::LoadStore && limit != Unit::Issue) return std::nullopt;
  ExecutedCode code(action);
  const double narrow = code.share(kNarrowAccess, kMemoryAccess);
  if (narrow < kLeastNarrowShare) return std::nullopt;
  const double relief = narrow * kWidening;
  const auto saving = limit == Unit::Dram
                          ? narrow * (1 - dram / kStreamingShare)
                          : use.saving({{Unit::LoadStore, relief},
                                        {Unit::L1, relief},
                                        {Unit::Issue, kWidening * code.share(kNarrowAccess)}});
  if (saving < kNegligibleShare) return std::nullopt;

  return Advice{
      .title = "Narrow loads and stores",
      .evidence =
          fmt::format("Of the loads and stores, {} move 4 bytes or fewer for each thread.", percent(narrow)),
      .next_step = "Give each thread neighbouring elements, and move 16 bytes at a time (float4, int4).",
      .metrics = {use.busiest()->source},
      .saving = saving,
      .relieved = {Unit::LoadStore, Unit::L1, Unit::Issue},
      .spots = hot_spots(action, code.places(kNarrowAccess)),
      .spot_note = "of the narrow loads and stores",
  };
}

}  // namespace

Check narrow_access() {
  return {{.identifier = "NarrowAccess",
           .title = "Narrow loads and stores",
           .description = "Coalesced accesses move a few bytes each, where they could move 16."},
          check_narrow_access};
}

}  // namespace profdb::rules::builtin
