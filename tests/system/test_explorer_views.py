"""The explorer says what the commands say of runs, traces, rooflines, benchmarks, code and gates."""

import re
import shutil
import subprocess

import pytest
from browser import ENTER
from builds import launch, noisy
from harness import ROOT, Profdb, outside_environment
from server import serving

from synthetic.torch_program import TorchProgram

DATASETS = 'return Chart.getChart(one("#roofline canvas")).data.datasets;'


@pytest.fixture(scope="module")
def real(corpus, tmp_path_factory):
    cli = Profdb(tmp_path_factory.mktemp("real"))
    for pattern in (
        "models/bert-*",
        "models/vit-*",
        "nsys/two-gpus*",
        "benchmarks/nvbench-*",
        "reports/gpp*/step[013].*",
    ):
        cli("ingest", *sorted(corpus.glob(pattern)))
    cli("ingest", corpus / "csv/public/launch-failed.csv", corpus / "csv/gui/softmax-h800.csv")
    cli("ingest", *corpus.glob("kineto/two-ranks/*"), "--run", "ranks")
    return cli


@pytest.fixture(scope="module")
def server(real):
    with serving(real) as started:
        yield started


def first_launch(cli, run):
    return cli.one("SELECT min(action_id) FROM actions WHERE run_name = ?", run)


def test_a_runs_page_has_its_problems_note_tags_and_gpu(builds, browser):
    path = builds.write("whole", [launch(f"k{number}") for number in range(20)])
    path.write_bytes(path.read_bytes()[:-200])
    builds.cli("ingest", path, "--partial", "--tag", "job=nightly")
    builds.cli("edit", "whole", "--note", "the disk was full")
    with serving(builds.cli) as served:
        browser.open(served.address)
        assert browser.texts("#runs .badge") == ["incomplete", "job=nightly"]
        browser.click("#runs .name a")
        (banner,) = browser.texts(".banner")
        for text in (
            "was cut short",
            "the disk was full",
            "job=nightly",
            builds.cli.one("SELECT name FROM devices"),
        ):
            assert text in banner


def test_a_failed_program_is_said_of_its_run_and_its_launch(real, server, browser):
    for address in (
        server.view("run", name="launch-failed"),
        server.view("launch", id=first_launch(real, "launch-failed")),
    ):
        browser.open(address)
        assert "a program that failed" in browser.texts(".banner .notes")[0]


def test_gaps_have_their_gpu_and_begin_inside_the_trace(real, server, browser):
    expected = real.json("timeline", "two-gpus-h100")
    window = max(it["window_ns"] for it in expected["devices"])
    assert all(
        0 <= it["sinceStartNs"] < window for it in server.document("timeline", run="two-gpus-h100")["gaps"]
    )
    browser.open(server.view("timeline", run="two-gpus-h100"))
    assert [row[1] for row in browser.rows("#gaps tbody tr")][:5] == [
        f"GPU {it['device']}" for it in expected["gaps"]
    ]


def test_a_mostly_idle_trace_has_its_ncu_command(cli, browser):
    program = TorchProgram()
    for _ in range(2):
        program.launch("rare", 10), program.work(100_000)
    cli("ingest", program.write(cli.folder / "trace.json"))
    (kernel,) = cli.json("timeline")["kernels"]
    with serving(cli) as served:
        browser.open(served.view("timeline"))
        assert kernel["share"] < 0.001 and browser.texts("#kernels code") == [kernel["ncu_command"]]


def test_a_list_that_is_cut_says_so_and_is_sorted_only_when_whole(real, server, browser):
    whole = real.json("timeline", "ranks", "--limit", 0)
    browser.open(server.view("timeline", run="ranks"))
    assert (
        "Only the 50 largest" in browser.texts("#kernels .heading")[0]
        and browser.texts("#kernels th button") == []
    )
    assert [row[0] for row in browser.rows("#collectives tbody tr")] == [
        it["name"] for it in whole["collectives"]
    ][:10]
    assert "overlapped" in browser.texts(".device")[0]
    browser.click("#kernels a", "Show all")
    browser.click("#kernels th button", "Launches")
    assert browser.rows("#kernels tbody tr")[0][1] == str(max(it["launches"] for it in whole["kernels"]))


