"""A small file cannot take much memory or time, and costs the files after it nothing."""

import gzip
import json
import resource

import pytest
from harness import is_sanitized
from test_csv import text_of

from synthetic import Launch, write_report
from synthetic.pytorch import event, write_trace

MIB = 1 << 20
START = b'{"deviceProperties": [], "traceEvents": [{"ph": "X", "cat": "kernel", "ts": 5, "dur": 5, "name": "'


def capped(limit):
    """The sanitizers reserve terabytes of addresses, so there the limits stand alone."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

    return {} if is_sanitized() else {"preexec_fn": cap}


def packed(start, repeated, mebibytes, end=b""):
    """Gzip members can be joined, so the repeated part is compressed once."""
    middle = gzip.compress(repeated * (MIB // len(repeated)))
    return gzip.compress(start) + middle * mebibytes + gzip.compress(end)


def many_names():
    name = gzip.compress(b"k" * (250 << 10))
    between = '"}, {"ph": "X", "cat": "kernel", "ts": 5, "dur": 5, "name": "'
    return gzip.compress(START) + b"".join(name + gzip.compress(f"{i}{between}".encode()) for i in range(300))


def gui_csv(columns, rows):
    head = [["ID", *range(columns)], ["Demangled Name", *["k"] * columns]]
    return text_of(head).encode() + (b"x" + b"," * columns + b"\n") * rows


TOO_LARGE = {
    "a string or event in it is longer than the limit of 16 MiB": lambda: packed(START, b"k", 2048, b'"}]}'),
    "a string or event in it is longer": lambda: packed(START + b'k", "pid": 0.', b"0", 128, b"}]}"),
    "name is longer than the limit of 256 KiB": lambda: packed(START, b"k", 1, b'"}]}'),
    "names of its kernels pass the limit of 64 MiB": many_names,
    "more GPUs than the limit of 1024": lambda: packed(b'{"deviceProperties": [', b"{},", 100, b"{}]}"),
    "GPU's name is longer": lambda: json.dumps({"deviceProperties": [{"name": "g" * 2000}]}).encode(),
    "expands past the limit of 256 MiB": lambda: packed(START + b'k"}', b" ", 1024, b"]}"),
    "10 million cells": lambda: gui_csv(60_000, 1000),
    "65535 rows": lambda: gui_csv(1, 1_000_000),
    "one launch pass the limit of 64 MiB": lambda: (
        b"  k (1, 1, 1)x(1, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n    Section: %s\n" % (b"s" * MIB)
        + b"    -------- -- --\n"
        + b"    Duration us  5\n" * 5000
    ),
}


@pytest.mark.parametrize("cause", TOO_LARGE)
def test_a_file_past_a_limit_is_refused_and_the_next_is_stored(cli, cause):
    (cli.folder / "bad").write_bytes(TOO_LARGE[cause]())
    good = write_report(cli.folder / "good.ncu-rep", [Launch()])
    assert cause in cli("ingest", "bad", good, status=2, **capped(2048 * MIB)).stderr
    assert cli.column("SELECT name FROM runs") == ["good"]


@pytest.mark.skipif(is_sanitized(), reason="the sanitizers cannot run with a limit on memory")
def test_a_file_that_exhausts_memory_is_named_and_the_next_is_stored(cli):
    write_report(cli.folder / "a.ncu-rep", [Launch(metrics={"x": "x" * (200 * MIB)})])
    write_report(cli.folder / "b.ncu-rep", [Launch()])
    message = cli("ingest", ".", status=2, env={"MALLOC_ARENA_MAX": "1"}, **capped(400 * MIB)).stderr
    assert "a.ncu-rep: there is not enough memory" in message
    assert cli.column("SELECT name FROM runs") == ["b"]


def test_long_names_of_open_ranges_do_not_multiply(cli):
    ranges = [event("cpu_op", f"{i}" * (250 << 10), 1000 + i, 9000) for i in range(6)]
    call = event("cuda_runtime", "cudaLaunchKernel", 2000, 10, correlation=1)
    kernel = event("kernel", "k", 3000, 10, device=0, correlation=1)
    cli("ingest", write_trace(cli.folder / "trace.json", [*ranges, call, kernel]))
    assert cli.one("SELECT count(*) FROM nvtx_ranges") == 4
    assert cli.sql("SELECT code, count FROM diagnostics") == [("too_many_ranges", 2)]


DEEP = ".".join(["a"] * 100_000)
WIDE = ".".join(["a"] * 1000)
SETTINGS = {
    "key": (f"{DEEP} = 1", "profdb.toml:1: the line has more dots than the limit of 1000"),
    "table": (f"\n[{DEEP}]", "profdb.toml:2: the line has more dots"),
    "values": ("a = " + f"[\n{{{WIDE} = " * 120 + "1" + "}]" * 120, "nested value depth of 8"),
    "deepest": (f"[{WIDE}]\n{WIDE} = " + f"[\n{{{WIDE} = " * 3 + "1" + "}]" * 3, "unknown key 'a'"),
    "size": ("#\n" * MIB, "larger than the limit of 1 MiB"),
}


@pytest.mark.parametrize("kind", SETTINGS)
def test_settings_past_a_limit_are_refused(cli, kind):
    text, cause = SETTINGS[kind]
    cli("ingest", *(write_report(cli.folder / f"{name}.ncu-rep", [Launch(name)]) for name in "ab"))
    (cli.folder / "profdb.toml").write_text(text)
    assert cause in cli("compare", "a", "b", status=2).stderr
