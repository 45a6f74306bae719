"""Unchanged means that all the GPU time was accounted for."""

import random

import pytest
from builds import add_trace, launch, only_kernel, reasons, verdicts

from synthetic import pytorch


def total(comparison, kind):
    (found,) = (it for it in comparison["totals"] if it["kind"] == kind)
    return found


def failing(comparison):
    return sorted(kernel["label"] for kernel in comparison["kernels"] if kernel["fails_gate"])


def grids(sizes, ms_of):
    return [launch(ms=ms_of(i), grid=(size, 1, 1)) for i, size in enumerate(sizes)]


@pytest.mark.parametrize(("ms", "verdict"), [(0.9, "regressed"), (0.101, "unchanged"), (0.05, "improved")])
def test_added_kernels_are_held_against_the_removed(builds, ms, verdict):
    builds.add_pair([launch("relu"), launch("tensor", 0.1)], [launch("relu"), launch("simt", ms)])
    comparison = builds.compare(status=int(verdict == "regressed"))
    assert comparison["verdict"] == total(comparison, "replaced")["verdict"] == verdict
    assert failing(comparison) == ["simt"] * (verdict == "regressed")


def test_the_summary_has_the_total_and_the_paired_share(builds):
    builds.add_pair([launch(), launch("old", 1)], [launch(), launch("new", 5)])
    comparison = builds.compare(status=1)
    assert comparison["summary"].endswith("GPU time 2 ms → 6 ms (+200%), 25% of it paired")
    assert comparison["gpu_time"]["paired_share"] == 0.25


@pytest.mark.parametrize("settings", ['mute = ["simt"]', '[[accept]]\nkernel = "simt"\nrun = "new"'])
def test_a_replacement_can_be_muted_or_accepted(builds, settings):
    builds.add_pair([launch(), launch("tensor", 0.1)], [launch(), launch("simt", 0.9)])
    builds.configure(settings)
    assert builds.compare()["verdict"] == "unchanged"


def test_a_kernel_that_takes_work_over_from_another_is_no_regression(builds):
    builds.add_pair([launch(ms=10), launch("scale", 1)], [launch(ms=5), launch("fused", 3)])
    assert total(builds.compare(), "replaced")["verdict"] == "unchanged"


def test_a_new_kernel_fails_an_application_but_not_a_suite(builds):
    builds.add_pair([launch()], [launch(), launch("extra", 0.03)])
    assert builds.compare()["verdict"] == "unchanged"
    add_trace(builds, "before", [("k", 1000)] * 4)
    add_trace(builds, "after", [("k", 1000), ("extra", 30)] * 4)
    assert failing(builds.compare(sides=("before", "after"), status=1)) == ["extra"]
    assert builds.compare(sides=("after", "before"))["verdict"] != "regressed"


@pytest.mark.parametrize(
    ("counts", "now", "verdict"),
    [
        ([2], 20, "regressed"),
        ([10], 11, "inconclusive"),
        ([10] * 8, 11, "regressed"),
        ([2, 2, 2], 20, "regressed"),
        ([20, 20, 20], 2, "improved"),
        ([5, 9, 7, 6, 10, 8, 5, 9, 6], 10, "unchanged"),
        ([5, 9, 7, 6], 70, "regressed"),
    ],
)
def test_a_launch_count_regresses_where_it_was_steady_or_grew_much(builds, counts, now, verdict):
    builds.add_series([[launch()] * count for count in [*counts, now]])
    sides = f"r{len(counts) - 1}", f"r{len(counts)}"
    comparison = builds.compare(sides=sides, status=int(verdict == "regressed"))
    assert comparison["verdict"] == only_kernel(comparison)["verdict"] == verdict


def test_a_few_more_launches_may_be_the_price_of_a_faster_run(builds):
    builds.add_series([[launch(ms=50), launch("sum", 0.1)]] * 3 + [[launch(ms=12), launch("sum", 0.1)] * 2])
    assert builds.compare(sides=("r2", "r3"))["verdict"] == "improved"


def test_a_history_of_optimizations_is_not_the_noise_of_a_total(builds):
    def run(i, ms, name="tensor"):
        return [launch(), launch(name, ms, {"launch__registers_per_thread": 30 + i})]

    builds.add_series([*(run(i, ms) for i, ms in enumerate([50, 30, 26, 12, 9, 7, 5])), run(7, 5.5, "simt")])
    assert failing(builds.compare(sides=("r6", "r7"), status=1)) == ["simt"]


