"""Everyday work on 1,000 synthetic runs of 100 launches with 300 metrics, beside the same on 100 runs.

Needs PROFDB_NCU, for the one comparison with ncu_report.
"""

import functools
import itertools
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import common
import profdb

from synthetic import Device, EncodedMetrics, Launch, write_report

RUNS, KERNELS, METRICS = 1000, 100, 300
METRIC = "sm__counter_150.sum"
FILES_FOR_NCU_REPORT = 50

READ_WITH_NCU_REPORT = f"""
import sys, time, ncu_report
start = time.perf_counter()
for path in sys.argv[1:]:
    values = [action["{METRIC}"].value() for r in ncu_report.load_report(path) for action in r]
print(time.perf_counter() - start)
"""


@functools.cache
def counters(kernel: int) -> EncodedMetrics:
    rng = random.Random(kernel)
    return EncodedMetrics({f"sm__counter_{i}.sum": rng.random() * 1e6 for i in range(METRICS - 1)})


def write_run(folder: Path, run: int) -> Path:
    rng, device = random.Random(run), Device()
    launches = (
        Launch(f"k{k}", (), rng.gauss(1e6, 3e3), counters(k), device, nvtx=f"step/layer{k // 10}/op{k % 10}")
        for k in range(KERNELS)
    )
    return write_report(folder / f"run{run:04}.ncu-rep", launches, time=1_700_000_000 + 3600 * run)


def build(scratch: Path) -> tuple[Path, Path]:
    small, large, folder = scratch / "small.sqlite", scratch / "large.sqlite", scratch / "reports"
    for first in range(0, RUNS, RUNS // 10):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for run in range(first, first + RUNS // 10):
            write_run(folder, run)
        common.profdb("ingest", folder, "--db", large)
        if first == 0:
            shutil.copy(large, small)
    return small, large


def command(*args: object) -> Callable[[Path], float]:
    return lambda database: common.profdb(*args, "--db", database, allowed=(0, 1)).seconds


def open_actions(path: Path) -> float:
    with profdb.open(path) as database:
        return common.seconds(lambda: [database.action(i)[METRIC].value() for i in range(5000, 5200)])


def compare_sizes(scratch: Path, small: Path, large: Path) -> None:
    new_runs = itertools.count(RUNS)
    jobs = {
        "a comparison of two runs": command("compare", "run0098", "run0099"),
        "an NVTX filter within a run": command("actions", "--run", "run0050", "--nvtx-include", "step/*/op3"),
        "opening an action": open_actions,
        "one kernel's history": command("history", "k7", "--format", "json"),
        "one more ingest": lambda database: command("ingest", write_run(scratch, next(new_runs)))(database),
    }
    for name, job in jobs.items():
        few, many = common.medians(functools.partial(job, small), functools.partial(job, large), rounds=11)
        limit = 10 if "history" in name else 1.5  # it has ten times the points
        detail = f"{many * 1e3:.1f} ms against {few * 1e3:.1f} ms"
        common.report(f"{name}, cost at ten times the history", many / few, at_most=limit, detail=detail)


def compare_with_ncu_report(scratch: Path, large: Path) -> None:
    files = sorted((scratch / "reports").iterdir())[:FILES_FOR_NCU_REPORT]

    def theirs() -> float:
        script = [sys.executable, "-c", READ_WITH_NCU_REPORT, *map(str, files)]
        return float(subprocess.check_output(script, env=common.ncu_report_environment())) * RUNS / len(files)

    query = command(
        "query", f"SELECT action_id, value FROM metrics WHERE name = '{METRIC}'", "--format", "csv"
    )
    from_files, from_database = common.medians(theirs, lambda: query(large), rounds=3)
    detail = f"{from_database:.2f} s against {from_files:.0f} s, scaled up from {len(files)} files"
    what = "one metric over all runs, times as fast as ncu_report"
    common.report(what, from_files / from_database, at_least=100, detail=detail)


def shrink(large: Path) -> None:
    before = large.stat().st_size
    seconds = common.profdb("rm", *(f"run{run:04}" for run in range(RUNS // 10)), "--db", large).seconds
    detail = f"from {before / 1e6:.0f} MB, in {seconds:.1f} s"
    common.report(
        "size after removing a tenth of the runs, percent", 100 * large.stat().st_size / before, detail=detail
    )


def main() -> None:
    common.nsight_compute()
    with common.scratch() as scratch:
        small, large = build(scratch)
        compare_with_ncu_report(scratch, large)
        compare_sizes(scratch, small, large)
        shrink(large)


if __name__ == "__main__":
    main()
