"""Only a command that writes upgrades a database, and nothing is lost when it does."""

import contextlib
import resource
import shutil
import sqlite3
import time

import profdb
import pytest
from test_released_formats import unpacked, upgrade

from synthetic import Launch, write_report


@pytest.fixture
def old(tmp_path):
    return unpacked(tmp_path, 1)


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """A format 1 file with so many kernels that upgrading it takes a while."""
    large = unpacked(tmp_path_factory.mktemp("large"), 1)
    large.sql("""
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
        INSERT INTO _kernels (digest, name, demangled_name, mangled_name)
        SELECT randomblob(16), 'k' || i, 'k' || i || '<' || hex(randomblob(300)) || '>()', '' FROM n""")
    return large.db


@pytest.fixture
def large(cli, large_file):
    shutil.copy(large_file, cli.db)
    return cli


def version_of(cli):
    return cli.one("PRAGMA user_version")


@pytest.mark.parametrize(
    "command",
    [
        ["runs"],
        ["check"],
        ["query", "SELECT stable_name FROM actions"],
        ["compare", "build-11", "build-11"],
        ["history"],
        ["findings"],
        ["kernels"],
        ["actions"],
        ["show", "gemm", "--run", "build-11"],
        ["diff", "build-11:gemm", "build-12:gemm"],
        ["roofline"],
        ["timeline"],
        ["report", "-o", "page.html"],
        ["rm", "build-11", "--dry-run"],
        ["merge", "1.sqlite", "--db", "other.sqlite"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_that_reads_leaves_the_file_as_it_is_and_says_so(old, command):
    before = old.db.read_bytes()
    assert old(*command, status=None).stderr.count("1.sqlite: is in format 1 and stays so") == 1
    assert old.db.read_bytes() == before
    assert list(old.folder.glob("1.sqlite*")) == [old.db]


def test_reading_sees_the_log_of_a_killed_writer_and_leaves_it(old, cli):
    with contextlib.closing(sqlite3.connect(old.db)) as writer:
        with writer:
            writer.execute("UPDATE _runs SET branch = 'in-the-log'")
        for suffix in ("", "-wal"):
            shutil.copy(f"{old.db}{suffix}", f"{cli.db}{suffix}")
    before = cli.db.read_bytes()
    assert {run["branch"] for run in cli.json("runs")} == {"in-the-log"}
    assert cli.db.read_bytes() == before


def test_python_reads_a_copy_that_follows_the_file(old, capsys):
    before = old.db.read_bytes()
    database = profdb.open(old.db)
    assert "build-11" in [run.name for run in database.runs()]
    assert capsys.readouterr().err.count("is in format 1") == 1
    assert old.db.read_bytes() == before
    old.sql("UPDATE _runs SET name = 'renamed' WHERE name = 'build-11'")
    assert "renamed" in [run.name for run in database.runs()]

    database.ingest(write_report(old.folder / "new.ncu-rep", [Launch()]))
    assert "upgrading it from format 1" in capsys.readouterr().err
    assert "new" in [run.name for run in database.runs()]


def test_users_own_tables_views_and_triggers_survive(old):
    for statement in [
        "CREATE TABLE log (what)",
        'CREATE VIEW "my kernels" AS SELECT name FROM actions',
        "CREATE TRIGGER on_our_view INSTEAD OF DELETE ON runs BEGIN INSERT INTO log VALUES (old.name); END",
        "CREATE TRIGGER on_our_table AFTER UPDATE ON _kernels BEGIN INSERT INTO log VALUES ('fired'); END",
    ]:
        old.sql(statement)
    theirs = (
        "SELECT sql FROM sqlite_schema WHERE name IN ('log', 'my kernels') OR name GLOB 'on_*' ORDER BY 1"
    )
    definitions, rows = old.sql(theirs), old.sql('SELECT * FROM "my kernels" ORDER BY 1')
    assert len(old.json("query", 'SELECT * FROM "my kernels"')) == len(rows)

    upgrade(old)
    assert (old.sql(theirs), old.sql('SELECT * FROM "my kernels" ORDER BY 1')) == (definitions, rows)
    old.sql("DELETE FROM runs WHERE name = 'odd'")
    assert old.column("SELECT what FROM log") == ["odd"]


@pytest.mark.parametrize("kind", ["VIEW", "TABLE"])
def test_one_with_the_name_of_a_new_view_is_renamed(old, demo, kind):
    views = "SELECT name FROM sqlite_schema WHERE type = 'view'"
    name = max(set(demo.column(views)) - set(old.column(views)))
    old.sql(f'CREATE {kind} "{name}" AS SELECT 7 AS x')
    old.sql(f"CREATE VIEW mine AS SELECT {name}.x FROM {name}")
    assert f"yours is now {name}_before_format_3" in upgrade(old).stderr
    assert old.one("SELECT x FROM mine") == old.one(f"SELECT x FROM {name}_before_format_3") == 7


def test_a_killed_upgrade_leaves_one_format_or_the_other(large, large_file):
    counts = "SELECT (SELECT count(*) FROM _kernels), (SELECT count(*) FROM metrics)"
    before, versions = large.sql(counts), []
    for delay in (0, 0.02, 0.1, 0.3):
        shutil.copy(large_file, large.db)
        with large.start("rm", "--before", "1971-01-01") as process:
            assert b"upgrading" in process.stderr.readline()
            time.sleep(delay)
            process.kill()
        versions.append(version_of(large))
        assert (large.sql(counts), large.one("PRAGMA integrity_check")) == (before, "ok")
    assert 1 in versions
    upgrade(large)
    assert version_of(large) > 1
    large("check")


def test_an_upgrade_without_room_changes_nothing(large, large_file):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    failed = large("rm", "--before", "1971-01-01", status=2, preexec_fn=little_room)
    assert "what was stored before is intact" in failed.stderr
    assert version_of(large) == 1
    assert large.db.read_bytes() == large_file.read_bytes()


def test_many_writers_upgrade_once(old):
    with contextlib.ExitStack() as stack:
        writers = [stack.enter_context(old.start("rm", "--before", "1971-01-01")) for _ in range(4)]
        errors = b"".join(writer.communicate()[1] for writer in writers)
    assert [writer.returncode for writer in writers] == [0] * 4
    assert errors.count(b"upgrading it") == 1
    old("check")
