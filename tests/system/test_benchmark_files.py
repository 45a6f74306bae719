"""Reading benchmark results: real files, those that the real tools write here, and people's own."""

import gzip
import json
import shutil
import statistics
import struct
import subprocess
from pathlib import Path

import pytest
from gating import commit_file, git, outside_ci  # noqa: F401
from harness import outside_environment


def stored(cli, columns="name, value, unit"):
    return cli.sql(f"SELECT {columns} FROM benchmarks ORDER BY action_id")


def counters(cli, name):
    query = """SELECT c.name, c.value, c.unit, c.better FROM benchmark_counters c
        JOIN actions a USING (action_id) WHERE a.name = ?"""
    return {row[0]: row[1:] for row in cli.sql(query, name)}


def test_nvbench_gives_its_own_values(cli, corpus):
    path = corpus / "benchmarks/nvbench-a.json"
    file = json.loads(path.read_text())
    cli("ingest", path, "--device", "ignored")

    def mean(state):
        means = [it for it in state["summaries"] or [] if it["tag"] == "nv/cold/time/gpu/mean"]
        return 1e9 * float(means[0]["data"][0]["value"]) if means else None

    assert stored(cli, "benchmark, device, duration_ns, reason") == [
        (benchmark["name"], file["devices"][state["device"]]["name"], mean(state), state.get("skip_reason"))
        for benchmark in file["benchmarks"]
        for state in benchmark["states"]
    ]
    assert set(cli.column("SELECT workload FROM actions")) == {"benchmark"}
    assert cli.sql("SELECT commit_id, branch FROM runs") == [(None, None)], "those are NVBench's own"
    sweep = """SELECT BlockSize, NumBlocks FROM benchmarks
        WHERE benchmark = 'copy_sweep_grid_shape' AND device = 'Quadro GV100' AND BlockSize > 300"""
    assert cli.json("query", sweep) == [{"BlockSize": 1024, "NumBlocks": n} for n in (64, 256, 1024)]
    rate = counters(cli, "copy_type_sweep/T=U8")["nv/cold/bw/global/bytes_per_second"]
    assert rate[1:] == ("byte/s", "higher")


def test_nvbench_samples_are_read_only_from_beside_the_file(cli):
    def summary(tag, **data):
        return {"tag": tag, "hint": "duration", "data": [{"name": k, "value": v} for k, v in data.items()]}

    samples = summary("nv/json/bin:nv/cold/sample_times", filename="/elsewhere/r.json-bin/0.bin", size="2")
    states = [{"summaries": [summary("nv/cold/time/gpu/mean", value="0.375"), samples]}]
    thrown = [{"is_skipped": True, "skip_reason": "Unexpected error: out of memory"}]
    benchmarks = [{"name": "a", "states": states}, {"name": "b", "states": thrown}]
    (cli.folder / "r.json").write_text(json.dumps({"benchmarks": benchmarks}))
    (cli.folder / "r.json-bin").mkdir()
    (cli.folder / "r.json-bin/0.bin").write_bytes(struct.pack("<2f", 0.25, 0.5))
    cli("ingest", "r.json")
    assert stored(cli, "duration_ns, status") == [(375e6, "measured"), (None, "failed")]
    assert cli.column("SELECT value FROM benchmark_samples") == [250e6, 500e6]


def test_a_history_is_a_run_for_each_entry(cli, corpus):
    text = (corpus / "benchmarks/action-data.js").read_text()
    data = json.loads(text.partition("=")[2])
    (entries,) = data["entries"].values()
    for entry in entries:
        entry["commit"].update(
            author={"name": "Some Author", "email": "author@example.com"}, message="By Some"
        )
    path = cli.folder / "data.js"
    for count, added in ((3, "3 runs"), (5, "2 runs")):
        path.write_text("window.BENCHMARK_DATA = " + json.dumps({"entries": {"suite": entries[:count]}}))
        assert f"into {added}" in cli("ingest", path, "--branch", "main").stderr

    assert stored(cli, "run_commit, name, duration_ns") == [
        (entry["commit"]["id"], it["name"], it["value"]) for entry in entries for it in entry["benches"]
    ]
    assert cli.sql("SELECT time, branch FROM runs")[0] == ("2025-04-18T21:32:34Z", "main")
    assert counters(cli, "latency/precompile")["allocs"] == (46, "", "lower")
    assert b"Some" not in cli.db.read_bytes() and b"example.com" not in cli.db.read_bytes()
    assert "is a history" in cli("ingest", path, "--commit", "abc", status=2).stderr


