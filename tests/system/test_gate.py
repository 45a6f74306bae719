"""`profdb gate`, with a stand-in for the profiler."""

import json
import signal
import sys
from xml.etree import ElementTree

import profdb
import pytest
import stand_in
from builds import launch, reasons
from gating import STAND_IN, add_history, gate, obstacles, outside_ci, stored  # noqa: F401

from synthetic import write_report

PR = ("--branch", "feature", "--commit", "feed001")


@pytest.fixture
def main(builds):
    add_history(builds)
    return builds.cli


def on_main(commit):
    return "--branch", "main", "--commit", commit


def litter(cli):
    return list(cli.folder.glob(".profdb-*"))


def test_an_unchanged_build_passes_after_one_run(main):
    result = gate(main, [1], *PR, "--tag", "job=7")
    assert (result["verdict"], result["runs"], result["baseline"]["runs"]) == ("unchanged", 1, ["r11"])
    assert set(result) == {*main.json("compare", "main", "feature"), "runs"}
    assert stored(main, result) == ("feed001", "feature", "passed")
    assert main.json("compare", "main", "job=7")["candidate"]["runs"] == result["candidate"]["runs"]
    assert not litter(main)


def test_a_slowdown_is_measured_again_before_it_fails(main):
    result = gate(main, [1.1], *PR, status=1)
    assert result["verdict"] == "regressed"
    assert 2 <= result["runs"] == len(result["candidate"]["runs"]) <= 5
    assert stored(main, result) == ("feed001", "feature", "failed")


def test_a_spike_does_not_fail_the_build(main):
    assert 2 <= gate(main, [1.1, 1], *PR)["runs"] <= 5


def test_max_runs_is_a_limit(main):
    assert gate(main, [1.1], *PR, "--max-runs", 1, status=1)["runs"] == 1


def test_a_large_slowdown_that_stays_in_doubt_is_not_a_pass(builds):
    builds.add_series(
        [[launch(name, ms) for name in "kmn"] for ms in [1] * 5 + [3] + [1] * 6], "--branch", "main"
    )
    result = gate(builds.cli, [2], *PR, "--max-runs", 1, status=3)
    assert "after 1 run, a large slowdown of k" in obstacles(result)["doubt"] and result["fails_gate"]
    assert stored(builds.cli, result)[2] == "undecided"
    assert "still in doubt" in gate(builds.cli, [2], *PR, "--max-runs", 1, "--allow", "doubt")["notes"][-1]
    assert gate(builds.cli, [2], *PR, status=1)["verdict"] == "regressed"


def test_an_acceptance_is_spent_once_its_build_is_in_the_baseline(main):
    (main.folder / "profdb.toml").write_text('[[accept]]\nkernel = "k"\nup_to = "10%"')
    for options in (PR, PR, on_main("c0ffee1"), on_main("c0ffee1")):
        assert gate(main, [1.08], *options)["kernels"][0]["excuse"] == "accepted"
    assert gate(main, [1.08], *on_main("c0ffee2"))["verdict"] == "unchanged"
    for number in (2, 3, 4):
        kernel = gate(main, [1.08**number], *on_main(f"decade{number}"), status=1)["kernels"][0]
        assert "of its size from run c0ffee1" in reasons(kernel) and kernel["threshold"] < 0.03

    (main.folder / "profdb.toml").write_text('[[accept]]\nkernel = "k"\nup_to = "10%"\nreason = "once more"')
    assert gate(main, [1.08**5], *PR)["kernels"][0]["excuse"] == "accepted"


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ([*STAND_IN, "-o", "{}", "crash"], "exited with status 9"),
        (["no-such-profiler", "{}"], "'no-such-profiler' was not found"),
        (["sh", "-c", "kill -KILL $$"], "signal"),
        (["true"], "left no file"),
        (["sh", "-c", 'echo NVR > "{}.ncu-rep"'], "profile.ncu-rep"),
        (["sh", "-c", 'echo x > "{}.nsys-rep"'], "nsys export"),
        (["cp", "empty.ncu-rep", "{}.ncu-rep"], "no launches"),
    ],
)
def test_a_command_that_measures_nothing_never_passes(main, command, reason):
    write_report(main.folder / "empty.ncu-rep", [])
    files = ("--markdown", "gate.md", "--junit", "gate.xml", "--html", "gate.html")
    done = main("gate", *on_main("feed001"), "--force", *files, "--format=json", "--", *command, status=3)
    assert reason in obstacles(json.loads(done.stdout))["command"]
    assert reason in done.stderr and "--allow" not in done.stderr
    assert reason in ElementTree.parse(main.folder / "gate.xml").find(".//error").get("message")
    assert "Cannot compare" in (main.folder / "gate.md").read_text()
    for name in ("gate.md", "gate.html"):
        text = (main.folder / name).read_text().replace("\\", "")
        assert str(main.folder) not in text and sys.executable not in text
    assert main.one("SELECT count(*) FROM runs WHERE branch = 'main'") == 12
    assert not litter(main)


