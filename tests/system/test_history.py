"""profdb history."""

import csv
import io

import pytest
from builds import launch, noisy

from synthetic import Device


def only_series(cli, *arguments):
    (series,) = cli.json("history", *arguments)["series"]
    return series


def spiked(values, *places):
    return [value * (1.1 if i in places else 1) for i, value in enumerate(values)]


SERIES = {
    "one run": ([1], []),
    "two runs": ([1, 2], []),
    "constant": ([1] * 12, []),
    "constant, with a spike": (spiked([1] * 12, 5), []),
    "noise": (noisy(40, noise=0.02), []),
    "spikes, at the ends too": (spiked(noisy(30), 0, 9, 15, 16, 29), []),
    "timer steps": ([0.0024] * 10 + [0.002432] * 10, []),
    "a step in constants": ([1] * 3 + [1.05] * 3, [3]),
    "a step": (noisy(15) + noisy(15, 1.03, seed=2), [15]),
    "a step, then a spike": (spiked(noisy(15) + noisy(15, 1.03, seed=2), 16), [15]),
    "a step in the last two runs": (noisy(18) + noisy(2, 1.2), [18]),
    "steps in a row": ([*noisy(12), 1.08, 1.166, 1.26, *noisy(6, 1.36)], [12, 13, 14, 15]),
    "steps in a row, up to the last run": ([*noisy(12), 1.08, 1.166, 1.26, 1.36], [12, 13, 14]),
    "steps in half of the runs": ([*noisy(5), 1.08, 1.166, 1.26, 1.36], [5, 6, 7]),
    "a spike of two runs": ([*noisy(12), 1.1, 1.2, *noisy(6, seed=2)], []),
    "a step and its revert": (noisy(12) + noisy(4, 1.2, seed=2) + noisy(12, seed=3), [12, 16]),
}


@pytest.mark.parametrize("case", SERIES)
def test_change_points(cli, builds, case):
    values, changes = SERIES[case]
    builds.add_series(values)
    series = only_series(cli, "k")
    assert [(p["run"], p["value"]) for p in series["points"]] == [
        (f"r{i}", v * 1e6) for i, v in enumerate(values)
    ]
    assert [change["run"] for change in series["changes"]] == [f"r{i}" for i in changes]


def test_a_change_names_its_run_and_commit(cli, builds):
    builds.add_series([1] * 5, "--commit", "aaaa1111")
    builds.add_series([1.5] * 5, "--commit", "bbbb2222")
    (change,) = only_series(cli)["changes"]
    assert (change["run"], change["commit"], change["change"]) == ("r5", "bbbb2222", 0.5)
    text = cli("history").stdout
    assert "▁▁▁▁▁█████" in text and "+50.0% at r5" in text and "bbbb2222" in text
    rows = list(csv.DictReader(io.StringIO(cli("history", "--format", "csv").stdout)))
    assert [row["change"] for row in rows] == [""] * 5 + ["0.5"] + [""] * 4


def test_the_newest_run_is_unconfirmed_unless_its_code_changed(cli, builds):
    def run(ms, registers):
        return [launch("same", ms), launch("rebuilt", ms, {"launch__registers_per_thread": registers})]

    builds.add_series([run(1, 32)] * 6 + [run(1.5, 64)])
    rebuilt, same = cli.json("history")["series"]
    assert [(c["run"], c["cause"]) for c in rebuilt["changes"]] == [("r6", "the machine code changed")]
    assert (same["changes"], same["unconfirmed"]) == ([], 0.5)


def test_a_clock_change_is_named(cli, builds):
    builds.add_series([[launch(ghz=1)]] * 4 + [[launch(ms=0.8, ghz=1.25)]] * 4)
    assert "clock" in only_series(cli)["changes"][0]["cause"]


def test_gaps_and_unmeasured_runs_have_no_points(cli, builds):
    gap, aborted = [launch("other")], [launch(ms=float("nan"))]
    builds.add_series([1, 1, gap, 1, aborted, 2, gap, 2, 2])
    series = only_series(cli, "k")
    assert [point["run"] for point in series["points"]] == ["r0", "r1", "r3", "r5", "r7", "r8"]
    assert [change["run"] for change in series["changes"]] == ["r5"]
    assert "▁▁·▁·█·██" in cli("history").stdout


