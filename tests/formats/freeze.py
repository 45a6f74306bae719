"""Writes N.sqlite.zst and N.json for the current format version N. Run it once, when that format is new:

    PYTHONPATH=.:tests/system:build/python:/usr/lib/python3/dist-packages python3 tests/formats/freeze.py

The database is synthetic, and has rows in every table. The JSON file says what its views held.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import profdb
from harness import ROOT, Profdb
from nvtx_tools import record
from rule_files import RuleFolder
from view_digests import digest_of, public_columns

from synthetic import (
    FocusMetric,
    Frame,
    Launch,
    Metric,
    RuleMessage,
    RuleResult,
    RuleTable,
    SourceMarker,
    demo_report,
    write_report,
)
from synthetic.nsys import write_export
from synthetic.torch_program import TorchProgram

CATALOGUE = '"Metric name","Metric description"\n"x__big","Made up"\n'
PTXAS_LOG = """ptxas info    : Compiling entry function '_Z4copyPf' for 'sm_86'
ptxas info    : Used 12 registers, 360 bytes cmem[0]
"""
PROGRAM = """
from ctypes import c_char_p, c_uint32, c_uint64
nvtx._function(1, 12, None, c_uint32, c_char_p)(1, b"category")
nvtx._function(1, 14, None, c_uint32, c_char_p)(os.getpid(), b"main")
values = nvtx.address(struct.pack("3Q", nvtx.address(b"seven"), 7, 0))
register_enum = nvtx._function("payload", 1, c_uint64, c_uint64, c_char_p)
enum = register_enum(0, struct.pack("7Q", 0x1C, 0, values, 1, 1, 0, 0))
nvtx.mark_with("mark", (nvtx.schema([("n", enum)]), bytes([7])))
"""


def odd_launch():
    message = RuleMessage(
        "m", speedup=5, focus_metrics=[FocusMetric("f", 1)], tables=[RuleTable("t", {"c": [1]})]
    )
    return Launch(
        "odd",
        [
            Metric("x__big", 2**64 - 1, [-0.0, float("nan"), "007"], [2**63, "id", None]),
            Metric("x__long", "x" * 1000),
        ],
        rule_results=[RuleResult("Stored", [message], markers=[SourceMarker("here", file="a.cu", line=1)])],
        call_stack=[Frame("main", "a.cu", 1)],
        stream_name="copy",
    )


def write_trace(path):
    """Three steps, each with a copy, a memset, a kernel and gaps between them."""
    with write_export(path) as export:
        export.add("TARGET_INFO_CUDA_DEVICE", gpuId=1, cudaId=0, pid=100)
        for step in range(3):
            start = step * 1_000_000
            export.nvtx(f"step {step}", start, start + 900_000)
            export.copy(export.call("cudaMemcpy", start + 10, start + 20), "HtoD", start + 100, start + 5000)
            export.memset(export.call("cudaMemset", start + 30, start + 40), start + 6000, start + 7000)
            launch = export.call("cudaLaunchKernel", start + 500_000, start + 500_010)
            export.ran(launch, "traced", start + 501_000, start + 800_000)
    return path


def write_long_trace(path):
    """Enough launches for them to be summarized."""
    with write_export(path) as export:
        for launch in range(1000):
            export.kernel("repeated", 2000 * launch, 2000 * launch + 1000 + launch % 3)
    return path


def write_model_trace(path):
    """A module with a chain of two operators, and a collective."""
    program = TorchProgram()
    with program.range("ProfilerStep#0"), program.module("Net_0"), program.function("net.py(9): forward"):
        program.run("aten::relu", [[64, 8]], "relu", 5)
        program.run("aten::mul", [[64, 8], [64, 8]], "mul", 7)
        program.launch(
            "exchange", 9, **{"Collective name": "allreduce", "In msg nelems": 8, "dtype": "Float"}
        )
    return program.write(path, distributedInfo={"rank": 0})


def fill(cli):
    for build in (11, 12):
        report = demo_report(build).write(cli.folder / f"build-{build}.ncu-rep")
        cli("ingest", report.name, "--commit", f"c{build}", "--branch", "main", "--tag", "kind=synthetic")
    cli("ingest", write_report(cli.folder / "odd.ncu-rep", [odd_launch()]).name)
    cli("ingest", write_report(cli.folder / "empty.ncu-rep", []).name)
    cli("ingest", write_trace(cli.folder / "trace.sqlite").name)
    cli("ingest", write_long_trace(cli.folder / "long.sqlite").name)
    cli("ingest", write_model_trace(cli.folder / "model.json").name)
    cli("ingest", "-", "--run", "suite", input="name,size,value,unit\ncopy,64,1.5,ms\ncopy,128,skipped,ms\n")
    cli("ingest", "-", "--run", "compiled", input=PTXAS_LOG)
    cli("edit", "build-12", "--note", "A note", "--untag", "kind")
    cli("index", "launch__registers_per_thread")
    cli("rules", "run")
    RuleFolder(cli).write("Proposing", 'ctx.controller().propose_rule("Next")')
    cli("rules", "run", "--rules", "rules", "--run", "odd")
    (cli.folder / "rules/AboutRuns.sql").write_text(
        "-- about: runs\nSELECT 'a run' AS message, 5 AS speedup WHERE :run_id"
    )
    cli("rules", "run", "--rules", "rules", "--run", "odd")
    gated = write_report(cli.folder / "gated.ncu-rep", [odd_launch()], comments="gated")
    cli(
        "gate",
        "--baseline",
        "odd",
        "--commit",
        "0123abc",
        "--force",
        "--",
        "cp",
        gated,
        "{}.ncu-rep",
        status=None,
    )
    cli("catalogue", "import", "-", input=CATALOGUE)
    record(cli, PROGRAM, "--run", "recorded")
    with profdb.EventTracing(cli.db, run="traced") as tracing:
        tracing.record("renderer", 1, "pixels", 2**63)
        tracing.record_time_duration("renderer", 1, "fill", 10, 5)
        tracing.end_frame()


def remove_machine_details(cli):
    cli.sql("UPDATE _processes SET host = 'synthetic-host', name = 'synthetic_app'")
    cli.sql(
        "UPDATE _reports SET host = 'synthetic-host', path = 'synthetic_app', command_line = 'synthetic_app' "
        "WHERE format = 'recording'"
    )
    cli.sql("VACUUM")


with tempfile.TemporaryDirectory() as folder:
    database = Profdb(folder)
    fill(database)
    remove_machine_details(database)
    tables = database.column("SELECT name FROM sqlite_schema WHERE type = 'table'")
    tables.remove("profdb_stale_runs")  # every writer empties it
    empty = [table for table in tables if not database.one(f"SELECT count(*) FROM {table}")]
    assert not empty, f"fill() must put rows into {empty}"

    stem = ROOT / "tests/formats" / str(database.one("PRAGMA user_version"))
    subprocess.run(["zstd", "-qf", "-19", database.db, "-o", f"{stem}.sqlite.zst"], check=True)
    views = {
        view: {"columns": " ".join(columns), "digest": digest_of(database, view, columns)}
        for view, columns in public_columns(database).items()
    }
    Path(f"{stem}.json").write_text(json.dumps(views, indent=1) + "\n")