def test_a_traces_kernel_has_the_bottleneck_and_findings_of_its_profile(cli, corpus, browser):
    cli("ingest", corpus / "reports/gemm-a10g/2025-03-10.ncu-rep")
    program = TorchProgram()
    program.launch(cli.one("SELECT demangled_name FROM actions WHERE name = 'basic'"), 100)
    cli("ingest", program.write(cli.folder / "trace.json"))
    (kernel,) = cli.json("timeline")["kernels"]
    with serving(cli) as served:
        browser.open(served.view("timeline"))
        assert browser.rows("#kernels tbody tr")[0][-1] == kernel["bottleneck"]
        assert (
            {row[1] for row in browser.rows("#profiles tbody tr")}
            == {it["title"] for it in kernel["findings"]}
            != set()
        )
        browser.click("#kernels .name a")
        assert browser.texts("#points .name") == ["trace"]


def test_every_name_in_the_list_of_kernels_has_a_history(server):
    listed = server.document("kernels", search="elementwise")
    assert len(listed["kernels"]) > 20 and server.document("kernels")["events"] == []
    for kernel in listed["kernels"][::10]:
        assert (
            server.document("history", launch=kernel["action"])["kernel"]["signature"] == kernel["signature"]
        )


def test_notes_name_the_pages_own_controls(server, browser):
    browser.open(server.view("compare", baseline="bert-h100", candidate="bert-mi300"))
    (notes,) = browser.texts(".banner .notes")
    assert "“By: operator” with “Allow: gpu”" in notes and "--" not in notes
    browser.click("[name=by] option", "operator")
    browser.click("[name=allow] option", "gpu")
    assert browser.texts("#kernels h2, .verdict h2") == ["Regressed", "Operators"]


def test_operators_and_modules_are_those_of_the_command(real, server, browser):
    browser.open(server.view("timeline", run="vit-h100"))
    browser.click("a", "Operators and modules")
    expected = real.json("operators", "vit-h100")
    shown = [
        (name, row[1], row[3])
        for name, row in zip(browser.texts("span.name"), browser.rows("tbody tr"), strict=True)
    ]
    assert shown == [(it["operator"], str(it["calls"]), f"{it['share']:.1%}") for it in expected]
    browser.click("span.name a", "aten::native_layer_norm")
    assert "vit-h100" in browser.texts("#points .name")
    browser.back()

    browser.click("[name=by] option", "class")
    modules = [it["module"] for it in real.json("operators", "vit-h100", "--by", "class")]
    assert browser.texts("span.name") == modules
    browser.click("span.name a", "ViTIntermediate/Linear")
    assert [row[1] for row in browser.rows("tbody tr")] == ["12"]


def test_two_traces_side_by_side(real, server, browser):
    browser.open(server.view("operators", run="bert-mi300"))
    browser.type("[name=baseline]", f"bert-h100{ENTER}")
    expected = real.json("compare", "bert-h100", "bert-mi300", "--by", "operator", "--allow", "gpu", status=1)
    rows = sorted(
        expected["kernels"],
        key=lambda it: -abs(it["in_candidate"]["total_ns"] - it["in_baseline"]["total_ns"]),
    )
    assert [(row[0], row[-1]) for row in browser.rows("tbody tr")] == [
        (it["label"], it["verdict"]) for it in rows
    ]


def test_a_comparison_of_traces_names_the_operator_that_changed(cli, browser):
    for run, us in {"old": 100, "new": 200}.items():
        program = TorchProgram()
        for _ in range(5):
            with program.module("Mlp_0"):
                program.run("aten::mm", [[8, 4], [4, 2]], f"gemm_{run}", us)
        cli("ingest", program.write(cli.folder / f"{run}.json"))
    with serving(cli) as served:
        browser.open(served.view("compare", baseline="old", candidate="new"))
        assert browser.rows("#operators tbody tr") == [
            ["aten::mm8x4, 4x2Mlp_0", "500 µs", "1 ms", "its kernels"]
        ]
        browser.click("article h3 a")
        assert browser.texts("#points .name") == ["new", "old"]


