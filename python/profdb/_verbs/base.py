"""What all verbs share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import _core
from .options import arguments_of

AnyPath = str | bytes | os.PathLike[str]


def path_texts(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    """A lone path is a list of one."""
    return list(map(os.fsdecode, [paths] if isinstance(paths, str | bytes | os.PathLike) else paths))


class Verbs:
    """The connections of a `Database`."""

    def __init__(self, path: AnyPath) -> None:
        # Absolute, because the file may be opened again after a change of folder.
        self.path = Path(os.fsdecode(path)).absolute()
        self._reader = _core.Database.open(str(self.path), False) if self.path.exists() else None

    def _read(self) -> _core.Database:
        reader = self._reader
        if reader is None or reader.is_outdated():  # a file in an older format is read through a copy
            reader = self._reader = _core.Database.open(str(self.path), False)
        return reader

    def _write(self, *, create: bool = False) -> _core.Database:
        """A connection for one call, so that other threads can go on reading."""
        if not create and not self.path.exists():
            self._read()  # raises NotFoundError
        writer = _core.Database.open(str(self.path), True)
        self._reader = None  # it would never see a file that was empty, or in an older format, until now
        return writer

    def _ask(self, verb: str, arguments: dict[str, Any]) -> _core.Outcome:
        """`arguments` are a method's `locals()` on entry, under the names of the command's options."""
        return _core.call(self._read(), verb, arguments_of(arguments), {}, False)

    def _change(self, verb: str, arguments: dict[str, Any], *, create: bool = False) -> _core.Outcome:
        return _core.call(self._write(create=create), verb, arguments_of(arguments), {}, True)
