"""What a Nsight Systems export holds beside kernels and ranges, and the ways in which exports differ."""

import pytest

from synthetic.nsys import PAGEABLE, global_id, write_export


@pytest.fixture
def path(cli):
    return cli.folder / "trace.sqlite"


def test_whole_graphs_are_actions_numbered_by_their_first_launch(cli, path):
    with write_export(path) as export:
        export.nvtx("decode", 0, 15)
        for time, graph in [(10, 90), (20, 7), (30, 90)]:
            export.graph(export.call("cudaGraphLaunch", time, time + 1), graph, time * 100, time * 101)
    cli("ingest", path)
    assert cli.sql("SELECT name, workload, start_ns, duration_ns, stream_id, grid_x FROM actions") == [
        ("graph 1", "graph", 1000, 10, 7, None),
        ("graph 2", "graph", 2000, 20, 7, None),
        ("graph 1", "graph", 3000, 30, 7, None),
    ]
    assert cli.sql("SELECT action_id, name FROM nvtx_ranges") == [(1, "decode")]
    assert cli.column("SELECT code FROM diagnostics") == ["whole_graphs"]


def test_transfers_and_calls(cli, path):
    with write_export(path) as export:
        export.copy(export.call("cudaMemcpy", 0, 50), "HtoD", 10, 40, PAGEABLE, deviceId=1, streamId=9)
        export.memset(export.call("cudaMemsetAsync", 60, 61), 70, 75)
        traced = export.call("cudaStreamSynchronize", 62, 80)
        for number, start in [(traced.number, 63), (99, 90)]:
            row = {"globalPid": global_id(100), "correlationId": number, "syncType": 4}
            export.add("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", start=start, end=start + 5, **row)
    cli("ingest", path)
    assert [row[2:] for row in cli.sql("SELECT * FROM transfers")] == [
        ("memcpy", "HtoD", 10, 30, 300, "pageable", "device", 1, 9, 100, 1),
        ("memset", None, 70, 5, 4, None, "device", 0, 7, 100, 2),
    ]
    assert cli.sql("SELECT name, start_ns, duration_ns, thread_id, api_call_id FROM api_calls") == [
        ("cudaMemcpy", 0, 50, 1, 1),
        ("cudaMemsetAsync", 60, 1, 1, 2),
        ("cudaStreamSynchronize", 62, 18, 1, 3),
        ("cuCtxSynchronize", 90, 5, None, 99),
    ]
    assert cli.column("SELECT name FROM events") == ["memcpy HtoD"]


def test_cluster_sizes(cli, path):
    with write_export(path) as export:
        for name, x, y, z in [("clustered", 2, 4, 1), ("plain", 0, 0, 0)]:
            export.ran(export.call("cudaLaunchKernel", 0, 1), name, 5, 9, clusterX=x, clusterY=y, clusterZ=z)
    cli("ingest", path)
    query = """SELECT a.name, value FROM actions a JOIN metrics m USING (action_id)
               WHERE m.name = 'launch__cluster_size'"""
    assert cli.sql(query) == [("clustered", 8)]


def test_imported_ranges(cli, path):
    with write_export(path) as export:
        for name, kind, end in [("mark", 65, None), ("pushed", 70, 9), ("started", 71, 9)]:
            export.nvtx(name, 1, end, kind)
    cli("ingest", path)
    assert cli.sql("SELECT name, kind, duration_ns FROM events ORDER BY name") == [
        ("mark", "mark", None),
        ("pushed", "push_pop", 8),
        ("started", "start_end", 8),
    ]


