"""A profiling database for Nsight Compute runs.

database = profdb.open("profdb.sqlite")
database.ingest("gemm.ncu-rep", run="nightly")
for name, duration_ns in database.query("SELECT name, duration_ns FROM actions"):
    print(name, duration_ns)
"""

from . import ncu_report
from ._core import ProfilingStatistics
from ._core import version as __version__
from ._rows import Row, Rows
from ._verbs.compare import Comparison, GateResult, History
from ._verbs.export_report import ExportedReport
from ._verbs.findings import Findings, RuleRun
from ._verbs.launches import Diff, Operators, Roofline, Timeline, Tuning
from ._verbs.listings import Listing
from ._verbs.upkeep import Check, Merge, Removal
from .database import Database, IngestResult, Report, Run, open
from .errors import BadInputError, Error, InvalidArgumentError, NotFoundError, OutOfRangeError, StorageError
from .profiling import Executable, ProfilingBatchStatType, ProfilingContext, ProfilingProgramStatType, Program
from .tracing import EventTracing, TraceCollection, TraceEvent

__all__ = [
    "BadInputError",
    "Check",
    "Comparison",
    "Database",
    "Diff",
    "Error",
    "EventTracing",
    "Executable",
    "ExportedReport",
    "Findings",
    "GateResult",
    "History",
    "IngestResult",
    "InvalidArgumentError",
    "Listing",
    "Merge",
    "NotFoundError",
    "Operators",
    "OutOfRangeError",
    "ProfilingBatchStatType",
    "ProfilingContext",
    "ProfilingProgramStatType",
    "ProfilingStatistics",
    "Program",
    "Removal",
    "Report",
    "Roofline",
    "Row",
    "Rows",
    "RuleRun",
    "Run",
    "StorageError",
    "Timeline",
    "TraceCollection",
    "TraceEvent",
    "Tuning",
    "__version__",
    "ncu_report",
    "open",
]
