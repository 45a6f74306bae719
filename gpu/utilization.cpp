#include "gpu/utilization.h"

#include <algorithm>
#include <functional>

#include "gpu/roofline.h"

namespace profdb::gpu {
namespace {

// The totals come from other passes than their parts, so the two differ a little.
constexpr double kTolerance = 0.02;

}  // namespace

Utilization::Utilization(const IAction& action) {
  using enum Unit;
  for (const Unit unit :
       {Issue, Fp16, Fp32, FmaHeavy, Integer, Special, Fp64, Tensor, LoadStore, L1, L2, Dram}) {
    if (const auto load = measured_load(action, unit)) loads_.push_back(*load);
  }
  if (find(Fp32) == nullptr || find(Fp64) == nullptr || find(Dram) == nullptr) add_from_roofline(action);

  // A total is the highest of its parts. It adds something only where no part that we know explains it.
  const auto compute = measured_load(action, OtherCompute);
  const auto memory = measured_load(action, OtherMemory);
  const auto is_unexplained = [&] {
    return compute && compute->share > std::max(compute_share(), share(LoadStore)) + kTolerance;
  };
  if (const auto named = is_unexplained() ? load_named_in_findings(action) : std::nullopt;
      named && find(named->unit) == nullptr)
    loads_.push_back({named->unit, compute->source, named->share});
  // Only the load/store unit counts in both totals.
  if (is_unexplained() && memory && memory->share == compute->share && find(LoadStore) == nullptr)
    loads_.push_back({LoadStore, memory->source, memory->share});
  if (is_unexplained()) loads_.push_back(*compute);
  if (memory && memory->share > memory_share() + kTolerance) loads_.push_back(*memory);
  complete_ = memory && (compute || find(Issue) != nullptr);
  std::ranges::stable_sort(loads_, std::greater(), &Load::share);
}

void Utilization::add_from_roofline(const IAction& action) {
  const Work work = work_done(action);
  const auto add = [&](Unit unit, const std::string& metric, std::optional<double> busy) {
    if (!busy || find(unit) != nullptr) return;
    if (const auto source = measure(action, metric)) loads_.push_back({unit, *source, std::min(*busy, 1.0)});
  };
  for (const PipeWork& pipe : work.pipes) add(unit_of(pipe.pipe), pipe.metric, work.busy_share(pipe));
  add(Unit::Dram, work.dram_metric, work.dram_share());
}

const Load* Utilization::find(Unit unit) const {
  const auto found = std::ranges::find(loads_, unit, &Load::unit);
  return found == loads_.end() ? nullptr : &*found;
}

double Utilization::share(Unit unit) const {
  const Load* load = find(unit);
  return load == nullptr ? 0 : load->share;
}

double Utilization::compute_share() const {
  double most = 0;
  for (const Load& load : loads_) most = std::max(most, load.moves_data() ? 0 : load.share);
  return most;
}

double Utilization::memory_share() const {
  double most = 0;
  for (const Load& load : loads_) most = std::max(most, load.moves_data() ? load.share : 0);
  return most;
}

std::optional<double> Utilization::waiting_share() const {
  if (!complete_) return std::nullopt;
  return 1 - busiest_share();
}

std::optional<double> Utilization::saving(const std::map<Unit, double>& relief) const {
  if (!complete_) return std::nullopt;
  double busiest_after = 0;
  for (const Load& load : loads_) {
    const auto relieved = relief.find(load.unit);
    busiest_after =
        std::max(busiest_after, load.share * (relieved == relief.end() ? 1 : 1 - relieved->second));
  }
  return busiest_share() - busiest_after;
}

double Utilization::most_saving(const std::set<Unit>& relieved) const {
  const auto limit =
      std::ranges::find_if(loads_, [&](const Load& load) { return !relieved.contains(load.unit); });
  return limit == loads_.end() ? 1 : 1 - limit->share;
}

double Utilization::shared_headroom() const { return 1 - std::max(share(Unit::L2), share(Unit::Dram)); }

}  // namespace profdb::gpu
