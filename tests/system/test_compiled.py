"""Compiled code: what nvcc makes here is read as NVIDIA's tools read it, and compared with no GPU."""

import functools
import json
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest
import yaml
from builds import launch
from gating import commit_file, git, obstacles, outside_ci  # noqa: F401
from harness import PROGRAM, ROOT, Profdb, outside_environment

from synthetic.nsys import write_export

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["nvcc", "nvdisasm", "cuobjdump"])), reason="needs nvcc, nvdisasm and cuobjdump"
)

SOURCE = ROOT / "tests/programs/kernels.cu"
ALL_WRONG = ("-DBLOCKS=8", "-DTILE=12000", "-DHALF=0.1", "-DNO_TENSOR")
ARCHITECTURES = [f"-gencode=arch=compute_{it},code=sm_{it}" for it in ("75", "90a", "120")]


def tool(*command, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, check=True, env=outside_environment(), **streams, **options).stdout


def line_of(comment):
    numbers = [
        n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {comment}")
    ]
    return f"kernels.cu:{numbers[0]}"


@pytest.fixture(scope="module")
def nvcc(tmp_path_factory):
    """Compiles once for each set of options. The log of ptxas lies beside the result."""

    @functools.cache
    def compile_with(*options):
        output = tmp_path_factory.mktemp("nvcc") / "kernels"
        log = tool("nvcc", "-lineinfo", "-Xptxas", "-v", *options, SOURCE, "-o", output)
        output.with_suffix(".log").write_text(log)
        return output

    return compile_with


@pytest.fixture(scope="module")
def cubin(nvcc):
    return lambda *macros: nvcc("-cubin", "-arch=sm_80", *macros)


def compare(cli, before, after, *options, status=0):
    cli("ingest", before, "--run", "a")
    cli("ingest", after, "--run", "b")
    result = cli.json("compare", "a", "b", *options, status=status)
    return result, {it["name"]: it for it in result["kernels"]}


def without(cli, *tools):
    folder = cli.folder / "path"
    folder.mkdir()
    for name in {"sh", "cat", "c++filt", "nvdisasm", "cuobjdump"} - set(tools):
        (folder / name).symlink_to(shutil.which(name))
    return {"PATH": str(folder)}


def test_an_object_is_read_as_cuobjdump_and_ptxas_read_it(cli, nvcc):
    path = nvcc("-c", "-DBLOCKS=8", *ARCHITECTURES)
    cli("ingest", path, "--run", "object")
    cli("ingest", path.with_suffix(".log"), "--run", "log")

    def stored(columns, run):
        query = f"""SELECT architecture, mangled_name, {columns}
            FROM compiled_kernels k JOIN actions USING (action_id) WHERE k.run_name = ?"""
        return {row[:2]: row[2:] for row in cli.sql(query, run)}

    def listed(option):
        for part in tool("cuobjdump", option, path).split("arch = ")[1:]:
            for function in re.split(r"Function :? ?", part)[1:]:
                yield (re.match(r"sm_\d+", part)[0], re.match(r"\w+", function)[0]), function

    def usage(text):
        amounts = [int(re.search(rf"{name}:(\d+)", text)[1]) for name in ("REG", "STACK", "LOCAL")]
        return (*amounts, sum(map(int, re.findall(r"CONSTANT\[\d\]:(\d+)", text))))

    resources = stored("registers, stack_bytes, local_bytes, constant_bytes", "object")
    assert len(resources) == 12 and resources == {key: usage(text) for key, text in listed("-res-usage")}
    same = "registers, stack_bytes, shared_bytes"
    assert stored(f"{same}, local_traffic_bytes", "object") == stored(f"{same}, spill_bytes", "log")

    mixes = stored(
        "(SELECT json_group_object(opcode, count) FROM compiled_opcodes WHERE action_id = k.action_id)",
        "object",
    )
    for key, text in listed("-sass"):
        opcodes = " ".join(re.findall(r"/\*[0-9a-f]{4}\*/ +(?:@\S+ )?(\w+)", text))
        assert json.loads(mixes[key][0]) == Counter(re.sub(r" BRA( NOP)*$", "", opcodes).split()), key
    assert stored("launch_bound, module_constant_bytes", "object")["sm_90", "_ZN3lib3mixILi64EEEvPfi"] == (
        256,
        256,
    )
    assert cli.sql("SELECT DISTINCT workload, duration_ns FROM actions") == [("compiled", None)]
    assert set(cli.column("SELECT name FROM actions")) == {"mix", "tile", "scale", "product"}


