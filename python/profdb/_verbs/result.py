"""What all results share. The build writes their fields into `profdb._results`."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_origin, get_type_hints

from .. import _core

if TYPE_CHECKING:
    import pandas

Record = TypeVar("Record")
_types_of: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def from_json(kind: Any, value: Any) -> Any:
    """A field that a record must have, and its JSON lacks, is a TypeError."""
    if isinstance(kind, UnionType):
        return None if value is None else from_json(get_args(kind)[0], value)
    if get_origin(kind) is list:
        items = value if isinstance(value, list) else (value or "").split()
        return [from_json(get_args(kind)[0], item) for item in items]
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: from_json(_types_of(kind)[name], item) for name, item in value.items()})
    return bool(value) if kind is bool else value


def frame_of(kind: Any, records: Iterable[object]) -> "pandas.DataFrame":
    """A number that can be unknown becomes a float, with NaN."""
    import pandas

    numbers = [name for name, of in _types_of(kind).items() if get_args(of) == (float, NoneType)]
    frame: pandas.DataFrame = pandas.DataFrame(map(vars, records), columns=[it.name for it in fields(kind)])
    return frame.astype(dict.fromkeys(numbers, float))


class Result:
    """What a verb found. It prints as the command does in a terminal, and as Markdown in a notebook."""

    def __init__(self, outcome: _core.Outcome) -> None:
        self._outcome = outcome

    def to_dict(self) -> Any:
        """The command's JSON, as Python values."""
        return json.loads(self._outcome.text("json"))

    def to_markdown(self) -> str:
        return self._outcome.text("markdown")

    def __repr__(self) -> str:
        return self._outcome.text("table").rstrip("\n")

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    @cached_property
    def _data(self) -> Any:
        return self.to_dict()

    def _rows(self, kind: type[Record]) -> list[Record]:
        return [from_json(kind, row) for row in self._data]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_types_of(type(self))]

    if not TYPE_CHECKING:  # which would then accept any name

        def __getattr__(self, name: str) -> Any:
            if name not in _types_of(type(self)):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            return vars(self).setdefault(name, from_json(_types_of(type(self))[name], self._data.get(name)))
