"""What a Python rule can do: the NvRules interface, and the order and conditions in which it is applied."""

import json

import pytest
from rule_files import RuleFolder, add_run

from synthetic import Kernel, Launch, Section, profile


@pytest.fixture
def rules(cli):
    launch = Launch("k", {"regs": 64}, duration_ns=1e6, sections=[Section("LaunchStats", "Launch")])
    add_run(cli, "a", launch)
    return RuleFolder(cli)


def test_messages_with_their_speedups_and_focus_metrics(cli, rules):
    rules.write(
        "All",
        """
        fe.message("plain")
        fe.message("named", "Heading")
        fe.message(NvRules.IFrontend.MsgType_MSG_OK, "old spelling")
        id = fe.message(NvRules.MsgType.OPTIMIZATION, "see @url:this:https://example.org/a@", "Title")
        assert fe.speedup(id, NvRules.IFrontend.SpeedupType_LOCAL, 12)
        assert fe.focus_metric(id, "regs", action["regs"].value(), fe.Severity_SEVERITY_HIGH, "why")
        assert fe.focus_metric(id, "odd", float("nan"), fe.Severity_SEVERITY_LOW, "")
        assert not fe.speedup(99, fe.SpeedupType_GLOBAL, 1) and not fe.focus_metric(-1, "", 0, 0, "")
        assert (ctx.num_ranges(), ctx[0].num_actions(), NvRules.get_version(handle)) == (1, 1, "2026.1.0")
        """,
    )
    rules.run()
    assert cli.sql("SELECT origin, type, title, message, speedup, speedup_type FROM findings") == [
        ("rerun", "none", None, "plain", None, None),
        ("rerun", "none", "Heading", "named", None, None),
        ("rerun", "ok", None, "old spelling", None, None),
        ("rerun", "optimization", "Title", "see @url:this:https://example.org/a@", 12.0, "local"),
    ]
    assert cli.sql("SELECT name, value, severity, info FROM focus_metrics") == [
        ("regs", 64.0, "high", "why"),
        ("odd", None, "low", ""),
    ]


def test_tables_charts_and_proposals(cli, rules):
    rules.file("bars.chart", "BarChart {}")
    rules.write(
        "Rich",
        """
        config = {"title": "Top", "sort_by": {"column": "n", "order": "descending"}}
        fe.generate_table(fe.message("m"), ["n", "x", "what"], [[1, 0.5, range(2)], [2, 1.5, "b"]], config)
        fe.load_chart_from_file("bars.chart")
        ctx.controller().propose_rule("Next")
        fe.send_dict_to_children({"kept": 1})
        """,
    )
    rules.write("Ragged", 'fe.generate_table(fe.message("m"), ["a", "b"], [[1]])')
    rules.write("Mixed", 'fe.generate_table(fe.message("m"), ["a"], [[1], ["x"]])')
    rules.run()
    ((title, header, data),) = cli.sql("SELECT title, header, data FROM finding_tables")
    assert (title, json.loads(header)) == ("Top", ["n", "x", "what"])
    assert json.loads(data) == [[2, 1.5, "b"], [1, 0.5, "range(0, 2)"]]
    assert cli.sql("SELECT kind, content FROM rule_attachments") == [
        ("chart", "BarChart {}"),
        ("proposal", "Next"),
    ]
    assert rules.outcomes("Ragged")[0][1].startswith("ValueError")
    assert rules.outcomes("Mixed")[0][1].startswith("TypeError")


def test_a_marker_on_an_instruction_gets_its_source_line(cli):
    add_run(cli, "a", profile(Kernel("scan")))
    pc, file, line = cli.sql("SELECT pc, file, line FROM source_lines LIMIT 1")[0]
    rules = RuleFolder(cli)
    rules.write(
        "Marks",
        f"""
        assert action.source_files().has_key({file!r}) and "FFMA" in ctx.backend().get_opcodes(action, "FMA")
        fe.source_marker("here", {pc}, NvRules.MarkerKind.SASS, NvRules.MsgType.WARNING)
        fe.source_marker("there", 7, NvRules.MarkerKind.SOURCE, "b.cu")
        """,
    )
    rules.run()
    assert cli.sql("SELECT type, message, pc, file, line FROM source_markers") == [
        ("warning", "here", pc, file, line),
        ("none", "there", None, "b.cu", 7),
    ]


