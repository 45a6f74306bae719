"""The result of a query."""

from collections.abc import Iterable
from typing import Any, ClassVar, SupportsIndex


class Row(tuple[Any, ...]):
    """A tuple that also takes a column's name: `row[0]`, `row["name"]` and `dict(row)` all work."""

    __slots__ = ()
    _positions: ClassVar[dict[str, int]] = {}

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        return super().__getitem__(self._positions[key] if isinstance(key, str) else key)

    def keys(self) -> list[str]:
        return list(self._positions)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its class was made for one query, so another process could not import it.
        return tuple, (tuple(self),)


class Rows(list[Row]):
    """A list of rows that knows its `columns`, even when it is empty."""

    def __init__(self, columns: tuple[str, ...], rows: Iterable[tuple[Any, ...]]) -> None:
        positions = {name: columns.index(name) for name in columns}
        super().__init__(map(type("Row", (Row,), {"__slots__": (), "_positions": positions}), rows))
        self.columns = columns

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.columns, list(self))
