"""How often the gate and the change points are wrong: on seeded synthetic histories, and on real repeats.

Every trial runs the program with default settings. Between trials only the stored durations are replaced,
which is much faster than writing and ingesting reports again.
"""

import contextlib
import itertools
import json
import os
import random
import sqlite3
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import common

from synthetic import Device, Launch, write_report

SPIKE_RATE, SPIKE = 0.01, 1.10

KERNELS, EARLIER_RUNS, TRIALS = 40, 20, 400
SLOWED_KERNELS, SLOWDOWN = 4, 1.04

SERIES, RUNS, ROUNDS = 100, 120, 10
SERIES_NOISE, STEP = 0.005, 1.03


def ask(database: Path, *args: str) -> Any:
    command = [str(common.PROGRAM), *args, "--db", str(database), "--format", "json"]
    result = subprocess.run(command, cwd=database.parent, capture_output=True, text=True, check=False)
    if result.returncode == 2:
        raise RuntimeError(result.stderr)
    return json.loads(result.stdout)


class History:
    """A database of the runs r0, r1, ..., each with one launch of the kernels k0, k1, ..."""

    def __init__(self, folder: Path, runs: int, kernels: int) -> None:
        folder.mkdir()
        self.path = folder / "profdb.sqlite"
        launches = [Launch(f"k{i}", duration_ns=1, device=Device()) for i in range(kernels)]
        reports = [
            write_report(folder / f"r{i}.ncu-rep", launches, time=86_400 * (i + 1)) for i in range(runs)
        ]
        common.profdb("ingest", *reports, "--db", self.path)
        with contextlib.closing(sqlite3.connect(self.path)) as db:
            order = "SELECT action_id FROM actions JOIN runs USING (run_id) ORDER BY idx, runs.time"
            self.actions = [action for (action,) in db.execute(order)]

    def replace_durations(self, series: Iterable[Sequence[float]]) -> None:
        with contextlib.closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            rows = zip(itertools.chain.from_iterable(series), self.actions, strict=True)
            db.executemany("UPDATE _actions SET duration_ns = ? WHERE action_id = ?", rows)


def noisy_series(rng: random.Random, noise: float, spiky_runs: int, calm_runs: int = 0) -> list[float]:
    """At a level between 10 µs and 100 ms."""
    level = 10 ** rng.uniform(4, 8)
    spikes = [SPIKE if rng.random() < SPIKE_RATE else 1 for _ in range(spiky_runs)] + [1] * calm_runs
    return [level * rng.gauss(1, noise) * spike for spike in spikes]


def report_rate(what: str, count: int, total: int, **target: Any) -> None:
    common.report(f"{what}, %", 100 * count / total, detail=f"{count} of {total}", **target)


def measure_gate(history: History, least_noise: float, most_noise: float) -> None:
    rng = random.Random(1)
    sides = f"r{EARLIER_RUNS}", f"r{EARLIER_RUNS + 1}"
    false_alarms = caught = 0
    for _ in range(TRIALS):
        series = [
            noisy_series(rng, rng.uniform(least_noise, most_noise), EARLIER_RUNS, 2) for _ in range(KERNELS)
        ]
        history.replace_durations(series)
        false_alarms += ask(history.path, "compare", *sides)["fails_gate"]

        for values in series[:SLOWED_KERNELS]:
            values[-1] *= SLOWDOWN
        history.replace_durations(series)
        failing = {k["name"] for k in ask(history.path, "compare", *sides)["kernels"] if k["fails_gate"]}
        caught += sum(f"k{i}" in failing for i in range(SLOWED_KERNELS))

    noise = (
        f"{least_noise:.1%} to {most_noise:.1%} noise"
        if least_noise < most_noise
        else f"{most_noise:.1%} noise"
    )
    report_rate(f"unchanged builds that fail the gate, {noise}", false_alarms, TRIALS, at_most=1)
    report_rate(f"4% slowdowns caught, {noise}", caught, TRIALS * SLOWED_KERNELS, at_least=95)


def change_points(history: History, series: Sequence[Sequence[float]]) -> list[list[int]]:
    """For each series, the numbers of the runs at which it changes."""
    history.replace_durations(series)
    found = {s["name"]: s["changes"] for s in ask(history.path, "history")["series"]}
    return [[int(change["run"][1:]) for change in found[f"k{i}"]] for i in range(len(series))]


def measure_change_points(history: History) -> None:
    rng = random.Random(2)
    false_changes = placed = 0
    for _ in range(ROUNDS):
        series = [noisy_series(rng, SERIES_NOISE, RUNS) for _ in range(SERIES)]
        false_changes += sum(map(bool, change_points(history, series)))

        steps = [rng.randrange(5, RUNS - 5) for _ in series]
        for values, step in zip(series, steps, strict=True):
            values[step:] = [value * STEP for value in values[step:]]
        for changes, step in zip(change_points(history, series), steps, strict=True):
            placed += len(changes) == 1 and abs(changes[0] - step) <= 1
    report_rate("flat series with a change point", false_changes, ROUNDS * SERIES, at_most=1)
    report_rate("3% steps found alone and within one run", placed, ROUNDS * SERIES, at_least=95)


def measure_real_repeats(database: Path) -> None:
    """A repeat is a kernel in two reports of one project, in one shape and with no sign of new code."""
    projects = [sorted(folder.iterdir()) for folder in sorted((common.corpus() / "reports").iterdir())]
    for report in itertools.chain.from_iterable(projects):
        common.profdb("ingest", report, "--run", f"{report.parent.name}/{report.stem}", "--db", database)
    repeats = [
        kernel
        for reports in projects
        for pair in itertools.permutations(reports, 2)
        for kernel in ask(database, "compare", *(f"{r.parent.name}/{r.stem}" for r in pair))["kernels"]
        if kernel["change"] is not None
        and not kernel["code_changed"]
        and kernel["in_baseline"]["shape"] == kernel["in_candidate"]["shape"]
    ]
    report_rate(
        "real repeats, in both orders, that fail the gate",
        sum(k["fails_gate"] for k in repeats),
        len(repeats),
    )
    report_rate(
        "real repeats that are inconclusive",
        sum(k["verdict"] == "inconclusive" for k in repeats),
        len(repeats),
    )
    common.report("largest change of a real repeat, %", 100 * max(kernel["change"] for kernel in repeats))


def main() -> None:
    with common.scratch() as folder:
        gated = History(folder / "gate", EARLIER_RUNS + 2, KERNELS)
        measure_gate(gated, 0.003, 0.006)
        measure_gate(gated, 0.006, 0.006)
        measure_change_points(History(folder / "history", RUNS, SERIES))
        if os.environ.get("PROFDB_CORPUS"):
            measure_real_repeats(folder / "corpus.sqlite")
        else:
            print("Real repeats are skipped: PROFDB_CORPUS is not set.")


if __name__ == "__main__":
    main()
