"""The arguments of IFrontend.generate_table(), checked and reduced to what a database keeps."""

from collections.abc import Iterable, Mapping
from typing import Any

Entry = int | float | str


def plain_table(
    header: Iterable[str], data: Iterable[Iterable[Any]], config: Mapping[str, Any] | None
) -> tuple[str, str, list[str], list[list[Entry]]]:
    """Title, description, columns and rows.

    Rows come in the order that `config` asks for. Its styles, widths and tooltips are dropped.
    """
    config = config or {}
    columns = list(header)
    rows = [[_plain(entry) for entry in row] for row in data]
    for row in rows:
        if len(row) != len(columns):
            raise ValueError(f"a row has {len(row)} entries, but the header has {len(columns)}")
    for index, name in enumerate(columns):
        if len({isinstance(row[index], str) for row in rows}) > 1:
            raise TypeError(f"the column {name!r} mixes numbers and text")

    if order := config.get("sort_by"):
        column = order["column"]
        index = column if isinstance(column, int) else columns.index(column)
        rows.sort(key=lambda row: row[index], reverse=order.get("order") == "descending")
    return config.get("title") or "", config.get("description") or "", columns, rows


def _plain(entry: Any) -> Entry:
    if isinstance(entry, int):
        return int(entry) if -(2**63) <= entry < 2**63 else float(entry)
    return entry if isinstance(entry, float) else str(entry)
