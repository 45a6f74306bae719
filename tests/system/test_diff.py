"""`diff` on synthetic launches: how they are named, what explains them, and the formats."""

import csv
import io

import profdb
import pytest
from builds import launch
from harness import Profdb
from test_export_report import in_a_series

from synthetic import Device, Kernel, Launch, Metric, RuleMessage, RuleResult, profile
from synthetic.tuning import write_steps

HOSTILE = '=k<b>|"x"\x1b[31m\n# [a](b)'


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """The runs naive, tiled, padded and smaller."""
    cli = Profdb(tmp_path_factory.mktemp("steps"))
    cli("ingest", *write_steps(cli.folder))
    return cli


def opcodes(**counts):
    return Metric("sass__inst_executed_per_opcode", sum(counts.values()), [*counts.values()], [*counts])


def explanation(builds, before, after):
    builds.add_pair([before], [after])
    return builds.cli.json("diff", "old", "new")["explanation"]


def test_the_json_has_both_launches_their_metrics_and_their_opcodes(builds):
    builds.add(
        "run",
        [
            Launch("a", [Metric("x__both", 4), Metric("x__gone", 1), opcodes(LDG=10, FFMA=5)], 2e6),
            Launch("b", [Metric("x__both", 5), opcodes(LDG=2, HMMA=7)], 1e6),
        ],
    )
    diff = builds.cli.json("diff", "a", "b")
    assert (diff["baseline"]["name"], diff["candidate"]["name"], diff["change"]) == ("a", "b", -0.5)
    metrics = {it["name"]: (it["baseline"], it["candidate"], it["change"]) for it in diff["metrics"]}
    assert metrics["x__both"] == (4, 5, 0.25)
    assert metrics["x__gone"] == (1, None, None)
    assert diff["opcodes"] == [
        {"opcode": "LDG", "baseline": 10, "candidate": 2},
        {"opcode": "HMMA", "baseline": 0, "candidate": 7},
        {"opcode": "FFMA", "baseline": 5, "candidate": 0},
    ]


@pytest.mark.parametrize(
    ("text", "action"),
    [("2", 2), ("k", 4), ("a:b:k", 2), ("a:b:ns::other", 3), ("ns::other", 3), ("new", 4), ("latest:k", 4)],
)
def test_a_launch_is_an_id_a_kernel_or_a_kernel_in_a_run(builds, text, action):
    builds.add("a:b", [launch(ms=1), launch(ms=2), launch("other", demangled_name="ns::other(float *)")])
    builds.add("new", [launch()])
    assert builds.cli.json("diff", "1", text)["candidate"]["action_id"] == action


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9999", "no action 9999"),
        ("gem", "did you mean 'gemm'"),
        ("build-01:nothing", "the run 'build-01' has no kernel named 'nothing'"),
        ("biuld-01:gemm", "biuld-01"),
        ("build-01", "has 6 kernels"),
        ("", "empty"),
    ],
)
def test_a_launch_that_is_not_found_gets_a_reason(demo, text, message):
    assert message in demo("diff", "gemm", text, status=2).stderr


def test_it_says_which_of_several_launches_it_took(builds):
    builds.add_pair([launch(ms=1), launch(ms=3)], [launch()])
    assert (
        "'old:k' names 2 launches in its run; action 2 is the longest"
        in builds.cli("diff", "old:k", "new").stdout
    )


@pytest.mark.parametrize(
    ("before", "after", "cause"), [("naive", "tiled", "uncoalesced"), ("tiled", "padded", "bank conflicts")]
)
def test_a_fix_and_its_undoing_lead_with_the_same_cause(steps, before, after, cause):
    for pair in ((before, after), (after, before)):
        explained = steps.json("diff", *pair)["explanation"]
        assert cause in explained["metrics"][0]["label"]
        assert explained["caveats"] == []


def test_less_data_is_not_called_faster(steps):
    diff = steps.json("diff", "padded", "smaller")
    (caveat,) = diff["explanation"]["caveats"]
    assert "different amounts of work" in caveat and "25% of the data" in caveat
    assert "as fast" not in diff["summary"]