def test_suites_of_a_history_that_share_cases_are_machines(cli):
    def entry(value, tool="googlecpp"):
        rows = [("k_mean", 9), ("k_median", value), ("k_stddev", 1)]
        benches = [{"name": name, "value": it, "unit": "ms/iter"} for name, it in rows]
        return {"commit": {"id": "abc"}, "date": value, "tool": tool, "benches": benches}

    score = {**entry(3, "customBiggerIsBetter"), "benches": [{"name": "s", "value": 7, "unit": "GB"}]}
    history = {"entries": {"A100": [entry(1000), score], "H100": [entry(2000)]}}
    cli("ingest", "-", input="window.BENCHMARK_DATA = " + json.dumps(history))
    assert sorted(stored(cli, "coalesce(device, ''), name, value, better")) == [
        ("", "k", 1e9, "lower"),
        ("", "s", 7, "higher"),
        ("H100", "k", 2e9, "lower"),
    ]
    assert sorted(len(it["points"]) for it in cli.json("history", "k")["series"]) == [1, 1]


def test_a_real_history_as_csv_is_a_run_for_each_of_its_own(cli, corpus):
    lines = gzip.decompress((corpus / "histories/cudajl-rtx2070.csv.gz").read_bytes()).decode().splitlines()
    runs = list(dict.fromkeys(line.partition(",")[0] for line in lines))[:41]
    cli("ingest", "-", input="\n".join(line for line in lines if line.partition(",")[0] in runs))
    assert cli.one("SELECT count(DISTINCT time) FROM runs") == 40
    assert max(len(series["points"]) for series in cli.json("history")["series"]) == 40


GOOGLE = r"""
#include <benchmark/benchmark.h>
void copy(benchmark::State& state) {
  for (auto _ : state) state.SetIterationTime(1e-6 * state.range(0));
  state.SetBytesProcessed(state.iterations() * 8);
  state.counters["hits"] = 3;
  state.counters["undefined"] = __builtin_nan("");
}
void broken(benchmark::State& state) { state.SkipWithError("no \"device\""); }
void plain(benchmark::State& state) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.SetComplexityN(state.range(0));
}
BENCHMARK(copy)->ArgName("size")->Arg(8)->Arg(64)->UseManualTime()->Iterations(4)->Unit(benchmark::kMicrosecond);
BENCHMARK(broken);
BENCHMARK(plain)->Args({1, 5})->Args({2, 5})->Iterations(100)->Complexity();
BENCHMARK_MAIN();
"""


@pytest.fixture(scope="module")
def google(tmp_path_factory):
    if not Path("/usr/include/benchmark/benchmark.h").exists():
        pytest.skip("Google Benchmark is not installed")
    program = tmp_path_factory.mktemp("google") / "bench"
    build = ["/usr/bin/g++", "-xc++", "-", "-lbenchmark", "-o", program]
    subprocess.run(build, input=GOOGLE.encode(), check=True, env=outside_environment())

    def run(*options):
        command = [program, "--benchmark_format=json", *options]
        return subprocess.check_output(command, text=True, env=outside_environment())

    return run


