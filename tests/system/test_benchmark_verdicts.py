"""`compare`, `gate`, `history` and the page on benchmark results."""

import json

import pytest
from browser import open_page
from gating import obstacles, outside_ci  # noqa: F401
from harness import Profdb


def table(rows):
    return "name,value,unit\n" + "".join(f"{row}\n" for row in rows)


def compare(cli, before, after, *options, status=0):
    for run, rows in (("a", before), ("b", after)):
        cli("ingest", "-", "--run", run, "--device", "A100", input=table(rows))
    result = cli.json("compare", "a", "b", *options, status=status)
    return result, {it["name"]: it["verdict"] for it in result["kernels"]}


def slowed(path, pick):
    file = json.loads(path.read_text())
    states = [state for it in file["benchmarks"] for state in it["states"] if not state["is_skipped"]]
    means = [
        it["data"][0] for state in states for it in state["summaries"] if it["tag"] == "nv/cold/time/gpu/mean"
    ]
    mean = pick(means, key=lambda it: float(it["value"]))
    mean["value"] = str(1.1 * float(mean["value"]))
    return json.dumps(file)


@pytest.mark.parametrize("pick", [min, max])
def test_the_real_pair_passes_and_one_slower_case_fails(cli, corpus, pick):
    cli("ingest", *corpus.glob("benchmarks/nvbench-*.json"))
    result = cli.json("compare", "nvbench-a", "nvbench-b")
    assert (result["verdict"], result["summary"]) == ("unchanged", "88 unchanged")
    cli("ingest", "-", "--run", "slow", input=slowed(corpus / "benchmarks/nvbench-b.json", pick))
    kernels = cli.json("compare", "nvbench-a", "slow", status=1)["kernels"]
    assert [(it["kind"], round(it["change"], 2)) for it in kernels if it["fails_gate"]] == [
        ("benchmark", 0.1)
    ]


def test_each_case_is_judged_in_its_own_unit_and_direction(cli):
    before = ["tiny,5,ns", "rate,100,GB/s", "faster,100,GB/s", "size,10,MB", "same,1,ms", "same,7,TFLOPS"]
    after = ["tiny,6,ns", "rate,80,GB/s", "faster,120,GB/s", "size,8,MB", "same,1000,us", "same,7,TFLOPS"]
    result, verdicts = compare(cli, before, after, status=1)
    assert verdicts == {
        "tiny": "regressed",
        "rate": "regressed",
        "faster": "improved",
        "size": "improved",
        "same": "unchanged",
    }
    assert {"same [ns]", "same [TFLOPS]"} < {it["label"] for it in result["kernels"]}
    series = {
        it["label"]: (it["unit"], it["better"], it["points"][-1]["value"])
        for it in cli.json("history")["series"]
    }
    assert series["rate"] == ("GB/s", "higher", 80) and series["tiny"] == ("ns", "lower", 6)


def test_names_that_would_be_one_kernel_are_different_cases(cli):
    _, verdicts = compare(cli, ["k,1,ms", "sort_gpu_1024,1,ms"], ["k,1,ms", "sort_gpu_4096,4,ms"])
    assert verdicts == {"k": "unchanged", "sort_gpu_1024": "removed", "sort_gpu_4096": "added"}


def test_a_unit_without_a_direction_fails_either_way_until_the_settings_tell(cli):
    result, verdicts = compare(
        cli, ["quality,50,points", "k,1,ms"], ["quality,60,points", "k,1,ms"], status=1
    )
    assert (
        verdicts["quality"] == "inconclusive" and "which way is better" in result["kernels"][0]["reasons"][0]
    )
    assert cli.json("compare", "a", "b", "--metric", "value:lower", status=1)["verdict"] == "regressed"
    (cli.folder / "profdb.toml").write_text('[[kernel]]\nname = "qual*"\nbetter = "higher"\n')
    assert cli.json("compare", "a", "b")["verdict"] == "improved"