def test_whole_microseconds_of_an_old_pytorch_are_rounded_values(builds):
    for run, us in {"old": 2, "new": 3, "slow": 4}.items():
        events = [
            event
            for i in range(1, 501)
            for event in pytorch.launch("k", i * 10_000, i * 10_000, us * 1000, i)
        ]
        builds.cli("ingest", pytorch.write_trace(builds.cli.folder / f"{run}.json", events))
    assert builds.compare()["verdict"] == "unchanged"
    assert builds.compare(sides=("old", "slow"), status=1)["verdict"] == "regressed"


def test_other_launch_filters_leave_only_the_time_per_launch(builds):
    builds.add_series([[launch()] * 10] * 3)
    builds.add("more", [launch()] * 20, command_line="ncu -c 20 ./app")
    builds.add("slower", [launch(ms=2)] * 2, command_line="ncu -c 2 ./app")
    more = builds.compare(sides=("r2", "more"))
    assert more["verdict"] == "unchanged" and "--launch-count 20" in more["notes"][0]
    assert builds.compare(sides=("r2", "slower"), status=1)["verdict"] == "regressed"


def test_launches_that_move_between_variants_change_nothing(builds):
    def run(first, second):
        return [launch(grid=(1, 1, 1))] * first + [launch(grid=(2, 1, 1))] * second

    builds.add_series([run(5, 5)] * 3 + [run(2, 8)])
    assert builds.compare(sides=("r2", "r3"))["verdict"] == "unchanged"


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        ([0.01, 0.02, 0.04, 0.55, 2.2], "regressed"),
        ([0.01, 0.03, 0.04, 0.5, 2], "regressed"),
        ([0.01, 0.02, 0.04, 0.5, 1.5], "improved"),
        ([2, 0.5, 0.04, 0.02, 0.01], "unchanged"),
    ],
)
def test_each_size_of_one_launch_shape_is_judged(builds, new, verdict):
    builds.add_pair([launch(ms=ms) for ms in (0.01, 0.02, 0.04, 0.5, 2)], [launch(ms=ms) for ms in new])
    assert builds.compare(status=int(verdict == "regressed"))["verdict"] == verdict


def test_the_long_end_of_a_range_of_sizes_is_judged(builds):
    sizes = [100 + 10 * i for i in range(100)]
    add_trace(builds, "old", [("attention", us) for us in sizes])
    add_trace(builds, "new", [("attention", us * (1.2 if us > 800 else 1)) for us in sizes])
    assert only_kernel(builds.compare(status=1))["statistic"].startswith("mean")


def test_a_slower_warm_up_is_no_regression(builds):
    add_trace(builds, "old", [("k", 300)] + [("k", 100)] * 50)
    add_trace(builds, "new", [("k", 900)] + [("k", 100)] * 50)
    assert builds.compare()["verdict"] == "unchanged"


@pytest.mark.parametrize("kind", ["range", "graph"])
def test_ranges_and_graphs_are_kept_apart(builds, kind):
    for name, times in {"old": (0.1, 0.9), "new": (0.2, 0.8)}.items():
        builds.add(name, [launch(kind, ms, kind=kind) for ms in times])
    assert failing(builds.compare(status=1)) == [f"{kind} [number 1]"]

    builds.add("named", [launch(kind, ms, kind=kind, nvtx=path) for path, ms in (("a", 0.1), ("b", 0.9))])
    builds.add("swapped", [launch(kind, ms, kind=kind, nvtx=path) for path, ms in (("b", 0.9), ("a", 0.2))])
    assert failing(builds.compare(sides=("named", "swapped"), status=1)) == [f"{kind} [a]"]


def test_an_inserted_graph_does_not_shift_the_others(builds):
    old, new = ([launch("graph", ms, kind="graph") for ms in times] for times in ((1, 3, 9), (0.5, 1, 3, 9)))
    builds.add_pair(old, new)
    assert [verdict for _, verdict in verdicts(builds.compare())] == ["added"] + ["unchanged"] * 3


def test_many_launches_earn_a_tighter_threshold(builds):
    for name, count, ms in (("a", 1, 0.002), ("b", 1, 0.0038), ("old", 500, 0.002), ("new", 500, 0.0038)):
        builds.add(name, [launch(ms=ms)] * count)
    assert builds.compare(sides=("a", "b"))["verdict"] == "inconclusive"
    assert only_kernel(builds.compare(status=1))["threshold"] == 0.05


def test_many_short_kernels_fail_together(builds):
    builds.add_pair(*([launch(f"k{i}", ms) for i in range(200)] for ms in (0.005, 0.0065)))
    comparison = builds.compare(status=1)
    assert {kernel["verdict"] for kernel in comparison["kernels"]} == {"inconclusive"}
    assert total(comparison, "run")["fails_gate"]


