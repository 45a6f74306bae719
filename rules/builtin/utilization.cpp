#include "rules/builtin/utilization.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "rules/builtin/launch_shape.h"
#include "rules/builtin/roofline.h"

namespace profdb::rules::builtin {
namespace {

struct KnownUnit {
  Unit unit;
  std::string_view label;
  std::array<std::string_view, 2> counters;  // alternatives, less their suffix
};

constexpr std::array<KnownUnit, 13> kKnownUnits{{
    {Unit::Issue, "instruction issue", {"sm__issue_active", "sm__inst_issued"}},
    {Unit::Fp32, "the FP32 pipe", {"sm__pipe_fma_cycles_active"}},
    {Unit::FmaHeavy,
     "the half of the FP32 pipe that also multiplies integers",
     {"sm__pipe_fmaheavy_cycles_active"}},
    {Unit::Integer, "the integer and logic pipe", {"sm__pipe_alu_cycles_active"}},
    {Unit::Special, "the pipe for conversions and special functions", {"sm__inst_executed_pipe_xu"}},
    {Unit::Fp64, "the FP64 pipe", {"sm__pipe_fp64_cycles_active", "sm__inst_executed_pipe_fp64"}},
    {Unit::Tensor, "the tensor pipe", {"sm__pipe_tensor_cycles_active"}},
    {Unit::OtherCompute, "a unit of the multiprocessor", {"sm__throughput"}},
    {Unit::LoadStore, "the load/store unit", {"sm__inst_executed_pipe_lsu"}},
    {Unit::L1, "the L1 cache and shared memory", {"l1tex__throughput"}},
    {Unit::L2, "the L2 cache", {"lts__throughput"}},
    {Unit::Dram, "device memory", {"gpu__dram_throughput", "dram__throughput"}},
    {Unit::OtherMemory,
     "a part of the memory system",
     {"gpu__compute_memory_throughput", "gpu__compute_memory_request_throughput"}},
}};

// The totals come from other passes than their parts, so the two differ a little.
constexpr double kTolerance = 0.02;

struct Reading {
  Measure source;
  double share = 0;
};

/// Some sections give a unit's load only for the cycles in which its multiprocessor was active.
std::optional<Reading> read(const IAction& action, const KnownUnit& known, double active) {
  for (const std::string_view counter : known.counters) {
    if (counter.empty()) continue;
    for (const auto& [cycles, scale] : {std::pair("elapsed", 1.0), std::pair("active", active)}) {
      const auto found = measure(action, fmt::format("{}.avg.pct_of_peak_sustained_{}", counter, cycles));
      if (found) return Reading{*found, scale * found->value / 100};
    }
  }
  return std::nullopt;
}

bool is_total(Unit unit) { return unit == Unit::OtherCompute || unit == Unit::OtherMemory; }

}  // namespace

Utilization::Utilization(const IAction& action) {
  const double active = active_share(action).value_or(1);
  std::map<Unit, Reading> totals;
  for (const KnownUnit& known : kKnownUnits) {
    const auto reading = read(action, known, active);
    if (reading && is_total(known.unit)) totals.emplace(known.unit, *reading);
    if (reading && !is_total(known.unit)) add(known.unit, reading->source, reading->share);
  }
  add_from_roofline(action);

  // A total is the highest of its parts. It adds something only where no part that we know explains it.
  for (const auto& [unit, total] : totals) {
    const double explained =
        unit == Unit::OtherMemory ? memory_share() : std::max(compute_share(), share(Unit::LoadStore));
    if (total.share > explained + kTolerance) add(unit, total.source, total.share);
  }
  const bool knows_compute = totals.contains(Unit::OtherCompute) || find(Unit::Issue) != nullptr;
  complete_ = knows_compute && totals.contains(Unit::OtherMemory);
  std::ranges::stable_sort(loads_, std::greater(), &Load::share);
}

void Utilization::add_from_roofline(const IAction& action) {
  for (const auto& [unit, precision] :
       {std::pair(Unit::Fp32, Precision::Single), std::pair(Unit::Fp64, Precision::Double)}) {
    if (find(unit) != nullptr) continue;
    if (const auto work = arithmetic(action, precision)) add(unit, work->fused, work->pipe_share());
  }
  if (find(Unit::Dram) != nullptr) return;
  if (const auto traffic = dram_bandwidth(action))
    add(Unit::Dram, traffic->achieved, traffic->achieved.value / traffic->peak);
}

void Utilization::add(Unit unit, const Measure& source, double share) {
  const std::string_view label = std::ranges::find(kKnownUnits, unit, &KnownUnit::unit)->label;
  loads_.push_back({unit, label, source, std::clamp(share, 0.0, 1.0)});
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

double Utilization::shared_headroom() const { return 1 - std::max(share(Unit::L2), share(Unit::Dram)); }

}  // namespace profdb::rules::builtin
