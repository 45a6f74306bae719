"""`Database.metrics_frame`."""

import difflib
import fnmatch
import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..errors import NotFoundError
from .base import Verbs
from .options import chosen

if TYPE_CHECKING:
    import pandas

_LAUNCHES = """
    SELECT a.action_id, r.name AS run, r.commit_id AS "commit", r.branch, r.time, a.time AS launch_time,
           a.name, a.stable_name, a.device, a.grid_x, a.grid_y, a.grid_z, a.block_x, a.block_y, a.block_z,
           a.duration_ns
    FROM json_each(:runs) chosen
    CROSS JOIN runs r ON r.run_id = chosen.value
    CROSS JOIN actions a ON a.run_id = r.run_id
    WHERE kernel_matches(a.kernel_id, :kernel)
    ORDER BY r.time, r.run_id, a.report_id, a.idx"""
_VALUES = """
    SELECT action_id, name, value FROM metrics
    WHERE action_id IN (SELECT value FROM json_each(:actions))
      AND name IN (SELECT value FROM json_each(:names))"""
_NUMBERS = ["grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z", "duration_ns"]
_VALUES_AT_ONCE = 200_000


def _matching(patterns: Iterable[str], known: list[str]) -> list[str]:
    """The names that the patterns match, each once, in the order of the patterns."""
    names: dict[str, None] = {}
    for pattern in patterns:
        found = (
            [pattern] if pattern in known else [name for name in known if fnmatch.fnmatchcase(name, pattern)]
        )
        if not found:
            near = [name for name in known if pattern in name][:3] or difflib.get_close_matches(
                pattern, known
            )
            hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
            raise NotFoundError(f"no metric is named {pattern!r}{hint}")
        names |= dict.fromkeys(found)
    return list(names)


def _dtype(values: list[Any]) -> str | None:
    """None lets pandas choose, for text."""
    kinds = set(map(type, values))
    return None if str in kinds else "int64" if kinds == {int} else "float64"


class MetricsFrameVerbs(Verbs):
    def metrics_frame(
        self,
        metrics: str | Iterable[str] | None = None,
        *,
        run: str | int | Iterable[Any] | None = None,
        branch: str | None = None,
        kernel: str | None = None,
    ) -> "pandas.DataFrame":
        """A row for each launch, by `action_id` in the order of history, and a column for each metric.

        `metrics` are names, or patterns with `*`; by default, all that the launches have. `run` is one run or
        many; by default, all. The first columns describe the launch. `time` is that of its run, and like
        `launch_time` a timestamp in UTC. A metric is int64 if every launch has a whole number for it, text if
        any has text, and otherwise float64, with NaN where it is missing. `attrs["units"]` has the units.
        """
        import pandas

        database = self._read()
        units = dict(database.query("SELECT name, unit FROM metric_names ORDER BY name", {})[1])
        patterns = None if metrics is None else [metrics] if isinstance(metrics, str) else list(metrics)
        names = list(units) if patterns is None else _matching(patterns, list(units))

        columns, rows = database.query(
            _LAUNCHES, {"runs": json.dumps(self._run_ids(run, branch)), "kernel": kernel}
        )
        if kernel is not None and not rows:
            raise NotFoundError(f"no kernel of these runs is named {kernel!r}")
        facts = {name: [row[i] for row in rows] for i, name in enumerate(columns)}
        index = pandas.Index(facts.pop("action_id"), name="action_id", dtype="int64")

        found = self._metric_columns(index.tolist(), names)
        # A metric that was named has its column even if these launches lack it.
        values = {
            name: found.get(name, [None] * len(rows))
            for name in names
            if name in found or name in (patterns or ())
        }
        series = {
            name: pandas.Series(column, index, _dtype(column) if name in values or name in _NUMBERS else None)
            for name, column in (facts | values).items()
        }
        frame: pandas.DataFrame = pandas.DataFrame(series)
        for name in ("time", "launch_time"):
            frame[name] = pandas.to_datetime(frame[name], utc=True)
        frame.attrs["units"] = {name: units[name] for name in values}
        return frame

    def _run_ids(self, run: object, branch: str | None) -> list[int]:
        database = self._read()
        reports = (report for name in chosen(run, "name", "run") for report in database.reports(str(name)))
        named = {run_id for _, run_id, *_ in reports}
        runs = database.query(
            "SELECT run_id FROM runs WHERE :branch IS NULL OR branch = :branch", {"branch": branch}
        )[1]
        if branch is not None and not runs:
            raise NotFoundError(f"no run is on the branch {branch!r}")
        return [run_id for (run_id,) in runs if run is None or run_id in named]

    def _metric_columns(self, actions: list[int], names: list[str]) -> dict[str, list[Any]]:
        """For each metric that some action has, its value in each action, or None."""
        positions = {action: position for position, action in enumerate(actions)}
        columns: dict[str, list[Any]] = {}
        step = 1 + _VALUES_AT_ONCE // (1 + len(names))
        for start in range(0, len(actions), step):
            parameters = {"actions": json.dumps(actions[start : start + step]), "names": json.dumps(names)}
            for action, name, value in self._read().query(_VALUES, parameters)[1]:
                if name not in columns:
                    columns[name] = [None] * len(actions)
                columns[name][positions[action]] = value
        return columns
