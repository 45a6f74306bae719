import pytest

from synthetic import Launch, demo_report, write_report


def table_sizes(cli):
    tables = cli.column(r"SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE '\_%' ESCAPE '\'")
    return {table: cli.one(f"SELECT count(*) FROM {table}") for table in tables}


def test_removing_a_run_undoes_its_ingest(cli, demo):
    cli("ingest", demo.folder / "reports/build-01.ncu-rep")
    before, rows = table_sizes(cli), cli.sql("SELECT * FROM metric_instances")
    cli("ingest", demo.folder / "reports/build-12.ncu-rep")
    cli("rules", "run", "--run", "build-12")
    size = cli.db.stat().st_size

    assert cli("rm", "build-12").stdout == "build-12\n"
    assert table_sizes(cli) == before
    assert cli.sql("SELECT * FROM metric_instances") == rows
    assert cli.db.stat().st_size < size
    cli("check")


def test_removing_real_runs_leaves_nothing(cli, corpus):
    cli("ingest", corpus / "reports/cutlass-a100", corpus / "nsys/fuser-h200.sqlite")
    cli("rm", "--before", "2100-01-01")
    assert not any(table_sizes(cli).values())


def test_ids_are_not_used_again(cli):
    report = write_report(cli.folder / "a.ncu-rep", [Launch()])
    for command in (["ingest", report], ["rm", "a"], ["ingest", report]):
        cli(*command)
    assert cli.sql("SELECT run_id, report_id, action_id FROM actions") == [(2, 2, 2)]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["--older-than", "30d"], ["new"]),
        (["--tag", "keep=no"], ["old-kept"]),
        (["--tag", "keep=no", "--older-than", "1y"], ["old-kept", "new"]),
        (["old", "new", "--dry-run"], ["old", "old-kept", "new"]),
    ],
)
def test_runs_are_chosen_by_all_conditions(cli, options, left):
    for name, time, keep in [("old", 1, "no"), ("old-kept", 2, "yes"), ("new", None, "no")]:
        cli(
            "ingest",
            write_report(cli.folder / f"{name}.ncu-rep", [Launch()], time=time),
            "--tag",
            f"keep={keep}",
        )
    cli("rm", *options)
    assert cli.column("SELECT name FROM runs ORDER BY run_id") == left


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--thin"],
        ["build-01", "unknown"],
        ["--older-than", "3m"],
        ["3"],
        ["--before", "2100-01-01", "--branch", ""],
    ],
)
def test_a_bad_request_removes_nothing(demo, options):
    demo("rm", *options, status=2)
    assert demo.one("SELECT count(*) FROM runs") == 12


def test_thinning_keeps_values_and_shrinks_the_file(cli, demo):
    cli("ingest", demo.folder / "reports")
    values, size = cli.sql("SELECT * FROM metrics"), cli.db.stat().st_size
    newest = cli("show", "gemm", "--source").stdout

    cli("rm", "--thin", "--before", "2026-01-12")
    assert cli.sql("SELECT * FROM metrics") == values
    assert cli.column("SELECT DISTINCT run_id FROM metric_instances JOIN actions USING (action_id)") == [12]
    assert cli.column("SELECT DISTINCT report_id FROM _modules WHERE cubin_blob_id") == [12]
    assert cli("show", "gemm", "--source").stdout == newest
    assert "thinned" in cli("show", "gemm", "--source", "--run", "build-01").stderr
    assert "thinned here" in cli("merge", demo.db).stderr
    assert cli.db.stat().st_size < size
    cli("check")


def test_the_file_keeps_its_vacuum_mode_and_has_no_free_pages(cli):
    for build in (11, 12):
        cli("ingest", demo_report(build).write(cli.folder / f"build-{build}.ncu-rep"))
    pages = cli.one("PRAGMA page_count")
    cli("rm", "build-11", "build-12")
    assert cli.one("PRAGMA page_count") < pages
    assert (cli.one("PRAGMA auto_vacuum"), cli.one("PRAGMA freelist_count")) == (2, 0)
