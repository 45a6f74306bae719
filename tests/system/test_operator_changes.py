"""`compare` and `history` follow an operator whatever its kernels are, and name its module."""

import contextlib
import random

import pytest

from synthetic.torch_program import H100, TorchProgram


def add(
    cli, run, *, up=("gemm", 100), down=("gemm2", 100), relu="relu", batch=64, steps=4, gpu=H100, options=()
):
    """Two blocks. `down` is only that of the second."""
    program = TorchProgram()
    scale = batch / 64
    for step in range(steps):
        with program.range(f"ProfilerStep#{step}"), program.module("Net_0"):
            for block in 0, 1:
                with program.module(f"Block_{block}"), program.function("net.py(9): forward"):
                    with program.module(f"Linear_{2 * block}"):
                        program.run("aten::mm", [[batch, 256], [256, 1024]], up[0], up[1] * scale)
                    program.run("aten::relu", [[batch, 1024]], relu, 50 * scale)
                    with program.module(f"Linear_{2 * block + 1}"):
                        program.run(
                            "aten::mm",
                            [[batch, 1024], [1024, 256]],
                            down[0],
                            (down[1] if block else 100) * scale,
                        )
            program.synchronize()
    cli("ingest", program.write(cli.folder / f"{run}.json", deviceProperties=[gpu], name=run), *options)


@pytest.fixture
def old(cli):
    add(cli, "old")
    return cli


def failing(comparison):
    return [(row["kind"], row["label"]) for row in comparison["kernels"] if row["fails_gate"]]


def test_a_slower_kernel_is_told_by_operator_shape_and_module(old):
    add(old, "new", down=("gemm2", 200))
    comparison = old.json("compare", "old", "new", status=1)
    assert failing(comparison) == [("kernel", "aten::mm: gemm2")]
    (change,) = comparison["operators"]
    assert change == {
        "operator": "aten::mm",
        "shapes": [[64, 1024], [1024, 256]],
        "baseline_shapes": [[64, 1024], [1024, 256]],
        "module": "Net_0/Block_1/Linear_3",
        "source": "net.py:9",
        "baseline_ns": 800_000,
        "candidate_ns": 1_200_000,
        "shapes_changed": False,
        "kernels_changed": False,
        "precision": "bf16",
        "baseline_precision": "bf16",
    }
    for form in "table", "markdown":
        assert "Linear_3" in old("compare", "old", "new", "--format", form, status=1).stdout.replace("\\", "")


def test_an_operator_fails_although_another_gained_as_much_from_the_new_library(old):
    add(old, "new", up=("fast", 50), down=("slow", 200))
    comparison = old.json("compare", "old", "new", status=1)
    assert comparison["gpu_time"]["change"] == 0
    assert failing(comparison) == [("operator", "aten::mm [64x1024, 1024x256]")]
    assert "it runs other kernels" in comparison["kernels"][0]["reasons"]
    (old.folder / "profdb.toml").write_text('mute = ["aten::mm"]')
    old("compare", "old", "new")


def test_sides_with_no_kernel_in_common_are_compared_by_their_operators(old):
    add(old, "new", up=("a", 100), down=("b", 100), relu="c")
    assert old.json("compare", "old", "new")["verdict"] == "unchanged"


def test_a_change_of_shapes_is_said_to_be_one(old):
    add(old, "new", batch=128)
    comparison = old.json("compare", "old", "new", status=1)
    assert any("shapes changed" in note for note in comparison["notes"])
    assert all(it["shapes_changed"] for it in comparison["operators"]) and len(comparison["operators"]) == 3
    rows = old.json("compare", "old", "new", "--by", "operator", status=1)["kernels"]
    assert "the shapes of its inputs changed: 64x1024 → 128x1024" in [
        it for row in rows for it in row["reasons"]
    ]


@pytest.mark.parametrize(
    ("by", "name"), [("module", "Net_0/Block_1/Linear_3"), ("class", "Net/Block/Linear")]
)
def test_modules_are_compared_by_their_time_in_a_step(old, by, name):
    add(old, "longer", steps=8)
    add(old, "new", down=("other", 200))
    assert old.json("compare", "old", "longer", "--by", by)["verdict"] == "unchanged"
    assert failing(old.json("compare", "old", "new", "--by", by, status=1)) == [("module", name)]


