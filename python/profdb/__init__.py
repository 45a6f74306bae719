"""A profiling database for Nsight Compute runs.

database = profdb.open("profdb.sqlite")
database.ingest("gemm.ncu-rep", run="nightly")
for name, duration_ns in database.query("SELECT name, duration_ns FROM actions"):
    print(name, duration_ns)
"""

from . import ncu_report
from ._core import version as __version__
from ._rows import Row, Rows
from .database import Database, IngestResult, Report, Run, open
from .errors import BadInputError, Error, InvalidArgumentError, NotFoundError, OutOfRangeError, StorageError

__all__ = [
    "BadInputError",
    "Database",
    "Error",
    "IngestResult",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfRangeError",
    "Report",
    "Row",
    "Rows",
    "Run",
    "StorageError",
    "__version__",
    "ncu_report",
    "open",
]
