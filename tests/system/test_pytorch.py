"""Traces of the PyTorch profiler."""

import csv
import gzip
import json
import random

import pytest
from harness import Profdb

from synthetic.pytorch import PID, event, launch, training, write_trace

EPOCH = 1_695_835_542_514_261_000
STEP = [
    event("user_annotation", "ProfilerStep#1", EPOCH, 90_000),
    event("cpu_op", "aten::linear", EPOCH + 1000, 8000),
    event("cpu_op", "aten::addmm", EPOCH + 1000, 5000),
    *launch("void at::gemm<64>(float*)", EPOCH + 2000, EPOCH + 30_125, 7001, 1),
    event("cpu_op", "backward", EPOCH + 10_000, 5000, tid=7),
    *launch("grad", EPOCH + 11_000, EPOCH + 40_000, 2000, 2, tid=7),
    event("cuda_runtime", "cudaMemcpyAsync", EPOCH + 50_000, 900, correlation=3),
    event(
        "gpu_memcpy",
        "Memcpy HtoD (Pageable -> Device)",
        EPOCH + 51_000,
        400,
        device=0,
        stream=7,
        correlation=3,
        bytes=64,
    ),
    event("gpu_memset", "Memset (Device)", EPOCH + 60_000, 100, device=0, stream=7, bytes=8),
    event("python_function", "train.py(12): main", EPOCH, 90_000),
]
LAUNCHES = (
    "SELECT name, start_ns, duration_ns, device, pid, thread_id, stream_id, grid_x FROM actions ORDER BY idx"
)
RANGES = (
    "SELECT a.name, r.name, r.category FROM nvtx_ranges r JOIN actions a USING (action_id) "
    "ORDER BY idx, depth"
)


@pytest.fixture
def path(cli):
    return cli.folder / "trace.json"


@pytest.mark.parametrize("seed", range(3))
def test_kernels_get_exact_times_and_the_ranges_around_their_calls_in_any_order(cli, path, seed):
    cli("ingest", write_trace(path, random.Random(seed).sample(STEP, len(STEP))))
    assert cli.sql(LAUNCHES) == [
        ("gemm", 30_125, 7001, "NVIDIA A100-SXM4-40GB", PID, PID, 7, 864),
        ("grad", 40_000, 2000, "NVIDIA A100-SXM4-40GB", PID, 7, 7, 864),
    ]
    assert cli.sql(RANGES) == [
        ("gemm", "ProfilerStep#1", None),
        ("gemm", "aten::linear", 1),
        ("gemm", "aten::addmm", 1),
        ("grad", "backward", 1),
    ]
    assert cli.sql("SELECT name, value FROM events WHERE kind = 'memcpy'") == [("memcpy HtoD", 64)]
    assert cli.sql("SELECT bytes, source_memory, destination_memory FROM transfers ORDER BY start_ns") == [
        (64, "pageable", "device"),
        (8, None, "device"),
    ]
    assert cli.sql("SELECT format, time FROM reports") == [("pytorch-trace", "2023-09-27T17:25:42Z")]


def test_a_gzipped_trace_is_the_same_trace(cli, path):
    cli("ingest", write_trace(path, STEP))
    assert "already stored" in cli("ingest", write_trace(cli.folder / "trace.json.gz", STEP)).stderr


def test_a_trace_that_another_tool_saved_again_reads_the_same(cli, path):
    events = list(training(1, 3))
    document = json.loads(write_trace(path, events).read_text(), parse_float=str)
    again = cli.folder / "again.json"
    again.write_text(
        "\ufeff" + json.dumps(document, sort_keys=True, indent=1), encoding="utf-8", newline="\r\n"
    )
    other = Profdb(cli.folder, "other.sqlite")
    cli("ingest", path), other("ingest", again)
    assert other.sql(LAUNCHES) == cli.sql(LAUNCHES) and other.sql(RANGES) == cli.sql(RANGES) != []


def test_the_spelling_of_older_versions(cli, path):
    shared = {"ph": "X", "args": {"correlation": 5}}
    events = [
        {**shared, "cat": "Operator", "name": "aten::mm", "pid": 9, "tid": "9", "ts": 100, "dur": 20},
        {**shared, "cat": "Runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": "9", "ts": 105, "dur": 2},
        {**shared, "cat": "Kernel", "name": "k", "pid": 1, "tid": "stream 7", "ts": 130, "dur": 4},
    ]
    cli("ingest", write_trace(path, map(json.dumps, events), {"deviceProperties": []}))
    assert cli.sql(LAUNCHES) == [("k", 30_000, 4000, None, 9, 9, None, None)]
    assert cli.sql(RANGES) == [("k", "aten::mm", 1)]


