"""A database file: its runs and reports, ingest, and SQL."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal, NamedTuple, SupportsFloat

from . import _core
from ._rows import Rows
from ._run_fields import run_fields
from ._verbs import AllVerbs
from ._verbs.base import AnyPath as AnyPath
from ._verbs.base import path_texts
from .errors import BadInputError, InvalidArgumentError

if TYPE_CHECKING:
    import pandas

SqlValue = str | bytes | SupportsFloat | None
Parameters = Mapping[str, SqlValue] | Sequence[SqlValue]


class Run(NamedTuple):
    run_id: int
    name: str
    commit_id: str | None
    branch: str | None
    time: str  # in UTC: "2025-03-04T22:20:08Z"
    tags: dict[str, str]


class Report(NamedTuple):
    report_id: int
    run_id: int
    path: str
    format: str
    tool_version: str | None


class IngestResult(NamedTuple):
    """What became of one file."""

    path: str
    status: Literal["stored", "skipped", "failed"]
    report_id: int | None  # the new report, or the one that already held this content
    run: str | None  # the name of that report's run
    actions: int
    events: int
    error: str | None
    warnings: tuple[str, ...]


class Database(AllVerbs):
    """See `profdb.open`. Threads may share one, and other processes may use the file meanwhile."""

    def runs(self) -> list[Run]:
        """All runs, the oldest first."""
        return [Run(*row) for row in self._read().runs()]

    def reports(self, run: Run | str | int | None = None) -> list[Report]:
        """All reports, or those of one run. As on the command line, that is a name, an id or "latest"."""
        name = run.name if isinstance(run, Run) else run
        return [Report(*row) for row in self._read().reports(None if name is None else str(name))]

    def report(self, report_id: Report | int) -> _core.IContext:
        """A report, as `ncu_report.load_report` would give it. Nothing is read until it is asked for."""
        return self._read().report(report_id.report_id if isinstance(report_id, Report) else report_id)

    def action(self, action_id: int) -> _core.IAction:
        """The action that has this id in the SQL views."""
        return self._read().action(action_id)

    def query(self, sql: str, parameters: Parameters = ()) -> Rows:
        """Runs read-only SQL, or a named query. Give a sequence for `?`, and a mapping for `:name`."""
        if isinstance(parameters, str | bytes):
            raise TypeError("parameters must be a sequence or mapping of values, such as [value]")
        if not isinstance(parameters, Mapping):
            parameters = {str(position): value for position, value in enumerate(parameters, 1)}
        return Rows(*self._read().query(sql, dict(parameters)))

    def dataframe(self, sql: str, parameters: Parameters = ()) -> "pandas.DataFrame":
        """Like `query`, for those who have pandas."""
        import pandas

        rows = self.query(sql, parameters)
        frame: pandas.DataFrame = pandas.DataFrame(list(map(tuple, rows)), columns=list(rows.columns))
        return frame

    def ingest(
        self,
        paths: AnyPath | Iterable[AnyPath],
        *,
        run: str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        time: str | date | None = None,
        tags: Mapping[str, str] | None = None,
        partial: bool = False,
        decimal: Literal["point", "comma"] | None = None,
        rank: int | None = None,
        rank_pattern: str | None = None,
        device: str | None = None,
        check: bool = True,
    ) -> list[IngestResult]:
        """Stores files, or folders searched for them, as `profdb ingest` does.

        A bad file does not stop the others. Afterwards it raises BadInputError, unless `check` is false.
        """
        if decimal not in (None, "point", "comma"):
            raise InvalidArgumentError(f"`decimal` is 'point' or 'comma', not {decimal!r}")
        fields = run_fields(run, commit, branch, time, tags)
        reading = partial, decimal, None if rank is None else operator.index(rank), rank_pattern or ""
        rows = self._write(create=True).ingest(path_texts(paths), *fields, *reading, device or "")
        results = [IngestResult(*row) for row in rows]
        errors = [result.error for result in results if result.error]
        if check and errors:
            raise BadInputError("\n".join(errors))
        return results

    @property
    def statement_count(self) -> int:
        """How many statements the objects have run since the last `ingest` or `close`."""
        return self._read().statement_count()

    def close(self) -> None:
        """Lets go of the file. Objects that were handed out keep it open for themselves."""
        self._reader = None

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"profdb.open({str(self.path)!r})"


def default_path() -> str:
    return os.environ.get("PROFDB_DB") or "profdb.sqlite"


def database_file(database: Database | AnyPath | None) -> str:
    """Where a program's own measurements go."""
    if isinstance(database, Database):
        return str(database.path)
    return os.fsdecode(default_path() if database is None else database)


def open(path: AnyPath | None = None) -> Database:
    """Opens a database: by default $PROFDB_DB, else profdb.sqlite.

    Only `ingest`, `merge` and `tune` create a missing one. Reading it before that raises NotFoundError, so a
    mistyped path never looks like an empty history.
    """
    return Database(default_path() if path is None else path)
