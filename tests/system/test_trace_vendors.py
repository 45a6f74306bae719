"""The traces of AMD's and Intel's GPUs, and of GPUs without a name."""

import pytest

from synthetic.torch_program import H100, TorchProgram

MI300 = {"id": 0, "name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "numSms": 304}


def add(cli, run, gpus, **top):
    program = TorchProgram()
    with program.range("ProfilerStep#0"):
        program.launch("k", 1000, device=9)
    cli("ingest", program.write(cli.folder / f"{run}.json", deviceProperties=gpus, name=run, **top))


def test_a_rocm_kernel_runs_on_the_listed_model_whatever_its_number(cli):
    add(cli, "alike", [MI300, MI300 | {"id": 1}], roctracer_version=4.1)
    add(cli, "mixed", [MI300 | {"id": 9, "name": "AMD Radeon Graphics"}, MI300], roctracer_version=4.1)
    assert cli.sql("SELECT vendor, gpu_name FROM timeline_devices") == [("AMD", MI300["name"]), ("AMD", None)]


@pytest.mark.parametrize("options", [[], ["--metric", "step_time"]])
def test_an_unknown_gpu_is_never_taken_to_be_the_other_sides(cli, options):
    add(cli, "named", [H100])
    add(cli, "nameless", [H100 | {"name": ""}])
    add(cli, "unlisted", [])
    add(cli, "also", [])
    add(cli, "amd", [], roctracer_version=4.1)
    for sides in ["named", "nameless"], ["unlisted", "named"], ["unlisted", "amd"]:
        assert [it["kind"] for it in cli.json("compare", *sides, *options, status=3)["obstacles"]] == ["gpu"]
    assert "names its GPU" in cli.json("compare", "unlisted", "also", *options)["notes"][0]


def test_the_real_traces_of_two_vendors_cannot_be_compared(cli, corpus):
    sides = [corpus / f"models/bert-{gpu}.json.gz" for gpu in ("h100", "mi300")]
    assert "AMD Instinct MI300X" in cli.json("compare", *sides, status=3)["obstacles"][0]["reason"]
    assert (
        cli.json("compare", *sides, "--by", "operator", "--allow", "gpu", status=1)["gpu_time"][
            "paired_share"
        ]
        == 1
    )


def test_copies_that_rocm_files_as_kernels_are_copies(cli):
    program = TorchProgram()
    for name in (
        "__amd_rocclr_copyBuffer",
        "MEMORY_COPY_HOST_TO_DEVICE",
        "__amd_rocclr_fillBufferAligned",
        "gemm",
    ):
        program.launch(name, 10)
    cli("ingest", program.write(cli.folder / "trace.json"))
    assert cli.column("SELECT name FROM actions") == ["gemm"]
    assert cli.sql("SELECT kind, direction FROM transfers") == [
        ("memcpy", "unknown"),
        ("memcpy", "HtoD"),
        ("memset", None),
    ]


def test_intels_calls_link_to_their_kernels(cli):
    program = TorchProgram()
    with program.operator("aten::mm"):
        program.ran(program.call("urEnqueueKernelLaunch"), "gemm_kernel", 10)
        program.ran(program.call("urEnqueueUSMMemcpy"), "Memcpy M2D", 5, "gpu_memcpy")
    program.events = [it.replace("cuda_runtime", "xpu_runtime") for it in program.events]
    assert (
        "warning" not in cli("ingest", program.write(cli.folder / "trace.json", deviceProperties=[])).stderr
    )
    assert cli.sql("SELECT operator, launches FROM operator_times") == [("aten::mm", 2)]
    timeline = cli.json("timeline")
    assert timeline["devices"][0]["vendor"] == "Intel" and timeline["kernels"][0]["ncu_command"] is None
    assert cli.column("SELECT direction FROM transfers") == ["HtoD"]


def test_a_duration_that_runs_over_the_rest_of_its_stream_is_left_out_but_a_graphs_branch_is_not(cli):
    program = TorchProgram()
    graph = program.call("hipGraphLaunch")
    program.ran(graph, "branch", 200)
    program.gpu = program.host
    for _ in range(20):
        program.ran(graph, "node", 10)
    program.launch("overlong", 800_000)
    program.gpu -= 799_990_000
    for _ in range(20):
        program.launch("k", 10)
    assert "cannot be right" in cli("ingest", program.write(cli.folder / "trace.json")).stderr
    assert cli.column("SELECT name FROM actions WHERE duration_ns IS NULL") == ["overlong"]
