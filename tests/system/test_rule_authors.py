"""A rule's author and cause are its own, whatever it is called, and a rule can be about a whole run."""

import os

import pytest
from builds import launch
from harness import Profdb
from rule_files import RuleFolder
from traces import ingest

from synthetic import write_report

LIMIT = "SELECT action_id, 'Over our limit.' AS message FROM actions WHERE run_id = :run_id"
IDLE = """-- Idle GPU
-- about: runs
SELECT 'The GPU idles.' AS message, 'Idle' AS title, 100 * idle_share AS speedup
FROM timeline_devices WHERE run_id = :run_id AND idle_share > 0.5"""


@pytest.mark.parametrize("name", ["MyLimit", "Occupancy", "SOLBottleneck", "Bottleneck", "DebugBuild"])
def test_a_users_rule_is_theirs_under_any_name(builds, name):
    builds.add("run", [launch()])
    rules = RuleFolder(builds.cli)
    rules.file(f"{name}.sql", LIMIT)
    rules.run()
    (found,) = builds.cli.json("findings", "--fail-on", "warning", status=1)
    assert (found["rule"], found["author"], found["is_description"]) == (name, "user", 0)
    assert builds.cli.one("SELECT author FROM rule_results") == "user"


def test_no_built_in_name_makes_a_rule_ours(builds):
    builds.add("run", [launch()])
    rules = RuleFolder(builds.cli)
    names = {rule["rule"] for rule in builds.cli.json("rules", "list")}
    for name in names:
        rules.file(f"{name}.sql", LIMIT)
    rules.run()
    found = builds.cli.json("findings")
    assert {(row["rule"], row["author"]) for row in found} == {(name, "user") for name in names}


def test_a_copy_of_the_stock_rules_is_nvidias(corpus, cli):
    if not os.environ.get("PROFDB_NCU"):
        pytest.skip("PROFDB_NCU does not name a Nsight Compute installation")
    cli("ingest", corpus / "reports/gemm-a10g/2025-03-04.ncu-rep")
    rules = RuleFolder(cli)
    rules.write("Occupancy", "fe.message('Ours.')")
    rules.run(
        "--rules", os.environ["PROFDB_NCU"] + "/sections", "--rule", "Occupancy", "--rule", "SOLBottleneck"
    )
    authors = dict(cli.sql("SELECT rule, author FROM rule_results WHERE origin = 'rerun'"))
    assert authors == {"Occupancy": "user", "SOLBottleneck": "Nsight Compute"}


def test_a_rule_can_name_the_cause_that_it_shares(demo, tmp_path):
    cli = Profdb(tmp_path)
    cli("ingest", demo.folder / "reports/build-01.ncu-rep")
    rules = RuleFolder(cli)
    rules.file("Ours.sql", "-- same cause as: BankConflicts\n" + LIMIT + " AND name = 'transpose'")
    rules.run("--rules", "builtin")
    (shared,) = [
        it for it in cli.json("findings", "--kernel", "transpose") if "Ours" in str(it["same_cause"])
    ]
    assert shared["rule"] == "BankConflicts"
    found = cli.json("findings", "--kernel", "transpose", "--fail-on", "warning", status=1)
    assert [(it["rule"], it["message"]) for it in found if it["fails_gate"]] == [("Ours", "Over our limit.")]
    rules.file("Ours.sql", "-- same cause as: Banks\n" + LIMIT)
    assert "BankConflicts" in rules.run(status=2).stderr


def idling(gap):
    def program(it):
        it.launch(1000)
        it.work(gap)
        it.launch(1000)

    return program


