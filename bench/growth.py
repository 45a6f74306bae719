"""What commands cost with ten times the launches, names or findings, beside what they print or remove.

Needs PROFDB_CORPUS, and nvdisasm on PATH.
"""

import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import common
from nsys_ingest import write

from synthetic import Device, Launch, RuleMessage, RuleResult, write_report
from synthetic.nsys import write_export

CONSTANT, LINEAR = 2, 12
ADVICE = [
    RuleResult("Advice", [RuleMessage("Do less.", title="Too much", speedup=20, speedup_type="global")])
]


def launches(folder: Path, count: int) -> list[Path]:
    """The short trace is the previous run of the long one."""
    return [write(folder / "short.sqlite", 2000), write(folder / "trace.sqlite", count)]


def numbered_kernels(folder: Path, count: int) -> list[Path]:
    """Two profiles in which each kernel has a finding, and a trace of them."""
    names = [f"triton_poi_fused_add_mul_{number}" for number in range(count)]
    profiled = [Launch(name, duration_ns=1e5, device=Device(), rule_results=ADVICE) for name in names]
    with write_export(folder / "trace.sqlite") as export:
        for number, name in enumerate(names):
            export.kernel(name, 2000 * number, 1000)
    reports = [write_report(folder / f"build-{n}.ncu-rep", profiled, time=1_700_000_000 + n) for n in (1, 2)]
    return [*reports, folder / "trace.sqlite"]


# The files, the smaller count, and for each command the most that it may grow.
CASES: list[tuple[Callable[[Path, int], list[Path]], int, dict[str, float]]] = [
    (
        launches,
        200_000,
        {
            "roofline --run trace": CONSTANT,
            "findings": CONSTANT,
            "timeline --run trace": CONSTANT,
            "rules run": CONSTANT,
            "actions": LINEAR,
            "rm trace": LINEAR,
        },
    ),
    (
        numbered_kernels,
        200,
        {
            "timeline --run trace --limit 2000": LINEAR,
            "report --baseline build-1 --candidate build-2 -o /dev/null": LINEAR,
        },
    ),
]


def seconds_of(command: str, database: Path) -> float:
    with common.scratch() as folder:
        copy = shutil.copy(database, folder)
        os.sync()  # or a command that writes would wait for the whole copy
        return common.profdb(*command.split(), "--db", copy).seconds


def measure_growth(folder: Path) -> None:
    for files, count, commands in CASES:
        databases = [folder / f"{files.__name__}-{size}.sqlite" for size in (count, 10 * count)]
        for database, size in zip(databases, (count, 10 * count), strict=True):
            with common.scratch() as inputs:
                common.profdb("ingest", *files(inputs, size), "--time", "2025-01-01", "--db", database)
        for command, most in commands.items():
            few, many = common.medians(
                *(functools.partial(seconds_of, command, it) for it in databases), rounds=3
            )
            what = f"{command.split(' -')[0]}: {10 * count:,} {files.__name__.replace('_', ' ')} / a tenth"
            common.report(what, many / few, at_most=most, detail=f"{many * 1e3:.0f} ms")


def measure_sass(folder: Path) -> None:
    report = min(common.corpus().glob("reports/cutlass-a100/*"))
    common.profdb("ingest", report, "--db", folder / "sass.sqlite")
    command = [common.PROGRAM, "show", 1, "--sass", "--db", folder / "sass.sqlite"]
    first, second = (common.run(*command, env={"XDG_CACHE_HOME": str(folder)}).seconds for _ in range(2))
    common.report(
        "SASS of a real kernel: the first visit / the second", first / second, detail=f"{second * 1e3:.0f} ms"
    )


if __name__ == "__main__":
    with common.scratch() as scratch:
        measure_growth(scratch)
        measure_sass(scratch)
