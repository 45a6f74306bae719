"""Whether the first advice of `tune` is what the next step of a real tuning history gained by.

The labels are a model's, made from the reports' own counters and names before it saw profdb's answers. Steps
after which the reports show no change that paid are left out.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import common

LEAST_RIGHT = 0.85

# Each kind of gain, and words of the advice that leads to it.
LESS_FP64 = "Compute a reciprocal once"
FP32 = "Compute in float"
COALESCING = "neighbouring threads access neighbouring addresses"
REUSE = "Load each value less often"
WIDER = "16 bytes at a time"
MORE_BLOCKS = "more and smaller blocks"
PADDING = "Pad the rows"
FEWER_INSTRUCTIONS = "Execute fewer instructions"


@dataclass(frozen=True)
class Step:
    report: str
    kernel: str
    gained_by: str
    also_true: str | None = None  # of this launch, though the next step did not gain by it


STEPS = [
    *(Step(f"gpp-rtx4060/step{i}", "sigma_gpp_gpu_34_gpu", LESS_FP64) for i in (0, 1, 3)),
    Step("gemm-a10g/2025-02-26", "esmm_shmem_multi", FEWER_INSTRUCTIONS),
    Step("gemm-a10g/2025-03-10", "basic", COALESCING),
    Step("gemm-a10g/2025-03-10", "gmem_coalesce", REUSE),
    Step("gemm-a10g/2025-03-10", "smem_blocking", REUSE),
    Step("gemm-a10g/2025-03-10", "one_blocktiling", REUSE),
    Step("gemm-a10g/2025-03-10", "two_blocktiling", WIDER, also_true=MORE_BLOCKS),
    Step("gemm-a10g/2025-03-10", "vectorized_blocktiling", REUSE, also_true=MORE_BLOCKS),
    Step("gemm-a10g/2025-03-10", "warptiling", MORE_BLOCKS),
    Step("sharedBankConflicts/transposeCoalesced", "transposeCoalesced", PADDING),
    Step("uncoalescedGlobalAccesses/addConstDouble3", "addConstDouble3", COALESCING),
    Step("instructionMix/sobelDouble", "Sobel", FP32),
]


def path_of(step: Step) -> Path:
    folders = Path(os.environ["PROFDB_CORPUS"]) / "reports", Path(os.environ["PROFDB_NCU"]) / "extras/samples"
    return next(path for it in folders if (path := it / f"{step.report}.ncu-rep").exists())


def judge(step: Step) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [
            common.PROGRAM,
            "tune",
            path_of(step),
            "--kernel",
            step.kernel,
            "--format",
            "json",
        ]
        output = subprocess.run(
            [*command, "--db", Path(folder) / "db"], capture_output=True, check=True
        ).stdout
    first = json.loads(output)["next"]
    if step.gained_by in first["advice"]:
        score = "right"
    else:
        score = "true, but not the gain" if step.also_true and step.also_true in first["advice"] else "wrong"
    print(f"{step.report:44} {step.kernel:24} {first['title']:30} {score}")
    return score


def main() -> int:
    scores = Counter(map(judge, STEPS))
    share = scores["right"] / len(STEPS)
    print(f"{scores['right']} of {len(STEPS)} right: {share:.0%} (target {LEAST_RIGHT:.0%})")
    print(f"{scores['wrong']} wrong (target 0)")
    return 0 if share >= LEAST_RIGHT and not scores["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
