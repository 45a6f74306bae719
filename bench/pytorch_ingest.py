"""Ingests real PyTorch traces, made long by repeating their events, beside Python's json.load, which only
parses them. Needs PROFDB_CORPUS."""

import argparse
import gzip
import json
import re
import sys
from pathlib import Path

import common

# Each trace of the corpus's models/, and the megabytes that it grows to.
TRACES = {
    "training-a": 1000,
    "training-b": 250,
    "resnet-training-mi300": 250,
    "vit-h100": 250,
    "sglang-decode-amd": 250,
}
MOVING = re.compile(r'("(?:ts|correlation|External id|Sequence number|id)":)(\d+)')
ID_SPACING = 1 << 20


def write(path: Path, model: str, megabytes: int) -> Path:
    """Each repetition has later times and ids of its own."""
    trace = json.loads(gzip.decompress((common.corpus() / "models" / f"{model}.json.gz").read_bytes()))
    events = trace.pop("traceEvents")
    timed = [event for event in events if event.get("ph") == "X" and event["ts"] > 0]
    span = int(max(it["ts"] + it["dur"] for it in timed) - min(it["ts"] for it in timed)) + 1000
    text = json.dumps(events, separators=(",", ":"))[1:-1]
    pieces = MOVING.split(text)
    numbers = [int(number) for number in pieces[2::3]]
    steps = [span if key == '"ts":' else ID_SPACING for key in pieces[1::3]]
    with path.open("w") as file:
        file.write(json.dumps(trace)[:-1] + ', "traceEvents": [')
        for turn in range(max(1, round(megabytes * 1e6 / len(text)))):
            pieces[2::3] = [str(number + turn * step) for number, step in zip(numbers, steps, strict=True)]
            file.write("," * (turn > 0) + "".join(pieces))
        file.write("]}")
    return path


def measure(trace: Path, rounds: int) -> None:
    peaks = []

    def ours() -> float:
        with common.scratch() as folder:
            cost = common.profdb("ingest", trace, "--db", folder / "profdb.sqlite")
        peaks.append(cost.peak_bytes)
        return cost.seconds

    def python() -> float:
        # Without os._exit(), freeing the objects would count too.
        script = "import json, os, sys; kept = json.load(open(sys.argv[1])); os._exit(0)"
        return common.run(sys.executable, "-c", script, trace).seconds

    theirs_took, ours_took = common.medians(python, ours, rounds=rounds)
    name = f"{trace.stem}, {trace.stat().st_size / 1e6:.0f} MB"
    detail = f"{ours_took:.1f} s against {theirs_took:.1f} s"
    common.report(f"{name}: times as fast as json.load", theirs_took / ours_took, at_least=3, detail=detail)
    common.report(f"{name}: peak memory, MB", max(peaks) / 1e6, at_most=256)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    for model, megabytes in TRACES.items():
        with common.scratch() as folder:
            trace = folder / f"{model}.json"
            common.apart(write, trace, model, megabytes)
            measure(trace, rounds)


if __name__ == "__main__":
    main()