def test_the_roofline_has_the_earlier_point_and_says_which_roof_applies(real, server, browser):
    old, new = first_launch(real, "step1"), first_launch(real, "step3")
    for address in server.view("launch", id=new), server.view("diff", baseline=old, candidate=new):
        browser.open(address)
        plotted = [
            it["x"]
            for dataset in browser.run(
                DATASETS.replace(".datasets;", ".datasets.map((it) => it.data.filter((it) => it.kernel));")
            )
            for it in dataset
        ]
        expected = [
            next(it for it in real.json("roofline", "--run", run) if it["pipe"] == "fp64")
            for run in ("step3", "step1")
        ]
        assert plotted == pytest.approx([it["intensity"] for it in expected])
        assert "of the roof of 155.52 GFLOP/s" in browser.texts("#roofline figcaption p")[0]

    browser.open(server.view("run", name="softmax-h800"))
    point, lack = browser.texts("#roofline figcaption p")
    assert "86% of the memory roof" in point and "FP16 pipe" in lack


def edit_roofline(browser, change):
    """Draws the launch again, with a changed answer."""
    browser.run(f"""
      const plain = window.fetch;
      window.fetch = async (address, options) => {{
        const answer = await (await plain(address, options)).json(), {{ roofline }} = answer;
        if (roofline) {{ answer.previous = null; {change} }}
        return new Response(JSON.stringify(answer));
      }};
      dispatchEvent(new Event("redraw"));""")


def test_each_roof_has_its_own_colour_and_a_missing_one_its_reason(real, server, browser):
    browser.open(server.view("launch", id=first_launch(real, "step3")))
    edit_roofline(
        browser,
        'roofline.points = [1, 4].map((n) => ({ ...roofline.points[0], pipe: "tensor", peak: n * 1e12 }));',
    )
    colours = browser.run(DATASETS.replace(".datasets;", ".datasets.map((it) => it.borderColor);"))
    assert colours[0] == colours[1] != colours[2] == colours[3]
    edit_roofline(browser, "roofline.bandwidth = 0;")
    assert "lacks the peak rate of device memory" in browser.texts("#roofline figcaption")[0]


def test_tuning_steps_are_those_of_tune(real, server, browser):
    browser.open(server.view("launch", id=first_launch(real, "step3")))
    browser.click("a", "Tuning steps")
    assert browser.texts("article h3") == ["step3", "step1", "step0"]
    for run, card in zip(("step3", "step1"), browser.texts("article"), strict=False):
        told = real.json("tune", run)
        assert f"{told['previous']['change']:+.1%}" in card and told["next"]["title"] in card
        assert told["why"] and all(why[1:] in card for why in told["why"])
    browser.click("article a", "Diff with the step before")
    assert re.fullmatch(r"Baseline: launch \d+ of step1", browser.texts(".fact .muted")[0])


def test_benchmarks_have_their_sweeps_and_skipped_cases(real, server, browser):
    browser.open(server.address)
    browser.run('while (!texts("#menu a:not([hidden])").includes("Benchmarks")) await pause();')
    browser.click("#menu a", "Benchmarks")
    assert "Compiled" not in browser.texts("#menu a:not([hidden])")
    browser.type("[name=search]", "single_float64_axis GV100")
    sql = "SELECT value FROM benchmarks WHERE run_name = 'nvbench-b'"
    sql += " AND benchmark = 'single_float64_axis' AND device GLOB '*GV100'"
    plotted = browser.run('return Chart.getChart(one("canvas")).data.datasets[0].data.map((it) => it.y);')
    assert plotted == [it["value"] for it in real.json("query", sql)] != []
    browser.open(server.view("benchmarks", search="skipped"))
    reason = real.one("SELECT reason FROM benchmarks WHERE status = 'skipped' ORDER BY action_id LIMIT 1")
    assert reason in browser.texts("td.main")[0]


