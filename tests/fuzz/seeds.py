"""Writes first inputs for the fuzzers, into FOLDER/NAME/ for each NAME_fuzzer."""

import sys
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


def seeds():
    modelled = profile(Kernel())
    for kind in ("kernel", "range", "cmdlist", "graph"):
        yield f"report/{kind}", Report([small_launch(kind)], devices=(), settings=Settings("base")).to_bytes()
    yield "report/modelled", Report([modelled]).to_bytes()
    yield "cubin/modelled", modelled.modules[0].cubin
    yield "csv/raw", b'"ID","Kernel Name","gpu__time_duration.sum"\n"","","us"\n"0","k(int)","1,234.50"\n'
    yield (
        "csv/details",
        b"ID;Kernel Name;Section Name;Metric Name;Metric Unit;Metric Value\n0;k;S;Duration;us;1,25\n",
    )


for name, content in seeds():
    path = Path(sys.argv[1], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
