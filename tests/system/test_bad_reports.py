"""A bad file is refused by name and cause, and costs nothing else."""

import itertools
import random
import struct
import subprocess

import pytest

from synthetic import Kernel, Launch, Report, profile, wire, write_report

LAUNCHES = [Launch(f"k{i}", {"a": i}) for i in range(3)]
GOOD = Report(LAUNCHES).to_bytes()
START = b"NVR\0" + wire.framed(wire.integer(1, 7))
ONE_RESULT = START + wire.framed(wire.integer(2, 1))


def zstd(content):
    return subprocess.run(["zstd", "-q"], input=content, capture_output=True, check=True).stdout


BAD_FILES = {
    "is empty": lambda: b"",
    "lost its header": lambda: GOOD[10:],
    "truncated inside the file header": lambda: GOOD[:6],
    "truncated inside a block": lambda: GOOD[:-3],
    "--partial keeps": lambda: GOOD + bytes(4096),
    "truncated": lambda: zstd(GOOD)[:-2],
    "version is 8, newer": lambda: Report(LAUNCHES, format_version=8).to_bytes(),
    "past the limit of 512 MiB": lambda: ONE_RESULT + struct.pack("<I", 2**32 - 1),
    "inside a block, at byte": lambda: ONE_RESULT + struct.pack("<I", 500 << 20) + b"x",
    "cannot be decoded": lambda: ONE_RESULT + wire.framed(b"\xff" * 20),
    "more fields than the limit": lambda: ONE_RESULT + wire.framed(wire.integer(1, 1) * 1_100_000),
    "never arrive": lambda: b"".join(list(Report(LAUNCHES, late_names=True).chunks())[:-1]),
    # A frame that declares a terabyte, and then starts like a report.
    "expands past the limit": lambda: (
        b"\x28\xb5\x2f\xfd\xc0\x50" + struct.pack("<Q", 1 << 40) + bytes([len(START) << 3, 0, 0]) + START
    ),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_the_other_files_are_still_ingested(cli, cause):
    (cli.folder / "b.ncu-rep").write_bytes(BAD_FILES[cause]())
    for name in "ac":
        write_report(cli.folder / f"{name}.ncu-rep", [Launch(name)])
    (error,) = [line for line in cli("ingest", ".", status=2).stderr.splitlines() if line.startswith("error")]
    assert "b.ncu-rep" in error
    assert cause in error
    assert cli.column("SELECT name FROM runs") == cli.column("SELECT name FROM kernels") == ["a", "c"]


def test_a_report_that_fails_late_leaves_no_names_behind(cli):
    large = [Launch(metrics={f"m{i}": "x" * 300_000}) for i in range(60)]
    (cli.folder / "a.ncu-rep").write_bytes(
        Report(large).to_bytes() + ONE_RESULT[len(START) :] + wire.framed(b"\xff")
    )
    write_report(cli.folder / "b.ncu-rep", [Launch(metrics={"m0": 1})])
    cli("ingest", ".", status=2)
    assert cli.sql("SELECT name, value FROM metrics") == [("m0", 1)]
    assert cli.column("SELECT name FROM metric_names") == ["m0"]


def test_missing_files_and_empty_folders(cli):
    (cli.folder / "empty").mkdir()
    errors = cli("ingest", "gone.ncu-rep", "empty", status=2).stderr
    assert "gone.ncu-rep: no such file" in errors
    assert "empty: this folder holds no reports" in errors


def test_partial_keeps_exactly_the_complete_launches(cli):
    ends = list(itertools.accumulate(map(len, Report(LAUNCHES).chunks())))
    cuts = range(ends[0] + 1, len(GOOD), 5)
    for cut in cuts:
        (cli.folder / f"{cut}.ncu-rep").write_bytes(GOOD[:cut])
    cli("ingest", ".", "--partial")
    stored = cli.sql(
        "SELECT bytes, partial, (SELECT count(*) FROM actions a WHERE a.report_id = r.report_id) "
        "FROM reports r ORDER BY bytes"
    )
    assert stored == [(cut, cut not in ends, sum(end <= cut for end in ends[2:5])) for cut in cuts]


def test_a_file_that_was_completed_after_a_partial_ingest_gets_a_warning(cli):
    for content in (GOOD[:-3], GOOD):
        (cli.folder / "a.ncu-rep").write_bytes(content)
        notices = cli("ingest", "a.ncu-rep", "--partial").stderr
    assert "the run 'a' has a partial copy" in notices


def test_a_report_without_launches_is_kept_with_a_warning(cli):
    assert "no launches" in cli("ingest", write_report(cli.folder / "a.ncu-rep", [])).stderr
    assert cli.column("SELECT code FROM diagnostics") == ["no_launches"]


def test_random_damage_is_refused_or_stored_soundly(cli):
    rng = random.Random(1)
    whole = Report([profile(Kernel(), nvtx="a/b")]).to_bytes()
    for i in range(60):
        damaged = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        (cli.folder / f"{i}.ncu-rep").write_bytes(damaged)
    refused = cli("ingest", ".", status=2).stderr.count("error: ")
    assert refused + cli.one("SELECT count(*) FROM reports") == 60
    cli("check")
