"""A trace beside other runs: the findings of its kernels' profiles, `findings`, `compare` and `history`."""

import re
import shlex
import shutil

import nsight_compute
import pytest
from harness import Profdb
from traces import ingest

from synthetic import Kernel, Launch, profile, pytorch, write_report
from synthetic.nsys import write_export


@pytest.fixture(scope="module")
def traced(demo, tmp_path_factory):
    cli = Profdb(shutil.copytree(demo.folder, tmp_path_factory.mktemp("traced") / "demo"))
    cli("rules", "run", "--run", "build-12")
    for day, name in enumerate(["overlapped", "waiting"], 1):
        cli("ingest", f"traces/{name}.sqlite", "--time", f"2026-02-0{day}")
    return cli


def test_a_traced_kernel_has_the_findings_of_its_newest_profile(traced):
    gemm, dropout = traced.json("timeline", "--run", "waiting")["kernels"][:2]
    assert (gemm["label"], gemm["profiled_in"], gemm["ncu_command"]) == ("gemm", "build-12", None)
    assert (dropout["profiled_in"], dropout["findings"]) == (None, [])
    assert dropout["ncu_command"] == "ncu --set full -k dropout -c 3 -o dropout-%i PROGRAM"

    first = traced.json("findings", "--run", "build-12", "--kernel", "gemm")[0]
    profiled_ns = traced.one("SELECT duration_ns FROM actions WHERE name = 'gemm' AND run_id = 12")
    assert gemm["findings"][0]["rule"] == first["rule"]
    assert gemm["findings"][0]["at_stake_ns"] / gemm["total_ns"] == pytest.approx(
        first["at_stake_ns"] / profiled_ns
    )


def test_findings_are_ranked_by_the_real_run_and_not_by_the_profile(cli):
    kernels = [
        Kernel(name, bytes_read=size, coalescing=0.25) for name, size in [("rare", 1e9), ("common", 1e8)]
    ]
    write_report(cli.folder / "profile.ncu-rep", [profile(kernel) for kernel in kernels])
    cli("ingest", "profile.ncu-rep")
    cli("rules", "run")
    ingest(cli, lambda p: [p.launch(1000, name) for name in ["rare", *["common"] * 5]])
    text = cli("timeline").stdout
    assert re.findall("rare|common", text[text.index("in their profiles") :])[0] == "common"
    assert "profile, on Synthetic GPU" in text


def test_a_trace_and_a_profile_in_one_run(cli):
    launch = profile(Kernel("k", bytes_read=1e9, coalescing=0.25))
    cli("ingest", write_report(cli.folder / "profile.ncu-rep", [launch]), "--run", "both")
    cli("rules", "run")
    first = cli.json("findings")[0]
    path = cli.folder / "trace.sqlite"
    with write_export(path) as export:
        export.sql("UPDATE TARGET_INFO_GPU SET name = 'Synthetic GPU'")
        export.kernel("k", 0, 10**9)
    cli("ingest", path, "--run", "both")
    (kernel,) = cli.json("timeline")["kernels"]
    saved = first["at_stake_ns"] / cli.one("SELECT duration_ns FROM actions WHERE action_id = 1")
    assert kernel["findings"][0]["at_stake_ns"] == pytest.approx(saved * 1e9)


def test_the_profilers_spell_a_name_differently(cli):
    ncu_name = "void at::native::reduce_kernel<(int)512, (bool)1, at::native::Sum<float>>(T3)"
    write_report(
        cli.folder / "profile.ncu-rep", [Launch("reduce_kernel", demangled_name=ncu_name, duration_ns=1e3)]
    )
    names = [
        f"void at::native::reduce_kernel<512, true, at::native::{op}<float> >(at::native::{op}<float>)"
        for op in ("Sum", "Max")
    ]
    events = [
        text
        for i, name in enumerate(names)
        for text in pytorch.launch(name, i * 1000, i * 9000 + 2000, 900 - i, i + 1)
    ]
    cli("ingest", "profile.ncu-rep", pytorch.write_trace(cli.folder / "trace.json", events))
    summing, largest = cli.json("timeline")["kernels"]
    assert (summing["profiled_in"], largest["profiled_in"]) == ("profile", None)
    words = shlex.split(largest["ncu_command"])
    pattern = words[words.index("-k") + 1].removeprefix("regex:")
    assert re.search(pattern, ncu_name.replace("Sum", "Max")) and not re.search(pattern, ncu_name)


