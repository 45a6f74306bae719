"""`diff` on real steps of tuning, and on the pairs of samples that come with Nsight Compute."""

import os
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from harness import Profdb

needs_nvdisasm = pytest.mark.skipif(not shutil.which("nvdisasm"), reason="nvdisasm is not on PATH")
GEMM = "gemm-a10g/2025-03-10"
TRANSPOSES = ("transposeCoalesced", "transposeNoBankConflicts")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Each report is a run, under the name of its file."""
    if not os.environ.get("PROFDB_NCU"):
        pytest.skip("PROFDB_NCU does not name the folder of Nsight Compute")
    cli = Profdb(tmp_path_factory.mktemp("samples"))
    cli("ingest", *sorted(Path(os.environ["PROFDB_NCU"]).glob("extras/samples/*/*.ncu-rep")))
    return cli


def differences(lines, field):
    """The texts that only the baseline has, and those that only the candidate has."""
    changed = [line for line in lines if line["status"] != "same"]
    return [
        [line[side][field].strip() for line in changed if line[side]] for side in ("baseline", "candidate")
    ]


@pytest.mark.parametrize(
    ("pair", "fix"),
    [
        (TRANSPOSES, "shared memory bank conflicts: 65,011,712 → 0"),
        (("sobelDouble", "sobelFloat"), "FP64 operations: 77,555,713 → 0"),
        (
            ("addConstDouble3", "addConstDouble"),
            "sectors wasted by uncoalesced global accesses: 3,145,728 → 0",
        ),
    ],
)
def test_the_first_lines_show_the_fix(samples, pair, fix):
    lines = samples("diff", *(f"{run}:" for run in pair)).stdout.splitlines()
    assert lines[4].startswith("What moved")
    assert lines[5].strip() == fix


@needs_nvdisasm
def test_the_padding_changes_a_few_instructions(samples):
    before, after = differences(samples.json("diff", *TRANSPOSES, "--sass")["sass"], "sass")
    assert [text.split()[0] for text in before] == ["LEA", "LEA", "STS", "STS", "STS"]
    assert [text.split()[0] for text in after] == ["IMAD", "IMAD", "STS", "STS", "STS"]
    assert "R14, R19, 0x5" in before[0] and "0x21" in after[0]  # rows of 32 floats, and of 33
    assert "0x400" in before[2] and "0x420" in after[2]


def test_two_kernels_of_one_file_align_by_their_text(samples):
    before, after = differences(samples.json("diff", *TRANSPOSES, "--source")["source"], "text")
    assert len(before) == len(after) == 2
    assert "+ 1]" in after[1] and "+ 1]" not in before[1]


def test_a_hand_written_gemm_against_cublas(corpus_cli):
    diff = corpus_cli.json("diff", f"{GEMM}:warptiling", f"{GEMM}:ampere_sgemm_128x64_nn")
    assert diff["change"] == pytest.approx(149120 / 221984 - 1)
    explanation = diff["explanation"]
    leading = {it["label"]: (it["baseline"], it["candidate"]) for it in explanation["metrics"][:2]}
    assert leading == {"achieved occupancy": pytest.approx((8.3, 29.5), abs=0.2), "blocks": (64, 640)}
    assert explanation["caveats"] == []
    assert [it["differs"] for it in explanation["work"]] == [False, True]  # split-K moves more data
    assert [it["title"] for it in explanation["fixed_findings"]] == ["Small grid"]
    assert explanation["findings"] == []


def test_steps_of_one_gemm_are_not_taken_for_less_work(corpus_cli):
    """The first steps take address arithmetic off the FP32 pipe."""
    steps = ["basic", "gmem_coalesce", "smem_blocking", "one_blocktiling", "two_blocktiling", "warptiling"]
    for before, after in pairwise(steps):
        diff = corpus_cli.json("diff", f"{GEMM}:{before}", f"{GEMM}:{after}")
        assert diff["explanation"]["caveats"] == [], after
        assert "times as fast" in diff["summary"]


@pytest.mark.parametrize(
    ("before", "after", "amount"),
    [
        ("julia-a40/2022-12-05:julia__5_6739", "julia-a40/2023-01-16:julia__5_11155", "15.2% of the data"),
        (
            "gemm-a10g/2025-04-23:one_warptiling_tn",
            "gemm-a10g/2025-05-16:one_warptiling_tn",
            "no floating-point arithmetic at all",
        ),
    ],
)
def test_less_work_is_said(corpus_cli, before, after, amount):
    (caveat,) = corpus_cli.json("diff", before, after)["explanation"]["caveats"]
    assert amount in caveat


@pytest.mark.parametrize(("before", "after"), list(pairwise([0, 1, 3, 5])))
def test_fewer_operations_from_other_code_are_an_optimisation(corpus_cli, before, after):
    diff = corpus_cli.json("diff", f"gpp-rtx4060/step{before}", f"gpp-rtx4060/step{after}")
    assert diff["explanation"]["caveats"] == []


def test_integer_work_on_tensor_cores_explains_cutlass(corpus_cli):
    run = "cutlass-a100/s8"
    explanation = corpus_cli.json("diff", f"{run}:ReferenceGemm_kernel", f"{run}:Kernel")["explanation"]
    first = explanation["metrics"][0]
    assert (first["label"], first["baseline"], first["candidate"]) == ("tensor operations", 0, 113_246_208)
    assert explanation["caveats"] == []


def test_a_few_samples_blame_no_line(corpus_cli):
    diff = corpus_cli.json("diff", "cutlass-a100/s8:Kernel", "cutlass-a100/s8-persistent:Kernel")
    assert diff["explanation"]["lines"] == []


def test_estimated_bytes_agree_with_the_least_that_a_gemm_moves(corpus_cli):
    """Three matrices of 1,024 x 1,024 floats, from a report that has no count of bytes."""
    moved = corpus_cli.json("diff", f"{GEMM}:warptiling", f"{GEMM}:ampere_sgemm_128x64_nn")["explanation"][
        "work"
    ][1]
    assert (moved["unit"], moved["baseline"]) == ("byte", pytest.approx(3 * 4 * 1024**2, rel=0.05))


@pytest.mark.skipif(not shutil.which("nvdisasm"), reason="needs nvdisasm")
def test_a_long_alignment_keeps_the_regions_that_matter(corpus_cli):
    sides = ("diff", "gpp-rtx4060/step0", "gpp-rtx4060/step1", "--sass")
    assert len(corpus_cli.json(*sides)["sass"]) <= 72 < len(corpus_cli.json(*sides, "--all")["sass"])
