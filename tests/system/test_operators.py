"""A trace's time by PyTorch operator and module."""

import csv
import json

import pytest

from synthetic.nsys import write_export
from synthetic.torch_program import BF16, H100, TorchProgram

X = [64, 1024]


@pytest.fixture
def program():
    return TorchProgram()


def rows_of(cli, program, *options, **top):
    cli("ingest", program.write(cli.folder / "trace.json", **top))
    return cli.json("operators", *options)


def times(rows):
    return {row["operator"]: (row["calls"], row["gpu_ns"] / 1000) for row in rows}


def test_time_counts_once_for_the_outermost_operator_whose_work_is_known(cli, program):
    for _ in range(2):
        with program.operator("aten::conv2d"), program.operator("aten::convolution"):
            program.run("aten::cudnn_convolution", [], "conv", 100)
            program.run("aten::add_", [], "bias", 10)
    with program.operator("aten::embedding"):
        program.run("aten::index_select", [], "gather", 7)
    with program.operator("MyFunctionBackward"), program.operator("mylib::fused"):
        program.launch("fused", 5)
    program.launch("bare", 3)
    graph = program.call("cudaGraphLaunch")
    program.ran(graph, "first", 1), program.ran(graph, "second", 1)
    program.ran(999, "early", 4)
    assert times(rows_of(cli, program)) == {
        "aten::convolution": (2, 220),
        "aten::embedding": (1, 7),
        "mylib::fused": (1, 5),
        "(launch not traced)": (1, 4),
        "(no operator)": (1, 3),
        "(graph)": (1, 2),
    }
    assert cli.one("SELECT sum(gpu_ns) FROM operator_times") == cli.one(
        "SELECT sum(duration_ns) FROM actions"
    )
    assert cli.one("SELECT sum(gpu_ns) FROM operator_calls") == cli.one(
        "SELECT sum(gpu_ns) FROM operator_kernels"
    )


def test_under_autocast_the_inner_call_ran_and_its_casts_are_apart(cli, program):
    shapes = [[2, *X], [2, 1024, 8]]
    with program.operator("aten::bmm", shapes, "float"):
        with program.operator("aten::to"):
            program.run("aten::copy_", [shapes[0]] * 2, "cast", 5, [BF16, "float"])
        program.run("aten::bmm", shapes, "gemm", 20)
    rows = rows_of(cli, program)
    assert [(row["operator"], row["precision"]) for row in rows] == [
        ("aten::bmm", "bf16"),
        ("aten::copy_", "fp32 to bf16"),
    ]


def test_a_collective_inside_a_distributed_tensors_operator_is_apart(cli, program):
    with program.operator("aten::mm", [X, [1024, 8]]):
        program.run("c10d::allreduce_", [], "exchange", 50)
        program.run("aten::mm", [X, [1024, 2]], "gemm", 20)
    rows = rows_of(cli, program)
    assert [(row["operator"], row["shapes"]) for row in rows] == [
        ("c10d::allreduce_", None),
        ("aten::mm", [X, [1024, 2]]),
    ]


Q, KV = [2, 8, 128, 64], [2, 2, 128, 64]
ATTENTION = 4 * 2 * 8 * 128 * 128 * 64
ATTENTION_BYTES = 2 * (2 * 8 + 2 * 2) * 2 * 128 * 64
IMAGE, FILTER, RESULT = [2, 6, 9, 9], [4, 3, 3, 3], [2, 4, 5, 5]
CONVOLUTION = 2 * (2 * 4 * 5 * 5) * 27
CONVOLUTION_BYTES = 2 * (972 + 108 + 200)
SETTINGS = ["[2, 2]", "[1, 1]", "[1, 1]"]


