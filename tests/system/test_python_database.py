"""profdb.open(), and the package's stubs."""

import ast
import pickle
import signal
import threading
from datetime import datetime, timezone

import profdb
import pytest
from harness import ROOT
from profdb import _core

from synthetic import Launch, write_report


@pytest.fixture
def reports(tmp_path):
    folder = tmp_path / "reports"
    folder.mkdir()
    return [write_report(folder / f"{name}.ncu-rep", [Launch(name, duration_ns=1000)]) for name in "ab"]


@pytest.fixture
def database(cli, reports):
    with profdb.open(cli.db) as opened:
        opened.ingest(reports)
        yield opened


def test_ingest_runs_and_reports(cli, reports):
    database = profdb.open(cli.db)
    time = datetime(2026, 3, 4, 5, tzinfo=timezone.utc)
    (stored,) = database.ingest(reports[0], run="r", commit="abc", time=time, tags={"gpu": "a100"})
    assert stored == (str(reports[0]), "stored", 1, "r", 1, 0, None, ())
    assert database.runs() == [(1, "r", "abc", None, "2026-03-04T05:00:00Z", {"gpu": "a100"})]
    assert [result.status for result in database.ingest(reports[0].parent)] == ["skipped", "stored"]
    assert len(database.reports()) == 2
    (report,) = database.reports("b")
    assert database.report(report)[0][0].name() == database.action(2).name() == "b"
    assert database.reports(database.runs()[-1]) == database.reports(1) == database.reports("latest")


def test_a_bad_file_raises_after_the_others_are_stored(cli, reports):
    reports[0].write_bytes(b"NVR\0\xff")
    database = profdb.open(cli.db)
    with pytest.raises(profdb.BadInputError, match=r"a\.ncu-rep"):
        database.ingest(reports)
    assert [run.name for run in database.runs()] == ["b"]
    assert [result.status for result in database.ingest(reports, check=False)] == ["failed", "skipped"]


def test_only_ingest_creates_a_database(cli):
    with pytest.raises(profdb.NotFoundError, match="no such database"):
        profdb.open(cli.db).runs()
    assert not cli.db.exists()
    cli.db.write_text("Not a database, and long enough to be asked whether it is one. " * 10)
    with pytest.raises(profdb.Error):
        profdb.open(cli.db)


def test_unknown_ids_and_names(database):
    for read in [lambda: database.report(9), lambda: database.action(9), lambda: database.reports("c")]:
        with pytest.raises(LookupError):
            read()


def test_query(database):
    rows = database.query("SELECT name, duration_ns FROM actions WHERE name >= ? ORDER BY 1", ["a"])
    assert (rows, rows.columns) == ([("a", 1000.0), ("b", 1000.0)], ("name", "duration_ns"))
    assert (rows[1]["name"], dict(rows[0])) == ("b", {"name": "a", "duration_ns": 1000.0})
    assert pickle.loads(pickle.dumps(rows)) == rows
    values = {"a": None, "b": 2**62, "c": 0.5, "d": "'; --", "e": b"\0\xff"}
    assert database.query("SELECT :a, :b, :c, :d, :e", values) == [tuple(values.values())]
    with pytest.raises(ValueError, match="read-only"):
        database.query("DELETE FROM _runs")
    with pytest.raises(TypeError):
        database.query("SELECT ?", "a")
    with pytest.raises(OverflowError):
        database.query("SELECT ?", [2**64])


def test_a_signal_stops_a_query(database):
    def interrupt(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with pytest.raises(TimeoutError):
        database.query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
    signal.signal(signal.SIGALRM, previous)
    assert database.query("SELECT count(*) FROM runs") == [(2,)]


def test_dataframe(database):
    pytest.importorskip("pandas")
    frame = database.dataframe("SELECT name, duration_ns FROM actions")
    assert frame.to_dict("list") == {"name": ["a", "b"], "duration_ns": [1000.0, 1000.0]}


def test_threads_share_a_database(database, tmp_path):
    seen = []

    def work(number):
        database.ingest(write_report(tmp_path / f"{number}.ncu-rep", [Launch(duration_ns=number)]))
        seen.extend(database.action(1)["gpu__time_duration.sum"].value() for _ in range(100))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (seen, len(database.runs())) == ([1000.0] * 400, 6)


def test_the_stub_declares_exactly_what_is_bound():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse((ROOT / "python/profdb/_core.pyi").read_text())
    declared = {
        node.name: public(
            member.target.id if isinstance(member, ast.AnnAssign) else getattr(member, "name", "_")
            for member in node.body
        )
        for node in stub.body
        if isinstance(node, ast.ClassDef)
    }
    assert declared == {
        name: public(vars(bound)) for name, bound in vars(_core).items() if isinstance(bound, type)
    }
