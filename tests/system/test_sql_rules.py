"""Rules in SQL: a user's, and the three that look across runs."""

import pytest
from harness import ROOT
from rule_files import RuleFolder, add_run

from synthetic import Device, Launch

REGISTERS = "launch__registers_per_thread"
OCCUPANCY = "sm__maximum_warps_per_active_cycle_pct"
STORES = "sass__inst_executed_local_stores"


def launch(metric, value, **fields):
    return Launch("k", {metric: value}, duration_ns=1e6, **fields)


def fired(cli, rule):
    """The message of each run that has one."""
    cli("rules", "run", "--rule", rule)
    assert cli.sql("SELECT reason FROM rule_results WHERE status = 'failed'") == []
    sql = "SELECT r.name, message FROM findings JOIN actions USING (action_id) JOIN runs r USING (run_id)"
    return dict(cli.sql(sql))


@pytest.mark.parametrize(
    ("rule", "metric", "good", "bad", "text"),
    [
        ("RegistersRose", REGISTERS, 32, 64, "rose from 32 to 64 since run r1"),
        ("SpillAppeared", STORES, 0, 12345, "stores to local memory (12,345 times); in run r1"),
        ("OccupancyFell", OCCUPANCY, 100.0, 37.6, "fell from 100% to 38% since run r1"),
    ],
)
def test_a_shipped_rule_fires_only_when_things_get_worse(cli, rule, metric, good, bad, text):
    for number, value in enumerate([bad, good, bad, bad]):
        add_run(cli, f"r{number}", launch(metric, value))
    ((run, message),) = fired(cli, rule).items()
    assert run == "r2" and text in message
    assert cli.sql("SELECT name, value FROM focus_metrics") == [(metric, bad)]


@pytest.mark.parametrize(
    ("rule", "metric", "values"),
    [
        ("OccupancyFell", OCCUPANCY, (100.0, 50.0)),
        ("RegistersRose", REGISTERS, (32, 96)),
        ("SpillAppeared", STORES, (0, 500)),
    ],
)
def test_launches_that_differ_within_a_run_are_no_change(cli, rule, metric, values):
    for name in "ab":
        add_run(cli, name, *(launch(metric, value) for value in values))
    assert fired(cli, rule) == {}


def test_rounding_is_no_change(cli):
    add_run(cli, "exact", launch(OCCUPANCY, 100 / 3))
    add_run(cli, "rounded", launch(OCCUPANCY, 33.33))
    assert fired(cli, "OccupancyFell") == {}


def test_the_previous_run_has_the_kernel_the_gpu_and_if_possible_the_branch(cli):
    main = ["--branch", "main"]
    add_run(cli, "old", launch(REGISTERS, 32), args=main)
    add_run(cli, "feature", launch(REGISTERS, 40), args=["--branch", "feature"])
    add_run(cli, "other-gpu", launch(REGISTERS, 16, device=Device(name="Other")), args=main)
    add_run(cli, "other-kernel", Launch("j", {REGISTERS: 16}), args=main)
    add_run(cli, "new", launch(REGISTERS, 36), args=main)
    messages = fired(cli, "RegistersRose")
    assert sorted(messages) == ["feature", "new"]
    assert "from 32 to 36 since run old" in messages["new"]


def test_a_late_or_removed_run_updates_the_runs_after_it(cli):
    add_run(cli, "first", launch(REGISTERS, 32), day=1)
    add_run(cli, "third", launch(REGISTERS, 64), day=3)
    assert list(fired(cli, "RegistersRose")) == ["third"]

    add_run(cli, "fourth", launch(REGISTERS, 64), day=4)
    assert cli.json("rules", "run", "--rule", "RegistersRose")[0]["done"] == 1
    add_run(cli, "second", launch(REGISTERS, 64), day=2)
    assert list(fired(cli, "RegistersRose")) == ["second"]
    cli("rm", "second")
    assert list(fired(cli, "RegistersRose")) == ["third"]
    cli("check")


@pytest.mark.parametrize("path", sorted(ROOT.glob("rules/sql/*.sql")), ids=lambda path: path.stem)
def test_a_shipped_rule_seeks(cli, path):
    add_run(cli, "a")
    plan = [row[3] for row in cli.sql("EXPLAIN QUERY PLAN " + path.read_text().replace(":run_id", "1"))]
    scans = [step for step in plan if step.startswith("SCAN") and "CONSTANT" not in step]
    assert set(scans) <= {"SCAN evidence", "SCAN changed", "SCAN earlier"}  # its own rows, never a table
    assert [step for step in plan if step.endswith(("(kernel_id=?)", "(value_set_id=?)"))] == []