@pytest.mark.parametrize(
    ("name", "shapes", "args", "flops", "size"),
    [
        ("mm", [[3, 5], [5, 7]], {}, 2 * 3 * 5 * 7, 2 * (15 + 35 + 21)),
        ("addmm", [[7], [3, 5], [5, 7], [], []], {}, 2 * 3 * 5 * 7 + 21, 2 * (7 + 15 + 35 + 21)),
        ("bmm", [[2, 3, 5], [2, 5, 7]], {"types": "float"}, 4 * 3 * 5 * 7, 4 * 2 * (15 + 35 + 21)),
        ("_scaled_mm", [[3, 5], [5, 7]], {"types": "c10::Float8_e4m3fn"}, 210, 15 + 35 + 2 * 21),
        (
            "convolution",
            [IMAGE, FILTER],
            {"values": ["", "", "", *SETTINGS, "False", "[0, 0]", "2"]},
            CONVOLUTION,
            CONVOLUTION_BYTES,
        ),
        (
            "convolution",
            [RESULT, FILTER],
            {"values": ["", "", "", *SETTINGS, "True", "[0, 0]", "2"]},
            CONVOLUTION,
            CONVOLUTION_BYTES,
        ),
        ("convolution", [IMAGE, FILTER], {}, None, None),
        (
            "convolution_backward",
            [RESULT, IMAGE, FILTER],
            {"values": ["", "", "", "[0]", *SETTINGS, "False", "[0, 0]", "2", "[False, True, True]"]},
            CONVOLUTION,
            CONVOLUTION_BYTES,
        ),
        ("_scaled_dot_product_flash_attention", [Q, KV, KV], {}, ATTENTION, ATTENTION_BYTES),
        (
            "_scaled_dot_product_flash_attention",
            [Q, KV, KV],
            {"values": ["", "", "", "0.", "True"]},
            ATTENTION / 2,
            ATTENTION_BYTES,
        ),
        (
            "_scaled_dot_product_flash_attention_backward",
            [Q, Q, KV, KV],
            {},
            2.5 * ATTENTION,
            2 * ATTENTION_BYTES,
        ),
        ("native_layer_norm", [[4, 8], [], [8], [8]], {}, 5 * 32, 2 * 64),
        ("native_layer_norm_backward", [[4, 8], [4, 8]], {}, 10 * 32, 2 * 96),
        ("add", [[4, 1], [8], []], {"types": [BF16, "float", "Scalar"]}, 32, 2 * 4 + 4 * 8 + 4 * 32),
        ("mul", [[4, 8], [], [4, 8]], {}, 32, 2 * 64),
        ("mul_", [[4, 8], [4, 8]], {"Input Strides": [[8, 1], [0, 0]]}, 32, 2 * 65),
        ("gt", [[4, 8], []], {}, 32, 2 * 32 + 32),
        ("copy_", [[4, 8], [4, 8]], {"types": [BF16, "float"]}, None, 6 * 32),
        ("mul", [[], [4, 8]], {"types": ["float", BF16]}, 32, 2 * 64),
        ("mul", [[4, 8], [8]], {"types": [BF16, "long int"]}, 32, 2 * 64 + 8 * 8),
        ("mul", [[4, 8], []], {"types": ["long int", "double"]}, 32, (8 + 4) * 32),
        ("where", [[4, 8], [], []], {"types": ["bool", "float", "float"]}, 64, (1 + 4) * 32),
        ("bmm", [[2, 3, 5], [2, 5, 7]], {"Input Strides": [[15, 5, 1], [0, 7, 1]]}, 420, 2 * (30 + 35 + 42)),
        (
            "_scaled_dot_product_efficient_attention",
            [Q, KV, KV, [128, 128]],
            {},
            ATTENTION,
            ATTENTION_BYTES + 2 * 128**2,
        ),
        ("mm", [[3], "x"], {}, None, None),
        ("sum", [[4, 8]], {}, None, None),
    ],
)
def test_operations_and_bytes(cli, program, name, shapes, args, flops, size):
    with program.operator(f"aten::{name}", shapes, **args):
        program.launch("k", 10)
    (row,) = rows_of(cli, program)
    assert (row["shapes"], row["flops"], row["bytes"]) == (shapes, flops, size)


@pytest.mark.parametrize(
    ("gpu", "kernel", "types", "peak"),
    [
        (H100, "gemm", BF16, 989.4e12),
        (H100, "sgemm", "float", 67e12),
        (H100, "gemm_tf32", "float", 494.7e12),
        (H100 | {"numSms": 60}, "gemm", BF16, None),
        (H100 | {"name": "NVIDIA Z9"}, "gemm", BF16, None),
    ],
)
def test_the_share_of_the_peak_is_given_only_where_that_is_known(cli, program, gpu, kernel, types, peak):
    program.run("aten::mm", [[4096, 4096]] * 2, kernel, 4000, types)
    (row,) = rows_of(cli, program, deviceProperties=[gpu])
    assert row["flops_per_second"] == pytest.approx(2 * 4096**3 / 4e-3)
    assert row["peak_share"] == (peak and pytest.approx(row["flops_per_second"] / peak))


