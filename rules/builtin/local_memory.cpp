#include <fmt/format.h>

#include <algorithm>

#include <cmath>
#include "base/units.h"
#include "gpu/roofline.h"
#include "gpu/stalls.h"
#include "gpu/utilization.h"
#include "rules/builtin/checks.h"

namespace profdb::rules::builtin {
namespace {

constexpr std::string_view kByInstructionMetric = "memory_l2_theoretical_sectors_local";
constexpr double kLeastLocalShare = 0.1;
constexpr double kMostRegisters = 255;

struct Sectors {
  std::vector<Measure> metrics;
  double local = 0;
  double global = 0;
};

std::optional<Sectors> sectors_of(const IAction& action) {
  const auto local = measure(action, kByInstructionMetric);
  const auto global = measure(action, "memory_l2_theoretical_sectors_global");
  if (local && global) return Sectors{{*local, *global}, local->value, global->value};

  Sectors sectors;
  for (const std::string_view operation : {"ld", "st"}) {
    const auto counted =
        measure(action, fmt::format("l1tex__t_sectors_pipe_lsu_mem_local_op_{}.sum", operation));
    if (!counted) continue;
    sectors.metrics.push_back(*counted);
    sectors.local += counted->value;
    sectors.global +=
        value_or(action, fmt::format("l1tex__t_sectors_pipe_lsu_mem_global_op_{}.sum", operation), 0);
  }
  if (sectors.metrics.empty()) return std::nullopt;
  return sectors;
}

constexpr std::string_view kForSpills =
    "keep fewer values live (less unrolling, smaller tiles) or allow more registers";

/// A printed page has the count of spills, and no sectors.
std::optional<Advice> counted_spills(const IAction& action, const Measure& spills) {
  // Without a measure of the other accesses, a few spills for each warp are a trifle.
  constexpr double kLeastSpillsOfWarp = 10;
  const double threads = value_or(action, "launch__grid_size", 1) * value_or(action, "launch__block_size", 1);
  const double each = spills.value / std::max(1.0, threads / action.warp_size());
  if (each < kLeastSpillsOfWarp) return std::nullopt;
  return Advice{
      .title = "Register spills",
      .evidence = fmt::format("Spills make {} requests to local memory, {} for each thread.",
                              readable(spills.value), readable(std::round(each))),
      .next_step = fmt::format("To stop the spills, {}.", kForSpills),
      .metrics = {spills},
  };
}

/// The default sections do not count local memory, but a compiler seldom lands on the limit by chance.
std::optional<Advice> suspect_spills(const IAction& action) {
  const auto registers = measure(action, "launch__registers_per_thread");
  if (!registers || registers->value != kMostRegisters) return std::nullopt;
  // Tuned libraries do so on purpose, so guess only about a kernel that is known to be waiting.
  const Utilization use(action);
  if (!use.is_complete() || use.busiest_share() >= kBoundShare) return std::nullopt;
  return Advice{
      .title = "Probable register spills",
      .evidence =
          "The kernel uses all 255 registers that a thread can have, so the compiler probably ran out.",
      .next_step =
          "Compile with -Xptxas -v to see whether it spills, or profile with --set full to see how often.",
      .metrics = {*registers},
  };
}

/// The traffic goes away, and so does its part of the time that warps wait for memory.
std::optional<double> saving_of(const IAction& action, const Sectors& sectors, double share) {
  const Utilization use(action);
  const double dram_share = std::min(share, avoidable_dram_share(action, sectors.global * kSectorBytes));
  const auto saving = use.saving({{Unit::L2, share}, {Unit::Dram, dram_share}});
  if (!saving) return std::nullopt;
  const Stalls all = stalls(action);
  return *saving + (all.is_complete ? *use.waiting_share() * all.share("long_scoreboard") * share : 0);
}

std::optional<Advice> check_local_memory(const IAction& action) {
  const auto sectors = sectors_of(action);
  // Only newer profilers tell spills from arrays.
  const auto spills = measure(action, {"sass__inst_executed_register_spilling_mem_local",
                                       "derived__local_spilling_requests", kPrintedSpills});
  if (!sectors) return spills ? counted_spills(action, *spills) : suspect_spills(action);
  if (sectors->local <= 0) return std::nullopt;
  const double share = sectors->local / (sectors->local + sectors->global);
  if (share < kLeastLocalShare) return std::nullopt;

  const bool is_spill =
      spills ? spills->value > 0 : value_or(action, "launch__registers_per_thread", 0) == kMostRegisters;
  constexpr std::string_view kForArrays =
      "index local arrays only with constants, so that they can stay in registers";
  return Advice{
      .title = is_spill ? "Register spills" : "Local memory",
      .evidence =
          fmt::format("Threads move {} to and from local memory, {} of their local and global traffic.",
                      readable(sectors->local * kSectorBytes, "byte"), percent(share)),
      .next_step =
          is_spill ? fmt::format("To stop the spills, {}.", kForSpills)
          : spills ? fmt::format("None of it is spills: {}.", kForArrays)
                   : fmt::format("If -Xptxas -v reports spills, {}; otherwise {}.", kForSpills, kForArrays),
      .metrics = sectors->metrics,
      .saving = saving_of(action, *sectors, share),
      .relieved = memory_units(),
      .spots = hot_spots(action, by_instruction(action, kByInstructionMetric)),
      .spot_note = "of the traffic to and from local memory",
  };
}

}  // namespace

Check local_memory() {
  return {{.identifier = "LocalMemory",
           .title = "Spills and local memory",
           .description = "Registers spill, or arrays live in local memory."},
          check_local_memory};
}

}  // namespace profdb::rules::builtin
