"""Thresholds, verdicts, sides and exit statuses."""

import pytest
from builds import launch, noisy, only_kernel, reasons, verdicts

from synthetic import Device, Kernel, profile

NAN = float("nan")


def last_two(builds):
    return f"r{builds.count - 2}", f"r{builds.count - 1}"


@pytest.mark.parametrize(
    ("old", "new", "verdict", "floor"),
    [
        (1, 1.02, "unchanged", "relative"),
        (1, 1.04, "regressed", "relative"),
        (1, 0.96, "improved", "relative"),
        (0.011, 0.0124, "inconclusive", "absolute"),
        (0.011, 0.014, "regressed", "absolute"),
    ],
)
def test_a_single_pair_is_held_to_the_floors(builds, old, new, verdict, floor):
    builds.add_pair([launch(ms=old)], [launch(ms=new)])
    comparison = builds.compare(status=int(verdict == "regressed"))
    kernel = only_kernel(comparison)
    assert (comparison["verdict"], kernel["verdict"], kernel["threshold_source"]) == (
        verdict,
        verdict,
        "floors",
    )
    assert (kernel["baseline"], kernel["candidate"]) == pytest.approx((old * 1e6, new * 1e6))
    assert kernel["change"] == pytest.approx(new / old - 1)
    assert f"{floor} floor" in reasons(kernel)


def test_launches_are_reduced_before_they_count(builds):
    builds.add_pair([launch()] * 50, [launch(ms=9)] + [launch(ms=1.02)] * 49)
    kernel = only_kernel(builds.compare())
    assert (kernel["verdict"], kernel["threshold_source"]) == ("unchanged", "floors")


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ([1, 1.001, 0.999], [1.025, 1.026, 1.024], "regressed"),
        ([1, 1.1, 0.9], [1.08, 1.05, 1.15], "inconclusive"),
        ([1, 1.001, 0.999], [1, 1.5, 1.001], "unchanged"),
        ([*noisy(7), 1.4], noisy(5, 1.05, seed=2), "regressed"),
        ([1, 1.01, 0.99], [1.1, 1.11, 1.12], "regressed"),
    ],
)
def test_repeats_set_the_threshold(builds, old, new, verdict):
    builds.add_series(old, "--commit", "aaaa1111")
    builds.add_series(new, "--commit", "bbbb2222")
    kernel = only_kernel(builds.compare(sides=("aaaa1111", "bbbb2222"), status=int(verdict == "regressed")))
    assert (kernel["verdict"], kernel["threshold_source"]) == (verdict, "repeats")


HISTORIES = {
    "steady": noisy(20),
    "level shifts": noisy(7, 2) + noisy(6, 1.3, seed=2) + noisy(7, seed=3),
    "a new level at the baseline": noisy(20, 1.5),
    "constant": [1] * 20,
}


@pytest.mark.parametrize("history", HISTORIES)
def test_steady_history_catches_what_the_floors_would_not(builds, history):
    builds.add_series([*HISTORIES[history], 1, 1.028])
    kernel = only_kernel(builds.compare(sides=last_two(builds), status=1))
    assert kernel["threshold_source"] == "history"
    assert "20 earlier runs" in reasons(kernel)


def test_noisy_history_allows_what_the_floors_would_not(builds):
    builds.add_series([*noisy(20, noise=0.05), 1, 1.08])
    assert only_kernel(builds.compare(sides=last_two(builds)))["threshold"] > 0.08


def test_a_history_of_optimizations_is_not_noise(builds):
    steps = enumerate([50, 30, 26, 12, 9, 7, 5, 5.5])
    builds.add_series([[launch(ms=ms, metrics={"launch__registers_per_thread": 30 + i})] for i, ms in steps])
    assert only_kernel(builds.compare(sides=last_two(builds), status=1))["threshold_source"] == "floors"


def test_only_earlier_runs_on_that_gpu_are_history(builds):
    wild = noisy(10, noise=0.2)
    builds.add_series([[launch(ms=ms, device=Device("Other GPU"))] for ms in wild])
    builds.add("old", [launch()], "--commit", "aaaa1111")
    builds.add_series(wild, "--commit", "bbbb2222")
    builds.add("new", [launch(ms=1.04)], "--commit", "bbbb2222")
    builds.add_series(wild)
    assert only_kernel(builds.compare(status=1))["threshold_source"] == "floors"


