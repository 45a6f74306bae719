"""In an application's trace, what counts is the time that a kernel adds to the run."""

import gzip
import itertools
import json

import pytest
from builds import add_trace, reasons

from synthetic import pytorch

MS = 1_000_000


def test_a_small_kernel_fails_only_if_it_adds_time_that_matters(builds):
    for run, us in {"old": 10, "late": 40, "new": 200}.items():
        add_trace(builds, run, [("gemm", 5000), ("gather", us)] * 4)
    late = builds.compare(sides=("old", "late"))
    assert late["verdict"] == "unchanged" and "add 1.0% to the run" in reasons(late["kernels"][0])
    assert builds.compare(status=1)["kernels"][0]["name"] == "gather"
    builds.configure('[[kernel]]\nname = "gather"\nthreshold = "50%"')
    assert builds.compare(sides=("old", "late"), status=1)["kernels"][0]["name"] == "gather"


def test_an_exchange_that_waits_longer_is_no_regression_but_a_slower_transfer_is(builds):
    runs = {"old": [100, 900], "waited": [100, 5000], "new": [1100, 1900]}
    for run, times in runs.items():
        add_trace(builds, run, [("gemm", 1000), *(("ncclDevKernel_AllReduce", us) for us in times)] * 10)
    assert "waits for other GPUs" in reasons(builds.compare(sides=("old", "waited"))["kernels"][0])
    assert builds.compare(status=1)["verdict"] == "regressed"


def test_a_fused_kernel_that_is_named_after_a_collective_is_compute(builds):
    for run, us in {"old": 1000, "new": 1200}.items():
        add_trace(builds, run, [("triton_poi_fused_all_to_all_single_clone_3", us)] * 4)
    assert builds.compare(status=1)["verdict"] == "regressed"


def add_steps(builds, run, steps, launches, *, queued=(), ms=1):
    """`queued` are the starts, in ms, of kernels whose calls came before the trace began."""
    events = [
        pytorch.launch("k", 0, start * MS, ms * MS // 2, correlation)[0]
        for correlation, start in enumerate(queued, 1)
    ]
    for step in range(steps):
        begin = (100 + step * (launches + 50)) * 2 * MS
        events.append(
            pytorch.event("user_annotation", f"ProfilerStep#{step}", begin, (launches + 50) * 2 * MS)
        )
        for i in range(launches):
            events += pytorch.launch(
                "k", begin + i * 1000, begin + (40 + 2 * i) * MS, ms * MS, 1000 + step * launches + i
            )
    builds.cli("ingest", pytorch.write_trace(builds.cli.folder / f"{run}.json", events))


@pytest.mark.parametrize("launches", [10, 400], ids=["read", "summarized"])
def test_work_that_was_queued_before_the_first_step_is_left_out(builds, launches):
    add_steps(builds, "old", 3, launches)
    add_steps(builds, "new", 3, launches, queued=range(150, 230))  # the first step begins at 200 ms
    comparison = builds.compare()
    assert comparison["verdict"] == "unchanged"
    assert comparison["kernels"][0]["in_candidate"]["launches"] == 3 * launches
    assert comparison["gpu_time"]["change"] == pytest.approx(0)


def test_more_steps_are_not_more_work(builds):
    add_steps(builds, "old", 3, 10)
    add_steps(builds, "longer", 6, 10)
    add_steps(builds, "new", 3, 20)
    assert "3 and 6 steps" in builds.compare(sides=("old", "longer"))["notes"][0]
    assert builds.compare(status=1)["verdict"] == "regressed"


@pytest.mark.parametrize("name", ["training-a", "training-b", "resnet-training-mi300"])
def test_each_step_of_a_real_job_passes_against_the_one_before(cli, corpus, name):
    trace = json.loads(gzip.decompress((corpus / f"models/{name}.json.gz").read_bytes()))
    events = [event for event in trace["traceEvents"] if event.get("ph") == "X"]
    calls = {
        e["args"]["correlation"]: e["ts"] for e in events if e.get("cat") in ("cuda_runtime", "cuda_driver")
    }
    kernels = [e for e in events if e.get("cat") == "kernel" and e["args"]["correlation"] in calls]
    steps = [e for e in events if e["name"].startswith("ProfilerStep") and e["cat"] != "gpu_user_annotation"]
    starts = sorted(step["ts"] for step in steps)
    parts = [
        [kernel for kernel in kernels if begin <= calls[kernel["args"]["correlation"]] < end]
        for begin, end in itertools.pairwise(starts)
    ]
    for number, part in enumerate(parts):
        (cli.folder / f"step{number}.json").write_text(json.dumps(trace | {"traceEvents": part}))
        cli("ingest", f"step{number}.json", "--branch", f"b{number}")
    assert len(parts) > 1
    for number in range(1, len(parts)):
        cli("compare", f"step{number - 1}", f"step{number}")
