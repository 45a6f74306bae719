"""Crashes, full disks and other processes lose nothing; other people's files are left alone."""

import contextlib
import resource
import sqlite3
import subprocess
import time

import pytest
from harness import PROGRAM, Profdb

from synthetic import EncodedMetrics, Launch, write_report

LAUNCHES = 60
METRICS = EncodedMetrics({f"x__{i}.sum": i + 0.5 for i in range(200)})


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    launches = [Launch(shared_metrics=METRICS)] * LAUNCHES
    return [write_report(folder / f"{i:02}.ncu-rep", launches, time=i) for i in range(22)]


def whole_reports(cli):
    """Checks that each stored report is complete, and counts them."""
    cli("check")
    rows = cli.json(
        "query",
        "SELECT (SELECT count(*) FROM actions a JOIN metrics USING (action_id) "
        "WHERE a.run_id = r.run_id) AS n FROM runs r",
    )
    assert [row["n"] for row in rows] == [LAUNCHES * 200] * len(rows)
    return len(rows)


def killed_after(cli, delay, *command):
    with cli.start(*command) as process:
        time.sleep(delay)
        process.kill()


@pytest.mark.parametrize("job", ["ingest", "merge"])
def test_a_kill_at_any_moment_loses_nothing(cli, reports, job):
    other = Profdb(cli.folder, "other.sqlite")
    start = time.monotonic()
    other("ingest", *reports)
    whole_job = time.monotonic() - start
    command = ["ingest", *reports] if job == "ingest" else ["merge", other.db]

    stored = 0
    for moment in range(1, 13):
        killed_after(cli, whole_job * moment / 60, *command)
        if cli.db.exists():
            assert whole_reports(cli) >= stored
            stored = whole_reports(cli)
    cli(*command)
    assert whole_reports(cli) == len(reports)


def test_a_write_that_fails_loses_nothing(cli, reports):
    cli("ingest", reports[0])
    limit = cli.db.stat().st_size + 200_000
    failed = cli(
        "ingest",
        *reports,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "what was stored before is intact" in failed.stderr
    assert 1 <= whole_reports(cli) < len(reports)
    cli("ingest", *reports)
    assert whole_reports(cli) == len(reports)


def test_a_full_disk_loses_nothing(cli, reports):
    (cli.folder / "small").mkdir()
    in_own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=2m none small"
    if subprocess.run([*in_own_mounts, mount], cwd=cli.folder, capture_output=True).returncode != 0:
        pytest.skip("this system does not let a test mount a small disk of its own")
    script = f'{mount}; "$@" --db small/profdb.sqlite; status=$?; cp small/* .; exit $status'
    command = [*in_own_mounts, script, "sh", PROGRAM, "ingest", *reports]
    failed = subprocess.run(command, cwd=cli.folder, capture_output=True, text=True)
    assert failed.returncode == 2
    assert "disk is full" in failed.stderr
    assert whole_reports(cli) == failed.stderr.count("into run") > 0


def test_22_processes_create_and_fill_one_database(cli, reports):
    with contextlib.ExitStack() as stack:
        # Each also brings its neighbour's file, so that they race for the same content.
        processes = [stack.enter_context(cli.start("ingest", reports[i - 1], reports[i])) for i in range(22)]
        errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 22, errors
    assert whole_reports(cli) == 22


def test_readers_and_a_writer_do_not_block_each_other(cli, reports):
    cli("ingest", reports[0])
    with contextlib.closing(sqlite3.connect(cli.db, isolation_level=None, timeout=0)) as other:
        other.executescript("BEGIN EXCLUSIVE; DELETE FROM _runs")
        assert [run["name"] for run in cli.json("runs")] == ["00"]
        for statement in ("ROLLBACK", "BEGIN", "SELECT * FROM runs"):
            other.execute(statement)
        cli("ingest", reports[1])
        assert other.execute("SELECT count(*) FROM runs").fetchone() == (1,)


@pytest.mark.parametrize("command", [["ingest"], ["runs"], ["rm", "00"]])
@pytest.mark.parametrize("cause", ["not a profdb database", "newer profdb", "not a database"])
def test_a_foreign_or_newer_database_is_not_touched(cli, reports, command, cause):
    if cause == "newer profdb":
        cli("ingest", reports[0])
        cli.sql("PRAGMA user_version = 999")
    elif cause == "not a profdb database":
        cli.sql("CREATE TABLE theirs (x)")
    else:
        cli.db.write_text("notes, not a database\n" * 50)
    before = cli.db.read_bytes()
    assert cause in cli(*command, *(reports[1:2] if command == ["ingest"] else []), status=2).stderr
    assert cli.db.read_bytes() == before


def test_reading_creates_no_database(cli):
    assert "no such database" in cli("runs", status=2).stderr
    assert not cli.db.exists()


def test_any_file_name_is_a_file_name(cli, reports):
    for name in ["file:a?mode=memory#%41 é.sqlite", ":memory:"]:
        cli("ingest", reports[0], "--db", name)
        assert (cli.folder / name).stat().st_size > 0


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DELETE FROM _kernels", "refer to missing rows of _kernels"),
        ("DELETE FROM _actions WHERE idx = 3", "lacks some of its actions"),
        ("INSERT INTO _blobs VALUES (99, x'00', 1, x'00')", "blob 99 is damaged"),
        ("INSERT INTO _instances VALUES (1, 1, 3, NULL, '6', '[1,2]')", "instance list 1 is damaged"),
        ("DROP VIEW metrics", "metrics is missing"),
    ],
)
def test_check_finds_damage(cli, reports, damage, problem):
    cli("ingest", reports[0])
    cli.sql(damage)
    assert problem in cli("check", status=1).stdout


def test_check_finds_a_damaged_page(cli, reports):
    cli("ingest", reports[0])
    with cli.db.open("r+b") as file:
        file.seek(-20 * cli.one("PRAGMA page_size"), 2)
        file.write(b"\xff" * 100)
    assert "pages" in cli("check", status=1).stdout
