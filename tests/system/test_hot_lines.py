"""The hottest source lines: the named query, the source_files view and source_text()."""

import re

import pytest
from harness import ROOT

from synthetic import Function, Instruction, Launch, Metric, build_module, demo_report, mangle, write_report

STALLED = "smsp__pcsamp_warps_issue_stalled_"
FILE = "/src/kernel.cu"
TEXT = "first\n\t  second\nthird\n"
# Two instructions on line 2, and then an address that belongs to no function.
FUNCTION = Function(mangle("k"), [Instruction(1), Instruction(2), Instruction(2), Instruction(3)])
PCS = [*FUNCTION.pcs, 0x1000]
SAMPLED = {
    "inst_executed": [90, 5, 5, 100, 0],
    "smsp__pcsamp_sample_count": [10, 30, 30, 0, 30],
    STALLED + "selected": [10, 25, 5, 0, 0],
    STALLED + "barrier": [0, 5, 12, 0, 30],
    STALLED + "wait": [0, 0, 13, 0, 0],
    STALLED + "wait_not_issued": [0, 0, 13, 0, 0],
}


def launch(counters, text=TEXT, name="k", **module_options):
    metrics = [Metric(metric, sum(values), values, PCS) for metric, values in counters.items()]
    module = build_module([FUNCTION], {} if text is None else {FILE: text}, **module_options)
    return Launch(name, metrics, modules=[module])


def ingest(cli, *launches, run="run", **details):
    cli("ingest", write_report(cli.folder / f"{run}.ncu-rep", launches, **details))


def hot_lines(cli, *columns, **parameters):
    options = [word for name, value in parameters.items() for word in ("-p", f"{name}={value}")]
    return [tuple(row[column] for column in columns) for row in cli.json("query", "hot-lines", *options)]


def test_lines_rank_by_their_share_of_all_samples(cli):
    ingest(cli, launch(SAMPLED))
    assert hot_lines(cli, "file", "line", "text", "samples", "instructions", "percent", "stall") == [
        (FILE, 2, "second", 60, 10, 60, "barrier"),
        (FILE, 1, "first", 10, 90, 10, None),
    ]


@pytest.mark.parametrize("samples", [{}, {"smsp__pcsamp_sample_count": [0] * 5}], ids=["none", "all zero"])
def test_without_samples_lines_rank_by_instructions(cli, samples):
    ingest(cli, launch({"inst_executed": SAMPLED["inst_executed"], **samples}))
    assert hot_lines(cli, "line", "samples", "percent") == [(3, None, 50), (1, None, 45), (2, None, 5)]


def test_samples_are_the_sum_of_the_stalls_where_no_total_was_collected(cli):
    ingest(cli, launch({name: values for name, values in SAMPLED.items() if name.startswith(STALLED)}))
    assert hot_lines(cli, "line", "samples", "instructions") == [(2, 60, None), (1, 10, None)]


def test_launches_of_a_kernel_add_up_and_parameters_choose_among_them(cli):
    ingest(cli, launch(SAMPLED), launch(SAMPLED), launch(SAMPLED, name="other"), run="old", time=1000)
    ingest(cli, launch(SAMPLED), run="new", time=2000)
    assert hot_lines(cli, "name", "samples", top=1) == [("k", 60)]
    assert hot_lines(cli, "name", "samples", top=1, run="old") == [("k", 120), ("other", 60)]
    assert hot_lines(cli, "name", "samples", top=1, kernel="other") == [("other", 60)]
    assert hot_lines(cli, "name", "samples", top=1, action=1) == [("k", 60)]


def test_lines_without_imported_source_have_no_text(cli):
    ingest(cli, launch(SAMPLED, text=None))
    assert hot_lines(cli, "line", "text") == [(2, None), (1, None)]


def test_code_without_line_tables_has_no_lines(cli):
    ingest(cli, launch(SAMPLED, line_tables=False))
    assert hot_lines(cli, "line") == []


