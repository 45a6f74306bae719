#include "gpu/loads.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <re2/re2.h>
#include <map>
#include "gpu/launch_shape.h"

namespace profdb::gpu {
namespace {

struct KnownUnit {
  Unit unit;
  std::string_view label;
  std::array<std::string_view, 3> counters;  // alternatives, less their suffix
};

constexpr auto kKnownUnits = std::to_array<KnownUnit>({
    {Unit::Issue, "instruction issue", {"sm__issue_active", "sm__inst_issued"}},
    {Unit::Fp16,
     "the FP16 pipe",
     {"sm__pipe_fp16_cycles_active", "sm__inst_executed_pipe_fma_type_fp16", "sm__inst_executed_pipe_fp16"}},
    {Unit::Fp32, "the FP32 pipe", {"sm__pipe_fma_cycles_active"}},
    {Unit::FmaHeavy,
     "the half of the FP32 pipe that also multiplies integers",
     {"sm__pipe_fmaheavy_cycles_active"}},
    {Unit::Integer, "the integer and logic pipe", {"sm__pipe_alu_cycles_active"}},
    {Unit::Special, "the pipe for conversions and special functions", {"sm__inst_executed_pipe_xu"}},
    {Unit::Fp64, "the FP64 pipe", {"sm__pipe_fp64_cycles_active", "sm__inst_executed_pipe_fp64"}},
    {Unit::Tensor, "the tensor pipe", {"sm__pipe_tensor_cycles_active", "sm__pipe_tensor_cycles_active_v2"}},
    {Unit::OtherCompute, "a unit of the multiprocessor", {"sm__throughput"}},
    {Unit::LoadStore, "the load/store unit", {"sm__inst_executed_pipe_lsu"}},
    {Unit::L1, "the L1 cache and shared memory", {"l1tex__throughput"}},
    {Unit::L2, "the L2 cache", {"lts__throughput"}},
    {Unit::Dram, "device memory", {"gpu__dram_throughput", "dram__throughput"}},
    {Unit::OtherMemory,
     "a part of the memory system",
     {"gpu__compute_memory_throughput", "gpu__compute_memory_request_throughput"}},
});

const KnownUnit& known(Unit unit) { return *std::ranges::find(kKnownUnits, unit, &KnownUnit::unit); }

/// From Hopper on, some ordinary instructions count as activity of the tensor pipe.
bool has_only_idle_matrix_pipes(const IAction& action) {
  static const RE2 kMatrixPipe(R"(sm__(pipe_tensor|inst_executed_pipe_tensor)_\w*mma\w*\..*)");
  bool has_any = false;
  for (const std::string& name : action.metric_names()) {
    if (!name.starts_with("sm__") || !RE2::FullMatch(name, kMatrixPipe)) continue;
    if (value_or(action, name, 0) > 0) return false;
    has_any = true;
  }
  return has_any;
}

}  // namespace

std::string_view label_of(Unit unit) { return known(unit).label; }

std::optional<Load> load_named_in_findings(const IAction& action) {
  static const RE2 kBusiest(R"(^(\w+)[^.]* is the highest-utilized pipeline \((\d+(?:\.\d+)?)%)");
  static const std::map<std::string, Unit> kPipes = {
      {"Tensor", Unit::Tensor}, {"FP64", Unit::Fp64},  {"FMA", Unit::Fp32},     {"FP16", Unit::Fp16},
      {"ALU", Unit::Integer},   {"XU", Unit::Special}, {"LSU", Unit::LoadStore}};
  for (const StoredFinding& finding : action.rule_results()) {
    std::string pipe;
    double percent = 0;
    if (!RE2::PartialMatch(finding.message, kBusiest, &pipe, &percent) || !kPipes.contains(pipe)) continue;
    return Load{
        kPipes.at(pipe), {"", percent}, std::min(1.0, active_share(action).value_or(1) * percent / 100)};
  }
  return std::nullopt;
}

std::optional<Load> measured_load(const IAction& action, Unit unit) {
  for (const std::string_view counter : known(unit).counters) {
    if (counter.empty()) continue;
    for (const std::string_view cycles : {"elapsed", "active"}) {
      const auto found = measure(action, fmt::format("{}.avg.pct_of_peak_sustained_{}", counter, cycles));
      if (!found) continue;
      // Some sections give a unit's load only for the cycles in which its multiprocessor was active.
      const double scale = cycles == "active" ? active_share(action).value_or(1) : 1;
      const double share = std::clamp(scale * found->value / 100, 0.0, 1.0);
      // A report may leave out the one matrix pipe that was at work, so a real load is believed.
      constexpr double kStrayShare = 0.05;
      const bool is_stray =
          unit == Unit::Tensor && share > 0 && share < kStrayShare && has_only_idle_matrix_pipes(action);
      return Load{unit, *found, is_stray ? 0 : share};
    }
  }
  return std::nullopt;
}

}  // namespace profdb::gpu
