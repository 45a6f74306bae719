"""A rule fails alone, and no work is done twice."""

import os
import signal

import pytest
from harness import is_running, wait_until
from rule_files import RuleFolder, add_run

from synthetic import Launch, RuleMessage, RuleResult


@pytest.fixture
def rules(cli):
    add_run(cli, "a")
    return RuleFolder(cli)


def test_a_rule_that_raises_or_crashes_fails_alone(cli, rules):
    rules.write("A", 'action.add_double_metric("x", 4, 1.5); fe.send_dict_to_children({"y": 2})')
    rules.write("Crashes", "import os; os.kill(os.getpid(), 11)")
    rules.write("Exits", "import os; os._exit(7)")
    rules.write("Quits", "raise SystemExit(3)")
    rules.write("Raises", "1 / 0")
    rules.write(
        "Z", """fe.message(f'{action["x"].value()} {fe.receive_dict_from_parent("A")}')""", parents=["A"]
    )
    assert "Raises failed on action 1: ZeroDivisionError" in rules.run().stderr

    reasons = dict(cli.sql("SELECT rule, reason FROM rule_results WHERE status = 'failed'"))
    assert sorted(reasons) == ["Crashes", "Exits", "Quits", "Raises"]
    assert "signal 11" in reasons["Crashes"] and 'Crashes.py", line' in reasons["Crashes"]
    assert reasons["Exits"] == "the interpreter exited with status 7"
    assert (
        "Traceback" in reasons["Raises"]
        and "1 / 0" in reasons["Raises"]
        and "host.py" not in reasons["Raises"]
    )
    assert rules.messages("Raises") == ["The rule failed: ZeroDivisionError: division by zero"]
    assert rules.messages("Z") == ["1.5 {'y': 2.0}"]


def test_a_rule_that_hangs_is_stopped_with_what_it_started(cli, rules):
    child = 'open("child", "w").write(str(subprocess.Popen(["sleep", "300"]).pid))'
    rules.write("Hangs", f"{child}\ntime.sleep(300)", top="import subprocess, time")
    rules.write("Z", 'fe.message("fine")')
    rules.run("--timeout", 2)
    ((status, reason),) = rules.outcomes("Hangs")
    assert status == "failed" and "time limit of 2 s" in reason and 'Hangs.py", line' in reason
    assert rules.messages("Z") == ["fine"]
    wait_until(lambda: not is_running((cli.folder / "child").read_text()))


def test_a_file_that_cannot_be_loaded_fails_alone_until_it_is_mended(cli, rules):
    rules.write("Aborts", top="import os; os._exit(1)")
    rules.write("Good")
    rules.file("typo.py", "NAME = 'Typo'\ndef get_identifier(): return NAME\ndef apply(handle) pass")
    rules.file("half.py", "def apply(handle): pass")
    assert rules.applied() == ["Good"]
    reasons = dict(cli.sql("SELECT rule, reason FROM rule_results WHERE status = 'failed'"))
    assert sorted(reasons) == ["Aborts", "half.py", "typo.py"]
    assert reasons["typo.py"].startswith("SyntaxError") and "get_identifier()" in reasons["half.py"]

    rules.write("Aborts")
    rules.file("typo.py", "NAME = 'Typo'\ndef get_identifier(): return NAME\ndef apply(handle): pass")
    rules.run()
    assert cli.column("SELECT rule FROM rule_results WHERE status = 'failed'") == ["half.py"]


def test_a_second_run_does_no_work_and_needs_no_python(cli, rules):
    rules.write("Fails", "1 / 0")
    rules.write("Skipped", top='def get_section_identifier(): return "None"')
    rules.write("Works", 'fe.message("m")')
    assert rules.applied() == ["Fails", "Works"]
    before = cli.db.read_bytes()
    assert "1 action is up to date" in rules.run(env={"PROFDB_PYTHON": "/no/python"}).stderr
    assert cli.db.read_bytes() == before

    assert rules.applied("--retry-failed") == ["Fails"]
    assert rules.applied("--force") == ["Fails", "Works"]
    assert rules.messages("Works") == ["m"]
    add_run(cli, "b")
    rules.run()
    assert rules.calls() == ["Fails 2", "Works 2"]


def test_an_edit_reruns_the_rule_and_its_children_and_replaces_their_findings(cli, rules):
    rules.write("Other")
    rules.write("Parent", 'fe.send_dict_to_children({"x": 1})')
    rules.write("Child", 'fe.message(str(fe.receive_dict_from_parent("Parent")))', parents=["Parent"])
    rules.run()

    table = 'fe.generate_table(id, ["a"], [[1]]); fe.focus_metric(id, "m", 1, 0, "")'
    child = f"""id = fe.message(f'x is {{fe.receive_dict_from_parent("Parent")["x"]}}'); {table}"""
    rules.write("Child", child, parents=["Parent"])
    assert rules.applied() == ["Child"]
    assert rules.messages("Child") == ["x is 1.0"]

    rules.write("Parent", 'fe.send_dict_to_children({"x": 2})')
    assert rules.applied() == ["Parent", "Child"]
    assert rules.messages("Child") == ["x is 2.0"]
    cli("check")


