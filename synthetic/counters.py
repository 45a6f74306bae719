"""The metrics of a modelled launch, under the names that Nsight Compute gives them."""

import math

from .device import SCHEDULERS_PER_SM, WARP_SIZE
from .model import DRIVER_SHARED_MEMORY, SECTOR_BYTES, Execution

ELAPSED = "avg.pct_of_peak_sustained_elapsed"
ACTIVE = "avg.pct_of_peak_sustained_active"
STALL_REASONS = (
    "barrier",
    "branch_resolving",
    "lg_throttle",
    "long_scoreboard",
    "math_pipe_throttle",
    "mio_throttle",
    "not_selected",
    "selected",
    "short_scoreboard",
    "wait",
)


def stall_metric(reason: str) -> str:
    return f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio"


def basic_counters(run: Execution) -> dict[str, float]:
    """What the profiler's default set of sections collects."""
    return _speed_of_light(run) | _launch_statistics(run) | _occupancy(run)


def detailed_counters(run: Execution) -> dict[str, float]:
    """What `--set full` adds, apart from values for each instruction."""
    return _roofline(run) | _memory(run) | _scheduler(run)


def _speed_of_light(run: Execution) -> dict[str, float]:
    use = run.utilization
    l1 = max(use("l1"), use("lsu"))
    return {
        "gpu__time_duration.sum": round(run.duration_ns),
        "gpc__cycles_elapsed.max": round(run.cycles),
        "gpc__cycles_elapsed.avg.per_second": run.device.clock_hz,
        "dram__cycles_elapsed.avg.per_second": run.device.memory_clock_hz,
        "sm__cycles_active.avg": run.active_cycles,
        f"sm__throughput.{ELAPSED}": max(use("issue"), use("fma"), use("fp64"), use("lsu")),
        f"sm__issue_active.{ELAPSED}": use("issue"),
        f"sm__pipe_fma_cycles_active.{ELAPSED}": use("fma"),
        f"sm__pipe_fp64_cycles_active.{ELAPSED}": use("fp64"),
        f"sm__pipe_tensor_cycles_active.{ELAPSED}": 0,
        f"gpu__compute_memory_throughput.{ELAPSED}": max(l1, use("l2"), use("dram")),
        f"l1tex__throughput.{ACTIVE}": min(100, l1 * run.cycles / run.active_cycles),
        f"l1tex__data_pipe_lsu_wavefronts.{ELAPSED}": use("l1"),
        f"l1tex__lsuin_requests.{ELAPSED}": use("lsu"),
        f"sm__inst_executed_pipe_lsu.{ELAPSED}": use("lsu"),
        f"lts__throughput.{ELAPSED}": use("l2"),
        f"gpu__dram_throughput.{ELAPSED}": use("dram"),
    }


def _launch_statistics(run: Execution) -> dict[str, float]:
    kernel, threads = run.kernel, math.prod(run.kernel.block)
    return {
        **{f"launch__grid_dim_{axis}": size for axis, size in zip("xyz", kernel.grid, strict=True)},
        **{f"launch__block_dim_{axis}": size for axis, size in zip("xyz", kernel.block, strict=True)},
        "launch__grid_size": kernel.blocks,
        "launch__block_size": threads,
        "launch__thread_count": kernel.blocks * threads,
        "launch__device_id": run.device.index,
        "launch__registers_per_thread": kernel.registers,
        "launch__registers_per_thread_allocated": run.occupancy.registers_per_thread,
        "launch__shared_mem_per_block_static": kernel.shared_memory,
        "launch__shared_mem_per_block_dynamic": 0,
        "launch__shared_mem_per_block_driver": DRIVER_SHARED_MEMORY,
        "launch__shared_mem_per_block": kernel.shared_memory + DRIVER_SHARED_MEMORY,
        "launch__shared_mem_per_block_allocated": run.occupancy.shared_memory_per_block,
        "launch__shared_mem_config_size": run.device.shared_memory_per_sm,
        "launch__waves_per_multiprocessor": run.occupancy.waves,
    }


