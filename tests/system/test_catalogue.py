"""Descriptions from `ncu --query-metrics --csv`. The texts here are made up."""

import os
import subprocess
from pathlib import Path

import profdb
import pytest

from synthetic import Launch, Section, write_report

CATALOGUE = """\
"Metric name","Metric type","Metric unit","Metric description","ga102"
"dram__bytes","Counter","byte","Bytes moved, ""all"" of them","1"
"sm__warps","Counter","warp","Warps","1"
"sm__warps.max","Counter","warp","Most warps","1"
"""
NAMES = [
    "dram__bytes.sum.per_second",
    "pmsampling:dram__bytes.sum",
    "sm__warps.avg",
    "sm__warps.max",
    "other",
]
EXPECTED = ['Bytes moved, "all" of them'] * 2 + ["Warps", "Most warps", "A label"]


@pytest.fixture(autouse=True)
def report(cli):
    section = Section("S", "S", header=dict.fromkeys(NAMES, "A label"))
    launch = Launch("k", dict.fromkeys(NAMES, 1), sections=[section])
    cli("ingest", write_report(cli.folder / "a.ncu-rep", [launch]))


def descriptions(cli):
    action = profdb.open(cli.db).action(1)
    return [action[name].description() for name in NAMES]


@pytest.mark.parametrize(
    "text",
    [
        CATALOGUE,
        "\ufeff" + CATALOGUE.replace("\n", "\r\n").replace('","', '";"'),
        f"==WARNING== first\n{CATALOGUE}\n{CATALOGUE}",
    ],
)
def test_import(cli, text):
    assert "3 descriptions" in cli("catalogue", "import", "-", input=text).stderr
    assert descriptions(cli) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Metric Name    Metric Description\n", "--csv"), (CATALOGUE[:-8], "line 4 is cut short")],
)
def test_a_bad_file_imports_nothing(cli, text, cause):
    assert cause in cli("catalogue", "import", "-", input=text, status=2).stderr
    assert cli.sql("SELECT * FROM metric_descriptions") == []


def test_it_survives_rm_and_is_carried_by_merge(cli):
    cli("catalogue", "import", "-", input=CATALOGUE)
    cli("merge", cli.db, "--db", "merged.sqlite")
    assert len(profdb.open(cli.folder / "merged.sqlite").query("SELECT * FROM metric_descriptions")) == 3
    cli("rm", "a")
    cli("check")
    assert cli.one("SELECT count(*) FROM metric_descriptions") == 3


def test_the_catalogue_of_a_real_ncu(cli):
    if not os.environ.get("PROFDB_NCU"):
        pytest.skip("PROFDB_NCU does not name the folder of Nsight Compute")
    command = [Path(os.environ["PROFDB_NCU"]) / "ncu", "--query-metrics", "--chip", "ga102", "--csv"]
    cli("catalogue", "import", "-", input=subprocess.run(command, capture_output=True, check=True).stdout)
    assert "DRAM" in descriptions(cli)[0]