def test_the_runs_before_a_crash_are_no_baseline(main):
    result = gate(main, [1.1, "crash"], *on_main("feed001"), status=3)
    assert (result["runs"], stored(main, result)) == (2, (None, None, "unfinished"))
    assert gate(main, [1], *PR)["baseline"]["runs"] == ["r11"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_cancelled_job_stops_the_profiler_and_stores_nothing_of_it(main, number):
    stand_in.write(main.folder / "half", 1)
    script = """if True:
        import shutil, signal, sys, time
        def stop(*_):
            shutil.copy("half.ncu-rep", sys.argv[1] + ".ncu-rep")
            sys.exit(0)
        signal.signal(signal.SIGTERM, stop)
        signal.signal(signal.SIGINT, stop)
        print("ready", flush=True)
        time.sleep(600)"""
    default = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with main.start("gate", *PR, "--", sys.executable, "-c", script, "{}", **default) as process:
        next(line for line in process.stderr if line == b"ready\n")
        process.send_signal(number)
        assert process.wait(60) == -number
    assert main.one("SELECT count(*) FROM runs") == 12
    assert not litter(main)


def test_the_first_build_needs_leave_to_pass(cli):
    result = gate(cli, [1], *on_main("c0ffee1"), "--baseline", "main", status=3)
    assert (result["runs"], list(obstacles(result))) == (1, ["no-baseline"])
    assert gate(cli, [2], *on_main("c0ffee2"), status=1)["baseline"]["runs"] == result["candidate"]["runs"]

    for leave in ("no-baseline", "empty"):
        result = gate(cli, [1], *PR, "--baseline", "develop", "--allow", leave, "--fail-on", "added")
        assert result["verdict"] == "inconclusive" and "nothing was checked" in result["notes"][0]


def test_a_new_gpu_has_no_baseline(main):
    other = {"env": {"STAND_IN_GPU": "Other GPU"}}
    assert "no runs on this GPU" in obstacles(gate(main, [3], *PR, status=3, **other))["no-baseline"]
    first = gate(main, [3], *on_main("c0ffee1"), "--allow", "no-baseline", **other)
    assert gate(main, [3], *PR, **other)["baseline"]["runs"] == first["candidate"]["runs"]
    assert gate(main, [1], *PR)["baseline"]["runs"] == ["r11"]


def test_trying_a_slow_commit_of_main_again_does_not_pass_it(main):
    failed = gate(main, [1.2], *on_main("c0ffee1"), status=1)
    assert gate(main, [1.2], *on_main("c0ffee1"), status=1)["baseline"]["runs"] == ["r11"]

    # The next commit is not to blame, unless the team wants main red until it is mended.
    assert gate(main, [1.2], *PR, "--baseline", "main,gate=passed", status=3)["baseline"]["runs"] == []
    following = gate(main, [1.2], *on_main("c0ffee2"))
    assert set(failed["candidate"]["runs"]) < set(following["baseline"]["runs"])
    assert any("failed its own gate" in note for note in following["notes"])
    assert gate(main, [1.2], *on_main("c0ffee1"), status=1)["baseline"]["runs"] == ["r11"]


def test_a_try_that_passes_replaces_one_on_a_bad_machine(main):
    gate(main, [1.2], *on_main("c0ffee1"), status=1)
    good = gate(main, [1], *on_main("c0ffee1"))
    assert gate(main, [1.2], *PR, status=1)["baseline"]["runs"] == good["candidate"]["runs"]


@pytest.mark.parametrize("options", [(), ("--branch", "main")])
def test_without_commits_a_failed_build_is_no_baseline(main, options):
    for _ in range(2):
        assert gate(main, [1.2], *options, status=1)["baseline"]["runs"] == ["r11"]


def test_without_branches_the_baseline_is_the_build_before(builds):
    builds.add_series([[launch(name) for name in "kmn"]])
    for _ in range(2):
        assert gate(builds.cli, [2], status=1)["baseline"]["runs"] == ["r0"]
    assert gate(builds.cli, [1], "--baseline", "r0")["verdict"] == "unchanged"


def test_latest_is_the_run_before_the_gates_own(main):
    assert gate(main, [1.2], "--baseline", "latest", status=1)["baseline"]["runs"] == ["r11"]


def test_the_same_bytes_are_one_measurement(main):
    def copy(name, *options, status):
        arguments = ("gate", *options, "--format=json", "--", "cp", f"{name}.ncu-rep", "{}.ncu-rep")
        return json.loads(main(*arguments, status=status).stdout)

    stand_in.write(main.folder / "slow", 1.1)
    first = copy("slow", *PR, status=1)
    assert (first["runs"], len(first["candidate"]["runs"])) == (2, 1)
    assert "same bytes" in first["notes"][-1]
    assert copy("slow", *PR, status=1)["candidate"]["runs"] == first["candidate"]["runs"]

    assert (
        "of commit feed001 has the same file"
        in obstacles(copy("slow", "--commit=feed002", status=3))["command"]
    )
    assert "'r11' has the same file" in obstacles(copy("r11", *PR, status=3))["command"]
    assert main.sql("SELECT commit_id, branch FROM runs WHERE name = 'r11'") == [(None, "main")]


def test_one_call_writes_every_format_and_keeps_the_files(main):
    files = ("--markdown", "gate.md", "--junit", "gate.xml", "--html", "gate.html", "--keep", "kept files")
    result = gate(main, [1.2], *PR, *files, status=1)
    assert "#### k: regressed" in (main.folder / "gate.md").read_text()
    assert ElementTree.parse(main.folder / "gate.xml").getroot().get("failures") == "1"
    assert result["candidate"]["description"] in (main.folder / "gate.html").read_text()
    kept = sorted(path.parent.name for path in main.folder.glob("kept files/*/profile.ncu-rep"))
    assert kept == result["candidate"]["runs"]


def test_all_files_of_one_attempt_are_one_run(main):
    for rank in range(2):
        stand_in.write(main.folder / f"rank{rank}", 1)
    script = 'cp rank0.ncu-rep "{}-a.ncu-rep"; cp rank1.ncu-rep "{}-b.ncu-rep"; echo done > "{}.log"'
    main("gate", *PR, "--", "sh", "-c", script, status=None)
    assert main.column(
        "SELECT count(*) FROM reports JOIN runs USING (run_id) WHERE branch = 'feature' GROUP BY name"
    ) == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--baseline", "mian"], "did you mean main"),
        (["--max-runs", "0"], "--max-runs 0"),
        (["--threshold", "3"], "percentage"),
        (["--tag", "gate=passed"], "choose another key"),
        (["--html", "absent/gate.html"], "there is no folder absent"),
        (["--junit", "profdb.sqlite"], "is the database"),
        (["--junit", "gate", "--markdown", "./gate"], "two formats"),
        (["--keep", "r0.ncu-rep/x"], "cannot make the folder"),
    ],
)
def test_a_mistake_is_found_before_anything_is_measured(main, options, message):
    assert message in main("gate", *options, "--", "touch", "ran", status=2).stderr
    assert not (main.folder / "ran").exists()


def test_from_python(main, monkeypatch):
    monkeypatch.chdir(main.folder)
    database = profdb.open(main.db)
    times = iter([1.1, 1, 1, 1, 1])
    result = database.gate(
        lambda output: stand_in.write(output, next(times)), commit="feed001", junit="gate.xml"
    )
    assert result.passed and result.runs == len(result.candidate.runs) > 1
    assert result.to_junit() == (main.folder / "gate.xml").read_text()

    assert database.gate([*STAND_IN, "-o", "{}", "1.2"], baseline="main").verdict == "regressed"
    assert "exited with status 1" in database.gate(["false"]).obstacles[0].reason
    with pytest.raises(ZeroDivisionError):
        database.gate(lambda output: 1 / 0)
    assert not litter(main)
