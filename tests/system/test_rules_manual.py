"""The three rules of docs/rules.md do what the page says."""

import subprocess

import pytest
from harness import BUILD, ROOT
from rule_files import RuleFolder, add_run
from test_docs import blocks
from traces import ingest

from synthetic import Launch

PAGE = ROOT / "docs/rules.md"


@pytest.fixture(autouse=True)
def one_bad_launch_and_one_good(cli):
    bad = Launch("bad", {"launch__block_size": 1024, "launch__registers_per_thread": 200}, duration_ns=2e3)
    good = Launch("good", {"launch__block_size": 128, "launch__registers_per_thread": 32}, duration_ns=1e6)
    add_run(cli, "a", bad, good)


def found(cli):
    return sorted((row["kernel"], row["rule"], row["message"]) for row in cli.json("findings"))


def test_the_rules_in_sql_and_python(cli):
    rules = RuleFolder(cli)
    rules.file("BigBlocks.sql", blocks(PAGE, "text")[0])
    rules.file("registers.py", *blocks(PAGE, "python"))
    rules.run()
    assert found(cli) == [
        ("bad", "BigBlocks", "Blocks of 1024 threads leave the scheduler little choice."),
        ("bad", "ManyRegisters", "Uses 200 registers a thread."),
    ]


def test_the_rule_about_a_run(cli):
    def program(it):
        for step, work in enumerate([100, 60_000, 70_000]):
            with it.range(f"step {step}"):
                it.launch(10)
                it.work(work)

    ingest(cli, program)
    rules = RuleFolder(cli)
    rules.file("SlowSteps.sql", blocks(PAGE, "text")[1])
    rules.run()
    assert (None, "SlowSteps", "2 steps take over 50 ms.") in found(cli)


def test_the_rule_in_cpp(cli):
    output = subprocess.check_output([BUILD / "bin/rule_example"], cwd=cli.folder, text=True)
    assert output == "ShortKernel: 1 findings\n"
    assert [row[:2] for row in found(cli)] == [("bad", "ShortKernel")]