def test_occupancy_is_what_nsight_compute_says_of_real_launches(cli, corpus_cli):
    def metric(name):
        return f"(SELECT value FROM metrics m WHERE m.action_id = a.action_id AND name = '{name}')"

    launches = corpus_cli.sql(f"""
        SELECT DISTINCT replace(compute_capability, '.', ''), registers,
          {metric("launch__shared_mem_per_block_static")}, theoretical_occupancy
        FROM actions a JOIN launch_figures USING (action_id) JOIN devices USING (device_id)
        WHERE block_x * block_y * block_z = 256 AND {metric("launch__shared_mem_per_block_dynamic")} = 0
          AND theoretical_occupancy NOT NULL""")
    log = "".join(
        f"ptxas info : Compiling entry function 'k{n}' for 'sm_{sm}'\n"
        f"ptxas info : Used {registers} registers, {shared:.0f} bytes smem\n"
        for n, (sm, registers, shared, _) in enumerate(launches)
    )
    cli("ingest", "-", input=log)
    assert len(launches) > 5
    assert cli.column("SELECT occupancy FROM compiled_kernels") == pytest.approx([it[3] for it in launches])


def test_the_cubins_of_real_reports_have_what_their_launches_had(cli, corpus_cli):
    (cli.folder / "cubins").mkdir()
    blobs = "SELECT DISTINCT blob_id, compressed FROM _blobs JOIN _modules ON cubin_blob_id = blob_id"
    for number, compressed in corpus_cli.sql(blobs):
        (cli.folder / f"cubins/{number}").write_bytes(
            subprocess.check_output(["zstd", "-d"], input=compressed)
        )
    cli("ingest", "cubins", "--run", "cubins", env=without(cli, "nvdisasm"))
    # The driver gives a thread at least 16 registers.
    query = """SELECT DISTINCT code_hash, stable_name, max(registers, 16), value
        FROM actions JOIN launch_figures USING (action_id) JOIN metrics m USING (action_id)
        WHERE code_hash NOT NULL AND m.name = 'launch__shared_mem_per_block_static'"""
    launched = set(corpus_cli.sql(query))
    assert len(launched) > 30 and launched <= set(cli.sql(query))


def test_each_bad_change_fails_and_names_its_line(cli, cubin):
    _, kernels = compare(cli, cubin(), cubin(*ALL_WRONG), status=1)
    assert {name: (it["metric"], it["fails_gate"]) for name, it in kernels.items()} == {
        "mix": ("code__local_traffic_bytes", True),
        "tile": ("code__occupancy", True),
        "scale": ("code__fp64_instructions", True),
        "product": ("code__tensor_instructions", True),
    }
    reasons = {name: it["reasons"][0] for name, it in kernels.items()}
    assert line_of("mixes") in reasons["mix"] or line_of("loads") in reasons["mix"]
    assert line_of("tile begins") in reasons["tile"] and "shared memory 1.02 kB → 48 kB" in reasons["tile"]
    assert line_of("halves") in reasons["scale"]
    assert f"{line_of('multiplies')} of the baseline" in reasons["product"], "and not the line of mma.hpp"

    back = {
        it["name"]: (it["verdict"], it["metric"]) for it in cli.json("compare", "b", "a", status=1)["kernels"]
    }
    assert back.pop("mix") == ("regressed", "code__occupancy")
    assert {verdict for verdict, _ in back.values()} == {"improved"}


def test_a_larger_spill_fails_from_logs_too_until_it_is_accepted(cli, cubin):
    logs = (cubin(*macros).with_suffix(".log") for macros in (["-DBLOCKS=5"], ALL_WRONG))
    result, kernels = compare(cli, *logs, status=1)
    assert (
        kernels["mix"]["reasons"][0].startswith("larger spills") and "were not checked" in result["notes"][0]
    )
    assert "incomplete" in obstacles(cli.json("compare", "a", "b", "--fail-on", "sass", status=3))
    (cli.folder / "profdb.toml").write_text('mute = ["tile"]\n[[accept]]\nkernel = "mix"\nup_to = "900%"\n')
    assert {it["excuse"] for it in cli.json("compare", "a", "b")["kernels"]} == {"muted", "accepted", None}


