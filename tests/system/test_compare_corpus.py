"""compare on real files."""

import contextlib
import csv
import itertools
import shutil
import sqlite3

import pytest
from builds import reasons
from harness import Profdb

REPORT = "reports/gemm-a10g/2025-03-04.ncu-rep"


@pytest.fixture(scope="module")
def rows(corpus):
    with open(corpus / "expected/comparisons.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def check(cli, row):
    comparison = cli.json("compare", row["baseline"], row["candidate"], status=None)
    status = cli("compare", row["baseline"], row["candidate"], status=None).returncode
    assert status == {"regressed": 1, "cannot_compare": 3}.get(comparison["verdict"], 0)
    named = [kernel["verdict"] for kernel in comparison["kernels"] if kernel["name"] == row["kernel"]]
    found = [comparison["verdict"]] if row["kernel"] == "*" else named
    if row["expected"] == "not regressed":
        assert found == ["unchanged"], row
    else:
        assert found[0] == row["expected"], row


def test_labelled_pairs_among_all_runs(corpus_cli, rows):
    assert rows
    for row in rows:
        check(corpus_cli, row)


def test_labelled_pairs_alone(corpus, rows, tmp_path):
    for pair, group in itertools.groupby(rows, lambda row: sorted((row["baseline"], row["candidate"]))):
        cli = Profdb(tmp_path, "-".join(pair).replace("/", "-"))
        for run in pair:
            cli("ingest", corpus / "reports" / f"{run}.ncu-rep", "--run", run)
        for row in group:
            check(cli, row)


def test_a_renumbered_lambda_is_matched_and_explained(corpus_cli):
    (kernel,) = corpus_cli.json("compare", "kokkos-gh200/fast", "kokkos-gh200/slow", status=1)["kernels"]
    assert "registers per thread: 53 → 77" in reasons(kernel)


def test_each_csv_export_equals_its_report(cli, corpus):
    cli("ingest", corpus / REPORT, "--run", "report")
    exports = sorted(corpus.glob("csv/same-report/*.csv"))
    cli("ingest", *exports)
    for export in exports:
        kernels = cli.json("compare", "report", export.stem)["kernels"]
        assert [kernel["verdict"] for kernel in kernels] == ["unchanged"] * 4, export
        assert all(abs(kernel["change"]) < 1e-4 for kernel in kernels)
    assert [len(series["points"]) for series in cli.json("history")["series"]] == [1 + len(exports)] * 4


def test_kernels_of_the_two_profilers_are_not_mixed(cli, corpus):
    export = shutil.copyfile(corpus / "nsys/no-nvtx-table.sqlite", cli.folder / "export.sqlite")
    with contextlib.closing(sqlite3.connect(export)) as db, db:
        signature = "one_blocktiling<64, 64, 8, 8>(int, int, int, const float*, const float*, float*)"
        db.execute("INSERT INTO StringIds VALUES (999999, ?)", (signature,))
        db.execute("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE end - start < 2000")
        db.execute("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET demangledName = 999999, end = start + 900000")
    cli("ingest", corpus / REPORT, export)

    refused = cli.json("compare", "2025-03-04", "export", "--allow", "gpu", status=3)
    assert [obstacle["kind"] for obstacle in refused["obstacles"]] == ["profiler"]
    assert all(kernel["change"] is None for kernel in refused["kernels"])
    assert (
        cli.json("compare", "2025-03-04", "export", "--force", status=1)["kernels"][0]["candidate"] == 900000
    )


def test_ranges_of_an_export_are_compared_on_request(cli, corpus):
    original = corpus / "nsys/power-iteration-t4.sqlite"
    slower = shutil.copyfile(original, cli.folder / "slower.sqlite")
    with contextlib.closing(sqlite3.connect(slower)) as db, db:
        db.execute("UPDATE NVTX_EVENTS SET end = start + 2 * (end - start) WHERE end IS NOT NULL")
    cli("ingest", original, slower)

    kernels = cli.json("compare", original.stem, "slower")["kernels"]
    assert {(kernel["kind"], kernel["verdict"]) for kernel in kernels} == {("kernel", "unchanged")}
    first = cli.json("compare", original.stem, "slower", "--nsys-events", status=1)["kernels"][0]
    assert (first["kind"], first["change"]) == ("event", 1)