@pytest.mark.parametrize(
    "text", ["one\n\nthree\n", "one\n\nthree", "one\r\n\r\nthree\r\n", "\ufeffone\r\n\r\nthree"], ids=repr
)
def test_source_text_gives_the_same_lines_however_the_file_was_saved(cli, text):
    ingest(cli, launch(SAMPLED, text=text))
    lines = "SELECT source_text(compressed, value) AS text FROM source_files, json_each('[0,1,2,3,4,null]')"
    assert [row["text"] for row in cli.json("query", lines)] == [None, "one", "", "three", None, None]
    whole = "SELECT file, bytes, source_text(compressed) AS text FROM source_files"
    assert cli.json("query", whole) == [{"file": FILE, "bytes": len(text.encode()), "text": text}]


def test_source_text_says_what_it_needs(cli):
    ingest(cli, launch(SAMPLED))
    assert (
        "`compressed` column" in cli("query", "SELECT source_text(file) FROM source_files", status=2).stderr
    )


def test_the_demo_regression_shows_on_the_line_that_spills(cli):
    cli("ingest", *(demo_report(build).write(cli.folder / f"{build}.ncu-rep") for build in (11, 12)))
    before, after = (dict(hot_lines(cli, "line", "samples", kernel="gemm", run=run)) for run in (11, 12))
    assert max(after, key=lambda line: after[line] - before[line]) == 21


def test_real_samples_agree_with_a_plain_join(corpus_cli):
    action = corpus_cli.one(
        "SELECT action_id FROM actions a JOIN runs r USING (run_id) "
        "WHERE r.name = 'cutlass-a100/s8' AND a.name = 'ReferenceGemm_kernel'"
    )
    expected = corpus_cli.sql(
        "SELECT s.file, s.line, sum(i.value) AS samples FROM metric_instances i "
        "JOIN source_lines s ON s.action_id = i.action_id AND s.pc = i.correlation_id "
        "WHERE i.action_id = ? AND i.name = 'smsp__pcsamp_sample_count' "
        "GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 3",
        action,
    )
    assert hot_lines(corpus_cli, "file", "line", "samples", action=action, top=3) == expected
    [(text, stall)] = hot_lines(corpus_cli, "text", "stall", action=action, top=1)
    assert text.startswith("accumulator +=")
    assert stall == "lg_throttle"


def test_show_source_prints_the_hottest_lines(cli):
    ingest(cli, launch(SAMPLED, text="first\nsecond\x1b[2J\n"))
    shown = cli("show", "k", "--source")
    assert [line.split() for line in shown.stdout.splitlines()[-2:]] == [
        ["kernel.cu:2", "60.0", "60", "barrier", "second\\x1b[2J"],
        ["kernel.cu:1", "10.0", "10", "first"],
    ]
    assert shown.stderr == ""
    assert cli.json("show", "k", "--source")[1] == {
        "file": FILE,
        "line": 1,
        "text": "first",
        "samples": 10,
        "instructions": 90,
        "percent": 10,
        "stall": None,
    }


@pytest.mark.parametrize(
    ("incomplete", "lines", "advice"),
    [
        (launch({}), 0, "--section SourceCounters"),
        (launch(SAMPLED, line_tables=False), 0, "-lineinfo"),
        (launch(SAMPLED, text=None), 2, "--import-source"),
        (launch({"inst_executed": SAMPLED["inst_executed"]}), 3, "no PC samples"),
    ],
)
def test_show_source_says_how_to_collect_what_is_missing(cli, incomplete, lines, advice):
    ingest(cli, incomplete)
    assert advice in cli("show", "--source").stderr
    assert len(cli.json("show", "--source")) == lines


def test_the_lines_of_one_action_cost_no_scan_of_the_others(cli):
    ingest(cli, launch(SAMPLED))
    query = (ROOT / "sql/queries/hot_lines.sql").read_text()
    plan = cli.json(
        "query",
        f"EXPLAIN QUERY PLAN {query}",
        "-p",
        "action=1",
        "-p",
        "run=a",
        "-p",
        "kernel=k",
        "-p",
        "top=5",
    )
    steps = [row["detail"] for row in plan]
    assert any(step.startswith("SEARCH i USING") for step in steps)
    assert [step for step in steps if re.match(r"SCAN (a|i|l|m|f)\b", step)] == []
