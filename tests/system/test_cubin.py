"""Source lines, PTX and SASS from cubins, sound and damaged."""

import dataclasses
import json
import os
import random
import shutil
import struct
import subprocess
import sys

import pytest
from harness import BUILD, outside_environment

from synthetic import (
    Function,
    Instruction,
    Launch,
    Metric,
    Module,
    Relocation,
    build_cubin,
    build_module,
    mangle,
    write_report,
)
from synthetic.cubin import EXIT, mov

FIRST = Function(
    mangle("first"),
    [
        Instruction(10, ptx="mov.u32 \t%r1, 7;", code=mov(1, 7)),
        Instruction(300, inlined_lines=[5, 6]),
        Instruction(2, "/src/other.h", code=EXIT),
    ],
    address=0x7F00_0000_1000,
)
SECOND = Function(mangle("second"), [Instruction(40, code=EXIT)], address=0x7F00_0000_0100)
LINES = [("/src/kernel.cu", 10), ("/src/kernel.cu", 300), ("/src/other.h", 2)]


def launch(module, function=FIRST):
    executed = Metric("inst_executed", 1, [1] * len(function.pcs), function.pcs)
    return Launch("k", [executed], 1000, mangled_name=function.name, modules=[module])


def ingest(cli, *launches):
    path = write_report(cli.folder / "code.ncu-rep", launches)
    cli("ingest", path)
    return path


def source_lines(cli, idx=0):
    return cli.sql(
        "SELECT file, line FROM source_lines JOIN actions USING (action_id) WHERE idx = ? ORDER BY pc", idx
    )


def ask(report, expression, pcs, path=None):
    """Evaluates the expression for each address in a fresh process, which has given no notice yet."""
    script = (
        "import json, sys; from profdb import ncu_report\n"
        "actions = list(ncu_report.load_report(sys.argv[1])[0])\n"
        f"print(json.dumps([{expression} for action in actions for pc in {pcs}]))"
    )
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python"), "PATH": str(path or os.environ["PATH"])}
    done = subprocess.run(
        [sys.executable, "-c", script, report], env=environment, capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout), done.stderr


@pytest.mark.parametrize("relocated", [False, True])
def test_functions_that_both_start_at_zero_keep_their_own_lines(cli, relocated):
    module = build_module([FIRST, SECOND], relocated=relocated)
    ingest(cli, launch(module), launch(module, SECOND))
    assert source_lines(cli, 0) == LINES
    assert source_lines(cli, 1) == [("/src/kernel.cu", 40)]


@pytest.mark.parametrize(
    "relocation",
    [Relocation(FIRST.name, FIRST.address), Relocation(FIRST.name, FIRST.address, 2)],
    ids=["no index", "stale index"],
)
def test_a_function_is_placed_by_its_name(cli, relocation):
    ingest(cli, launch(Module(1, build_cubin([FIRST, SECOND]), [relocation])))
    assert source_lines(cli) == LINES


def test_an_unplaced_cubin_has_no_lines_at_small_addresses(cli):
    at_zero = dataclasses.replace(FIRST, address=0)
    ingest(cli, launch(Module(1, build_cubin([at_zero])), at_zero))
    assert source_lines(cli) == []


def test_paths_are_normalized_as_text(cli):
    spellings = {
        "k.cu": "k.cu",
        "./k.cu": "k.cu",
        "/a//b/./k.cu": "/a/b/k.cu",
        "/a/../../k.cu": "/k.cu",
        "a/../../k.cu": "../k.cu",
        "C:\\x\\y/..\\k.cu": "C:/x/k.cu",
        "\\\\server\\share/ü.cu": "/server/share/ü.cu",
    }
    function = Function(FIRST.name, [Instruction(1, path) for path in spellings])
    ingest(cli, launch(build_module([function]), function))
    assert [file for file, _ in source_lines(cli)] == list(spellings.values())


