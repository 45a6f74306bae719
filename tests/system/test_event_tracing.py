import contextlib
import gc
import math
import os
import re
import socket
import sqlite3
import subprocess
import sys
import textwrap
import threading
import time
import weakref

import profdb
import pytest
from harness import BUILD, ROOT


@pytest.fixture
def tracing(cli):
    with profdb.EventTracing(cli.db, run="traced") as opened:
        yield opened


def run_python(cli, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python"), "PROFDB_DB": str(cli.db)}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=cli.folder, env=environment, stdout=subprocess.PIPE, text=True, timeout=120
    )


def run_code(cli, code):
    return run_python(cli, "-c", "import os, time, profdb\n" + textwrap.dedent(code)).returncode


@contextlib.contextmanager
def database_locked(cli):
    code = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); input('.')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, cli.db], **pipes) as holder:
        assert holder.stdout.read(1) == b"."
        yield
        holder.communicate(b"\n")


def test_values_are_exact_in_handlers_and_when_read_back(cli, tracing):
    handled = []
    tracing.add_collection_handler(handled.append)
    before = tracing.now()
    for value in (2**64 - 1, -(2**63), 0.1, math.inf):
        tracing.record("größe", -7, "it's", value)
    tracing.record_s64("n", 1, "s", 5)
    tracing.record_f64("n", 1, "f", 5)
    tracing.record_time_duration("n", 1, "d", 100, 20)
    tracing.record_time_interval("n", 1, "i", start_timestamp=100, end_timestamp=130)
    assert (tracing.frame, tracing.end_frame(), tracing.frame) == (0, 0, 1)

    collection = tracing.get_collection(0)
    assert handled == [collection]
    assert [(event.type, event.value) for event in collection] == [
        ("u64", 2**64 - 1), ("s64", -(2**63)), ("f64", 0.1), ("f64", math.inf),
        ("s64", 5), ("f64", 5.0), ("duration", 20), ("duration", 30),
    ]  # fmt: skip
    first = collection.events[0]
    assert first[:3] == ("größe", -7, "it's")
    assert 0 < collection.timestamp <= before <= first.timestamp <= tracing.now()
    assert (first.host, first.pid, first.thread_id) == (
        socket.gethostname(),
        os.getpid(),
        threading.get_native_id(),
    )
    assert cli.sql("SELECT name, kind, start_ns, duration_ns, frame FROM events WHERE name = 'i'") == [
        ("i", "duration", 100, 30, 0)
    ]


def test_an_open_frame_can_be_read_and_an_unknown_one_is_empty(tracing):
    tracing.record("n", 0, "nan", math.nan)
    assert math.isnan(tracing.get_collection(0).events[0].value)
    assert len(tracing.get_collection(99, raw=True)) == 0


def test_a_scope_records_also_when_its_block_raises(tracing):
    with pytest.raises(KeyError), tracing.scope("n", 0, "block"):
        time.sleep(0.002)
        raise KeyError
    (event,) = tracing.get_collection(0)
    assert event.type == "duration" and event.value >= 2e6


@pytest.mark.parametrize(
    "call",
    [
        lambda tracing: tracing.record("n", 0, "x", 2**64),
        lambda tracing: tracing.record("n", 2**31, "x", 1),
        lambda tracing: tracing.record("n", 0, "x" * 4097, 1),
        lambda tracing: tracing.scope("n" * 4097, 0, "x"),
        lambda tracing: tracing.record_u64("n", 0, "x", -1),
        lambda tracing: tracing.record_time_duration("n", 0, "x", 0, 2**63),
        lambda tracing: tracing.record_time_interval("n", 0, "x", 5, 4),
        lambda tracing: tracing.get_collection(-1),
    ],
)
def test_invalid_arguments_record_nothing(tracing, call):
    with pytest.raises(profdb.InvalidArgumentError):
        call(tracing)
    assert len(tracing.get_collection(0)) == 0


def test_arguments_of_the_wrong_type_or_number_raise(tracing):
    for arguments in [
        (1, 0, "x", 1),
        ("n", 0.5, "x", 1),
        ("n", 0, "x", "1"),
        ("n", 0, "x"),
        ("n", 0, "x", 1, 2),
    ]:
        with pytest.raises(TypeError):
            tracing.record(*arguments)


def test_handlers_can_change_the_handlers(tracing):
    calls = []

    def once(collection):
        calls.append(("once", collection.id, len(tracing.get_collection(collection.id))))
        tracing.remove_collection_handler(once)
        tracing.remove_collection_handler(never)
        tracing.add_collection_handler(later)
        tracing.record("n", 0, "from a handler", 1)

    def never(collection):
        calls.append("never")

    def later(collection):
        calls.append(("later", collection.id, len(collection)))

    for handler in (once, once, never):
        tracing.add_collection_handler(handler)
    for _ in range(3):
        tracing.end_frame()
    assert calls == [("once", 0, 0), ("later", 1, 1), ("later", 2, 0)]


def test_a_failing_handler_does_not_stop_the_others(tracing):
    seen = []
    tracing.add_collection_handler(lambda collection: tracing.end_frame())
    tracing.add_collection_handler(seen.append)
    with pytest.raises(profdb.InvalidArgumentError, match="a collection handler cannot end a frame"):
        tracing.end_frame()
    assert len(seen) == 1 and tracing.frame == 1


def test_an_object_that_its_handler_refers_to_is_collected_and_stored(cli):
    tracing = profdb.EventTracing(profdb.open(cli.db))
    tracing.add_collection_handler(lambda collection, owner=tracing: owner.flush())
    tracing.record("n", 0, "x", 1)
    watch = weakref.ref(tracing)
    del tracing
    gc.collect()
    assert watch() is None and cli.one("SELECT count(*) FROM events") == 1


