"""`profdb export`. It needs pyarrow in the Python that runs the tests."""

import math
import signal
import sys

import pytest
from harness import Profdb, wait_until
from view_digests import public_columns

from synthetic import Launch, Metric, NvtxDomain, NvtxRange, write_report
from synthetic.demo import demo_report


@pytest.fixture
def parquet():
    return pytest.importorskip("pyarrow.parquet")


def export(cli, *more, **options):
    return cli(
        "export", "--format", "parquet", "-o", "out", *more, env={"PROFDB_PYTHON": sys.executable}, **options
    ).stderr


def ingest(cli, name, *launches, run=None):
    path = write_report(cli.folder / f"{name}.ncu-rep", launches or [Launch(name, duration_ns=1)])
    cli("ingest", path, "--run", run or name)


def files(cli):
    return {
        str(path.relative_to(cli.folder / "out")): path.stat().st_ino
        for path in cli.folder.glob("out/**/*.parquet")
    }


def as_in_sqlite(row, column):
    """A value that was split over three columns is in the last that is set."""
    return next(
        (row[name] for name in [f"{column}_text", f"{column}_int", column] if row.get(name) is not None), None
    )


def test_every_view_has_the_same_rows(cli, parquet):
    cli("ingest", demo_report(12).write(cli.folder / "demo.ncu-rep"))
    values = {"nan": math.nan, "text": "007", "large": 2**62 + 1, "largest": 2**64 - 1, "real": 0.1}
    metrics = [
        *(Metric(*item) for item in values.items()),
        Metric("by_name", 1, [1, 0.5], ["LDG", 2**62 + 1]),
    ]
    ingest(
        cli,
        "edge",
        Launch("k", metrics, nvtx=[NvtxDomain([NvtxRange("a", payload="{}"), NvtxRange("b", payload=7)])]),
    )
    cli("rules", "run")
    export(cli)
    views = public_columns(cli)
    del views["previous_actions"], views["previous_setups"]
    for view, columns in views.items():
        rows = parquet.read_table(cli.folder / "out" / view).to_pylist()
        found = [tuple(as_in_sqlite(row, column) for column in columns) for row in rows]
        expected = cli.sql(f"SELECT * FROM {view}")
        assert (len(found), set(found)) == (len(expected), set(expected)), view


def test_only_changes_are_written(cli, parquet):
    for name in "abc":
        ingest(cli, name)
    assert "3 written, 0 unchanged, 0 removed" in export(cli)
    before = files(cli)
    assert "0 written, 3 unchanged" in export(cli)
    assert files(cli) == before

    ingest(cli, "more", Launch("a", duration_ns=2, nvtx="step"), run="a")
    cli("rm", "b")
    assert "1 written, 1 unchanged, 1 removed" in export(cli, "--prune")
    after = files(cli)
    assert after["actions/run_id=3/part.parquet"] == before["actions/run_id=3/part.parquet"]
    assert [path for path in after if "run_id=2" in path] == []
    assert [path for path in after if path.startswith("nvtx_ranges")] == ["nvtx_ranges/run_id=1/part.parquet"]
    assert parquet.read_table(cli.folder / "out/actions")["run_id"].to_pylist() == [1, 1, 3]

    cli("rules", "run", "--run", "c")
    assert "1 written, 1 unchanged" in export(cli)


def joined(parquet, cli, left, right, key):
    """The pairs of rows of two views of the dataset that agree in the key."""
    lefts, rights = (parquet.read_table(cli.folder / "out" / view).to_pylist() for view in (left, right))
    return [(one, other) for one in lefts for other in rights if one[key] == other[key]]


def test_removed_runs_stay_until_they_are_pruned(cli, parquet):
    ingest(cli, "old", Launch("shared"), Launch("gone", [Metric("rare", 1)]))
    export(cli)
    ingest(cli, "both", Launch("shared", duration_ns=2))
    cli("rm", "old")
    ingest(cli, "new", Launch("fresh"))  # which gets the id of the kernel that is gone
    assert "no longer has: 1" in export(cli)
    before = files(cli)
    assert "0 written, 2 unchanged, 0 removed" in export(cli)
    assert files(cli) == before

    pairs = joined(parquet, cli, "actions", "kernels", "kernel_id")
    assert [(action["run_id"], action["name"], kernel["name"]) for action, kernel in pairs] == [
        (1, "shared", "shared"),
        (1, "gone", "gone"),
        (2, "shared", "shared"),
        (3, "fresh", "fresh"),
    ]
    assert pairs[0][0]["kernel_id"] == pairs[2][0]["kernel_id"]
    assert "rare" in {metric["name"] for metric, _ in joined(parquet, cli, "metrics", "metric_names", "name")}

    assert "0 written, 2 unchanged, 1 removed" in export(cli, "--prune")
    assert [path for path in files(cli) if "run_id=1" in path] == []
    assert parquet.read_table(cli.folder / "out/kernels")["name"].to_pylist() == ["shared", "fresh"]
    assert "only for a Parquet" in cli("export", "--format", "trace", "-o", "x", "--prune", status=2).stderr