def test_the_rank_is_the_files_unless_given_and_no_host_or_user_is_stored(cli):
    top = {"distributedInfo": {"rank": 3}, "host_name": "secret-host", "user": "secret-user"}
    cli("ingest", write_trace(cli.folder / "rank9.json", STEP, top))
    cli("ingest", write_trace(cli.folder / "other.json", STEP[:7], top), "--rank", "5")
    assert cli.column("SELECT rank FROM reports") == [3, 5]
    assert b"secret" not in cli.db.read_bytes()


@pytest.mark.parametrize("name", ["trace.json", "trace.json.gz"])
def test_a_cut_trace_is_refused_or_kept_in_part(cli, name):
    path = write_trace(cli.folder / name, training(2))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "--partial" in cli("ingest", path, status=2).stderr
    cli("ingest", path, "--partial")
    assert 100 < cli.one("SELECT count(*) FROM actions") < 300 and cli.one("SELECT partial FROM reports")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace('"traceEvents"', "traceEvents", 1), "not valid JSON at byte"),
        (lambda text: text + text, "goes on after its JSON"),
        (lambda text: text.replace("[864", "[" * 100_000), "nested deeper"),
    ],
)
def test_damage_is_named(cli, path, damage, cause):
    path.write_text(damage(write_trace(path, STEP).read_text()))
    assert cause in cli("ingest", path, "--partial", status=2).stderr


@pytest.mark.parametrize("place", [0, 4, len(STEP)], ids=["first", "middle", "last"])
@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        (rb'"name": "<string "cfg">(3): make"', "mended"),
        (rb'"name": "models\utils.py(12): forward"', "mended"),
        (b'"name": "model.py(0): \xff\x01\n\0"', "mended"),
        (b'"args": {"memory bandwidth (GB/s)": inf, "other": -nan}', "mended"),
        (b'"args": {"Process Group Description": , "last": }', "mended"),
        (b'"name": "f("a", "b")"', "left out"),
        (rb'"name": "C:\models\", "pid": 1', "left out"),
    ],
)
def test_an_event_that_pytorch_wrote_wrongly_costs_no_other(cli, path, place, fault, outcome):
    events = [*STEP[:place], '{"ph": "X", "cat": "python_function", FAULT}', *STEP[place:]]
    path.write_bytes(write_trace(path, events).read_bytes().replace(b"FAULT", fault))
    assert f"not valid JSON, and was {outcome}" in cli("ingest", path).stderr
    assert cli.column("SELECT name FROM actions") == ["gemm", "grad"]
    assert cli.sql("SELECT code, count FROM diagnostics") == [("broken_json", 1)]


def test_a_kernel_and_the_traces_own_name_are_mended_too(cli, path):
    text = write_trace(path, STEP).read_text().replace('"context": 1', '"Process Group Description": ')
    path.write_text(text.rstrip()[:-1] + r', "traceName": "C:\Users\me\trace.json"}')
    cli("ingest", path)
    assert cli.column("SELECT duration_ns FROM actions") == [7001, 2000]
    assert cli.sql("SELECT code, count FROM diagnostics") == [("broken_json", 3)]


def test_a_broken_event_is_mended_wherever_the_files_pieces_end(cli, path):
    broken = event("python_function", "f(QUOTE)", EPOCH, 1, padding="x" * 997)
    path.write_text(write_trace(path, [*[broken] * 3000, *STEP]).read_text().replace("QUOTE", '"'))
    cli("ingest", path)
    assert cli.sql("SELECT code, count FROM diagnostics") == [("broken_json", 3000)]


def test_what_is_missing_earns_a_warning(cli, path):
    lost = event("kernel", "lost", 0, 0, device=0, stream=7)
    message = cli("ingest", write_trace(path, [*STEP[:3], lost])).stderr
    assert "no kernels" in message and "without a time" in message
    assert cli.one("SELECT max(start_ns) FROM events") == 1000


