"""Profiler output that profdb does not read itself."""

import contextlib
import gzip
import io
import lzma
import os
import sqlite3
import tarfile
import uuid

import pytest
from harness import LIBRARY
from test_csv import LAUNCH_COLUMNS, launch, text_of

from synthetic import Launch, write_report
from synthetic.nsys import write_export
from synthetic.pytorch import training, write_trace

TEXTS = {
    "prof.log": ("==123== NVPROF is profiling process 123, command: ./app\n", "nvprof"),
    "prof.csv": ('"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"\n', "nvprof"),
    "kern_sum.csv": ("Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,5,1,5.0,k\n", "nsys stats"),
    "stats.txt": (" Time (%)  Total Time (ns)  Instances  Name\n", "nsys stats"),
    "bench.txt": ("Benchmark      Time       CPU   Iterations\n", "--benchmark_out"),
    "bench.md": ("| Samples | CPU Time | Noise | GPU Time | Noise |\n", "NVBench"),
    "summary.txt": ("  k (4, 1, 1)x(256, 1, 1), Device 0, CC 8.9, Invocations 3\n", "summary page"),
    "table.txt": ("  Name    Self CPU %      Self CPU   CPU total %\n", "export_chrome_trace"),
    "chrome.json": ('{"traceEvents": [{"ph": "X", "cat": "v8", "name": "gc"}]}', "Trace Event JSON"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_refusal_names_the_format(cli, name):
    text, named = TEXTS[name]
    (cli.folder / name).write_text(text)
    assert named in cli("ingest", name, status=2).stderr


def test_a_folder_search_counts_what_it_passes_over(cli):
    folder = cli.folder / "results"
    folder.mkdir()
    for name, (text, _) in {**TEXTS, "notes.txt": ("hello", "")}.items():
        (folder / name).write_text(text)
    with contextlib.closing(sqlite3.connect(folder / "old.nvvp")) as nvprof:
        nvprof.executescript("CREATE TABLE StringTable (v); CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start)")
    write_report(folder / "a.ncu-rep", [Launch()])
    message = cli("ingest", "results").stderr
    assert "3 files with nvprof output (results/old.nvvp, ...)" in message
    assert "2 files with `nsys stats` output" in message and "notes" not in message
    assert cli.one("SELECT count(*) FROM reports") == 1


def tar():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.ncu-rep"))
    return content.getvalue()


OTHER_FILES = {
    "without CUDA code": LIBRARY.read_bytes,
    "a tar or zip archive": tar,
    "archive, which": lambda: gzip.compress(tar()),
    "such as JAX": lambda: gzip.compress(b'{"displayTimeUnit": "ns", "traceEvents": [{"ph": "M"}]}'),
    "a compressed file": lambda: gzip.compress(b"a,b\n"),
    "Unpack it": lambda: lzma.compress(b"a,b\n"),
    "binary data of an unknown kind": lambda: b"\x89PNG" + bytes(17 << 20),
    "no other known format. profdb reads Nsight Compute's reports": lambda: b"caf\xe9\n",
}


@pytest.mark.parametrize("named", OTHER_FILES)
def test_a_refusal_says_what_any_other_file_seems_to_be(cli, named):
    (cli.folder / "file").write_bytes(OTHER_FILES[named]())
    message = cli("ingest", "file", status=2).stderr
    assert named in message and "UTF-8" not in message


@pytest.mark.parametrize("steps", [1, 8])
@pytest.mark.parametrize("given", ["trace.json.gz", "."])
def test_a_gzip_with_a_bad_checksum_is_called_damaged(cli, given, steps):
    path = write_trace(cli.folder / "trace.json.gz", training(steps))
    content = path.read_bytes()
    path.write_bytes(content[:-8] + bytes(4) + content[-4:])
    assert "trace.json.gz: it is damaged" in cli("ingest", given, status=2).stderr


def stand_in_for_nsys(cli, script, help=""):
    program = cli.folder / "bin/nsys"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\n[ "$2" = --help ] && echo {help} && exit\n{script}\n')
    program.chmod(0o755)
    (cli.folder / "tmp").mkdir()
    (cli.folder / "trace.nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report 1.\n")
    return {"PATH": f"{program.parent}:{os.environ['PATH']}", "TMPDIR": str(cli.folder / "tmp")}


EXPORT = 'echo "$@" > arguments; while [ "$1" != --output ]; do shift; done; cp made.db "$2"'


def write_kernel(path, name, session=None):
    with write_export(path) as export:
        export.kernel(name, 5)
        if session:
            export.add("META_DATA_CAPTURE", name="PROFILING_SESSION_UUID", value=session)


def test_nsys_exports_its_own_report_to_a_temporary_file(cli):
    write_kernel(cli.folder / "made.db", "k")
    env = stand_in_for_nsys(cli, EXPORT)
    cli("ingest", "trace.nsys-rep", env=env)
    assert cli.sql("SELECT run_name, name FROM actions") == [("trace", "k")]
    assert "already stored" in cli("ingest", "trace.nsys-rep", env=env).stderr
    assert not list((cli.folder / "tmp").iterdir())


def test_a_failed_export_is_quoted(cli):
    env = stand_in_for_nsys(cli, "echo the report is too new >&2; exit 1")
    message = cli("ingest", "trace.nsys-rep", env=env, status=2).stderr
    assert "the report is too new" in message and "--type sqlite" not in message


@pytest.mark.parametrize("help", ["--type", "--type --include-json"])
def test_nsys_is_given_only_the_options_that_it_has(cli, help):
    write_kernel(cli.folder / "made.db", "k")
    cli("ingest", "trace.nsys-rep", env=stand_in_for_nsys(cli, EXPORT, help))
    assert ("--include-json true" in (cli.folder / "arguments").read_text()) == ("--include-json" in help)


@pytest.mark.parametrize(
    ("session", "export_is_older", "stored"),
    [("same", True, "exported"), ("other", False, "new"), (None, True, "new"), (None, False, "exported")],
)
def test_an_export_stands_for_its_report_unless_that_was_made_again(cli, session, export_is_older, stored):
    env = stand_in_for_nsys(cli, EXPORT)
    write_kernel(cli.folder / "made.db", "new")
    sessions = {"same": str(uuid.UUID(int=1)), "other": str(uuid.UUID(int=2))}
    report, export = cli.folder / "out/trace.nsys-rep", cli.folder / "out/trace.sqlite"
    report.parent.mkdir()
    report.write_text(f"NVIDIA Tegra Profiler Report 1.\n{sessions['same']}")
    write_kernel(export, "exported", sessions.get(session))
    os.utime(export if export_is_older else report, (1, 1))
    if stored == "new":
        assert "--force-overwrite" in cli("ingest", "out", env={"PATH": "/nowhere"}, status=2).stderr
    assert ("trace.sqlite: passed over" in cli("ingest", "out", env=env).stderr) == (stored == "new")
    assert cli.column("SELECT name FROM actions") == [stored]


def test_a_database_with_the_name_of_a_report_is_not_its_export(cli):
    env = stand_in_for_nsys(cli, EXPORT)
    write_kernel(cli.folder / "made.db", "k")
    (cli.folder / "out").mkdir()
    (cli.folder / "trace.nsys-rep").rename(cli.folder / "out/trace.nsys-rep")
    cli.db = cli.folder / "out/trace.sqlite"
    cli("ingest", "out", env=env)
    assert cli.column("SELECT name FROM actions") == ["k"]


def test_raw_pages_of_processes_that_print_at_once_are_refused_if_their_units_differ(cli):
    def page(unit):
        return [[*LAUNCH_COLUMNS, "gpu__time_duration.sum"], [""] * len(LAUNCH_COLUMNS) + [unit]]

    def row(index, pid, value):
        return [index, pid, *launch()[2:], value]

    def mixed(unit):
        return text_of(
            [*page("us"), row(0, 100, "900.50"), *page(unit), row(0, 200, "1.10"), row(1, 100, "901.50")]
        )

    assert "another process" in cli("ingest", "-", input=mixed("ms"), status=2).stderr
    cli("ingest", "-", input=mixed("us"))
    cli("ingest", "-", input=text_of([*page("us"), row(0, 100, "2.50"), *page("ms"), row(0, 100, "2.50")]))
    assert cli.column("SELECT duration_ns FROM actions") == [900500, 1100, 901500, 2500, 2.5e6]
