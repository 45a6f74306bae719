"""What the benchmarks share. Each times its sides within one run, and reports ratios beside their targets."""

import concurrent.futures
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("PROFDB_BUILD_DIR", "build")
PROGRAM = BUILD / "bin" / "profdb"

# Importing this module makes `profdb` and `synthetic` importable.
sys.path[1:1] = [str(BUILD / "python"), str(ROOT)]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def run(*command: object, env: Mapping[str, str] | None = None, allowed: tuple[int, ...] = (0,)) -> Cost:
    """Runs a program to its end, without its output."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env={**os.environ, **(env or {})},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in allowed:
            errors.seek(0)
            sys.exit(f"{command} exited with {process.returncode}:\n{errors.read().decode()}")
    return Cost(seconds, usage.ru_maxrss * 1024)


def apart(work: Callable[..., object], *args: object) -> None:
    """In a process of its own. Linux counts this process's memory in the peak of those it starts."""
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        pool.submit(work, *args).result()


def profdb(*args: object, allowed: tuple[int, ...] = (0,)) -> Cost:
    return run(PROGRAM, *args, allowed=allowed)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(*sides: Callable[[], float], rounds: int = 5) -> list[float]:
    """The median result of each side. They take turns, so that a slow spell of the machine hits them all."""
    results = [[side() for side in sides] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def report(
    what: str, value: float, *, at_least: float | None = None, at_most: float | None = None, detail: str = ""
) -> None:
    """Prints one figure, and whether it meets its target."""
    target = ""
    if at_least is not None:
        target = f"target ≥ {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"target ≤ {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<64} {value:>10.4g}  {target:<22} {detail}".rstrip(), flush=True)


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="profdb-bench-") as folder:
        yield Path(folder)


def _folder_from(variable: str, meaning: str) -> Path:
    if not os.environ.get(variable):
        sys.exit(f"This benchmark needs {variable}: {meaning}.")
    return Path(os.environ[variable]).resolve()


def corpus() -> Path:
    return _folder_from("PROFDB_CORPUS", "the folder of real reports")


def nsight_compute() -> Path:
    return _folder_from("PROFDB_NCU", "the folder of a Nsight Compute installation")


def released() -> Path:
    return _folder_from("PROFDB_RELEASED", "what `scripts/build-released 1` prints")


def released_2() -> Path:
    return _folder_from("PROFDB_RELEASED_2", "what `scripts/build-released 2` prints")


def ncu_report_environment() -> dict[str, str]:
    """Lets a child process import NVIDIA's ncu_report, and keeps it from writing into the installation."""
    return {"PYTHONPATH": str(nsight_compute() / "extras" / "python"), "PYTHONDONTWRITEBYTECODE": "1"}
