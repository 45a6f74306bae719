"""What rules said about a launch when it was profiled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from . import wire

# In the order of their numbers in the file.
MessageType = Literal["none", "ok", "warning", "error", "optimization"]
SpeedupType = Literal["unknown", "local", "global"]
Severity = Literal["default", "low", "high"]


@dataclass(frozen=True)
class FocusMetric:
    name: str
    value: float
    severity: Severity = "default"
    info: str = ""

    def encode(self, message_id: int) -> bytes:
        return (
            wire.integer(1, message_id)
            + wire.text(2, self.name)
            + wire.float64(3, self.value)
            + wire.integer(4, get_args(Severity).index(self.severity))
            + wire.text(5, self.info)
        )


@dataclass(frozen=True)
class RuleTable:
    title: str
    columns: Mapping[str, Sequence[int] | Sequence[float] | Sequence[str]]
    description: str | None = None

    def encode(self) -> bytes:
        columns = (_encode_column(name, cells) for name, cells in self.columns.items())
        config = wire.text(1, self.title) + wire.text(2, self.description)
        return wire.message(1, config) + wire.messages(2, columns)


def _encode_column(name: str, cells: Sequence[int | float | str]) -> bytes:
    if any(isinstance(cell, str) for cell in cells):
        kind, data = 3, [wire.text(4, str(cell)) for cell in cells]
    elif any(isinstance(cell, float) for cell in cells):
        kind, data = 1, [wire.float64(5, float(cell)) for cell in cells]
    else:
        kind, data = 2, [wire.integer(6, int(cell)) for cell in cells]
    return wire.text(1, name) + wire.integer(2, kind) + wire.integer(3, len(cells)) + b"".join(data)


@dataclass(frozen=True)
class RuleMessage:
    text: str
    type: MessageType = "optimization"
    title: str | None = None
    speedup: float | None = None  # percent
    speedup_type: SpeedupType = "global"
    focus_metrics: Sequence[FocusMetric] = ()
    tables: Sequence[RuleTable] = ()

    def encode(self, message_id: int) -> bytes:
        message = (
            wire.text(1, self.text)
            + wire.integer(2, get_args(MessageType).index(self.type))
            + wire.integer(3, message_id)
            + wire.text(4, self.title)
        )
        speedup = wire.integer(1, get_args(SpeedupType).index(self.speedup_type)) + wire.float64(
            2, self.speedup
        )
        return (
            wire.message(1, message)
            + wire.messages(8, (metric.encode(message_id) for metric in self.focus_metrics))
            + wire.message(10, None if self.speedup is None else speedup)
            + wire.messages(12, (table.encode() for table in self.tables))
        )


@dataclass(frozen=True)
class SourceMarker:
    """A note on an instruction (`address`) or on a source line (`file` and `line`)."""

    text: str
    address: int | None = None
    file: str | None = None
    line: int | None = None
    type: MessageType = "warning"

    def encode(self) -> bytes:
        return (
            wire.integer(1, self.address is None)
            + wire.integer(2, self.line)
            + wire.integer(3, self.address)
            + wire.text(4, self.text)
            + wire.integer(5, get_args(MessageType).index(self.type))
            + wire.text(6, self.file)
        )


@dataclass(frozen=True)
class RuleResult:
    identifier: str
    messages: Sequence[RuleMessage] = ()
    display_name: str | None = None  # by default the identifier
    section: str | None = None
    markers: Sequence[SourceMarker] = ()

    def encode(self) -> bytes:
        items = (message.encode(message_id) for message_id, message in enumerate(self.messages))
        return (
            wire.text(1, self.identifier)
            + wire.text(2, self.display_name or self.identifier)
            + wire.message(3, wire.messages(1, items))
            + wire.text(4, self.section)
            + wire.messages(5, (marker.encode() for marker in self.markers))
        )