SWEEP = [16 * (i + 1) for i in range(20)]


@pytest.mark.parametrize("order", [SWEEP, SWEEP[::-1]], ids=["in order", "reversed"])
@pytest.mark.parametrize(("factor", "verdict"), [(1, "unchanged"), (2, "regressed")])
def test_a_new_tile_size_is_judged_by_its_time(builds, order, factor, verdict):
    halved = [launch(ms=factor * size / 100, grid=(size // 2, 1, 1)) for size in order]
    builds.add_pair(grids(SWEEP, lambda i: SWEEP[i] / 100), halved)
    comparison = builds.compare(status=int(factor > 1))
    assert {kernel["verdict"] for kernel in comparison["kernels"]} == {comparison["verdict"]} == {verdict}


def test_grids_that_vary_are_judged_as_a_group(builds):
    for seed, (name, factor) in enumerate({"old": 1, "same": 1, "new": 1.3}.items()):
        builds.add(name, grids(random.Random(seed).sample(range(1, 10_000), 30), lambda _, f=factor: f))
    assert builds.compare(sides=("old", "same"))["verdict"] == "unchanged"
    assert total(builds.compare(status=1), "variants")["change"] == pytest.approx(0.3)


@pytest.mark.parametrize("slowed", [None, 400])
def test_an_inserted_inductor_kernel_does_not_shift_the_others(builds, slowed):
    rng = random.Random(1)
    kernels = [
        (rng.choice(["add", "mul", "relu"]), rng.choice([64, 128]), 10 ** rng.uniform(-1.5, 0))
        for _ in range(500)
    ]

    def run(specs):
        return [
            launch(f"triton_poi_fused_{op}_{i}", ms, grid=(grid, 1, 1))
            for i, (op, grid, ms) in enumerate(specs)
        ]

    new = [(op, grid, ms * (2 if i == slowed else 1)) for i, (op, grid, ms) in enumerate(kernels)]
    builds.add_pair(run(kernels), run([*new[:100], ("add", 64, 0.2), *new[100:]]))
    comparison = builds.compare(status=int(slowed is not None))
    changed = [
        (k["name"].rpartition("_")[2], k["verdict"])
        for k in comparison["kernels"]
        if k["verdict"] != "unchanged"
    ]
    assert changed == [("401", "regressed")] * (slowed is not None) + [("100", "added")]


def test_a_kernel_that_starts_early_is_judged_by_what_it_adds(builds):
    def step(lead, duration):
        return [("first", 100), ("second", duration, {"lead_us": lead})] * 20

    add_trace(builds, "old", step(0, 20))
    add_trace(builds, "new", step(40, 55))
    add_trace(builds, "slower", step(40, 90))
    second = builds.compare()["kernels"][0]
    assert second["verdict"] == "improved" and "overlaps" in reasons(second)
    assert failing(builds.compare(sides=("old", "slower"), status=1)) == ["second"]


def test_a_long_trace_is_judged_from_its_summary_as_from_its_launches(builds):
    for seed, name in enumerate(("old", "new")):
        rng = random.Random(seed)
        add_trace(
            builds, name, [(f"k{i % 3}", rng.uniform(10, 12) * (1 + seed * (i % 3))) for i in range(1200)]
        )
    summarized = builds.compare(status=1)
    assert failing(summarized) == ["k1", "k2"]
    assert summarized == builds.compare("--group-by-nvtx", status=1)
    assert builds.cli.json("history", "k1") == builds.cli.json("history", "k1", "--group-by-nvtx")
    assert builds.cli.column("SELECT count(*) FROM _launch_groups") == [6]


def test_step_time_and_idle_share_are_gated_and_followed(builds):
    for i, gap in enumerate([10] * 4 + [100] * 3):
        add_trace(builds, f"r{i}", [("k", 100)] * 8, gap_us=gap + i / 100, steps=True)
    assert builds.compare(sides=("r3", "r4"))["verdict"] == "unchanged"
    for metric in ("step_time", "idle_share"):
        assert (
            only_kernel(builds.compare("--metric", metric, sides=("r3", "r4"), status=1))["metric"] == metric
        )
        assert builds.compare("--metric", metric, sides=("r2", "r3"))["verdict"] == "unchanged"
        (series,) = builds.cli.json("history", "--metric", metric)["series"]
        assert [change["run"] for change in series["changes"]] == ["r4"]

    builds.add_pair([launch()], [launch()])
    (obstacle,) = builds.compare("--metric", "duration", "--metric", "step_time", status=3)["obstacles"]
    assert "no trace with steps" in obstacle["reason"]


def add_shards(builds, branch, shards):
    for number, launches in enumerate(shards):
        builds.add(f"{branch}-{number}", launches, "--branch", branch, "--commit", f"{branch}-commit")


@pytest.mark.parametrize("helpers", [0, 3])
def test_shards_of_one_commit_are_not_taken_for_repeats(builds, helpers):
    shared = [launch(f"helper{i}", 0.01) for i in range(helpers)]
    others = [[launch("j", 1), *shared], [launch("q", 2), *shared]]
    add_shards(builds, "main", [[launch("old", 0.1), launch("z", 0.05), *shared], *others])
    add_shards(builds, "pr", [[launch("new", 9), launch("z", 0.05), *shared], *others])
    comparison = builds.compare(sides=("branch:main", "branch:pr"), status=1)
    assert failing(comparison) == ["new"]
    assert comparison["summary"].startswith("1 total regressed, ")
    if not helpers:
        assert comparison["gpu_time"]["baseline_ns"] == pytest.approx(3.15e6)
        assert comparison["gpu_time"]["candidate_ns"] == pytest.approx(12.05e6)


def test_repeats_and_shards_together(builds):
    add_shards(builds, "main", [[launch("a", 1)], [launch("b", 2)]])
    add_shards(builds, "pr", [[launch("a", 1)], [launch("b", 2)], [launch("a", 1.001)], [launch("a", 0.999)]])
    comparison = builds.compare(sides=("branch:main", "branch:pr"))
    assert comparison["verdict"] == "unchanged"
    assert comparison["gpu_time"]["candidate_ns"] == pytest.approx(3e6)


def test_a_candidate_that_did_not_measure_much_of_the_time_cannot_be_compared(builds):
    builds.add_pair([launch(), launch("other")], [launch(), launch("other", -1)])
    comparison = builds.compare(status=3)
    assert "50.0% of the baseline's time" in comparison["obstacles"][0]["reason"]
    assert comparison["fails_gate"] and comparison["gpu_time"]["change"] == 0


def test_time_that_the_candidate_did_not_measure_is_in_doubt(builds):
    builds.add_pair([launch(), launch("big", 9)], [launch(), launch("renamed", float("nan"))])
    comparison = builds.compare()
    assert comparison["verdict"] == "inconclusive"
    assert comparison["gpu_time"]["doubtful_share"] == pytest.approx(0.9)
    assert "without 1 unmeasured kernel" in comparison["summary"]


def test_a_suite_has_not_improved_if_a_new_kernel_takes_more_than_it_saves(builds):
    builds.add_pair([launch(ms=1)], [launch(ms=0.5), launch("epilogue", 5)])
    assert builds.compare()["verdict"] == "inconclusive"


def test_launches_count_in_the_variant_that_they_moved_to(builds):
    builds.add_pair(
        grids([8] * 10, lambda _: 0.1), grids([8] * 5 + [16] * 5, lambda i: 0.1 if i < 5 else 0.9)
    )
    assert total(builds.compare(status=1), "variants")["verdict"] == "regressed"


def test_a_suite_that_lost_most_of_its_time_is_told_so(builds):
    builds.add_pair([launch(), launch("big", 9)], [launch()])
    assert "in kernels that the candidate lacks" in builds.cli("compare", "old", "new").stdout


def test_a_median_that_falls_into_the_other_size_is_no_regression(builds):
    add_trace(builds, "old", [("k", 100)] * 101 + [("k", 900)] * 99)
    add_trace(builds, "new", [("k", 100)] * 99 + [("k", 900)] * 101)
    assert builds.compare()["verdict"] == "unchanged"


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (1.6, 1)])
@pytest.mark.parametrize("seed", range(4))
def test_launches_that_scatter_at_random_raise_the_assumed_threshold(builds, seed, factor, status):
    rng = random.Random(seed)
    add_trace(builds, "old", [("k", 100 * rng.lognormvariate(0, 0.2)) for _ in range(40)])
    add_trace(builds, "new", [("k", 100 * factor * rng.lognormvariate(0, 0.2)) for _ in range(40)])
    assert (builds.compare(status=status)["verdict"] == "regressed") == (factor > 1)


def test_inputs_of_many_sizes_do_not_raise_it(builds):
    add_trace(builds, "old", [("k", 100 + 5 * i) for i in range(40)])
    add_trace(builds, "new", [("k", 1.08 * (100 + 5 * i)) for i in range(40)])
    assert builds.compare(status=1)["verdict"] == "regressed"


def test_a_faster_run_does_not_excuse_slower_launches(builds):
    builds.add_pair([launch(ms=0.1), launch("other", 10)], [launch(), launch(), launch("other", 5)])
    assert failing(builds.compare(status=1)) == ["k"]