def test_work_that_moves_to_tensor_cores_leads(builds):
    def gemm(ms, **counts):
        name = "sass__inst_executed_per_opcode_with_modifier_all"
        return Launch(
            duration_ns=ms * 1e6, metrics=[Metric(name, sum(counts.values()), [*counts.values()], [*counts])]
        )

    explained = explanation(builds, gemm(8, FFMA=64_000_000), gemm(1, **{"HMMA.16816.F32": 1_000_000}))
    first = explained["metrics"][0]
    assert (first["label"], first["baseline"], first["candidate"]) == ("tensor operations", 0, 4096e6)
    assert not first["opposes"]
    assert [(it["label"], it["differs"]) for it in explained["work"]] == [("arithmetic operations", False)]
    assert explained["caveats"] == []


def test_other_gpus_are_said(builds):
    (caveat,) = explanation(builds, launch(ms=2), launch(device=Device(name="Other GPU")))["caveats"]
    assert "different GPUs" in caveat and "Other GPU" in caveat


def test_leaving_a_debug_build_is_not_credited_to_the_change(builds):
    builds.add_pair([profile(Kernel(spill_bytes=4e9))], [profile(Kernel())])
    builds.cli.sql("UPDATE _actions SET debug_build = 1 WHERE action_id = 1")
    diff = builds.cli.json("diff", "old", "new")
    assert (diff["baseline"]["debug_build"], diff["candidate"]["debug_build"]) == (True, False)
    assert diff["explanation"]["metrics"] == diff["explanation"]["lines"] == []
    for form in ("table", "markdown", "csv"):
        done = builds.cli("diff", "old", "new", "--format", form)
        assert "only the baseline is a debug build" in done.stdout + done.stderr
        assert "as fast" not in done.stdout
    for form in ("table", "json"):
        done = builds.cli("show", "1", "--format", form)
        assert "nvcc -G" in done.stdout + done.stderr


def test_launches_without_metrics_or_durations_still_compare(builds):
    builds.add_pair([launch()], [launch("bare", 0)])
    assert "The candidate has no measured duration" in builds.cli("diff", "old", "new", "--source").stdout


def test_all_and_metric_choose_the_metrics(steps):
    def names(*options):
        return [it["name"] for it in steps.json("diff", "tiled", "padded", *options)["metrics"]]

    assert set(names()) < set(names("--all"))
    assert len(set(names("--all"))) == len(names("--all"))
    assert sorted(names("--metric", "DRAM__bytes_*.sum")) == ["dram__bytes_read.sum", "dram__bytes_write.sum"]
    assert "no collected metric" in steps("diff", "tiled", "padded", "--metric", "zzz", status=2).stderr


def test_names_stay_text(builds):
    builds.add_pair([launch(HOSTILE, metrics={HOSTILE: 1})], [launch(HOSTILE, 2, {HOSTILE: 2})])
    table, markdown, rows = (
        builds.cli("diff", "1", "2", "--format", form).stdout for form in ("table", "markdown", "csv")
    )
    assert "\x1b" not in table + markdown + rows
    assert "<b>" not in markdown and "[a](b)" not in markdown
    assert any(row["name"].startswith("'=k") for row in csv.DictReader(io.StringIO(rows)))


def test_python_gives_what_the_command_does(steps):
    database = profdb.open(steps.db)
    diff = database.diff("tiled:transpose", 3, source=True)
    assert diff.to_dict() == steps.json("diff", "tiled:transpose", "3", "--source")
    assert f"{diff!r}\n" == steps("diff", "tiled:transpose", "3", "--source").stdout
    assert (diff.baseline.run, diff.candidate.run, diff.caveats) == ("tiled", "padded", [])
    assert diff.change == next(it.change for it in diff.metrics if it.name == "gpu__time_duration.sum")
    with pytest.raises(profdb.NotFoundError):
        database.diff(1, "nothing")


