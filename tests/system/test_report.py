"""The HTML report: its data, and what a browser makes of it."""

import json
import re
from dataclasses import replace

import pytest
from browser import evaluate
from harness import Profdb

from synthetic import Launch, RuleMessage, RuleResult, SourceMarker, write_report
from synthetic.demo import write_demo
from synthetic.kernel import Kernel, Source
from synthetic.nsys import write_export
from synthetic.profiler import profile
from synthetic.pytorch import training, write_trace

OPEN_EVERYTHING = """
  for (const button of all("button.more")) button.click();
  for (const row of all(".entry")) row.click();
  await drawn();
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    cli = Profdb(tmp_path_factory.mktemp("demo"))
    cli("ingest", *write_demo(cli.folder / "reports"))
    cli("rules", "run")
    return cli


def page_of(cli, *options):
    cli("report", "-o", "report.html", *options)
    return cli.folder / "report.html"


def data_of(page):
    return json.loads(re.search('id="data">(.*?)</script>', page.read_text())[1])


def add_runs(cli, *runs):
    for index, launches in enumerate(runs):
        write_report(cli.folder / f"r{index:04}.ncu-rep", launches, time=1_767_225_600 + index)
    cli("ingest", ".")


def test_the_demo_page(demo):
    seen = evaluate(
        page_of(demo),
        """
        const names = () => texts(".entry .name");
        const sort = (title) => all("th button").find((button) => button.textContent === title).click();
        const seen = {
          verdict: texts(".verdict h2"), sides: texts(".fact b").slice(0, 2), cards: texts("article h3"),
          moved: texts(".moved tr"), changes: texts("#history .changes li:not(.muted)"),
          gains: texts(".gains .row"), findings: texts("#findings b"),
          source: texts("#source .code").join("\\n"),
          painted: all("canvas").map((canvas) => Chart.getChart(canvas).width > 200),
          onRoofline: Chart.getChart(one("#roofline canvas")).data.datasets
              .flatMap(({ data }) => data).filter((it) => it.kernel).map((it) => it.kernel.label),
        };
        sort("Kernel");
        seen.byName = names();
        sort("Candidate");
        seen.slowest = names()[0];
        sort("Candidate");
        seen.fastest = names()[0];
        one("input").value = "SOFT";
        one("input").dispatchEvent(new Event("input"));
        seen.found = names();
        one(".entry").click();
        seen.opened = one(".details code").textContent;
        return seen;""",
    )
    assert (seen["verdict"], seen["sides"]) == (["Regressed"], ["run build-11", "run build-12"])
    assert seen["cards"] == ["gemm"]
    assert any(row.startswith("Registers per thread128→255") for row in seen["moved"])
    assert [re.search(r"build-\d+", change)[0] for change in seen["changes"]] == ["build-12", "build-06"]
    assert re.fullmatch(r"gemm.cu:21[\d,]+ → [\d,]+ samples", seen["gains"][0])
    assert "Register spills" in seen["findings"]
    assert "__global__ void gemm" in seen["source"]
    assert seen["painted"] == [True] * 8
    assert seen["onRoofline"].count("gemm") == 2
    assert seen["byName"] == ["bias_grad", "gemm", "layer_norm", "sgd_update", "softmax", "transpose"]
    assert (seen["slowest"], seen["fastest"], seen["found"]) == ("gemm", "transpose", ["softmax"])
    assert seen["opened"].startswith("softmax(")


def test_the_page_refers_to_nothing_outside(demo):
    text = page_of(demo).read_text()
    assert not re.search(r"<(script|img|link|iframe)[^>]*\b(src|href)=|@import", text)
    assert "Chart.js Contributors" in text


def test_the_page_shows_no_folder_of_the_machine_that_made_it(cli):
    for index, flops in enumerate([1e10, 9e10]):
        source = Source(f"/home/runner/job{index}/src/k.cu", "x = a /b/ c; // model: load\n")
        launch = profile(Kernel("k", flops=flops, source=source))
        cli("ingest", write_report(cli.folder / f"r{index}.ncu-rep", [launch]))
    cli("rules", "run")
    text = page_of(cli).read_text()
    assert "/home/runner" not in text and '"file":"k.cu"' in text and "a /b/ c" in text

    trace = write_trace(cli.folder / "trace.json", training(1, 3))
    trace.write_bytes(trace.read_bytes()[:-20])
    cli("ingest", trace, "--partial")
    text = page_of(cli, "--run", "trace").read_text()
    assert str(cli.folder) not in text and "trace.json was cut short" in text


def test_files_with_one_name_stay_apart(cli):
    files = ["/home/runner/gemm/tile.h", "/home/runner/conv/tile.h", "C:\\Users\\me\\main.cu"]
    markers = [SourceMarker("slow", file=file, line=1) for file in files]
    add_runs(cli, [Launch(rule_results=[RuleResult("R", [RuleMessage("m", title="t")], markers=markers)])])
    shown = set(re.findall('"file":"(.*?)"', page_of(cli).read_text()))
    assert shown == {"gemm/tile.h", "conv/tile.h", "main.cu"}


def test_sides_can_be_chosen(demo):
    data = data_of(page_of(demo, "--candidate", "build-06"))
    assert data["comparison"]["baseline"]["description"] == "run build-05"
    assert (data["comparison"]["verdict"], data["kernels"][0]["label"]) == ("improved", "transpose")
    assert "build-77" in demo("report", "-o", "x.html", "--baseline", "build-77", status=2).stderr
    assert "is the database" in demo("report", "-o", demo.db, status=2).stderr


def test_roofline_rates(cli):
    totals = {"dram__bytes.sum": 4e6, "sm__sass_thread_inst_executed_op_dfma_pred_on.sum": 3e6}
    modelled = profile(Kernel("full", flops=6e8, bytes_read=2e8, bytes_written=1e8))
    add_runs(cli, [modelled, Launch("totals", totals, duration_ns=1e6)])
    found = {kernel["label"]: kernel["roofline"] for kernel in data_of(page_of(cli))["kernels"]}
    full, totals = ({it["pipe"]: it for it in found[name]["points"]} for name in ("full", "totals"))
    assert full["FP32"]["intensity"] == pytest.approx(2, rel=0.01)
    assert 0 < full["FP32"]["rate"] / full["FP32"]["intensity"] <= found["full"]["bandwidth"]
    assert (totals["FP64"]["rate"], totals["FP64"]["intensity"]) == (6e9, 1.5)


def test_markup_stays_text(cli):
    markup = """</script><!--<script><img src=x id=injected onerror="faults.push('ran')">&amp;{{data}}"""
    source = Source(f"/src/{markup.replace('/', '')}.cu", f"x = y; // {markup} // model: load\n")
    message = RuleMessage(
        f"{markup} @url:a:javascript:alert(1)@ @url:guide:https://example.org/a@", title=markup
    )
    for index, flops in enumerate([1e10, 9e10]):
        launch = replace(
            profile(Kernel("k", flops=flops, source=source)),
            name=markup,
            demangled_name=f"{markup}(int)",
            mangled_name="_Z1kPf",
            rule_results=[RuleResult(markup, [message])],
        )
        write_report(cli.folder / "a.ncu-rep", [launch])
        cli("ingest", "a.ncu-rep", "--run", f"{markup}{index}", "--branch", markup)
    seen = evaluate(
        page_of(cli, "--title", markup),
        OPEN_EVERYTHING
        + """return {
          injected: all("#injected, img").length,
          links: [...new Set(all("main a:not([href^='#'])").map((a) => a.href))],
          shown: ["h1", "article h3", ".entry .name", "#findings b", "#source .code", ".fact b"]
              .map((selector) => one(selector).textContent),
        };""",
    )
    assert (seen["injected"], seen["links"]) == (0, ["https://example.org/a"])
    assert all(markup in text for text in seen["shown"]), seen["shown"]


def test_a_single_run(cli):
    add_runs(cli, [Launch("quick", duration_ns=1e3), Launch("slow", duration_ns=1e6), Launch("failed")])
    script = OPEN_EVERYTHING + 'return [texts(".verdict h2"), texts(".entry .name"), texts(".badge")];'
    assert evaluate(page_of(cli), script) == [["No baseline"], ["slow", "quick", "failed"], []]


def test_steps_appear_like_kernels(cli):
    for index, duration in enumerate([1_000_000, 2_000_000]):
        with write_export(cli.folder / f"t{index}.sqlite") as export:
            export.nvtx("load batch", 0, duration)
    cli("ingest", ".")
    script = 'return [texts("article h3"), texts(".entry .badge"), texts("#history figcaption")];'
    assert evaluate(page_of(cli), script) == [["load batch"], ["recorded", "regressed"], ["load batch"]]


def test_a_kernel_keeps_its_history_under_a_later_name(cli):
    add_runs(cli, *([Launch(f"julia_step_{4000 + run}", duration_ns=1e6)] for run in range(3)))
    (kernel,) = data_of(page_of(cli, "--candidate", "r0001"))["kernels"]
    assert (kernel["label"], kernel["series"]["runs"]) == ("julia_step_4001", [0, 1, 2])


def test_a_long_history_stays_small(cli):
    add_runs(cli, *([Launch(f"k{k}", duration_ns=1e6 + 7 * run) for k in range(5)] for run in range(260)))
    page = page_of(cli)
    data = data_of(page)
    assert data["omissions"] == ["History covers the last 200 of 260 runs."]
    assert [len(kernel["series"]["values"]) for kernel in data["kernels"]] == [200] * 5
    assert page.stat().st_size < 400_000
    assert len(data_of(page_of(cli, "--last", 0))["history"]["runs"]) == 260


def test_an_empty_database_is_an_error(cli):
    cli("ingest", "missing.ncu-rep", status=2)
    assert "no runs" in cli("report", "-o", "report.html", status=2).stderr


def test_the_whole_corpus(cli, corpus):
    cli("ingest", corpus, status=2)
    page = page_of(cli, "--baseline", "slow", "--candidate", "fast")
    script = OPEN_EVERYTHING + 'return [all(".entry").length, texts(".verdict h2")];'
    assert evaluate(page, script) == [len(cli.json("compare", "slow", "fast")["kernels"]), ["Improved"]]
