"""Advice from a kernel's instructions: nvcc compiles the code, and a model gives the counters."""

import dataclasses
import os
import re
import shutil
import subprocess

import pytest
from harness import ROOT, Profdb, outside_environment

from synthetic import Kernel, Metric, profile, write_report
from synthetic.module import Module, Relocation

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["nvcc", "nvdisasm"])), reason="needs nvcc and nvdisasm"
)

SOURCE = ROOT / "tests/programs/slow_kernels.cu"
ADDRESS = 1 << 40
LITTLE_DATA = {"bytes_read": 2e7, "bytes_written": 2e7}
IN_FP64 = Kernel(flops=0, fp64_flops=2e9, **LITTLE_DATA)
IN_FP32 = Kernel(flops=4e10, **LITTLE_DATA)
STREAMING = Kernel(loads_in_flight=0.15)


def tool(*command):
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=outside_environment()
    ).stdout


@pytest.fixture(scope="module", params=["sm_86", "sm_120"])
def cubin(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("nvcc") / "slow.cubin"
    tool("nvcc", "-cubin", "-lineinfo", f"-arch={request.param}", SOURCE, "-o", path)
    return path


def executed(cubin, name):
    """The offset and opcode of each instruction up to the kernel's end, and so without its slow paths."""
    code = tool("nvdisasm", "-c", cubin).split(f"\n.text.{name}:\n")[1]
    instructions = re.findall(r"/\*([0-9a-f]{4})\*/\s+(@\S+ )?([\w.]+)", code)
    end = next(i for i, (_, guard, opcode) in enumerate(instructions) if opcode == "EXIT" and not guard)
    return [(int(offset, 16), opcode) for offset, _, opcode in instructions[: end + 1]]


def advice(folder, cubin, name, kernel, *, has_nvdisasm=True):
    modelled = profile(dataclasses.replace(kernel, name=name))
    offsets, opcodes = zip(*executed(cubin, name), strict=True)
    kinds = sorted(set(opcodes))
    metrics = [Metric(it.name, it.value) for it in modelled.metrics if it.name != "inst_executed"]
    metrics.append(
        Metric("inst_executed", len(offsets), [1] * len(offsets), [ADDRESS + it for it in offsets])
    )
    if not has_nvdisasm:
        counts = [opcodes.count(it) for it in kinds]
        metrics.append(
            Metric("sass__inst_executed_per_opcode_with_modifier_all", len(opcodes), counts, kinds)
        )
    module = Module(1, cubin.read_bytes(), [Relocation(name, ADDRESS)])
    launch = dataclasses.replace(modelled, metrics=metrics, modules=[module], mangled_name=name)
    path = os.environ["PATH"] if has_nvdisasm else str(folder)
    return Profdb(folder).json("tune", write_report(folder / "a.ncu-rep", [launch]), env={"PATH": path})[
        "next"
    ]


SLOW = [
    ("divide_doubles", IN_FP64, "SlowMath", "reciprocal", "double division"),
    ("root_of_doubles", IN_FP64, "SlowMath", "square roots", "double root"),
    ("double_literal", IN_FP64, "DoublePrecision", "converts its data to double", "double literal"),
    ("divide_floats", IN_FP32, "SlowMath", "__fdividef", "float division"),
    ("divide_integers", IN_FP32, "SlowMath", "power of two", "integer division"),
    ("copy_halves", STREAMING, "NarrowAccess", "16 bytes", "narrow copy"),
]


@pytest.mark.parametrize(("name", "kernel", "rule", "words", "comment"), SLOW, ids=[it[0] for it in SLOW])
def test_the_slow_line_is_the_first_advice(tmp_path, cubin, name, kernel, rule, words, comment):
    first = advice(tmp_path, cubin, name, kernel)
    assert first["rule"] == rule and words in first["advice"]
    assert SOURCE.read_text().splitlines()[first["line"] - 1].endswith(f"// {comment}")


@pytest.mark.parametrize(("name", "kernel", "rule", "words", "_"), SLOW, ids=[it[0] for it in SLOW])
def test_without_nvdisasm_the_reports_own_opcodes_tell(tmp_path, cubin, name, kernel, rule, words, _):
    first = advice(tmp_path, cubin, name, kernel, has_nvdisasm=False)
    assert first["rule"] == rule and words in first["advice"]


@pytest.mark.parametrize(
    ("name", "kernel"),
    [("multiply_doubles", IN_FP64), ("multiply_floats", IN_FP32), ("copy_wide", STREAMING)],
)
def test_the_cure_is_left_alone(tmp_path, cubin, name, kernel):
    assert advice(tmp_path, cubin, name, kernel)["rule"] not in ("SlowMath", "NarrowAccess")
