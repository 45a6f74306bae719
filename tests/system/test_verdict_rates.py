"""How often the gate is wrong, in a seeded replay. bench/verdicts.py measures the same on real histories."""

import pytest
from gating import outside_ci  # noqa: F401
from harness import is_sanitized

from synthetic.replay import Replay, Setup, rough_history

pytestmark = pytest.mark.skipif(is_sanitized(), reason="the rates are the same, and take minutes")


def replay(folder, trials, **setup):
    found = Replay(folder, Setup(**setup))
    for seed in range(trials):
        found.shuffled(rough_history(30, 25, seed), seed)
    return found.tally


def test_against_a_history(tmp_path):
    tally = replay(tmp_path, 150)
    assert min(tally.builds.values()) > 140
    most = {"unchanged": 1, "unchanged after steps": 2, "5% slower": 4, "20% slower": 1, "a gain undone": 6}
    assert {kind: count for kind, count in tally.wrong.items() if count > most[kind]} == {}
    assert tally.runs["unchanged"] / tally.builds["unchanged"] < 2.5


def test_against_the_baselines_build(tmp_path):
    tally = replay(tmp_path, 60, against=True)
    assert tally.wrong["unchanged"] <= 1 and tally.wrong["20% slower"] <= 7
