"""Wherever a run is expected, a file will do, and so will `latest~1`."""

import profdb
import pytest
from builds import add_trace

from synthetic.tuning import write_steps


@pytest.fixture
def cli(cli):
    write_steps(cli.folder)
    return cli


@pytest.fixture
def stored(cli):
    cli("ingest", "naive.ncu-rep", "tiled.ncu-rep")
    return cli


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("diff tiled.ncu-rep padded.ncu-rep", "1.5 times as fast"),
        ("diff naive.ncu-rep:transpose_naive ./tiled.ncu-rep:transpose", "2.97 times as fast"),
        ("diff tiled.ncu-rep ./tiled.ncu-rep", "the same launch"),
        ("compare tiled.ncu-rep padded.ncu-rep", "improved"),
        ("findings tiled.ncu-rep", "bank conflicts"),
        ("findings padded.ncu-rep --baseline tiled.ncu-rep", "[fixed]"),
        ("show tiled.ncu-rep --source", "transpose.cu:10"),
        ("show transpose --run tiled.ncu-rep", "228.79"),
        ("actions tiled.ncu-rep", "228.79"),
        ("kernels tiled.ncu-rep", "228.79"),
        ("roofline tiled.ncu-rep --format json", "["),
        ("report -o - --baseline tiled.ncu-rep --candidate padded.ncu-rep", "<html"),
        ("export --format ncu-rep --run tiled.ncu-rep -o copy.ncu-rep", "copy.ncu-rep"),
    ],
)
def test_files_need_no_database_and_make_none(cli, command, words):
    assert words in cli(*command.split()).stdout
    assert not cli.db.exists()


def test_a_file_beside_a_stored_run_is_not_stored_and_is_never_the_latest(stored):
    assert stored.json("diff", "latest", "padded.ncu-rep")["baseline"]["run"] == "tiled"
    assert stored.json("diff", "naive", "tiled.ncu-rep")["candidate"]["run"] == "tiled"
    assert "improved" in stored("compare", "latest", "padded.ncu-rep").stdout
    assert "[new]" in stored("findings", "--baseline", "padded.ncu-rep").stdout
    assert stored.column("SELECT name FROM runs") == ["naive", "tiled"]


def test_a_stored_name_wins_over_a_file(stored):
    stored("ingest", "padded.ncu-rep", "--run", "v1.2")
    for name in ("tiled", "v1.2"):
        (stored.folder / name).write_text("a program")
    assert "1.5 times as fast" in stored("diff", "tiled", "v1.2").stdout


def test_a_missing_or_bad_file_is_named(cli):
    assert "tilde.ncu-rep: no such file" in cli("diff", "naive.ncu-rep", "tilde.ncu-rep", status=2).stderr
    (cli.folder / "notes.txt").write_text("hello")
    assert "notes.txt" in cli("findings", "notes.txt", status=2).stderr


def test_latest_counts_back(stored):
    assert stored.json("diff", "latest~1", "latest")["baseline"]["run"] == "naive"
    assert stored.json("actions", "--run", "latest~")[0]["run"] == "naive"
    assert "run naive" in stored("compare", "latest~1", "latest", status=None).stdout
    for command in ("findings", "show", "actions"):
        assert "the database has 2 runs" in stored(command, "latest~2", status=2).stderr


@pytest.mark.parametrize("command", ["findings", "roofline", "actions", "kernels"])
def test_a_run_needs_no_option(stored, command):
    assert stored.json(command, "naive") == stored.json(command, "--run", "naive")
    assert stored.json(command, "tiled:transpose") == stored.json(command, "--run", "tiled")


def test_a_trace_is_a_run_too(builds):
    add_trace(builds, "trace", [("k", 100)])
    cli = builds.cli
    assert cli.json("timeline", "trace") == cli.json("timeline")
    assert cli.json("timeline", "trace.sqlite")["devices"] == cli.json("timeline")["devices"]


def test_python_takes_paths(stored):
    database = profdb.open(stored.db)
    assert database.diff("tiled", stored.folder / "padded.ncu-rep").change == pytest.approx(-1 / 3, abs=0.01)
    assert database.compare("tiled", stored.folder / "padded.ncu-rep").verdict == "improved"
