"""`profdb record`, without NVTX's headers."""

import os
import shutil
import signal
import subprocess

import pytest
from harness import LIBRARY, PROGRAM
from nvtx_tools import bare_program, payloads, record


def problems(cli):
    return dict(cli.sql("SELECT code, sum(count) FROM diagnostics GROUP BY code"))


def test_the_library_exports_its_entry_points_and_needs_none_of_profdbs_libraries():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARY], text=True)
    assert symbols.split() == ["InitializeInjectionNvtx2", "InitializeInjectionNvtxExtension"]
    needed = subprocess.check_output(["objdump", "-p", LIBRARY], text=True)
    assert "libc.so" in needed
    for name in ("libsqlite", "libpython", "libzstd", "libxxhash"):
        assert name not in needed.lower()


def test_streams_arguments_and_status_pass_through(cli):
    script = 'cat; printf "%s|" "$@"; echo problem >&2; exit 42'
    words = ["--db", "", "a b", "[1,2]", "--", "runs", "-h"]
    result = cli("record", "--", "sh", "-c", script, "sh", *words, input="typed ", status=42)
    assert result.stdout == "typed " + "".join(f"{word}|" for word in words)
    assert result.stderr.startswith("problem\n") and "made no NVTX ranges" in result.stderr
    assert cli.sql("SELECT name, format FROM runs JOIN reports USING (run_id)") == [("sh", "recording")]
    assert cli.one("SELECT value FROM report_properties WHERE name = 'exit_status'") == "42"


def test_a_program_that_cannot_start_leaves_no_run(cli):
    assert "'no-such-program' was not found" in cli("record", "--", "no-such-program", status=127).stderr
    (cli.folder / "data").write_text("not a program")
    assert "Permission denied" in cli("record", "--", "./data", status=126).stderr
    assert cli.sql("SELECT * FROM runs") == []


def test_what_would_lose_the_events_is_refused_before_the_program_runs(cli):
    cli("record", "--run", "nightly", "--commit", "a", "--", "true")
    (cli.folder / "notes.txt").write_text("not a database, but long enough to be taken for a damaged one" * 9)
    for options in (["--run", "nightly", "--commit", "b"], ["--time", "noon"], ["--db", "notes.txt"]):
        cli("record", *options, "--", "touch", "ran", status=2)
    assert "set TMPDIR" in cli("record", "--", "touch", "ran", env={"TMPDIR": "missing"}, status=2).stderr
    assert not (cli.folder / "ran").exists()


def test_a_recording_that_the_database_refuses_goes_into_another(cli):
    rival = [str(PROGRAM), "record", "--run", "job", "--commit", "bbbb", "--", "true"]
    program = bare_program(f"import subprocess; nvtx.mark(b'precious'); subprocess.run({rival!r})")
    errors = cli("record", "--run", "job", "--commit", "aaaa", "--", *program, status=2).stderr
    (spare,) = cli.folder.glob("recording-*.sqlite")
    assert f"`profdb merge {spare}`" in errors
    cli("merge", spare, "--prefix", "rescued-")
    assert cli.column("SELECT name FROM events") == ["precious"]


def test_a_recording_that_no_database_takes_is_left_in_place(cli):
    for folder in ("tmp", "gone"):
        (cli.folder / folder).mkdir()
    program = bare_program("nvtx.mark(b'precious'); os.system('rm -r gone; touch gone')")
    errors = cli("record", "--db", "gone/db", "--", *program, env={"TMPDIR": "tmp"}, status=2).stderr
    (kept,) = (cli.folder / "tmp").iterdir()
    assert f"kept in {kept}" in errors
    assert any(b"precious" in path.read_bytes() for path in kept.iterdir())


def test_ranges_nest_and_leave_no_temporary_files(cli):
    (cli.folder / "tmp").mkdir()
    code = """
        import time
        os.chdir("/")
        assert nvtx.push(b"outer") == 0 and nvtx.push(b"inner") == 1
        started = nvtx.start(b"overlapping")
        time.sleep(0.002)
        nvtx.mark(b"not UTF-8: \\xff")
        assert nvtx.pop() == 1 and nvtx.pop() == 0
        nvtx.end(started)
    """
    record(cli, code, env={"TMPDIR": "tmp"})
    assert cli.sql(
        "SELECT namespace, name, kind, depth, duration_ns >= 2e6 FROM events ORDER BY start_ns"
    ) == [
        ("<default domain>", "outer", "push_pop", 0, 1),
        ("<default domain>", "inner", "push_pop", 1, 1),
        ("<default domain>", "overlapping", "start_end", None, 1),
        ("<default domain>", "not UTF-8: \ufffd", "mark", None, None),
    ]
    assert problems(cli) == {} and list((cli.folder / "tmp").iterdir()) == []


