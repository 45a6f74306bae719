"""profdb.toml."""

import pytest
from builds import launch, noisy, only_kernel, reasons
from harness import ROOT


@pytest.fixture
def slower(builds):
    """`gemm` is 10% slower and has one register more; `warmup_1` takes twice as long."""

    def run(gemm, registers, warmup):
        return [launch("gemm", gemm, {"launch__registers_per_thread": registers}), launch("warmup_1", warmup)]

    builds.add("old", run(1, 64, 1))
    builds.add("new", run(1.1, 65, 2), "--commit", "4f2a9c1d00")
    return builds


MUTE = 'mute = ["warmup_*"]\n'
ACCEPT = MUTE + '[[accept]]\nkernel = "gemm"\n'


@pytest.mark.parametrize(
    ("text", "failing"),
    [
        ("", ["warmup_1", "gemm"]),
        ('threshold = "20%"', ["warmup_1"]),
        (MUTE, ["gemm"]),
        ('threshold = "200%"\n[[kernel]]\nname = "gemm"\nthreshold = "5 %"', ["gemm"]),
        ('[[gate]]\nmetric = "duration"\nmin_difference = "0.5ms"', ["warmup_1"]),
        ('[[gate]]\nmetric = "launch__registers_per_thread"', ["gemm"]),
        ('[[gate]]\nmetric = "launch__registers_per_thread"\nmin_difference = 8', []),
        ('[[gate]]\nmetric = "launch__registers_per_thread"\nbetter = "higher"', []),
        (
            'fail_on = ["inconclusive"]\n[[gate]]\nmetric = "launch__registers_per_thread"',
            ["gemm", "warmup_1"],
        ),
        ('threshold = "3%"\n[[gate]]\nmetric = "launch__registers_per_thread"', ["gemm"]),
        ('[[gate]]\nmetric = "launch__registers_per_thread"\nthreshold = "3%"', []),
        (ACCEPT + 'up_to = "15%"', []),
        (ACCEPT + 'up_to = "5%"', ["gemm"]),
        (ACCEPT + 'commit = "4f2a9c1"', []),
        (ACCEPT + 'commit = "0000000"', ["gemm"]),
        (ACCEPT + 'run = "new"', []),
        (ACCEPT + 'run = "new"\nmetric = "dram__bytes_read.sum"', ["gemm"]),
        ("\ufeff# saved on Windows\r\n" + MUTE.replace("\n", "\r\n"), ["gemm"]),
    ],
)
def test_what_fails_the_gate(slower, text, failing):
    slower.configure(text)
    kernels = slower.compare(status=int(bool(failing)))["kernels"]
    assert [kernel["name"] for kernel in kernels if kernel["fails_gate"]] == failing


def test_muted_and_accepted_regressions_are_still_shown(slower):
    slower.configure(ACCEPT + 'up_to = "15%"\nreason = "more precise sums"')
    comparison = slower.compare()
    assert [(k["verdict"], k["excuse"]) for k in comparison["kernels"]] == [
        ("regressed", "muted"),
        ("regressed", "accepted"),
    ]
    assert "more precise sums" in reasons(comparison["kernels"][1])
    assert comparison["verdict"] == "unchanged"


def test_the_threshold_option_wins_over_a_kernels_own(slower):
    slower.configure(MUTE + '[[kernel]]\nname = "gemm"\nthreshold = "20%"')
    assert not slower.compare()["fails_gate"]
    assert slower.compare("--threshold", "1%", status=1)["fails_gate"]
    assert not slower.compare("--threshold", "3%", "--metric", "launch__registers_per_thread")["fails_gate"]


def test_options_override_the_file(slower):
    (slower.cli.folder / "lax.toml").write_text('[[gate]]\nmetric = "duration"\nthreshold = "500%"')
    assert not slower.compare("--config", "lax.toml")["fails_gate"]
    assert slower.compare("--config", "lax.toml", "--threshold", "50%", status=1)["fails_gate"]
    assert "5%" in slower.cli("compare", "old", "new", "--threshold", "0.05", status=2).stderr
    assert "absent.toml" in slower.cli("compare", "old", "new", "--config", "absent.toml", status=2).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\ntreshold = "5%"', "profdb.toml:2: unknown key 'treshold'; did you mean threshold?"),
        ('[[gate]]\nmetric = "duration"\nxyz = 1', "profdb.toml:3: unknown key 'xyz'"),
        ("[colours]", "unknown key 'colours'"),
        ("threshold = 0.05", "a percentage in quotes"),
        ('threshold = "-5%"', "a percentage in quotes"),
        ('threshold = "2,5%"', "a percentage in quotes"),
        ('false_alarm_rate = "0%"', "false_alarm_rate must be above"),
        ('mute = "gemm"', "a list in brackets"),
        ("mute = [1]", "kernel names in quotes"),
        ('allow = ["anything"]', "any of empty"),
        ('fail_on = ["cannot_compare"]', "fail_on takes"),
        ('group_by_nvtx = "yes"', "true or false"),
        ('[gate]\nmetric = "duration"', "[[gate]]"),
        ('[[gate]]\nmetric = "duration"\nmin_difference = 5', "a time in quotes"),
        ('[[gate]]\nmetric = "duration"\nbetter = "up"', '"lower" or "higher"'),
        ('[[alias]]\nold = "a"', "'new' is missing"),
        ('[[accept]]\nkernel = "gemm"', "mute the kernel"),
        ("threshold = 5%", "profdb.toml:1: not valid TOML"),
    ],
)
def test_a_mistake_names_its_line_and_cause(cli, builds, text, message):
    builds.configure(text)
    assert message in cli("compare", "old", "new", status=2).stderr


def test_the_example_in_the_manual(slower):
    manual = (ROOT / "docs/comparing.md").read_text()
    slower.configure(manual.split("```toml\n")[1].split("```")[0])
    assert [kernel["excuse"] for kernel in slower.compare()["kernels"]] == ["muted", "accepted"]


@pytest.mark.parametrize("earlier", [1, 12])
def test_an_acceptance_excuses_one_step_and_widens_no_threshold(builds, earlier):
    builds.configure('[[accept]]\nkernel = "k"\nup_to = "10%"')
    builds.add_series([*noisy(earlier), *(1.08**step for step in range(1, 5))])
    for run in range(earlier, earlier + 4):
        kernel = only_kernel(builds.compare(sides=(f"r{run - 1}", f"r{run}"), status=int(run > earlier)))
        assert kernel["threshold"] < 0.031
    assert f"of its size from run r{earlier}" in reasons(kernel)
