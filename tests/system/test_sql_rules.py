"""Rules in SQL: a user's, and the three that look across runs."""

import contextlib
import sqlite3

import pytest
from harness import ROOT, Profdb
from rule_files import RuleFolder, add_run

from synthetic import Device, Launch, pytorch
from synthetic.nsys import write_export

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


def test_a_shipped_rule_follows_a_generated_name_and_an_alias(cli):
    for name, kernel, registers in [("a", "triton_poi_fused_add_0", 32), ("b", "triton_poi_fused_add_4", 40)]:
        add_run(cli, name, Launch(kernel, {REGISTERS: registers}))
    add_run(cli, "c", Launch("add", {REGISTERS: 48}))
    assert list(fired(cli, "RegistersRose")) == ["b"]

    (cli.folder / "profdb.toml").write_text('[[alias]]\nold = "triton_poi_fused_add_*"\nnew = "add"\n')
    assert "from 40 to 48 since run b" in fired(cli, "RegistersRose")["c"]
    assert "matches nothing" in cli("rules", "run", "--alias", "add=sum").stderr


def test_results_follow_a_tag(cli, rules):
    tagged = "SELECT action_id, 'tagged' AS message FROM actions JOIN run_tags USING (run_id)"
    rules.file("Tagged.sql", tagged + " WHERE run_id = :run_id")
    rules.run()
    assert rules.messages("Tagged") == []
    cli("edit", "a", "--tag", "k=v")
    rules.run()
    assert rules.messages("Tagged") == ["tagged"] * 3


def test_results_follow_those_of_other_rules(cli, rules):
    rules.file("Echo.sql", "SELECT action_id, message FROM findings WHERE rule = 'Says'")
    for word in ("one", "two"):
        rules.file("Says.sql", f"SELECT 1 AS action_id, '{word}' AS message")
        rules.run()
        assert rules.messages("Echo") == [word]
    assert "Nothing to do" in rules.run().stderr


def test_removing_the_oldest_run_redoes_only_what_it_changes(cli):
    for number in range(6):
        add_run(cli, f"r{number}", launch(REGISTERS, 32 + number))
    rules = RuleFolder(cli)
    rules.file("All.sql", "SELECT action_id, 'seen' AS message FROM actions WHERE run_id = :run_id")
    chosen = ["rules", "run", "--rules", rules.path, "--rules", "builtin"]
    cli(*chosen)
    cli("rm", "r0")
    assert [(tally["rule"], tally["done"]) for tally in cli.json(*chosen)] == [("RegistersRose", 1)]


def test_a_storage_error_is_not_the_failure_of_a_rule(cli, rules):
    rules.file("Tags.sql", "SELECT 1 AS action_id, name AS message FROM focus_metrics")
    page = cli.one("SELECT rootpage FROM sqlite_master WHERE name = '_focus_metrics'")
    size = cli.one("PRAGMA page_size")
    with cli.db.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "malformed" in rules.run(status=2).stderr
    assert cli.column("SELECT status FROM rule_results") == []


def test_previous_actions_costs_the_same_for_each_launch(cli):
    def steps():
        counted = []
        with contextlib.closing(sqlite3.connect(cli.db)) as connection:
            connection.set_progress_handler(lambda: counted.append(1), 10)
            rows = connection.execute("SELECT * FROM previous_actions").fetchall()
        return len(counted) / len(rows)

    def add_runs(numbers, launches):
        for number in numbers:
            add_run(cli, f"r{number}", *(Launch("k", grid=(number + i + 1, 1, 1)) for i in range(launches)))

    add_runs(range(3), 5)
    few = steps()
    add_runs(range(3, 12), 50)
    assert steps() < 1.5 * few


def test_a_trace_stores_results_for_kernels_and_not_for_launches(cli):
    with write_export(cli.folder / "trace.sqlite") as export:
        for number in range(200):
            export.kernel(f"k{number % 2}", 2000 * number)
    cli("ingest", "trace.sqlite")
    cli("rules", "run")
    assert cli.one("SELECT count(DISTINCT action_id) FROM rule_results") == 2
    assert {row["actions"] for row in cli.json("query", "rule-problems")} == {200}
    assert "Nothing to do" in cli("rules", "run").stderr


def test_a_rule_that_crashed_fails_a_gate_on_findings(cli, rules):
    add_run(cli, "second", Launch("k"))
    rules.file("Good.sql", "SELECT 'm' AS message WHERE :action_id = 0")
    rules.run()
    first = cli.one("SELECT name FROM runs WHERE run_id = 1")
    gates = [["--baseline", first, "--run", "second"], ["--run", "second", "--type", "warning"], []]
    for options in gates:
        cli("findings", "--fail-on", "warning", *options)
    rules.file("Bad.sql", "SELEC 1")
    rules.run()
    for options in gates:
        done = cli("findings", "--fail-on", "warning", *options, status=1)
        assert "Bad crashed" in done.stdout + done.stderr
    cli("findings", "--fail-on", "warning", "--rule", "Good")


def test_launches_that_rules_run_does_not_visit_get_the_results_of_a_visit(cli):
    """A Python rule has to see each launch, so with one, all are visited."""
    events = []
    for number in range(300):
        start = 10**9 + 100_000 * number
        launched = pytorch.launch(
            f"k{number % 2}", start, start + 1000, 10_000 * (1 + number % 5), number + 1
        )
        events += [it.replace("864", "8") if number % 3 else it for it in launched]
    trace = pytorch.write_trace(cli.folder / "trace.json", events)
    outcomes = []
    for name in ("spared", "visited"):
        (cli.folder / name).mkdir()
        side = Profdb(cli.folder / name)
        side("ingest", trace)
        rules = RuleFolder(side)
        if name == "visited":
            rules.write("Silent")
        for step in (7, 11):
            rules.file("Some.sql", f"SELECT action_id, 'm' AS message FROM actions WHERE idx % {step} = 3")
            tallies = side.json("rules", "run", "--rules", rules.path, "--rules", "builtin", "--force")
            results = side.sql(
                "SELECT action_id, rule, status FROM rule_results WHERE rule <> 'Silent' ORDER BY 1, 2"
            )
            assert len(rules.messages("Some")) == len(range(3, 300, step))
            assert len(rules.messages("SmallGrid")) == 160
            outcomes.append(([it for it in tallies if it["rule"] != "Silent"], results))
        assert len(rules.calls()) == (600 if name == "visited" else 0)
    assert outcomes[:2] == outcomes[2:]


def test_registers_that_rose_in_a_trace_are_found_also_through_an_alias(cli):
    for day, (name, registers) in enumerate([("k", "47"), ("k", "47"), ("k", "64"), ("new", "96")], 1):
        events = [
            it for n in range(1, 4) for it in pytorch.launch(name, 10**9 * n, 10**9 * n + 5, 900 + day, n)
        ]
        trace = pytorch.write_trace(
            cli.folder / f"r{day}.json", [it.replace(": 47", f": {registers}") for it in events]
        )
        cli("ingest", trace, "--time", f"2026-01-0{day}")
    assert list(fired(cli, "RegistersRose")) == ["r3"]
    assert cli.one("SELECT count(*) FROM findings") == 3
    assert "from 64 to 96" in cli("findings", "--run", "r4", "--alias", "k=new").stdout
    setups = "SELECT action_id, previous_run FROM previous_setups ORDER BY 1"
    assert cli.sql(setups) == [(4, "r1"), (7, "r2")]
    assert [row["action_id"] for row in cli.json("query", setups, "--alias", "k=new")] == [4, 7, 10]
