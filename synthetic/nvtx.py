"""The NVTX ranges that are open at a launch."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from . import wire

DEFAULT_DOMAIN = "<default domain>"

PayloadType = Literal["uint64", "int64", "double", "uint32", "int32", "float", "json"]
_PAYLOAD_TYPES: tuple[PayloadType, ...] = ("uint64", "int64", "double", "uint32", "int32", "float", "json")
_ASCII_MESSAGE, _REGISTERED_MESSAGE = 1, 3
_CATEGORY_NAMES = 1


@dataclass(frozen=True)
class NvtxRange:
    """A range has attributes if any field after its name is set."""

    name: str
    category: int | None = None
    color: int | None = None  # ARGB
    payload: int | float | str | None = None
    payload_type: PayloadType | None = None  # by default int64, double or json, as the payload suggests
    message: str | int | None = None  # by default the name; a number refers to `NvtxDomain.strings`

    def encode_attributes(self) -> bytes | None:
        if (self.category, self.color, self.payload, self.message) == (None, None, None, None):
            return None
        color = wire.integer(1, self.color is not None) + wire.integer(2, self.color)
        return (
            wire.integer(1, 3)
            + wire.integer(2, self.category or 0)
            + wire.message(3, color)
            + wire.message(4, self._encode_payload())
            + wire.message(5, self._encode_message())
        )

    def _encode_message(self) -> bytes:
        if isinstance(self.message, int):
            return wire.integer(1, _REGISTERED_MESSAGE) + wire.integer(3, self.message)
        text = self.name if self.message is None else self.message
        return wire.integer(1, _ASCII_MESSAGE) + wire.text(2, text)

    def _encode_payload(self) -> bytes:
        if self.payload is None:
            return wire.integer(1, 0)
        usual: dict[type, PayloadType] = {int: "int64", float: "double", str: "json"}
        kind = self.payload_type or usual[type(self.payload)]
        number = _PAYLOAD_TYPES.index(kind) + 1
        if isinstance(self.payload, str):
            value = wire.text(number + 1, self.payload)
        elif kind == "double":
            value = wire.float64(number + 1, self.payload)
        elif kind == "float":
            value = wire.float32(number + 1, self.payload)
        else:
            value = wire.integer(number + 1, int(self.payload))
        return wire.integer(1, number) + value


@dataclass(frozen=True)
class NvtxDomain:
    push_pop: Sequence[NvtxRange | str] = ()  # outermost first
    start_end: Sequence[NvtxRange | str] = ()
    name: str = DEFAULT_DOMAIN
    id: int | None = None  # by default 0 for the default domain, else its position from 1
    strings: Mapping[int, str] = field(default_factory=dict)  # registered strings
    categories: Mapping[int, str] = field(default_factory=dict)

    def encode_info(self, domain_id: int) -> bytes:
        categories = wire.integer(1, _CATEGORY_NAMES) + wire.messages(2, _numbered(self.categories))
        return (
            wire.integer(1, domain_id)
            + wire.text(2, self.name)
            + wire.messages(3, _numbered(self.strings))
            + wire.message(4, categories if self.categories else None)
        )

    def encode_push_pop(self, domain_id: int) -> bytes:
        stack = (
            wire.text(1, r.name) + wire.message(2, r.encode_attributes()) for r in _ranges(self.push_pop)
        )
        return wire.integer(1, domain_id) + wire.messages(3, stack)

    def encode_start_end(self, domain_id: int) -> bytes:
        ranges = (
            wire.integer(1, range_id) + wire.text(2, r.name) + wire.message(3, r.encode_attributes())
            for range_id, r in enumerate(_ranges(self.start_end), 1)
        )
        return wire.integer(1, domain_id) + wire.messages(3, ranges)


def _ranges(ranges: Iterable[NvtxRange | str]) -> list[NvtxRange]:
    return [NvtxRange(r) if isinstance(r, str) else r for r in ranges]


def _numbered(names: Mapping[int, str]) -> list[bytes]:
    return [wire.integer(1, number) + wire.text(2, name) for number, name in names.items()]


def _id_of(domain: NvtxDomain, position: int) -> int:
    if domain.id is not None:
        return domain.id
    return 0 if domain.name == DEFAULT_DOMAIN else position


def encode_state(state: str | Sequence[NvtxDomain], thread_id: int) -> bytes | None:
    """A string such as "step/forward" is a push/pop stack in the default domain."""
    if not state:
        return None
    listed = [NvtxDomain(state.split("/"))] if isinstance(state, str) else state
    domains = {_id_of(domain, position): domain for position, domain in enumerate(listed, 1)}
    stacks = [domain.encode_push_pop(i) for i, domain in domains.items() if domain.push_pop]
    return (
        wire.messages(1, (domain.encode_info(i) for i, domain in domains.items()))
        + wire.message(2, wire.integer(1, thread_id) + wire.messages(2, stacks))
        + wire.messages(3, (domain.encode_start_end(i) for i, domain in domains.items() if domain.start_end))
        + wire.integer(4, next((i for i, domain in domains.items() if domain.name == DEFAULT_DOMAIN), 0))
    )