@pytest.fixture
def rules(cli):
    add_run(cli, "a", launch(REGISTERS, 200), launch(REGISTERS, 20), Launch())
    return RuleFolder(cli)


@pytest.mark.parametrize("scope", ["", "AND run_id = :run_id", "AND action_id = :action_id"])
def test_every_column_and_header_line(cli, rules, scope):
    text = f"""\ufeff-- Many registers
        -- Over a hundred.
        -- requires: {REGISTERS}
        SELECT action_id, 'Uses ' || value AS message, 'optimization' AS type, 'Heavy' AS title,
          10 AS speedup, m.name AS metric, value, 'k.cu' AS file, 3 AS line
        FROM metrics m JOIN actions USING (action_id) WHERE m.name = '{REGISTERS}' AND value > 100 {scope};
        """
    (rules.path / "Many.sql").write_text(text, encoding="utf-8", newline="\r\n")
    rules.run(env={"PROFDB_PYTHON": "/no/python"})
    assert cli.sql("SELECT action_id, rule, type, title, message, speedup, speedup_type FROM findings") == [
        (1, "Many", "optimization", "Heavy", "Uses 200", 10.0, "global")
    ]
    assert cli.sql("SELECT name, value FROM focus_metrics") == [(REGISTERS, 200.0)]
    assert cli.sql("SELECT file, line FROM source_markers") == [("k.cu", 3)]
    assert [status for status, _ in rules.outcomes("Many")] == ["done", "done", "skipped"]
    (listed,) = cli.json("rules", "list", "--rules", rules.path / "Many.sql")
    assert (listed["title"], listed["description"]) == ("Many registers", "Over a hundred.")


def test_a_query_over_all_runs_may_look_ahead(cli, rules):
    rules.file("Last.sql", "SELECT max(action_id) AS action_id, 'last' AS message FROM actions")
    rules.run()
    add_run(cli, "b")
    rules.run()
    assert cli.sql("SELECT action_id, type FROM findings") == [(4, "warning")]


@pytest.mark.parametrize(
    ("condition", "actions"),
    [
        ("run_id = @run_id", [1, 2, 3, 4]),
        ("run_id = $run_id", [1, 2, 3, 4]),
        ("action_id = @action_id", [1, 2, 3, 4]),
        ("'it''s --' <> '' AND run_id = :run_id", [1, 2, 3, 4]),
        ("action_id = (SELECT max(action_id) FROM actions) -- not :run_id", [4]),
        ("action_id = (SELECT max(action_id) FROM actions) /* :action_id */ AND ':run_id' <> ''", [4]),
    ],
)
def test_the_scope_follows_the_parameters_however_they_are_marked(cli, rules, condition, actions):
    rules.file("R.sql", f"SELECT action_id, 'm' AS message FROM actions WHERE {condition}")
    rules.run()
    add_run(cli, "b")
    rules.run("--force" if len(actions) > 1 else "--retry-failed", "--jobs", 1)
    assert cli.column("SELECT action_id FROM findings ORDER BY 1") == actions


def test_a_bad_query_fails_alone_and_changes_nothing(cli, rules):
    bad = {
        "SELEC 1": "syntax error",
        "DELETE FROM _runs": "read-only",
        "SELECT action_id FROM actions": "'message'",
        "SELECT 'm' AS message": "'action_id'",
        "SELECT 1 AS action_id, 'm' AS message, 'grave' AS type": "'grave'",
        "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) "
        "SELECT count(*) AS action_id, '' AS message FROM n": "time limit",
    }
    for number, sql in enumerate(bad):
        rules.file(f"Bad{number}.sql", sql)
    rules.file("Good.sql", "SELECT 'm' AS message WHERE :action_id = 2")
    rules.run("--timeout", 0.5)
    for number, expected in enumerate(bad.values()):
        assert all(
            status == "failed" and expected in reason for status, reason in rules.outcomes(f"Bad{number}")
        )
    assert rules.messages("Good") == ["m"]
    assert cli.one("SELECT count(*) FROM runs") == 1
