"""The data of each view of `profdb serve` on 1,000 synthetic runs, beside the same on 100.

Each run has 30 kernels, of which six have source, counters and findings.
An argument changes the number of runs.
"""

import contextlib
import functools
import http.client
import json
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import common

from synthetic import Device, Launch, RuleMessage, RuleResult, write_report
from synthetic.demo import demo_report
from synthetic.nsys import write_export

RUNS = int(sys.argv[1]) if sys.argv[1:] else 1000
FEW = RUNS // 10
PLAIN_KERNELS = 24


@functools.cache
def profiled_launches() -> list[Launch]:
    advice = [
        RuleResult("Advice", [RuleMessage("Do less.", title="Too much", speedup=20, speedup_type="global")])
    ]
    return [replace(launch, rule_results=advice) for launch in demo_report(12).launches]


def write_run(folder: Path, run: int) -> None:
    rng = random.Random(run)
    plain = [Launch(f"k{k}", duration_ns=rng.gauss(1e6, 3e3), device=Device()) for k in range(PLAIN_KERNELS)]
    write_report(
        folder / f"run{run:04}.ncu-rep", [*profiled_launches(), *plain], time=1_700_000_000 + 3600 * run
    )


def build(scratch: Path) -> tuple[Path, Path]:
    small, large, folder = scratch / "small.sqlite", scratch / "large.sqlite", scratch / "reports"
    with write_export(scratch / "trace.sqlite") as export:
        for launch in range(1000):
            export.kernel(f"traced{launch % 10}", 2000 * launch, 2000 * launch + 1000)
    common.profdb(
        "ingest", scratch / "trace.sqlite", "--time", "2020-01-01", "--tag", "rare=1", "--db", large
    )
    for first in range(0, RUNS, FEW):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for run in range(first, first + FEW):
            write_run(folder, run)
        common.profdb("ingest", folder, "--branch", "main", "--tag", f"batch={first}", "--db", large)
        common.profdb("rules", "run", "--db", large)
        if first == 0:
            common.profdb("backup", small, "--db", large)
    return small, large


@contextlib.contextmanager
def serving(database: Path) -> Iterator[SplitResult]:
    command = [str(common.PROGRAM), "serve", "--port", "0", "--db", str(database)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout is not None
        try:
            yield urlsplit(server.stdout.readline().strip())
        finally:
            server.terminate()


def fetch(address: SplitResult, document: str, parameters: dict[str, str]) -> None:
    with contextlib.closing(http.client.HTTPConnection(address.netloc)) as connection:
        connection.request("POST", f"{address.path}api/{document}", json.dumps(parameters))
        response = connection.getresponse()
        text = response.read()
    if response.status != 200:
        sys.exit(f"{document} {parameters}: {text.decode()}")


def views(runs: int) -> dict[str, tuple[str, dict[str, str]]]:
    """Each asks about the newest runs, which have the longest history behind them."""
    newest, before = f"run{runs - 1:04}", f"run{runs - 2:04}"
    per_run = len(profiled_launches()) + PLAIN_KERNELS
    launch = 1000 + per_run * (runs - 1) + 1
    return {
        "runs": ("runs", {}),
        "runs of a tag that only the oldest has": ("runs", {"tag": "rare=1"}),
        "runs of a GPU that none has": ("runs", {"gpu": "none"}),
        "looking for new runs": ("status", {}),
        "a comparison": ("overview", {"baseline": before, "candidate": newest}),
        "one run": ("overview", {"run": newest}),
        "the kernels' names": ("kernels", {}),
        "a kernel's last 30 runs": ("history", {"name": "gemm", "last": "30"}),
        "a kernel's whole history": ("history", {"name": "gemm", "metric": "launch__registers_per_thread"}),
        "a launch": ("launch", {"id": str(launch)}),
        "a kernel's tuning steps": ("steps", {"launch": str(launch)}),
        "a launch's metrics": ("metrics", {"id": str(launch), "all": "1"}),
        "a launch's source": ("source", {"id": str(launch)}),
        "a launch's SASS": ("sass", {"id": str(launch)}),
        "a diff": ("diff", {"baseline": str(launch - per_run), "candidate": str(launch)}),
        "a time breakdown": ("timeline", {"run": "trace"}),
        "findings of one run": ("findings", {"run": newest}),
        "findings of the whole history": ("findings", {}),
        "a named query": ("query", {"sql": "slowest-kernels"}),
    }


def main() -> None:
    with common.scratch() as scratch:
        small, large = build(scratch)
        with serving(small) as few_runs, serving(large) as many_runs:
            for (name, of_few), of_many in zip(views(FEW).items(), views(RUNS).values(), strict=True):
                jobs = (
                    functools.partial(fetch, few_runs, *of_few),
                    functools.partial(fetch, many_runs, *of_many),
                )
                few, many = common.medians(
                    *(functools.partial(common.seconds, job) for job in jobs), rounds=11
                )
                limit = 10 if name == "a kernel's whole history" else 1.5  # it shows ten times the points
                detail = f"{many * 1e3:.1f} ms against {few * 1e3:.1f} ms"
                common.report(
                    f"{name}, cost at ten times the history", many / few, at_most=limit, detail=detail
                )


if __name__ == "__main__":
    main()