def test_the_ids_of_a_removed_run_never_meet_those_of_a_later_one(cli, parquet):
    def joins():
        links = [
            ("findings", "rule_results", "result_id"),
            ("focus_metrics", "findings", "finding_id"),
            ("sections", "section_metrics", "section_id"),
            ("actions", "devices", "device_id"),
        ]
        return [sum(one["run_id"] == 1 for one, _ in joined(parquet, cli, *link)) for link in links]

    cli("ingest", demo_report(12).write(cli.folder / "old.ncu-rep"))
    cli("rules", "run")
    export(cli)
    before = joins()
    assert all(before)
    cli("rm", "old")
    export(cli)
    cli("ingest", demo_report(11).write(cli.folder / "new.ncu-rep"))
    cli("rules", "run")
    export(cli)
    assert joins() == before


def test_a_thinned_run_keeps_its_instances_until_they_are_pruned(cli, parquet):
    def instances():
        return sorted(parquet.read_table(cli.folder / "out/metric_instances")["value"].to_pylist())

    ingest(cli, "a", Launch("k", [Metric("m", 1, [1, 2])]))
    export(cli)
    cli("rm", "--thin", "a")
    export(cli)
    assert instances() == [1, 2]
    ingest(cli, "more", Launch("k", [Metric("m", 1, [3])]), run="a")
    export(cli)
    assert instances() == [1, 2, 3]
    assert "0 written" in export(cli)
    export(cli, "--prune")
    assert instances() == [3]


def test_a_stopped_export_leaves_no_part_file(cli, parquet):
    ingest(cli, "a")
    cli.sql(
        "CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
        "SELECT max(i) AS run_id, 1 AS one FROM n"
    )
    with cli.start("export", "-o", "out", env={"PROFDB_PYTHON": sys.executable}) as process:
        wait_until((cli.folder / "out/actions").exists)
        wait_until(lambda: list(cli.folder.glob("out/_profdb/*.part")))
        process.terminate()
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == -signal.SIGTERM
    assert list(cli.folder.glob("out/_profdb/*.part")) == []


def test_a_failed_export_is_completed_by_the_next(cli, parquet):
    ingest(cli, "a")
    export(cli)
    ingest(cli, "b")
    obstacle = cli.folder / "out/metrics/run_id=2"
    obstacle.touch()
    assert "run_id=2" in export(cli, status=2)
    obstacle.unlink()
    assert "1 written, 1 unchanged" in export(cli)
    assert parquet.read_table(cli.folder / "out/metrics").num_rows == 2


def test_a_large_run_is_written_in_batches(cli, parquet):
    ingest(cli, "a", Launch("k", [Metric("m", 1, range(100_000))]))
    export(cli)
    written = parquet.read_metadata(cli.folder / "out/metric_instances/run_id=1/part.parquet")
    assert written.num_rows == 100_000
    assert written.num_row_groups > 1


def test_text_that_is_not_utf8_is_replaced(cli, parquet):
    path = write_report(cli.folder / "a.ncu-rep", [Launch("caf?")])
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    cli("ingest", path)
    export(cli)
    assert parquet.read_table(cli.folder / "out/actions")["name"].to_pylist() == ["caf\ufffd"]


def test_other_content_is_never_touched(cli, parquet):
    ingest(cli, "a")
    notes = cli.folder / "out/notes.txt"
    notes.parent.mkdir()
    notes.touch()
    assert "holds other files" in export(cli, status=2)
    notes.unlink()
    export(cli)
    before = files(cli)
    other = Profdb(cli.folder, "other.sqlite")
    ingest(other, "b")
    assert "another database" in export(other, status=2)
    assert files(cli) == before


def test_without_pyarrow_it_says_what_to_install(cli):
    ingest(cli, "a")
    bare_python = cli.folder / "python"
    bare_python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S -B "$@"\n')
    bare_python.chmod(0o755)
    assert (
        "needs pyarrow"
        in cli("export", "-o", "out", env={"PROFDB_PYTHON": str(bare_python)}, status=2).stderr
    )
    assert not (cli.folder / "out").exists()