def test_the_profilers_warnings(cli, path):
    codes = {
        "Not all CUDA events might have been collected.": "lost_events",
        "CUPTI dropped 12 records: the buffer was full.": "lost_events",
        "Not all NVTX events might have been collected.": "lost_nvtx_events",
        "Not all OS runtime libraries events might have been collected.": "profiler_warning",
        "No NVTX events collected. Does the process use NVTX?": "profiler_warning",
        "The target application returned non-zero exit code 1": "program_failed",
        "The target application terminated with signal 11": "program_failed",
    }
    with write_export(path) as export:
        export.kernel("k", 5)
        export.add("DIAGNOSTIC_EVENT", severity=1, text="Profiling has started.")
        for text in codes:
            export.add("DIAGNOSTIC_EVENT", severity=2, text=text)
    assert "Not all CUDA events" in cli("ingest", path).stderr
    assert dict(cli.sql("SELECT message, code FROM diagnostics")) == {
        f"Nsight Systems says: {text}": code for text, code in codes.items()
    }


def test_work_that_was_not_timed_has_no_duration(cli, path):
    with write_export(path) as export:
        for start, end in [(0, 0), (9, 3), (0, 4)]:
            export.ran(export.call("cudaLaunchKernel", end, end + 1), "k", start, end)
        export.copy(export.call("cudaMemcpy", 8, 9), "HtoD", 0, 0)
    assert "could not time" in cli("ingest", path).stderr
    assert cli.sql("SELECT start_ns, duration_ns FROM actions") == [(None, None), (9, None), (0, 4)]
    assert cli.column("SELECT duration_ns FROM events") == [None]
    assert cli.sql("SELECT code, count FROM diagnostics") == [("no_timestamps", 3)]


def test_tables_with_a_version_in_their_name(cli, path):
    with write_export(path) as export:
        export.nvtx("old", 0, 10)
        export.kernel("k", 5)
        export.sql("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME TO CUPTI_ACTIVITY_KIND_KERNEL_V2")
        export.sql("CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL_V3 (start)")
        export.sql("CREATE TABLE NVTX_EVENTS_V2 AS SELECT * FROM NVTX_EVENTS")
        export.sql("UPDATE NVTX_EVENTS_V2 SET text = 'new'")
    assert "NVTX_EVENTS was left out" in cli("ingest", path).stderr
    assert cli.column("SELECT name FROM nvtx_ranges") == ["new"]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (
            "ALTER TABLE TARGET_INFO_GPU ADD cuDevice; UPDATE TARGET_INFO_GPU SET cuDevice = 1 - id",
            "NVIDIA A10G",
        ),
        (
            "DROP TABLE TARGET_INFO_GPU;"
            "CREATE TABLE TARGET_INFO_CUDA_GPU AS SELECT 'Tesla T4' AS name, 0 AS deviceId, 100 AS pid",
            "Tesla T4",
        ),
    ],
)
def test_the_name_of_the_gpu(cli, path, change, name):
    with write_export(path) as export:
        export.kernel("k", 5)
        for statement in change.split(";"):
            export.sql(statement)
    cli("ingest", path)
    assert cli.one("SELECT device FROM actions") == name


def test_an_old_export_of_a_program_without_cuda(cli, path):
    with write_export(path) as export:
        for (table,) in export.sql(
            "SELECT name FROM sqlite_schema WHERE name != 'TARGET_INFO_GPU'"
        ).fetchall():
            export.sql(f"DROP TABLE {table}")
    assert "has no kernels" in cli("ingest", path).stderr


def test_nvprof_is_named(cli, path):
    with write_export(path) as export:
        export.sql("ALTER TABLE StringIds RENAME TO StringTable")
    assert "nvprof" in cli("ingest", path, status=2).stderr


@pytest.mark.parametrize(
    ("start", "end"), [(-17 * 10**17, -17 * 10**17), (-17 * 10**17, 50), (0, 17 * 10**17)]
)
def test_a_lost_time_does_not_stretch_the_trace(cli, start, end):
    with write_export(cli.folder / "trace.sqlite") as export:
        export.ran(export.call("cudaLaunchKernel", 10, 20), "good", 100, 150)
        export.ran(export.call("cudaLaunchKernel", 30, 40), "lost", start, end)
    cli("ingest", "trace.sqlite")
    assert cli.sql("SELECT start_ns, duration_ns FROM actions ORDER BY idx") == [(100, 50), (None, None)]
    assert cli.sql("SELECT code, count FROM diagnostics") == [("no_timestamps", 1)]
