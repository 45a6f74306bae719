"""A small performance model. It aims at numbers that agree with each other, and predicts no real GPU.

A launch takes as long as its busiest unit needs, or as long as its warps need to wait out their latencies,
whichever is longer. Whatever time the latencies do not explain, warps spend queueing for that unit.
"""

import math
from dataclasses import dataclass, field
from typing import Literal

from .device import SCHEDULERS_PER_SM, WARP_SIZE, Device
from .kernel import Kernel, Operation

Unit = Literal["issue", "fma", "fp64", "lsu", "l1", "l2", "dram"]

SECTOR_BYTES = 32
DRIVER_SHARED_MEMORY = 1024
_WORD_BYTES = 4
_SHARED_ACCESS_BYTES, _SHARED_ACCESS_PASSES = 16, 2  # for each thread, and for its warp
_CYCLES_PER_REQUEST = 2
_L2_BYTES_PER_CYCLE = 2048
_GLOBAL_LATENCY, _LOCAL_LATENCY, _SHARED_LATENCY = 480, 90, 8
_START_CYCLES = 2500
_BEST_EFFICIENCY = 0.93
_QUEUE_STALL: dict[Unit, str] = {
    "issue": "not_selected",
    "fma": "math_pipe_throttle",
    "fp64": "math_pipe_throttle",
    "lsu": "lg_throttle",
    "l1": "mio_throttle",
    "l2": "long_scoreboard",
    "dram": "long_scoreboard",
}


def round_up(value: float, multiple: int) -> int:
    return math.ceil(value / multiple) * multiple


class Occupancy:
    """How many blocks fit on a multiprocessor, by each resource."""

    def __init__(self, kernel: Kernel, device: Device) -> None:
        self.registers_per_thread = round_up(kernel.registers, 8)
        self.shared_memory_per_block = round_up(kernel.shared_memory + DRIVER_SHARED_MEMORY, 128)
        warps_by_registers = device.registers_per_sm // (self.registers_per_thread * WARP_SIZE)
        self.limits = {
            "blocks": device.max_blocks_per_sm,
            "registers": (warps_by_registers - warps_by_registers % SCHEDULERS_PER_SM)
            // kernel.warps_per_block,
            "shared_mem": device.shared_memory_per_sm // self.shared_memory_per_block,
            "warps": device.max_warps_per_sm // kernel.warps_per_block,
        }
        self.blocks = min(self.limits.values())
        if self.blocks == 0:
            raise ValueError(f"{kernel.name}: a block does not fit on a multiprocessor: {self.limits}")
        self.warps = self.blocks * kernel.warps_per_block
        self.waves = kernel.blocks / (self.blocks * device.sm_count)


@dataclass
class Work:
    """All executions of one kind of operation."""

    instructions: float  # counted once for a warp
    stall: str  # what its warp waits for
    latency: float  # cycles of that, for each instruction
    demand: dict[Unit, float] = field(default_factory=dict)  # cycles of the whole device
    transactions: float = 0  # sectors, or for shared memory wavefronts
    ideal_transactions: float = 0


def _memory_work(
    size: float, efficiency: float, miss_rate: float, latency: float, kernel: Kernel, device: Device
) -> Work:
    moved = size / efficiency
    dram_bytes_per_cycle = device.dram_bytes_per_cycle * device.memory_clock_hz / device.clock_hz
    demand: dict[Unit, float] = {
        "l1": moved / (WARP_SIZE * _WORD_BYTES) / device.sm_count,
        "l2": moved / _L2_BYTES_PER_CYCLE,
        "dram": moved * miss_rate / dram_bytes_per_cycle,
    }
    instructions = size / _WORD_BYTES / kernel.active_threads
    return Work(instructions, "long_scoreboard", latency, demand, moved / SECTOR_BYTES, size / SECTOR_BYTES)


