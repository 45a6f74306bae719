#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr std::string_view kPossibleMetric = "sm__maximum_warps_per_active_cycle_pct";
constexpr double kLowPercent = 50;
// Tuned kernels trade occupancy for registers on purpose. Once they keep a unit this busy, it has paid.
constexpr double kBusyEnough = 0.7;

/// What keeps one more block from a multiprocessor, and how to lift that.
struct Limiter {
  Measure limit;
  std::string resource;
  std::string remedy;
  bool is_drastic = false;  ///< The remedy would make the kernel spill.
};

double round_down(double value, double multiple) { return std::floor(value / multiple) * multiple; }

/// Registers are handed out for whole groups of four warps, and in eights for each thread.
Limiter register_limiter(const IAction& action, const Measure& limit) {
  const double used = value_or(action, "launch__registers_per_thread", 0);
  const int warp_size = action.warp_size();
  const double warps = (limit.value + 1) * std::ceil(value_or(action, "launch__block_size", 0) / warp_size);
  const double available = value_or(action, "device__attribute_max_registers_per_multiprocessor", 65536);
  if (used <= 0 || warps <= 0) return {limit, "registers", "use fewer registers"};
  const double allowed = round_down(available / (std::ceil(warps / 4) * 4 * warp_size), 8);
  return {limit, fmt::format("registers ({:.0f} a thread)", used),
          fmt::format("get down to {:.0f} registers without spilling (try __launch_bounds__)", allowed),
          allowed < 0.75 * used};
}

/// The driver sets aside just enough shared memory for the blocks that fit otherwise, so this limit often
/// equals another without being a cause.
std::optional<Limiter> shared_memory_limiter(const IAction& action, const Measure& limit, bool is_alone) {
  const double used = value_or(action, "launch__shared_mem_per_block_allocated", 0);
  const double available = value_or(action, "device__attribute_max_shared_memory_per_multiprocessor", 0);
  if (used <= 0 || available <= 0) return Limiter{limit, "shared memory", "use less shared memory"};
  const double allowed = round_down(available / (limit.value + 1), 128);
  // The driver keeps a part of each block's allocation, so the kernel can declare only the rest.
  const double reserved = value_or(action, "launch__shared_mem_per_block_driver", 0);
  const std::string resource = fmt::format("shared memory ({:.0f} bytes a block)", used - reserved);

  if (used > allowed)
    return Limiter{limit, resource,
                   fmt::format("get down to {:.0f} bytes of shared memory", allowed - reserved)};
  if (is_alone) return Limiter{limit, resource, "ask for a larger shared memory carveout"};
  return std::nullopt;
}

std::vector<Limiter> limiters(const IAction& action) {
  std::map<std::string_view, Measure> limits;
  double blocks = HUGE_VAL;
  for (const std::string_view resource : {"registers", "shared_mem", "blocks", "warps", "barriers"}) {
    const auto limit = measure(action, fmt::format("launch__occupancy_limit_{}", resource));
    if (!limit || limit->value < 1) continue;
    limits.emplace(resource, *limit);
    blocks = std::min(blocks, limit->value);
  }
  std::erase_if(limits, [&](const auto& entry) { return entry.second.value > blocks; });

  std::vector<Limiter> found;
  for (const auto& [resource, limit] : limits) {
    if (resource == "registers") found.push_back(register_limiter(action, limit));
    if (resource == "blocks") found.push_back({limit, "the number of block slots", "use larger blocks"});
    if (resource == "warps") found.push_back({limit, "the block size", "use smaller blocks"});
    if (resource == "barriers") found.push_back({limit, "named barriers", "use fewer barriers"});
    if (resource != "shared_mem") continue;
    if (auto limiter = shared_memory_limiter(action, limit, limits.size() == 1)) found.push_back(*limiter);
  }
  return found;
}

std::optional<Advice> limited(const IAction& action, const Measure& possible, const Utilization& use) {
  const std::vector<Limiter> causes = limiters(action);
  if (causes.empty()) return std::nullopt;
  if (use.busiest_share() >= kBoundShare && std::ranges::any_of(causes, &Limiter::is_drastic))
    return std::nullopt;
  Advice advice{.title = "Low occupancy", .metrics = {possible}};
  std::vector<std::string> resources;
  std::vector<std::string> remedies;
  for (const Limiter& cause : causes) {
    resources.push_back(cause.resource);
    remedies.push_back(cause.remedy);
    advice.metrics.push_back(cause.limit);
  }
  const double blocks = causes.front().limit.value;
  advice.evidence =
      fmt::format("Occupancy is at most {}: a multiprocessor holds {:.0f} block{}, limited by {}.",
                  percent(possible.value / 100), blocks, blocks == 1 ? "" : "s", join(resources, " and "));
  advice.next_step = fmt::format("To hide latency with more warps, {}.", join(remedies, ", and "));
  // With one more block, the time in which all warps wait shrinks in proportion.
  if (const auto waiting = use.waiting_share()) advice.saving = *waiting / (blocks + 1);
  return advice;
}

std::optional<Advice> check_low_occupancy(const IAction& action) {
  const auto possible = measure(action, kPossibleMetric);
  const double waves = value_or(action, "launch__waves_per_multiprocessor", 0);
  // Room for more blocks helps only if some are waiting for it.
  if (!possible || waves <= 1 || action.workload_type() != IAction::WorkloadType::KERNEL) return std::nullopt;
  const auto achieved = measure(action, "sm__warps_active.avg.pct_of_peak_sustained_active");
  const bool is_low = possible->value <= kLowPercent;
  const bool falls_short = achieved && waves >= 2 && achieved->value < possible->value / 2;
  if (!is_low && !falls_short) return std::nullopt;

  const Utilization use(action);
  if (use.busiest_share() >= kBusyEnough) return std::nullopt;
  if (!falls_short) return limited(action, *possible, use);
  return Advice{
      .title = "Occupancy not reached",
      .evidence = fmt::format("Occupancy could be {} but averages {}: warps end faster than new blocks "
                              "start, or a few keep their block alive.",
                              percent(possible->value / 100), percent(achieved->value / 100)),
      .next_step = "Give each thread more work, and the warps of a block equal amounts.",
      .metrics = {*achieved, *possible},
  };
}

}  // namespace

Check low_occupancy() {
  return {{.identifier = "LowOccupancy",
           .title = "Low occupancy",
           .description = "Too few warps are resident to hide latency, and what limits them.",
           .required_metrics = {std::string(kPossibleMetric)}},
          check_low_occupancy};
}

}  // namespace profdb::rules::builtin