def test_parents_come_first_and_only_children_receive_from_them(rules):
    receive = 'fe.message(str(fe.receive_dict_from_parent("Z")))'
    rules.write("A", receive, parents=["Z", "Absent"])
    rules.write("B", receive)
    rules.write("C", 'fe.message(str(ctx.controller().get_message_vault().Get("B2")))')
    rules.write("B2", 'ctx.controller().get_message_vault().Put("B2", {"v": 5})')
    rules.write("Z", 'fe.send_dict_to_children({"x": 1, "y": 2}); fe.send_dict_to_children({"y": 3})')
    assert rules.applied() == ["Z", "A", "B", "B2", "C"]
    assert [rules.messages(rule) for rule in "ABC"] == [["{'x': 1.0, 'y': 3.0}"], ["{}"], ["{'v': 5.0}"]]


def test_a_cycle_is_named_and_nothing_runs(rules):
    rules.write("A", parents=["B"])
    rules.write("B", parents=["C"])
    rules.write("C", top='def evaluate(h): NvRules.require_rules(h, ["B"])')
    assert "cycle: B -> C -> B" in rules.run(status=2).stderr
    assert rules.calls() == []


def test_two_rules_cannot_share_an_identifier(rules):
    rules.file("copy.py", rules.write("A").read_text())
    error = rules.run(status=2).stderr
    assert "A.py" in error and "copy.py" in error


def test_what_is_missing_skips_a_rule(cli, rules):
    rules.write("HasAll", top='def get_section_identifier(): return "LaunchStats"')
    rules.write("Section", top='def get_section_identifier(): return "Occupancy"')
    rules.write("Declared", top='def evaluate(h): NvRules.require_metrics(h, ["regs", "a", "b"])')
    rules.write("Dependent", top='def evaluate(h): NvRules.get_evaluator(h).require_rule("Section")')
    rules.write("Orphan", top='def evaluate(h): NvRules.require_rules(h, ["Nobody"])')
    rules.write("Trips", 'fe.message("half"); action.metric_by_name("c").as_double()')
    rules.write("Subscripts", 'action["d"]')
    rules.write("GivesUp", 'action.metric_by_name("e") or NvRules.raise_exception(handle, "needs: e")')
    rules.run()
    assert dict(cli.sql("SELECT rule, reason FROM rule_results WHERE status <> 'failed'")) == {
        "HasAll": None,
        "Section": "missing section: Occupancy",
        "Declared": "missing metric: a, b",
        "Dependent": "required rule skipped: Section",
        "Orphan": "missing rule: Nobody",
        "Trips": "missing metric: c",
        "Subscripts": "missing metric: d",
        "GivesUp": "missing metric: e",
    }
    assert cli.sql("SELECT * FROM findings") == []
    assert len(cli.json("query", "rule-problems")) == 7


def test_an_unrelated_error_is_not_blamed_on_an_optional_metric(rules):
    rules.write("Buggy", 'action.metric_by_name("optional"); action.source_info(1).line()')
    rules.run()
    assert rules.outcomes("Buggy")[0][0] == "failed"


def test_added_metrics_reach_later_rules_and_not_the_database(cli, rules):
    measured = cli.sql("SELECT * FROM metrics")
    rules.write(
        "Adds",
        """
        kinds = NvRules.IMetric
        action.add_integer_metric("regs", kinds.ValueKind_UINT64, 1)
        metric = action.add_metric("derived")
        metric.set_uint64(kinds.ValueKind_UINT64, 2**64 - 1)
        metric.set_double(0, kinds.ValueKind_FLOAT, -0.0)
        metric.set_double(1, kinds.ValueKind_DOUBLE, float("nan"))
        metric.mutable_correlation_ids().set_string(0, kinds.ValueKind_STRING, "id")
        """,
    )
    reads = """
        m = action["derived"]
        ids = m.correlation_ids()
        fe.message(str((action["regs"].value(), m.value(), m.value(0), m.kind(0), m.value(1), ids.value(0))))
        """
    needs = 'def evaluate(h): NvRules.require_metrics(h, ["derived"])'
    expected = [f"(64, {2**64 - 1}, -0.0, 3, nan, 'id')"]
    rules.write("Reads", reads, top=needs)
    rules.run()
    assert rules.messages("Reads") == expected

    rules.write("ReadsLater", reads, top=needs)
    assert rules.applied() == ["ReadsLater"]
    assert rules.messages("ReadsLater") == expected
    assert cli.sql("SELECT * FROM metrics") == measured