def test_a_change_to_an_added_metric_reruns_the_rules_after_it(rules):
    rules.write("Reads", 'fe.message(str(action["x"].value()))')
    rules.run()
    for value in (1, 2):
        rules.write("Adds", f'action.add_integer_metric("x", 6, {value})')
        rules.run()
        assert rules.messages("Reads") == [str(value)]


@pytest.mark.parametrize(
    ("use", "helper"),
    [
        ("import outer; fe.message(outer.inner.WORD)", "inner.py"),
        ("from package import part; fe.message(part.WORD)", "package/part.py"),
        ("import importlib; fe.message(importlib.import_module('inner').WORD)", "inner.py"),
    ],
)
def test_an_edit_to_a_helper_reruns_its_users(rules, use, helper):
    rules.file("outer.py", "import inner")
    rules.write("Other")
    rules.write("User", use)
    rules.file(helper, "WORD = 'one'")
    rules.run()
    rules.file(helper, "WORD = 'two'")
    assert rules.applied() == ["User"]
    assert rules.messages("User") == ["two"]


def test_options_choose_actions_and_rules(cli, rules):
    add_run(cli, "b", Launch(nvtx="warmup"), Launch(nvtx="step"))
    rules.write("A", parents=["B"])
    rules.write("B")
    rules.write("C")
    rules.run("--run", "b", "--nvtx-include", "step/", "--rule", "A")
    assert rules.calls() == ["B 3", "A 3"]
    assert "step/" in rules.run("--nvtx-include", "step").stderr
    rules.run("--run", "a")
    assert rules.calls() == ["B 1", "A 1", "C 1"]


def test_workers_run_at_the_same_time(cli, rules):
    add_run(cli, "b")
    wait_for_the_other = """
        open(f"arrived-{action.id()}", "w").close()
        while len(glob.glob("arrived-*")) < 2:
            time.sleep(0.01)
        """
    rules.write("Meets", wait_for_the_other, top="import glob, time")
    rules.run("--jobs", 2)
    assert rules.outcomes("Meets") == [("done", None)] * 2


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(cli, rules, how):
    add_run(cli, "b", Launch(), Launch())
    stall_on_the_last = """
        time.sleep(0.15)
        if action.id() == 3 and not os.path.exists("worker"):
            pathlib.Path("pid").write_text(str(os.getpid()))
            os.rename("pid", "worker")
            time.sleep(300)
        fe.message("m")
        """
    rules.write("Slow", stall_on_the_last, top="import os, pathlib, time")
    with cli.start("rules", "run", "--rules", rules.path, "--jobs", 1, start_new_session=True) as process:
        wait_until((cli.folder / "worker").exists)
        os.killpg(process.pid, how)
    wait_until(lambda: not is_running((cli.folder / "worker").read_text()))

    rules.calls()
    rules.run()
    assert rules.calls() == ["Slow 3"]
    assert rules.messages("Slow") == ["m"] * 3


def test_two_runs_at_once_store_each_result_once(cli, rules):
    add_run(cli, "b", *[Launch()] * 20)
    rules.write("A", 'fe.message("m")')
    with cli.start("rules", "run", "--rules", rules.path) as other:
        rules.run()
        assert other.wait() == 0
    assert rules.messages("A") == ["m"] * 21


def test_results_survive_a_merge_and_go_with_their_run(cli, rules):
    rules.write("A", 'fe.message("m"); fe.send_dict_to_children({"x": 1})')
    rules.run()
    merged = cli.folder / "merged.sqlite"
    cli("merge", cli.db, "--db", merged)
    assert rules.applied("--db", merged) == []
    cli("rm", "a")
    assert cli.sql("SELECT * FROM _rules") == cli.sql("SELECT * FROM _rule_descriptions") == []
    cli("check")


def test_a_rule_can_be_forgotten_but_not_what_a_report_stored(cli, rules):
    add_run(cli, "b", Launch(rule_results=[RuleResult("A", [RuleMessage("stored")])]))
    rules.write("A", 'fe.message("m")')
    rules.write("B", 'fe.message("m")')
    rules.run()
    assert "'Typo'" in cli("rules", "forget", "B", "Typo", status=2).stderr
    assert "2 results" in cli("rules", "forget", "A").stderr
    assert (rules.messages("A"), rules.messages("B")) == (["stored"], ["m", "m"])
    cli("check")