@pytest.mark.parametrize(
    "option", ["--benchmark_report_aggregates_only=false", "--benchmark_report_aggregates_only"]
)
def test_google_benchmark_gives_the_median_of_its_repetitions(cli, google, option):
    text = google("--benchmark_repetitions=3", "--benchmark_context=gpu_name=A100,git_sha=3f2a9c1", option)
    assert "broken failed" in cli("ingest", "-", input="Using device 0\n" + text + "done\n").stderr
    medians = {it["run_name"]: it for it in json.loads(text)["benchmarks"] if it["name"].endswith("_median")}
    expected = {name: it["real_time"] * {"us": 1e3, "ns": 1}[it["time_unit"]] for name, it in medians.items()}
    assert dict(stored(cli, "name, duration_ns")) == pytest.approx({**expected, "broken": None})
    assert cli.json("query", "SELECT benchmark, size, arg0, arg1, reason FROM benchmarks")[1:4] == [
        {"benchmark": "copy", "size": 64, "arg0": None, "arg1": None, "reason": None},
        {"benchmark": "broken", "size": None, "arg0": None, "arg1": None, "reason": 'no "device"'},
        {"benchmark": "plain", "size": None, "arg0": 1, "arg1": 5, "reason": None},
    ]
    found = counters(cli, "copy/size:8/iterations:4/manual_time")
    assert found["bytes_per_second"] == (pytest.approx(1e6), "byte/s", "higher")
    assert found["hits"][0] == 3 and "cpu_time" not in found
    assert cli.one("SELECT count(*) FROM benchmark_samples") == (12 if option.endswith("false") else 0)
    assert cli.sql("SELECT DISTINCT device, run_commit FROM actions") == [("A100", "3f2a9c1")]


def test_old_google_benchmark_has_only_names_for_its_aggregates(cli):
    rows = [("k/8", 1), ("k/8", 2), ("k/8", 9), ("k/8_mean", 4), ("k/8_median", 2), ("k/8_stddev", 4)]
    cli("ingest", "-", input=json.dumps({"benchmarks": [{"name": n, "real_time": t} for n, t in rows]}))
    assert stored(cli) == [("k/8", 2, "ns")]


def test_pytest_benchmark_gives_its_medians_and_its_commit(cli):
    if not Path("/usr/lib/python3/dist-packages/pytest_benchmark").exists() or not shutil.which("git"):
        pytest.skip("pytest-benchmark is not installed")
    git(cli.folder, "init", "--quiet", "--initial-branch", "trunk")
    tests = """import pytest
@pytest.mark.parametrize("n", [10, 1000])
def test_sum(benchmark, n):
    benchmark.extra_info["gflops"] = 2.5
    benchmark.pedantic(sum, [range(n)], rounds=5)
"""
    commit = commit_file(cli.folder, "test_a.py", tests)
    command = [
        "/usr/bin/python3",
        "-m",
        "pytest",
        "-c",
        "/dev/null",
        "--rootdir=.",
        "--benchmark-json=out.json",
    ]
    subprocess.run(command, cwd=cli.folder, check=True, env=outside_environment())
    cli("ingest", "out.json", "--device", "A100")
    results = json.loads((cli.folder / "out.json").read_text())["benchmarks"]
    assert stored(cli, "name, duration_ns") == [
        (it["fullname"], 1e9 * it["stats"]["median"]) for it in results
    ]
    assert cli.json("query", "SELECT n, device FROM benchmarks")[1] == {"n": 1000, "device": "A100"}
    assert cli.sql("SELECT commit_id, branch FROM runs") == [(commit, "trunk")]
    samples = cli.column("SELECT value FROM benchmark_samples WHERE action_id = 1")
    assert len(samples) == 5 and statistics.median(samples) == pytest.approx(
        1e9 * results[0]["stats"]["median"]
    )
    assert counters(cli, results[0]["fullname"])["gflops"] == (2.5, "", "higher")