def test_only_rules_are_run_and_nothing_is_written_beside_them(cli, rules):
    rules.file("NvRules.py", "def get_identifier(): pass\nraise SystemExit('not ours')")
    rules.file("setup.py", "open('ran', 'w')")
    rules.file("base.py", "def apply(fe): fe.message('from a helper')")
    rules.write("A", "print('chatter'); base.apply(fe)", top="import base")
    (cli.folder / "signal.py").write_text("raise SystemExit('from the working folder')")
    before = sorted(rules.path.iterdir())
    result = rules.run("--format", "json")
    assert json.loads(result.stdout) == [{"rule": "A", "done": 1, "skipped": 0, "failed": 0, "findings": 1}]
    assert "chatter" in result.stderr
    assert sorted(rules.path.iterdir()) == before and not (cli.folder / "ran").exists()


def test_each_folder_has_its_own_helpers(cli, rules):
    other = RuleFolder(cli, "other")
    for folder, name in [(rules, "A"), (other, "B")]:
        folder.file("shared.py", f"WORD = 'of {name}'")
        folder.write(name, "import shared; fe.message(shared.WORD)")
    rules.run("--rules", other.path, "--rules", "builtin")
    assert rules.messages("A") + rules.messages("B") == ["of A", "of B"]
    assert rules.outcomes("RegistersRose") == [("skipped", "missing metric: launch__registers_per_thread")]


def test_what_a_module_keeps_does_not_reach_the_next_report(cli, rules):
    add_run(cli, "b")
    rules.file("cache.py", "seen = []")
    rules.write("Keeps", "cache.seen.append(action); fe.message(str(len(cache.seen)))", top="import cache")
    rules.run("--jobs", 1)
    assert rules.messages("Keeps") == ["1", "1"]


def test_list_describes_rules_and_finds_an_installation(cli, rules, tmp_path):
    rules.write("B", top='def get_name(): return "Second"', parents=["C"])
    rules.write("C")
    listed = cli.json("rules", "list", "--rules", rules.path)
    assert [(row["rule"], row["title"], row["parents"]) for row in listed] == [
        ("C", "C", ""),
        ("B", "Second", "C"),
    ]

    sections = tmp_path / "prefix/nsight-compute-2025.1.0/sections"
    sections.parent.mkdir(parents=True)
    rules.path.rename(sections)
    (sections / "SpeedOfLight.section").touch()
    env = {"PROFDB_NCU": str(tmp_path / "prefix")}
    builtin = cli("rules", "list", env=env)
    assert "RegistersRose" in builtin.stdout and f"{sections} (--rules ncu)" in builtin.stderr
    assert cli.json("rules", "list", "--rules", "ncu", env=env)[0]["file"] == str(sections / "C.py")


def test_bad_requests_say_what_to_do(cli, rules):
    assert "holds no rules" in rules.run(status=2).stderr
    assert "no such folder" in cli("rules", "run", "--rules", "nowhere", status=2).stderr
    rules.write("A")
    assert "no rule 'B'" in rules.run("--rule", "B", status=2).stderr
    assert "--timeout" in rules.run("--timeout", 0, status=2).stderr
    assert "--jobs" in rules.run("--jobs", 0, status=2).stderr
    for python in ("/no/python", "false"):
        assert "PROFDB_PYTHON" in rules.run(env={"PROFDB_PYTHON": python}, status=2).stderr
    assert cli.sql("SELECT * FROM rule_results") == []


def test_built_in_rules_need_no_python(cli):
    add_run(cli, "a", profile(Kernel("scan", coalescing=0.2)))
    cli("rules", "run", env={"PROFDB_PYTHON": "/no/python"})
    assert cli.one("SELECT count(*) FROM findings WHERE origin = 'rerun' AND type <> 'error'") > 0