def test_a_rule_about_runs_is_listed_gated_and_fixed(cli):
    ingest(cli, idling(9000), run="idle", options=("--time", "2026-01-01"))
    ingest(cli, idling(0), run="busy", options=("--time", "2026-01-02"))
    rules = RuleFolder(cli)
    rules.file("Idle.sql", IDLE)
    assert "2 whole runs" in rules.run().stderr
    assert "Nothing to do" in rules.run().stderr

    (device,) = (timeline := cli.json("timeline", "--run", "idle"))["devices"]
    (ours,) = [it for it in timeline["findings"] if it["author"] == "user"]
    assert (ours["rule"], ours["at_stake_ns"]) == ("Idle", device["idle_ns"])
    (found,) = cli.json("findings", "--run", "idle", "--rule", "Idle", "--fail-on", "warning", status=1)
    assert (found["author"], found["action_id"], found["title"]) == ("user", None, "Idle")
    assert cli.json("findings", "--run", "busy", "--rule", "Idle", "--fail-on", "warning") == []
    (found,) = cli.json("findings", "--rule", "Idle")
    assert (found["status"], found["fixed_in"]) == ("fixed", "busy")

    team = Profdb(cli.folder, "team.sqlite")
    team("merge", cli.db)
    assert team.sql("SELECT run_id, rule, message FROM run_findings") == [(1, "Idle", "The GPU idles.")]
    rules.file("Idle.sql", IDLE.replace("0.5", "0.99"))
    rules.run()
    assert cli.sql("SELECT * FROM run_findings") == []
    assert "2 results" in cli("rules", "forget", "Idle").stderr
    cli("check")


def test_the_built_in_rules_about_traces_go_through_the_same_runner(cli):
    ingest(cli, idling(9000))
    before = cli.json("findings")
    assert {it["rule"]: it["findings"] for it in cli.json("rules", "run")}["LateHost"] == 1
    assert cli.column("SELECT rule FROM run_findings") == ["LateHost"]
    assert [it for it in cli.json("findings") if it["action_id"] is None] == before


ALWAYS = "-- about: runs\nSELECT 'always' AS message WHERE :run_id"


def test_a_rule_that_changes_its_kind_loses_its_old_results(builds):
    builds.add("run", [launch()])
    rules = RuleFolder(builds.cli)
    for text, message in [(ALWAYS, "always"), (LIMIT, "Over our limit."), (ALWAYS, "always")]:
        rules.file("Mine.sql", text)
        rules.run()
        assert [it["message"] for it in builds.cli.json("findings")] == [message]
    builds.cli("check")


def test_rules_that_read_the_findings_about_runs_come_after_them(builds):
    builds.add("run", [launch()])
    rules = RuleFolder(builds.cli)
    count = "SELECT 'saw ' || count(*) AS message FROM run_findings WHERE rule = 'Last' AND "
    rules.file("AboutRuns.sql", f"-- about: runs\n{count}:run_id")
    rules.file("AboutLaunches.sql", f"{count}:action_id")
    rules.file("Last.sql", ALWAYS)
    rules.run()
    assert sorted(it["message"] for it in builds.cli.json("findings")) == ["always", "saw 1", "saw 1"]
    assert "Nothing to do" in rules.run().stderr


def test_findings_say_what_your_rules_have_not_seen(builds):
    builds.add_pair([launch()], [launch()])
    (builds.cli.folder / "Mine.sql").write_text("SELECT action_id, 'hello' AS message FROM actions")
    builds.cli("rules", "run", "--rules", "Mine.sql")
    assert "warning" not in builds.cli("findings", "new").stderr
    builds.cli("ingest", write_report(builds.cli.folder / "late.ncu-rep", [launch("late")]), "--run", "new")
    assert "only some of this run's reports" in builds.cli("findings", "new").stderr


def test_built_in_rules_follow_an_alias_that_their_stored_results_lack(builds):
    before, after = ({"launch__registers_per_thread": count} for count in (32, 64))
    builds.add_pair([launch("before", metrics=before)], [launch("after", metrics=after)])
    builds.cli("rules", "run")
    assert builds.cli.json("findings", "new") == []
    assert [it["rule"] for it in builds.cli.json("findings", "new", "--alias", "before=after")] == [
        "RegistersRose"
    ]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT nonsense AS message WHERE :run_id",
        "SELECT 'always' AS message",
        "-- requires: a_metric\nSELECT 'always' AS message WHERE :run_id",
    ],
)
def test_a_broken_rule_about_runs_fails_the_gate(builds, query):
    builds.add("run", [launch()])
    rules = RuleFolder(builds.cli)
    rules.file("Broken.sql", "-- about: runs\n" + query)
    assert "Broken failed on run run" in rules.run().stderr
    assert "crashed" in builds.cli("findings", "--fail-on", "error", status=1).stderr
    (problem,) = builds.cli.json("query", "rule-problems")
    assert (problem["rule"], problem["status"]) == ("Broken", "failed") and problem["reason"]