@pytest.mark.parametrize(
    ("before", "after", "verdict", "overall"),
    [
        ("1", "failed", "regressed", "regressed"),
        ("1", "skipped", "inconclusive", "inconclusive"),
        ("1", None, "removed", "inconclusive"),
        ("failed", "failed", "inconclusive", "inconclusive"),
        (None, "failed", "inconclusive", "inconclusive"),
        ("skipped", "1", "added", "unchanged"),
        ("skipped", "skipped", None, "unchanged"),
    ],
)
def test_a_case_without_a_result(cli, before, after, verdict, overall):
    sides = (["k,100,ms"] + [f"odd,{value},ms"] * bool(value) for value in (before, after))
    result, verdicts = compare(cli, *sides, status=int(overall == "regressed"))
    assert (verdicts.get("odd"), result["verdict"]) == (verdict, overall)


def google(host, cpus=8, ns=100, rate=1e9):
    context = {"date": "2025-03-04T22:20:08+01:00", "host_name": host, "num_cpus": cpus}
    return json.dumps(
        {"context": context, "benchmarks": [{"name": "k", "real_time": ns, "bytes_per_second": rate}]}
    )


def test_different_machines_are_not_compared_unawares(cli):
    for run, text in {"a": google("one"), "b": google("two"), "c": google("one", cpus=64)}.items():
        cli("ingest", "-", "--run", run, input=text)
        cli("ingest", "-", "--run", f"named-{run}", "--device", "H100" if run == "c" else "A100", input=text)
    assert "ran on one and the candidate on two" in obstacles(cli.json("compare", "a", "b", status=3))["gpu"]
    assert "64 CPUs" in obstacles(cli.json("compare", "a", "c", status=3))["gpu"]
    assert "H100" in obstacles(cli.json("compare", "named-a", "named-c", status=3))["gpu"]
    assert cli.json("compare", "named-a", "named-b")["notes"] == []
    cli("ingest", "-", "--run", "bare", input=table(["k,100,ns"]))
    result = cli.json("compare", "named-a", "bare", status=3)
    assert "an unnamed machine" in obstacles(result)["gpu"] and "--device" in result["notes"][0]
    assert "--device" in cli.json("compare", "bare", "bare")["notes"][0]


def ingest_programs(cli, run, times, label=""):
    for program, ns in times.items():
        results = [{"name": "base", "real_time": ns, "label": label}]
        file = {"context": {"executable": f"{run}/{program}"}, "benchmarks": results}
        cli("ingest", "-", "--run", run, "--device", "A100", input=json.dumps(file))


def test_programs_tell_apart_the_benchmarks_of_one_name(cli):
    ingest_programs(cli, "a", {"scan": 100, "sort": 120, "reduce": 140, "merge": 90})
    ingest_programs(cli, "b", {"scan": 100, "sort": 120, "reduce": 180})
    assert [
        (it["label"], it["verdict"]) for it in cli.json("compare", "a", "b", status=1)["kernels"][:2]
    ] == [
        ("base [reduce]", "regressed"),
        ("base [merge]", "removed"),
    ]
    ingest_programs(cli, "old", {"bench_old": 100})
    ingest_programs(cli, "new", {"bench_new": 120})
    assert cli.json("compare", "old", "new", status=1)["summary"] == "1 regressed"


def test_a_case_with_another_label_may_be_another_case(cli):
    ingest_programs(cli, "a", {"bench": 100}, label="n=1024")
    ingest_programs(cli, "b", {"bench": 50}, label="n=512")
    result = cli.json("compare", "a", "b")
    assert result["verdict"] == "inconclusive" and "'n=1024' to 'n=512'" in result["notes"][0]


def test_a_failed_case_needs_no_unit(cli):
    _, verdicts = compare(cli, ["k,1,ms", "mm,9,TFLOPS"], ["k,1,ms", "mm,failed,"], status=1)
    assert verdicts == {"mm": "regressed", "k": "unchanged"}


def test_a_counter_can_be_gated(cli):
    cli("ingest", "-", "--run", "a", input=google("one"))
    cli("ingest", "-", "--run", "b", input=google("one", rate=8e8))
    assert (
        cli.json("compare", "a", "b", "--metric", "bytes_per_second", status=1)["kernels"][0]["better"]
        == "higher"
    )


