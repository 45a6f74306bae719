"""Gates builds whose right verdict is known, under the noise of a history, and counts the wrong answers.

A history is a list of runs, and a run maps each benchmark to its nanoseconds. It can be real, or come from
`rough_history`. This module needs the built package `profdb`.
"""

import math
import random
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import profdb

Run = Mapping[str, float]

SPARE_RUNS = 10  # for the gate to measure: five of the candidate, and five of the baseline's build
STEP = 1.25


def rough_history(runs: int, benchmarks: int, seed: int) -> list[Run]:
    """With what real GPUs show: heavy tails, spikes, shifts of a whole run, and modes that many share."""
    rng = random.Random(seed)
    levels = [10 ** rng.uniform(4, 8) for _ in range(benchmarks)]
    scales = [10 ** rng.uniform(-3, -1.7) for _ in levels]
    # Each mode has a rate, and slows a fifth of the benchmarks.
    modes = [
        (rate, [rng.uniform(0.03, 0.4) if rng.random() < 0.2 else 0 for _ in levels])
        for rate in (0.07, 0.2, 0.45)
    ]
    history: list[Run] = []
    for _ in range(runs):
        shift = rng.gauss(0, 0.003)
        active = [sizes for rate, sizes in modes if rng.random() < rate]
        run = {}
        for i, (level, scale) in enumerate(zip(levels, scales, strict=True)):
            own = scale * rng.gauss(0, 1) / math.sqrt(rng.gammavariate(2, 0.5))  # Student's t(4)
            spike = rng.expovariate(8) if rng.random() < 0.01 else 0
            run[f"k{i}x"] = level * math.exp(shift + own + spike + sum(sizes[i] for sizes in active))
        history.append(run)
    return history


@dataclass
class Tally:
    builds: Counter[str] = field(default_factory=Counter)
    wrong: Counter[str] = field(default_factory=Counter)
    runs: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Setup:
    earlier: int = 20  # the runs of the main branch, with the baseline's
    max_runs: int = 5  # 0 for a single `compare`
    against: bool = False  # the gate measures the baseline's build too, and has no history
    step_age: int = 3  # how many of main's runs follow a step


def _scaled(runs: Sequence[Run], factors: Run) -> list[Run]:
    return [{name: ns * factors.get(name, 1) for name, ns in run.items()} for run in runs]


def _steady(runs: Sequence[Run], change: float) -> list[str]:
    """The benchmarks in which such a change stands out: but for four outliers, they vary by half of it."""
    columns = {name: sorted(run[name] for run in runs) for name in runs[0]}
    return [name for name, times in columns.items() if times[-3] < times[2] * (1 + change / 2)]


def _in_common(runs: Sequence[Run]) -> list[Run]:
    names = sorted(name for name in runs[0] if all(name in run for run in runs))
    return [{name: run[name] for name in names} for run in runs]


class Replay:
    def __init__(self, folder: Path, setup: Setup) -> None:
        self.tally = Tally()
        self._folder = folder
        self._setup = setup
        self._files = 0

    def shuffled(self, history: Sequence[Run], seed: int) -> None:
        """One trial. Shuffling a stretch of the history leaves no real change in it."""
        rng = random.Random(seed)
        runs: list[Run] = [{}]
        while len(runs[0]) < 3:
            start = rng.randrange(len(history) - 29)
            runs = _in_common(rng.sample(history[start : start + 30], 30))
        main, spare = runs[SPARE_RUNS : SPARE_RUNS + self._setup.earlier], runs[:SPARE_RUNS]
        builds: dict[str, tuple[Run, bool]] = {"unchanged": ({}, False)}
        builds |= {
            f"{change:.0%} slower": ({rng.choice(names): 1 + change}, True)
            for change in (0.05, 0.2)
            if (names := _steady(runs, change))
        }
        self._gate_each(main, spare, builds)

        age = self._setup.step_age
        if len(names := _steady(runs, 0.2)) > 1 and age < len(main) and not self._setup.against:
            up, down = rng.sample(names, 2)
            steps = {up: STEP, down: 1 / STEP}
            builds = {"unchanged after steps": (steps, False), "a gain undone": ({up: STEP}, True)}
            self._gate_each(main[:-age] + _scaled(main[-age:], steps), spare, builds)

    def in_order(self, history: Sequence[Run]) -> None:
        """For a history of one build: each stretch of it against the runs before."""
        earlier = self._setup.earlier
        for start in range(len(history) - earlier - 4):
            runs = _in_common(history[start : start + earlier + SPARE_RUNS])
            self._gate_each(runs[:earlier], runs[earlier:], {"unchanged, in time order": ({}, False)})

    def _write(self, path: Path, run: Run) -> Path:
        self._files += 1  # as the process's id, it keeps equal runs from being one file
        lines = [
            f"==PROF== Connected to process {self._files} (suite)",
            "ID,Kernel Name,Block Size,Grid Size,Device,CC,gpu__time_duration.sum",
            ",,,,,,ns",
            *(f'{i},k{i}x,"(128, 1, 1)","(64, 1, 1)",0,9.0,{ns:.2f}' for i, ns in enumerate(run.values())),
        ]
        path.write_text("\n".join(lines) + "\n")
        return path

    def _profiler(self, runs: Sequence[Run]) -> Callable[[Path], object]:
        remaining: Iterator[Run] = iter(runs)
        return lambda output: self._write(output.with_suffix(".csv"), next(remaining))

    def _gate_each(
        self, main: Sequence[Run], spare: Sequence[Run], builds: Mapping[str, tuple[Run, bool]]
    ) -> None:
        setup, work = self._setup, self._folder / "trial"
        work.mkdir()
        with profdb.open(work / "history.sqlite") as database:
            if not setup.against:
                files = [self._write(work / f"{i:02}.csv", run) for i, run in enumerate(main)]
                database.ingest(files, branch="main", time="2020-01-01")
            for number, (kind, (factors, must_fail)) in enumerate(builds.items()):
                runs, branch = _scaled(spare[:5], factors), f"pr-{number}"
                if setup.max_runs == 0:
                    database.ingest(self._write(work / f"{branch}.csv", runs[0]), branch=branch)
                    result, taken = database.compare("main", branch), 1
                else:
                    result = gated = database.gate(
                        self._profiler(runs),
                        baseline=None if setup.against else "main",
                        against=self._profiler(spare[5:]) if setup.against else None,
                        commit=f"feed{number:04}",
                        branch=branch,
                        max_runs=setup.max_runs,
                        keep=work / "kept",
                    )
                    taken = gated.runs
                self.tally.builds[kind] += 1
                self.tally.runs[kind] += taken
                self.tally.wrong[kind] += result.verdict != "regressed" if must_fail else not result.passed
        shutil.rmtree(work)
