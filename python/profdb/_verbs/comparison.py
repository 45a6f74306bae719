"""What `Database.compare` returns. docs/json.md describes each field."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .base import Result

if TYPE_CHECKING:
    import pandas
    from _typeshed import DataclassInstance

Verdict = Literal["regressed", "improved", "inconclusive", "removed", "added", "unchanged", "cannot_compare"]
Record = TypeVar("Record", bound="DataclassInstance")


def record(kind: type[Record], data: Mapping[str, Any], **converted: object) -> Record:
    """A dataclass from the JSON object that has its fields."""
    return kind(**{field.name: data.get(field.name) for field in fields(kind)} | converted)


@dataclass(frozen=True)
class Subject:
    """One launch variant of a kernel on one model of GPU, or a recorded step."""

    name: str
    label: str  # the name, with whatever tells it from the others in its list
    signature: str
    kind: Literal["kernel", "event"]
    device: str | None
    shape: str | None
    nvtx_path: str | None


@dataclass(frozen=True)
class KernelComparison(Subject):
    """The numbers are those of the metric that decided the verdict, for one launch."""

    verdict: Verdict
    fails_gate: bool
    metric: str
    unit: str
    baseline: float | None
    candidate: float | None
    change: float | None  # a fraction: 0.05 is 5% more
    threshold: float | None  # likewise
    reasons: list[str]
    code_changed: bool | None


@dataclass(frozen=True)
class Total:
    """The verdict on the time that several kernels take together in one run."""

    kind: str  # "run", "variants" or "replaced"
    label: str
    device: str | None
    verdict: Verdict
    fails_gate: bool
    baseline_ns: float
    candidate_ns: float
    change: float | None
    threshold: float | None
    reasons: list[str]


@dataclass(frozen=True)
class GpuTime:
    """The time of all kernels in one run of each side."""

    baseline_ns: float
    candidate_ns: float
    change: float | None
    paired_share: float  # the fraction of it that is in kernels with a partner
    doubtful_share: float


@dataclass(frozen=True)
class Side:
    description: str
    runs: list[str]  # their names, the oldest first


@dataclass(frozen=True)
class Obstacle:
    kind: str  # what `allow` takes
    reason: str


class Comparison(Result):
    """It is true if the build passes. In a test, `assert_passed()` also shows why it does not."""

    @property
    def verdict(self) -> Verdict:
        verdict: Verdict = self._data["verdict"]
        return verdict

    @property
    def fails_gate(self) -> bool:
        """True also where the sides cannot be compared."""
        return bool(self._data["fails_gate"])

    @property
    def passed(self) -> bool:
        """Whether the sides could be compared and nothing fails the gate: the command's exit status 0."""
        return not self.fails_gate

    @property
    def in_doubt(self) -> bool:
        """Whether more runs of the candidate could change `fails_gate`."""
        return bool(self._data["in_doubt"])

    @property
    def gpu_time(self) -> GpuTime:
        return record(GpuTime, self._data["gpu_time"])

    @property
    def totals(self) -> list[Total]:
        return [record(Total, total) for total in self._data["totals"]]

    @property
    def summary(self) -> str:
        return str(self._data["summary"])

    @property
    def baseline(self) -> Side:
        return record(Side, self._data["baseline"])

    @property
    def candidate(self) -> Side:
        return record(Side, self._data["candidate"])

    @property
    def obstacles(self) -> list[Obstacle]:
        """Why the sides cannot be compared."""
        return [record(Obstacle, obstacle) for obstacle in self._data["obstacles"]]

    @property
    def notes(self) -> list[str]:
        return list(self._data["notes"])

    @cached_property
    def kernels(self) -> list[KernelComparison]:
        """By verdict, the regressed first; then the largest change first."""
        return [record(KernelComparison, kernel) for kernel in self._data["kernels"]]

    def assert_passed(self) -> None:
        """Raises AssertionError, with the table and the explanation as its message, unless `passed`."""
        __tracebackhide__ = True  # pytest shows the caller's line instead
        if not self.passed:
            raise AssertionError(f"{self.verdict.replace('_', ' ')} ({self.summary})\n\n{self}")

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each kernel, with its attributes as columns."""
        import pandas

        columns = [field.name for field in fields(KernelComparison)]
        frame: pandas.DataFrame = pandas.DataFrame(map(vars, self.kernels), columns=columns)
        return frame.astype(dict.fromkeys(("baseline", "candidate", "change", "threshold"), float))

    def to_junit(self) -> str:
        return self._printable.other("junit")

    def __bool__(self) -> bool:
        return self.passed