def _occupancy(run: Execution) -> dict[str, float]:
    most = run.device.max_warps_per_sm
    return {
        **{f"launch__occupancy_limit_{name}": blocks for name, blocks in run.occupancy.limits.items()},
        "sm__maximum_warps_per_active_cycle_pct": 100 * run.occupancy.warps / most,
        "sm__maximum_warps_avg_per_active_cycle": run.occupancy.warps,
        "smsp__maximum_warps_avg_per_active_cycle": run.occupancy.warps / SCHEDULERS_PER_SM,
        f"sm__warps_active.{ACTIVE}": 100 * run.active_warps / most,
        "sm__warps_active.avg.per_cycle_active": run.active_warps,
    }


def _roofline(run: Execution) -> dict[str, float]:
    device = run.device
    counters = {
        "sm__cycles_elapsed.avg.per_second": device.clock_hz,
        "smsp__cycles_elapsed.avg.per_second": device.clock_hz,
        "dram__bytes.sum.peak_sustained": device.dram_bytes_per_cycle,
        "dram__bytes.sum.per_second": _dram_bytes(run) / run.duration_ns * 1e9,
    }
    for precision, flops, lanes in (
        ("f", run.kernel.flops, device.fp32_lanes_per_sm),
        ("d", run.kernel.fp64_flops, device.fp64_lanes_per_sm),
    ):
        counters[f"sm__sass_thread_inst_executed_op_{precision}fma_pred_on.sum.peak_sustained"] = (
            lanes * device.sm_count
        )
        for operation, count in (("add", 0), ("mul", 0), ("fma", flops / 2)):
            name = f"smsp__sass_thread_inst_executed_op_{precision}{operation}_pred_on.sum.per_cycle_elapsed"
            counters[name] = count / run.cycles
    return counters


def _dram_bytes(run: Execution) -> float:
    seconds = run.demand["dram"] / run.device.clock_hz
    return seconds * run.device.memory_clock_hz * run.device.dram_bytes_per_cycle


def _memory(run: Execution) -> dict[str, float]:
    load, store, shared, spill = (run.work[name] for name in ("load", "store", "shared", "spill"))
    written = run.kernel.bytes_written * (1 - run.kernel.l2_hit_rate)
    sectors = load.transactions + store.transactions + spill.transactions
    counts = {
        "dram__bytes_read.sum": _dram_bytes(run) - written,
        "dram__bytes_write.sum": written,
        "lts__t_sectors.sum": sectors,
        "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": load.instructions,
        "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum": store.instructions,
        "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": load.transactions,
        "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum": store.transactions,
        "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum": spill.transactions / 2,
        "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum": spill.transactions / 2,
        "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum": shared.transactions,
        "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum": shared.transactions - shared.ideal_transactions,
        "sass__inst_executed_local_loads": spill.instructions / 2,
        "sass__inst_executed_local_stores": spill.instructions / 2,
        "smsp__sass_inst_executed_op_local_ld.sum": spill.instructions / 2,
        "smsp__sass_inst_executed_op_local_st.sum": spill.instructions / 2,
    }
    return {name: round(count) for name, count in counts.items()} | {
        "lts__t_sector_hit_rate.pct": max(0, 100 - 100 * _dram_bytes(run) / SECTOR_BYTES / sectors)
        if sectors
        else 0,
        "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio": SECTOR_BYTES
        * run.kernel.coalescing,
        "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio": SECTOR_BYTES,
    }


def _scheduler(run: Execution) -> dict[str, float]:
    by_operation = run.warp_cycles().values()
    stalls = {reason: sum(cycles.get(reason, 0) for cycles in by_operation) for reason in STALL_REASONS}
    issue_rate = min(1, run.demand["issue"] / run.active_cycles)
    threads = min(WARP_SIZE, run.kernel.active_threads)
    return {
        **{stall_metric(reason): cycles / run.instructions for reason, cycles in stalls.items()},
        "smsp__average_warp_latency_per_inst_issued.ratio": sum(stalls.values()) / run.instructions,
        "smsp__inst_executed.sum": round(run.instructions),
        "sm__inst_executed.avg.per_cycle_active": issue_rate * SCHEDULERS_PER_SM,
        "smsp__issue_active.avg.per_cycle_active": issue_rate,
        "smsp__warps_active.avg.per_cycle_active": run.active_warps / SCHEDULERS_PER_SM,
        "smsp__warps_eligible.avg.per_cycle_active": issue_rate
        * (1 + stalls["not_selected"] / run.instructions),
        "smsp__thread_inst_executed_per_inst_executed.ratio": threads,
        "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio": threads,
    }
