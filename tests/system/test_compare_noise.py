"""What earlier runs teach about noise, and the doubt that is left."""

import random

import pytest
from builds import launch, noisy, only_kernel, reasons

KERNELS = 10
REGISTERS = "launch__registers_per_thread"
SHIFTS = [1.01, 0.99, 1, 1.02, 0.985, 1.005, 0.98, 1.015, 0.995, 1, 1.012, 0.988]


def suite(seed, shift=1, **factors):
    rng = random.Random(seed)
    return [launch(f"k{i}", shift * rng.gauss(1, 0.002) * factors.get(f"k{i}", 1)) for i in range(KERNELS)]


def judge(builds, *runs, status=0):
    """The runs are a new commit's, and the last run before the first call is the baseline."""
    builds.baseline = getattr(builds, "baseline", f"r{builds.count - 1}")
    commit = f"c0de{builds.count:04}"
    builds.add_series(runs, "--commit", commit, "--branch", "candidate")
    return builds.compare(sides=(builds.baseline, commit), status=status)


def failing(comparison):
    return [kernel["name"] for kernel in comparison["kernels"] if kernel["fails_gate"]]


def test_kernels_that_move_together_need_no_more_than_their_history_shows(builds):
    builds.add_series([suite(i, shift) for i, shift in enumerate([*SHIFTS, 1])])
    assert judge(builds, suite(20, 1.027))["in_doubt"]
    assert len(failing(judge(builds, suite(22, 1.1), status=1))) == KERNELS
    assert len(failing(judge(builds, *(suite(i, 1.04) for i in (23, 24, 25)), status=1))) == KERNELS


def test_one_compare_of_quiet_runs_catches_small_changes(builds):
    builds.add_series([suite(i) for i in range(12)])
    assert failing(judge(builds, suite(20, k3=1.04), status=1)) == ["k3"]
    assert len(failing(judge(builds, suite(21, 1.03), status=1))) == KERNELS


SPIKES = {2: {"k1": 1.1}, 7: {"k2": 1.1}, 9: {"k5": 1.11}}


def test_spikes_of_other_kernels_make_one_slow_run_doubtful(builds):
    builds.add_series([suite(i, **SPIKES.get(i, {})) for i in range(13)])
    once = judge(builds, suite(20, k0=1.1))
    assert (once["verdict"], once["in_doubt"]) == ("inconclusive", True)
    assert "up to 1 of 14 builds" in once["notes"][0]
    passing = judge(builds, suite(21, k0=1.1), suite(22))
    assert (passing["verdict"], passing["in_doubt"]) == ("unchanged", False)
    lasting = judge(builds, *(suite(i, k0=1.03) for i in (23, 24, 25)), status=1)
    assert (failing(lasting), lasting["in_doubt"], lasting["notes"]) == (["k0"], False, [])


def test_they_do_not_count_against_new_code(builds):
    def run(seed, ms=1.0, registers=32):
        return [*suite(seed, **SPIKES.get(seed, {})), launch("rebuilt", ms, {REGISTERS: registers})]

    builds.add_series([run(i) for i in range(13)])
    assert failing(judge(builds, run(20, 1.04, 40), status=1)) == ["rebuilt"]


def test_a_large_slowdown_fails_even_unproven(builds):
    builds.add_series([suite(i, k0=3 if i in (4, 9) else 1) for i in range(13)])
    comparison = judge(builds, suite(20, k0=2), status=1)
    assert comparison["in_doubt"] and "even unproven" in reasons(comparison["kernels"][0])


def two_modes(slow_runs, count):
    return [ms * (1.08 if i in slow_runs else 1) for i, ms in enumerate(noisy(count))]


def test_a_second_mode_is_noise_until_too_many_runs_are_in_it(builds):
    builds.add_series(two_modes({2, 7, 8, 9, 15}, 21))
    once = judge(builds, 1.08)
    assert once["in_doubt"] and "often as slow" in reasons(only_kernel(once))
    assert not judge(builds, 1.08, 1, 1.081)["in_doubt"]
    assert judge(builds, *noisy(5, 1.09), status=1)["verdict"] == "regressed"


def test_a_baseline_in_the_slow_mode_hides_nothing(builds):
    builds.add_series(two_modes({2, 5, 7, 8, 15, 20}, 21))
    assert judge(builds, 1)["verdict"] == "unchanged"
    assert only_kernel(judge(builds, 1.2, status=1))["net_change"] == pytest.approx(0.2, abs=0.003)


@pytest.mark.parametrize("age", [1, 2, 3, 8, 17])
def test_steps_of_any_age_are_levels_and_no_noise(builds, age):
    steps = {"k0": 1.25, "k1": 0.8}
    builds.add_series([suite(i, **(steps if i >= 20 - age else {})) for i in range(20)])
    assert judge(builds, suite(30, **steps))["verdict"] == "unchanged"
    assert failing(judge(builds, suite(31, k0=1.25), status=1)) == ["k1"]
    assert failing(judge(builds, suite(32, k2=1.04, **steps), status=1)) == ["k2"]