def test_all_kernels_and_devices_largest_change_first(cli, builds):
    def run(late):
        other = launch("flat", 7, device=Device("Other GPU", index=1))
        return [
            launch("flat"),
            other,
            launch("small", 1.1 if late else 1),
            launch("large", 0.5 if late else 1),
        ]

    builds.add_series([run(i >= 4) for i in range(8)])
    series = cli.json("history")["series"]
    assert [s["name"] for s in series] == ["large", "small", "flat", "flat"]
    assert [s["device"] for s in cli.json("history", "flat")["series"]] == ["Synthetic GPU", "Other GPU"]


def test_a_series_survives_new_names_and_shapes(cli, builds):
    def run(i):
        return [launch(f"julia_f_{100 + i}", 1 if i < 4 else 2, grid=(10 if i < 4 else 20, 1, 1))]

    builds.add_series([run(i) for i in range(8)])
    series = only_series(cli, "julia_f_100")
    assert (series["name"], len(series["points"])) == ("julia_f_107", 8)
    assert [(c["run"], c["cause"]) for c in series["changes"]] == [("r4", "the launch shape changed")]


def test_alternating_shapes_are_two_series(cli, builds):
    builds.add_series([[launch(ms=1 + i % 2, grid=(1 + i % 2, 1, 1))] for i in range(8)])
    assert [{p["value"] for p in s["points"]} for s in cli.json("history")["series"]] == [{1e6}, {2e6}]


def test_aliases_join_series(cli, builds):
    builds.add_series([[launch("sgemm")], [launch("matmul")]])
    assert len(only_series(cli, "matmul", "--alias", "sgemm=matmul")["points"]) == 2


def test_other_metrics(cli, builds):
    def run(late):
        return [
            launch(
                metrics={
                    "launch__registers_per_thread": 128 + late,
                    "sass__inst_executed_local_loads": 9 * late,
                }
            )
        ]

    builds.add_series([run(int(i >= 4)) for i in range(8)])
    registers = only_series(cli, "k", "--metric", "launch__registers_per_thread")
    assert [(c["run"], c["before"], c["after"]) for c in registers["changes"]] == [("r4", 128, 129)]
    spills = only_series(cli, "--metric", "sass__inst_executed_local_loads")
    assert [(c["run"], c["change"]) for c in spills["changes"]] == [("r4", None)]


def test_choosing_runs_and_launches(cli, builds):
    run = [launch("softmax", nvtx="a"), launch("softmax", 3, nvtx="b")]
    builds.add_series([run] * 3, "--branch", "main")
    builds.add_series([run], "--branch", "feature")
    builds.add("oldest", run, "--time", "2020-01-01")

    def runs(*arguments):
        return [point["run"] for point in only_series(cli, *arguments)["points"]]

    assert runs() == runs("soft") == runs("s*x") == ["r0", "r1", "r2"]
    assert runs("--branch", "*") == ["oldest", "r0", "r1", "r2", "r3"]
    assert runs("--branch", "main", "--last", 2) == ["r1", "r2"]
    assert only_series(cli, "--nvtx-include", "b/")["points"][0]["value"] == 3e6
    assert len(cli.json("history", "--group-by-nvtx")["series"]) == 2

    assert "did you mean softmax" in cli("history", "sotfmax", status=2).stderr
    assert "branch" in cli("history", "--branch", "none", status=2).stderr
    assert "metric" in cli("history", "--metric", "none", status=2).stderr
    assert "--last" in cli("history", "--last", 0, status=2).stderr


@pytest.mark.parametrize("main", ["main", "develop"])
def test_pull_requests_and_bisections_are_not_in_the_main_series(cli, builds, main):
    for i in range(4):
        builds.add_series([1, 1], "--branch", main, "--commit", f"c0ffee{i}")
        builds.add_series([2, 2, 2], "--branch", f"pr-{i}", "--commit", f"feed00{i}")
    builds.add_series([[launch(ms=3), launch("new")]] * 3, "--commit", "badc0de")
    history = cli.json("history")
    assert (history["branch"], history["series"][0]["changes"]) == (main, [])
    assert {point["value"] for point in history["series"][0]["points"]} == {1e6}
    assert f'"branch":"{main}"' in cli("report", "-o", "-").stdout
    assert len(only_series(cli, "new")["points"]) == 3


def test_a_commit_that_is_measured_again_stays_in_its_place(cli, builds):
    for commit, ms in [("c0ffee1", 1), ("c0ffee2", 2), ("c0ffee1", 1)]:
        builds.add_series([ms] * 3, "--branch", "main", "--commit", commit)
    assert [change["commit"] for change in only_series(cli)["changes"]] == ["c0ffee2"]