def test_other_branches_are_not_the_baselines_history(builds):
    builds.add_series(noisy(12), "--branch", "main")
    builds.add_series(noisy(12, noise=0.2), "--branch", "experiment")
    builds.add("new", [launch(ms=1.04)], "--branch", "feature")
    assert "11 earlier runs" in reasons(only_kernel(builds.compare(sides=("main", "feature"), status=1)))


def test_more_kernels_raise_the_threshold(builds):
    runs = zip(*([*noisy(20, noise=0.01, seed=seed), 1, 1] for seed in range(40)), strict=True)
    builds.add_series([[launch(f"k{i}", ms, nvtx=f"n{i}") for i, ms in enumerate(run)] for run in runs])
    alone = only_kernel(builds.compare("--nvtx-include", "n0/", sides=last_two(builds)))
    (among,) = (it for it in builds.compare(sides=last_two(builds))["kernels"] if it["name"] == "k0")
    assert among["threshold"] > 1.3 * alone["threshold"]


@pytest.mark.parametrize(
    ("ms", "ghz", "verdict", "reason"),
    [
        (1.25, 0.8, "unchanged", "a clock change"),
        (0.8, 1.25, "unchanged", "a clock change"),
        (1.25, 1, "regressed", "past the threshold"),
        (1.5, 0.8, "regressed", "cycles moved +20.0%"),
        (1, 1.25, "inconclusive", "may hide a slowdown"),
    ],
)
def test_time_is_checked_against_cycles(builds, ms, ghz, verdict, reason):
    builds.add_pair([launch(ghz=1)], [launch(ms=ms, ghz=ghz)])
    kernel = only_kernel(builds.compare(status=int(verdict == "regressed")))
    assert kernel["verdict"] == verdict
    assert reason in reasons(kernel)


def test_identical_code_can_regress_through_its_inputs(builds):
    for name, read in {"old": 2e8, "new": 4e8}.items():
        builds.add(name, [profile(Kernel(bytes_read=read))])
    kernel = only_kernel(builds.compare(status=1))
    assert kernel["code_changed"] is False
    assert "identical" in reasons(kernel) and "DRAM read" in reasons(kernel)


def test_work_merged_into_fewer_launches_is_no_regression(builds):
    builds.add_pair([launch()] * 4, [launch(ms=4)])
    assert only_kernel(builds.compare())["verdict"] == "unchanged"


def test_a_benchmark_that_repeats_a_slower_kernel_less_often_is_one(builds):
    builds.add_pair([launch()] * 40, [launch(ms=2)] * 20)
    assert only_kernel(builds.compare(status=1))["change"] == 1


def test_added_removed_and_unmeasured_kernels_are_listed(builds):
    builds.add_pair(
        [launch(), launch("gone"), launch("aborted")], [launch(), launch("fresh"), launch("aborted", NAN)]
    )
    comparison = builds.compare()
    assert verdicts(comparison) == [
        ("aborted", "inconclusive"),
        ("fresh", "added"),
        ("gone", "removed"),
        ("k", "unchanged"),
    ]
    assert comparison["kernels"][0]["candidate"] is None
    assert "unmeasured" in reasons(comparison["kernels"][0])
    assert builds.compare("--fail-on", "removed", status=1)["fails_gate"]


