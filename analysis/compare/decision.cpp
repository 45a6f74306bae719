#include "analysis/compare/decision.h"

#include <algorithm>
#include <cmath>

#include "analysis/noise/policy.h"

namespace profdb::analysis {
namespace {

/// Whether the time moved with the clock, and the cycles did not follow.
bool is_by_clock(const Evidence::Clock& clock, double limit) {
  const bool cycles_agree = clock.cycles() * clock.time > 0 && std::abs(clock.cycles()) > limit;
  return std::abs(clock.time) > kPolicy.floor && !cycles_agree && clock.change() * clock.time < 0 &&
         std::abs(clock.change()) >= std::max(std::abs(clock.time / (1 + clock.time)) / 2, kPolicy.floor);
}

/// What keeps a change past the threshold from being proof.
std::optional<Why> weakness_of(const Movement& estimate, const Evidence& evidence) {
  if (evidence.is_incomparable) return Why::Incomparable;
  if (estimate.runs >= kPolicy.confirming_runs) return std::nullopt;
  if (evidence.is_one_launch) return Why::OneLaunch;
  return evidence.is_count && !estimate.is_measured ? std::optional(Why::Count) : std::nullopt;
}

}  // namespace

Decision decide(const Movement& estimate, const Evidence& evidence, double assumed_floor,
                bool can_measure_again) {
  using enum Verdict;
  const double loss = estimate.loss;
  const double limit = estimate.share(estimate.threshold);
  const std::optional<Why> weakness = weakness_of(estimate, evidence);

  if (evidence.lacks_direction) {
    const bool has_moved = std::max(loss, estimate.gain) > estimate.threshold;
    return has_moved ? Decision{Inconclusive, Why::Direction} : Decision{Unchanged};
  }
  if (const auto& clock = evidence.clock) {
    if (is_by_clock(*clock, limit)) return {Unchanged, Why::Clock};
    // A kernel that waits for memory looks the same: its time stays while its cycles follow the clock.
    if (loss <= estimate.threshold && std::min(clock->change(), clock->cycles()) > limit)
      return {Inconclusive, Why::FasterClock};
  }
  if (estimate.gain > estimate.floor && !evidence.is_one_launch && !evidence.is_incomparable) {
    // The threshold is a ratio, so +100% is as far as -50%.
    if (std::isinf(limit) || estimate.gain > estimate.threshold / (1 + limit)) return {Improved};
    if (estimate.gain > estimate.ordinary && estimate.share(estimate.gain) > kPolicy.large)
      return {Inconclusive};
  }
  if (loss <= estimate.ordinary) {
    const double typical = estimate.typical_loss;
    if (estimate.runs < kPolicy.confirming_runs || typical <= estimate.threshold ||
        estimate.share(typical) <= kPolicy.large || evidence.is_waiting)
      return {Unchanged};
    // A gate goes on only while its runs are slow, so most of them often are by chance.
    return can_measure_again ? Decision{Unchanged, Why::Disagreement}
                             : Decision{Regressed, Why::Disagreement, true, true};
  }
  if (evidence.is_taken_over) return {Unchanged, Why::TakenOver};
  if (evidence.has_absorbed) return {Unchanged, Why::Absorbed};
  if (evidence.is_waiting && !estimate.is_measured) return {Unchanged, Why::Waiting};

  if (loss > estimate.threshold && !weakness) {
    const bool is_settled = estimate.chance == 0 || estimate.runs >= kPolicy.settling_runs ||
                            (estimate.runs >= kPolicy.confirming_runs && estimate.has_enough_runs);
    return {Regressed, Why::Threshold, !is_settled};
  }
  if (estimate.is_usual) return {Unchanged, Why::Usual, true};
  const Why cause = loss > estimate.threshold ? *weakness : Why::Threshold;
  if (loss > estimate.floor && estimate.share(loss) > kPolicy.large)
    return {can_measure_again ? Inconclusive : Regressed, cause, true, true};
  const bool may_change =
      estimate.is_measured || loss > estimate.floor || estimate.runs < kPolicy.confirming_runs;
  const bool is_notable = estimate.share(loss) > assumed_floor && !evidence.is_one_launch;
  return {is_notable ? Inconclusive : Unchanged, cause, may_change};
}

}  // namespace profdb::analysis
