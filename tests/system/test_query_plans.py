"""Questions about one action, run or kernel must seek, or they would slow down as history grows."""

import re

import pytest


def scans(cli, sql):
    steps = [row[3] for row in cli.sql(f"EXPLAIN QUERY PLAN {sql}")]
    return [step for step in steps if re.match("SCAN|MATERIALIZE", step) and "VIRTUAL TABLE" not in step]


@pytest.mark.parametrize(
    "view", ["actions", "metrics", "metric_instances", "nvtx_ranges", "source_lines", "findings", "sections"]
)
@pytest.mark.parametrize(
    "condition", ["a.action_id = 5", "a.run_id = 2", "a.report_id = 2", "a.name = 'gemm'"]
)
def test_joining_a_view_to_some_actions_seeks(demo, view, condition):
    assert scans(demo, f"SELECT v.* FROM actions a JOIN {view} v USING (action_id) WHERE {condition}") == []


@pytest.mark.parametrize("view", ["metrics", "metric_instances"])
def test_one_metric_over_all_history_is_a_seek_for_each_action(demo, view):
    assert scans(demo, f"SELECT action_id, value FROM {view} WHERE name = 'inst_executed'") == ["SCAN a"]


@pytest.mark.parametrize("columns", ["*", "count(*)"])
@pytest.mark.parametrize(
    "rows",
    [
        "events WHERE run_id = 2",
        "events WHERE report_id = 2 AND kind = 'memcpy'",
        "events JOIN runs r USING (run_id) WHERE r.name = 'build-2'",
        "runs r JOIN events USING (run_id) WHERE r.name = 'build-2'",
    ],
)
def test_the_events_of_one_run_are_a_seek(demo, columns, rows):
    assert scans(demo, f"SELECT {columns} FROM {rows}") == []


@pytest.mark.parametrize(
    "tables", ["metric_instances i JOIN source_lines l", "source_lines l JOIN metric_instances i"]
)
@pytest.mark.parametrize("condition", ["i.action_id = 1", "true"])
def test_the_line_of_each_instance_is_a_seek(demo, tables, condition):
    plan = demo.sql(
        f"""EXPLAIN QUERY PLAN SELECT * FROM {tables} ON l.action_id = i.action_id AND l.pc = i.correlation_id
            WHERE {condition} AND i.name = 'inst_executed'"""
    )
    assert any(row[3].endswith("(source_map_id=? AND pc=?)") for row in plan)


@pytest.mark.parametrize(
    "join",
    [
        "LEFT JOIN metrics m ON m.action_id = a.action_id AND m.name = 'launch__grid_size'",
        "left outer join /* x */ [metrics] AS m ON m.action_id = a.action_id AND m.name = 'missing'",
        "LEFT JOIN metrics ON metrics.action_id = a.action_id AND metrics.name LIKE 'device%'",
        "LEFT JOIN metrics m USING (action_id)",
        "LEFT JOIN metrics m ON m.action_id = a.action_id AND m.name = 'LAUNCH__GRID_SIZE' COLLATE NOCASE",
        "LEFT JOIN metrics m ON m.action_id = a.action_id AND (m.name = 'inst_executed' OR m.unit = 'ns')",
        "LEFT JOIN metrics m ON m.action_id IN (1, 2) AND m.name IN ('launch__grid_size', 'inst_executed')",
        "LEFT JOIN metrics m ON m.value = a.grid_x AND m.name = 'launch__grid_size'",
    ],
)
@pytest.mark.parametrize("start", ["", "WITH metrics AS (SELECT * FROM main.metrics WHERE unit = 'ns')"])
def test_a_left_join_of_metrics_gives_the_rows_of_stock_sqlite(demo, start, join):
    sql = f"{start} SELECT * FROM (SELECT action_id, grid_x FROM actions WHERE run_id = 2) a {join}"
    rows = [tuple(row.values()) for row in demo.json("query", sql)]
    assert sorted(map(repr, rows)) == sorted(map(repr, demo.sql(sql)))