def two_blocks(program):
    with program.function("train.py(3): main"), program.module("Net_0"):
        for number, us in enumerate([10, 30]):
            with program.module(f"Block_{number}"), program.function("net/block.py(21): forward"):
                with (
                    program.module(f"Linear_{number}"),
                    program.function("torch/nn/modules/linear.py(124): forward"),
                    program.operator(
                        "aten::mm", [X, [1024, 8]], **{"Sequence number": number, "Fwd thread id": 0}
                    ),
                ):
                    program.launch("gemm", us)
                program.run("aten::relu", [X], "relu", 1)


def test_modules_have_their_own_time_and_the_users_line(cli, program):
    two_blocks(program)
    rows = rows_of(cli, program, "--by", "module")
    assert [(row["module"], row["gpu_ns"], row["source"]) for row in rows[:2]] == [
        ("Net_0/Block_1/Linear_1", 30_000, "net/block.py:21"),
        ("Net_0/Block_0/Linear_0", 10_000, "net/block.py:21"),
    ]
    classes = cli.json("operators", "--by", "class")
    assert [(row["module"], row["gpu_ns"]) for row in classes] == [
        ("Net/Block/Linear", 40_000),
        ("Net/Block", 2000),
    ]
    assert times(cli.json("operators", "--module", "Block_0")) == {"aten::mm": (1, 10), "aten::relu": (1, 1)}
    assert cli.json("operators")[0]["module"] == "Net_0/Block_1/Linear_1"
    assert cli.one("SELECT count(*) FROM _operators") == 2
    assert cli.json("query", "SELECT sum(gpu_ns) AS ns FROM operators('trace', 'class')") == [{"ns": 42_000}]


def test_the_backward_pass_has_the_modules_of_the_forward_pass(cli, program):
    two_blocks(program)
    program.thread = 9
    with program.operator(
        "autograd::engine::evaluate_function: MmBackward0", **{"Sequence number": 0, "Fwd thread id": 1}
    ):
        program.run("aten::mm", [[1024, 64], [64, 8]], "gemm", 500)
    row = rows_of(cli, program)[0]
    assert (row["gpu_ns"], row["module"], row["source"]) == (
        500_000,
        "Net_0/Block_0/Linear_0",
        "net/block.py:21",
    )


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("net/block.py", "net/block.py"),
        ("/home/alice/checkout/net/block.py", "net/block.py"),
        ("/home/alice/train.py", "train.py"),
        ("/home/lab/alice/train.py", "train.py"),
        ("/mnt/alice/train.py", "train.py"),
        ("/home/lab/a/alice/checkout/net/block.py", "net/block.py"),
        ("home/alice/checkout/net/block.py", "net/block.py"),
        ("/workspace/checkout/net/block.py", "net/block.py"),
        ("/opt/pytorch/pytorch/torch/nn/modules/linear.py", None),
        ("../../alice/train.py", "train.py"),
        ("/Users/alice/checkout/src/net/block.py", "net/block.py"),
        ("/home/alice/.venv/lib/python3.12/site-packages/net/block.py", "net/block.py"),
        ("C:\\Users\\alice\\checkout\\net\\block.py", "net/block.py"),
        ("/tmp/torchinductor_alice/ab/cab.py", None),
    ],
)
def test_a_path_is_relative_to_its_package_and_names_no_user(cli, program, path, kept):
    with program.function(f"{path}(7): step"):
        program.run("aten::relu", [X], "relu", 1)
    assert rows_of(cli, program)[0]["source"] == (kept and f"{kept}:7")
    assert b"alice" not in cli.db.read_bytes()


def test_an_nsys_export_has_the_operators_of_its_nvtx_ranges(cli):
    with write_export(cli.folder / "trace.sqlite") as export:
        export.nvtx("forward, op_id = 1", 0, 9000)
        for number in 1, 2:
            at = number * 1000
            export.nvtx(
                f"aten::mm, seq = 0, op_id = {at}, sizes = [[3, 5], [5, 7]], input_op_ids = [(1,0)]",
                at,
                at + 500,
            )
            export.ran(export.call("cudaLaunchKernel", at + 100, at + 200), "gemm", at + 300, at + 700)
    cli("ingest", "trace.sqlite")
    (row,) = cli.json("operators")
    assert [row[key] for key in ("operator", "shapes", "calls", "gpu_ns", "flops", "bytes")] == [
        "aten::mm",
        [[3, 5], [5, 7]],
        2,
        800,
        210,
        None,
    ]


