"""What an NVTX range costs under `profdb record`, beside `nsys profile -t nvtx`."""

import os
import statistics
import sys
from pathlib import Path

from common import PROGRAM, ROOT, nsight_compute, report, run, scratch

RANGES = 250_000  # of each kind
ROUNDS = 3


def measure(tool: list[object], program: Path) -> tuple[float, float, float]:
    """Nanoseconds for a range: in the program, the same with a payload, and of the whole command."""
    result = program.with_name("result.txt")
    seconds = run(*tool, program, RANGES, result).seconds
    plain, with_payload = map(float, result.read_text().split())
    return plain, with_payload, seconds / (2 * RANGES) * 1e9


def main() -> None:
    include = os.environ.get("PROFDB_NVTX_INCLUDE") or sys.exit(
        "This benchmark needs PROFDB_NVTX_INCLUDE: the folder that holds nvtx3/."
    )
    nsys = nsight_compute() / "host/target-linux-x64/nsys"
    with scratch() as folder:
        program = folder / "nvtx_ranges"
        run("cc", "-O2", "-isystem", include, ROOT / "bench/nvtx_ranges.c", "-o", program, "-ldl")
        record: list[object] = [PROGRAM, "record", "--db", folder / "profdb.sqlite", "--"]
        profile: list[object] = [nsys, "profile", "-t", "nvtx", "--sample=none", "--cpuctxsw=none"]
        profile += ["--force-overwrite=true", "-o", folder / "nsys"]
        rounds = [(*measure(record, program), *measure(profile, program)) for _ in range(ROUNDS)]

    figures = [statistics.median(column) for column in zip(*rounds, strict=True)]
    labels = "a range in the program", "a range with a payload in the program", "the whole command, per range"
    for label, ours, theirs in zip(labels, figures[:3], figures[3:], strict=True):
        report(f"record / nsys: {label}", ours / theirs, at_most=1, detail=f"{ours:.0f} ns, {theirs:.0f} ns")


if __name__ == "__main__":
    main()
