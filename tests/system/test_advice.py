"""`profdb findings` as advice: believable savings, one finding for each cause, and renamed kernels."""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import nsight_compute
import profdb
import pytest
from harness import Profdb
from rule_files import RuleFolder, add_run

from synthetic import Kernel, Launch, RuleMessage, RuleResult, Section, profile
from synthetic.nsys import write_export

# Before, after, the alias, and the rules of profdb and of Nsight Compute that name the problem.
SAMPLES = [
    ("transposeCoalesced", "transposeNoBankConflicts", None, "BankConflicts", "UncoalescedSharedAccess"),
    ("addConstDouble3", "addConstDouble", None, "UncoalescedAccess", "UncoalescedGlobalAccess"),
    ("sobelDouble", "sobelFloat", "Sobel<double>=Sobel<float>", "DoublePrecision", "SOLFPRoofline"),
]
STREAMING = Kernel("stream")  # its device memory is saturated


def said(rule, text="Advice", **fields):
    return RuleResult(rule, [RuleMessage(text, **fields)])


@pytest.fixture(scope="module", params=["stored", "applied"])
def samples(request, tmp_path_factory):
    cli = Profdb(tmp_path_factory.mktemp("samples"))
    for path in nsight_compute.samples():
        cli("ingest", path, "--run", path.stem)
    if request.param == "applied":
        cli("rules", "run")
    return cli


@pytest.mark.parametrize(("before", "after", "alias", "own", "vendors"), SAMPLES)
def test_the_first_advice_is_the_problem_and_the_fix_is_seen(samples, before, after, alias, own, vendors):
    first = samples.json("findings", "--run", before)[0]
    assert first["rule"] == own and vendors in first["same_cause"]
    sides = ["--baseline", before, "--run", after, "--alias", alias or f"{before}={after}"]
    rows = samples.json("findings", *sides, "--fail-on", "new")
    assert [row["status"] for row in rows if row["rule"] == own] == ["fixed"]
    assert "[fixed]" in samples("findings", *sides).stdout
    assert not any(row["is_description"] and row["status"] in ("new", "fixed") for row in rows)


def test_a_kernel_at_its_limit_is_promised_nothing(samples):
    rows = samples.json("findings", "--run", "transposeNoBankConflicts")
    assert {(row["at_stake_ns"], row["bottleneck"]) for row in rows} == {(None, "Memory bound")}
    lines = samples("findings", "--run", "transposeNoBankConflicts").stdout.splitlines()
    assert lines[1].strip() == "transposeNoBankConflicts: Memory bound" and "89%" in lines[2]


def test_any_rules_estimate_is_bounded_by_the_busiest_unit(cli):
    add_run(cli, "a", profile(STREAMING, rule_results=[said("Hopeful", speedup=95)]))
    (row,) = cli.json("findings")
    assert row["rule_speedup"] == 95 and row["speedup"] <= 20 and "95%" in row["caveat"]
    assert row["at_stake_ns"] == pytest.approx(row["kernel_ns"] * row["speedup"] / 100)
    assert "≤" in cli("findings").stdout and "Nsight Compute's Hopeful" in cli("findings").stdout


def test_findings_with_one_cause_are_one_and_ours_leads(cli):
    stored = [said("UncoalescedGlobalAccess", speedup=99), said("MemoryCacheAccessPattern", speedup=9)]
    add_run(cli, "a", profile(dataclasses.replace(STREAMING, coalescing=0.25), rule_results=stored))
    cli("rules", "run")
    first = cli.json("findings")[0]
    assert (first["rule"], first["author"]) == ("UncoalescedAccess", "profdb")
    assert sorted(first["same_cause"].split()) == ["MemoryCacheAccessPattern", "UncoalescedGlobalAccess"]
    assert len(cli.json("findings", "--rule", "MemoryCacheAccessPattern")) == 1


def test_a_description_is_never_new_or_fixed(cli):
    for name, title in [("a", "Latency Issue"), ("b", "High Memory Throughput")]:
        add_run(cli, name, Launch("k", rule_results=[said("SOLBottleneck", title=title)]))
    assert [(row["status"], row["fixed_in"]) for row in cli.json("findings")] == [
        ("open", None),
        ("past", None),
    ]
    assert [row["status"] for row in cli.json("findings", "--baseline", "a", "--fail-on", "new")] == ["open"]


