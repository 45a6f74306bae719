"""`profdb tune`: one step, in one short command."""

import dataclasses
import json
import subprocess
import sys

import nsight_compute
import profdb
import pytest
from harness import PROGRAM, ROOT

from synthetic import Device, Kernel, Launch, Process, profile, write_report
from synthetic.tuning import write_steps

SLOW = Kernel("blur", coalescing=0.25)
FAST = Kernel("blur", registers=40)
RANDOM = "void at::native::distribution_elementwise_grid_stride_kernel<float, 4>(long, at::PhiloxCudaState)"


@pytest.fixture
def steps(tmp_path):
    return {path.stem: path for path in write_steps(tmp_path / "steps")}


def step(cli, name, *kernels, options=(), **details):
    launches = [it if isinstance(it, Launch) else profile(it) for it in kernels]
    return cli.json("tune", write_report(cli.folder / f"{name}.ncu-rep", launches, **details), *options)


def test_each_step_is_told_from_the_last_and_gets_the_advice_that_pays(cli, steps):
    naive, tiled, padded = (cli.json("tune", steps[it]) for it in ("naive", "tiled", "padded"))
    assert (naive["previous"], naive["next"]["rule"], naive["next"]["line"]) == (None, "UncoalescedAccess", 5)
    assert (tiled["previous"]["kernel"], tiled["next"]["rule"]) == ("transpose_naive", "BankConflicts")
    assert tiled["next"]["source"] == "float value = tile[threadIdx.x][i];"
    assert padded["best"] == padded["previous"] and padded["previous"]["change"] == pytest.approx(
        -1 / 3, abs=0.01
    )
    assert padded["why"][0].startswith("shared memory bank conflicts")
    assert (padded["limit"]["unit"], padded["next"]["rule"]) == ("device memory", "Bottleneck")
    assert cli.one("SELECT count(*) FROM findings WHERE rule = 'BankConflicts'") == 1


def test_the_commands_that_it_names_work(cli, steps):
    for name in ("naive", "tiled"):
        more = cli.json("tune", steps[name], "--db", "my steps.sqlite")["more"]
    assert len(more) == 3
    for command in more:
        script = f'profdb() {{ "$0" "$@"; }}; {command}'
        assert "transpose" in subprocess.check_output(
            ["sh", "-c", script, PROGRAM], cwd=cli.folder, text=True
        )


def test_a_smaller_problem_is_said_and_sets_no_record(cli, steps):
    cli("tune", steps["padded"])
    smaller = cli.json("tune", steps["smaller"])
    assert "same problem" in smaller["warnings"][0] and smaller["best"] is None
    assert cli.json("tune", steps["tiled"])["best"]["run"] == "padded"


def test_the_steps_after_a_smaller_problem_stay_apart_until_its_size_returns(cli):
    small = {"flops": 5e7, "bytes_read": 5e7, "bytes_written": 2.5e7}
    step(cli, "fast", FAST)
    step(cli, "small", dataclasses.replace(FAST, **small))
    assert step(cli, "small_slow", dataclasses.replace(SLOW, **small))["best"]["run"] == "small"
    back = step(cli, "back", FAST, time=5)
    assert back["best"]["run"] == "fast" and "another size" in back["warnings"][0]
    assert step(cli, "slow", SLOW)["best"]["run"] in ("fast", "back")


def test_work_that_moves_between_kernels_is_told_in_all(cli):
    step(cli, "two", Kernel("scale"), Kernel("add"))
    fused = step(cli, "one", Kernel("scale", bytes_read=2.6e8, registers=40))
    assert fused["previous"]["change"] > 0 and fused["best"] is None
    assert "two had 2 kernels in place of 1" in fused["warnings"][0] and "(-40" in fused["warnings"][0]


def test_a_name_alone_is_no_step_unless_the_arithmetic_is_the_same(cli):
    step(cli, "a", SLOW)
    assert step(cli, "b", Kernel("coalesced"))["best"]["run"] == "a"
    other = step(cli, "c", Kernel("softmax", flops=1e7, bytes_read=1e7))
    assert other["best"] is None and "only because the program is the same" in other["warnings"][0]


def test_a_failed_launch_is_named(cli):
    assert "crash failed" in step(cli, "a", FAST, Launch("crash"))["warnings"][0]


def test_a_name_is_for_one_step(cli, steps):
    cli("tune", f"{steps['naive']}:transpose_naive", "--run", "v1")
    assert "another name" in cli("tune", steps["tiled"], "--run", "v1", status=2).stderr
    assert cli.one("SELECT count(*) FROM reports") == 1


def test_steps_are_in_the_order_in_which_they_are_given(cli):
    step(cli, "fast", FAST, time=2_000_000)
    step(cli, "slow", SLOW, time=3_000_000)
    last = step(cli, "between", dataclasses.replace(SLOW, coalescing=0.5, registers=48), time=1_000_000)
    assert (last["previous"]["run"], last["best"]["run"]) == ("slow", "fast")
    assert last["previous"]["change"] < 0 < last["best"]["change"]
    assert cli.json("tune") == last
    assert cli.json("tune", "latest~1")["run"] == cli.json("tune", "slow:blur")["run"] == "slow"


def test_a_file_that_is_given_again_is_no_new_step(cli, steps):
    first = cli("tune", steps["naive"]).stdout
    cli("tune", steps["tiled"])
    again = cli("tune", steps["naive"])
    assert again.stdout == first and "no new profile" in again.stderr
    assert cli.column("SELECT name FROM runs ORDER BY time, run_id") == ["naive", "tiled"]


