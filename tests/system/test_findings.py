"""`profdb findings`, mostly on findings that reports carry."""

import json

import pytest
from rule_files import RuleFolder, add_run

from synthetic import FocusMetric, Kernel, Launch, RuleMessage, RuleResult, SourceMarker, profile


def launch(name, duration_ns=1e6, nvtx=(), **said):
    """Each keyword is a rule, with its message, or None for silence."""
    results = [RuleResult(rule, [message] if message else []) for rule, message in said.items()]
    return Launch(name, duration_ns=duration_ns, rule_results=results, nvtx=nvtx)


def warning(text="Too slow", **fields):
    return RuleMessage(text, "warning", **fields)


def listed(cli, columns, *args):
    return [tuple(row[column] for column in columns.split()) for row in cli.json("findings", *args)]


@pytest.fixture
def history(cli):
    advice = RuleMessage("Could be faster", speedup=10)
    add_run(cli, "r1", launch("k", Gone=warning(), Stays=advice, Comes=None), launch("dropped", Stays=advice))
    add_run(cli, "r2", launch("k", Gone=warning(), Stays=advice, Comes=None))
    add_run(cli, "r3", launch("k", Gone=None, Stays=advice, Comes=warning()))
    return cli


def test_ranking_is_by_time_at_stake_over_all_launches(cli):
    tenth, half = RuleMessage("a", speedup=10), RuleMessage("b", speedup=50)
    launches = [
        launch("once", 4e6, R=tenth),
        launch("no_estimate", 9e9, R=warning()),
        launch("small", 1e3, R=half),
    ]
    fine = launch("fine", R=RuleMessage("good", "ok"))
    add_run(cli, "a", *launches, fine, *[launch("often", 1e6, R=half)] * 3)
    assert listed(cli, "kernel launches at_stake_ns") == [
        ("no_estimate", 1, None),
        ("often", 3, 1.5e6),
        ("once", 1, 4e5),
        ("small", 1, 500),
    ]
    assert listed(cli, "kernel", "--type", "ok") == [("fine",)]


def test_first_and_last_seen(history):
    assert sorted(listed(history, "kernel rule status first_seen last_seen fixed_in")) == [
        ("dropped", "Stays", "open", "r1", "r1", None),
        ("k", "Comes", "open", "r3", "r3", None),
        ("k", "Gone", "fixed", "r1", "r2", "r3"),
        ("k", "Stays", "open", "r1", "r3", None),
    ]
    assert listed(history, "run first_seen fixed_in", "--run", "r2", "--rule", "Gone") == [("r2", "r1", "r3")]
    assert "seen r1 to r2, fixed in r3" in history("findings").stdout


def test_new_persisting_and_fixed(history):
    assert listed(history, "kernel rule status", "--baseline", "r1") == [
        ("k", "Comes", "new"),
        ("k", "Stays", "persisting"),
        ("k", "Gone", "fixed"),
        ("dropped", "Stays", "unchecked"),
    ]
    assert "1 new, 1 persisting, 1 fixed" in history("findings", "--baseline", "r2", "--run", "r3").stderr


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ("--run r2 --fail-on warning", 1),
        ("--run r2 --fail-on error", 0),
        ("--rule Gone --fail-on warning", 0),
        ("--rule Stays --fail-on warning", 0),
        ("--rule Stays --fail-on optimization --limit 0", 1),
        ("--baseline r1 --run r2 --fail-on optimization", 0),
        ("--baseline r2 --fail-on new", 1),
        ("--fail-on new", 2),
        ("--rule Comse --fail-on warning", 2),
        ("--kernel nothing", 2),
    ],
)
def test_exit_status(history, args, status):
    history("findings", *args.split(), status=status)


def test_a_gate_does_not_pass_for_want_of_rules(cli):
    add_run(cli, "a")
    assert "rules run" in cli("findings", "--origin", "report").stderr
    assert "rules run" in cli("findings", "--origin", "report", "--fail-on", "warning", status=2).stderr


def test_filters(cli):
    add_run(cli, "a", launch("gemm_nt", nvtx="step", R=warning()), launch("scan", nvtx="warmup", S=warning()))
    for args in (
        ["--kernel", "gemm*"],
        ["--rule", "R"],
        ["--nvtx-include", "step/"],
        ["--nvtx-exclude", "warmup/"],
    ):
        assert listed(cli, "kernel", *args) == [("gemm_nt",)]
    assert listed(cli, "kernel", "--origin", "rerun") == []
    assert "step/" in cli("findings", "--nvtx-include", "step").stderr


def test_a_problem_outlives_changes_of_numbers_and_generated_names(cli):
    add_run(cli, "a", launch("triton_poi_fused_add_0", R=warning("Uses 40 registers")))
    add_run(cli, "b", launch("triton_poi_fused_add_7", R=warning("Uses 48 registers")))
    assert listed(cli, "status message", "--baseline", "a") == [("persisting", "Uses 48 registers")]


def test_a_rerun_hides_what_the_same_rule_stored_unless_it_failed(cli):
    add_run(cli, "a", launch("k", R=warning("stored"), S=warning("kept")))
    rules = RuleFolder(cli)
    rules.write("R", 'fe.message(NvRules.MsgType.WARNING, "anew")')
    rules.write("S", "1 / 0")
    rules.run()
    assert sorted(listed(cli, "rule origin type")) == [
        ("R", "rerun", "warning"),
        ("S", "report", "warning"),
        ("S", "rerun", "error"),
    ]
    assert listed(cli, "message", "--origin", "report", "--rule", "R") == [("stored",)]


