"""The objects against NVIDIA's ncu_report: by recorded digests, and directly where it is installed."""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD
from profdb import ncu_report

# NVIDIA's module warns as it loads, and crashes later if that warning is made an error.
pytestmark = pytest.mark.filterwarnings("ignore:builtin type .* has no __module__:DeprecationWarning")

CLASSES = "IContext IRange IAction IMetric INvtxState INvtxDomainInfo INvtxRange ISourceInfo IRuleResult"


def test_digests_of_the_corpus(corpus):
    tool = corpus.parent / "tools/report_digest.py"
    if not tool.exists():
        pytest.skip(f"{tool} is missing")
    if not shutil.which("nvdisasm"):
        pytest.skip("the opcodes facet needs nvdisasm on PATH")
    command = [
        sys.executable,
        tool,
        "--module",
        "profdb.ncu_report",
        "--check",
        corpus / "expected/digests.json",
    ]
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python")}
    result = subprocess.run([*command, "--root", corpus], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def reference():
    """NVIDIA's module."""
    if not os.environ.get("PROFDB_NCU"):
        pytest.skip("PROFDB_NCU does not name the folder of Nsight Compute")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(Path(os.environ["PROFDB_NCU"]) / "extras/python")
        yield importlib.import_module("ncu_report")


def readings(metric, *instance):
    readers = [metric.kind, metric.value, metric.as_double, metric.as_uint64, metric.as_string]
    return [read(*instance) for read in readers]


def answers(action):
    """Everything but descriptions, which NVIDIA's module has built in, and SASS operands."""
    yield [action.name(base) for base in range(3)], action.workload_type(), str(action), len(action)
    for name in action:
        metric, ids = action[name], action[name].correlation_ids()
        yield name, metric.has_value(), readings(metric), [metric.has_value(kind) for kind in range(7)]
        for i in range(metric.num_instances()):
            yield name, readings(metric, i), ids and readings(ids, i)
    yield dict(action.source_files())
    addresses = action["inst_executed"].correlation_ids()
    for pc in map(addresses.value, range(addresses.num_instances())):
        info = action.source_info(pc)
        yield pc, info and (info.file_name(), info.line()), action.ptx_by_pc(pc)
        if shutil.which("nvdisasm"):
            yield pc, next(word for word in action.sass_by_pc(pc).split() if not word.startswith("@"))
    yield from action.rule_results_as_dicts()
    yield from action.source_markers()


def test_the_samples_of_nsight_compute(reference):
    samples = sorted(Path(os.environ["PROFDB_NCU"]).glob("extras/samples/*/*.ncu-rep"))
    assert samples
    for path in samples:
        ours, theirs = ncu_report.load_report(path), reference.load_report(path)
        for our_action, their_action in zip(ours[0], theirs[0], strict=True):
            for our, their in zip(answers(our_action), answers(their_action), strict=True):
                assert repr(our) == repr(their), path


def test_the_same_methods_and_constants(reference):
    left_out = {"thisown", "backend", "timed_warp_samples"}
    for name in CLASSES.split():
        ours, theirs = getattr(ncu_report, name), getattr(reference, name)
        for member in {member for member in dir(theirs) if not member.startswith("_")} - left_out:
            value = getattr(theirs, member)
            assert callable(getattr(ours, member)) if callable(value) else getattr(ours, member) == value
    for name in dir(reference):
        if name.startswith(("MsgType_", "SpeedupType_", "FocusSeverity_", "MarkerKind_")):
            assert getattr(ncu_report, name) == getattr(reference, name)
