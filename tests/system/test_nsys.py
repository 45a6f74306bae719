"""The SQLite files that `nsys export` writes."""

import fcntl
import json
import random

import pytest
from harness import Profdb

from synthetic.nsys import DOMAIN, MARK, START_END, global_id, write_export

DEFAULT = "<default domain>"


@pytest.fixture
def path(cli):
    return cli.folder / "trace.sqlite"


def ranges(cli):
    found = {name: [] for name in cli.column("SELECT name FROM actions")}
    query = """SELECT a.name, n.name FROM actions a JOIN nvtx_ranges n USING (action_id)
               ORDER BY kind, domain, depth"""
    for kernel, name in cli.sql(query):
        found[kernel].append(name)
    return found


def test_kernels(cli, path):
    with write_export(path) as export:
        export.kernel("gemm", 50, 1234, pid=7, thread=9)
        export.sql("CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 1 AS gpuId, 0 AS cudaId, 7 AS pid")
    before = path.read_bytes()
    cli("ingest", path)
    columns = (
        "name, demangled_name, duration_ns, start_ns, grid_x, block_x, stream_id, pid, thread_id, device"
    )
    assert cli.sql(f"SELECT {columns} FROM actions") == [
        ("gemm", "gemm(float *)", 1234, 1_000_050, 1024, 256, 7, 7, 9, "NVIDIA A10G")
    ]
    metrics = dict(cli.sql("SELECT name, value FROM metrics"))
    assert metrics["launch__registers_per_thread"] == 32
    assert metrics["launch__shared_mem_per_block_dynamic"] == 4096
    assert cli.sql("SELECT format, tool_version, rounded, rank FROM reports") == [
        ("nsys-sqlite", "synthetic", 0, None)
    ]
    assert path.read_bytes() == before


def test_nvtx_state_is_that_of_the_launching_call(cli, path):
    with write_export(path) as export:
        export.nvtx("inner", 10, 20)
        export.nvtx("outer", 10, 100)
        export.nvtx("while it ran", 500_000, 2_000_000)
        export.nvtx("epoch", 0, 60, START_END, thread=3)
        export.nvtx("never ended", 70, thread=2)
        export.kernel("a", 15)
        export.kernel("b", 30)
        export.kernel("other thread", 80, thread=2)
        export.kernel("other process", 15, pid=200)
    cli("ingest", path)
    assert ranges(cli) == {
        "a": ["outer", "inner", "epoch"],
        "b": ["outer", "epoch"],
        "other thread": ["never ended"],
        "other process": [],
    }
    assert [row["name"] for row in cli.json("actions", "--nvtx-include", "outer/inner")] == ["a"]


def test_nvtx_state_agrees_with_a_search_of_all_ranges(cli, path):
    seeded = random.Random(6)
    spans, expected = [], {}
    with write_export(path) as export:
        for index in range(300):
            start, thread = seeded.randrange(10_000), seeded.randrange(3)
            spans.append((f"r{index}", start, start + seeded.randrange(600), thread))
            export.nvtx(*spans[-1][:3], thread=thread, domain=seeded.randrange(2))
        for index in range(300):
            time, thread = seeded.randrange(10_000), seeded.randrange(3)
            export.kernel(f"k{index}", time, thread=thread)
            expected[f"k{index}"] = {
                name for name, start, end, of in spans if of == thread and start <= time < end
            }
    cli("ingest", path)
    assert {kernel: set(names) for kernel, names in ranges(cli).items()} == expected


