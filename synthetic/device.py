"""The GPU that a synthetic report claims to come from."""

from dataclasses import dataclass
from functools import cached_property

from .metrics import EncodedMetrics, Value

WARP_SIZE = 32
SCHEDULERS_PER_SM = 4


@dataclass(frozen=True)
class Device:
    """The defaults are those of a mid-range card of compute capability 8.6."""

    name: str = "Synthetic GPU"
    index: int = 0
    compute_capability: tuple[int, int] = (8, 6)
    sm_count: int = 80
    clock_hz: float = 1.32e9
    memory_clock_hz: float = 6.25e9
    memory_bus_bits: int = 384
    max_warps_per_sm: int = 48
    max_blocks_per_sm: int = 16
    registers_per_sm: int = 65536
    shared_memory_per_sm: int = 102400
    fp32_lanes_per_sm: int = 128
    fp64_lanes_per_sm: int = 2

    @property
    def dram_bytes_per_cycle(self) -> float:
        return 2 * self.memory_bus_bits / 8

    @property
    def attributes(self) -> dict[str, Value]:
        attributes: dict[str, Value] = {
            "display_name": self.name,
            "device_index": self.index,
            "compute_capability_major": self.compute_capability[0],
            "compute_capability_minor": self.compute_capability[1],
            "multiprocessor_count": self.sm_count,
            "clock_rate": round(self.clock_hz / 1000),
            "memory_clock_rate": round(self.memory_clock_hz / 1000),
            "global_memory_bus_width": self.memory_bus_bits,
            "total_memory": 24 << 30,
            "l2_cache_size": 6 << 20,
            "warp_size": WARP_SIZE,
            "single_to_double_precision_perf_ratio": self.fp32_lanes_per_sm // self.fp64_lanes_per_sm,
            "num_schedulers_per_multiprocessor": SCHEDULERS_PER_SM,
            "max_warps_per_scheduler": self.max_warps_per_sm // SCHEDULERS_PER_SM,
            "max_warps_per_multiprocessor": self.max_warps_per_sm,
            "max_threads_per_multiprocessor": self.max_warps_per_sm * WARP_SIZE,
            "max_blocks_per_multiprocessor": self.max_blocks_per_sm,
            "max_registers_per_multiprocessor": self.registers_per_sm,
            "max_registers_per_thread": 255,
            "max_shared_memory_per_multiprocessor": self.shared_memory_per_sm,
        }
        return {f"device__attribute_{name}": value for name, value in attributes.items()}

    @cached_property
    def encoded_attributes(self) -> EncodedMetrics:
        return EncodedMetrics(self.attributes)
