"""Modules: the code that a process loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from . import wire


@dataclass(frozen=True)
class Relocation:
    """Where the driver put a function."""

    name: str
    address: int
    symbol_index: int | None = None

    def encode(self) -> bytes:
        return wire.text(1, self.name) + wire.integer(2, self.address) + wire.integer(3, self.symbol_index)


@dataclass(frozen=True, eq=False)
class Module:
    """Written before the first launch that uses it.

    A second object with the same reference and no cubin adds relocations, as the profiler does when the
    driver loads functions lazily.
    """

    reference: int = 1
    cubin: bytes | None = None
    relocations: Sequence[Relocation] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # imported source: path to text
    compute_capability: tuple[int, int] = (8, 6)

    def encode(self) -> bytes:
        major, minor = self.compute_capability
        files = (wire.text(1, path) + wire.text(2, text) for path, text in self.files.items())
        return (
            wire.integer(1, self.reference)
            + wire.message(4, self.cubin)
            + wire.integer(5, major)
            + wire.integer(6, major << 16 | minor)
            + wire.integer(7, 0)
            + wire.message(8, wire.messages(1, files) or None)
            + wire.message(9, wire.messages(1, (r.encode() for r in self.relocations)) or None)
        )
