"""The sections of a modelled launch. Their identifiers are the profiler's, as rules ask for those."""

from .counters import ACTIVE, ELAPSED, STALL_REASONS, stall_metric
from .sections import Section

BASIC_SECTIONS = (
    Section(
        "SpeedOfLight",
        "Time and throughput",
        {
            "gpu__time_duration.sum": "Duration",
            "gpc__cycles_elapsed.max": "Cycles",
            "gpc__cycles_elapsed.avg.per_second": "Core clock",
            "dram__cycles_elapsed.avg.per_second": "Memory clock",
            f"sm__throughput.{ELAPSED}": "Busiest compute unit",
            f"gpu__compute_memory_throughput.{ELAPSED}": "Busiest memory unit",
            f"l1tex__throughput.{ACTIVE}": "L1 cache",
            f"lts__throughput.{ELAPSED}": "L2 cache",
            f"gpu__dram_throughput.{ELAPSED}": "Device memory",
        },
        order=10,
        description="How long the launch took, and how near each unit came to its peak.",
    ),
    Section(
        "LaunchStats",
        "Launch",
        {
            "launch__grid_size": "Blocks",
            "launch__block_size": "Threads in a block",
            "launch__registers_per_thread": "Registers for each thread",
            "launch__shared_mem_per_block": "Shared memory for each block",
            "launch__waves_per_multiprocessor": "Waves",
        },
        order=70,
        description="The shape of the launch, and what each block holds.",
    ),
    Section(
        "Occupancy",
        "Occupancy",
        {
            "sm__maximum_warps_per_active_cycle_pct": "Possible occupancy",
            f"sm__warps_active.{ACTIVE}": "Measured occupancy",
            "launch__occupancy_limit_registers": "Blocks that registers allow",
            "launch__occupancy_limit_shared_mem": "Blocks that shared memory allows",
            "launch__occupancy_limit_warps": "Blocks that warp slots allow",
            "launch__occupancy_limit_blocks": "Blocks that block slots allow",
        },
        order=80,
        description="How many warps a multiprocessor holds at once, and what keeps it from holding more.",
    ),
)

DETAILED_SECTIONS = (
    Section(
        "MemoryWorkloadAnalysis",
        "Memory",
        {
            "dram__bytes.sum.per_second": "Device memory bandwidth",
            "dram__bytes_read.sum": "Read from device memory",
            "dram__bytes_write.sum": "Written to device memory",
            "lts__t_sector_hit_rate.pct": "L2 hits",
            "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum": "Shared memory bank conflicts",
            "sass__inst_executed_local_loads": "Local memory loads",
            "sass__inst_executed_local_stores": "Local memory stores",
        },
        order=30,
        description="The traffic at each level of memory.",
    ),
    Section(
        "WarpStateStats",
        "Warps",
        {
            "smsp__issue_active.avg.per_cycle_active": "Issue rate of a scheduler",
            "smsp__average_warp_latency_per_inst_issued.ratio": "Cycles between a warp's instructions",
            "smsp__thread_inst_executed_per_inst_executed.ratio": "Active threads in a warp",
        },
        order=50,
        description="What warps wait for.",
        tables={
            "Cycles for each instruction": {
                stall_metric(r): r.replace("_", " ").capitalize() for r in STALL_REASONS
            }
        },
    ),
    Section(
        "SourceCounters",
        "Source",
        {"smsp__inst_executed.sum": "Instructions", "smsp__pcsamp_sample_count": "Samples"},
        order=100,
        description="Counts for each instruction.",
        hidden={"inst_executed": "Executions of each instruction"},
    ),
)
