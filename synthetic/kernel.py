"""The description of a kernel, from which the model derives a launch."""

import math
from dataclasses import dataclass
from typing import Literal

from .device import WARP_SIZE
from .launch import Dim3

Operation = Literal["index", "load", "shared", "barrier", "fp32", "fp64", "spill", "store"]


@dataclass(frozen=True)
class Source:
    """A kernel's source file. The comment `// model: load, fp32` says which operations a line does."""

    path: str
    text: str

    def line_of(self, operation: Operation) -> int:
        """An operation that no comment claims belongs to the first marked line."""
        marks = [
            (number, line.partition("// model:")[2].replace(",", " ").split())
            for number, line in enumerate(self.text.splitlines(), 1)
            if "// model:" in line
        ]
        return next((number for number, operations in marks if operation in operations), marks[0][0])

    @property
    def imported_text(self) -> str:
        """Without the model's comments."""
        return "".join(line.partition("// model:")[0].rstrip() + "\n" for line in self.text.splitlines())


@dataclass(frozen=True)
class Kernel:
    """The defaults describe a healthy streaming kernel. Amounts of work are for the whole launch."""

    name: str = "kernel"
    grid: Dim3 = (19200, 1, 1)
    block: Dim3 = (256, 1, 1)
    registers: int = 32  # for each thread
    shared_memory: int = 0  # bytes for each block
    flops: float = 2e8
    fp64_flops: float = 0
    bytes_read: float = 2e8  # that the threads ask of global memory
    bytes_written: float = 1e8
    l2_hit_rate: float = 0  # the part of those that does not reach device memory
    shared_bytes: float = 0  # moved to and from shared memory
    spill_bytes: float = 0  # moved to and from local memory
    barriers: int = 0  # that each thread passes
    coalescing: float = 1  # the useful part of each sector that loads fetch
    bank_conflicts: float = 1  # passes that a shared memory request takes
    active_threads: float = WARP_SIZE  # of a warp, on average
    loads_in_flight: float = 4  # for each warp
    source: Source | None = None  # by default a generic one

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def warps_per_block(self) -> int:
        return math.ceil(math.prod(self.block) / WARP_SIZE)

    @property
    def warps(self) -> int:
        return self.blocks * self.warps_per_block

    @property
    def source_file(self) -> Source:
        return self.source or Source(
            f"/synthetic/src/{self.name}.cu", _GENERIC_SOURCE.replace("NAME", self.name)
        )


_GENERIC_SOURCE = """\
__global__ void NAME(float* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // model: index
  float x = data[source_of(i)];                   // model: load
  x += tile[threadIdx.x * stride];                // model: shared
  __syncthreads();                                // model: barrier
  x = fmaf(x, x, bias);                           // model: fp32
  x *= 0.5;                                       // model: fp64
  x += history[i % depth];                        // model: spill
  data[i] = x;                                    // model: store
}
"""