def test_one_fast_baseline_is_no_step_where_runs_are_often_far_off(builds):
    builds.add_series([suite(i, **SPIKES.get(i, {})) for i in range(12)] + [suite(12, k0=0.9)])
    assert judge(builds, *map(suite, range(20, 25)))["verdict"] == "unchanged"


def test_a_few_runs_of_a_slower_kernel_are_not_its_noise(builds):
    builds.add_series([50, 30, 26, 12, 9])
    assert judge(builds, 9.5, status=1)["verdict"] == "regressed"


def drifting(steps, flat=10, stopped=0, noise=0.001):
    levels = [1] * flat + [1.005 ** (i + 1) for i in range(steps)] + [1.005**steps] * stopped
    return [level * ms for level, ms in zip(levels, noisy(len(levels), noise=noise), strict=True)]


@pytest.mark.parametrize(
    ("series", "status"),
    [
        (drifting(3), 0),
        (drifting(6), 1),
        (drifting(6, noise=0), 1),
        (drifting(25, flat=0), 1),
        (drifting(12, noise=0.004), 1),
        (drifting(6, stopped=10), 0),
        (noisy(10) + noisy(6, 1.025, seed=2), 0),
        (noisy(10, 1.2) + noisy(6, seed=2), 0),
    ],
)
def test_drift_fails_once_it_adds_up(builds, series, status):
    builds.add_series(series[:-1])
    kernel = only_kernel(judge(builds, series[-1], status=status))
    assert not status or kernel["net_change"] > kernel["threshold"] > kernel["change"]


def test_drift_starts_anew_at_an_accepted_run(builds):
    builds.add_series(drifting(8))
    assert "from its usual level" in reasons(only_kernel(builds.compare(sides=("r16", "r17"), status=1)))
    builds.configure('[[accept]]\nkernel = "k"\nrun = "r15"')
    assert builds.compare(sides=("r16", "r17"))["verdict"] == "unchanged"


def test_all_kernels_can_drift_together(builds):
    builds.add_series([suite(i, shift) for i, shift in enumerate(drifting(8))])
    assert builds.compare(sides=("r16", "r17"), status=1)["verdict"] == "regressed"


def test_without_a_history_the_floors_apply_and_it_says_so(builds):
    builds.add_pair([launch()], [launch(ms=1.04)])
    comparison = builds.compare(status=1)
    assert comparison["in_doubt"] and "assumed" in reasons(only_kernel(comparison))
    assert "too few runs" in comparison["notes"][0]


def noisy_suite(seed, *more):
    rng = random.Random(seed)
    return [*(launch(f"k{i}", rng.gauss(1, 0.02)) for i in range(20)), *more]


@pytest.mark.parametrize(("ms", "verdict"), [(1.05, "inconclusive"), (1.3, "regressed")])
def test_a_new_kernel_is_assumed_to_be_as_noisy_as_the_others(builds, ms, verdict):
    builds.add_series([*map(noisy_suite, range(8)), noisy_suite(8, launch("new"))])
    comparison = judge(builds, noisy_suite(9, launch("new", ms)), status=int(verdict == "regressed"))
    (new,) = (kernel for kernel in comparison["kernels"] if kernel["name"] == "new")
    assert new["verdict"] == verdict and "the other kernels' noise" in reasons(new)


def test_a_short_slope_within_the_other_kernels_noise_is_no_drift(builds):
    *earlier, last = (noisy_suite(i, launch("lucky", 1 + 0.01 * i)) for i in range(6))
    builds.add_series(earlier)
    assert not failing(judge(builds, last))


def test_jobs_with_other_tags_are_not_the_baselines_history(builds):
    for ms in noisy(10):
        builds.add_series([2 * ms], "--branch", "main", "--tag", "cuda=12")
        builds.add_series([ms], "--branch", "main", "--tag", "cuda=13")
    assert "9 earlier runs" in reasons(only_kernel(judge(builds, 1.04, status=1)))


def test_many_repeats_outvote_a_lucky_run(builds):
    builds.add_series(noisy(40), "--commit", "aaaa1111")
    builds.add_series([*noisy(39, 1.03, seed=2), 0.9], "--commit", "bbbb2222")
    assert not builds.compare(sides=("aaaa1111", "bbbb2222"), status=1)["in_doubt"]


@pytest.mark.parametrize(("slow", "since"), [(8, 8), (8, 4), (4, 2)])
def test_a_slowdown_that_was_mended_is_no_noise(builds, slow, since):
    builds.add_series(noisy(8) + noisy(slow, 2, seed=2) + noisy(since, seed=3))
    assert judge(builds, 1)["verdict"] == "unchanged"
    assert only_kernel(judge(builds, 2, status=1))["threshold"] < 0.03


@pytest.mark.parametrize(("gain", "runs"), [(0.97, 20), (0.9, 10)])
def test_a_series_of_gains_hides_no_slowdown(builds, gain, runs):
    builds.add_series([ms * gain**i for i, ms in enumerate(noisy(runs))])
    assert judge(builds, 1.1 * gain ** (runs - 1), status=1)["verdict"] == "regressed"


def test_one_fast_run_does_not_excuse_a_large_slowdown_of_the_others(builds):
    builds.add_series(noisy(10))
    assert "but not all" in reasons(only_kernel(judge(builds, *noisy(4, 2), 1, status=1)))
