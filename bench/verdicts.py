"""How often verdicts are wrong under real noise, and change points on simulated series.

The histories are those of $PROFDB_CORPUS. The first argument is the number of trials for each; the less usual
setups get a fifth of that.
"""

import contextlib
import csv
import gzip
import itertools
import json
import random
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import common

from synthetic import Device, Launch, write_report
from synthetic.replay import Replay, Run, Setup

SPIKE_RATE, SPIKE = 0.01, 1.10

SETUPS = {
    "gate, 10 runs of main": Setup(earlier=10),
    "gate, 1 run of main": Setup(earlier=1),
    "gate, steps 1 run old": Setup(step_age=1),
    "gate --against": Setup(against=True),
    "one compare, 20 runs of main": Setup(max_runs=0),
    "one compare, 1 run of main": Setup(max_runs=0, earlier=1),
}
# Percent of wrong verdicts, with the default setup.
TARGETS = {
    "unchanged": 0.5,
    "unchanged after steps": 1,
    "unchanged, in time order": 0,
    "5% slower": 2,
    "20% slower": 0.5,
    "a gain undone": 4,
}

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


def noisy_series(rng: random.Random, noise: float, runs: int) -> list[float]:
    """At a level between 10 µs and 100 ms."""
    level = 10 ** rng.uniform(4, 8)
    return [level * rng.gauss(1, noise) * (SPIKE if rng.random() < SPIKE_RATE else 1) for _ in range(runs)]


def report_rate(what: str, count: int, total: int, **target: Any) -> None:
    common.report(f"{what}, %", 100 * count / total, detail=f"{count} of {total}", **target)


def read_history(path: Path) -> list[Run]:
    runs: dict[int, dict[str, float]] = {}
    with gzip.open(path, "rt") as file:
        for row in csv.DictReader(file):
            runs.setdefault(int(row["run"]), {})[row["benchmark"]] = float(row["ns"])
    return [run for _, run in sorted(runs.items())]


def measure_verdicts(folder: Path, name: str, setup: Setup, trials: int) -> None:
    replay = Replay(folder, setup)
    for path in sorted(common.corpus().glob("histories/*.csv.gz")):
        history = read_history(path)
        for seed in range(trials):
            replay.shuffled(history, seed)
        if "onebuild" in path.name and not setup.against:
            replay.in_order(history)
    tally, is_default = replay.tally, setup == Setup()
    for kind, count in tally.builds.items():
        report_rate(
            f"{name}: {kind}, wrong", tally.wrong[kind], count, at_most=TARGETS[kind] if is_default else None
        )
    runs = tally.runs["unchanged"] / tally.builds["unchanged"]
    common.report(f"{name}: runs of an unchanged build", runs, at_most=2.2 if is_default else None)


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
        trials = int(sys.argv[1]) if len(sys.argv) > 1 else 100
        measure_change_points(History(folder / "history", RUNS, SERIES))
        measure_real_repeats(folder / "corpus.sqlite")
        measure_verdicts(folder, "gate", Setup(), trials)
        for name, setup in SETUPS.items():
            measure_verdicts(folder, name, setup, trials // 5)


if __name__ == "__main__":
    main()