def _work_of(kernel: Kernel, device: Device) -> dict[Operation, Work]:
    threads, sms, misses = kernel.active_threads, device.sm_count, 1 - kernel.l2_hit_rate
    fp32, fp64 = kernel.flops / 2 / threads, kernel.fp64_flops / 2 / threads  # as fused multiply-adds
    shared = kernel.shared_bytes / _SHARED_ACCESS_BYTES / threads
    wavefronts = shared * _SHARED_ACCESS_PASSES * kernel.bank_conflicts
    load_latency = _GLOBAL_LATENCY / kernel.loads_in_flight
    work: dict[Operation, Work] = {
        "index": Work(
            10 * kernel.warps + (kernel.bytes_read + kernel.bytes_written) / _WORD_BYTES / threads, "wait", 2
        ),
        "load": _memory_work(kernel.bytes_read, kernel.coalescing, misses, load_latency, kernel, device),
        "shared": Work(
            shared,
            "short_scoreboard",
            _SHARED_LATENCY * kernel.bank_conflicts,
            {"l1": wavefronts / sms},
            wavefronts,
            shared * _SHARED_ACCESS_PASSES,
        ),
        "barrier": Work(kernel.barriers * kernel.warps, "barrier", 40),
        "fp32": Work(fp32, "wait", 0.5, {"fma": fp32 * WARP_SIZE / device.fp32_lanes_per_sm / sms}),
        "fp64": Work(
            fp64, "short_scoreboard", 20, {"fp64": fp64 * WARP_SIZE / device.fp64_lanes_per_sm / sms}
        ),
        "spill": _memory_work(kernel.spill_bytes, 1, 0.02, _LOCAL_LATENCY, kernel, device),
        "store": _memory_work(kernel.bytes_written, 1, misses, 8, kernel, device),
    }
    for part in work.values():
        part.demand["issue"] = part.instructions / (SCHEDULERS_PER_SM * sms)
    for access in ("load", "shared", "spill", "store"):
        work[access].demand["lsu"] = work[access].instructions * _CYCLES_PER_REQUEST / sms
    return work


class Execution:
    """One launch of a kernel on a device. `slowdown` stretches it, as noise does."""

    def __init__(self, kernel: Kernel, device: Device, slowdown: float = 1) -> None:
        self.kernel, self.device = kernel, device
        self.occupancy = Occupancy(kernel, device)
        self.work = _work_of(kernel, device)
        self.instructions = sum(part.instructions for part in self.work.values())
        self.demand = {unit: sum(p.demand.get(unit, 0) for p in self.work.values()) for unit in _QUEUE_STALL}
        self.bottleneck = max(self.demand, key=self.demand.__getitem__)

        # The multiprocessor with the most blocks decides, and its last wave takes as long as a full one.
        most_blocks = math.ceil(kernel.blocks / device.sm_count)
        self.balance = kernel.blocks / device.sm_count / most_blocks
        waves = math.ceil(self.occupancy.waves)
        self._latency_cycles = sum(part.instructions * (1 + part.latency) for part in self.work.values())
        latency_bound = waves * self._latency_cycles / kernel.warps
        throughput_bound = self.demand[self.bottleneck] / self.balance / _BEST_EFFICIENCY
        busy_cycles: float = (latency_bound**4 + throughput_bound**4) ** 0.25 * slowdown

        self.cycles = busy_cycles + _START_CYCLES
        self.active_cycles = busy_cycles * self.balance  # of the average multiprocessor
        self.active_warps = 0.96 * most_blocks * kernel.warps_per_block / waves
        self.duration_ns = self.cycles / device.clock_hz * 1e9

    def utilization(self, unit: Unit) -> float:
        """In percent of the unit's peak."""
        return min(100.0, 100 * self.demand[unit] / self.cycles)

    def warp_cycles(self) -> dict[Operation, dict[str, float]]:
        """What resident warps spend their cycles on: by operation, then by stall reason."""
        total = self.active_warps * self.active_cycles * self.device.sm_count
        queueing = max(0.0, total - self._latency_cycles) / self.demand[self.bottleneck]
        cycles: dict[Operation, dict[str, float]] = {}
        for operation, part in self.work.items():
            reasons = {"selected": part.instructions, part.stall: part.instructions * part.latency}
            queue = _QUEUE_STALL[self.bottleneck]
            reasons[queue] = reasons.get(queue, 0) + queueing * part.demand.get(self.bottleneck, 0)
            cycles[operation] = reasons
        return cycles
