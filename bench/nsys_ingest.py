"""Ingests synthetic Nsight Systems exports of two sizes, with kernels in NVTX ranges three deep.
Needs PROFDB_RELEASED_2."""

import argparse
import contextlib
import sqlite3
from pathlib import Path

import common

from synthetic.nsys import PUSH_POP, global_id, write_export

KERNEL_NAMES = 50
CALL_SPACING_NS = 1000
# Each range's name, and how many kernels it is around.
RANGES = {"step": 1000, "layer": 100, "operator": 4}
COUNTER = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :count)"


def write(path: Path, kernels: int, seed: int = 0) -> Path:
    """In SQL, which is many times as fast as a call for each kernel. The durations depend on `seed`."""
    ids = {"thread": global_id(100, 1), "process": global_id(100), "spacing": CALL_SPACING_NS}
    with write_export(path) as export:
        for index in range(KERNEL_NAMES):
            export.string(f"kernel_{index}")
        export.sql(
            f"""{COUNTER} INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
                SELECT i * :spacing + 10, i * :spacing + 20, :thread, i FROM n""",
            {**ids, "count": kernels},
        )
        export.sql(
            """INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
                 (start, end, deviceId, correlationId, globalPid, demangledName, shortName)
               SELECT start + 50000, start + 50500 + (correlationId * 7 + :seed) % 293, 0,
                      correlationId, :process, correlationId % :names, correlationId % :names
               FROM CUPTI_ACTIVITY_KIND_RUNTIME""",
            {**ids, "names": KERNEL_NAMES, "seed": seed},
        )
        for name, span in RANGES.items():
            # Steps are numbered, so new NVTX states keep coming, as in real traces.
            export.sql(
                f"""{COUNTER} INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId)
                    SELECT i * :span * :spacing, (i + 1) * :span * :spacing - 1, :type,
                           :name || ' ' || iif(:name = 'step', i, i % 5), :thread, 0 FROM n""",
                {**ids, "count": kernels // span, "span": span, "name": name, "type": PUSH_POP},
            )
    return path


def ingest(program: Path, export: Path, kernels: int) -> common.Cost:
    with common.scratch() as folder:
        database = folder / "profdb.sqlite"
        cost = common.run(program, "ingest", export, "--db", database)
        with contextlib.closing(sqlite3.connect(database)) as stored:
            count = stored.execute("SELECT count(*) FROM nvtx_ranges WHERE depth = 2").fetchone()[0]
    assert count == kernels, f"{count} of {kernels} kernels are three ranges deep"
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=1_000_000, help="in the larger export")
    kernels = parser.parse_args().kernels
    released = common.released_2() / "bin" / "profdb"
    with common.scratch() as folder:
        few, many = write(folder / "few.sqlite", kernels // 10), write(folder / "many.sqlite", kernels)
        sides = [
            (common.PROGRAM, few, kernels // 10),
            (common.PROGRAM, many, kernels),
            (released, many, kernels),
        ]
        rounds = [[ingest(*side) for side in sides] for _ in range(3)]
    small, large, theirs = (
        sorted(costs, key=lambda it: it.seconds)[1] for costs in zip(*rounds, strict=True)
    )
    what = f"nsys export of {kernels:,} kernels"
    detail = f"{large.seconds:.2f} s against {theirs.seconds:.2f} s"
    common.report(
        f"{what}: times as fast as released", theirs.seconds / large.seconds, at_least=2, detail=detail
    )
    common.report(f"{what}: time over that of a tenth", large.seconds / small.seconds, at_most=11)
    detail = f"against {theirs.peak_bytes / 1e6:.0f}"
    common.report(f"{what}: peak memory, MB", large.peak_bytes / 1e6, at_most=128, detail=detail)


if __name__ == "__main__":
    main()
