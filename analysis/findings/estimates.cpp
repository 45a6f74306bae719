#include "analysis/findings/estimates.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "gpu/launch_shape.h"
#include "gpu/stalls.h"

namespace profdb::analysis {
namespace {

// What a finding without an estimate is taken to save, where more is known of it than that.
constexpr double kLittleSaving = 0.005;
constexpr double kSavingOfChange = 0.02;
constexpr double kSavingAtLimit = 0.25;

auto weight_of(const Estimate& one) {
  return std::tuple(!one.is_description, one.severity, one.at_stake_ns.value_or(0), one.kernel_ns);
}

}  // namespace

const Estimator::Limits& Estimator::limits(ActionId action) {
  if (const auto known = limits_.find(action); known != limits_.end()) return known->second;
  const auto launch = store_->action(action);
  const auto shape = gpu::launch_shape(*launch);
  return limits_.emplace(action, Limits{gpu::Utilization(*launch), shape && shape->is_small()}).first->second;
}

bool Estimator::has_evidence_of(const Occurrence& occurrence, ActionId action) {
  if (occurrence.author != RuleAuthor::Profdb || occurrence.is_change || occurrence.launches.empty())
    return true;
  const LaunchFinding& first = occurrence.launches.front();
  const auto metric =
      first.unstored && !first.unstored->evidence.empty()
          ? first.unstored->evidence.front().name
          : store_->db().find<std::string>(
                "SELECT name FROM focus_metrics WHERE finding_id = ? AND position = 0", first.finding_id);
  return !metric || store_->action(action)->metric_by_name(*metric) != nullptr;
}

bool Estimator::has_any(ActionId action, std::span<const std::string_view> metrics) {
  const auto launch = store_->action(action);
  return metrics.empty() ||
         std::ranges::any_of(metrics, [&](auto name) { return launch->metric_by_name(name) != nullptr; });
}

std::optional<double> Estimator::stall_ns(const Launch& launch, std::string_view reason) {
  const gpu::Stalls all = gpu::stalls(*store_->action(launch.action));
  if (std::ranges::count(all.ranked, reason, &gpu::Stall::reason) == 0) return std::nullopt;
  return all.share(reason) * launch.duration_ns;
}

/// Warps must wait behind a saturated unit, and a small grid cannot fill the GPU with them.
bool Estimator::is_symptom(const Occurrence& occurrence, ActionId action) {
  const Cause* cause = occurrence.cause;
  if (occurrence.author != RuleAuthor::NsightCompute || cause == nullptr || !cause->relieved.empty())
    return false;
  const Limits& known = limits(action);
  return known.use.busiest_share() >= gpu::kSaturatedShare ||
         (known.has_small_grid && cause->own_rule != "SmallGrid");
}

void Estimator::bound(const Occurrence& occurrence, ActionId action, Estimate& one) {
  const gpu::Utilization& use = utilization(action);
  const Cause* cause = occurrence.cause;
  const std::set<gpu::Unit> relieved = cause == nullptr ? std::set<gpu::Unit>() : cause->relieved;
  const auto limit =
      std::ranges::find_if(use.loads(), [&](const gpu::Load& load) { return !relieved.contains(load.unit); });
  if (limit == use.loads().end()) return;

  if (cause != nullptr && use.busiest_share() >= gpu::kSaturatedShare &&
      !cause->relieves_side_of(*use.busiest())) {
    one.caveat = fmt::format("Expect little from this alone: {} is at {} of its peak.",
                             use.busiest()->label(), gpu::percent(use.busiest_share()));
    one.speedup.reset();
    one.is_little = true;
  } else if (const double most = 100 * std::max(0.0, use.most_saving(relieved)); one.speedup > most) {
    one.caveat = fmt::format("The rule estimates {:.0f}%, but {} is at {} of its peak.",
                             one.speedup.value_or(0), limit->label(), gpu::percent(limit->share));
    one.speedup = most;
    one.is_upper_bound = true;
  }
}

double Estimator::assumed_saving(const Occurrence& occurrence, const Launch& launch) {
  if (occurrence.is_change) return kSavingOfChange;
  if (occurrence.cause == nullptr || occurrence.author != RuleAuthor::Profdb || launch.is_traced)
    return kUnknownSaving;
  const gpu::Load* limit = utilization(launch.action).busiest();
  return limit != nullptr && occurrence.cause->relieved.contains(limit->unit) ? kSavingAtLimit
                                                                              : kUnknownSaving;
}

Estimate Estimator::of_launch(const Occurrence& occurrence, const LaunchFinding& finding,
                              bool has_own_verdict) {
  const ActionId action = finding.launch.action;
  Estimate one{.leading = finding,
               .speedup = finding.speedup,
               .is_upper_bound = !finding.is_global,
               .severity = finding.severity,
               .kernel_ns = finding.launch.duration_ns};
  const bool describes =
      (occurrence.cause != nullptr && occurrence.cause->is_description) || is_symptom(occurrence, action);
  one.is_description = describes || finding.severity == 0;
  if (describes) one.speedup.reset();
  // The built-in rules bound their own estimates, and a trace measures no unit.
  if (one.speedup && occurrence.author != RuleAuthor::Profdb && !finding.launch.is_traced)
    bound(occurrence, action, one);
  if (has_own_verdict && occurrence.author == RuleAuthor::NsightCompute &&
      has_any(action, occurrence.cause->evidence)) {
    if (one.speedup) {
      one.caveat = fmt::format(
          "The rule estimates {:.0f}%, but profdb's {} looked at the same cause and expects no such gain.",
          finding.speedup.value_or(0), occurrence.cause->own_rule);
    }
    one.is_little = true;
  }
  if (occurrence.author == RuleAuthor::Profdb && one.speedup && *one.speedup < 100 * gpu::kNotableSaving)
    one.is_little = true;
  if (one.is_little) one.speedup.reset();
  if (one.speedup)
    one.at_stake_ns = one.kernel_ns * std::clamp(*one.speedup, 0.0, 100.0) / 100;
  else
    one.assumed_saving = one.is_little ? kLittleSaving : assumed_saving(occurrence, finding.launch);
  return one;
}

Estimate Estimator::estimate(const Occurrence& occurrence, bool has_own_verdict) {
  if (const auto& finding = occurrence.about_run) {
    Estimate one{.is_upper_bound = true, .severity = severity_of(finding->type)};
    one.is_description = one.severity == 0;
    if (finding->share > 0)
      std::tie(one.speedup, one.at_stake_ns) = std::pair(100 * finding->share, finding->at_stake_ns);
    return one;
  }
  Estimate leading;
  std::size_t launches = 0;
  double kernel_ns = 0;
  std::optional<double> at_stake_ns;
  for (const LaunchFinding& finding : occurrence.launches) {
    Estimate one = of_launch(occurrence, finding, has_own_verdict);
    launches += std::max<std::size_t>(1, finding.launch.stands_for);
    kernel_ns += one.kernel_ns;
    if (one.at_stake_ns) at_stake_ns = at_stake_ns.value_or(0) + *one.at_stake_ns;
    if (!leading.leading || weight_of(one) > weight_of(leading)) leading = std::move(one);
  }
  leading.launches = launches;
  leading.kernel_ns = kernel_ns;
  leading.at_stake_ns = at_stake_ns;
  return leading;
}

}  // namespace profdb::analysis