def test_the_raw_collection_has_every_process_and_host(cli):
    code = """
        tracing = profdb.EventTracing(run="job")
        tracing.record("n", 0, "parent", 1)
        for host in "ab":
            if os.fork() == 0:
                tracing.record("n", 0, "inherited", 1)
                with profdb.EventTracing(run="job", host=host) as own:
                    own.record("n", 0, "child", 1)
                raise SystemExit(tracing.dropped - 1)
        assert [os.wait()[1], os.wait()[1]] == [0, 0]
        profdb.EventTracing(run="another").record("n", 0, "elsewhere", 1)
        assert [event.name for event in tracing.get_collection(0)] == ["parent"]
        everything = tracing.get_collection(0, raw=True)
        assert sorted(event.host for event in everything) == sorted(["a", "b", everything.host])
        assert len({event.pid for event in everything}) == 3
    """
    assert run_code(cli, code) == 0


@pytest.mark.parametrize("wait", ["tracing.flush()", "while not stored(): time.sleep(0.02)"])
def test_a_finished_frame_survives_a_crash(cli, wait):
    code = f"""
        stored = lambda: list(profdb.open().query("SELECT 1 FROM events"))
        tracing = profdb.EventTracing()
        tracing.record("n", 0, "kept", 1)
        tracing.end_frame()
        {wait}
        os.kill(os.getpid(), 9)
    """
    assert run_code(cli, code) == -9
    assert cli.sql("SELECT name, frame FROM events") == [("kept", 0)]


def test_the_end_of_the_interpreter_stores_the_rest(cli):
    code = """
        import ctypes
        tracing = profdb.EventTracing()
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(tracing))
        tracing.record("n", 0, "last", 1)
    """
    assert run_code(cli, code) == 0
    assert cli.column("SELECT name FROM events") == ["last"]


@pytest.mark.parametrize("frame_length", [1, 5000])
def test_a_locked_database_blocks_nobody_and_overflow_is_counted(cli, frame_length):
    with profdb.EventTracing(cli.db, buffer_bytes=1 << 17) as tracing:
        with database_locked(cli):
            for i in range(1, 20_001):
                tracing.record("n", 0, "x", i)
                if i % frame_length == 0:
                    tracing.end_frame()
        tracing.flush()
        tracing.record("n", 0, "x", 0)
    stored = cli.column("SELECT value FROM events")
    assert stored[-1] == 0 and 100 < len(stored) < (1 << 17) / 32
    assert tracing.dropped == 20_001 - len(stored) == cli.one("SELECT count FROM diagnostics")


def test_a_frame_longer_than_the_buffer_is_stored_whole(cli):
    handled = []
    with profdb.EventTracing(cli.db, buffer_bytes=1 << 17) as tracing:
        tracing.add_collection_handler(handled.append)
        for i in range(10_000):
            tracing.record("n", 0, "x", i)
            if i % 500 == 0:
                tracing.flush()
        tracing.end_frame()
        assert [event.value for event in tracing.get_collection(0)] == list(range(10_000))
    assert handled[0].omitted == 10_000 - len(handled[0]) > 0 and tracing.dropped == 0


def test_flush_reports_a_storage_failure_and_loses_nothing(cli, tracing):
    cli.sql("CREATE TRIGGER refuse BEFORE INSERT ON _events BEGIN SELECT raise(ABORT, 'refused'); END")
    tracing.record("n", 0, "patient", 1)
    with pytest.raises(profdb.Error, match="refused"):
        tracing.flush()
    with contextlib.closing(sqlite3.connect(cli.db, timeout=60)) as connection:
        connection.execute("DROP TRIGGER refuse")
    assert [event.name for event in tracing.get_collection(0)] == ["patient"]


@pytest.mark.parametrize("language", ["cpp", "py"])
def test_the_example(cli, language):
    if language == "py":
        output = run_python(cli, ROOT / "examples/event_tracing.py").stdout
    else:
        output = subprocess.check_output([BUILD / "bin/example_event_tracing"], cwd=cli.folder, text=True)
    assert output.splitlines() == [f"frame {frame}: 2 events" for frame in range(3)]
    assert cli.column("SELECT value FROM events WHERE name = 'pixels'") == [1000, 2000, 3000]
    assert cli.sql("SELECT run, name, count FROM timing_statistics") == [("tracing-example", "fill", 3)]


def test_the_python_in_the_manual_runs(cli):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/recording.md").read_text(), re.DOTALL)
    assert [run_python(cli, "-c", block).stdout for block in blocks] == ["0 2\n", "1830.0\n"]
    assert cli.column("SELECT name FROM timing_statistics") == ["blur.execution_time", "decode"]


def test_a_raw_collection_spans_merged_copies_of_a_run(cli):
    with profdb.EventTracing(cli.db, run="job", host="here") as local:
        cli("merge", cli.db, "--db", "other.sqlite")
        local.record("n", 0, "x", 1)
        with profdb.EventTracing(cli.folder / "other.sqlite", run="job", host="other") as remote:
            for value in (2, 3):
                remote.record("n", 0, "x", value)
                remote.flush()
                cli("merge", "other.sqlite")
        everything = local.get_collection(0, raw=True)
    assert [(event.host, event.value) for event in everything] == [("here", 1), ("other", 2), ("other", 3)]


def test_a_traced_step_is_gated_like_a_kernel(cli):
    for run, ns in (("before", 5_000_000), ("after", 8_000_000)):
        with profdb.EventTracing(cli.db, run=run) as tracing:
            for i in range(10):
                tracing.record_time_duration("loader", 0, "decode", 0, ns + i)
    (step,) = cli.json("compare", "before", "after", status=1)["kernels"]
    assert "decode" in step["name"] and step["verdict"] == "regressed"