def test_a_rule_that_stored_nothing_was_applied_if_its_section_was_collected(cli):
    result = RuleResult("R", [RuleMessage("Advice")], section="S")
    add_run(cli, "a", Launch("k", rule_results=[result], sections=[Section("S", "S")]))
    for name, section, status in [("b", "T", "unchecked"), ("c", "S", "fixed")]:
        add_run(cli, name, Launch("k", rule_results=[RuleResult("Other")], sections=[Section(section, "")]))
        assert [row["status"] for row in cli.json("findings", "--baseline", "a")] == [status]


def test_a_report_with_fewer_metrics_fixes_nothing(cli):
    add_run(cli, "a", profile(Kernel("k", shared_bytes=4e9, bank_conflicts=16), demangled_name="k()"))
    add_run(cli, "b", Launch("k", demangled_name="k()", duration_ns=1e6))
    cli("rules", "run")
    for options, status in [([], "open"), (["--baseline", "a"], "unchecked")]:
        assert [row["status"] for row in cli.json("findings", "--rule", "BankConflicts", *options)] == [
            status
        ]


def test_a_trace_fixes_nothing_that_counters_showed(cli):
    conflicted = Kernel("k", shared_bytes=4e9, bank_conflicts=16)
    add_run(cli, "a", profile(conflicted, demangled_name="k(float *)"))
    with write_export(cli.folder / "trace.sqlite") as export:
        export.kernel("k", 0)
    cli("ingest", "trace.sqlite", "--run", "b", "--time", "2027-01-01")
    cli("rules", "run")
    assert [row["status"] for row in cli.json("findings", "--baseline", "a", "--rule", "BankConflicts")] == [
        "unchecked"
    ]


@pytest.mark.parametrize(
    ("rule", "duration_ns", "status"),
    [("FPInstructions", 1e5, 0), ("FPInstructions", 9e5, 1), ("Policy", 1e5, 1)],
)
def test_tuning_advice_that_a_speed_up_uncovers_passes_the_gate(cli, rule, duration_ns, status):
    add_run(cli, "a", Launch("k", duration_ns=1e6, rule_results=[RuleResult(rule)]))
    add_run(cli, "b", Launch("k", duration_ns=duration_ns, rule_results=[said(rule)]))
    (row,) = cli.json("findings", "--baseline", "a", "--fail-on", "new", status=status)
    assert (row["status"], row["fails_gate"]) == ("new", status)


def test_an_alias_follows_a_renamed_kernel(cli):
    add_run(cli, "a", Launch("old", rule_results=[said("Stays"), said("Gone")]))
    add_run(cli, "b", Launch("new", rule_results=[said("Stays"), RuleResult("Gone")]))
    assert "--alias" in cli("findings", "--baseline", "a", "--fail-on", "new", status=1).stderr
    rows = cli.json("findings", "--baseline", "a", "--fail-on", "new", "--alias", "old=new")
    assert [(row["rule"], row["status"]) for row in rows] == [("Stays", "persisting"), ("Gone", "fixed")]

    (cli.folder / "names.toml").write_text('[[alias]]\nold = "old"\nnew = "new"\n')
    rows = cli.json("findings", "--config", "names.toml", "--kernel", "new")
    assert [(row["first_seen"], row["fixed_in"]) for row in rows] == [("a", None), ("a", "b")]
    assert "old=nwe matches nothing" in cli("findings", "--alias", "old=nwe").stderr


def test_a_closed_library_gets_no_advice_to_edit_it(cli):
    name = "ampere_sgemm_128x64_nn"
    add_run(cli, "a", Launch(name, demangled_name=name, rule_results=[said("SharedMemoryConflicts")]))
    result = cli("findings", "--format", "json")
    assert json.loads(result.stdout) == [] and "cuBLAS" in result.stderr
    assert len(cli.json("findings", "--rule", "SharedMemoryConflicts")) == 1


def test_a_debug_build_is_the_one_finding_and_fixes_nothing(cli):
    add_run(cli, "a", Launch("k", rule_results=[said("Gone")]))
    add_run(cli, "b", Launch("k", rule_results=[RuleResult("Gone"), said("CPIStall"), said("Occupancy")]))
    cli.sql("UPDATE _actions SET debug_build = action_id - 1")
    assert [row["rule"] for row in cli.json("findings", "--run", "b")] == ["DebugBuild"]
    rows = cli.json("findings", "--baseline", "a", "--fail-on", "warning", status=1)
    assert [(row["rule"], row["status"]) for row in rows] == [("DebugBuild", "new"), ("Gone", "unchecked")]
    assert "k [debug build]" in cli("actions").stdout
    assert len(cli.json("actions", "k [debug build]")) == 2


