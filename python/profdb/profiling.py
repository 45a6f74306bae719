"""Statistics of timings that the caller has measured, by batch, program and executable."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import overload

from . import _core
from ._core import ProfilingStatistics
from ._run_fields import run_fields
from ._verbs.base import AnyPath
from .database import Database, database_file
from .errors import InvalidArgumentError


class ProfilingBatchStatType(Enum):
    """A batch is the programs that are submitted together."""

    EXECUTION_TIME = 0  # the time that its programs spent running
    TASK_OVERHEAD = 1  # the rest of its total time: queueing, set-up, teardown and signalling
    TOTAL_TIME = 2  # from its submission to its completion


class ProfilingProgramStatType(Enum):
    EXECUTION_TIME = 0  # from the program's first instruction to its last
    SETUP_TIME = 1  # before that: loading its code and parameters
    TEARDOWN_TIME = 2  # after that: writing back results, and releasing resources


@dataclass(frozen=True)
class Executable:
    """A binary, known by its name."""

    name: str


@dataclass(frozen=True)
class Program:
    """One configured launch of an executable."""

    name: str
    executable: Executable


def _bad_arguments(arguments: tuple[object, ...], subjects: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"expected a ProfilingBatchStatType, or {subjects} and a ProfilingProgramStatType, not {arguments!r}"
    )


class ProfilingContext:
    """Samples accumulate until `reset`. An unknown type, program or executable is an invalid argument."""

    def __init__(self) -> None:
        self._context = _core.ProfilingContext()

    @classmethod
    def Create(cls) -> "ProfilingContext":
        """The same as `ProfilingContext()`. This and `getStatistics` are the names in NVIDIA's cuPVA."""
        return cls()

    @overload
    def add_sample(self, type: ProfilingBatchStatType, ns: int, /) -> None: ...
    @overload
    def add_sample(self, program: Program, type: ProfilingProgramStatType, ns: int, /) -> None: ...
    def add_sample(self, *arguments: object) -> None:
        """A program's sample also counts for its executable. Both are known from then on."""
        match arguments:
            case (ProfilingBatchStatType() as kind, ns):
                self._context.add_batch_sample(kind.value, ns)
            case (Program(name, Executable(executable)), ProfilingProgramStatType() as kind, ns):
                self._context.add_program_sample(name, executable, kind.value, ns)
            case _:
                raise _bad_arguments(arguments[:-1], "a Program of an Executable")

    @overload
    def get_statistics(self, type: ProfilingBatchStatType, /) -> ProfilingStatistics: ...
    @overload
    def get_statistics(
        self, subject: Program | Executable, type: ProfilingProgramStatType, /
    ) -> ProfilingStatistics: ...
    def get_statistics(self, *arguments: object) -> ProfilingStatistics:
        """A copy, which later samples do not change."""
        match arguments:
            case (ProfilingBatchStatType() as batch_kind,):
                return self._context.batch_statistics(batch_kind.value)
            case (Program(name, Executable(executable)), ProfilingProgramStatType() as kind):
                return self._context.program_statistics(name, executable, kind.value)
            case (Executable(name), ProfilingProgramStatType() as kind):
                return self._context.executable_statistics(name, kind.value)
        raise _bad_arguments(arguments, "a Program or Executable")

    getStatistics = get_statistics

    def reset(self) -> None:
        """Forgets the samples. Programs and executables stay known."""
        self._context.reset()

    def save(
        self,
        database: Database | AnyPath | None = None,
        *,
        run: str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        time: str | date | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> int:
        """Stores every sample as an event of a run, and returns the run's id. `reset` before saving again."""
        return self._context.save(database_file(database), run_fields(run, commit, branch, time, tags))
