"""Work survives Ctrl-C, kill -9, another process's lock and a full disk."""

import contextlib
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time

import profdb
import pytest
from harness import BUILD, is_running, wait_until
from nvtx_tools import bare_program

from synthetic import Launch, write_report


@contextlib.contextmanager
def write_lock(cli):
    with contextlib.closing(sqlite3.connect(cli.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_ctrl_c_does_not_stop_a_recording_from_being_stored(cli):
    program = bare_program("for _ in range(20000): nvtx.mark(b'm')\nprint(os.getpid())")
    with cli.start("record", "--", *program) as recorder:
        process = f"/proc/{int(recorder.stdout.readline())}"
        while os.path.exists(process):
            time.sleep(0.001)
        while recorder.poll() is None:
            recorder.send_signal(signal.SIGINT)
            time.sleep(0.01)
    assert (recorder.returncode, cli.one("SELECT count(*) FROM events")) == (0, 20000)


def test_ctrl_c_while_a_recording_waits_for_the_database_saves_it_beside(cli):
    program = bare_program("nvtx.mark(b'precious'); print(flush=True); sys.stdin.readline()")
    with cli.start("record", "--", *program) as recorder:
        recorder.stdout.readline()
        with write_lock(cli):
            recorder.stdin.close()
            assert b"waiting" in recorder.stderr.readline()
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait(60) == 2
    cli("merge", *cli.folder.glob("recording-*.sqlite"))
    assert cli.column("SELECT name FROM events") == ["precious"]


def test_a_cancelled_recording_does_not_wait_long_for_the_database(cli):
    program = bare_program("nvtx.mark(b'precious'); print(flush=True); sys.stdin.readline()")
    with cli.start("record", "--", *program) as recorder:
        recorder.stdout.readline()
        with write_lock(cli):
            recorder.terminate()
            assert recorder.wait(60) == 2
    cli("merge", *cli.folder.glob("recording-*.sqlite"))
    assert cli.column("SELECT name FROM events") == ["precious"]


def test_the_next_recording_salvages_a_killed_one_but_not_one_that_goes_on(cli):
    spools = cli.folder / "tmp"
    spools.mkdir()
    settings = {"env": {"TMPDIR": str(spools)}}

    def start(name, *options):
        code = (
            f"nvtx.mark(b'{name}'); print(os.getpid(), flush=True); sys.stdin.readline(); nvtx.mark(b'late')"
        )
        return cli.start("record", "--run", name, *options, "--", *bare_program(code), **settings)

    with start("running") as running, start("killed", "--commit", "c0ffee1", "--tag", "a=b") as killed:
        running.stdout.readline()
        program = int(killed.stdout.readline())
        killed.kill()
        killed.wait()
        cli("record", "--", "true", **settings)  # its program has more to say
        killed.communicate()
        wait_until(lambda: not is_running(program))
        cli("record", "--db", "other.sqlite", "--", "true", **settings)
        assert (len(list(spools.iterdir())), cli.column("SELECT name FROM events")) == (2, [])

        (abandoned,) = spools.glob(f"*,{killed.pid},*")
        shutil.copytree(abandoned, cli.folder / "copy")
        assert "salvaged 2 events" in cli("record", "--", "true", **settings).stderr
        (cli.folder / "copy").rename(abandoned)  # as if that had been killed before it removed the files
        assert "salvaged" not in cli("record", "--", "true", **settings).stderr
        assert len(list(spools.iterdir())) == 1
        running.communicate()
    assert cli.sql(
        "SELECT r.name, commit_id, e.name FROM events e JOIN runs r USING (run_id) ORDER BY 1, 3"
    ) == [
        ("killed", "c0ffee1", "killed"),
        ("killed", "c0ffee1", "late"),
        ("running", None, "late"),
        ("running", None, "running"),
    ]
    assert cli.sql("SELECT key, value FROM run_tags") == [("a", "b")]
    assert cli.column("SELECT code FROM diagnostics") == ["damaged_recording"]


def test_a_tracer_that_is_destroyed_says_what_it_could_not_store(cli, capfd):
    tracing = profdb.EventTracing(cli.db, run="traced")
    cli("rm", "traced")
    tracing.record("space", 1, "lost", 7)
    del tracing
    assert "traced events were not stored" in capfd.readouterr().err


def test_a_traced_program_forks_while_its_events_wait_for_a_lock(cli):
    code = """
import os, profdb, sys
with profdb.EventTracing(sys.argv[1]) as tracing:
    print(flush=True)
    input()
    tracing.record("space", 1, "kept", 7)
    input()
    if os.fork() == 0:
        os._exit(0)
    os.wait()
    print("forked", flush=True)
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    with subprocess.Popen(
        [sys.executable, "-c", code, cli.db], env=environment, bufsize=0, **pipes
    ) as program:
        program.stdout.readline()
        with write_lock(cli):
            program.stdin.write(b"\n")
            while b"waiting" not in (line := program.stderr.readline()):
                assert line
            program.stdin.write(b"\n")
            assert program.stdout.readline() == b"forked\n"
        assert program.wait(60) == 0
    assert cli.sql("SELECT name, value FROM events") == [("kept", 7)]


def test_a_catalogue_is_imported_into_an_empty_file(cli):
    cli.db.touch()
    cli("catalogue", "import", "-", input='"Metric name","Metric description"\n"x__y","Made up"\n')
    assert cli.column("SELECT description FROM _metric_descriptions") == ["Made up"]


@pytest.mark.parametrize("earlier", [[], ["the earlier page"]])
def test_a_full_disk_leaves_no_half_page(cli, earlier):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, 1 << 16))

    cli("ingest", write_report(cli.folder / "a.ncu-rep", [Launch()]))
    site = cli.folder / "site"
    site.mkdir()
    for text in earlier:
        (site / "page.html").write_text(text)
    assert "cannot write" in cli("report", "-o", site / "page.html", status=2, preexec_fn=little_room).stderr
    assert [file.read_text() for file in site.iterdir()] == earlier