OBSTACLES = {
    "empty": ([], {}, "the candidate is empty"),
    "empty, as nothing was timed": ([launch(ms=NAN)], {}, "no launch with a measured duration"),
    "unmatched": ([launch("other")], {}, "no kernel in common"),
    "gpu": ([launch(device=Device("Other GPU"))], {}, "Other GPU"),
    "gpu, a slice of it": ([launch(device=Device(sm_count=14))], {}, "14 SMs"),
    "settings, clocks": ([launch()], {"command_line": "ncu --clock-control none app"}, "--clock-control"),
    "settings, caches": ([launch()], {"command_line": "ncu --cache-control none app"}, "--cache-control"),
    "settings, an upgrade without cycles": ([launch()], {"tool_version": "2026.1.0.0"}, "boost"),
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_exit_3_says_why_and_a_flag_overrides(builds, obstacle):
    launches, details, reason = OBSTACLES[obstacle]
    kind = obstacle.split(",")[0]
    builds.add("old", [launch()])
    builds.add("new", launches, **details)
    comparison = builds.compare(status=3)
    assert (comparison["verdict"], [o["kind"] for o in comparison["obstacles"]]) == ("cannot_compare", [kind])
    assert comparison["fails_gate"]
    assert reason in builds.cli("compare", "old", "new", status=3).stdout
    assert reason in builds.cli("compare", "old", "new", "--format", "csv", status=3).stderr
    for flag in (["--force"], ["--allow", kind]):
        forced = builds.compare(*flag)
        assert forced["verdict"] == ("unchanged" if kind in ("gpu", "settings") else "inconclusive")
        assert reason in forced["notes"][0]


def test_a_forced_comparison_can_fail(builds):
    builds.add_pair([launch()], [launch(ms=2, device=Device("Other GPU"))])
    assert builds.compare("--force", status=1)["verdict"] == "regressed"


def test_an_upgrade_of_the_profiler_is_judged_by_cycles(builds):
    builds.add("old", [launch(ghz=1)])
    builds.add("new", [launch(ms=0.8, ghz=1.25)], tool_version="2026.1.0.0")
    comparison = builds.compare(sides=("new", "old"))
    assert comparison["verdict"] == "unchanged"
    assert "boost" in comparison["notes"][0]


def test_a_missing_rank_is_noticed(builds):
    for run, ranks in {"old": [0, 1, 2], "new": [0, 2]}.items():
        for rank in ranks:
            builds.add(run, [launch()], "--rank", rank)
    assert builds.compare(status=3)["obstacles"] == [{"kind": "ranks", "reason": "run new is missing rank 1"}]
    assert builds.compare("--allow", "ranks")["verdict"] == "unchanged"


def test_sides(builds):
    builds.add("a", [launch()], "--commit", "abcd1234ef", "--branch", "main", "--tag", "release=1.0")
    builds.add("b", [launch()], "--commit", "abcd1234ef", "--branch", "main", "--tag", "release=1.0")
    builds.add("c", [launch()], "--commit", "abcd9999ef", "--branch", "main")
    builds.add("main2", [launch()], "--branch", "a")

    def runs(side, other="main2"):
        return builds.compare(sides=(side, other))["baseline"]["runs"]

    assert runs("a") == runs("run:a") == runs("1") == ["a"]
    assert runs("abcd1234ef") == runs("abcd1") == runs("commit:abcd1234ef00") == ["a", "b"]
    assert runs("release=1.0") == runs("tag:release=1.0") == runs("1.0") == ["a", "b"]
    assert runs("main") == runs("branch:main") == ["c"]
    assert runs("latest", "a") == runs("branch:a", "b") == ["main2"]
    assert runs("main", "c") == ["a", "b"]
    assert runs("abcd1", "b") == runs("a", "a") == ["a"]

    assert "give more" in builds.cli("compare", "abcd", "c", status=2).stderr
    assert "did you mean main" in builds.cli("compare", "mian", "c", status=2).stderr
    assert "has no runs" in builds.cli("compare", "commit:0123abc", "c", status=3).stdout


def test_any_metric_can_be_gated_with_its_direction(builds):
    def measured(registers, hit_rate, spills):
        names = (
            "launch__registers_per_thread",
            "lts__t_sector_hit_rate.pct",
            "sass__inst_executed_local_loads",
        )
        return [launch(metrics=dict(zip(names, (registers, hit_rate, spills), strict=True)))]

    builds.add_pair(measured(128, 80.0, 0), measured(129, 60.0, 500))
    assert builds.compare()["verdict"] == "unchanged"
    assert (
        only_kernel(builds.compare("--metric", "launch__registers_per_thread", status=1))["candidate"] == 129
    )
    assert only_kernel(builds.compare("--metric", "lts__t_sector_hit_rate.pct", status=1))["change"] == -0.25
    assert builds.compare("--metric", "lts__t_sector_hit_rate.pct:lower")["verdict"] == "improved"

    both = only_kernel(
        builds.compare("--metric", "duration", "--metric", "sass__inst_executed_local_loads", status=1)
    )
    assert [gate["verdict"] for gate in both["gates"]] == ["regressed", "unchanged"]
    assert both["change"] is None and "from zero" in reasons(both)

    misspelt = builds.cli("compare", "old", "new", "--metric", "launch__register_per_thread", status=2)
    assert "launch__registers_per_thread" in misspelt.stderr


def test_the_rounding_of_csv_is_allowed_for(builds):
    def add(run, unit, duration):
        columns = "ID", "Kernel Name", "Section Name", "Metric Name", "Metric Unit", "Metric Value"
        row = "0", "k(float *)", "GPU Speed Of Light Throughput", "Duration", unit, duration
        path = builds.cli.folder / f"{run}.csv"
        path.write_text("".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in (columns, row)))
        builds.cli("ingest", path)

    builds.add("exact", [launch(ms=1.0)])
    add("coarse", "ms", "1.03")
    add("fine", "us", "1,032.10")
    add("old", "s", "0.01")
    add("new", "s", "0.02")
    assert "rounding" in reasons(
        only_kernel(builds.compare("--threshold", "2.9%", sides=("exact", "coarse")))
    )
    assert only_kernel(builds.compare(sides=("exact", "fine"), status=1))["match"].startswith("same name")
    assert only_kernel(builds.compare())["verdict"] == "unchanged"


