"""Arguments that several verbs share."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

from ..errors import InvalidArgumentError


@runtime_checkable
class Named(Protocol):
    """A `Run`."""

    @property
    def run_id(self) -> int: ...
    @property
    def name(self) -> str: ...


Texts = str | Iterable[str]  # an option that can be repeated
Aliases = Mapping[str, str] | Texts  # from old names to new ones, or "OLD=NEW" as on the command line
SideName = str | int | Named | os.PathLike[str]  # a run, branch, commit, tag or file
RunName = str | int | Named | os.PathLike[str]  # a name, an id, "latest" or a report's file


def _alias_map(aliases: Aliases) -> dict[str, str]:
    if isinstance(aliases, Mapping):
        return dict(aliases)
    pairs = {}
    for text in [aliases] if isinstance(aliases, str) else aliases:
        old, equals, new = text.partition("=")
        if not equals:
            raise InvalidArgumentError(f"`alias` takes a mapping or OLD=NEW, not {text!r}")
        pairs[old] = new
    return pairs


def name_of(run: RunName) -> str:
    return os.fspath(run) if isinstance(run, os.PathLike) else str(getattr(run, "name", run))


def chosen(given: object, field: str, argument: str) -> list[Any]:
    """Each is a name, an id, or a row such as a `Run`, of which `field` is taken. Empty only for None."""
    if given is None:
        return []
    is_row = field in getattr(given, "_fields", ())
    many = given if isinstance(given, Iterable) and not isinstance(given, str) and not is_row else [given]
    listed = [getattr(one, field, one) for one in many]
    if not listed:
        raise InvalidArgumentError(f"`{argument}` is an empty list")
    return listed


def side_text(side: SideName | None) -> str | None:
    if side is None:
        return None
    return name_of(side) if isinstance(side, str | os.PathLike) else f"run:{name_of(side)}"


def arguments_of(variables: Mapping[str, Any]) -> dict[str, object]:
    """A method's `locals()` on entry, in the form that the extension takes."""
    arguments = {name: value for name, value in variables.items() if name != "self"}
    converters: dict[str, Any] = {
        "alias": _alias_map,
        "run": lambda run: run if isinstance(run, list) else name_of(run),
        "baseline": name_of,
        "candidate": name_of,
        "threshold": str,  # so that a bare number gets the advice to write its percent sign
    }
    for name, convert in converters.items():
        if arguments.get(name) is not None:
            arguments[name] = convert(arguments[name])
    return arguments
