// A change is weighed by the share of the time that it could account for: how far it went, times how busy the
// unit was that it keeps busy. So halving the traffic of an idle cache ranks below a tenth off the busiest
// pipe.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/diff/parts.h"
#include "analysis/diff/quantities.h"
#include "base/units.h"
#include "gpu/launch_shape.h"

namespace profdb::analysis {
namespace {

constexpr double kSmallestChange = 0.05;
constexpr std::size_t kMostCauses = 4;
constexpr std::size_t kMostStalls = 2;
constexpr std::size_t kMostOpposing = 2;
constexpr std::size_t kMostInAll = 9;

/// Even on a unit that is far from its peak, work takes time that warps wait for.
constexpr double kLeastImportance = 0.2;
constexpr double kUnknownImportance = 0.5;
/// Waste ranks above the work that it causes.
constexpr double kWasteFactor = 2;
/// A change is listed if it has this share of the largest weight.
constexpr double kLeastRelativeWeight = 0.15;
constexpr double kLeastOpposingWeight = 0.1;
constexpr double kLeastBusyWeight = 0.1;
constexpr double kLeastPipeShare = 0.02;

struct LikelyCause {
  MovedMetric moved;
  double weight = 0;
  std::vector<gpu::Unit> units;  ///< Those whose work it measures.
};

MovedMetric labelled(std::string label, std::string metric, std::string unit, double before, double after) {
  std::string text = describe_change(label, before, after, unit);
  return {std::move(label), std::move(metric), std::move(unit), before, after, std::move(text)};
}

/// Under the first of its names that both launches have.
std::optional<MovedMetric> read_both(const ProfilePair& pair, std::string_view label,
                                     const MetricNames& names) {
  for (const std::string_view name : names) {
    const auto before = name.empty() ? std::nullopt : gpu::measure(*pair.before.action, name);
    const auto after = before ? gpu::measure(*pair.after.action, name) : std::nullopt;
    if (!after) continue;
    const std::string unit = pair.after.action->metric_by_name(name)->unit();
    if (unit == pair.before.action->metric_by_name(name)->unit())
      return labelled(std::string(label), after->name, unit, before->value, after->value);
  }
  return std::nullopt;
}

double difference(const MovedMetric& it) { return it.candidate - it.baseline; }
double larger(const MovedMetric& it) { return std::max(std::abs(it.baseline), std::abs(it.candidate)); }

std::optional<MovedMetric> if_moved(const ProfilePair& pair, const Quantity& quantity, double least_change) {
  auto moved = read_both(pair, quantity.label, quantity.names);
  if (!moved) return std::nullopt;
  const double least = std::max(quantity.least_difference, least_change * std::abs(moved->baseline));
  return std::abs(difference(*moved)) > least ? moved : std::nullopt;
}

double importance(const Profile& profile, const Quantity& quantity) {
  if (profile.utilization.busiest() == nullptr) return kUnknownImportance;
  double share = quantity.role == Role::Occupancy ? 1 - profile.utilization.busiest_share() : 0;
  for (const gpu::Unit unit : quantity.units) share = std::max(share, profile.utilization.share(unit));
  // A cache's hit rate also falls when needless requests go away, so it says less than the traffic does.
  if (quantity.role == Role::Efficiency) return share / 2;
  return std::max(share, kLeastImportance) * (quantity.role == Role::Waste ? kWasteFactor : 1);
}

LikelyCause weigh(const ProfilePair& pair, const Quantity& quantity, MovedMetric moved) {
  const bool is_cost = quantity.role == Role::Work || quantity.role == Role::Waste;
  const double added = is_cost ? difference(moved) : -difference(moved);
  const Profile& worse = added > 0 ? pair.after : pair.before;
  double whole = larger(moved);
  if (const auto found = read_both(pair, "", quantity.whole))
    whole = std::max(whole, larger(*found) / quantity.cost_in_whole);
  const double time = worse.duration_ns > 0 ? pair.share_of_time(worse.duration_ns) : 1;
  moved.opposes = pair.opposes(added);
  double weight = std::abs(added) / whole * importance(worse, quantity) * time;
  // Several kinds of access share the L1 cache, so none accounts for more than its own cycles.
  const auto shape = gpu::launch_shape(*worse.action);
  if (const auto clock = gpu::clock_rate(*worse.action); quantity.l1_cycles > 0 && shape && clock > 0.0) {
    const double cycles = std::abs(added) * quantity.l1_cycles / shape->multiprocessors.value;
    weight = std::min(weight, pair.share_of_time(1e9 * cycles / *clock));
  }
  return {std::move(moved), weight, is_cost ? quantity.units : std::vector<gpu::Unit>()};
}

/// Moving work to the tensor cores saves time, although their operations and their load rise.
bool switches_tensor_cores(gpu::Unit unit, const MovedMetric& moved) {
  return unit == gpu::Unit::Tensor && std::min(moved.baseline, moved.candidate) < 0.01 * larger(moved);
}

LikelyCause tensor_switch(const ProfilePair& pair, MovedMetric moved) {
  moved.opposes = pair.opposes(-difference(moved));
  return {std::move(moved), kWasteFactor, {gpu::Unit::Tensor}};
}

void add_operations(const ProfilePair& pair, std::vector<LikelyCause>& causes) {
  for (const gpu::Pipe pipe : {gpu::Pipe::Tensor, gpu::Pipe::Fp64, gpu::Pipe::Fp32, gpu::Pipe::Fp16}) {
    if (pair.before.work.find(pipe) == nullptr && pair.after.work.find(pipe) == nullptr) continue;
    const auto before = pair.before.operations(pipe);
    const auto after = pair.after.operations(pipe);
    if (!before || !after || std::abs(*after - *before) <= kSmallestChange * *before) continue;
    MovedMetric moved = labelled(fmt::format("{} operations", gpu::label_of(pipe)), "", "", *before, *after);
    const gpu::Unit unit = gpu::unit_of(pipe);
    if (switches_tensor_cores(unit, moved)) {
      causes.push_back(tensor_switch(pair, std::move(moved)));
      continue;
    }
    // A few operations on an idle pipe cost nothing, even where there were none before.
    const Profile& busier = *after > *before ? pair.after : pair.before;
    const gpu::PipeWork* work = busier.work.find(pipe);
    if (work != nullptr && busier.work.busy_share(*work).value_or(1) < kLeastPipeShare) continue;
    causes.push_back(weigh(pair, {.role = Role::Work, .units = {unit}}, std::move(moved)));
  }
}

/// The L1 cache is at least as busy as the load/store unit that feeds it, and often for no other reason.
bool l1_repeats_load_store(const ProfilePair& pair) {
  constexpr double kSameShare = 0.02;
  const auto repeats = [](const gpu::Utilization& it) {
    return it.find(gpu::Unit::LoadStore) != nullptr &&
           std::abs(it.share(gpu::Unit::L1) - it.share(gpu::Unit::LoadStore)) < kSameShare;
  };
  return repeats(pair.before.utilization) && repeats(pair.after.utilization);
}

/// Most reports have only the throughputs, and no counters of work.
void add_busy_times(const ProfilePair& pair, std::vector<LikelyCause>& causes) {
  std::set<gpu::Unit> counted = {gpu::Unit::FmaHeavy, gpu::Unit::OtherCompute, gpu::Unit::OtherMemory};
  if (l1_repeats_load_store(pair)) counted.insert(gpu::Unit::L1);
  for (const LikelyCause& cause : causes) {
    for (const gpu::Unit unit : cause.units) {
      const double busy =
          std::abs(pair.after.busy_ns(unit).value_or(0) - pair.before.busy_ns(unit).value_or(0));
      const bool explains_it = cause.weight >= std::max(kLeastBusyWeight, pair.share_of_time(busy) / 2);
      if (explains_it || cause.moved.metric.empty()) counted.insert(unit);
    }
  }
  for (const gpu::Load& load : pair.before.utilization.loads()) {
    const auto before = pair.before.busy_ns(load.unit);
    const auto after = pair.after.busy_ns(load.unit);
    if (!before || !after || counted.contains(load.unit)) continue;
    MovedMetric moved = labelled(fmt::format("busy time of {}", load.label()), "", "ns", *before, *after);
    const double weight = pair.share_of_time(std::abs(difference(moved)));
    const double most_load = std::max(load.share, pair.after.utilization.share(load.unit));
    if (switches_tensor_cores(load.unit, moved) && most_load > 0.01) {
      causes.push_back(tensor_switch(pair, std::move(moved)));
    } else if (weight >= kLeastBusyWeight) {
      moved.opposes = pair.opposes(difference(moved));
      causes.push_back({std::move(moved), weight, {load.unit}});
    }
  }
}

void add_small_grid(const ProfilePair& pair, std::vector<LikelyCause>& causes) {
  const auto before = gpu::launch_shape(*pair.before.action);
  const auto after = gpu::launch_shape(*pair.after.action);
  if (!before || !after || (!before->is_small() && !after->is_small())) return;
  const double added = after->unused_share() - before->unused_share();
  if (std::abs(added) <= kSmallestChange) return;
  const gpu::LaunchShape& small = added > 0 ? *after : *before;
  MovedMetric moved = labelled("blocks", small.blocks.name, "", before->blocks.value, after->blocks.value);
  moved.text += fmt::format(
      "; the {} leaves {} of {} multiprocessors idle", added > 0 ? "candidate" : "baseline",
      readable(small.multiprocessors.value - small.blocks.value), readable(small.multiprocessors.value));
  moved.opposes = pair.opposes(added);
  causes.push_back({std::move(moved), kWasteFactor * std::abs(added)});
}

/// The slower launch took as long as its limit needed, so the first question is what changed there.
void lead_with_limit(const ProfilePair& pair, std::vector<LikelyCause>& causes) {
  const gpu::Load* limit = (pair.trend == Trend::Slower ? pair.after : pair.before).utilization.busiest();
  if (causes.empty() || limit == nullptr || limit->share < gpu::kBoundShare) return;
  if (causes.front().units == std::vector{gpu::Unit::Tensor}) return;
  const gpu::Unit unit =
      limit->unit == gpu::Unit::L1 && l1_repeats_load_store(pair) ? gpu::Unit::LoadStore : limit->unit;
  const auto first = std::ranges::find_if(causes, [&](const LikelyCause& it) {
    return !it.moved.opposes && it.weight >= kLeastBusyWeight && std::ranges::count(it.units, unit) > 0;
  });
  if (first != causes.end()) std::rotate(causes.begin(), first, first + 1);
}

std::vector<LikelyCause> causes_of(const ProfilePair& pair) {
  std::vector<LikelyCause> causes;
  for (const Quantity& quantity : quantities::kCounters) {
    if (auto moved = if_moved(pair, quantity, kSmallestChange))
      causes.push_back(weigh(pair, quantity, std::move(*moved)));
  }
  add_operations(pair, causes);
  add_busy_times(pair, causes);
  add_small_grid(pair, causes);
  std::ranges::stable_sort(causes, std::greater(), &LikelyCause::weight);
  lead_with_limit(pair, causes);
  return causes;
}

/// Stalls rank by the time that they stand for, since the number of instructions may have changed too.
std::vector<LikelyCause> stalls_of(const ProfilePair& pair) {
  constexpr double kLeastWeight = 0.03;
  const gpu::Stalls& before = pair.before.stalls;
  std::vector<LikelyCause> stalls;
  for (const gpu::Stall& stall : pair.after.stalls.ranked) {
    const auto old = std::ranges::find(before.ranked, stall.source.name,
                                       [](const gpu::Stall& it) { return it.source.name; });
    // A warp that is not selected costs nothing: another issues meanwhile.
    if (old == before.ranked.end() || stall.reason == "not_selected") continue;
    const double added =
        pair.share_of_time(stall.share * pair.after.duration_ns - old->share * pair.before.duration_ns);
    const double grown = stall.source.value - old->source.value;
    if (std::abs(added) < kLeastWeight || pair.opposes(added) || added * grown <= 0 ||
        std::abs(grown) <= kSmallestChange * old->source.value)
      continue;
    std::string label = fmt::format("{} stalls, in {}", stall.reason,
                                    before.is_sampled ? "samples" : "cycles per instruction");
    std::ranges::replace(label, '_', ' ');
    MovedMetric moved = labelled(std::move(label), stall.source.name,
                                 pair.after.action->metric_by_name(stall.source.name)->unit(),
                                 old->source.value, stall.source.value);
    stalls.push_back({std::move(moved), std::abs(added)});
  }
  std::ranges::stable_sort(stalls, std::greater(), &LikelyCause::weight);
  return stalls;
}

std::vector<MovedMetric> largest(const std::vector<LikelyCause>& causes, bool opposing, std::size_t most) {
  std::vector<MovedMetric> kept;
  double least = opposing ? kLeastOpposingWeight : 0;
  for (const LikelyCause& cause : causes) {
    if (cause.moved.opposes != opposing || cause.weight < least || kept.size() == most) continue;
    least = std::max(least, kLeastRelativeWeight * std::min(cause.weight, 1.0));
    kept.push_back(cause.moved);
  }
  return kept;
}

std::vector<MovedMetric> all_moved(const ProfilePair& pair, const std::vector<Quantity>& quantities,
                                   double least_change) {
  std::vector<MovedMetric> found;
  for (const Quantity& quantity : quantities) {
    if (auto moved = if_moved(pair, quantity, least_change)) found.push_back(std::move(*moved));
  }
  return found;
}

}  // namespace

bool has_cause(const ProfilePair& pair) { return !largest(causes_of(pair), false, 1).empty(); }

std::vector<MovedMetric> moved_metrics(const ProfilePair& pair) {
  const std::vector<LikelyCause> causes = causes_of(pair);
  const std::vector<MovedMetric> settings = all_moved(pair, quantities::kResources, 0);
  std::vector<MovedMetric> all = largest(causes, false, kMostCauses);
  const auto append = [&](const std::vector<MovedMetric>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  if (all.empty() && !pair.before.utilization.is_complete())
    append(all_moved(pair, quantities::kRates, kSmallestChange));
  append(largest(stalls_of(pair), false, std::min(kMostStalls, kMostInAll - all.size() - settings.size())));
  append(settings);
  append(largest(causes, true, std::min(kMostOpposing, kMostInAll - all.size())));
  return all;
}

}  // namespace profdb::analysis