def test_a_kernels_label_is_its_operator_and_picks_it_again(cli, program):
    program.run("aten::mul", [X, X], "void at::elementwise_kernel<128, at::MulFunctor<float> >(int)", 40)
    program.run("aten::mm", [X], "sm90_xmma_gemm_bf16bf16_f32_tn_tilesize128x64_cublas_kernel", 30)
    program.run("aten::mm", [X], "sm90_xmma_gemm_bf16bf16_f32_tn_tilesize64x64_cublas_kernel", 20)
    program.launch("_ZN5aiter11add_rmsnormIDF16bLi64EEEvPT_", 10)
    rows_of(cli, program)
    labels = [kernel["label"] for kernel in cli.json("timeline")["kernels"]]
    assert labels == [
        "aten::mul",
        "aten::mm: sm90_xmma_gemm_…_tilesize128x64_…",
        "aten::mm: sm90_xmma_gemm_…_tilesize64x64_…",
        "add_rmsnorm",
    ]
    assert [[it["duration_ns"] for it in cli.json("actions", label)] for label in labels] == [
        [40e3],
        [30e3],
        [20e3],
        [10e3],
    ]
    assert (
        cli.column("SELECT demangled_name FROM actions")[-1] == "void aiter::add_rmsnorm<__bf16, 64>(__bf16*)"
    )


def test_what_a_trace_lacks_is_said(cli, program):
    program.run("aten::mm", [], "gemm", 10)
    rows_of(cli, program)
    assert (
        "record_shapes" in cli("operators").stderr
        and "with_stack" in cli("operators", "--by", "module").stderr
    )
    bare = TorchProgram()
    bare.launch("k", 10)
    result = cli("operators", bare.write(cli.folder / "bare.json"), "--format", "json")
    assert json.loads(result.stdout) == [] and "no PyTorch operators" in result.stderr


def test_real_traces_agree_with_the_published_tables(cli, corpus):
    with (corpus / "expected/operators.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    for path in {row["file"] for row in expected}:
        rows = {(it["operator"], json.dumps(it["shapes"])): it for it in cli.json("operators", corpus / path)}
        for want in (row for row in expected if row["file"] == path):
            got = rows[want["operator"], want["shapes"]]
            assert [got[key] for key in ("calls", "flops", "bytes")] == [
                int(want[key]) for key in ("calls", "flops", "bytes")
            ]
            assert got["gpu_ns"] == pytest.approx(int(want["gpu_ns"]), abs=2)


def test_the_operators_of_real_traces_have_all_gpu_time_once(cli, corpus):
    cli("ingest", corpus / "models", corpus / "nsys/two-gpus-h100.sqlite")
    whole = """SELECT run_id, sum(duration_ns) FROM (
        SELECT run_id, duration_ns FROM actions
        UNION ALL SELECT run_id, duration_ns FROM transfers) GROUP BY 1"""
    assert cli.sql("SELECT run_id, sum(gpu_ns) FROM operator_times GROUP BY 1") == cli.sql(whole)
    assert cli.column("SELECT DISTINCT file FROM operator_times WHERE file LIKE '/%'") == []
    assert cli.column("SELECT DISTINCT name FROM actions WHERE name GLOB '_Z*'") == []


@pytest.mark.parametrize(
    ("window", "share"), [(["-1", "-1"], 1 / 2), (["32", "-1"], 7 / 32), (["[32, 0]"], 7 / 32)]
)
def test_attention_counts_only_the_keys_in_its_window(cli, program, window, share):
    values = ["", "", "", "0.", "0.125", "True", *window]
    with program.operator("flash_attn::_flash_attn_forward", [[2, 128, 8, 64]] * 3, values=values):
        program.launch("flash", 10)
    assert rows_of(cli, program)[0]["flops"] == share * ATTENTION


def test_a_kernel_that_python_launches_itself_has_its_module(cli, program):
    with program.module("Net_0"):
        program.run("aten::relu", [X], "relu", 1)
        with program.module("Experts_0"), program.function("moe.py(10): invoke"):
            program.ran(program.call("cuLaunchKernelEx"), "fused_moe_kernel", 9)
    rows = rows_of(cli, program, "--by", "module")
    assert [(it["module"], it["source"]) for it in rows] == [
        ("Net_0/Experts_0", "moe.py:10"),
        ("Net_0", None),
    ]