NAMESAKES = [
    "void at::native::elementwise_kernel<128, 4, at::native::Mul<float> >(int)",
    "void at::native::elementwise_kernel<128, 2, at::native::Mul<float> >(int)",
    "void at::native::elementwise_kernel<128, 2, at::native::Mul<long> >(int)",
    "void at::native::elementwise_kernel<128, 2, at::native::Mul<int> >(int)",
    "void at::native::vectorized_elementwise_kernel<4, at::native::Mul<float> >(int)",
    "void at::native::vectorized_elementwise_kernel<4, at::native::copy()::{lambda()#1}>(int)",
    "void at::native::vectorized_elementwise_kernel<4, at::native::copy()::{lambda()#12}>(int)",
    "void reduce<(Mode)1, true>(int)",
    "void reduce<(Mode)1, false>(int)",
    "void reduce<(Mode)0, true>(int)",
    "void reduce<(Mode)0, true, 1>(int)",
    "scale(float)",
    "scale(float*)",
    "scale(float*, int)",
    "left::step(float*)",
    "right::step(float*)",
]


def namesakes_filters(cli):
    """In the order of NAMESAKES."""
    events = [
        text
        for i, name in enumerate(NAMESAKES)
        for text in pytorch.launch(name, i * 1000, i * 9000 + 2000, 900 - i, i + 1)
    ]
    cli("ingest", pytorch.write_trace(cli.folder / "trace.json", events))
    commands = [shlex.split(it["ncu_command"]) for it in cli.json("timeline", "--limit", 0)["kernels"]]
    return [words[3 : words.index("-c")] for words in commands]


def as_ncu_spells(name):
    name = re.sub(r"(?<=[< ])(\d+)", r"(int)\1", name).replace("true", "(bool)1").replace("false", "(bool)0")
    return (
        re.sub(r"\{lambda\(\)#(\d+)\}", r"[lambda() (instance \1)]", name)
        .replace("*", " *")
        .replace("> >", ">>")
    )


@pytest.mark.parametrize("spell", [str, as_ncu_spells, lambda name: name.replace("native::", "")])
def test_a_command_picks_its_kernel_and_no_other_in_any_spelling(cli, spell):
    for name, words in zip(NAMESAKES, namesakes_filters(cli), strict=True):
        assert [it for it in NAMESAKES if re.search(words[-1].removeprefix("regex:"), spell(it))] == [name]


def test_the_real_ncu_picks_the_same(cli):
    filters = namesakes_filters(cli)
    cli("export", "--format", "ncu-rep", "-o", "trace.ncu-rep")
    for number, words in enumerate(filters):
        page = nsight_compute.page(cli.folder / "trace.ncu-rep", "--csv", "--page", "raw", *words)
        assert re.findall(r'^"(\d+)"', page, re.MULTILINE) == [str(number)], words


def test_no_command_for_what_ncu_cannot_replay(cli):
    ingest(cli, lambda p: p.launch(100, "ncclDevKernel_AllGather"))
    assert cli.json("timeline")["kernels"][0]["ncu_command"] is None


def test_findings_lists_those_of_the_whole_run(traced):
    assert traced.json("findings", "--run", "waiting")[0]["rule"] == "IdleAfterSync"
    assert traced.json("findings", "--run", "overlapped") == []
    traced("findings", "--run", "waiting", "--baseline", "overlapped", "--fail-on", "new", status=1)


@pytest.mark.parametrize(
    ("name", "rule"), [("power-iteration-t4", "IdleAfterSync"), ("two-gpus-h100", "ExposedCopies")]
)
def test_the_first_finding_of_a_real_export(cli, corpus, name, rule):
    cli("ingest", corpus / f"nsys/{name}.sqlite")
    assert cli.json("findings")[0]["rule"] == rule
    cli("rules", "run")
    assert cli.json("findings")[0]["rule"] == rule


@pytest.mark.parametrize("metric", ["step_time", "idle_share"])
def test_a_slower_step_with_the_same_kernels_is_gated(traced, metric):
    traced("compare", "overlapped", "waiting")
    assert (
        traced.json("compare", "overlapped", "waiting", "--metric", metric, status=1)["verdict"]
        == "regressed"
    )
    assert traced.json("compare", "waiting", "overlapped", "--metric", metric)["verdict"] == "improved"


def test_history_follows_them(traced):
    steps = [
        traced.json("timeline", "--run", run)["steps"][0]["median_wall_ns"]
        for run in ("overlapped", "waiting")
    ]
    (series,) = traced.json("history", "--metric", "step_time")["series"]
    assert (series["name"], [point["value"] for point in series["points"]]) == ("step N", steps)
    (series,) = traced.json("history", "--metric", "idle_share")["series"]
    shares = traced.column("SELECT 100 * idle_share FROM timeline_devices ORDER BY run_id")
    assert [point["value"] for point in series["points"]] == pytest.approx(shares)
