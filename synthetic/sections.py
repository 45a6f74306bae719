"""Sections: the groups of labelled metrics in which a report presents a launch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from . import wire


@dataclass(frozen=True)
class Section:
    """Each mapping goes from a metric's name to its label."""

    identifier: str
    display_name: str
    header: Mapping[str, str] = field(default_factory=dict)
    order: int | None = None
    description: str | None = None
    tables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # in the body, by title
    hidden: Mapping[str, str] = field(default_factory=dict)  # collected, but not shown
    metric_descriptions: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def encoded(self) -> bytes:
        tables = [
            wire.message(1, wire.text(1, title) + wire.integer(3, 1) + self._encode_metrics(5, labels))
            for title, labels in self.tables.items()
        ]
        return (
            wire.text(1, self.identifier)
            + wire.text(2, self.display_name)
            + wire.integer(3, self.order)
            + wire.message(4, self._encode_metrics(2, self.header) or None)
            + wire.message(5, wire.messages(1, tables) or None)
            + wire.message(6, self._encode_metrics(1, self.hidden) or None)
            + wire.text(7, self.description)
        )

    def _encode_metrics(self, number: int, labels: Mapping[str, str]) -> bytes:
        return wire.messages(number, (self._encode_metric(name, label) for name, label in labels.items()))

    def _encode_metric(self, name: str, label: str) -> bytes:
        description = wire.text(1, self.metric_descriptions.get(name))
        return wire.text(1, name) + wire.text(2, label) + wire.message(12, description or None)
