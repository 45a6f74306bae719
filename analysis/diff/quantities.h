#pragma once

// The metrics that an engineer would look at to see why a kernel's time changed.

#include <array>
#include <string_view>
#include <vector>

#include "gpu/loads.h"
#include "gpu/measure.h"

namespace profdb::analysis {

/// Sections and GPU generations measure one thing under different names.
using MetricNames = std::array<std::string_view, 4>;

enum class Role {
  Work,        ///< More of it takes more time of its units.
  Waste,       ///< Likewise, and it has no use, so it names a cause.
  Occupancy,   ///< More of it hides more waiting.
  Efficiency,  ///< More of it takes work off its units.
  Setting,     ///< It acts through the others.
};

struct Quantity {
  std::string_view label;
  MetricNames names;
  Role role = Role::Setting;
  double least_difference = 0;  ///< Below it, a large ratio is still a trifle.
  std::vector<gpu::Unit> units;
  MetricNames whole;         ///< What it is a part of. A small part matters little, however it changed.
  double cost_in_whole = 1;  ///< How many of the whole one of it is worth.
  double l1_cycles = 0;      ///< For which one of it keeps an L1 cache busy, where that is known.
};

namespace quantities {

using enum gpu::Unit;

inline constexpr MetricNames kInstructions = {"smsp__inst_executed.sum", "sm__inst_executed.sum",
                                              "inst_executed"};
/// An access to local memory takes about as long as this many arithmetic instructions.
inline constexpr double kSpillCost = 50;

inline Quantity spill(std::string_view label, const MetricNames& names) {
  return {label, names, Role::Waste, 0, {LoadStore, L1, L2, Dram, Issue}, kInstructions, kSpillCost};
}

inline constexpr double kRequestCycles = 2;
inline constexpr double kSectorCycles = 0.25;

inline Quantity in_l1(std::string_view label, const MetricNames& names, double cycles) {
  return {.label = label,
          .names = names,
          .role = Role::Work,
          .least_difference = 1e3,
          .units = {L1, LoadStore},
          .l1_cycles = cycles};
}

/// Fixed before the kernel runs, so any difference is real.
inline const std::vector<Quantity> kResources = {
    {"registers per thread", {"launch__registers_per_thread"}},
    {"shared memory per block",
     {"launch__shared_mem_per_block", "launch__shared_mem_per_block_static"},
     Role::Setting,
     16},
    {"theoretical occupancy", {"sm__maximum_warps_per_active_cycle_pct"}, Role::Setting, 0.1},
    {"threads", {"launch__thread_count"}},
};

inline const std::vector<Quantity> kCounters = {
    spill("register spills",
          {"sass__inst_executed_register_spilling", "derived__local_spilling_requests", gpu::kPrintedSpills}),
    spill("local memory loads (spills)",
          {"sass__inst_executed_local_loads", "smsp__sass_inst_executed_op_local_ld.sum",
           "smsp__inst_executed_op_local_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"}),
    spill("local memory stores (spills)",
          {"sass__inst_executed_local_stores", "smsp__sass_inst_executed_op_local_st.sum",
           "smsp__inst_executed_op_local_st.sum", "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum"}),
    {"shared memory bank conflicts",
     {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", "derived__memory_l1_wavefronts_shared_excessive"},
     Role::Waste,
     1e3,
     {L1},
     {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", "memory_l1_wavefronts_shared"}},
    {"sectors wasted by uncoalesced global accesses",
     {"derived__memory_l2_theoretical_sectors_global_excessive"},
     Role::Waste,
     1e3,
     {L1, L2, Dram},
     {"memory_l2_theoretical_sectors_global"}},
    {"achieved occupancy", {"sm__warps_active.avg.pct_of_peak_sustained_active"}, Role::Occupancy, 2},
    {"instructions executed", kInstructions, Role::Work, 0, {Issue}},
    {"active threads per warp",
     {"smsp__thread_inst_executed_per_inst_executed.ratio"},
     Role::Efficiency,
     1,
     {Issue}},
    {"DRAM read", {"dram__bytes_read.sum"}, Role::Work, 1e5, {Dram}},
    {"DRAM written", {"dram__bytes_write.sum"}, Role::Work, 1e5, {Dram}, {"dram__bytes_read.sum"}},
    {"L2 sectors", {"lts__t_sectors.sum"}, Role::Work, 3e3, {L2}},
    in_l1("shared memory loads",
          {"sass__inst_executed_shared_loads", "smsp__inst_executed_op_shared_ld.sum",
           "smsp__sass_inst_executed_op_shared_ld.sum"},
          kRequestCycles),
    in_l1("shared memory stores",
          {"sass__inst_executed_shared_stores", "smsp__inst_executed_op_shared_st.sum",
           "smsp__sass_inst_executed_op_shared_st.sum"},
          kRequestCycles),
    in_l1("global loads",
          {"sass__inst_executed_global_loads", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
          kRequestCycles),
    in_l1("global load sectors", {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"}, kSectorCycles),
    in_l1("global store sectors", {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"}, kSectorCycles),
    {"L1 hit rate", {"l1tex__t_sector_hit_rate.pct"}, Role::Efficiency, 3, {L2}},
    {"L2 hit rate", {"lts__t_sector_hit_rate.pct"}, Role::Efficiency, 3, {Dram}},
};

/// These fall with any slowdown, so they only stand in where nothing else was collected.
inline const std::vector<Quantity> kRates = {
    {"SM throughput", {"sm__throughput.avg.pct_of_peak_sustained_elapsed"}, Role::Setting, 3},
    {"memory throughput",
     {"gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
     Role::Setting,
     3},
    {"DRAM bandwidth", {"dram__bytes.sum.per_second"}, Role::Setting, 1e8},
};

}  // namespace quantities
}  // namespace profdb::analysis