def test_compiled_kernels_are_those_of_their_view(cli, browser):
    if not all(map(shutil.which, ["nvcc", "nvdisasm", "cuobjdump"])):
        pytest.skip("needs nvcc, nvdisasm and cuobjdump")
    cubin = cli.folder / "build.cubin"
    subprocess.run(
        ["nvcc", "-cubin", "-arch=sm_80", ROOT / "tests/programs/kernels.cu", "-o", cubin],
        check=True,
        env=outside_environment(),
    )
    cli("ingest", cubin)
    expected = cli.json("query", "SELECT name, architecture, registers FROM compiled_kernels ORDER BY 3 DESC")
    with serving(cli) as served:
        browser.open(served.view("compiled"))
        assert [row[:3] for row in browser.rows("tbody tr")] == [
            list(map(str, it.values())) for it in expected
        ]
        browser.resize(420)
        assert browser.misfits() == []
        browser.click("td a", "SASS")
        assert "EXIT" in " ".join(browser.texts(".source .code"))


def test_a_history_shows_the_noise_that_the_gate_allows_and_its_verdicts(builds, browser):
    def pair(ms):
        return [launch("k", ms, grid=(1, 1, 1)), launch("k", 5, grid=(2, 1, 1))]

    builds.add_series([pair(ms) for ms in noisy(12, noise=0.02)], "--branch", "main")
    for name, ms, status in ("good", 1.0, 0), ("bad", 1.5, 1):
        command = "cp", builds.write(name, pair(ms)), "{}.ncu-rep"
        options = "--branch", "main", "--commit", name, "--max-runs", 1
        builds.cli("gate", *options, "--", *command, status=status)
    good, bad = (it["name"] for it in builds.cli.json("runs")[-2:])
    compared = next(it for it in builds.compare(sides=(good, bad), status=1)["kernels"] if it["fails_gate"])
    with serving(builds.cli) as served:
        browser.open(served.view("kernel", launch=compared["in_candidate"]["action_id"]))
        assert f"allows the newest run {compared['threshold']:.1%} around" in browser.texts(".noise")[0]
        gates = [row[5].partition(",")[0] for row in browser.rows("#points tbody tr")[:3]]
        assert gates == ["build failedduration: regressed", "build passedduration: unchanged", ""]
        browser.click("#variants figcaption a")
        assert browser.rows("#points tbody tr")[0][5].startswith("build failedduration: unchanged")


def test_no_band_is_drawn_where_the_gate_does_not_judge_what_is_plotted(builds, browser):
    builds.add_series(
        [[launch("k", 10, {"dram__bytes.sum": 1})]] * 5 + [[launch("k", 6, {"dram__bytes.sum": 2})] * 2]
    )
    with serving(builds.cli) as served:
        browser.open(served.view("kernel", name="k"))
        assert "went from 1 to 2, so the gate judges their total time: +20.0%" in browser.texts(".noise")[0]
        browser.type("[name=metric]", f"dram__bytes.sum{ENTER}")
        assert (browser.texts("#history figcaption b"), browser.texts(".noise")) == (
            ["dram__bytes.sum"],
            [],
        )


def test_an_operators_history_is_of_its_own_trace_also_where_that_names_no_gpu(server, browser):
    browser.open(server.view("operators", run="two-gpus-h100"))
    browser.click("span.name a", "aten::copy_")
    assert browser.texts("#points .name") == ["two-gpus-h100"]
    browser.reload()
    assert browser.texts("#points .name") == ["two-gpus-h100"]


def test_the_new_views_fit_a_narrow_screen(server, browser):
    browser.resize(420)
    for address in [
        server.view("operators", run="vit-h100"),
        server.view("operators", run="vit-h100", by="module"),
        server.view("operators", run="bert-mi300", baseline="bert-h100"),
        server.view("timeline", run="ranks"),
        server.view("benchmarks"),
    ]:
        browser.open(address)
        assert browser.misfits() == [], address