def test_the_code_hash_follows_the_code_and_not_its_lines_or_address(cli):
    moved = Function(
        FIRST.name, [dataclasses.replace(i, line=1) for i in FIRST.instructions], 0x7E00_0000_0000
    )
    changed = Function(FIRST.name, [Instruction(10, code=mov(1, 8)), *FIRST.instructions[1:]])
    ingest(cli, *(launch(build_module([SECOND, f]), f) for f in (FIRST, moved, changed)))
    original, same, different = cli.column("SELECT code_hash FROM actions ORDER BY idx")
    assert original == same != different


def test_ptx_is_that_of_the_instruction_and_empty_outside_the_code(tmp_path):
    report = write_report(tmp_path / "a.ncu-rep", [launch(build_module([SECOND, FIRST]))])
    pcs = [FIRST.address - 16, FIRST.address, FIRST.address + 16, FIRST.address + 48]
    assert ask(report, "action.ptx_by_pc(pc)", pcs)[0] == ["", "mov.u32 \t%r1, 7;", "ret;", ""]


def overwrite(cubin, marker, offset, replacement):
    start = cubin.index(marker) + offset
    return cubin[:start] + replacement + cubin[start + len(replacement) :]


LINE_PARAMETERS = b"\x01\x01\xfb\x0e\x0a"
DAMAGE = {
    "not ELF": lambda cubin: b"garbage" + cubin,
    "truncated": lambda cubin: cubin[: len(cubin) // 2],
    "unit too long": lambda cubin: overwrite(cubin, LINE_PARAMETERS, -10, struct.pack("<I", 1 << 31)),
    "unknown version": lambda cubin: overwrite(cubin, LINE_PARAMETERS, -6, b"\x09"),
    "header too long": lambda cubin: overwrite(cubin, LINE_PARAMETERS, -4, b"\xff" * 4),
    "no line range": lambda cubin: overwrite(cubin, LINE_PARAMETERS, 3, b"\0"),
    "section past the end": lambda cubin: cubin[:-32] + struct.pack("<Q", 1 << 63) + cubin[-24:],
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE.keys())
def test_a_damaged_cubin_costs_only_its_own_lines(cli, damage):
    sound = build_module([FIRST], {"/src/kernel.cu": "text"})
    damaged = dataclasses.replace(sound, reference=7, cubin=damage(sound.cubin))
    report = ingest(cli, launch(damaged), launch(sound), launch(damaged))
    assert [source_lines(cli, idx) for idx in range(3)] == [[], LINES, []]
    assert cli.column("SELECT duration_ns FROM actions") == [1000] * 3
    assert cli.column("SELECT file FROM source_files") == ["/src/kernel.cu"] * 3
    assert cli.column("SELECT code FROM diagnostics") == ["damaged_cubin"]
    assert ask(report, "action.source_info(pc) is not None", [FIRST.address])[0] == [False, True, False]


def test_random_damage_never_costs_the_report(cli):
    rng, sound = random.Random(1), build_module([FIRST, SECOND])

    def damaged(reference):
        cubin = bytearray(sound.cubin)
        for _ in range(rng.randint(1, 6)):
            cubin[rng.randrange(len(cubin))] = rng.choice([0, 0x7F, 0x80, 0xFF, rng.randrange(256)])
        return dataclasses.replace(sound, reference=reference, cubin=bytes(cubin))

    report = ingest(cli, *(launch(damaged(reference)) for reference in range(1, 501)), launch(sound))
    assert source_lines(cli, 500) == LINES
    answers, _ = ask(report, "action.ptx_by_pc(pc) == 'ret;'", [FIRST.address + 16])
    assert answers[-1] and not all(answers)


def fake_nvdisasm(folder, body):
    """A folder for PATH with a script that counts its runs."""
    script = folder / "nvdisasm"
    script.write_text(f'#!/bin/sh\necho "$@" >> "{folder}/runs"\n{body}\n')
    script.chmod(0o755)
    return folder


@pytest.fixture
def two_launches(tmp_path):
    module = build_module([SECOND, FIRST])
    return write_report(tmp_path / "a.ncu-rep", [launch(module), launch(module)])


def test_nvdisasm_runs_on_demand_and_once_for_a_cubin(tmp_path, two_launches):
    listing = """
        /*7e00000000*/      EXIT ;
        /*7e00000010*/      MOV R1, R2.reuse, 0x07 ;
        /*7e00000020*/ @!P0 BRA 0x7e00000010;
    """
    path = fake_nvdisasm(tmp_path, f"echo '{listing}'")
    ask(two_launches, "[action.source_info(pc).line(), action.ptx_by_pc(pc)]", FIRST.pcs, path)
    assert not (tmp_path / "runs").exists()

    answers, errors = ask(two_launches, "action.sass_by_pc(pc)", FIRST.pcs, path)
    assert answers == ["      MOV R1, R2, 0x07", f"@!P0  BRA {FIRST.address:#x}", ""] * 2
    assert errors == ""
    [arguments] = (tmp_path / "runs").read_text().splitlines()
    assert arguments.startswith("-b SM86 ")


@pytest.mark.parametrize(
    ("body", "cause"), [(None, "was not found"), ("echo refused >&2; exit 1", "refused")]
)
def test_without_a_working_nvdisasm_sass_is_empty_with_one_notice(tmp_path, two_launches, body, cause):
    answers, errors = ask(
        two_launches, "action.sass_by_pc(pc)", FIRST.pcs, fake_nvdisasm(tmp_path, body) if body else tmp_path
    )
    assert answers == [""] * 6
    [notice] = errors.splitlines()
    assert "nvdisasm" in notice and cause in notice


@pytest.mark.skipif(not shutil.which("nvdisasm"), reason="nvdisasm is not on PATH")
def test_the_real_nvdisasm_decodes_each_instruction(two_launches):
    answers, _ = ask(two_launches, "action.sass_by_pc(pc).strip()", FIRST.pcs)
    assert answers == ["MOV R1, 0x7", "NOP", "EXIT"] * 2


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on PATH")
@pytest.mark.parametrize("debug_option", ["-lineinfo", "-G"])
def test_what_nvcc_compiles_for_its_newest_gpu(cli, debug_option):
    source, cubin = cli.folder.resolve() / "real.cu", cli.folder / "real.cubin"
    source.write_text(
        'extern "C" __global__ void a(int* p) {\n  p[0] = 1;\n}\n'
        'extern "C" __global__ void b(int* p) {\n  p[1] += 2;\n}\n'
    )
    newest = subprocess.check_output(["nvcc", "--list-gpu-code"], text=True).split()[-1]
    subprocess.run(
        ["nvcc", "-cubin", debug_option, f"-arch={newest}", source, "-o", cubin],
        check=True,
        env=outside_environment(),
    )

    functions = [
        Function(name, [Instruction(0)] * 64, address) for name, address in (("a", 1 << 40), ("b", 1 << 41))
    ]
    module = Module(1, cubin.read_bytes(), [Relocation(f.name, f.address) for f in functions])
    ingest(cli, *(launch(module, function) for function in functions))
    assert set(source_lines(cli, 0)) == {(str(source), line) for line in (1, 2, 3)}
    assert set(source_lines(cli, 1)) == {(str(source), line) for line in (4, 5, 6)}


def test_a_listing_is_kept_until_nvdisasm_or_the_file_changes(tmp_path, two_launches, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def visit():
        answers, errors = ask(two_launches, "action.sass_by_pc(pc)", FIRST.pcs[:1], tmp_path)
        assert errors == ""
        return answers[0].strip(), len((tmp_path / "runs").read_text().splitlines())

    fake_nvdisasm(tmp_path, "echo '/*7e00000010*/ NOP ;'")
    assert [visit(), visit()] == [("NOP", 1)] * 2
    [kept] = (tmp_path / "cache/profdb/sass").iterdir()
    assert kept.parent.stat().st_mode & 0o077 == 0
    kept.write_bytes(kept.read_bytes().replace(b"NOP", b"MOV"))
    assert [visit(), visit()] == [("NOP", 2)] * 2
    fake_nvdisasm(tmp_path, "echo '/*7e00000010*/ EXIT ;'")
    assert [visit(), visit()] == [("EXIT", 3)] * 2
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "runs"))  # no folder can be made there
    assert [visit(), visit()] == [("EXIT", 4), ("EXIT", 5)]