def test_a_gate_runs_the_suite_and_takes_no_commit_from_its_file(cli):
    def gate(ms, commit, status):
        (cli.folder / "results.csv").write_text(f"name,value,unit,commit\nk,{ms},ms,stale\n")
        options = ["--commit", commit, "--branch", "main", "--device", "A100", "--allow", "no-baseline"]
        return json.loads(
            cli("gate", *options, "--format", "json", "--", "cp", "results.csv", "{}", status=status).stdout
        )

    gate(1, "c1", 0)
    assert gate(1, "c2", 0)["verdict"] == "unchanged"
    assert gate(1.2, "c3", 1)["runs"] > 1
    assert cli.sql("SELECT DISTINCT run_commit, device FROM benchmarks") == [
        (f"c{n}", "A100") for n in (1, 2, 3)
    ]
    assert cli.column("SELECT kind FROM verdicts WHERE name = 'k' AND fails_gate") == ["benchmark"]


def test_no_advice_about_kernels_is_given(cli):
    compare(cli, ["k,1,ms"], ["k,2,ms"], status=1)
    cli("rules", "run")
    assert cli.one("SELECT count(*) FROM rule_results") == 0
    for command in (["compare", "a", "b"], ["diff", "a:k", "b:k"], ["show", "k"]):
        done = cli(*command, status=None)
        assert "ncu" not in done.stdout + done.stderr
    assert (
        "no launches"
        in cli("export", "--format", "ncu-rep", "--run", "a", "-o", "a.ncu-rep", status=2).stderr
    )


def test_results_survive_a_merge_and_a_removal(cli, tmp_path):
    compare(cli, ["k/8,1,ms", "old/2,1,ms"], ["k/8,1,ms"])
    other = Profdb(tmp_path, "other.sqlite")
    other("merge", cli.db)
    other("rm", "a")
    other("check")
    assert other.json("query", "SELECT name, arg0, unit FROM benchmarks") == [
        {"name": "k/8", "arg0": 8, "unit": "ns"}
    ]


def test_the_page_plots_a_sweep_with_both_builds(cli):
    sweep = [f"copy/size={size},{size * factor},us" for factor in (1, 2) for size in (1024, 64, 256)]
    compare(cli, sweep[:3], sweep[3:], status=1)
    cli("report", "-o", "page.html", "--baseline", "a", "--candidate", "b")
    browser = open_page(cli.folder / "page.html")
    assert browser.texts("#sweeps option") == ["copy against size · A100"]
    lines = browser.run(
        'return Chart.getChart(one("#sweeps canvas")).data.datasets.map((it) => [it.label, it.data]);'
    )
    assert lines == [
        [side, [{"x": size, "y": 1000 * size * factor} for size in (64, 256, 1024)]]
        for side, factor in (("baseline", 1), ("candidate", 2))
    ]
    assert browser.texts("#roofline, #findings, #source") == []
    assert browser.texts("#menu a") == ["Overview", "Kernels", "History"]


DENIED = "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission."


def test_a_refusal_of_the_counters_names_the_other_ways(cli):
    refused = cli("ingest", "-", input=f"==PROF== Connected\n{DENIED}\n", status=2).stderr
    done = cli("gate", "--format", "json", "--", "sh", "-c", f"echo {DENIED}; exit 1", status=3)
    assert DENIED in done.stderr
    for message in (refused, obstacles(json.loads(done.stdout))["command"]):
        assert all(
            way in message for way in ("performance counters", "nsys", "benchmark suite", "compiled code")
        )


def test_a_gate_does_not_wait_for_what_its_command_leaves_running(cli):
    script = "mkfifo hold; cat hold & printf 'k,1,ms' > {}"
    try:
        cli("gate", "--allow", "no-baseline", "--", "sh", "-c", script)
    finally:
        (cli.folder / "hold").write_text("")
    assert cli.column("SELECT duration_ns FROM actions") == [1e6]
