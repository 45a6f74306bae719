"""Metrics, and the table that gives their names numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from . import wire


class Float32(float):
    """A value to store in 32 bits; a plain float takes 64."""


class Uint32(int):
    """A value to store in 32 bits; a plain int takes 64."""


Value = str | int | float


def encode_value(value: Value | None) -> bytes:
    if value is None:
        return b""
    if isinstance(value, str):
        return wire.text(1, value)
    if isinstance(value, float):
        return wire.float32(2, value) if isinstance(value, Float32) else wire.float64(3, value)
    return wire.integer(4 if isinstance(value, Uint32) else 5, value)


@dataclass(frozen=True)
class Metric:
    """A value's Python type is its kind. Without `correlation_ids` the instances have none."""

    name: str
    value: Value | None = None
    instances: Sequence[Value | None] = ()
    correlation_ids: Sequence[Value | None] | None = None

    def encode_values(self) -> bytes:
        ids = [None] * len(self.instances) if self.correlation_ids is None else self.correlation_ids
        instances = (
            _optional_value(1, correlation_id) + wire.message(2, encode_value(value))
            for correlation_id, value in zip(ids, self.instances, strict=True)
        )
        return _optional_value(2, self.value) + wire.messages(3, instances)


def _optional_value(field: int, value: Value | None) -> bytes:
    return b"" if value is None else wire.message(field, encode_value(value))


Metrics = Mapping[str, Value | None] | Sequence[Metric]


def as_list(metrics: Metrics) -> list[Metric]:
    if isinstance(metrics, Mapping):
        return [Metric(name, value) for name, value in metrics.items()]
    return list(metrics)


class NameTable:
    """A report's string table, which reaches the file a few names at a time."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._lists: dict[tuple[str, ...], tuple[int, ...]] = {}
        self._unwritten: list[str] = []

    def ids(self, names: tuple[str, ...]) -> tuple[int, ...]:
        ids = self._lists.get(names)
        if ids is None:
            ids = self._lists[names] = tuple(map(self._id, names))
        return ids

    def take_unwritten(self) -> list[str]:
        names, self._unwritten = self._unwritten, []
        return names

    def _id(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = len(self._ids)
            self._unwritten.append(name)
        return self._ids[name]


class EncodedMetrics:
    """Metrics that are encoded once, however many launches and reports use them."""

    def __init__(self, metrics: Metrics | Iterable[Metric]) -> None:
        listed = as_list(metrics) if isinstance(metrics, Mapping) else list(metrics)
        self._names = tuple(metric.name for metric in listed)
        self._values = [metric.encode_values() for metric in listed]
        self._encoded: dict[tuple[int, tuple[int, ...]], bytes] = {}

    def encode(self, field: int, names: NameTable) -> bytes:
        ids = names.ids(self._names)
        encoded = self._encoded.get((field, ids))
        if encoded is None:
            metrics = (wire.integer(1, i) + values for i, values in zip(ids, self._values, strict=True))
            encoded = self._encoded[field, ids] = wire.messages(field, metrics)
        return encoded