def test_events(cli, path):
    with write_export(path) as export:
        export.nvtx("lib", 0, kind=DOMAIN, domain=1)
        export.nvtx("step", 1, 11, domain=1, json='{"batch": 32}')
        export.nvtx("two", 2, kind=MARK, json='[{"a": 1, "b": 1}, {"b": 2}]')
        export.nvtx("broken", 3, 5, START_END, json="[" * 100_000)
        export.sql(
            "INSERT INTO NVTX_EVENTS (start, eventType, textId, uint64Value) VALUES (4, ?, ?, -1)",
            (MARK, export.string("registered")),
        )
        export.sql(
            "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (5, 9, 0, 7, ?, 4096, 1)", (global_id(100),)
        )
    cli("ingest", path)
    events = cli.sql(
        "SELECT namespace, name, kind, duration_ns, value, payload FROM events ORDER BY start_ns"
    )
    assert [(*event, payload and json.loads(payload)) for *event, payload in events] == [
        ("lib", "step", "push_pop", 10, None, {"batch": 32}),
        (DEFAULT, "two", "mark", None, None, {"a": 1, "b": 2}),
        (DEFAULT, "broken", "start_end", 2, None, None),
        (DEFAULT, "registered", "mark", None, 2.0**64, None),
        ("CUDA", "memcpy HtoD", "memcpy", 4, 4096, {"bytes": 4096, "device": 0, "stream": 7}),
    ]
    assert cli.column("SELECT code FROM diagnostics") == ["bad_payload"]


def test_ranges_that_are_never_popped_are_limited(cli, path):
    with write_export(path) as export:
        for time in range(300):
            export.nvtx("leak", time)
        export.kernel("k", 400)
    cli("ingest", path)
    assert len(ranges(cli)["k"]) == 256
    assert cli.sql("SELECT code, count FROM diagnostics") == [("too_many_ranges", 44)]
    assert cli.one("SELECT count(*) FROM events") == 300


@pytest.mark.parametrize(
    "change",
    [
        "DROP TABLE NVTX_EVENTS",
        "DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME",
        "DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY",
        "DROP TABLE TARGET_INFO_GPU",
        "DROP TABLE StringIds",
        "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN globalPid",
        "ALTER TABLE NVTX_EVENTS DROP COLUMN jsonText",
    ],
)
def test_tables_and_columns_can_be_absent(cli, path, change):
    with write_export(path) as export:
        export.nvtx("step", 0, 10)
        export.kernel("k", 5, 77)
        export.sql(change)
    cli("ingest", path)
    assert cli.column("SELECT duration_ns FROM actions") == [77]


def test_the_files_own_sql_is_never_run(cli, path):
    with write_export(path) as export:
        export.kernel("k", 5)
        export.sql("DROP TABLE NVTX_EVENTS")
        export.sql(
            "CREATE VIEW NVTX_EVENTS AS SELECT 1 AS start, 2 AS end, 59 AS eventType, 'from a view' AS text"
        )
        export.sql("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN sharedMemoryExecuted AS (1 + 1)")
    cli("ingest", path)
    assert cli.sql("SELECT * FROM events") == []
    assert cli.sql("SELECT * FROM metrics WHERE name = 'launch__shared_mem_config_size'") == []


def test_a_damaged_export_fails_alone(cli, path):
    with write_export(path) as export:
        for time in range(2000):
            export.kernel("k", time)
    (cli.folder / "cut.sqlite").write_bytes(path.read_bytes()[:50_000])
    assert "cut.sqlite: SQLite cannot read it" in cli("ingest", ".", status=2).stderr
    assert cli.column("SELECT name FROM runs") == ["trace"]


def test_other_sqlite_files_are_passed_over_unless_named(cli, path):
    with write_export(path) as export:
        export.kernel("k", 5)
    Profdb(cli.folder, "other.sqlite").sql("CREATE TABLE t (x)")
    cli("ingest", ".")
    assert cli.column("SELECT name FROM runs") == ["trace"]
    assert "none of the tables" in cli("ingest", "other.sqlite", status=2).stderr


def test_searching_the_databases_own_folder_keeps_its_locks(cli, path):
    with write_export(path) as export:
        export.kernel("k", 5)
    # The open standard input holds the program still, once it has searched the folder.
    with cli.start("ingest", ".", "-") as process:
        assert b"trace.sqlite" in process.stderr.readline()
        for name in (cli.db, f"{cli.db}-shm"):
            with open(name, "r+b") as file, pytest.raises(BlockingIOError):
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        process.communicate()
    assert "the database itself" in cli("ingest", cli.db, status=2).stderr