def test_a_long_message_keeps_its_caveat(cli):
    text = "Use FP32. " + "See the table of this section. " * 30 + "However, this may gain nothing."
    add_run(cli, "a", Launch("k", rule_results=[said("R", text)]))
    printed = " ".join(cli("findings").stdout.split())
    assert "… However, this may gain nothing." in printed and printed.count("See the table") < 15


def test_python_gives_the_answers_of_the_commands(cli):
    add_run(cli, "a", profile(STREAMING))
    add_run(cli, "b", profile(dataclasses.replace(STREAMING, coalescing=0.25)))
    database = profdb.open(cli.db)
    (cli.folder / "Mine.sql").write_text("SELECT 1 AS action_id, 'said' AS message")
    applied = database.run_rules(["builtin", cli.folder / "Mine.sql"])
    assert [(tally.done, tally.findings) for tally in applied.tallies if tally.rule == "Mine"] == [(2, 1)]
    assert "Nothing to do" in repr(database.run_rules())
    folder = RuleFolder(cli)
    folder.write("InPython")
    assert [(tally.rule, tally.done) for tally in database.run_rules(folder.path).tallies] == [
        ("InPython", 2)
    ]

    found = database.findings(baseline=database.runs()[0], fail_on="new")
    assert found.to_dict() == cli.json("findings", "--baseline", "a", "--fail-on", "new", status=1)
    assert json.loads(found.to_sarif())["runs"][0]["results"][0]["ruleId"] == "UncoalescedAccess"
    with pytest.raises(AssertionError, match="Uncoalesced global access"):
        found.assert_passed()
    between = database.findings(action=2, baseline_action=1).findings
    assert [(one.rule, one.status) for one in between] == [(one.rule, one.status) for one in found.findings]
    with pytest.raises(profdb.InvalidArgumentError, match="`fail_on=new` needs"):
        database.findings(fail_on="new")


@pytest.fixture(scope="module")
def advised(demo, tmp_path_factory):
    cli = Profdb(shutil.copytree(demo.folder, tmp_path_factory.mktemp("advised") / "demo"))
    cli("rules", "run")
    return cli


def test_sarif_has_what_github_requires(advised):
    (run,) = json.loads(advised("findings", "--format", "sarif").stdout)["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[field]["text"] for field in ("shortDescription", "fullDescription", "help"))
    prints = [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
    assert len(set(prints)) == len(prints) > 0
    for result in run["results"]:
        assert result["locations"][0]["physicalLocation"]["region"]["startLine"] >= 1


def test_a_fingerprint_outlives_numbers_and_generated_names(cli):
    def fingerprint(name, kernel, text):
        add_run(cli, name, Launch(kernel, rule_results=[said("R", text)]))
        (run,) = json.loads(cli("findings", "--run", name, "--format", "sarif").stdout)["runs"]
        return run["results"][0]["partialFingerprints"]

    first = fingerprint("a", "triton_poi_fused_add_0", "Uses 40")
    assert (
        first == fingerprint("b", "triton_poi_fused_add_3", "Uses 48") != fingerprint("c", "other", "Uses 40")
    )


def test_sarif_fits_its_schema(advised, cli):
    if not os.environ.get("PROFDB_SARIF_SCHEMA"):
        pytest.skip("PROFDB_SARIF_SCHEMA does not name the schema; scripts/lib/sarif-schema fetches it")
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(Path(os.environ["PROFDB_SARIF_SCHEMA"]).read_text())
    with write_export(cli.folder / "idle.sqlite") as export:  # for a finding about a whole run
        for number in range(20):
            export.kernel("k", 5_000_000 * number)
    cli("ingest", "idle.sqlite")
    for source, options in [(advised, []), (advised, ["--baseline", "build-01"]), (cli, [])]:
        log = json.loads(source("findings", "--format", "sarif", *options).stdout)
        assert log["runs"][0]["results"]
        jsonschema.validate(log, schema)
