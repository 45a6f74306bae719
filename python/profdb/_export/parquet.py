"""Writes one Parquet file, a batch at a time."""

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


def write_rows(database: _core.Database, view: View, run: int | None, path: Path) -> int:
    """Writes the rows of one run, or all of a shared view, and returns how many batches they took."""
    schema = pyarrow.schema([(column.name, _TYPES[column.type]) for column in view.columns])
    batches = 0
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:

        def write(batch: list[list[Any]]) -> None:
            nonlocal batches
            arrays = [_array(values, column.type) for values, column in zip(batch, view.columns, strict=True)]
            writer.write_table(pyarrow.table(arrays, schema=schema))
            batches += 1

        _core.scan(database, view.select(), run, write)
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
