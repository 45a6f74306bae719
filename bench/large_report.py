"""Time and memory for a synthetic report of 2 GB, beside one of a tenth of that. Takes 4 GB of disk."""

import itertools
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import common

from synthetic import Device, EncodedMetrics, Launch, Metric, Module, Report, build_cubin

INSTRUCTIONS = 1500
LAUNCHES_PER_MODULE = 8


def launches() -> Iterator[Launch]:
    """Like a full set: 900 values, 20 of them by instruction, and now and then a new 1 MB cubin."""
    rng = random.Random(1)
    addresses = [0x7F00_0000_0000 + 16 * i for i in range(INSTRUCTIONS)]
    values = [Metric(f"sm__counter_{i}.sum", rng.random() * 1e6) for i in range(880)]
    by_instruction = [
        Metric(f"smsp__by_pc_{i}", 1, [rng.getrandbits(rng.randint(0, 16)) for _ in addresses], addresses)
        for i in range(20)
    ]
    metrics, device = EncodedMetrics(values + by_instruction), Device()
    cubin = build_cubin([])
    for reference in itertools.count(1):
        module = Module(reference, cubin + rng.randbytes(1 << 17) * 8)
        for i in range(LAUNCHES_PER_MODULE):
            yield Launch(f"k{reference}_{i}", (), 1e6, metrics, device, nvtx="a/b", modules=[module])


def write(path: Path, size: float) -> Path:
    with path.open("wb") as file:
        for block in Report(launches()).chunks():
            file.write(block)
            if file.tell() >= size:
                break
    return path


def ingest(report: Path) -> common.Cost:
    with common.scratch() as scratch:
        return common.profdb("ingest", report, "--db", scratch / "db")


def main() -> None:
    with common.scratch() as scratch:
        # A child's peak memory counts its parent's, so another process writes the reports.
        with ProcessPoolExecutor(1) as pool:
            small, large = pool.map(write, [scratch / "small", scratch / "large"], [2e8, 2e9])
        peaks = []

        def ingest_large() -> float:
            cost = ingest(large)
            peaks.append(cost.peak_bytes)
            return cost.seconds

        small_took, large_took = common.medians(lambda: ingest(small).seconds, ingest_large, rounds=3)
    common.report("2 GB report, peak memory in MB", max(peaks) / 1e6, at_most=256)
    detail = f"{large_took:.1f} s against {small_took:.2f} s"
    common.report("ten times the input, times as long", large_took / small_took, at_most=11, detail=detail)


if __name__ == "__main__":
    main()
