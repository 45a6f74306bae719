"""A database written by any release opens whole. tests/formats has one of each format version."""

import json
import math
import subprocess

import profdb
import pytest
from harness import ROOT, Profdb
from view_digests import digest_of

from synthetic import Launch, write_report

FORMATS = ROOT / "tests/formats"
VERSIONS = sorted(int(path.stem) for path in FORMATS.glob("*.json"))


def unpacked(folder, version):
    old = Profdb(folder, f"{version}.sqlite")
    subprocess.run(["zstd", "-qd", FORMATS / f"{version}.sqlite.zst", "-o", old.db], check=True)
    return old


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def old(tmp_path, version):
    return unpacked(tmp_path, version)


def test_every_view_has_the_rows_that_it_had(old, version):
    old("check")
    for view, expected in json.loads((FORMATS / f"{version}.json").read_text()).items():
        assert digest_of(old, view, expected["columns"].split()) == expected["digest"], view


def test_the_objects_read_values_and_code(old):
    with profdb.open(old.db) as database:
        for action_id, name, value in old.sql(
            "SELECT action_id, name, value FROM metrics WHERE name <> 'x__big'"
        ):
            assert database.action(action_id)[name].value() == value
        big = database.action(old.one("SELECT action_id FROM actions WHERE name = 'odd'"))["x__big"]
        assert (big.value(), repr(big.value(0)), big.value(2)) == (2**64 - 1, "-0.0", "007")
        assert math.isnan(big.value(1))
        for action_id, pc, file, line in old.sql("SELECT * FROM source_lines WHERE action_id = 1"):
            action = database.action(action_id)
            assert (action.source_info(pc).file_name(), action.source_info(pc).line()) == (file, line)
            assert "__global__" in action.source_files()[file]


def test_it_can_be_used_and_added_to(old, cli):
    assert old.json("compare", "build-11", "build-12", status=1)["verdict"] == "regressed"
    old("ingest", write_report(old.folder / "new.ncu-rep", [Launch()]))
    cli("merge", old.db)
    for table in cli.column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '_*'"):
        assert cli.one(f"SELECT count(*) FROM {table}") == old.one(f"SELECT count(*) FROM {table}"), table


def test_the_schema_changes_only_with_a_new_format_version(demo, tmp_path):
    newest = unpacked(tmp_path, demo.one("PRAGMA user_version"))
    structure = "SELECT m.name, c.* FROM sqlite_schema m, pragma_table_info(m.name) c ORDER BY m.name, c.cid"
    assert demo.sql(structure) == newest.sql(structure)
