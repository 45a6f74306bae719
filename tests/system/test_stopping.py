"""A signal ends any command, whatever it is doing, and leaves no log, part file or child behind."""

import contextlib
import os
import signal
import sqlite3
from pathlib import Path

import pytest
from harness import is_running, wait_until
from test_nothing_lost import write_lock

from synthetic import Launch, write_report

SIGNALS = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]


def as_in_a_shell():
    for number in SIGNALS:
        signal.signal(number, signal.SIG_DFL)


def stop(process, number=signal.SIGTERM):
    process.send_signal(number)
    assert process.wait(60) == -number


def log_size(cli):
    log = Path(f"{cli.db}-wal")
    return log.stat().st_size if log.exists() else 0


def report(cli, name):
    return write_report(cli.folder / f"{name}.ncu-rep", [Launch(name)])


def slow_program(folder, name, script=""):
    """Writes its pid to NAME.pid, and never ends."""
    (folder / name).write_text(f"#!/bin/sh\n{script}\necho $$ > pid; mv pid {name}.pid\nexec sleep 600\n")
    (folder / name).chmod(0o755)
    return folder / f"{name}.pid"


@pytest.mark.parametrize("number", SIGNALS)
def test_an_ingest_leaves_its_commits_in_the_file_and_nothing_else(cli, number):
    nsys = slow_program(cli.folder, "nsys")
    (cli.folder / "tmp").mkdir()
    (cli.folder / "slow.nsys-rep").write_text("NVIDIA Tegra Profiler Report")
    environment = {"PATH": f"{cli.folder}:{os.environ['PATH']}", "TMPDIR": str(cli.folder / "tmp")}
    arguments = ["ingest", report(cli, "first"), "slow.nsys-rep"]
    with cli.start(*arguments, env=environment, preexec_fn=as_in_a_shell) as process:
        wait_until(lambda: nsys.exists() and cli.column("SELECT name FROM runs") == ["first"])
        assert log_size(cli) > 0
        stop(process, number)
    assert (log_size(cli), list((cli.folder / "tmp").iterdir())) == (0, [])
    assert not is_running(nsys.read_text().strip())
    assert cli.column("SELECT name FROM runs") == ["first"]


def test_a_merge_that_is_cancelled_within_a_transaction_leaves_an_empty_log(cli):
    cli("ingest", report(cli, "first"), report(cli, "second"), "--db", "other.sqlite")
    cli("ingest", report(cli, "own"))
    cli.sql("""CREATE TRIGGER stall AFTER INSERT ON _runs WHEN new.name = 'second' BEGIN
               SELECT (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n);
               END""")
    with cli.start("merge", "other.sqlite") as process:
        wait_until(lambda: log_size(cli) > 0 and cli.one("SELECT count(*) FROM runs") == 2)
        stop(process)
    assert log_size(cli) == 0
    assert cli.column("SELECT name FROM runs ORDER BY run_id") == ["own", "first"]
    cli("check")


@pytest.mark.parametrize(
    "command",
    [
        ["ingest", "second.ncu-rep"],
        ["merge", "other.sqlite"],
        ["rm", "first"],
        ["edit", "first", "--note", "n"],
        ["rules", "run"],
        ["record", "--", "true"],
        ["gate", "--allow", "no-baseline", "--", "sh", "-c", 'cp second.ncu-rep "$1.ncu-rep"', "sh", "{}"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_that_waits_for_a_lock_ends(cli, command):
    cli("ingest", report(cli, "second"), "--db", "other.sqlite")
    cli("ingest", report(cli, "first"))
    before = set(cli.folder.iterdir())
    with write_lock(cli), cli.start(*command, env={"TMPDIR": str(cli.folder)}) as process:
        next(line for line in process.stderr if b"waiting" in line)
        stop(process)
    assert set(cli.folder.iterdir()) <= before


def test_a_backup_leaves_no_part_file(cli):
    cli("ingest", report(cli, "first"))
    cli("backup", "copy.sqlite")
    before = set(cli.folder.iterdir())
    with contextlib.closing(sqlite3.connect(cli.folder / "copy.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with cli.start("backup", "copy.sqlite") as process:
            wait_until(lambda: list(cli.folder.glob(".*.part")))
            stop(process)
    assert set(cli.folder.iterdir()) == before


def test_a_profiler_that_ignores_the_signal_is_killed(cli):
    profiler = slow_program(cli.folder, "profiler", "trap '' TERM")
    with cli.start("gate", "--allow", "no-baseline", "--", "./profiler", "{}") as process:
        wait_until(profiler.exists)
        stop(process)
    assert not is_running(profiler.read_text().strip())
    assert list(cli.folder.glob(".profdb-*")) == []


def test_a_signal_that_the_caller_ignores_stays_ignored(cli):
    cli("ingest", report(cli, "first"))
    as_under_nohup = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    with write_lock(cli):
        process = cli.start("rm", "first", **as_under_nohup)
        assert b"waiting" in process.stderr.readline()
        process.send_signal(signal.SIGHUP)
    process.communicate()
    assert process.returncode == 0
