"""No cost grows faster than its job: SQLite's steps, counted with four times the runs, launches or names."""

import dataclasses
import os
import re
import shlex
import shutil
import subprocess

import pytest
from harness import ROOT, Profdb

from synthetic import Device, Launch, RuleMessage, RuleResult, demo_report, write_report
from synthetic.nsys import write_export

TIMES = 4
# What grows with its input may also seek in deeper trees and sort. What is quadratic grows up to 16 times.
LINEAR, CONSTANT = 1.25 * TIMES, 1.5

# The runs `build-12`, `trace` and action 1 are in every database.
ABOUT_ONE_RUN = [
    "actions --run build-12",
    "actions --run build-12 --nvtx-include step/*/attention",
    "diff 1 2",
    "edit build-12 --note hello",
    "export --format ncu-rep --run build-12 -o out.ncu-rep",
    "export --format trace --run trace -o out.json",
    "ingest ../new.ncu-rep",
    "kernels --run build-12",
    "operators trace",
    "roofline --run build-12",
    "show 1",
    "timeline --run trace",
    "query hot-lines -p run=build-12",
    "query occupancy-limits -p run=build-12",
    "query rank-imbalance -p run=trace",
    "query slowest-kernels -p run=build-12",
    "query stall-reasons -p run=build-12",
    "query time-by-nvtx -p run=build-12",
    """query "SELECT m.value FROM actions a LEFT JOIN metrics m ON m.action_id = a.action_id
              AND m.name = 'launch__grid_size' WHERE a.run_id = 1" """,
]
ABOUT_ALL_RUNS = [
    "backup copy.sqlite",
    "check",
    "compare build-11 build-12",
    "findings",
    "findings --run build-12",
    "history",
    "index launch__grid_size",
    "merge ../small/profdb.sqlite --prefix other-",
    "query kernel-over-time -p kernel=*",
    "query rule-problems",
    "query 'SELECT * FROM previous_actions'",
    "report -o out.html",
    "rm build-11",
    "rules forget LowOccupancy",
    "rules run --force",
    "runs",
    "tune build-12",
]
ABOUT_NO_LAUNCH = ["runs"]
# The runs `short` and `trace` are traces of the same kernels, and only `trace` grows.
ABOUT_NO_TRACED_LAUNCH = ["findings", "roofline --run trace", "rules run", "timeline --run trace", "rm short"]
# Numbered Triton kernels with a finding each, in `build-1`, `build-2` and `trace`.
ABOUT_EACH_NAME = [
    "compare build-1 build-2",
    "findings --all",
    "history",
    "report --baseline build-1 --candidate build-2 -o out.html",
    "rm build-1",
    "rules run",
    "timeline --run trace --limit 1000",
]
# These wait for, or run, another program, or do not read what is stored.
NOT_COUNTED = {"catalogue_import", "completion", "gate", "record", "rules_list", "serve"}

DOCUMENTED = {
    f"{page.name}:{number}": block
    for page in sorted(ROOT.glob("docs/*.md"))
    for number, block in enumerate(re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.M | re.S), 1)
}


def write_build(path, build, repeats):
    """No two launches have the same grid, which is the hardest case for matching them."""
    report = demo_report(build)
    launches = [
        dataclasses.replace(launch, grid=(100 * build + repeat + 1, 1, 1))
        for repeat in range(repeats)
        for launch in report.launches
    ]
    return dataclasses.replace(report, launches=launches).write(path)


def write_trace(path, steps):
    with write_export(path) as export:
        for step in range(steps):
            start = step * 100_000
            export.nvtx(f"step {step}", start, start + 90_000)
            export.nvtx(f"aten::mm, op_id = {step}, sizes = [[{step}, 8], [8, 8]]", start + 5, start + 30)
            export.ran(export.call("cudaLaunchKernel", start + 10, start + 20), "k", start + 50, start + 5000)
    return path


def fill(folder, runs, repeats):
    folder.mkdir()
    cli = Profdb(folder)
    builds = [12, *range(13 - runs, 12)]
    cli("ingest", *(write_build(folder / f"build-{n:02}.ncu-rep", n, repeats) for n in builds))
    cli("ingest", write_trace(folder / "trace.sqlite", 20 * repeats), "--time", "2020-01-01T00:00:00Z")
    cli("rules", "run")
    return cli