def test_a_change_of_clock_is_a_caveat_only_where_it_could_account_for_the_time(builds):
    def at(ghz, ms):
        return launch(ms=ms, metrics={"gpc__cycles_elapsed.avg.per_second": ghz * 1e9})

    builds.add("run", [at(1.5, 1), at(1, 1.5), at(1.4, 20)])
    assert "clock changed" in builds.cli.json("diff", 1, 2)["explanation"]["caveats"][0]
    unexplained = builds.cli.json("diff", 1, 3)
    assert unexplained["explanation"]["caveats"] == []
    assert "clock changed too" in unexplained["notes"][0] and "No counter" in unexplained["notes"][1]


def test_a_limit_is_never_fixed_and_one_cause_is_listed_once(builds):
    def stored(*findings):
        return [
            RuleResult(rule, [RuleMessage("Text.", title=title)], section="Section")
            for rule, title in findings
        ]

    small = [("SOLBottleneck", "Small Grid"), ("LaunchConfiguration", "Small Grid")]
    before = launch(ms=2, rule_results=stored(("HighPipeUtilization", "Low Utilization"), *small))
    rules = ("HighPipeUtilization", "SOLBottleneck", "LaunchConfiguration")
    after = launch(rule_results=[RuleResult(rule, [], section="Section") for rule in rules])
    assert [it["title"] for it in explanation(builds, before, after)["fixed_findings"]] == ["Small Grid"]


def test_a_change_since_the_previous_run_is_no_finding_of_the_pair(builds):
    builds.add_series(
        [[profile(Kernel(registers=count))] for count in (32, 64)]
        + [[profile(Kernel(registers=64, bytes_read=1e8))]]
    )
    builds.cli("rules", "run")
    assert builds.cli.column("SELECT action_id FROM findings WHERE rule = 'RegistersRose'") == [2]
    assert "RegistersRose" not in builds.cli("diff", 2, 3, "--format", "json").stdout


def test_launches_of_a_series_are_told_apart_and_show_has_their_properties(builds):
    builds.add("run", [in_a_series("block=64"), in_a_series("block=128")])
    baseline, candidate, *_ = builds.cli("diff", 1, 2).stdout.splitlines()
    assert baseline.endswith("block=64)") and candidate.endswith("block=128)")
    shown = builds.cli("show", 2).stdout
    for text in ("block=128", "on SpeedOfLight: Look here", "green context", "does not fully support"):
        assert text in shown


def test_the_work_of_the_unit_that_was_the_limit_leads(builds):
    def with_loads(ms, busy, shared, sectors):
        units = ("sm__inst_executed_pipe_lsu", "gpu__compute_memory_throughput", "sm__throughput")
        metrics = {f"{unit}.avg.pct_of_peak_sustained_elapsed": busy for unit in units} | {
            "smsp__inst_executed_op_shared_ld.sum": shared,
            "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": sectors,
            "launch__grid_size": 4096.0,
            "gpc__cycles_elapsed.avg.per_second": 1.3e9,
        }
        return launch(ms=ms, metrics=metrics)

    found = explanation(builds, with_loads(7.5, 90.0, 336e6, 8e7), with_loads(3, 70.0, 101e6, 1e7))
    assert found["metrics"][0]["label"] == "shared memory loads"


@pytest.mark.parametrize(("ms", "is_new"), [(1, False), (10, True)])
def test_a_stall_whose_share_rose_is_new_only_if_its_time_did(builds, ms, is_new):
    def stalled(ms, **cycles):
        name = "smsp__average_warps_issue_stalled_{}_per_issue_active.ratio"
        return launch(
            ms=ms, metrics={name.format(it): float(n) for it, n in {"selected": 1, **cycles}.items()}
        )

    found = explanation(
        builds, stalled(10, long_scoreboard=80, barrier=20), stalled(ms, long_scoreboard=1, barrier=15)
    )
    assert [it["title"] for it in found["findings"]] == ["Stalled on barrier"] * is_new