def test_a_command_is_a_step_and_leaves_no_file(cli, steps):
    for name in ("naive", "tiled"):
        found = json.loads(cli("tune", "--format", "json", "--", "cp", steps[name], "{}.ncu-rep").stdout)
    assert (found["run"], found["previous"]["run"]) == ("step-2", "step-1")
    assert not list(cli.folder.glob(".profdb*"))
    assert "step-3" in cli("tune", "--", "cp", steps["padded"], "{}").stdout


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["--", "false", "{}"], "'false' exited with status 1"),
        (["--", "true", "{}"], "left no file"),
        (["--", "ncu", "./app"], "a command with {}"),
        (["missing.ncu-rep"], "no such file"),
    ],
)
def test_a_step_that_fails_stores_nothing(cli, steps, words, error):
    cli("tune", steps["naive"])
    assert error in cli("tune", *words, status=2).stderr
    assert cli.column("SELECT name FROM runs") == ["naive"]


def test_the_kernel_that_matters_is_ones_own_and_just_edited(cli):
    large = {"bytes_read": 4e9}
    library = profile(Kernel("ampere_sgemm_128x64_nn", **large), demangled_name="ampere_sgemm_128x64_nn")
    others = [library, Kernel("blur_reference", **large), Kernel("sharpen", bytes_read=2e9)]
    assert step(cli, "a", SLOW, *others)["kernel"] == "sharpen"
    assert step(cli, "b", dataclasses.replace(FAST, block=(128, 1, 1)), *others)["kernel"] == "blur"
    assert cli.json("tune", "--kernel", "sharpen")["previous"]["change"] == 0


def test_another_program_or_gpu_is_no_earlier_step(cli):
    step(cli, "a", SLOW)
    assert step(cli, "b", profile(Kernel("scan"), process=Process(name="./scan")))["previous"] is None
    assert step(cli, "c", profile(FAST, Device(name="Other GPU")))["previous"] is None
    assert step(cli, "d", FAST)["previous"]["run"] == "a"


def test_several_new_kernels_continue_none(cli):
    step(cli, "a", SLOW)
    assert step(cli, "b", Kernel("blur_rows"), Kernel("blur_columns"))["previous"] is None


def test_work_that_is_split_over_launches_counts_in_all_and_repetitions_do_not(cli):
    step(cli, "whole", FAST)
    half = dataclasses.replace(FAST, registers=32, flops=1e8, bytes_read=1e8, bytes_written=5e7)
    split = step(cli, "split", half, half)["previous"]
    assert split["is_of_all_launches"] and abs(split["change"]) < 0.05
    repeated = step(cli, "repeated", *[half] * 6)["previous"]
    assert not repeated["is_of_all_launches"] and repeated["change"] == 0
    assert "2 launches in place of 1: in all" in cli.json("diff", "whole", "split")["summary"]


def test_only_a_frameworks_set_up_is_the_wrong_kernel(cli):
    setup = profile(
        Kernel("distribution_elementwise_grid_stride_kernel", bytes_read=4e9), demangled_name=RANDOM
    )
    found = step(cli, "a", setup)
    assert "wrong kernel" in found["warnings"][0] and "ncu -k" in found["warnings"][0] and not found["next"]
    assert "wrong kernel" in cli("findings", "a").stderr
    found = step(cli, "b", setup, SLOW)
    assert (found["kernel"], found["warnings"], found["previous"]) == ("blur", [], None)


def test_too_few_threads_lead_and_their_symptoms_fold_into_them(cli):
    tiny = Kernel("k", grid=(48, 1, 1), block=(9, 1, 1), active_threads=9, coalescing=0.25)
    assert step(cli, "a", tiny)["next"]["rule"] == "TooFewThreads"
    (row,) = (it for it in cli.json("findings", "a") if not it["is_description"])
    assert {"SmallGrid", "Divergence"} <= set(row["same_cause"].split())


@pytest.mark.parametrize("form", ["table", "json", "markdown"])
def test_it_stays_short_and_names_stay_text(cli, form):
    name = "k" + "\x1b[31m<b>é" * 300
    for i, kernel in enumerate([FAST, SLOW, dataclasses.replace(SLOW, registers=64, coalescing=0.2)]):
        path = write_report(cli.folder / f"{i}.ncu-rep", [profile(kernel, name=name)])
        text = cli("tune", path, "--run", f"{i}{'r' * 500}", "--format", form).stdout
        assert len(text.encode()) < 2000 and "\x1b" not in text


def test_python_gives_what_the_command_does(cli, steps):
    database = profdb.open(cli.db)
    database.tune(steps["naive"])
    found = database.tune(["cp", steps["tiled"], "{}.ncu-rep"], run="tiled")
    assert (found.next.rule, found.previous.run) == ("BankConflicts", "naive")
    assert found.to_dict() | {"more": []} == cli.json("tune") | {"more": []}
    assert database.tune(database.runs()[0]).run == "naive"


def test_a_real_history(cli, corpus):
    told = [cli.json("tune", corpus / f"reports/gpp-rtx4060/step{i}.ncu-rep") for i in (0, 1, 3, 5, 6)]
    assert [round(100 * it["previous"]["change"]) for it in told[1:]] == [-39, -13, -7, 2]
    assert not any(it["warnings"] for it in told) and told[-1]["best"]["run"] == "step5"


def test_the_first_advice_on_real_steps_is_right(corpus):
    nsight_compute.folder()
    subprocess.run([sys.executable, ROOT / "bench/advice.py"], check=True)