def test_two_gpus_are_set_side_by_side_only_when_asked(old):
    add(old, "new", up=("Cijk_a", 50), down=("Cijk_b", 100), gpu=H100 | {"name": "AMD Instinct MI300X"})
    assert "--by operator" in old("compare", "old", "new", status=3).stdout
    old("compare", "old", "new", "--by", "operator", status=3)
    rows = old.json("compare", "old", "new", "--by", "operator", "--allow", "gpu")["kernels"]
    assert [row["change"] for row in rows] == [-0.5, 0, 0]


def test_history_follows_an_operator_to_its_new_kernel(cli):
    for day in range(1, 9):
        add(
            cli,
            f"r{day}",
            down=("gemm2", 100) if day < 5 else ("slow", 200),
            options=("--time", f"2025-01-0{day}"),
        )
    for arguments in [], ["aten::mm"], ["--by", "operator"]:
        series = cli.json("history", *arguments)["series"][0]
        assert (series["kind"], series["shape"], len(series["points"])) == (
            "operator",
            "64x1024, 1024x256",
            8,
        )
        assert series["changes"][0]["cause"] == "it runs other kernels; mostly in Net_0/Block_1/Linear_3"
    assert [it["kind"] for it in cli.json("history")["series"]].count("operator") == 1
    modules = cli.json("history", "Block_1", "--by", "module")["series"]
    assert [it["name"] for it in modules if it["changes"]] == ["Net_0/Block_1/Linear_3"] and len(modules) == 3


def test_a_run_without_operators_cannot_be_compared_by_them(demo):
    assert (
        "no trace with PyTorch's operators"
        in demo("compare", "build-11", "build-12", "--by", "module", status=3).stdout
    )


SQUARE = [[4096, 4096]] * 2


def add_steps(cli, run, steps, wrapper=None):
    """Each step is its name, and for each Linear its shapes, kernel, microseconds and perhaps type."""
    program = TorchProgram()
    for name, layers in steps:
        around = program.module(wrapper) if wrapper else contextlib.nullcontext()
        with program.range(name), around, program.module("Net_0"):
            for number, layer in enumerate(layers):
                with program.module(f"Linear_{number}"):
                    program.run("aten::mm", *layer)
            program.synchronize()
    cli("ingest", program.write(cli.folder / f"{run}.json", name=run))


def steps_of(*layers, count=10):
    return [(f"ProfilerStep#{step}", layers) for step in range(count)]


def test_one_slow_step_does_not_make_a_module_slower(cli):
    add_steps(cli, "old", steps_of((SQUARE, "gemm", 400)))
    add_steps(
        cli, "new", [*steps_of((SQUARE, "gemm", 400), count=9), ("ProfilerStep#9", [(SQUARE, "gemm", 800)])]
    )
    assert cli.json("compare", "old", "new", "--by", "module")["verdict"] == "unchanged"


def test_a_modules_prefill_and_decode_are_apart(cli):
    prefill = ("execute_context_1(4096)_generation_0(0)", [(SQUARE, "gemm", 4000)])
    decode = ("execute_context_0(0)_generation_8(8)", [([[8, 4096], [4096, 4096]], "gemv", 100)])
    add_steps(cli, "old", [prefill] * 4 + [decode] * 40)
    add_steps(cli, "new", [prefill] * 5 + [decode] * 30)
    rows = cli.json("compare", "old", "new", "--by", "module")["kernels"]
    assert {(it["nvtx_path"], it["candidate"], it["verdict"]) for it in rows} == {
        ("prefill step", 4e6, "unchanged"),
        ("decode step", 1e5, "unchanged"),
    }


