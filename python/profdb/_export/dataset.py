"""Keeps a folder of Parquet files in step with a database.

VIEW/run_id=N/part.parquet    a view's rows of one run
VIEW/part.parquet             a view that all runs share
_profdb/N                     which run N is, and a fingerprint of it; written once its files are complete
"""

import fcntl
import filecmp
import hashlib
import shutil
from pathlib import Path
from typing import NamedTuple

from .. import _core
from ..errors import InvalidArgumentError
from .parquet import write_rows
from .views import View, public_views

# Between them, these change whenever a run's rows in any view do: when it is joined, tagged, recorded into or
# thinned, or when rules run. They spare reading its values.
_ACTIONS = "_reports r JOIN _actions a USING (report_id)"
_FINGERPRINTS = [
    "SELECT * FROM _runs LEFT JOIN _run_tags USING (run_id) WHERE run_id = ?1",
    """SELECT *, (SELECT max(idx) FROM _events e WHERE e.report_id = r.report_id)
       FROM _reports r LEFT JOIN _diagnostics USING (report_id) WHERE run_id = ?1""",
    f"""SELECT a.*, EXISTS (SELECT 1 FROM _instances i WHERE i.value_set_id = a.value_set_id)
        FROM {_ACTIONS} WHERE run_id = ?1""",
    f"""SELECT x.*, version, f.* FROM {_ACTIONS} JOIN _rule_results x USING (action_id)
        JOIN _rules USING (rule_id) LEFT JOIN _findings f USING (result_id) WHERE run_id = ?1""",
]
_NO_RUN = 0


class Summary(NamedTuple):
    written: int
    unchanged: int
    removed: int


def export(database_path: str, folder: Path) -> Summary:
    database = _core.Database.open(database_path, False)
    state = folder / "_profdb"
    if folder.exists() and any(folder.iterdir()) and not state.is_dir():
        raise InvalidArgumentError(f"{folder}: holds other files; export into a new or empty folder")
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return _Dataset(database, folder, state).update()


class _Dataset:
    def __init__(self, database: _core.Database, folder: Path, state: Path) -> None:
        self._database = database
        self._folder = folder
        self._state = state
        views = public_views(database)
        self._by_run = [view for view in views if view.run_condition]
        self._shared = [view for view in views if not view.run_condition]

    def update(self) -> Summary:
        uids = dict(self._database.query("SELECT run_id, hex(uid) FROM _runs", {})[1])
        exported = {int(path.name): path.read_text() for path in self._state.glob("[0-9]*")}
        self._require_same_database(uids, exported)

        removed = exported.keys() - uids.keys()
        for run in removed:
            for view in self._by_run:
                _remove(self._partition(view, run))
            (self._state / str(run)).unlink()
        written = sum(self._update_run(run, uid, exported.get(run)) for run, uid in uids.items())
        for view in self._shared:
            self._write(view, None, self._folder / view.name, even_if_empty=True)
        for view in self._by_run:
            self._keep_readable(view)
        return Summary(written, len(uids) - written, len(removed))

    def _require_same_database(self, uids: dict[int, str], exported: dict[int, str]) -> None:
        """A database never gives a run's id to another, and remembers the highest that it has given."""
        _, rows = self._database.query("SELECT total(seq) FROM sqlite_sequence WHERE name = '_runs'", {})
        for run, mark in exported.items():
            if run > rows[0][0] or not mark.startswith(uids.get(run, "")):
                raise InvalidArgumentError(
                    f"{self._folder}: was exported from another database; give each a folder of its own"
                )

    def _update_run(self, run: int, uid: str, old_mark: str | None) -> bool:
        # Taken first: if the run changes while it is being written, the next export writes it again.
        mark = f"{uid} {self._fingerprint(run)}"
        if mark == old_mark:
            return False
        self._set_mark(run, f"{uid} incomplete")
        for view in self._by_run:
            self._write(view, run, self._partition(view, run))
        self._set_mark(run, mark)
        return True

    def _fingerprint(self, run: int) -> str:
        digest = hashlib.sha256(repr(self._by_run).encode())
        for sql in _FINGERPRINTS:
            _core.scan(self._database, sql, run, lambda batch: digest.update(repr(batch).encode()))
        return digest.hexdigest()

    def _set_mark(self, run: int, mark: str) -> None:
        scratch = self._state / "scratch"
        scratch.write_text(mark)
        scratch.replace(self._state / str(run))

    def _keep_readable(self, view: View) -> None:
        """Engines refuse a folder without files, so a view without rows has an empty one for its columns."""
        placeholder = self._partition(view, _NO_RUN)
        if any(path != placeholder for path in placeholder.parent.glob("run_id=*")):
            _remove(placeholder)
        else:
            self._write(view, _NO_RUN, placeholder, even_if_empty=True)

    def _write(self, view: View, run: int | None, folder: Path, even_if_empty: bool = False) -> None:
        """Readers see the old file or the new one. An equal file keeps its time, for rsync and the like."""
        scratch, target = self._state / "scratch", folder / "part.parquet"
        if not write_rows(self._database, view, run, scratch) and not even_if_empty:
            _remove(folder)
        elif not (target.exists() and filecmp.cmp(scratch, target, shallow=False)):
            folder.mkdir(parents=True, exist_ok=True)
            scratch.replace(target)
        scratch.unlink(missing_ok=True)

    def _partition(self, view: View, run: int) -> Path:
        return self._folder / view.name / f"run_id={run}"


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
