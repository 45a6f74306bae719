"""The query command, its functions and the named queries."""

import random
import statistics

import pytest


def value(cli, expression, *options):
    return cli.json("query", f"SELECT {expression} AS v", *options)[0]["v"]


def test_sql_comes_from_an_argument_a_file_or_stdin(demo):
    sql = "-- as saved on Windows\r\nSELECT count(*) AS n\r\nFROM runs; -- done\r\n"
    (demo.folder / "q.sql").write_text(sql, encoding="utf-8-sig")
    for result in (
        demo.json("query", "--file", "q.sql"),
        demo.json("query", input=sql),
        demo.json("query", "-", input=sql),
    ):
        assert result == [{"n": 12}]


@pytest.mark.parametrize(
    ("typed", "bound"),
    [
        ("12", 12),
        ("-0.5", -0.5),
        ("007", "007"),
        ("12e345", "12e345"),
        ("'7'", "7"),
        ("", ""),
        ("a=';--", "a=';--"),
    ],
)
def test_parameters_are_bound(demo, typed, bound):
    assert repr(value(demo, ":x", "-p", f"x={typed}")) == repr(bound)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM _runs",
        "DELETE FROM runs",
        "CREATE TEMP TABLE t (x)",
        "ATTACH 'new.sqlite' AS other",
        "VACUUM INTO 'new.sqlite'",
        "PRAGMA journal_mode = DELETE",
        "PRAGMA query_only = OFF",
        "SELECT 1; DROP VIEW runs",
    ],
)
def test_queries_cannot_write(demo, sql):
    before = demo.db.read_bytes()
    assert "read-only" in demo("query", sql, status=2).stderr
    assert demo.db.read_bytes() == before
    assert not (demo.folder / "new.sqlite").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["SELECT 'é',\n  'é', nmae FROM runs"],
            "did you mean name?\nline 2, column 8:\n    'é', nmae FROM runs\n         ^",
        ),
        (["SELECT * FROM metric"], "did you mean metrics"),
        (["SELECT 1; SELECT 2"], "one statement"),
        (["SELECT :a"], "-p a=VALUE"),
        (["SELECT 1", "-p", "a=1"], "no parameter 'a'"),
        (["slowest-kernel"], "did you mean slowest-kernels"),
        (["kernel-over-time"], "needs -p kernel=VALUE"),
        (["SELECT 'a' REGEXP '('"], "bad regular expression"),
        (["SELECT percentile(1, 101)"], "from 0 to 100"),
        (["SELECT median(name) FROM runs"], "text"),
        ([" "], "empty"),
    ],
)
def test_errors_say_what_and_where(demo, arguments, message):
    assert message in demo("query", *arguments, status=2).stderr


def test_pasted_spaces_and_old_line_ends_are_white_space(demo):
    sql = "-- it's a comment\rSELECT /* ' */* FROM (SELECT\u00a0'a\u00a0b' AS x FROM runs) LIMIT\u00a01"
    assert demo.json("query", input=sql) == [{"x": "a\u00a0b"}]


def test_a_misspelt_metric_gets_a_hint(demo):
    hint = "did you mean gpu__time_duration.sum"
    assert hint in demo("query", "SELECT * FROM metrics WHERE name = 'gpu__time_duraton.sum'").stderr
    assert (
        hint
        in demo("query", "kernel-over-time", "-p", "kernel=gemm", "-p", "metric=gpu_time_duration.sum").stderr
    )
    assert (
        demo("query", "SELECT 1 FROM metrics WHERE name IN ('gpu__time_duration.sum', 'layer_norm')").stderr
        == ""
    )


@pytest.mark.parametrize("count", [2, 7, 100])
def test_statistics_agree_with_python(demo, count):
    rng = random.Random(count)
    numbers = [1e9 + rng.random() for _ in range(count)]
    (row,) = demo.json(
        "query",
        "SELECT median(value) m, percentile(value, 90) p, stddev(value) s, geomean(value) g "
        f"FROM json_each('{str([*numbers, None]).replace('None', 'null')}')",
    )
    assert row["m"] == pytest.approx(statistics.median(numbers), rel=1e-15)
    assert row["p"] == pytest.approx(statistics.quantiles(numbers, n=10, method="inclusive")[8], rel=1e-15)
    assert row["s"] == pytest.approx(statistics.stdev(numbers), rel=1e-6)
    assert row["g"] == pytest.approx(statistics.geometric_mean(numbers), rel=1e-13)


def test_statistics_of_too_little_are_null_and_slide_in_windows(demo):
    assert [value(demo, e) for e in ("median(NULL)", "stddev(1)", "geomean(-1)", "geomean(0)")] == [
        None,
        None,
        None,
        0,
    ]
    rows = demo.json(
        "query", "SELECT median(value) OVER (ROWS 2 PRECEDING) m FROM json_each('[1, 9, 2, 3, 8]')"
    )
    assert [row["m"] for row in rows] == [1, 5, 2, 3, 3]


def test_regexp_searches(demo):
    assert [value(demo, f"'layer_norm' REGEXP {p}") for p in ("'r_n'", "'^norm'", "NULL")] == [1, 0, None]


def test_slowest_kernels(demo):
    rows = demo.json("query", "slowest-kernels")
    assert rows[0]["name"] == "gemm"
    assert rows[0]["total_ns"] == demo.one("SELECT max(duration_ns) FROM actions WHERE run_id = 12")
    assert sum(row["percent"] for row in rows) == pytest.approx(100)


def test_named_queries_find_runs_and_kernels_like_commands(demo):
    newest = demo.json("query", "slowest-kernels")
    assert [demo.json("query", "slowest-kernels", "-p", f"run={run}") for run in ("latest", 12)] == [
        newest
    ] * 2
    assert (
        "did you mean 'build-12'" in demo("query", "slowest-kernels", "-p", "run=biuld-12", status=2).stderr
    )
    assert "did you mean softmax" in demo("query", "kernel-over-time", "-p", "kernel=soft").stderr


def test_kernel_over_time(demo):
    rows = demo.json(
        "query", "kernel-over-time", "-p", "kernel=gemm", "-p", "metric=launch__registers_per_thread"
    )
    assert [row["value"] for row in rows] == [128] * 11 + [255]


def test_time_by_nvtx(demo):
    rows = {row["path"]: row for row in demo.json("query", "time-by-nvtx", "-p", "run=build-01")}
    assert rows["step"]["total_ns"] == pytest.approx(
        demo.one("SELECT sum(duration_ns) FROM actions WHERE run_id = 1")
    )
    assert [rows[path]["launches"] for path in ("step", "step/forward", "step/forward/attention")] == [
        6,
        3,
        2,
    ]


def test_stall_reasons_of_a_real_kernel(corpus_cli):
    options = ["-p", "run=cutlass-a100/s8", "-p", "kernel=ReferenceGemm_kernel", "-p", "top=99"]
    rows = corpus_cli.json("query", "stall-reasons", *options)
    assert (rows[0]["reason"], round(rows[0]["percent"])) == ("lg_throttle", 77)
    assert sum(row["percent"] for row in rows) == pytest.approx(100)


def test_stall_reasons_are_listed_for_each_kernel(demo):
    assert len(demo.json("query", "stall-reasons", "-p", "top=1")) == 6


def test_occupancy_limits(demo):
    gemm = demo.json("query", "occupancy-limits")[0]
    assert (gemm["name"], gemm["limited_by"], gemm["blocks_per_sm"]) == ("gemm", "registers", 1)
