"""Writes one Parquet file, a batch at a time."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from .. import _core
from .views import Type, View

_TYPES = {
    "INTEGER": pyarrow.int64(),
    "REAL": pyarrow.float64(),
    "TEXT": pyarrow.string(),
    "BLOB": pyarrow.binary(),
}


@contextlib.contextmanager
def open_writer(path: Path, schema: Any) -> Iterator[Any]:
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        yield writer


def write_table(table: Any, path: Path) -> None:
    with open_writer(path, table.schema) as writer:
        writer.write_table(table)


def write_rows(database: _core.Database, view: View, run: int, path: Path) -> int:
    """Writes the rows of one run, and returns how many batches they took."""
    with open_writer(path, _schema(view)) as writer:
        return _scan(database, view, run, writer.write_table)


def read_rows(database: _core.Database, view: View) -> Any:
    """All of a shared view, as a table."""
    tables = [_schema(view).empty_table()]
    _scan(database, view, None, tables.append)
    return pyarrow.concat_tables(tables)


def _schema(view: View) -> Any:
    return pyarrow.schema([(column.name, _TYPES[column.type]) for column in view.columns])


def _scan(database: _core.Database, view: View, run: int | None, take: Callable[[Any], object]) -> int:
    batches = 0

    def convert(batch: list[list[Any]]) -> None:
        nonlocal batches
        arrays = [_array(values, column.type) for values, column in zip(batch, view.columns, strict=True)]
        take(pyarrow.table(arrays, schema=_schema(view)))
        batches += 1

    _core.scan(database, view.select(), run, convert)
    return batches


def _array(values: list[Any], type: Type) -> Any:
    if type != "TEXT":
        return pyarrow.array(values, _TYPES[type])
    try:
        return pyarrow.array(values, pyarrow.binary()).cast(pyarrow.string())
    except pyarrow.ArrowInvalid:  # Parquet's text must be UTF-8, and a program's names need not be
        return pyarrow.array(
            [v if v is None else v.decode(errors="replace") for v in values], pyarrow.string()
        )
