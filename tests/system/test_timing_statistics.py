import os
import random
import statistics
import subprocess
import sys

import profdb
import pytest
from harness import BUILD, ROOT
from profdb import Executable, ProfilingContext, Program
from profdb import ProfilingBatchStatType as Batch
from profdb import ProfilingProgramStatType as Stat

from synthetic import Launch, Module, NvtxDomain, write_report

FILTERS = Executable("filters")
BLUR, SHARPEN = Program("blur", FILTERS), Program("sharpen", FILTERS)


def test_samples_accumulate_by_batch_program_and_executable_until_reset():
    context = ProfilingContext()
    context.add_sample(Batch.TOTAL_TIME, 100)
    for program, ns in [(BLUR, 10), (SHARPEN, 7), (BLUR, 15)]:
        context.add_sample(program, Stat.SETUP_TIME, ns)

    blur = context.get_statistics(BLUR, Stat.SETUP_TIME)
    assert (blur.min, blur.max, blur.total, blur.mean, blur.count, blur.samples) == (
        10,
        15,
        25,
        12,
        2,
        [10, 15],
    )
    assert context.get_statistics(FILTERS, Stat.SETUP_TIME).samples == [10, 7, 15]
    assert context.get_statistics(BLUR, Stat.EXECUTION_TIME).count == 0
    assert [context.get_statistics(kind).total for kind in Batch] == [0, 0, 100]

    context.reset()
    empty = context.get_statistics(FILTERS, Stat.SETUP_TIME)
    assert (empty.count, empty.mean, empty.median(), empty.standard_deviation()) == (0, 0, 0, 0)
    assert context.get_statistics(Batch.TOTAL_TIME).count == 0 and blur.count == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda context: context.get_statistics(SHARPEN, Stat.SETUP_TIME),
        lambda context: context.get_statistics(Executable("other"), Stat.SETUP_TIME),
        lambda context: context.get_statistics(BLUR, Batch.EXECUTION_TIME),
        lambda context: context.get_statistics(Stat.EXECUTION_TIME),
        lambda context: context.get_statistics(7),
        lambda context: context.save(""),
        lambda context: context.get_statistics(Batch.TOTAL_TIME).percentile(101),
        lambda context: context.add_sample(FILTERS, Stat.SETUP_TIME, 1),
        lambda context: context.add_sample(BLUR, Stat.SETUP_TIME, -1),
        lambda context: context.add_sample(BLUR, Stat.SETUP_TIME, 2**63 - 1),
    ],
)
def test_invalid_arguments(call):
    context = ProfilingContext()
    context.add_sample(BLUR, Stat.SETUP_TIME, 1)
    with pytest.raises(profdb.InvalidArgumentError):
        call(context)
    assert context.get_statistics(FILTERS, Stat.SETUP_TIME).samples == [1]


def test_the_context_and_the_view_agree_with_pythons_statistics(cli):
    generator, context, expected = random.Random(1), ProfilingContext(), {}
    for count in (2, 3, 10, 11, 101, 500):
        program = Program(f"p{count}", FILTERS)
        samples = [10**12 + generator.randrange(count * 3) for _ in range(count)]
        for ns in samples:
            context.add_sample(program, Stat.EXECUTION_TIME, ns)
        cuts = statistics.quantiles(samples, n=100, method="inclusive")
        percentiles = [cuts[percent - 1] for percent in (50, 90, 95, 99)]
        exact = [count, min(samples), max(samples), sum(samples), sum(samples) // count]
        expected[program] = pytest.approx([*exact, *percentiles, statistics.stdev(samples)], rel=0, abs=0.01)
    run_id = context.save(cli.db, run="saved", commit="abc")

    columns = "count, min_ns, max_ns, total_ns, mean_ns, median_ns, p90_ns, p95_ns, p99_ns, stddev_ns"
    for program, wanted in expected.items():
        got = context.get_statistics(program, Stat.EXECUTION_TIME)
        percentiles = [got.median(), *map(got.percentile, (90, 95, 99))]
        assert [
            got.count,
            got.min,
            got.max,
            got.total,
            got.mean,
            *percentiles,
            got.standard_deviation(),
        ] == wanted
        query = f"SELECT {columns} FROM timing_statistics WHERE run_id = ? AND name = ?"
        assert list(*cli.sql(query, run_id, f"{program.name}.execution_time")) == wanted


def test_the_view_groups_launches_by_range_kernel_and_module(cli):
    first, second = Module(1, b"first cubin"), Module(2, b"second cubin")
    launches = [
        Launch("gemm", duration_ns=10, nvtx="step/forward", modules=[first]),
        Launch("gemm", duration_ns=30, nvtx="step/step", modules=[first]),
        Launch("relu", duration_ns=5, nvtx=[NvtxDomain(start_end=["step"], name="io")], modules=[first]),
        Launch("scan", duration_ns=7, modules=[second]),
        Launch("scan", modules=[second]),
    ]
    cli("ingest", write_report(cli.folder / "a.ncu-rep", launches))

    def rows(scope):
        columns = "namespace, name, count, total_ns, median_ns"
        return cli.sql(
            f"SELECT {columns} FROM timing_statistics WHERE scope = ? ORDER BY total_ns DESC", scope
        )

    assert rows("kernel") == [(None, "gemm", 2, 40, 20), (None, "scan", 1, 7, 7), (None, "relu", 1, 5, 5)]
    assert [row[2:] for row in rows("module")] == [(3, 45, 10), (1, 7, 7)]
    assert rows("launches_in_range") == [
        ("<default domain>", "step", 2, 40, 20),
        ("<default domain>", "forward", 1, 10, 10),
        ("io", "step", 1, 5, 5),
    ]


@pytest.mark.parametrize("condition", ["run = 'a'", "run_id = 1", "run_id IN (SELECT max(run_id) FROM runs)"])
def test_the_view_reads_only_the_chosen_runs(cli, condition):
    ProfilingContext().save(cli.db)
    plan = [
        step for *_, step in cli.sql(f"EXPLAIN QUERY PLAN SELECT * FROM timing_statistics WHERE {condition}")
    ]
    scans = [step for step in plan if step.startswith("SCAN")]
    assert all("subquery" in step or "VIRTUAL" in step for step in scans), plan


@pytest.mark.parametrize("language", ["cpp", "py"])
def test_the_example(cli, language):
    command = [BUILD / "bin/example_timing_statistics"]
    if language == "py":
        command = [sys.executable, ROOT / "examples/timing_statistics.py"]
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    output = subprocess.check_output(command, cwd=cli.folder, env=environment, text=True)
    assert output == "mean 1300 ns, median 1150 ns\n"
    assert cli.sql("SELECT scope, namespace, name, median_ns FROM timing_statistics") == [
        ("duration", "batch", "total_time", 1450),
        ("duration", "filters", "blur.execution_time", 1150),
    ]