def test_threads_have_stacks_of_their_own_and_end_each_others_ranges(cli):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        def work(started):
            for _ in range(40):
                nvtx.push(b"task")
                nvtx.pop()
            nvtx.end(started)
        nvtx.push(b"main")
        with ThreadPoolExecutor(8) as pool:
            for _ in range(300):
                pool.submit(work, nvtx.start(b"queued"))
        nvtx.pop()
    """
    record(cli, code)
    counts = cli.sql("SELECT name, count(duration_ns), max(depth) FROM events GROUP BY name")
    assert counts == [("main", 1, 0), ("queued", 300, None), ("task", 12000, 0)]
    assert problems(cli) == {}


@pytest.mark.parametrize(
    ("ending", "status"),
    [("os._exit(3)", 3), ("os.kill(os.getpid(), 9)", 137), ("os.execvp('true', ['true'])", 0)],
)
def test_events_survive_a_sudden_end(cli, ending, status):
    record(cli, f"nvtx.push(b'open'); nvtx.push(b'closed'); nvtx.pop(); {ending}", status=status)
    assert cli.sql("SELECT name, duration_ns IS NULL FROM events") == [("closed", 0), ("open", 1)]
    assert problems(cli) == {"unfinished_range": 1}


def test_child_processes_are_recorded_without_repeating_their_parent(cli):
    code = f"""
        import subprocess
        domain = nvtx.create_domain(b"shared")
        schema = nvtx.schema([("n", nvtx.UINT8)], domain=domain)
        nvtx.push(b"parent")
        started = nvtx.start(b"parent")
        if os.fork() == 0:
            os.closerange(3, 1000)
            nvtx.mark_with("forked", (schema, b"\\7"), domain=domain)
            nvtx.pop()
            nvtx.end(started)
            os._exit(0)
        os.wait()
        subprocess.run({bare_program("nvtx.mark(b'spawned')")!r}, check=True)
        nvtx.pop()
        nvtx.end(started)
    """
    record(cli, code)
    assert cli.sql("SELECT name, count(*), payload, min(pid = thread_id) FROM events GROUP BY name") == [
        ("forked", 1, '{"n":7}', 1),
        ("parent", 2, None, 1),
        ("spawned", 1, None, 1),
    ]
    assert cli.one("SELECT count(DISTINCT pid) FROM events") == 3
    assert cli.one("SELECT count(*) FROM payload_schemas") == 1 and problems(cli) == {}


def test_wait_all_waits_for_a_process_that_outlives_the_program(cli):
    code = """
        import time
        if os.fork() == 0:
            time.sleep(0.3)
            nvtx.mark(b"late")
            os._exit(1)
    """
    record(cli, code, "--wait-all")
    assert cli.column("SELECT name FROM events") == ["late"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_program_and_its_events_are_stored(cli, number):
    code = f"""
        import signal
        signal.signal({int(number)}, signal.SIG_DFL)
        nvtx.mark(b"before")
        print(flush=True)
        signal.pause()
    """
    with cli.start("record", "--", *bare_program(code)) as process:
        process.stdout.readline()
        os.kill(process.pid, number)
        process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert cli.column("SELECT name FROM events") == ["before"]


def test_calls_that_cannot_be_written_are_counted_and_do_not_disturb_the_program(cli):
    code = """
        import ctypes, resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        ctypes.set_errno(77)
        for _ in range(10_000):
            nvtx.mark(b"m")
        assert ctypes.get_errno() == 77
    """
    assert "TMPDIR may be full" in record(cli, code).stderr
    stored = cli.one("SELECT count(*) FROM events")
    assert 0 < stored < 10_000 and problems(cli) == {"dropped_events": 10_000 - stored}


def test_an_overwritten_spool_keeps_the_events_before_the_damage(cli):
    code = """
        import glob
        nvtx.mark(b"first"); nvtx.mark(b"second")
        with open(*glob.glob(os.environ["PROFDB_SPOOL"] + "/*"), "r+b") as spool:
            spool.seek(spool.read().index(b"first") + 8)
            spool.write(b"\\xff" * 8)
    """
    record(cli, code)
    assert cli.column("SELECT name FROM events") == ["first"] and problems(cli) == {"damaged_recording": 1}


def test_misuse_is_reported(cli):
    code = """
        assert nvtx.pop() < 0
        nvtx.end(12345)
        nvtx.mark_with("stray", domain=0xDEADBEEF)
        assert nvtx.attach(0x0103) and not nvtx.attach(0x0200)
    """
    assert "warning: a range was popped" in record(cli, code).stderr
    assert problems(cli) == {"unmatched_end": 2, "bad_handle": 1, "unknown_extension": 1}


def test_ids_follow_the_rules_of_their_domain(cli):
    code = """
        first, second = nvtx.create_domain(b"first"), nvtx.create_domain(b"second")
        assert nvtx.create_domain(b"first") == first
        chosen = 1 << 24
        assert nvtx.schema([("a", nvtx.UINT8)], id=chosen, domain=first) == chosen
        assert nvtx.schema([("a", nvtx.UINT8)], id=chosen, domain=first) == chosen
        assert nvtx.schema([("b", nvtx.UINT8)], id=chosen, domain=second) == chosen
        assert nvtx.schema([("c", nvtx.UINT8)], id=chosen, domain=first) == 0
        assert nvtx.schema([("c", nvtx.UINT8)], id=5) == 0
        assert nvtx.schema([("c", nvtx.UINT8)], mask=0x14) == 0
        assert nvtx.schema([("c", nvtx.UINT8)], id=5, mask=0x34) >= 1 << 32
        assert nvtx.schema([("self", chosen + 1)], id=chosen + 1, name="cycle") == 0
        for name, domain in ("one", first), ("two", second), ("none", 0):
            nvtx.mark_with(name, (chosen, b"\\1"), domain=domain)
    """
    assert 'a schema "cycle" was refused' in record(cli, code).stderr
    assert payloads(cli) == {"one": {"a": 1}, "two": {"b": 1}, "none": None}
    assert problems(cli) == {"bad_schema": 4, "bad_payload": 1}
    assert cli.one("SELECT count(*) FROM payload_schemas") == 3


def test_pointers_are_followed_during_the_call_and_may_be_stale(cli):
    code = """
        import ctypes
        text = nvtx.address(b"x" * 1000)
        inner = nvtx.schema([("text", nvtx.STRING)])
        entries = [("good", nvtx.STRING), ("stale", nvtx.STRING), ("absent", nvtx.STRING),
                   ("copied", inner, 0x102), ("not asked", inner, 0x2)]
        content = struct.pack("5Q", text, 8, 0, nvtx.address(struct.pack("Q", text + 998)), 0x10)
        nvtx.mark_with("pointers", (nvtx.schema(entries, flags=0x2), content))
        ctypes.memset(text, 0, 1000)
        nvtx.mark_with("huge", (1023, bytes((16 << 20) + 1)))
    """
    record(cli, code)
    expected = {
        "good": "x" * 1000,
        "stale": None,
        "absent": None,
        "copied": {"text": "xx"},
        "not asked": "0x10",
    }
    assert payloads(cli) == {"pointers": expected, "huge": None}
    assert problems(cli) == {"bad_payload": 2}


def test_deferred_events_bring_their_own_times(cli):
    code = """
        name = ("name", nvtx.STRING, nvtx.MESSAGE, 8)
        begin = ("begin", nvtx.INT64, nvtx.TIMESTAMP | nvtx.BEGIN)
        end = ("end", nvtx.INT64, nvtx.TIMESTAMP | nvtx.END)
        nvtx.submit((nvtx.schema([name, begin], flags=4 << 3), struct.pack("8sq", b"mark", 5)))
        ranges = struct.pack("8sqq8sqq", b"a", 10, 30, b"b", 40, 45)
        nvtx.submit_batch(nvtx.schema([name, begin, end], flags=2 << 3), ranges)
    """
    record(cli, code)
    assert cli.sql("SELECT name, kind, start_ns, duration_ns FROM events") == [
        ("mark", "mark", 5, None),
        ("a", "push_pop", 10, 20),
        ("b", "push_pop", 40, 5),
    ]


def test_a_closed_pipe_ends_the_program_but_not_the_recording(cli):
    (cli.folder / "tmp").mkdir()
    with cli.start("record", "--", "yes", stderr=subprocess.STDOUT, env={"TMPDIR": "tmp"}) as process:
        process.stdout.close()
    assert process.returncode == 128 + signal.SIGPIPE
    assert cli.column("SELECT name FROM runs") == ["yes"] and list((cli.folder / "tmp").iterdir()) == []


def test_a_recording_can_be_merged_followed_and_removed(cli):
    code = """
        nvtx.push(b"step")
        nvtx.mark_with("mark", (nvtx.schema([("n", nvtx.UINT8)]), b"\\7"))
        nvtx.pop()
    """
    record(cli, code, "--run", "first", "--db", "other.sqlite")
    record(cli, code, "--run", "second")
    cli("merge", "other.sqlite")
    (series,) = cli.json("history")["series"]
    assert "step" in series["name"] and len(series["points"]) == 2
    cli("rm", "second")
    cli("check")
    assert payloads(cli) == {"mark": {"n": 7}, "step": None}
    assert cli.column("SELECT name FROM payload_entries") == ["n"]


def test_a_library_that_cannot_be_loaded_is_named_before_the_program_runs(cli):
    for folder in ("bin", "lib/profdb"):
        (cli.folder / folder).mkdir(parents=True)
    (cli.folder / "lib/profdb/libprofdb_inject.so").write_text("damaged")
    program = shutil.copy(PROGRAM, cli.folder / "bin")
    assert "cannot be loaded" in cli("record", "--", "touch", "ran", executable=program, status=2).stderr
    assert not (cli.folder / "ran").exists()
    assert "no process loaded the recording library" in cli("record", "--", "true").stderr
