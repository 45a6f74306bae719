"""The verbs about a launch or one run, and what they return. Each command's page describes its fields."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .. import _core, _results
from .base import AnyPath, Verbs, path_texts
from .gate import Command, profile_with
from .options import Aliases, Named, RunName, Texts, arguments_of, name_of
from .result import Result, frame_of

if TYPE_CHECKING:
    import pandas


class Diff(Result, _results.Diff):
    """Two launches side by side."""

    @property
    def caveats(self) -> list[str]:
        """Why the two durations are no fair measure of a change to the code."""
        return self.explanation.caveats

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each metric, under its name."""
        frame = frame_of(_results.MetricDiff, self.metrics).set_index("name")
        return frame[["section", "label", "unit", "baseline", "candidate", "change"]]


class Roofline(Result):
    """The operations and memory traffic of a run's launches."""

    @cached_property
    def points(self) -> list[_results.RooflinePoint]:
        return self._rows(_results.RooflinePoint)

    def to_frame(self) -> "pandas.DataFrame":
        """A row a point. `frame.plot.scatter("intensity", "ops_per_second", loglog=True)` draws them."""
        return frame_of(_results.RooflinePoint, self.points).astype({"ops": float, "bytes": float})


class Timeline(Result, _results.Timeline):
    """Where a traced run's time went. `pandas.DataFrame(timeline.devices)` works for each of its lists."""


class Operators(Result):
    """A trace's GPU time by operator and shapes, or by module."""

    @cached_property
    def rows(self) -> list[_results.OperatorTime]:
        return self._rows(_results.OperatorTime)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each, with most time first."""
        return frame_of(_results.OperatorTime, self.rows)


class Tuning(Result, _results.Tuning):
    """One step of tuning a kernel: what it changed, and what to try next."""


class LaunchVerbs(Verbs):
    def tune(
        self,
        step: RunName | Command | None = None,
        *,
        kernel: str | None = None,
        run: str | None = None,
        rules: AnyPath | Iterable[AnyPath] | None = None,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
    ) -> Tuning:
        """Stores a step and says what to try next, as `profdb tune` does.

        `step` is a report's file, a stored run, or a command or function as for `gate`.
        """
        arguments = arguments_of(locals()) | {"step": None, "rules": rules and path_texts(rules)}
        profiles = {}
        if isinstance(step, str | int | os.PathLike | Named):
            arguments["step"] = name_of(step)
        elif step is not None:
            profiles["step"] = profile_with(step)
        stores = bool(profiles) or Path(str(arguments["step"]).partition(":")[0]).is_file()
        database = self._write(create=True) if stores else self._read()
        return Tuning(_core.call(database, "tune", arguments, profiles, False))

    def diff(
        self,
        baseline: RunName,
        candidate: RunName,
        *,
        all: bool = False,
        metric: Texts | None = None,
        source: bool = False,
        sass: bool = False,
    ) -> Diff:
        """Sets any two launches side by side, as `profdb diff` does.

        Each is an `action_id`, a kernel's name, "RUN:KERNEL", or a run or file that has only one kernel.
        """
        return Diff(self._ask("diff", locals()))

    def roofline(self, kernel: str | None = None, *, run: RunName | None = None) -> Roofline:
        """What `profdb roofline` shows: by default, for the newest run that has the kernel."""
        return Roofline(self._ask("roofline", locals()))

    def timeline(
        self,
        run: RunName | None = None,
        *,
        limit: int | None = None,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
    ) -> Timeline:
        """Where a traced run's time went, as `profdb timeline` shows it.

        By default, it is the newest run with a trace, and each list has at most 5 rows; `limit=0` gives all.
        """
        return Timeline(self._ask("timeline", locals()))

    def export_trace(self, output: AnyPath, *, run: RunName | None = None) -> int:
        """Writes a run, by default the latest, for Perfetto's viewer. Returns the number of events."""
        return _core.export_trace(self._read(), os.fsdecode(output), "" if run is None else name_of(run))

    def operators(
        self,
        run: RunName | None = None,
        *,
        by: str | None = None,
        module: str | None = None,
        limit: int | None = None,
    ) -> Operators:
        """What `profdb operators` shows: by default, for the newest run with a trace."""
        return Operators(self._ask("operators", locals()))