def fill_with_traces(folder, launches):
    folder.mkdir()
    cli = Profdb(folder)
    for day, (name, count) in enumerate([("short", 1000), ("trace", launches)], 1):
        with write_export(folder / f"{name}.sqlite") as export:
            for number in range(count):
                export.kernel(f"k{number % 5}", 2000 * number, 1000)
        cli("ingest", f"{name}.sqlite", "--time", f"2020-01-0{day}")
    return cli


def fill_with_names(folder, count):
    folder.mkdir()
    names = [f"triton_poi_fused_add_{number}" for number in range(count)]
    advice = [RuleResult("Advice", [RuleMessage("Do less.", speedup=20, speedup_type="global")])]
    launches = [Launch(name, duration_ns=1e5, device=Device(), rule_results=advice) for name in names]
    reports = [write_report(folder / f"build-{n}.ncu-rep", launches, time=1_700_000_000 + n) for n in (1, 2)]
    with write_export(folder / "trace.sqlite") as export:
        for number, name in enumerate(names):
            export.kernel(name, 2000 * number, 1000)
    cli = Profdb(folder)
    cli("ingest", *reports, "trace.sqlite")
    return cli


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    """How many times the steps of a command grow, from a small database to each larger one."""
    folder = tmp_path_factory.mktemp("growth")
    counter, log = folder / "count_steps.so", folder / "steps"
    subprocess.run(
        ["cc", "-shared", "-fPIC", ROOT / "tests/programs/count_steps.c", "-o", counter], check=True
    )
    environment = {
        "LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {counter}",
        "STEPS_FILE": str(log),
        "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
    }
    sizes = {"small": (3, 1), "runs": (3 * TIMES, 1), "launches": (3, TIMES)}
    databases = {name: fill(folder / name, *size).db for name, size in sizes.items()}
    for prefix, times in (("few", 1), ("many", TIMES)):
        databases[f"{prefix} traced"] = fill_with_traces(folder / f"{prefix}-traced", 1001 * times).db
        databases[f"{prefix} names"] = fill_with_names(folder / f"{prefix}-names", 25 * times).db
    write_build(folder / "new.ncu-rep", 1, repeats=2)

    def steps(size, arguments):
        shutil.rmtree(folder / "copy", ignore_errors=True)
        (folder / "copy").mkdir()
        cli = Profdb(folder / "copy")
        shutil.copy(databases[size], cli.db)
        log.write_text("")
        done = cli(*arguments, env=environment, status=None)
        assert done.returncode in (0, 1, 3), done.stderr
        return sum(map(int, log.read_text().split()))

    def measure(*arguments, small="small", larger=("runs", "launches")):
        least = steps(small, arguments)
        return {size: steps(size, arguments) / least for size in larger}

    return measure


@pytest.mark.parametrize("command", ABOUT_ONE_RUN + ABOUT_ALL_RUNS)
def test_commands(growth, command):
    grown = growth(*shlex.split(command))
    assert grown["runs"] <= (CONSTANT if command in ABOUT_ONE_RUN else LINEAR)
    assert grown["launches"] <= (CONSTANT if command in ABOUT_NO_LAUNCH else LINEAR)


@pytest.mark.parametrize("command", ABOUT_NO_TRACED_LAUNCH)
def test_a_longer_trace(growth, command):
    assert growth(*command.split(), small="few traced", larger=["many traced"])["many traced"] <= CONSTANT


@pytest.mark.parametrize("command", ABOUT_EACH_NAME)
def test_more_names_and_findings(growth, command):
    assert growth(*command.split(), small="few names", larger=["many names"])["many names"] <= LINEAR


@pytest.mark.parametrize("where", DOCUMENTED)
def test_documented_queries(growth, where):
    assert max(growth("query", "--", DOCUMENTED[where]).values()) <= LINEAR


def test_every_command_and_named_query_is_counted(cli):
    counted = [command.replace(" ", "_") + "_" for command in ABOUT_ONE_RUN + ABOUT_ALL_RUNS]
    names = {command.replace(" ", "_") for command in cli.commands()} - NOT_COUNTED
    names |= {f"query_{query['name']}" for query in cli.json("query", "--list")}
    assert {name for name in names if not any(command.startswith(f"{name}_") for command in counted)} == set()
