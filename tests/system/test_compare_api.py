"""compare, history and write_report from Python give the commands' answers."""

import inspect
import os
import re
import subprocess
import sys

import profdb
import pytest
from builds import launch
from harness import BUILD, ROOT


@pytest.fixture(scope="module")
def database(demo):
    return profdb.open(demo.db)


@pytest.mark.parametrize(
    ("method", "command", "positional"),
    [
        ("compare", "compare", {"baseline", "candidate"}),
        ("history", "history", {"kernel"}),
        ("write_report", "report", set()),
    ],
)
def test_the_arguments_are_the_commands_options(cli, method, command, positional):
    options = re.findall(r"^ {2,8}(?:-\w, *)?--([\w-]+)", cli(command, "--help").stdout, re.MULTILINE)
    expected = {option.replace("-", "_") for option in options} - {"help", "db", "format"} | positional
    assert set(inspect.signature(getattr(profdb.Database, method)).parameters) - {"self"} == expected


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({}, []),
        ({"threshold": "500%"}, ["--threshold", "500%"]),
        ({"metric": "launch__registers_per_thread"}, ["--metric", "launch__registers_per_thread"]),
        (
            {"nvtx_include": ["forward/"], "group_by_nvtx": True},
            ["--nvtx-include=forward/", "--group-by-nvtx"],
        ),
        ({"nvtx_include": "absent/"}, ["--nvtx-include=absent/"]),
    ],
)
def test_a_comparison_is_the_commands(demo, database, arguments, options):
    comparison = database.compare("build-11", "build-12", **arguments)

    def command(form):
        return demo("compare", "build-11", "build-12", *options, "--format", form, status=None)

    assert comparison.to_dict() == demo.json("compare", "build-11", "build-12", *options, status=None)
    assert comparison.passed == bool(comparison) == (command("table").returncode == 0)
    # An obstacle names the options that override it, as each front end spells them.
    in_python = command("markdown").stdout.replace(
        "--allow empty or --force", r"\`allow=empty\` or \`force\`"
    )
    assert comparison._repr_markdown_() == in_python
    assert comparison.to_junit() == command("junit").stdout


def test_a_comparison_has_attributes_and_prints_as_the_command(demo, database):
    comparison = database.compare(*database.runs()[-2:])
    assert f"{comparison}\n" == demo("compare", "build-11", "build-12", status=1).stdout
    assert (comparison.verdict, comparison.candidate.runs) == ("regressed", ["build-12"])
    gemm = comparison.kernels[0]
    assert (gemm.name, gemm.verdict, gemm.fails_gate, gemm.unit) == ("gemm", "regressed", True, "ns")
    assert gemm.change == pytest.approx(gemm.candidate / gemm.baseline - 1)


def test_an_assertion_has_the_explanation(database):
    database.compare("build-10", "build-11").assert_passed()
    with pytest.raises(AssertionError, match=r"(?s)^regressed \(1 regressed.*128 → 255"):
        database.compare("build-11", "build-12").assert_passed()
    with pytest.raises(AssertionError, match="the baseline is empty"):
        database.compare("branch:absent", "build-12").assert_passed()


def test_pytest_shows_the_whole_explanation_of_a_one_line_test(demo, tmp_path):
    line = f'profdb.open("{demo.db}").compare("build-11", "build-12").assert_passed()'
    (tmp_path / "test_speed.py").write_text(f"import profdb\ndef test_speed():\n    {line}\n")
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    command = [sys.executable, ROOT / "scripts/lib/pytest", "test_speed.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    for shown in demo("compare", "build-11", "build-12", status=1).stdout.splitlines():
        assert shown.strip() in done.stdout


@pytest.mark.parametrize("alias", [{"sgemm": "gemm"}, "sgemm=gemm", ["sgemm=gemm"], None])
def test_aliases_come_from_an_argument_or_the_file(builds, alias):
    builds.add_pair([launch("sgemm")], [launch("gemm")])
    config = builds.cli.folder / "team.toml"
    config.write_text("" if alias else '[[alias]]\nold = "sgemm"\nnew = "gemm"')
    database = profdb.open(builds.cli.db)
    assert database.compare("old", "new", alias=alias, config=config).verdict == "unchanged"
    assert len(database.history("gemm", alias=alias, config=config).series[0].points) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"threshold": 0.05}, "`threshold=0.05`: write a percentage"),
        ({"fail_on": "slower"}, "`fail_on=slower`: give inconclusive"),
        ({"allow": ["gpu", "anything"]}, "`allow=anything`: give one of empty"),
        ({"alias": "gemm"}, "OLD=NEW"),
        ({"alias": {"gemm": ""}}, "an old and a new name"),
    ],
)
def test_a_mistake_is_told_in_pythons_words(database, arguments, message):
    with pytest.raises(profdb.InvalidArgumentError, match=message):
        database.compare("build-11", "build-12", **arguments)


def test_a_history_is_the_commands(demo, database):
    history = database.history("softmax", last=10)
    assert history.to_dict() == demo.json("history", "softmax", "--last", 10)
    assert f"{history}\n" == demo("history", "softmax", "--last", 10).stdout
    assert f"{database.history(points=True)}\n" == demo("history", "--points").stdout
    assert [point.run for point in history.series[0].points][-2:] == ["build-11", "build-12"]
    assert "no action" in repr(database.history(nvtx_include="absent/")).lower()
    with pytest.raises(profdb.InvalidArgumentError, match="`last=0`"):
        database.history(last=0)


def test_frames_are_ready_to_plot(database):
    pytest.importorskip("pandas")
    history = database.history()
    frame = history.to_frame()
    table = frame.pivot_table(index="time", columns="label", values="value")
    assert table.shape == (12, len(history.series))
    assert str(table.index.tz) == "UTC" and set(map(str, table.dtypes)) == {"float64"}
    assert list(frame[frame["name"] == "gemm"].dropna(subset="change")["run"]) == ["build-12"]
    assert database.history(nvtx_include="absent/").to_frame().empty

    kernels = database.compare("build-11", "build-12").to_frame()
    assert kernels.loc[kernels["change"].idxmax(), "name"] == "gemm"


def test_the_page_is_the_commands(demo, database, tmp_path):
    page = database.write_report(tmp_path / "page.html", baseline="build-05", title="Tiles", last=5)
    assert (
        page.read_text() == demo("report", "-o-", "--baseline=build-05", "--title=Tiles", "--last=5").stdout
    )
    with pytest.raises(profdb.InvalidArgumentError, match="is the database"):
        database.write_report(demo.db)
