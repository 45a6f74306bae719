"""The verbs that follow kernels from run to run, and what they return. docs/json.md describes each field."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import _core, _results
from .base import AnyPath, Verbs
from .gate import Command, profile_with
from .options import Aliases, SideName, Texts, arguments_of, side_text
from .result import Result, frame_of

if TYPE_CHECKING:
    import pandas


class Comparison(Result, _results.Comparison):
    """It is true if the build passes. In a test, `assert_passed()` also shows why it does not."""

    @property
    def passed(self) -> bool:
        """Whether the sides could be compared and nothing fails the gate: the command's exit status 0."""
        return not self.fails_gate

    def assert_passed(self) -> None:
        """Raises AssertionError, with the table and the explanation as its message, unless `passed`."""
        __tracebackhide__ = True  # pytest shows the caller's line instead
        if not self.passed:
            raise AssertionError(f"{self.verdict.replace('_', ' ')} ({self.summary})\n\n{self}")

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each kernel, with its attributes as columns."""
        return frame_of(_results.KernelComparison, self.kernels)

    def to_junit(self) -> str:
        return self._outcome.text("junit")

    def __bool__(self) -> bool:
        return self.passed


class GateResult(Comparison, _results.GateResult):
    """The comparison of all the runs that the gate made. `runs` is how often the build was profiled."""


class History(Result, _results.History):
    """A metric over runs, and the runs at which it changed."""

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each point, in the order of time. `change` is NaN except where a new level begins.

        `frame.pivot_table(index="time", columns="label", values="value").plot()` draws every series.
        """
        import pandas

        rows = []
        for series in self.series:
            changes = {change.run: change.change for change in series.changes}
            subject = {"name": series.name, "label": series.label, "device": series.device}
            rows += [subject | vars(point) | {"change": changes.get(point.run)} for point in series.points]
        columns = ["name", "label", "device", "run", "commit", "time", "launches", "value", "change"]
        frame: pandas.DataFrame = pandas.DataFrame(rows, columns=columns)
        frame = frame.astype({"launches": int, "value": float, "change": float})
        frame["time"] = pandas.to_datetime(frame["time"], utc=True)
        return frame.sort_values("time", kind="stable", ignore_index=True)


def _with_sides(variables: dict[str, Any]) -> dict[str, Any]:
    return variables | {
        name: side_text(variables[name]) for name in ("baseline", "candidate") if name in variables
    }


class CompareVerbs(Verbs):
    def compare(
        self,
        baseline: SideName,
        candidate: SideName,
        *,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        by: str | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Comparison:
        """Tells whether a build made a kernel slower, and why, as `profdb compare` does.

        Each side is a run, a branch, a commit or a tag. `threshold` is text, such as "5%". The arguments win
        over the settings file, which is `config`, else profdb.toml in the current folder.
        """
        return Comparison(self._ask("compare", _with_sides(locals())))

    def gate(
        self,
        command: Command,
        *,
        baseline: SideName | None = None,
        against: Command | str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        tags: Mapping[str, str] | None = None,
        device: str | None = None,
        max_runs: int | None = None,
        keep: AnyPath | None = None,
        markdown: AnyPath | None = None,
        junit: AnyPath | None = None,
        html: AnyPath | None = None,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        by: str | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> GateResult:
        """Profiles a build, stores it and compares it, again while in doubt, as `profdb gate` does.

        `command` is a program and its arguments, in which "{}" becomes a path without an extension. Or it is
        a function that takes that path and writes its file there. `against` profiles the baseline's build in
        the same way, or is one string for `sh -c`.
        """
        arguments = arguments_of(_with_sides(locals())) | {"command": None, "against": None}
        arguments["tag"] = arguments.pop("tags")
        profiles = {"command": profile_with(command)}
        if against is not None:
            profiles["against"] = profile_with(["sh", "-c", against] if isinstance(against, str) else against)
        return GateResult(_core.call(self._write(create=True), "gate", arguments, profiles, False))

    def history(
        self,
        kernel: str | None = None,
        *,
        metric: str | None = None,
        branch: str | None = None,
        last: int | None = None,
        points: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        by: str | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> History:
        """A metric over runs, by default every kernel's duration, as `profdb history` shows it.

        With `points`, the result prints a row for each run.
        """
        return History(self._ask("history", locals()))

    def write_report(
        self,
        output: AnyPath,
        *,
        baseline: SideName | None = None,
        candidate: SideName | None = None,
        run: SideName | None = None,
        branch: str | None = None,
        last: int | None = None,
        title: str | None = None,
        metric: Texts | None = None,
        threshold: str | None = None,
        fail_on: Texts | None = None,
        allow: Texts | None = None,
        force: bool = False,
        config: AnyPath | None = None,
        alias: Aliases | None = None,
        group_by_nvtx: bool = False,
        nsys_events: bool = False,
        by: str | None = None,
        nvtx_include: Texts | None = None,
        nvtx_exclude: Texts | None = None,
    ) -> Path:
        """Writes the HTML page of `profdb report`, and returns its path.

        By default it compares the latest run with the one before; `run` gives a page of one run alone.
        """
        self._ask("report", _with_sides(locals()))
        return Path(os.fsdecode(output))
