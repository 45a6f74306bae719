"""The report writer itself: other tests are only as good as its output."""

import dataclasses
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

from synthetic import (
    Device,
    Kernel,
    Launch,
    Metric,
    NvtxDomain,
    NvtxRange,
    demo_report,
    profile,
    write_report,
)

DURATION = "gpu__time_duration.sum"
STALLS = "smsp__average_warps_issue_stalled_"


def values(launch):
    return {metric.name: metric.value for metric in launch.metrics}


def test_the_command_writes_the_same_twelve_builds_each_time(tmp_path):
    subprocess.run([sys.executable, "-B", "-m", "synthetic", tmp_path / "new"], cwd=ROOT, check=True)
    written = {path.name: path.read_bytes() for path in (tmp_path / "new").iterdir()}
    assert written == {f"build-{build:02}.ncu-rep": demo_report(build).to_bytes() for build in range(1, 13)}


def test_the_demo_has_one_improvement_and_one_regression():
    builds = [
        {launch.name: values(launch)[DURATION] for launch in demo_report(n).launches} for n in range(1, 13)
    ]
    changes = {
        (name, build): after[name] > before[name]
        for build, (before, after) in enumerate(itertools.pairwise(builds), 2)
        for name in before
        if abs(after[name] / before[name] - 1) > 0.02
    }
    assert changes == {("transpose", 6): False, ("gemm", 12): True}


@pytest.mark.parametrize(
    "launch", [*demo_report(1).launches, demo_report(12).launches[0]], ids=lambda x: x.name
)
def test_modelled_metrics_agree_with_each_other(launch):
    metrics = values(launch)
    seconds = metrics["gpc__cycles_elapsed.max"] / metrics["gpc__cycles_elapsed.avg.per_second"]
    assert metrics[DURATION] == pytest.approx(seconds * 1e9, rel=1e-4)
    assert all(0 <= value <= 100 for name, value in metrics.items() if "pct" in name)
    assert metrics["inst_executed"] == pytest.approx(metrics["smsp__inst_executed.sum"], rel=1e-4)
    # Little's law: the warps that are resident are those that issue, times the wait between two issues.
    wait = sum(value for name, value in metrics.items() if name.startswith(STALLS))
    resident = metrics["smsp__warps_active.avg.per_cycle_active"]
    assert wait * metrics["smsp__issue_active.avg.per_cycle_active"] == pytest.approx(resident, rel=0.01)


@pytest.mark.parametrize(
    "fault",
    [
        {"registers": 255, "loads_in_flight": 1},
        {"coalescing": 0.25},
        {"spill_bytes": 2e9},
        {"fp64_flops": 1e9},
        {"grid": (8, 1, 1)},
        {"shared_bytes": 1e9, "bank_conflicts": 32},
    ],
    ids=lambda fault: list(fault)[-1],
)
def test_each_fault_costs_time(fault):
    healthy = Kernel()
    assert (
        values(profile(dataclasses.replace(healthy, **fault)))[DURATION]
        > 1.1 * values(profile(healthy))[DURATION]
    )


def test_a_faster_clock_shortens_a_compute_bound_kernel_but_keeps_its_cycles():
    base, boost = (values(profile(Kernel(flops=1e11), Device(clock_hz=hz))) for hz in (1.2e9, 1.8e9))
    assert boost[DURATION] == pytest.approx(base[DURATION] / 1.5, rel=0.01)
    assert boost["gpc__cycles_elapsed.max"] == pytest.approx(base["gpc__cycles_elapsed.max"], rel=0.01)


def test_noise_has_the_size_asked_for():
    rng = random.Random(1)
    durations = [
        values(profile(Kernel(), section_set="basic", noise=0.02, rng=rng))[DURATION] for _ in range(200)
    ]
    assert statistics.stdev(durations) / statistics.mean(durations) == pytest.approx(0.02, rel=0.2)


@pytest.mark.skipif(
    not os.environ.get("PROFDB_NCU"), reason="PROFDB_NCU does not name Nsight Compute's folder"
)
@pytest.mark.parametrize("late_names", [False, True])
def test_nsight_compute_reads_what_is_written(tmp_path, late_names):
    nvtx = [NvtxDomain(["outer", NvtxRange("inner", payload=-3)])]
    metrics = [Metric("inst_executed", 3, [1, 2], [16, 32])]
    groups = [Launch("group", metrics, kind=kind, nvtx=nvtx) for kind in ("range", "cmdlist", "graph")]
    report = write_report(
        tmp_path / "a.ncu-rep", [profile(Kernel("scan"), nvtx="a/b"), *groups], late_names=late_names
    )
    script = """
import itertools
import json, sys, ncu_report
kernel, *groups = ncu_report.load_report(sys.argv[1])[0]
pc = kernel["inst_executed"].correlation_ids().value(2)
print(json.dumps([
    [kernel.name(), kernel.source_info(pc).line(), kernel.ptx_by_pc(pc).split()[0]],
    *([g.workload_type(), g["inst_executed"].value(1), g.nvtx_state()[0].push_pop_ranges()] for g in groups),
]))
"""
    environment = {**os.environ, "PYTHONPATH": str(Path(os.environ["PROFDB_NCU"], "extras", "python"))}
    kernel, *seen = json.loads(
        subprocess.check_output([sys.executable, "-B", "-c", script, report], env=environment)
    )
    assert kernel == ["scan", 3, "ld.global.f32"]
    assert seen == [[kind, 2, ["outer", "inner"]] for kind in (1, 2, 3)]
