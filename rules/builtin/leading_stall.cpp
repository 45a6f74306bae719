#include <fmt/core.h>

#include <algorithm>

#include "rules/builtin/checks.h"
#include "rules/builtin/launch_shape.h"
#include "rules/builtin/stalls.h"
#include "rules/builtin/utilization.h"

namespace profdb::rules::builtin {
namespace {

constexpr double kLeastShare = 0.3;
// Warps always wait for something. It costs time only while a scheduler finds none that is ready.
constexpr double kHealthyIssueRate = 0.6;

std::optional<Advice> advise(const IAction& action) {
  const std::vector<Stall> all = stalls(action);
  const auto leading =
      std::ranges::find_if(all, [](const Stall& stall) { return !stall.reason->waits_for.empty(); });
  if (leading == all.end() || leading->share < kLeastShare) return std::nullopt;
  if (value_or(action, "smsp__issue_active.avg.per_cycle_active", 0) >= kHealthyIssueRate)
    return std::nullopt;

  const StallReason& reason = *leading->reason;
  Advice advice{
      .title = fmt::format("Stalled on {}", reason.name),
      .evidence = fmt::format("Warps spend {} of their time waiting for {}.", percent(leading->share),
                              reason.waits_for),
      .next_step = std::string(reason.next_step),
      .metrics = {leading->source},
      .spots = hot_spots(action, by_instruction(action, reason.sample_metric())),
      .spot_note = fmt::format("of the samples stalled on {}", reason.name),
  };

  // Behind a saturated unit or a small grid, the stall is a symptom of what another rule reports.
  const Utilization use(action);
  const auto shape = launch_shape(action);
  if (use.busiest_share() >= kSaturatedShare) {
    advice.next_step =
        fmt::format("With {} at {} of its peak, only less work for that unit shortens the wait.",
                    use.busiest()->label, percent(use.busiest_share()));
    advice.is_problem = false;
  } else if (shape && shape->is_small()) {
    advice.is_problem = false;
  } else if (const auto waiting = use.waiting_share()) {
    advice.saving = std::max(0.0, *waiting - (1 - active_share(action).value_or(1))) * leading->share;
  }
  return advice;
}

}  // namespace

Check leading_stall() {
  return {{.identifier = "LeadingStall",
           .title = "Leading stall",
           .description = "What warps wait for most, and at which lines."},
          advise};
}

}  // namespace profdb::rules::builtin