SAVED = {
    "clean": "name,value,unit\ngemm,1.5,ms\ncopy,1200.25,GB/s\n",
    "no header": "gemm,1.5,ms\ncopy,1200.25,GB/s",
    "windows": "\ufeffName,Value,Unit\r\n\r\ngemm , 1500,µs\r\ncopy,1.20025E+03,GB/s\r\n,,\r\n",
    "german": "Results\nunit;name;value\nmsec;gemm;1,5\nGB/s;copy;1.200,25\n",
    "grouped": 'name,value,unit\ngemm,"1,500,000",ns/iter\ncopy,"1,200.25",GB/s\n',
    "data frame": ",name,value,unit,stddev\n0,gemm,0.0015,s,0.1\n1,copy,1200.25,GB/s,2\n",
    "repeats": "name,value,unit\ngemm,1,ms\ngemm,9,ms\ncopy,1200.25,GB/s\nname,value,unit\ngemm,1500,us\n",
    "json": '\ufeff[{"name": "gemm", "unit": "ms", "value": "1.5"},\r\n'
    '{"name": "copy", "value": 1200.25, "unit": "GB/s"},]',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_list_as_people_save_it(cli, form):
    cli("ingest", "-", input=SAVED[form])
    assert stored(cli, "name, value, unit, better") == [
        ("gemm", 1.5e6, "ns", "lower"),
        ("copy", 1200.25, "GB/s", "higher"),
    ]


REFUSED = {
    "--decimal": "name;value;unit\ngemm;1.234;ms\n",
    "put a cell that holds ',' in quotes": "name,value,unit\ngemm,1,5,ms\n",
    "'fast' for its value": "name,value,unit\ngemm,fast,ms\n",
    "no column 'unit'": "name,value\ngemm,1\n",
    "line 3 has 2 cells": "name,value,unit\ngemm,1,ms\ncopy,2",
    "days apart": "date,name,ms\n2025-01-01,k,1\n2025-02-01,k,2\n",
    "nested past the limit": '{"benchmarks": [{"real_time": ' + "[" * 100_000,
    "cut short": '{"context": {"num_cpus": 2}, "benchmarks": [{"name": "k", "real_time": 1},\n',
    "not valid JSON on line 2": '[{"name": "k", "unit": "ms",\n "value": 1,5}]',
    "no benchmark results": '{"context": {"num_cpus": 2}, "benchmarks": []}',
    "is not a number": '[{"name": "k", "unit": "ms", "value": "1,5"}]',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(cli, cause):
    assert cause in cli("ingest", "-", input=REFUSED[cause], status=2).stderr
    assert cli.one("SELECT count(*) FROM runs") == 0


def test_a_parameter_is_the_same_however_its_number_is_written(cli):
    cli("ingest", "-", input='name,n,ms\nk,1024,1\nk,"1,024",2\nk,1024.0,3\nk,1.10,4\n')
    assert stored(cli, "name, value") == [("k/n=1024", 2e6), ("k/n=1.10", 4e6)]


def test_which_way_is_better_is_known_only_for_units_that_tell(cli):
    units = {"GB/s/GPU": "higher", "B/clk": "higher", "iter/sec": "higher", "B/op": "lower", "MiB": "lower"}
    units |= {"ns/op\t 655.36 MB/s": "lower", "GFLOP": None, "%": None, "B/warp": None}
    cli("ingest", "-", input=json.dumps([{"name": "some_rate", "value": 1, "unit": unit} for unit in units]))
    assert cli.column("SELECT better FROM benchmarks ORDER BY action_id") == list(units.values())


def test_measured_columns_and_repetitions_are_no_parameters(cli):
    cli(
        "ingest",
        "-",
        "--run",
        "a",
        input="run,name,bytes,ms,gflops,cpu_ms\n1,k,8,1,200.5,3\n2,k,8,3,99.5,5\n",
    )
    assert stored(cli, "run_name, name, value") == [("a", "k/bytes=8", 2e6)]
    assert counters(cli, "k/bytes=8")["gflops"] == (150, "", "higher")


def test_joined_files_keep_their_gpus(cli):
    files = [
        {"context": {"gpu_name": gpu}, "benchmarks": [{"name": "k", "real_time": 1}]}
        for gpu in ("A100", "T4")
    ]
    cli("ingest", "-", input="\n".join(map(json.dumps, files)))
    assert stored(cli, "device") == [("A100",), ("T4",)]


def test_a_folder_has_other_json_and_csv_too(cli):
    files = {"results": SAVED["clean"], "package.json": '{"name": "a"}', "settings.csv": "name,value\na,1\n"}
    (cli.folder / "out").mkdir()
    for name, text in files.items():
        (cli.folder / "out" / name).write_text(text)
    cli("ingest", "out")
    assert cli.column("SELECT path FROM reports") == ["out/results"]


def test_the_names_of_parameters_stay_text(cli):
    cli("ingest", "-", input='name,value,unit,status,"a"" b\'"\nk,1,ms,hot,2\n')
    (row,) = cli.json("query", "SELECT * FROM benchmarks")
    assert (row["status"], row["param_status"], row["a\" b'"]) == ("measured", "hot", 2)
