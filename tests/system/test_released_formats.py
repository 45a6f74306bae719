"""A database written by any release opens whole. tests/formats has one of each format version."""

import json
import math
import os
import re
import subprocess

import profdb
import pytest
from harness import ROOT, Profdb
from view_digests import digest_of, public_columns

from synthetic import Launch, write_report
from synthetic.pytorch import launch, write_trace

FORMATS = ROOT / "tests/formats"
VERSIONS = sorted(int(path.stem) for path in FORMATS.glob("*.json"))


def unpacked(folder, version):
    old = Profdb(folder, f"{version}.sqlite")
    subprocess.run(["zstd", "-qd", FORMATS / f"{version}.sqlite.zst", "-o", old.db], check=True)
    return old


def upgrade(cli):
    """Runs a command that writes, but has nothing to change."""
    return cli("rm", "--before", "1971-01-01")


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


@pytest.fixture
def old(tmp_path, version):
    return unpacked(tmp_path, version)


def without_corrections(columns):
    """Format 3 counts idle time from a step's start, and a step until its GPU work ends."""
    kept = {view: names for view, names in columns.items() if view not in ("timeline_idle", "timeline_gaps")}
    corrected = {"timeline_devices": {"idle_ns", "idle_share"}, "timeline_steps": {"wall_ns"}}
    return {view: [it for it in names if it not in corrected.get(view, ())] for view, names in kept.items()}


def test_every_view_has_the_rows_that_it_had(old, version):
    frozen = json.loads((FORMATS / f"{version}.json").read_text())
    columns = {view: it["columns"].split() for view, it in frozen.items()}
    for view, names in columns.items():
        assert digest_of(old, view, names) == frozen[view]["digest"], view
    columns = without_corrections(columns) if version == 2 else columns
    before = {view: digest_of(old, view, names) for view, names in columns.items()}
    old("check")
    upgrade(old)
    old("check")
    assert {view: digest_of(old, view, names) for view, names in columns.items()} == before


def test_the_timelines_of_format_2_are_worked_out_again(tmp_path):
    old = unpacked(tmp_path, 2)
    gaps, steps = old.sql("SELECT * FROM timeline_gaps"), old.column("SELECT wall_ns FROM timeline_steps")
    upgrade(old)
    assert set(gaps) < set(old.sql("SELECT * FROM timeline_gaps"))
    assert old.column("SELECT host_ns FROM timeline_steps") == steps
    idle = old.column("SELECT sum(idle_ns) FROM timeline_idle GROUP BY report_id")
    assert old.column("SELECT idle_ns FROM timeline_devices") == idle == [2_900_000 - 914_700, 1000]


def test_a_kernel_that_format_2_stored_under_its_symbol_is_found_by_a_new_run(tmp_path):
    old, symbol = unpacked(tmp_path, 2), "_ZN3lib4normIDF16bLi256EEEvPT_"
    old.sql(
        "UPDATE _kernels SET name = ?1, demangled_name = ?1, mangled_name = ?1, "
        "stable_name = ?1 WHERE name = 'traced'",
        symbol,
    )
    old.sql("UPDATE _reports SET format = 'pytorch-trace' WHERE format = 'nsys-sqlite'")
    old(
        "ingest",
        write_trace(
            tmp_path / "new.json",
            launch(symbol, 10**9, 10**9 + 900, 1000, 1),
            {"deviceProperties": [{"id": 0, "name": "NVIDIA A10G"}]},
        ),
        "--time",
        "2099-01-01",
    )
    assert old.sql("SELECT name, demangled_name FROM kernels WHERE mangled_name = ?", symbol) == [
        ("norm", "void lib::norm<__bf16, 256>(__bf16*)")
    ]
    assert old.column(
        "SELECT previous_run FROM previous_actions JOIN runs USING (run_id) WHERE name = 'new'"
    ) == ["trace"]


def test_the_objects_read_values_and_code(old):
    with profdb.open(old.db) as database:
        for action_id, name, value in old.sql(
            "SELECT action_id, name, value FROM metrics WHERE name <> 'x__big'"
        ):
            assert database.action(action_id)[name].value() == value
        big = database.action(old.one("SELECT min(action_id) FROM actions WHERE name = 'odd'"))["x__big"]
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


def test_copies_are_stored_once_and_a_merge_does_not_double_events(tmp_path, cli):
    old = unpacked(tmp_path, 2)
    events = "SELECT namespace, name, start_ns, duration_ns, value, payload FROM events ORDER BY 1, 2, 3"
    before = old.sql(events)
    upgrade(old)
    assert old.one("SELECT count(*) FROM _events") == len(before) - 3

    # As if this database had ingested the trace itself, and so left no gaps among its events' numbers.
    cli("merge", old.db)
    cli.sql("UPDATE _events SET idx = idx - 3 WHERE report_id IN (SELECT report_id FROM _transfers)")
    cli("merge", old.db)
    assert cli.sql(events) == before


def test_the_schema_changes_only_with_a_new_format_version(demo, tmp_path):
    newest = unpacked(tmp_path, demo.one("PRAGMA user_version"))
    assert definitions(demo) == definitions(newest)


def definitions(cli):
    """The SQL of every table, index and view, less comments and layout. A file keeps the views that it was
    made with, so a changed body needs a new format version just as a new column does. Some
    builds of SQLite add a table of their own."""
    tokens = re.compile(r"""--.*|('[^']*'|"[^"]*"|\w+|\S)""")
    rows = cli.sql("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name <> 'sqlite_stat4'")
    return {name: " ".join(filter(None, tokens.findall(sql))) for name, sql in rows}


def test_a_changed_view_body_counts_as_a_changed_schema(old):
    def with_view(body):
        old.sql("DROP VIEW run_tags")
        old.sql(f"CREATE VIEW run_tags AS SELECT run_id, key, value {body}")
        return definitions(old)

    assert definitions(old) == with_view("-- only a comment\nFROM _run_tags")
    assert definitions(old) != with_view("FROM _run_tags WHERE key <> '--'")


@pytest.mark.parametrize("variable", ["PROFDB_RELEASED", "PROFDB_RELEASED_2"])
def test_the_corpus_as_a_release_stored_it(cli, corpus, variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name the build folder of a release")

    def released(*arguments):
        return subprocess.run(
            [os.environ[variable] + "/bin/profdb", *arguments, "--db", cli.db], capture_output=True
        )

    released("ingest", *(corpus / folder for folder in ["reports", "csv", "nsys", "made"]))
    assert cli.one("SELECT count(*) FROM reports WHERE format = 'ncu-rep'") >= 22
    assert (
        released("rules", "run", "--run", cli.one("SELECT name FROM runs WHERE run_id = 1")).returncode == 0
    )
    columns = without_corrections(public_columns(cli))
    # Format 2 follows a kernel through more changes of its name, so it may find more and nearer predecessors.
    del columns["previous_actions"]
    followed = set(cli.column("SELECT action_id FROM previous_actions"))
    before = {view: digest_of(cli, view, names) for view, names in columns.items()}

    assert "upgrading" in upgrade(cli).stderr
    assert {view: digest_of(cli, view, names) for view, names in columns.items()} == before
    assert followed <= set(cli.column("SELECT action_id FROM previous_actions"))
    cli("check")
