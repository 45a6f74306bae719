"""How each public view becomes a table of typed columns."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from .. import _core

Type = Literal["INTEGER", "REAL", "TEXT", "BLOB"]

# A run's rows in these views depend on every other run, so they could not be written once.
_LEFT_OUT = {"previous_actions", "previous_setups"}

# The rows of run ?1, by the first of these columns that a view has. Other views are shared by all runs.
_ACTIONS = "SELECT action_id FROM actions WHERE run_id = ?1"
_RUN_CONDITIONS = {
    "run_id": "= ?1",
    "report_id": "IN (SELECT report_id FROM reports WHERE run_id = ?1)",
    "action_id": f"IN ({_ACTIONS})",
    "result_id": f"IN (SELECT result_id FROM rule_results WHERE action_id IN ({_ACTIONS}))",
    "finding_id": f"IN (SELECT finding_id FROM findings WHERE action_id IN ({_ACTIONS}))",
}

# A column is text unless it is here or declared as a number. SQLite declares nothing for computed ones.
_OTHER_TYPES: dict[str, Type] = {
    "actions.pid": "INTEGER",
    "events.pid": "INTEGER",
    "focus_metrics.value": "REAL",
    **{f"launch_figures.{name}": "INTEGER" for name in ["registers", "spills"]},
    **{f"launch_figures.{name}": "REAL" for name in ["occupancy", "theoretical_occupancy"]},
    **{f"launch_figures.{unit}_utilization": "REAL" for unit in ["dram", "l2", "tensor", "sm"]},
    "metric_instances.idx": "INTEGER",
    "rule_attachments.content": "BLOB",
    "rule_results.launches": "INTEGER",
    "source_files.compressed": "BLOB",
    "source_markers.line": "INTEGER",
    "timing_statistics.count": "INTEGER",
    "timing_statistics.kernel_id": "INTEGER",
    **{f"timing_statistics.{name}_ns": "INTEGER" for name in ["min", "max", "total", "mean"]},
    **{f"timing_statistics.{name}_ns": "REAL" for name in ["median", "p90", "p95", "p99", "stddev"]},
}
_MIXED = {
    "events.value",
    "metric_instances.correlation_id",
    "metric_instances.value",
    "metrics.value",
    "nvtx_ranges.payload",
}


class Column(NamedTuple):
    name: str
    type: Type
    sql: str


class View(NamedTuple):
    name: str
    columns: list[Column]
    run_condition: str | None

    def select(self) -> str:
        # Without the casts, one odd value in a loosely typed column would stop the export.
        values = ", ".join(f"CAST({column.sql} AS {column.type})" for column in self.columns)
        return f"SELECT {values} FROM {_quoted(self.name)} WHERE {self.run_condition or 1}"


def public_views(database: _core.Database) -> list[View]:
    """profdb's own views and any that the user has added, as far as their names can be those of folders."""
    _, names = database.query("SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name", {})
    return [
        _describe(database, name)
        for (name,) in names
        if name.isidentifier() and not name.startswith("_") and name not in _LEFT_OUT
    ]


def _describe(database: _core.Database, view: str) -> View:
    _, declared = database.query("SELECT name, type FROM pragma_table_info(?)", {"1": view})
    names = [name for name, _ in declared]
    condition = next((f"{name} {test}" for name, test in _RUN_CONDITIONS.items() if name in names), None)
    # run_id is in the name of the partition's folder.
    columns = [column for row in declared if row[0] != "run_id" for column in _columns(view, *row)]
    return View(view, columns, condition)


def _columns(view: str, name: str, declared_type: str) -> Iterator[Column]:
    sql = _quoted(name)
    if f"{view}.{name}" in _MIXED:
        yield Column(name, "REAL", f"iif(typeof({sql}) IN ('integer', 'real'), {sql}, NULL)")
        yield Column(f"{name}_int", "INTEGER", f"iif(typeof({sql}) = 'integer', {sql}, NULL)")
        yield Column(f"{name}_text", "TEXT", f"iif(typeof({sql}) = 'text', {sql}, NULL)")
    elif name == "command_line" or (view, name) == ("report_properties", "value"):
        yield Column(name, "TEXT", f"_mask_secrets({sql})")  # older versions stored them whole
    elif declared_type.startswith("INT"):
        yield Column(name, "INTEGER", sql)
    elif declared_type == "REAL":
        yield Column(name, "REAL", sql)
    else:
        yield Column(name, _OTHER_TYPES.get(f"{view}.{name}", "TEXT"), sql)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
