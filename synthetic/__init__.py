"""Writes synthetic Nsight Compute reports, for tests, benchmarks and the demo. Nothing in them is measured.

Say exactly what a report holds:

    write_report("a.ncu-rep", [Launch("gemm", {"launch__registers_per_thread": 64}, duration_ns=1e6)])
    write_report("b.ncu-rep", [Launch("k", [Metric("inst_executed", 3, [1, 2], [0x100, 0x110])], nvtx="a/b")])

For bulk, give a generator of launches that share an `EncodedMetrics`.

Or describe a kernel, and let a small model derive consistent metrics, code and source lines from that:

    write_report("c.ncu-rep", [profile(Kernel("scan", registers=168, spill_bytes=1e8), nvtx="step")])

`python3 -m synthetic FOLDER` writes the demo's history.
"""

from .cubin import Function, Instruction, build_cubin, build_module
from .demo import demo_report, write_demo
from .device import Device
from .kernel import Kernel, Source
from .launch import Frame, Launch, Process, mangle
from .metrics import EncodedMetrics, Float32, Metric, Uint32
from .module import Module, Relocation
from .nvtx import NvtxDomain, NvtxRange
from .profiler import profile
from .report import Report, Settings, write_report
from .rule_results import FocusMetric, RuleMessage, RuleResult, RuleTable, SourceMarker
from .sections import Section

__all__ = [
    "Device",
    "EncodedMetrics",
    "Float32",
    "FocusMetric",
    "Frame",
    "Function",
    "Instruction",
    "Kernel",
    "Launch",
    "Metric",
    "Module",
    "NvtxDomain",
    "NvtxRange",
    "Process",
    "Relocation",
    "Report",
    "RuleMessage",
    "RuleResult",
    "RuleTable",
    "Section",
    "Settings",
    "Source",
    "SourceMarker",
    "Uint32",
    "build_cubin",
    "build_module",
    "demo_report",
    "mangle",
    "profile",
    "write_demo",
    "write_report",
]
