"""Keeps a folder of Parquet files in step with a database.

VIEW/run_id=N/part.parquet    a view's rows of one run
VIEW/part.parquet             a view that all runs share
_profdb/N                     which run N is, and a fingerprint of it; written once its files are complete

What `rm` removes from the database stays, unless the export prunes; archive.py sees to that.
"""

import fcntl
import filecmp
import hashlib
import shutil
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from .. import _core
from ..errors import InvalidArgumentError
from . import archive
from .parquet import read_rows, write_rows, write_table
from .views import View, public_views

_THINNED = "SELECT 1 FROM reports JOIN diagnostics USING (report_id) WHERE run_id = ? AND code = 'thinned'"
_FILE = "part.parquet"
_NO_RUN = 0
# Endings of a run's mark.
_REMOVED, _WITH_OLD_INSTANCES = " removed", " with old instances"


class Summary(NamedTuple):
    written: int
    unchanged: int
    removed: int
    kept: int


def export(database_path: str, folder: Path, scratch: Path, *, prune: bool) -> Summary:
    database = _core.Database.open(database_path, False)
    state = folder / "_profdb"
    if folder.exists() and any(folder.iterdir()) and not state.is_dir():
        raise InvalidArgumentError(f"{folder}: holds other files; export into a new or empty folder")
    state.mkdir(parents=True, exist_ok=True)
    with (state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for killed in state.glob("*.part"):
            killed.unlink()
        return _Dataset(database, folder, state, scratch, prune).update()


class _Dataset:
    def __init__(
        self, database: _core.Database, folder: Path, state: Path, scratch: Path, prune: bool
    ) -> None:
        self._database = database
        self._folder = folder
        self._state = state
        self._scratch = scratch
        self._prune = prune
        views = public_views(database)
        self._by_run = [view for view in views if view.run_condition]
        self._shared = [view for view in views if not view.run_condition]

    def update(self) -> Summary:
        uids = {run: uid.hex().upper() for run, uid in self._database.run_uids().items()}
        exported = {int(path.name): path.read_text() for path in self._state.glob("[0-9]*")}
        self._require_same_database(uids, exported)

        # In this order, an id has one meaning at every moment.
        removed = exported.keys() - uids.keys()
        for run in removed:
            if self._prune:
                self._delete_run(run)
            elif not exported[run].endswith(_REMOVED):
                archive.renumber_results(run, self._files_of(run), self._scratch)
                self._set_mark(run, exported[run] + _REMOVED)
        self._update_shared(exported.keys())
        written = sum(self._update_run(run, uid, exported.get(run)) for run, uid in uids.items())
        for view in self._by_run:
            self._keep_readable(view)
        deleted = len(removed) if self._prune else 0
        return Summary(written, len(uids) - written, deleted, len(removed) - deleted)

    def _delete_run(self, run: int) -> None:
        for view in self._by_run:
            _remove(self._partition(view, run))
        (self._state / str(run)).unlink()

    def _files_of(self, run: int) -> list[Path]:
        return [file for view in self._by_run for file in self._partition(view, run).glob(_FILE)]

    def _update_shared(self, exported: Set[int]) -> None:
        files = {view.name: self._folder / view.name / _FILE for view in self._shared}
        fresh = {view.name: read_rows(self._database, view) for view in self._shared}
        # Asked afterwards, so that it has every run whose rows are missing from those.
        removed = {run for run in exported if not self._has_run(run)} if not self._prune else set()
        if removed:
            users = (file for run in removed for file in self._files_of(run))
            fresh = archive.with_shared_rows(fresh, files, users, self._scratch)
        for name, table in fresh.items():
            write_table(table, self._scratch)
            self._install(files[name])

    def _has_run(self, run: int) -> bool:
        return bool(self._database.query("SELECT 1 FROM runs WHERE run_id = ?", {"1": run})[1])

    def _require_same_database(self, uids: dict[int, str], exported: dict[int, str]) -> None:
        """A database never gives a run's id to another, and remembers the highest that it has given."""
        highest = self._database.highest_run_id()
        for run, mark in exported.items():
            if run > highest or not mark.startswith(uids.get(run, "")):
                raise InvalidArgumentError(
                    f"{self._folder}: was exported from another database; give each a folder of its own"
                )

    def _update_run(self, run: int, uid: str, old_mark: str | None) -> bool:
        # Taken first: if the run changes while it is being written, the next export writes it again.
        mark = f"{uid} {self._fingerprint(run)}"
        if mark == old_mark or (mark + _WITH_OLD_INSTANCES == old_mark and not self._prune):
            return False
        self._set_mark(run, f"{uid} incomplete")
        for view in self._by_run:
            file = self._partition(view, run) / _FILE
            has_rows = write_rows(self._database, view, run, self._scratch) > 0
            # Asked after reading, as `rm` may be at work.
            if not self._prune and not self._has_run(run):
                return False
            if (
                view.name == "metric_instances"
                and not self._prune
                and file.exists()
                and self._is_thinned(run)
            ):
                archive.add_old_instances(file, self._scratch)
                has_rows, mark = True, mark + _WITH_OLD_INSTANCES
            if has_rows:
                self._install(file)
            else:
                _remove(file.parent)
        self._set_mark(run, mark)
        return True

    def _is_thinned(self, run: int) -> bool:
        return bool(self._database.query(_THINNED, {"1": run})[1])

    def _fingerprint(self, run: int) -> str:
        return hashlib.sha256(f"{self._by_run} {self._database.fingerprint(run)}".encode()).hexdigest()

    def _set_mark(self, run: int, mark: str) -> None:
        self._scratch.write_text(mark)
        self._scratch.replace(self._state / str(run))

    def _keep_readable(self, view: View) -> None:
        """Engines refuse a folder without files, so a view without rows has an empty one for its columns."""
        placeholder = self._partition(view, _NO_RUN)
        if any(path != placeholder for path in placeholder.parent.glob("run_id=*")):
            _remove(placeholder)
        else:
            write_rows(self._database, view, _NO_RUN, self._scratch)
            self._install(placeholder / _FILE)

    def _install(self, file: Path) -> None:
        """Readers see the old file or the new one. An equal file keeps its time, for rsync and the like."""
        if not (file.exists() and filecmp.cmp(self._scratch, file, shallow=False)):
            file.parent.mkdir(parents=True, exist_ok=True)
            self._scratch.replace(file)
        self._scratch.unlink(missing_ok=True)

    def _partition(self, view: View, run: int) -> Path:
        return self._folder / view.name / f"run_id={run}"


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
