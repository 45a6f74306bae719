"""The findings and markers that a report stored, in the shapes that NVIDIA's ncu_report gives them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import zip_longest
from typing import Any


class MsgType(IntEnum):
    NONE = 0
    OK = 1
    OPTIMIZATION = 2
    WARNING = 3
    ERROR = 4


class SpeedupType(IntEnum):
    UNKNOWN = 0
    LOCAL = 1
    GLOBAL = 2


class FocusSeverity(IntEnum):
    DEFAULT = 0
    LOW = 1
    HIGH = 2


class MarkerKind(IntEnum):
    SASS = 0
    SOURCE = 1
    NONE = 2


# For markers, ncu_report gives the number in the report file, which is not that of MsgType.
_MARKER_TYPES = ["none", "ok", "warning", "error", "optimization"]


@dataclass(frozen=True, repr=False)
class IRuleResult:
    """One message of a rule, or the place of a chart. Enums come as plain integers, as in ncu_report."""

    _identifier: str
    _name: str
    _section: str
    _has_message: bool
    _type: str
    _title: str
    _message: str
    _speedup: float | None
    _speedup_type: str
    _evidence: Sequence[tuple[str, float, str, str]]
    _tables: Sequence[str]

    def rule_identifier(self) -> str:
        return self._identifier

    def name(self) -> str:
        return self._name

    def section_identifier(self) -> str:
        return self._section

    def has_rule_message(self) -> bool:
        return self._has_message

    def rule_message(self) -> dict[str, Any]:
        return {"title": self._title, "message": self._message, "type": MsgType[self._type.upper()].value}

    def focus_metrics(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "value": value, "severity": FocusSeverity[severity.upper()].value, "info": info}
            for name, value, severity, info in self._evidence
        ]

    def has_speedup_estimation(self) -> bool:
        return self._speedup is not None

    def speedup_estimation(self) -> dict[str, Any]:
        if self._speedup is None:
            return {"type": SpeedupType.UNKNOWN.value, "speedup": 0.0}
        return {"type": SpeedupType[self._speedup_type.upper()].value, "speedup": self._speedup}

    def result_tables(self) -> list[dict[str, Any]]:
        return [
            {
                "title": table["title"],
                "description": table["description"],
                "headers": table["columns"],
                # By columns: that is what ncu_report gives, although its manual says rows.
                "data": [list(column) for column in zip_longest(*table["rows"])],
            }
            for table in map(json.loads, self._tables)
        ]

    def __str__(self) -> str:
        return self._name

    def __repr__(self) -> str:
        return f"<IRuleResult {self._identifier}>"


def as_dicts(results: Iterable[IRuleResult]) -> list[dict[str, Any]]:
    return [_as_dict(result) for result in results]


def _as_dict(result: IRuleResult) -> dict[str, Any]:
    optional = {
        "focus_metrics": result.focus_metrics(),
        "speedup_estimation": result.has_speedup_estimation() and result.speedup_estimation(),
        "result_tables": result.result_tables(),
    }
    return {
        "rule_identifier": result.rule_identifier(),
        "name": result.name(),
        "section_identifier": result.section_identifier(),
        "rule_message": result.rule_message(),
        **{key: value for key, value in optional.items() if value},
    }


def marker_as_dict(
    rule: str, section: str, message_type: str, message: str, address: int | None, file_name: str, line: int
) -> dict[str, Any]:
    marker: dict[str, Any] = {
        "rule_identifier": rule,
        "section_identifier": section,
        "kind": (MarkerKind.SOURCE if address is None else MarkerKind.SASS).value,
        "message_type": _MARKER_TYPES.index(message_type),
        "message": message,
    }
    if address is None:
        marker["source_location"] = {"file_name": file_name, "line": line}
    else:
        marker["source_address"] = address
    return marker
