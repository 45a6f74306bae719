"""`Database.export_report`."""

import operator
import os
from collections.abc import Iterable
from typing import Any

from .. import _core, _results
from .base import AnyPath, Verbs
from .options import chosen
from .result import Result


class ExportedReport(Result, _results.ExportedReport):
    """The report that was written. `lacks` says what the profiler's own files had, and this one has not."""


class ExportReportVerbs(Verbs):
    def export_report(
        self,
        output: AnyPath,
        *,
        run: str | int | Iterable[Any] | None = None,
        report: int | Iterable[Any] | None = None,
        action: int | Iterable[int] | None = None,
        kernel: str | None = None,
    ) -> ExportedReport:
        """Writes launches as a report that Nsight Compute opens, as `profdb export --format ncu-rep` does.

        Give one or more runs, reports or action ids; by default, it is the latest run.
        """
        runs = [str(one) for one in chosen(run, "name", "run")]
        reports = [operator.index(one) for one in chosen(report, "report_id", "report")]
        actions = [operator.index(one) for one in chosen(action, "action_id", "action")]
        path = os.fsdecode(output)
        return ExportedReport(_core.export_report(self._read(), path, runs, reports, actions, kernel or ""))