@pytest.mark.parametrize("wrapper", ["DistributedDataParallel_0", "OptimizedModule_0"])
def test_a_module_is_followed_into_a_wrapper_and_past_an_inserted_layer(cli, wrapper):
    layers = [(SQUARE, "gemm", us) for us in (400, 1600, 100)]
    add_steps(cli, "old", steps_of(*layers))
    add_steps(cli, "new", steps_of((SQUARE, "gemm", 5), *layers), wrapper)
    rows = cli.json("compare", "old", "new", "--by", "module")["kernels"]
    assert sorted(it["verdict"] for it in rows) == ["added", *["unchanged"] * 3]


@pytest.mark.parametrize(
    ("before", "after", "what"),
    [
        (([], "gemm", 400), (SQUARE, "gemm", 600), "its time"),
        ((SQUARE, "gemm", 400), ([*SQUARE, SQUARE[0]], "gemm2", 600), "its kernels"),
        ((SQUARE, "gemm", 400), (SQUARE, "sgemm", 6000, "float"), "its type: bf16 → fp32"),
    ],
)
def test_what_changed_is_not_the_shapes_where_the_problem_is_the_same(cli, before, after, what):
    add_steps(cli, "old", steps_of(before))
    add_steps(cli, "new", steps_of(after))
    printed = cli("compare", "old", "new", status=1).stdout
    assert what in printed and "other work" not in printed


def test_sizes_that_vary_are_no_change_of_shapes(cli):
    for run, factor in {"old": 1, "new": 1.5}.items():
        sizes = random.Random(run).choices(range(7900, 8200), k=20)
        layers = [
            [([[n, 64], [64, 64]], "gemm", factor * n / 20), ([[n, 64], [64, 256]], "big", n / 5)]
            for n in sizes
        ]
        add_steps(cli, run, [(f"ProfilerStep#{step}", it) for step, it in enumerate(layers)])
    comparison = cli.json("compare", "old", "new", status=1)
    assert {it["shapes_changed"] for it in comparison["operators"]} == {False}


def test_a_matrix_product_is_followed_into_compiled_code(cli):
    eager, compiled = TorchProgram(), TorchProgram()
    for _ in range(10):
        eager.run("aten::addmm", [[4096], *SQUARE, [], []], "gemm_bias", 400)
        eager.run("aten::sigmoid", SQUARE[:1], "sigmoid", 50)
        compiled.run("aten::mm", [*SQUARE, SQUARE[0]], "gemm", 600)
        compiled.run("triton_poi_fused_sigmoid_0", SQUARE[:1], "triton_poi_fused_sigmoid_0", 40)
    for name, program in {"eager": eager, "compiled": compiled}.items():
        cli("ingest", program.write(cli.folder / f"{name}.json"))
    change = cli.json("compare", "eager", "compiled", status=1)["operators"][0]
    assert (change["operator"], change["baseline_ns"], change["candidate_ns"]) == ("aten::mm", 4e6, 6e6)
    assert (change["kernels_changed"], change["shapes_changed"]) == (True, False)
    series = next(it for it in cli.json("history", "--by", "operator")["series"] if it["name"] == "aten::mm")
    assert [point["value"] for point in series["points"]] == [400_000, 600_000]


@pytest.mark.parametrize(("us", "verdict"), [(400, "improved"), (600, "regressed")])
def test_a_module_that_compiling_merges_into_its_parent_counts_in_the_total(cli, us, verdict):
    eager, compiled = TorchProgram(), TorchProgram()
    for _ in range(10):
        with eager.module("Net_0"):
            with eager.module("Linear_0"):
                eager.run("aten::mm", SQUARE, "gemm", 400)
            eager.run("aten::relu", SQUARE[:1], "relu", 100)
        with compiled.module("OptimizedModule_0"), compiled.module("Net_0"):
            compiled.run("aten::mm", SQUARE, "gemm", us)
    for name, program in {"eager": eager, "compiled": compiled}.items():
        cli("ingest", program.write(cli.folder / f"{name}.json"))
    by_module = cli.json("compare", "eager", "compiled", "--by", "module", status=int(us > 500))
    assert (by_module["verdict"], failing(by_module)) == (verdict, [("module", "Net_0")] if us > 500 else [])
    assert "Linear_0" not in " ".join(cli.json("compare", "eager", "compiled", status=None)["notes"])
