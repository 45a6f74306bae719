"""Secrets in command lines are neither stored nor passed on, and a run can forget where it was made."""

import contextlib
import sqlite3
import sys

import profdb
import pytest
from harness import Profdb
from test_csv import DETAILS, SPEED, launch, text_of
from test_released_formats import unpacked

from synthetic import Launch, Process, write_report

ARGUMENTS = "--api-key hunter2 --db postgres://me:hunter2@db/x --max-tokens 512"
LINE = f"ncu -c 3 --clock-control none env HF_TOKEN=hunter2 ./app {ARGUMENTS}"
STORED = "SELECT command_line, value FROM reports JOIN report_properties USING (report_id) WHERE name = ?"


def masked(text):
    return text.replace("hunter2", "***")


def stored(cli):
    return set(cli.sql(STORED, "program.arguments"))


def bytes_of(cli):
    return b"".join(file.read_bytes() for file in cli.folder.glob(f"{cli.db.name}*"))


def ingest(cli, *names, host="gpu-host"):
    for name in names:
        details = {"command_line": LINE, "arguments": ARGUMENTS, "process": Process(host=host)}
        write_report(cli.folder / f"{name}.ncu-rep", [Launch(name)], **details)
    cli("ingest", *(f"{name}.ncu-rep" for name in names))


def store_whole(cli):
    """As older versions did, with an SQLite that does not overwrite what it deletes."""
    with contextlib.closing(sqlite3.connect(cli.db)) as connection, connection:
        connection.execute("PRAGMA secure_delete = OFF")
        connection.execute("UPDATE _reports SET command_line = ?", [LINE])
        connection.execute(
            "REPLACE INTO _report_properties SELECT report_id, 'program.arguments', ? FROM _reports",
            [ARGUMENTS],
        )


@pytest.fixture
def older(cli):
    ingest(cli, *(f"run{i}" for i in range(40)))
    store_whole(cli)
    return cli


def test_a_report_is_stored_without_them(cli):
    ingest(cli, "a")
    assert stored(cli) == {(masked(LINE), masked(ARGUMENTS))}
    assert cli.one("SELECT clock_control FROM reports") == "none"
    assert b"hunter2" not in bytes_of(cli)


def test_so_is_a_recording(cli):
    cli("record", "--", "env", "HF_TOKEN=hunter2", "true", "--password", "two hunter2", "-n", "2")
    assert cli.one("SELECT command_line FROM reports") == "env HF_TOKEN=*** true --password *** -n 2"
    assert b"hunter2" not in bytes_of(cli)


@pytest.mark.parametrize("verb", ["merge", "backup"])
def test_they_do_not_get_from_an_older_database_into_another(older, verb):
    other = Profdb(older.folder, "other.sqlite")
    other("merge", older.db) if verb == "merge" else older("backup", other.db)
    assert b"hunter2" not in bytes_of(other)
    assert stored(other) == {(masked(LINE), masked(ARGUMENTS))}
    assert stored(older) == {(LINE, ARGUMENTS)}
    other("check")


def test_a_backup_of_the_first_format_is_masked_in_that_format(tmp_path):
    old, copy = unpacked(tmp_path, 1), Profdb(tmp_path, "copy.sqlite")
    store_whole(old)
    old("backup", copy.db)
    assert b"hunter2" not in bytes_of(copy) and copy.one("PRAGMA user_version") == 1
    assert copy.json("runs") == old.json("runs")


def test_nor_into_an_exported_report_or_a_page(older):
    older("export", "--format", "ncu-rep", "-o", "out.ncu-rep")
    older("report", "-o", "out.html")
    report = (older.folder / "out.ncu-rep").read_bytes()
    assert masked(LINE).encode() in report
    assert b"hunter2" not in report + (older.folder / "out.html").read_bytes()


def test_nor_into_parquet(cli):
    parquet = pytest.importorskip("pyarrow.parquet")
    ingest(cli, "a")
    store_whole(cli)
    cli("export", "-o", "out", env={"PROFDB_PYTHON": sys.executable})
    rows = str([parquet.read_table(file).to_pylist() for file in cli.folder.glob("out/**/*.parquet")])
    assert masked(LINE) in rows and "hunter2" not in rows


def test_a_cleared_command_line_leaves_no_trace(older):
    ingest(older, "last")
    changes = older.json("edit", "run0", "--unset", "command_line")
    assert {(change["field"], change["after"]) for change in changes} == {("command_line", None)}
    assert masked(LINE) in [change["before"] for change in changes]
    assert older.one("SELECT count(command_line) FROM reports") == 40
    with profdb.open(older.db) as database:
        for i in range(1, 40):
            database.edit(f"run{i}", unset="command_line")
    assert stored(older) == {(masked(LINE), masked(ARGUMENTS))}
    assert b"hunter2" not in bytes_of(older)
    older("check")


def test_a_cleared_host_stays_only_with_the_runs_that_share_it(cli):
    def exported(run):
        cli("export", "--format", "ncu-rep", "--run", run, "-o", "out")
        return (cli.folder / "out").read_bytes()

    ingest(cli, "a", "b", host="node-7")
    assert [change["before"] for change in cli.json("edit", "a", "--unset", "host")] == ["node-7"]
    assert b"node-7" not in exported("a") and b"Synthetic CPU" in exported("a") and b"node-7" in exported("b")
    cli("edit", "b", "--unset", "host")
    assert b"node-7" not in bytes_of(cli)
    assert "nothing about the run" in cli("edit", "b", "--unset", "host").stderr
    cli("check")


def test_processes_that_differed_only_in_their_host_stay_apart(cli):
    rows = [[*launch(i), SPEED, "Duration", "us", "5", f"node-{i}"] for i in range(2)]
    cli("ingest", "-", input=text_of([[*DETAILS, "Host Name"], *rows]))
    assert len(cli.json("edit", "latest", "--unset", "host")) == 2
    assert b"node-" not in bytes_of(cli) and cli.one("SELECT count(DISTINCT process_id) FROM _actions") == 2