def test_a_nsys_rep_gets_the_export_command(cli, path):
    (cli.folder / "trace.nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report 1.\n")
    assert (
        "nsys export --type sqlite --force-overwrite true './trace.nsys-rep'"
        in cli("ingest", ".", status=2).stderr
    )
    with write_export(path) as export:
        export.kernel("k", 5)
    cli("ingest", ".")


def write_ranks(cli, names):
    for rank, name in enumerate(names):
        with write_export(cli.folder / name) as export:
            export.kernel("even", 0, 500, pid=rank)
            export.kernel("skewed", 10, 1000 * (rank + 1), pid=rank)


def test_imbalance_between_ranks(cli):
    write_ranks(cli, ["job_rank0.sqlite", "job.rank-1.sqlite", "RANK_02.sqlite"])
    cli("ingest", ".", "--run", "job")
    skewed, even = cli.json("query", "rank-imbalance")
    assert skewed == {
        "name": "skewed",
        "ranks": 3,
        "fastest_rank": 0,
        "fastest_ns": 1000,
        "slowest_rank": 2,
        "slowest_ns": 3000,
        "mean_ns": 2000,
        "slowest_to_mean": 1.5,
    }
    assert even["slowest_to_mean"] == 1


def test_rank_options(cli):
    write_ranks(cli, ["report3.sqlite", "frank4.sqlite", "a.sqlite", "b_17.sqlite", "c.sqlite"])
    cli("ingest", "report3.sqlite", "frank4.sqlite")
    cli("ingest", "a.sqlite", "--rank", 5)
    assert (
        "c.sqlite" in cli("ingest", "b_17.sqlite", "c.sqlite", "--rank-pattern", r"_(\d+)\.", status=2).stderr
    )
    assert "one group" in cli("ingest", "c.sqlite", "--rank-pattern", r"\d+", status=2).stderr
    assert cli.column("SELECT rank FROM reports ORDER BY report_id") == [None, None, 5, 17]


@pytest.mark.parametrize("name", ["fuser-h200", "no-nvtx-table", "power-iteration-t4", "two-gpus-h100"])
def test_real_exports_agree_with_direct_sql(cli, corpus, name):
    export = Profdb(cli.folder, "export.sqlite")
    export.db.write_bytes((corpus / f"nsys/{name}.sqlite").read_bytes())
    cli("ingest", export.db)
    assert cli.sql("SELECT name, count(*), sum(duration_ns) FROM actions GROUP BY 1") == export.sql(
        "SELECT value, count(*), sum(end - start) FROM CUPTI_ACTIVITY_KIND_KERNEL"
        " JOIN StringIds ON id = shortName GROUP BY 1"
    )
    assert cli.sql(
        "SELECT count(*), sum(value), sum(duration_ns) FROM events WHERE kind = 'memcpy'"
    ) == export.sql("SELECT count(*), sum(bytes), sum(end - start) FROM CUPTI_ACTIVITY_KIND_MEMCPY")
    if name == "no-nvtx-table":
        return
    assert cli.sql("SELECT count(*), sum(duration_ns) FROM events WHERE kind = 'push_pop'") == export.sql(
        "SELECT count(*), sum(end - start) FROM NVTX_EVENTS WHERE eventType = 59"
    )
    export.sql("CREATE INDEX by_end ON NVTX_EVENTS (globalTid, end, start)")
    assert cli.sql(
        "SELECT start_ns, n.name FROM actions JOIN nvtx_ranges n USING (action_id) ORDER BY 1, 2"
    ) == export.sql(
        """SELECT k.start, coalesce(text, (SELECT value FROM StringIds WHERE id = textId))
           FROM CUPTI_ACTIVITY_KIND_KERNEL k
           CROSS JOIN CUPTI_ACTIVITY_KIND_RUNTIME r
             ON r.correlationId = k.correlationId AND r.globalTid >> 24 = k.globalPid >> 24
           CROSS JOIN NVTX_EVENTS n ON n.globalTid = r.globalTid AND n.start <= r.start AND n.end >= r.end
           ORDER BY 1, 2"""
    )
