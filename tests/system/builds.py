"""Synthetic builds for the tests of compare and history."""

import random

from synthetic import Device, Launch, write_report

MS = 1e6
GPU = Device()


def launch(name="k", ms=1.0, metrics=None, *, ghz=None, device=GPU, **details):
    """With `ghz`, the launch also has the cycles that this clock rate implies."""
    cycles = {"gpc__cycles_elapsed.max": ms * MS * ghz} if ghz else {}
    return Launch(name, {**cycles, **(metrics or {})}, duration_ns=ms * MS, device=device, **details)


def noisy(count, ms=1.0, noise=0.003, seed=1):
    rng = random.Random(seed)
    return [ms * rng.gauss(1, noise) for _ in range(count)]


class Builds:
    """Adds runs to a database, each an hour after the one before."""

    def __init__(self, cli):
        self.cli = cli
        self.count = 0

    def write(self, name, launches, **details):
        self.count += 1
        time = 1_767_225_600 + 3600 * self.count
        return write_report(self.cli.folder / f"{name}.ncu-rep", launches, time=time, **details)

    def add(self, name, launches, *options, **details):
        self.cli("ingest", self.write(f"{name}-{self.count}", launches, **details), "--run", name, *options)

    def add_series(self, runs, *options):
        """Runs named r0, r1 and so on, by their place among all runs. A number is one launch of `k`."""
        as_launches = (run if isinstance(run, list) else [launch(ms=run)] for run in runs)
        self.cli("ingest", *(self.write(f"r{self.count}", launches) for launches in as_launches), *options)

    def add_pair(self, baseline, candidate):
        self.cli("ingest", self.write("old", baseline), self.write("new", candidate))

    def compare(self, *options, sides=("old", "new"), status=0):
        return self.cli.json("compare", *sides, *options, status=status)

    def configure(self, text):
        (self.cli.folder / "profdb.toml").write_text(text)


def verdicts(comparison):
    return sorted((kernel["name"], kernel["verdict"]) for kernel in comparison["kernels"])


def only_kernel(comparison):
    (kernel,) = comparison["kernels"]
    return kernel


def reasons(kernel):
    return "\n".join(kernel["reasons"])
