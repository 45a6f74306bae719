"""Writes first inputs for the fuzzers, into FOLDER/NAME/ for each NAME_fuzzer."""

import json
import sys
import tempfile
from pathlib import Path

from synthetic import (
    FocusMetric,
    Frame,
    Kernel,
    Launch,
    Metric,
    NvtxDomain,
    NvtxRange,
    Report,
    RuleMessage,
    RuleResult,
    RuleTable,
    Section,
    Settings,
    SourceMarker,
    profile,
)
from synthetic.pytorch import training
from synthetic.torch_program import TorchProgram

CONSOLE = """[1] a@h
  k (1, 1, 1)x(1, 1, 1), Context 1, Stream 7, Device 0, CC 8.0
    NVTX Start/End Ranges:
      D
        <1,A>
          Uint32: 7
    Section: S
    -------- -- ---
    Duration us 1.5
    -------- -- ---
    OPT   Est. Speedup: 5%
"""


PTXAS = """ptxas info    : Compiling entry function '_Z1kPf' for 'sm_86'
ptxas info    : Function properties for _Z1kPf
    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
ptxas info    : Used 12 registers, 64 bytes smem, 360 bytes cmem[0]
"""
VALUE = {"name": "a", "unit": "ms", "value": 1.5, "range": "± 2"}
SUMMARY = {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "type": "float64", "value": "0.5"}]}
STATE = {"device": 0, "axis_values": [{"name": "n", "value": "4"}], "summaries": [SUMMARY]}
BENCHMARKS = {
    "google": {
        "context": {"num_cpus": 1, "date": "2025-01-01T00:00:00+00:00"},
        "benchmarks": [{"name": "a/8", "run_type": "iteration", "real_time": 1.5, "time_unit": "us"}],
    },
    "nvbench": {"devices": [{"id": 0, "name": "g"}], "benchmarks": [{"name": "a", "states": [STATE]}]},
    "pytest": {
        "machine_info": {},
        "benchmarks": [
            {"fullname": "t.py::a[1]", "params": {"n": 1}, "stats": {"median": 1, "data": [1, 2]}}
        ],
    },
    "custom": [VALUE],
    "history": {"entries": {"s": [{"commit": {"id": "c"}, "date": 1, "benches": [VALUE]}]}},
}


def small_launch(kind):
    message = RuleMessage(
        "m", speedup=1, focus_metrics=[FocusMetric("f", 1)], tables=[RuleTable("t", {"c": [1]})]
    )
    return Launch(
        kind=kind,
        metrics=[Metric("a", 1.5, [1, "b"], [16, 32]), Metric("device__attribute_display_name", "gpu")],
        nvtx=[NvtxDomain(["a"], [NvtxRange("b", payload=1.5)])],
        sections=[Section("s", "S", {"a": "A"}, tables={"T": {"a": "A"}})],
        rule_results=[RuleResult("r", [message], markers=[SourceMarker("here", 16)])],
        call_stack=[Frame("main")],
    )


def model_trace(folder):
    program = TorchProgram()
    with program.range("ProfilerStep#0"), program.module("Net_0"), program.function("net.py(9): forward"):
        program.run("aten::addmm", [[8], [64, 16], [16, 8]], "gemm", 5)
        program.run("aten::convolution", [[1, 3, 8, 8], [4, 3, 3, 3]], "conv", 7)
        program.run("aten::_scaled_dot_product_flash_attention", [[1, 2, 8, 4]] * 3, "attention", 7)
        program.launch(
            "exchange", 9, **{"Collective name": "allreduce", "In msg nelems": 8, "dtype": "Float"}
        )
    return program.write(Path(folder, "model.json")).read_bytes()


def seeds():
    with tempfile.TemporaryDirectory() as folder:
        yield "trace/model", model_trace(folder)
    for name, content in BENCHMARKS.items():
        yield f"csv/{name}", json.dumps(content).encode()
    yield "csv/table", b"name,size,value,unit\ncopy,64,1.5,ms\n"
    yield "csv/ptxas", PTXAS.encode()
    yield "text/operator", b"aten::mm, seq = 7, op_id = 21, sizes = [[64, 32], [32, 8]]"
    modelled = profile(Kernel())
    for kind in ("kernel", "range", "cmdlist", "graph"):
        yield f"report/{kind}", Report([small_launch(kind)], devices=(), settings=Settings("base")).to_bytes()
    yield "report/modelled", Report([modelled]).to_bytes()
    yield "cubin/modelled", modelled.modules[0].cubin
    events = ",".join(training(steps=1, operators=1))
    yield "trace/step", f'{{"deviceProperties": [{{"id": 0}}], "traceEvents": [{events}]}}'.encode()
    yield "text/signature", b"void lib::<unnamed>::k<(bool)1, f()::{lambda(int)#2}>(T1 const*, int (&)[4])"
    yield "text/filter", b"regex:Domain@[outer/*/+/inner]"
    yield "text/query", b"SELECT 'a''b', [c] /* d */ FROM t WHERE x = :p -- e"
    yield "text/command", b'ncu --clock-control=none -k "regex:a b" -c 5 ./app --rep 3'
    yield "csv/gui", b"ID,0\nDemangled Name,k\nProcess,[1] a\nDuration [us],1.5 {3}\n"
    yield "csv/console", CONSOLE.encode()
    yield "csv/raw", b'"ID","Kernel Name","gpu__time_duration.sum"\n"","","us"\n"0","k(int)","1,234.50"\n'
    yield (
        "csv/details",
        b"ID;Kernel Name;Section Name;Metric Name;Metric Unit;Metric Value\n0;k;S;Duration;us;1,25\n",
    )


for name, content in seeds():
    path = Path(sys.argv[1], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
