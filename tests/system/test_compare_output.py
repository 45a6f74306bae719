"""Explanations, and the formats that they are printed in."""

import csv
import io
import re
from xml.etree import ElementTree

import profdb
import pytest
from builds import launch
from harness import ROOT, Profdb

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


@pytest.mark.parametrize("stem", ["kernel_", "&<é>*" * 300], ids=["plain", "escaped"])
def test_markdown_keeps_the_worst_when_everything_regressed(builds, stem):
    def program(step):
        return [launch(f"{stem}{i}", 1 + step * (i + 100)) for i in range(1500)]

    builds.add_pair(program(0), program(0.01))
    text = builds.cli("compare", "old", "new", "--format", "markdown", status=1).stdout
    assert len(text.encode()) < 65536
    rows = [line for line in text.splitlines() if line.startswith("|")][2:]
    assert "1499" in rows[0] and "+1599%" in rows[0]
    assert f"Not shown: {1500 - len(rows)} more rows." in text
    assert "1499: regressed" in text


def test_markdown_lists_what_fails_before_what_is_muted(builds):
    builds.configure('mute = ["warmup_*"]')
    builds.add_pair(
        *([launch(f"warmup_{i}", ms**2) for i in range(150)] + [launch("gemm", ms)] for ms in (1, 2))
    )
    text = builds.cli("compare", "old", "new", "--format", "markdown", status=1).stdout
    assert text.index("| gemm") < text.index("| warmup") and "#### gemm: regressed" in text


def test_junit_has_the_same_names_in_every_build_and_any_character(builds):
    builds.add_series([[launch("k\uffff\ufffe\U0001f680", ms)] for ms in (1, 1, 2)])
    suites = [
        ElementTree.fromstring(builds.cli("compare", *sides, "--format", "junit", status=None).stdout)[0]
        for sides in (("r0", "r1"), ("r1", "r2"))
    ]
    assert {(suite.get("name"), suite[0].get("name")) for suite in suites} == {
        ("profdb", "k\\uffff\\ufffe\U0001f680")
    }


def test_a_total_that_fails_is_in_markdown_and_junit(builds):
    builds.add_pair([launch(), launch("before", 1)], [launch(), launch("after", 9)])
    suite = ElementTree.fromstring(builds.cli("compare", "old", "new", "--format", "junit", status=1).stdout)[
        0
    ]
    assert int(suite.get("failures")) == len(suite.findall(".//failure")) > 0
    assert ": regressed\n\n- " in builds.cli("compare", "old", "new", "--format", "markdown", status=1).stdout


@pytest.mark.parametrize("form", ["table", "markdown", "junit", "csv"])
def test_an_improvement_is_explained_like_a_regression(demo, form):
    text = demo("compare", "build-12", "build-11", "--format", form).stdout
    for part in ("improved", "255 → 128", "Findings that are gone", "Lines that lost samples", "gemm.cu:"):
        assert part in text


@pytest.mark.parametrize("form", ["table", "markdown", "junit", "json"])
def test_one_kernel_under_two_names_leads_to_diff(builds, form):
    builds.add_pair([launch("naive", 2), launch("naive", 2)], [launch("tiled", 1)])
    text = builds.cli("compare", "old", "new", "--format", form, status=None).stdout.replace("\\", "")
    actions = re.search(r"profdb diff (\d+) (\d+)", text).groups()
    names = [builds.cli.one("SELECT name FROM actions WHERE action_id = ?", int(it)) for it in actions]
    assert names == ["naive", "tiled"] and "naive=tiled" in text
    paired = builds.compare("--alias", "naive=tiled")
    assert paired["verdict"] == "improved" and not any("profdb diff" in note for note in paired["notes"])


def keys_of(value):
    if isinstance(value, dict):
        return set(value) | keys_of(list(value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


def test_every_field_of_the_json_is_documented(demo):
    metrics = ("--metric", "duration", "--metric", "launch__registers_per_thread")
    results = [
        demo.json("compare", "build-11", "build-12", *metrics, status=1),
        demo.json("compare", "build-11", "branch:absent", status=3),
        demo.json("history"),
    ]
    assert keys_of(results) - set(re.findall(r"`(\w+)`", (ROOT / "docs/json.md").read_text())) == set()


def test_every_format_says_how_the_total_moved_and_what_was_paired(builds):
    builds.add_pair([launch(ms=3), launch("gone")], [launch(ms=3), launch("new", 1), launch("more", 0.4)])

    def output(form):
        return builds.cli("compare", "old", "new", "--format", form, status=None).stdout

    result = profdb.open(builds.cli.db).compare("old", "new")
    assert (result.gpu_time.change, result.gpu_time.paired_share) == pytest.approx((0.1, 6 / 8.4))
    assert [total.candidate_ns for total in result.totals if total.kind == "run"] == [4.4e6]
    assert re.search(r"4 ms → 4.4 ms \(\+10.0%\), 71(.4)?% of it paired", result.summary)
    builds.cli("report", "-o", "page.html")
    for text in (
        *map(output, ("table", "markdown", "junit", "json")),
        (builds.cli.folder / "page.html").read_text(),
    ):
        assert result.summary in text
    for row in csv.DictReader(io.StringIO(output("csv"))):
        assert (float(row["gpu_time_change"]), float(row["paired_share"])) == pytest.approx((0.1, 6 / 8.4))


def test_a_wrapper_is_labelled_by_what_it_wraps(builds):
    kernel = launch("Kernel", demangled_name="void cutlass::Kernel<cutlass_80_simt_sgemm>(T1::Params)")
    builds.add_pair([kernel], [kernel])
    assert builds.compare()["kernels"][0]["label"] == "Kernel<cutlass_80_simt_sgemm>"


def test_an_alias_that_matches_nothing_earns_a_note(builds):
    builds.add_pair([launch()], [launch()])
    assert "nosuch" in "\n".join(builds.compare("--alias", "nosuch=k")["notes"])


def test_what_fails_is_not_buried(builds):
    builds.add_pair(
        [launch(f"k{i}", grid=(1, 1, 1)) for i in range(60)],
        [launch(f"k{i}", 2 if i == 41 else 1, grid=(2, 1, 1)) for i in range(60)],
    )
    text = builds.cli("compare", "old", "new", status=1).stdout
    assert set(re.findall(r"^k\d+", text, re.MULTILINE)) == {"k41"} and "Not shown: 59" in text