@pytest.mark.parametrize("duration", ["-5", '"nan"', '"20,5"', "1e300", '"inf"', "1695835542514261", "null"])
def test_an_impossible_duration_is_none_and_earns_a_warning(cli, path, duration):
    def spoilt(*args, **options):
        return event(*args, EPOCH + 70_000, 1000, **options).replace('"dur": 1.000', f'"dur": {duration}')

    bad = [spoilt("kernel", "bad", device=0, stream=7), spoilt("cpu_op", "endless")]
    assert "totals lack it" in cli("ingest", write_trace(path, [*STEP, *bad])).stderr
    assert cli.column("SELECT duration_ns FROM actions ORDER BY idx") == [7001, 2000, None]
    counts = dict(cli.sql("SELECT code, count FROM diagnostics"))
    assert counts == {"no_timestamps": 1, "no_end": 1, "no_launch_call": 1}


@pytest.mark.parametrize("duration", [5000, EPOCH])
def test_a_start_of_zero_does_not_stretch_the_trace(cli, path, duration):
    lost = [event("kernel", "lost", 0, duration, device=0, stream=7), event("cpu_op", "lost", 0, duration)]
    cli("ingest", write_trace(path, [*STEP, *lost]))
    assert cli.sql("SELECT name, start_ns FROM actions ORDER BY idx") == [("gemm", 30_125), ("grad", 40_000)]
    assert dict(cli.sql("SELECT code, count FROM diagnostics")) == {"no_timestamps": 1, "no_time": 1}
    assert cli.one("SELECT time FROM reports") == "2023-09-27T17:25:42Z"


def test_a_trace_may_count_from_zero(cli, path):
    cli("ingest", write_trace(path, launch("k", 0, 2000, 500, 1)))
    assert cli.sql("SELECT start_ns, pid FROM actions") == [(2000, PID)]
    assert cli.sql("SELECT * FROM diagnostics") == []


def test_real_traces_have_their_kernels_and_ranks(cli, corpus):
    cli("ingest", corpus / "kineto")
    with (corpus / "expected/timelines.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["file"].startswith("kineto/")]
    assert len(rows) == cli.one("SELECT count(*) FROM reports")
    for row in rows:
        path = corpus / row["file"]
        rank = json.loads(gzip.decompress(path.read_bytes())).get("distributedInfo", {}).get("rank")
        assert cli.sql(
            "SELECT count(*), sum(duration_ns), ordinal, rank FROM actions JOIN devices USING (device_id) "
            "JOIN reports USING (report_id) WHERE path = ?",
            str(path),
        ) == [(int(row["kernels"]), int(row["kernel_ns"]), int(row["device"]), rank)]


def test_a_gzipped_trace_names_its_run_like_a_plain_one(cli):
    cli("ingest", write_trace(cli.folder / "trace.json.gz", STEP))
    assert cli.sql("SELECT name FROM runs") == [("trace",)]


def test_a_long_trace_in_any_order_loses_nothing_between_the_parts_that_are_parsed_and_sorted_apart(
    cli, path
):
    """Half of what looks like the place between two events is inside one."""
    rng, count = random.Random(1), 6000
    inner = json.loads(event("kernel", "inner", EPOCH, 1, device=0, stream=7))
    events = []
    for number in range(count):
        start = EPOCH + 10_000 * number
        events += launch(f"k{number}", start + 100, start + 2000, 1000 + number, number + 1)
        events.append(event("user_annotation", f"{number} }}, {{ {'x' * 6000}", start, 900, more=[inner] * 3))
    events += [event("cpu_op", "broken", EPOCH - 9000, 1, rate="?").replace('"?"', "inf")] * 40
    rng.shuffle(events)
    assert "TMPDIR" in cli("ingest", write_trace(path, events), env={"TMPDIR": "gone"}, status=2).stderr
    cli("ingest", path)
    stored = cli.sql(
        "SELECT a.name, duration_ns, CAST(r.name AS INTEGER) "
        "FROM actions a JOIN nvtx_ranges r USING (action_id) ORDER BY idx"
    )
    assert stored == [(f"k{number}", 1000 + number, number) for number in range(count)]
    assert cli.one("SELECT count(*) FROM events") == count + 40
    assert cli.sql("SELECT code, count FROM diagnostics") == [("broken_json", 40)]
