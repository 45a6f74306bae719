"""How fast rules run, how much a second worker adds, and what a run with nothing to do costs."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from common import corpus, medians, nsight_compute, profdb, report, scratch

from synthetic import EncodedMetrics, demo_report, wire

SYNTHETIC_RUNS = 40
STEPS_IN_A_RUN = 17  # of six launches each


def synthetic_history(folder: Path) -> Path:
    demo = demo_report(12)
    step = [replace(one, metrics=(), shared_metrics=EncodedMetrics(one.metrics)) for one in demo.launches]
    for run in range(SYNTHETIC_RUNS):
        replace(demo, launches=step * STEPS_IN_A_RUN, time=86_400 * (run + 1)).write(
            folder / f"{run}.ncu-rep"
        )
    return ingest(folder, folder / "synthetic.sqlite")


def repeated_reports(folder: Path, copies: int) -> Path:
    """The real reports several times over. A block with a comment makes each copy new content."""
    folder.mkdir()
    for number, path in enumerate(sorted(corpus().glob("reports/*/*")) * copies):
        comment = wire.framed(wire.message(3, wire.text(7, str(number))))
        (folder / f"{number}.ncu-rep").write_bytes(path.read_bytes() + comment)
    return ingest(folder, folder / "real.sqlite")


def ingest(reports: Path, database: Path) -> Path:
    profdb("ingest", reports, "--db", database)
    return database


def measure(what: str, database: Path, *rules: object, rounds: int) -> None:
    with closing(sqlite3.connect(database)) as connection:
        (actions,) = connection.execute("SELECT count(*) FROM actions").fetchone()
    copy = database.with_name("copy.sqlite")

    def run(jobs: int) -> float:
        return profdb("rules", "run", *rules, "--jobs", jobs, "--db", copy).seconds

    def first_run(jobs: int) -> float:
        shutil.copy(database, copy)
        return run(jobs)

    one, two, repeat = medians(lambda: first_run(1), lambda: first_run(2), lambda: run(2), rounds=rounds)
    report(f"{what}: actions/s, one worker", actions / one, detail=f"{actions} actions in {one:.2f} s")
    report(f"{what}: two workers / one", one / two, at_least=1.6, detail=f"{two:.2f} s")
    report(f"{what}: repeat / first run", repeat / two, at_most=0.05, detail=f"{repeat * 1000:.0f} ms")


def main() -> None:
    sections = nsight_compute() / "sections"
    with scratch() as folder:
        measure("Built-in rules, synthetic history", synthetic_history(folder), rounds=3)
        for copies in (1, 20):  # each worker loads the rules, and disassembles a cubin, only once
            real = repeated_reports(folder / f"real-{copies}", copies)
            measure(f"NVIDIA's rules, real reports ×{copies}", real, "--rules", sections, rounds=3)


if __name__ == "__main__":
    main()
