"""What `Database.history` returns. docs/json.md describes each field."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from .base import Result
from .comparison import Subject, record

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Point:
    run: str
    commit: str | None
    time: str  # in UTC: "2025-03-04T22:20:08Z"
    launches: int
    value: float  # the median of those launches


@dataclass(frozen=True)
class Change:
    run: str  # the first one at the new level
    commit: str | None
    before: float
    after: float
    change: float | None  # a fraction; None from a level of zero
    cause: str | None


@dataclass(frozen=True)
class Series(Subject):
    points: list[Point]  # the oldest first
    changes: list[Change]
    unconfirmed: float | None  # how far the newest point is off its level, if it may be a spike


class History(Result):
    """A metric over runs, and the runs at which it changed."""

    @property
    def metric(self) -> str:
        return str(self._data["metric"])

    @property
    def branch(self) -> str | None:
        """The one that is followed."""
        branch: str | None = self._data["branch"]
        return branch

    @property
    def unit(self) -> str:
        return str(self._data["unit"])

    @cached_property
    def series(self) -> list[Series]:
        """One for each kernel and GPU, the largest change first."""
        return [
            record(
                Series,
                series,
                points=[record(Point, point) for point in series["points"]],
                changes=[record(Change, change) for change in series["changes"]],
            )
            for series in self._data["series"]
        ]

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
