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


def test_the_events_of_one_run_are_a_seek(demo):
    assert scans(demo, "SELECT * FROM events WHERE run_id = 2") == []