def test_a_change_passes_and_is_not_fixed(cli):
    for name, registers in [("a", 32), ("b", 64), ("c", 64)]:
        add_run(cli, name, Launch("k", {"launch__registers_per_thread": registers}))
    cli("rules", "run", "--rule", "RegistersRose")
    assert listed(cli, "run status fixed_in") == [("b", "past", None)]
    assert listed(cli, "status", "--baseline", "b") == []
    assert listed(cli, "status", "--baseline", "a", "--run", "b") == [("new",)]


def test_people_get_a_few_readable_lines(cli):
    text = "See @url:the guide:https://example.org/g@ and @section:X:Occupancy@. \x1b[31m" + "word " * 200
    message = warning(text, focus_metrics=[FocusMetric("regs", 255)])
    add_run(cli, "a", *[launch(f"k{i}", R=message) for i in range(20)])
    brief = cli("findings")
    assert len(brief.stdout.splitlines()) <= 36 and "20 findings" in brief.stderr
    assert "See the guide and Occupancy." in brief.stdout and "\x1b" not in brief.stdout
    verbose = cli("findings", "--verbose", "--all").stdout
    assert verbose.count("the guide (https://example.org/g)") == verbose.count("regs = 255") == 20
    assert len(cli("findings", "--format", "csv").stdout.splitlines()) == 21
    assert "| k0 " in cli("findings", "--format", "markdown").stdout


def test_sarif_puts_findings_on_source_lines(cli):
    markers = [
        SourceMarker("Here", file="/build/repo/src/my gemm.cu", line=12),
        SourceMarker("There", file="/usr/include/x.h", line=3),
    ]
    marked = Launch(
        "k", duration_ns=1e9, rule_results=[RuleResult("R", [warning("{a}", speedup=9)], markers=markers)]
    )
    unmarked = profile(Kernel("scan"), rule_results=[RuleResult("S", [RuleMessage("Advice")])])
    add_run(cli, "a", marked, unmarked)
    log = json.loads(cli("findings", "--format", "sarif", "--source-root", "/build/repo/").stdout)
    (run,) = log["runs"]
    assert log["version"] == "2.1.0" and [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["R", "S"]

    def summary(result):
        place = result["locations"][0]["physicalLocation"]
        return result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]

    assert [summary(result) for result in run["results"]] == [
        ("warning", "src/my%20gemm.cu", 12),
        ("warning", "file:///usr/include/x.h", 3),
        ("note", "file:///synthetic/src/scan.cu", 2),
    ]
    assert run["results"][0]["message"]["text"] == "Here\n\nk: {{a}}"


def test_a_finding_that_gets_more_severe_is_new(cli):
    add_run(cli, "a", launch("k", R=RuleMessage("Too slow", "optimization")))
    add_run(cli, "b", launch("k", R=RuleMessage("Too slow", "error")))
    cli("findings", "--baseline", "a", "--run", "b", "--fail-on", "error", status=1)
    assert listed(cli, "status", "--baseline", "b", "--run", "a") == [("persisting",)]


def test_a_gate_does_not_pass_on_skips_or_on_other_rules(cli):
    add_run(cli, "a", launch("k", Asked=None))
    add_run(cli, "b", launch("k", Other=None))
    add_run(cli, "c")
    cli("rules", "run", "--rule", "RegistersRose")
    assert cli.column("SELECT DISTINCT status FROM rule_results WHERE origin = 'rerun'") == ["skipped"]
    cli("findings", "--run", "a", "--rule", "Asked", "--fail-on", "error")
    for args in ("--run b --rule Asked", "--run b --rule RegistersRose", "--run c --origin report"):
        assert "nothing to judge" in cli("findings", *args.split(), "--fail-on", "error", status=2).stderr


def with_registers(name, registers, **fields):
    return Launch(name, {"launch__registers_per_thread": registers}, duration_ns=1e6, **fields)


def test_a_change_is_new_only_against_the_run_that_it_was_measured_against(cli):
    for name, registers in {"main": 64, "pr1": 32, "pr2": 64}.items():
        add_run(cli, name, with_registers("k", registers), args=["--branch", name])
    cli("rules", "run", "--rule", "RegistersRose")
    assert listed(cli, "status", "--baseline", "main", "--fail-on", "new") == [("open",)]
    cli("findings", "--baseline", "pr1", "--fail-on", "new", status=1)


def test_a_shifted_counter_makes_nothing_new(cli):
    def fused(first, light=None):
        def said(message):
            return [RuleResult("R", [message] if message else [])]

        return [
            with_registers(
                f"triton_poi_fused_add_{first}", 64, grid=(10, 1, 1), rule_results=said(warning())
            ),
            with_registers(
                f"triton_poi_fused_add_{first + 1}", 32, grid=(20, 1, 1), rule_results=said(light)
            ),
        ]

    add_run(cli, "a", *fused(0))
    add_run(cli, "b", *fused(1))
    add_run(cli, "c", *fused(1, light=warning()))
    cli("rules", "run", "--rule", "RegistersRose")
    assert listed(cli, "kernel rule status", "--baseline", "a", "--run", "b", "--fail-on", "new") == [
        ("triton_poi_fused_add_1", "R", "persisting"),
    ]
    assert listed(cli, "kernel status", "--baseline", "a", "--run", "c")[0] == (
        "triton_poi_fused_add_2",
        "new",
    )
    assert ("triton_poi_fused_add_2", "fixed") in listed(
        cli, "kernel status", "--baseline", "c", "--run", "a"
    )


def test_the_errors_about_unmeasured_launches_become_one_note(cli, corpus):
    cli("ingest", corpus / "reports/gemm-a10g/2025-02-26.ncu-rep")
    listed = cli("findings", "--all")
    assert "error ·" not in listed.stdout
    assert "--type error" in listed.stdout + listed.stderr
    assert "error ·" in cli("findings", "--type", "error").stdout