def test_other_changes_are_listed_and_pass_unless_the_sass_is_pinned(cli, cubin):
    result, kernels = compare(cli, cubin(), cubin("-DOFFSET=3"))
    assert (
        result["summary"] == "4 unchanged, of which 1 has other code"
        and result["kernels"][0]["name"] == "scale"
    )
    assert "FADD +1" in cli("compare", "a", "b", "--format", "markdown").stdout.partition("<details>")[0]
    assert kernels["tile"]["reasons"] == ["the machine code is identical"]
    pinned = cli.json("compare", "a", "b", "--fail-on", "sass", status=1)["kernels"]
    assert [it["name"] for it in pinned if it["fails_gate"]] == ["scale"]

    diff = cli("diff", "a:scale", "b:scale", "--sass").stdout
    assert re.search(r"^\+ .*FADD", diff, re.MULTILINE) and "ncu" not in diff
    assert "FADD" in cli("show", "b:scale", "--sass").stdout
    (series,) = cli.json("history", "scale", "--metric", "code__instructions")["series"]
    assert [change["run"] for change in series["changes"]] == ["b"]
    assert cli.json("history", "tile")["series"][0]["metric"] == "launch__registers_per_thread"


def test_pinned_sass_may_have_other_addresses(cli, tmp_path):
    for name, padding in (("a", ""), ("b", "int padding[4];")):
        source = tmp_path / f"{name}.cu"
        source.write_text(f"struct In {{ {padding} float* p; }}; __global__ void k(In in) {{ *in.p = 1; }}")
        tool("nvcc", "-cubin", "-arch=sm_80", source, "-o", source.with_suffix(".cubin"))
    _, kernels = compare(cli, "a.cubin", "b.cubin", "--fail-on", "sass")
    assert kernels["k"]["code_changed"] and kernels["k"]["verdict"] == "unchanged"


def test_a_kernel_with_a_new_signature_and_a_larger_array_is_still_judged(cli, tmp_path):
    for name, more, size in (("a", "", 64), ("b", ", int", 16384)):
        source = tmp_path / f"{name}.cu"
        source.write_text(f"""__global__ void k(float* p, int n{more}) {{
            float a[{size}];
            _Pragma("unroll {64 if size == 64 else 1}") for (int i = 0; i < {size}; ++i) a[i] = p[i];
            a[n] = 1; p[0] = a[n + 1] + a[2 * n]; }}""")
        tool("nvcc", "-cubin", "-arch=sm_80", source, "-o", source.with_suffix(".cubin"))
    _, kernels = compare(cli, "a.cubin", "b.cubin", status=1)
    assert (kernels["k"]["metric"], kernels["k"]["candidate"]) == ("code__stack_bytes", 4 * 16384)
    before, after = cli.column("SELECT local_traffic_bytes FROM compiled_kernels ORDER BY run_name")
    assert before > after


@pytest.mark.parametrize("slowest", ["scale", "tile"])
def test_changes_are_ranked_by_the_time_in_a_trace_or_profile(cli, cubin, builds, slowest):
    with write_export(cli.folder / "trace.sqlite") as export:
        call = export.call("cudaLaunchKernel", 0, 1)
        export.ran(
            call, "scale", 10, 9010 if slowest == "scale" else 1010, demangledName=export.string("scale")
        )
    cli("ingest", "trace.sqlite")
    builds.add("profile", [launch("tile", 0.005, demangled_name="tile(float *, int)")])
    result, kernels = compare(cli, cubin(), cubin(*ALL_WRONG), status=1)
    assert [it["name"] for it in result["kernels"][:2]] == sorted(
        {"scale", "tile"}, key=lambda it: it != slowest
    )
    assert kernels["tile"]["measured_ns"] == 5000 and "in the run trace" in kernels["scale"]["reasons"][-1]


def test_files_of_one_name_in_a_library_are_all_read_and_paired_in_order(cli, tmp_path):
    def build(folder, name, factor):
        (tmp_path / folder).mkdir()
        code = f"static __global__ void k(float* p) {{ *p *= {factor}; }} void {name}() {{ k<<<1, 1>>>(0); }}"
        (tmp_path / folder / "k.cu").write_text(code)
        tool("nvcc", "-c", "-lineinfo", "-arch=sm_80", "-Xcompiler=-fPIC", "k.cu", cwd=tmp_path / folder)
        return f"{folder}/k.o"

    tool("ar", "qc", "a.a", build("one", "f", "3.f"), build("two", "g", "5.f"), cwd=tmp_path)
    tool("g++", "-shared", build("three", "f", "7.f"), build("four", "g", "0.1"), "-o", "b.so", cwd=tmp_path)
    result, _ = compare(cli, "a.a", "b.so", status=1)
    assert [it["verdict"] for it in result["kernels"]] == ["regressed", "unchanged"]


def test_a_function_that_is_compiled_separately_counts_for_its_kernel(cli, nvcc):
    cli("ingest", nvcc("-dc", "-arch=sm_90", "-DHALF=0.1"))
    assert cli.column("SELECT name FROM compiled_kernels WHERE fp64_instructions") == ["scale"]
    assert cli.column("SELECT shared_bytes FROM compiled_kernels WHERE name = 'tile'") == [1024]


