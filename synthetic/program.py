"""The code of a modelled kernel, and the counters that the profiler keeps for each instruction of it."""

import functools
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from .counters import STALL_REASONS
from .cubin import EXIT, Function, Instruction, build_module, mov
from .kernel import Kernel, Operation, Source
from .launch import mangle
from .metrics import Metric
from .model import Execution
from .module import Module

_CYCLES_PER_SAMPLE = 4096
_PTX: dict[Operation, tuple[str, ...]] = {
    "index": ("mov.u32 \t%r1, %ctaid.x;", "mad.lo.s32 \t%r4, %r1, %r2, %r3;"),
    "load": ("ld.global.f32 \t%f1, [%rd2];", "ld.global.f32 \t%f2, [%rd2+128];"),
    "shared": ("ld.shared.v2.f32 \t{%f3, %f4}, [%r5];",),
    "barrier": ("bar.sync \t0;",),
    "fp32": ("fma.rn.f32 \t%f5, %f1, %f3, %f5;", "fma.rn.f32 \t%f6, %f2, %f4, %f6;"),
    "fp64": ("fma.rn.f64 \t%fd2, %fd1, %fd3, %fd2;",),
    "spill": ("st.local.f32 \t[%rd4], %f5;", "ld.local.f32 \t%f5, [%rd4];"),
    "store": ("st.global.f32 \t[%rd3], %f5;",),
}


@dataclass(frozen=True)
class Program:
    module: Module
    pcs: Mapping[Operation, tuple[int, ...]]


def program_of(run: Execution) -> Program:
    """Launches that differ only in their amounts of work have the same code."""
    kernel: Kernel = run.kernel
    operations = tuple(operation for operation, work in run.work.items() if work.instructions)
    traits = f"{kernel.coalescing} {kernel.bank_conflicts} {kernel.loads_in_flight} {kernel.source_file.text}"
    variant = zlib.crc32(traits.encode())
    return _compile(
        kernel.name, kernel.source_file, operations, kernel.registers, variant, run.device.compute_capability
    )


@functools.cache
def _compile(
    name: str,
    source: Source,
    operations: tuple[Operation, ...],
    registers: int,
    variant: int,
    capability: tuple[int, int],
) -> Program:
    # The machine code only has to be valid, and to change when the kernel does.
    code = mov(registers - 1, variant)
    listing = [(operation, ptx) for operation in operations for ptx in _PTX[operation]]
    instructions = [
        Instruction(source.line_of(operation), source.path, ptx, code) for operation, ptx in listing
    ]
    instructions.append(Instruction(len(source.text.splitlines()), source.path, "ret;", EXIT))

    function = Function(mangle(name), instructions, 0x7F00_0000_0000 + (zlib.crc32(name.encode()) << 8))
    placed = list(zip(function.pcs, listing, strict=False))
    pcs = {
        operation: tuple(pc for pc, (owner, _) in placed if owner == operation) for operation in operations
    }
    return Program(build_module([function], {source.path: source.imported_text}, capability), pcs)


def source_counters(run: Execution, program: Program) -> list[Metric]:
    def spread(totals: Mapping[Operation, float]) -> dict[int, int]:
        """Shares each operation's total among its instructions."""
        return {
            pc: round(totals[operation] / len(pcs))
            for operation, pcs in program.pcs.items()
            if operation in totals
            for pc in pcs
        }

    work, cycles = run.work, run.warp_cycles()
    counters = {"inst_executed": spread({operation: part.instructions for operation, part in work.items()})}
    threads = {operation: part.instructions * run.kernel.active_threads for operation, part in work.items()}
    counters["thread_inst_executed"] = counters["thread_inst_executed_true"] = spread(threads)

    accesses: dict[str, tuple[Operation, ...]] = {
        "memory_l2_theoretical_sectors_global": ("load", "store"),
        "memory_l1_wavefronts_shared": ("shared",),
    }
    for name, operations in accesses.items():
        actual = counters[name] = spread({o: work[o].transactions for o in operations})
        ideal = counters[f"{name}_ideal"] = spread({o: work[o].ideal_transactions for o in operations})
        counters[f"derived__{name}_excessive"] = {pc: actual[pc] - ideal[pc] for pc in actual}
    counters["memory_l2_theoretical_sectors_local"] = spread({"spill": work["spill"].transactions})

    # A sample looks at one of the resident warps.
    cycles_per_sample = _CYCLES_PER_SAMPLE * run.active_warps
    samples = {
        f"smsp__pcsamp_warps_issue_stalled_{reason}": spread(
            {o: cycles[o].get(reason, 0) / cycles_per_sample for o in work}
        )
        for reason in STALL_REASONS
    }
    counters["smsp__pcsamp_sample_count"] = {
        pc: sum(s[pc] for s in samples.values()) for pc in counters["inst_executed"]
    }
    return [
        Metric(name, sum(by_pc.values()), list(by_pc.values()), list(by_pc))
        for name, by_pc in (counters | samples).items()
    ]
