"""Writes synthetic Nsight Compute reports, for tests, benchmarks and the demo. Nothing in them is measured.

Say exactly what a report holds:

    write_report("a.ncu-rep", [Launch("gemm", {"launch__registers_per_thread": 64}, duration_ns=1e6)])
    write_report("b.ncu-rep", [Launch("k", [Metric("inst_executed", 3, [1, 2], [0x100, 0x110])], nvtx="a/b")])

For bulk, give a generator of launches that share an `EncodedMetrics`.
"""

from .device import Device
from .launch import Frame, Launch, Process, mangle
from .metrics import EncodedMetrics, Float32, Metric, Uint32
from .module import Module, Relocation
from .nvtx import NvtxDomain, NvtxRange
from .report import Report, Settings, write_report
from .rule_results import FocusMetric, RuleMessage, RuleResult, RuleTable, SourceMarker
from .sections import Section

__all__ = [
    "Device",
    "EncodedMetrics",
    "Float32",
    "FocusMetric",
    "Frame",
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
    "SourceMarker",
    "Uint32",
    "mangle",
    "write_report",
]