def test_a_branchs_only_run_is_not_its_own_baseline(builds):
    builds.add("j1", [launch()], "--branch", "main", "--commit", "abcd1234")
    for sides in (("branch:main", "run:j1"), ("main", "main"), ("abcd1234", "latest")):
        (obstacle,) = builds.compare(sides=sides, status=3)["obstacles"]
        assert obstacle["kind"] == "empty" and "without the candidate has no runs" in obstacle["reason"]
    for name in ("j1", "abcd1234"):
        assert builds.compare(sides=(name, name))["notes"] == ["both sides are the same runs"]


REGISTERS = "launch__registers_per_thread"
TWO_GATES = ("--metric", "duration", "--metric", REGISTERS)


@pytest.mark.parametrize("sides", [("old", "new"), ("new", "old")])
def test_one_gate_does_not_stand_in_for_another(builds, sides):
    builds.add_pair([launch(metrics={REGISTERS: 32})], [launch(ms=NAN, metrics={REGISTERS: 32})])
    (obstacle,) = builds.compare(*TWO_GATES, sides=sides, status=3)["obstacles"]
    assert obstacle["kind"] == "empty" and "new has no launch with a measured duration" in obstacle["reason"]
    assert builds.compare(*TWO_GATES, "--allow", "empty", sides=sides)["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("old", "new", "verdict", "reason"),
    [
        ([10] * 2, [5] * 10, "regressed", "20 ms → 50 ms (+150%)"),
        ([5] * 10, [10] * 2, "improved", "50 ms → 20 ms (-60.0%)"),
        ([1] * 10, [0.9] * 6 + [10] * 4, "regressed", "as the mean"),
        ([1] * 10, [1] * 6 + [10] * 4, "regressed", "as the mean"),
        ([1] * 10, [1] * 9 + [10], "regressed", "one launch accounts for"),
        ([1] * 6 + [10] * 4, [1] * 10, "improved", "launches near 10 ms"),
        ([1] * 2, [1] * 20, "regressed", "launch count changed"),
        ([10] * 2, [50], "regressed", "launch count changed"),
        ([1] * 4, [1.2, 1.2, NAN, NAN], "regressed", "2 of 4 launches unmeasured"),
    ],
)
def test_a_verdict_does_not_contradict_the_total_time(builds, old, new, verdict, reason):
    builds.add_pair([launch(ms=ms) for ms in old], [launch(ms=ms) for ms in new])
    kernel = only_kernel(builds.compare(status=int(verdict == "regressed")))
    assert kernel["verdict"] == verdict
    assert reason in reasons(kernel)


@pytest.mark.parametrize(
    ("others", "verdict"),
    [
        ([launch("other", 0.0124)], "inconclusive"),
        ([launch("other", 0.0062, grid=(n, 1, 1)) for n in (3, 4)], "inconclusive"),
        ([launch("other", NAN)], "improved"),
        ([launch("fresh", NAN)], "improved"),
    ],
)
def test_doubt_outweighs_an_improvement(builds, others, verdict):
    builds.add_pair([launch(), launch("other", 0.011)], [launch(ms=0.5), *others])
    assert builds.compare()["verdict"] == verdict


def test_doubt_at_one_gate_outweighs_an_improvement_at_another(builds):
    builds.add_pair([launch(ms=0.011, metrics={REGISTERS: 64})], [launch(ms=0.0124, metrics={REGISTERS: 32})])
    assert builds.compare(*TWO_GATES)["verdict"] == "inconclusive"
