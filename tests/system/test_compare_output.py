"""Explanations, and the formats that they are printed in."""

import csv
import io
from xml.etree import ElementTree

import pytest
from builds import launch
from harness import Profdb

from synthetic import Kernel, RuleMessage, RuleResult, Source, demo_report, profile

HOSTILE = '=k<b>|"x"&]]>\x1b[31m@all\n# [a](b)'


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    cli = Profdb(tmp_path_factory.mktemp("demo"))
    cli("ingest", *(demo_report(n).write(cli.folder / f"build-{n}.ncu-rep") for n in (11, 12)))
    cli("rules", "run")
    return cli


def test_a_regression_is_explained(demo):
    gemm, *others = demo.json("compare", "build-11", "build-12", status=1)["kernels"]
    assert (gemm["name"], gemm["code_changed"]) == ("gemm", True)
    assert {kernel["verdict"] for kernel in others} == {"unchanged"}

    moved = {metric["label"]: metric for metric in gemm["explanation"]["metrics"]}
    assert (moved["registers per thread"]["baseline"], moved["registers per thread"]["candidate"]) == (
        128,
        255,
    )
    for word in ("spills", "occupancy", "stalls"):
        assert any(word in label for label in moved)
    assert len(moved) <= 9
    assert gemm["explanation"]["findings"]

    line = gemm["explanation"]["lines"][0]
    assert line["file"].endswith("gemm.cu") and line["source"]
    assert line["candidate_samples"] > line["baseline_samples"]


@pytest.mark.parametrize("form", ["table", "markdown", "junit"])
def test_every_format_for_people_has_the_explanation(demo, form):
    text = demo("compare", "build-11", "build-12", "--format", form, status=1).stdout
    for part in ("regressed", "128 → 255", "New findings", "gemm.cu:", "softmax"):
        assert part in text


def test_a_finding_is_new_only_if_its_rule_saw_the_baseline(builds):
    def result(rule, *texts):
        return RuleResult(rule, [RuleMessage(text, title="Title") for text in texts], section="Section")

    builds.add_pair(
        [launch(rule_results=[result("Old", "at 10%"), result("Quiet")])],
        [
            launch(
                ms=2,
                rule_results=[
                    result("Old", "at 30%"),
                    result("Quiet", "see @url:this:x@"),
                    result("Unseen", "x"),
                ],
            )
        ],
    )
    findings = builds.compare(status=1)["kernels"][0]["explanation"]["findings"]
    assert [(finding["rule"], finding["message"]) for finding in findings] == [("Quiet", "see this")]


def test_junit(builds):
    builds.add_pair([launch(HOSTILE), launch(), launch("gone")], [launch(HOSTILE, 2), launch()])
    suite = ElementTree.fromstring(builds.cli("compare", "old", "new", "--format", "junit", status=1).stdout)[
        0
    ]
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["3", "1", "0", "1"]
    assert [case[0].tag for case in suite] == ["failure", "skipped", "system-out"]
    assert suite[0].get("name").startswith('=k<b>|"x"&]]>\\x1b')

    refused = builds.cli("compare", "commit:0000", "new", "--format", "junit", status=3).stdout
    assert "is empty" in ElementTree.fromstring(refused).find(".//error").get("message")


def test_names_stay_text(builds):
    builds.add_pair([launch(HOSTILE)], [launch(HOSTILE, 2)])

    def output(form):
        return builds.cli("compare", "old", "new", "--format", form, status=1).stdout

    assert builds.compare(status=1)["kernels"][0]["name"] == HOSTILE
    assert "\x1b" not in output("table") + output("markdown") + builds.cli("history").stdout
    assert "<b>" not in output("markdown") and "[a](b)" not in output("markdown")
    (row,) = csv.DictReader(io.StringIO(output("csv")))
    assert (row["name"], row["change"], row["verdict"]) == (
        "'" + HOSTILE.replace("\x1b", "\\x1b"),
        "1.0",
        "regressed",
    )


def test_markdown_of_a_large_program_fits_a_comment(builds):
    def program(slow):
        return [launch(f"kernel_number_{i}", slow if i < 30 else 1) for i in range(2000)]

    builds.add_pair(program(1), program(2))
    text = builds.cli("compare", "old", "new", "--format", "markdown", status=1).stdout
    assert len(text) < 65536
    assert "30 regressed, 1970 unchanged" in text


def test_lines_are_followed_by_their_text_when_an_edit_moves_them(builds):
    text = "x = load();  // model: index, load, store\ny = x * x;  // model: fp64\n"
    before = Kernel(fp64_flops=1e7, source=Source("/build/1/k.cu", text))
    after = Kernel(fp64_flops=1e9, source=Source("/build/2/k.cu", "// a new first line\n" + text))
    builds.add_pair([profile(before)], [profile(after)])
    line = builds.compare(status=1)["kernels"][0]["explanation"]["lines"][0]
    assert (line["line"], line["source"]) == (3, "y = x * x;")
    assert line["baseline_samples"] > 0
