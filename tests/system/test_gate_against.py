"""`profdb gate --against`, which measures the baseline's build too."""

import json
import shlex

import profdb
import pytest
import stand_in
from builds import launch, reasons
from gating import STAND_IN, add_history, commit_file, gate, git, obstacles, outside_ci, stored  # noqa: F401
from harness import Profdb

PR = ("--branch", "feature", "--commit", "feed001")


def against(*times):
    """The stand-in counts the calls of both builds, so the baseline's are the odd ones."""
    return "--against", f"{shlex.join(map(str, STAND_IN))} -o {{}} {' '.join(map(str, times))}"


def test_it_needs_no_history_and_takes_the_builds_in_turn(cli):
    assert gate(cli, [1], *PR, *against(1))["runs"] == 1
    result = gate(cli, [1.1], *PR, *against(1), status=1)
    assert len(result["baseline"]["runs"]) == len(result["candidate"]["runs"]) == result["runs"] == 5
    calls = (cli.folder / "calls.log").read_text().splitlines()
    assert ["-against-" in call for call in calls] == [True, False] * 5
    assert result["kernels"][0]["threshold_source"] == "repeats" and result["notes"] == []
    assert stored(cli, result) == ("feed001", "feature", "failed")
    assert not list(cli.folder.glob(".profdb-*"))


def test_a_slow_runner_cannot_fail_it_and_its_runs_join_no_history(builds):
    add_history(builds)
    assert gate(builds.cli, [1.5], *PR, *against(1.5))["verdict"] == "unchanged"
    assert gate(builds.cli, [1], *PR)["baseline"]["runs"] == ["r11"]
    runs = [point["run"] for point in builds.cli.json("history", "k", "--branch", "*")["series"][0]["points"]]
    assert not any("against" in run for run in runs)


def test_a_gain_of_one_kernel_does_not_hide_the_loss_of_another(cli, monkeypatch):
    monkeypatch.chdir(cli.folder)
    calls = iter(range(1, 99))

    def build(k, m):
        def profile(output):
            wobble = 1 + next(calls) % 3 / 1000
            stand_in.write_report(
                f"{output}.ncu-rep", [launch("k", k * wobble), launch("m", m)], time=next(calls)
            )

        return profile

    result = profdb.open(cli.db).gate(build(1.05, 0.3), against=build(1, 1))
    assert [(kernel.name, kernel.verdict) for kernel in result.kernels] == [
        ("k", "regressed"),
        ("m", "improved"),
    ]


def test_a_baseline_that_cannot_be_measured_never_passes(cli):
    assert "baseline's build" in obstacles(gate(cli, [1], *PR, "--against", "exit 4", status=3))["command"]
    assert "takes no --baseline" in cli("gate", *against(1), "--baseline=main", "--", "true", status=2).stderr


def test_a_slower_machine_is_told_of_it(builds):
    add_history(builds)

    def gate_with(*times):
        stand_in.write_report(builds.cli.folder / "next.ncu-rep", list(map(launch, "kmn", times)))
        command = ("--format=json", "--", "cp", "next.ncu-rep", "{}.ncu-rep")
        return "\n".join(json.loads(builds.cli("gate", *PR, *command, status=1).stdout)["notes"])

    assert "--against" in gate_with(1.2, 1.15, 1.3)
    assert "--against" not in gate_with(1.2, 1, 1)


@pytest.mark.parametrize("name", ["feature%2Fx", "it's $HOME"])
def test_any_working_folder_will_do(tmp_path, name):
    (tmp_path / name).mkdir()
    cli = Profdb(tmp_path / name)
    assert gate(cli, [1], *PR, *against(1), "--keep", "kept")["verdict"] == "unchanged"
    assert "%" not in (cli.folder / "calls.log").read_text()  # ncu would take it for a macro
    assert len(list(cli.folder.glob("kept/*/profile.ncu-rep"))) == 2


def test_an_acceptance_that_the_merge_base_has_is_spent(cli):
    git(cli.folder, "init", "--quiet", "--initial-branch=main")
    commit_file(cli.folder, "kernel.cu", "first")
    git(cli.folder, "switch", "--quiet", "-c", "slower")
    commit_file(cli.folder, "profdb.toml", '[[accept]]\nkernel = "k"\nup_to = "10%"')
    assert gate(cli, [1.08], *against(1))["kernels"][0]["excuse"] == "accepted"

    git(cli.folder, "branch", "--force", "main")
    commit_file(cli.folder, "kernel.cu", "slower again")
    assert "is spent" in reasons(gate(cli, [1.08], *against(1), status=1)["kernels"][0])