def test_unchanged_code_is_another_run_and_is_not_disassembled_again(cli, cubin, tmp_path):
    cli("ingest", cubin(), "--run", "a")
    env = without(cli, "nvdisasm")
    (cli.folder / "path/nvdisasm").write_text('#!/bin/sh\n[ "$1" = --version ]\n')
    (cli.folder / "path/nvdisasm").chmod(0o755)
    assert "warning" not in cli("ingest", cubin(), "--run", "b", env=env).stderr
    assert "already stored" in cli("ingest", cubin(), "--run", "b", env=env).stderr
    assert cli.json("compare", "a", "b")["summary"] == "4 unchanged"

    other = Profdb(tmp_path, "other.sqlite")
    query = "SELECT name, instructions, sass_hash, source FROM compiled_kernels WHERE run_name = ?"
    first = cli.sql(query, "a")
    cli("rm", "a")
    other("merge", cli.db)
    other("check")
    assert other.sql(query, "b") == first and "HMMA" in other("show", "product", "--sass").stdout


def test_a_missing_tool_is_named_with_the_way_to_get_it(cli, nvcc, cubin):
    env = without(cli, "nvdisasm", "cuobjdump")
    library = nvcc("-c", "-DBLOCKS=8", *ARCHITECTURES)
    assert "cuda-cuobjdump" in cli("ingest", library, env=env, status=2).stderr
    assert "cuda-nvdisasm" in cli("ingest", cubin(), "--run", "a", env=env).stderr
    cli("ingest", cubin("-DOFFSET=3"), "--run", "b", env=env)
    cli("ingest", cubin(*ALL_WRONG), "--run", "c", env=env)
    assert cli.json("compare", "a", "b")["verdict"] == "inconclusive"
    assert cli.json("compare", "a", "c", status=1)["summary"].startswith("2 regressed")


def test_bad_files_are_refused(cli, nvcc, cubin):
    (cli.folder / "cut.cubin").write_bytes(cubin().read_bytes()[:5000])
    assert "damaged" in cli("ingest", "cut.cubin", status=2).stderr
    assert (
        "no machine code"
        in cli("ingest", nvcc("-c", "-arch=compute_80", "-code=compute_80"), status=2).stderr
    )
    entry = "ptxas info : Compiling entry function 'k' for 'sm_80'\n"
    assert "--output-sync" in cli("ingest", "-", input=entry * 2, status=2).stderr
    assert "cut short" in cli("ingest", "-", input=entry, status=2).stderr
    assert cli.one("SELECT count(*) FROM runs") == 0


def test_in_a_folder_code_counts_only_where_nothing_else_does(cli, cubin):
    folder = cli.folder / "out"
    folder.mkdir()
    shutil.copy(cubin(), folder)
    shutil.copy("/bin/true", folder)
    cli("ingest", "out", "--run", "code")
    (folder / "results.csv").write_text("k,1,ms")
    cli("ingest", "out", "--run", "results")
    assert cli.column("SELECT path FROM reports") == ["out/kernels", "out/results.csv"]


@pytest.mark.parametrize(("macros", "verdict"), [((), "unchanged"), (ALL_WRONG, "regressed")])
def test_the_recipe_comments_on_a_pull_request(tmp_path, cubin, macros, verdict):
    scripts = {"make": 'cp "$(cat built)" "$1"', "gh": 'echo "$@" > commented'}
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    repository = tmp_path / "repository"
    git(tmp_path, "init", "--quiet", repository)
    git(repository, "update-ref", "refs/remotes/origin/main", commit_file(repository, "built", str(cubin())))
    commit_file(repository, "built", str(cubin(*macros)))
    variables = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_BASE_REF": "main",
        "GITHUB_STEP_SUMMARY": "summary.md",
        "NUMBER": "7",
    }
    environment = os.environ | variables | {"PATH": f"{tmp_path}:{PROGRAM.parent}:{os.environ['PATH']}"}

    steps = yaml.safe_load((ROOT / "examples/ci/github-compiled.yml").read_text())["jobs"]["gate"]["steps"][
        2:
    ]
    statuses = [
        subprocess.run(["bash", "-ec", it["run"]], cwd=repository, env=environment).returncode for it in steps
    ]
    assert statuses == [0, int(verdict == "regressed"), 0, 0]
    assert (repository / "commented").read_text().startswith("pr comment 7 --body-file gate.md")
    comment = (repository / "gate.md").read_text()
    assert f": {verdict}" in comment.splitlines()[0] and "(1 run" in comment and str(tmp_path) not in comment
