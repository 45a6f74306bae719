"""Keeps in a dataset what `rm` has removed from the database.

The ids of runs, reports and actions are never used again, but the database may give any other id of a
removed row to a new one. So such an id becomes a negative one, which the database never gives. Each step can
be repeated.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from .parquet import open_writer

# Shared views, by the column that the views of a run refer to them with.
_BY_ID = {
    "kernel_id": ["kernels"],
    "device_id": ["devices"],
    "section_id": ["section_metrics"],
    "schema_id": ["payload_entries", "payload_enum_values"],
}
_BY_NAME = ["metric_names", "metric_descriptions"]

Row = dict[str, Any]


def renumber_results(run: int, files: Iterable[Path], scratch: Path) -> None:
    """For the files of a run that has been removed."""

    def own(id: int) -> int:
        return id if id < 0 else -(run << 32 | id)

    for file in files:
        _renumber(file, {"result_id": own, "finding_id": own}, scratch)


def with_shared_rows(
    fresh: Mapping[str, Any], files: Mapping[str, Path], users: Iterable[Path], scratch: Path
) -> dict[str, Any]:
    """Adds to the fresh tables of the shared views the rows that only their files still have.

    `users` are the files of the removed runs, which are changed to refer to those rows.
    """
    old = {
        view: pyarrow.parquet.read_table(file).to_pylist() if file.exists() else []
        for view, file in files.items()
    }
    kept: dict[str, list[Row]] = defaultdict(list)
    for view in _BY_NAME:
        names = set(fresh[view]["name"].to_pylist())
        kept[view] = [row for row in old[view] if row["name"] not in names]

    changes: dict[str, Callable[[int], int]] = {}
    for column, views in _BY_ID.items():
        now = _grouped(column, {view: fresh[view].to_pylist() for view in views})
        lost = {
            id: rows
            for id, rows in _grouped(column, {view: old[view] for view in views}).items()
            if rows != now.get(id)
        }
        new_ids = {id: id if id < 0 else _id_for(rows) for id, rows in lost.items()}
        for new_id, rows in {new_ids[id]: rows for id, rows in lost.items()}.items():
            for view, row in rows:
                kept[view].append({**row, column: new_id})
        if any(id > 0 for id in lost):
            changes[column] = _replacing(new_ids)
    for file in users if changes else []:
        _renumber(file, changes, scratch)
    return {
        view: pyarrow.concat_tables([table, pyarrow.Table.from_pylist(kept[view], table.schema)])
        if kept[view]
        else table
        for view, table in fresh.items()
    }


def add_old_instances(old: Path, new: Path) -> None:
    """For a thinned run: adds the instances of the launches that have none in the new file."""
    unthinned = pyarrow.parquet.read_table(new)
    with open_writer(new, unthinned.schema) as writer:
        for batch in pyarrow.parquet.ParquetFile(old).iter_batches():
            is_known = pyarrow.compute.is_in(batch["action_id"], unthinned["action_id"].unique())
            writer.write_batch(batch.filter(pyarrow.compute.invert(is_known)))
        writer.write_table(unthinned)


def _grouped(column: str, views: Mapping[str, list[Row]]) -> dict[int, list[tuple[str, Row]]]:
    """By id, and without it."""
    groups = defaultdict(list)
    for view, rows in views.items():
        for row in rows:
            groups[row[column]].append((view, {name: value for name, value in row.items() if name != column}))
    return groups


def _id_for(content: object) -> int:
    return -1 - int.from_bytes(hashlib.sha256(repr(content).encode()).digest()[:6], "big")


def _replacing(new_ids: Mapping[int, int]) -> Callable[[int], int]:
    return lambda id: new_ids.get(id, id)


def _renumber(file: Path, changes: Mapping[str, Callable[[int], int]], scratch: Path) -> None:
    source = pyarrow.parquet.ParquetFile(file)
    columns = [name for name in source.schema_arrow.names if name in changes]
    ids = source.read(columns)
    if all(
        id is None or changes[name](id) == id for name in columns for id in ids[name].unique().to_pylist()
    ):
        return
    with open_writer(scratch, source.schema_arrow) as writer:
        for batch in source.iter_batches():
            arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
            for name in columns:
                arrays[name] = [id if id is None else changes[name](id) for id in arrays[name].to_pylist()]
            writer.write_table(pyarrow.table(arrays, schema=batch.schema))
    scratch.replace(file)
