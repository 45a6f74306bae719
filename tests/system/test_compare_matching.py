"""Which kernels of two builds are the same."""

import pytest
from builds import launch, only_kernel, reasons, verdicts

from synthetic import Device, Function, Instruction, build_module


def named(function, demangled=None, mangled=None, ms=1.0, **details):
    """Where the test gives no symbol, a distinct one stands in for it."""
    demangled = demangled or function
    stand_in = function if demangled == function else f"_Z{demangled.encode().hex()}"
    return launch(function, ms, demangled_name=demangled, mangled_name=mangled or stand_in, **details)


def with_code(name, code, ms=1.0, **details):
    module = build_module([Function(f"_Z{len(name)}{name}Pf", [Instruction(1)] * code)])
    return launch(name, ms, modules=[module], **details)


def cub(version):
    return "Reduce", f"void cub::{version}::Reduce<cub::{version}::Policy<double>>(double *)"


def thrust(version):
    return "_kernel_agent", f"void thrust::{version}::cuda_cub::core::_kernel_agent<int>(T1)"


def static(file_id):
    symbol = f"__nv_static_{len(file_id)}_{file_id}__Z2stPf"
    return "st", symbol, symbol


RENAMED = {
    "anonymous namespace": (
        ("an", "<unnamed>::an(float *)", "_ZN35_GLOBAL__N__5527973a_4_s_cu__Z2goPf2anEPf"),
        ("an", "<unnamed>::an(float *)", "_ZN35_GLOBAL__N__90c1d2e3_4_s_cu__Z2goPf2anEPf"),
    ),
    "anonymous namespace, spelt out": (
        ("an", "_GLOBAL__N__5527973a_4_s_cu_1f2e3d4c::an(float *)"),
        ("an", "(anonymous namespace)::an(float*)"),
    ),
    "anonymous namespace, not demangled": (
        ("an", "", "_ZN35_GLOBAL__N__5527973a_4_s_cu__Z2goPf2anEPf"),
        ("an", "", "_ZN35_GLOBAL__N__90c1d2e3_4_s_cu__Z2goPf2anEPf"),
    ),
    "static symbol": (static("_5527973a_4_s_cu__Z2goPf"), static("_90c1d2e3_4_s_cu_0badcafe")),
    "static host function": (
        ("each", "void each<_INTERNAL_5527973a_4_s_cu_aa::host(float *)::[lambda() (instance 1)]>(T1)"),
        ("each", "void each<_INTERNAL_90c1d2e3_4_s_cu_bb::host(float *)::[lambda() (instance 1)]>(T1)"),
    ),
    "CUB": (cub("CUB_200600_800_900_NS"), cub("CUB_200700_750_800_900_NS")),
    "CUB 3": (cub("CUB_200802_SM_900"), cub("_V_300200_SM_900")),
    "Thrust": (thrust("THRUST_200302_800_NS"), thrust("THRUST_300001_SM_800_900_NS")),
    "lambda": (
        ("each", "void each<main()::[lambda(int) (instance 2)]>(T1)"),
        ("each", "void each<main()::[lambda(int) (instance 5)]>(T1)"),
    ),
    "lambda, by c++filt": (
        ("each", "void each<main()::{lambda(int)#2}>(T1)"),
        ("each", "void each<main()::{lambda(int)#3}>(T1)"),
    ),
    "Inductor counter": (("triton_poi_fused_add_mul_3",), ("triton_poi_fused_add_mul_14",)),
    "Inductor hash": (("triton_red_fused_sum_3_9f3a1c7e",), ("triton_red_fused_sum_4_c2kx7qwe",)),
    "Inductor alignment": (("triton_per_fused_mean_1_0d1d2de",), ("triton_per_fused_mean_2",)),
    "Julia": (
        ("julia__5_6739", "julia__5_6739(CuKernelContext, Int4x8)"),
        ("julia__5_11236", "julia__5_11236(CuKernelContext, Int4x8)"),
    ),
    "Numba": (("copy", "copy[v1,cw51cXTL](long long)"), ("copy", "copy[v7,cw51cXTL](long long)")),
    "OpenACC": (("main_34", "main_34", "main_34_gpu"), ("main_39", "main_39", "main_39_gpu")),
    "Julia, by line": (("step__FILE_src_cache_jl_L120",), ("step__FILE_src_cache_jl_L126",)),
    "OpenMP": (("nvkernel_main_F1L34_2",), ("nvkernel_main_F1L51_4",)),
    "bool": (("f", "void f<(bool)1, (int)4>(float *)"), ("f", "void f<true, 4>(float*)")),
    "another demangler": (
        ("f", "void f<P>(T1::Params)", "_Z1fI1PEv"),
        ("f", "void f<P>(P::Params)", "_Z1fI1PEv"),
    ),
}

DIFFERENT = {
    "template value": (("f", "void f<(int)64>(float *)"), ("f", "void f<(int)128>(float *)")),
    "template bool": (("f", "void f<(bool)1>(float *)"), ("f", "void f<false>(float *)")),
    "overload": (("f", "f(float *)"), ("f", "f(double *)")),
    "overload, not demangled": (("f", "", "_Z1fPf"), ("f", "", "_Z1fPd")),
    "namespace": (("f", "forward::f(float *)"), ("f", "backward::f(float *)")),
    "CUTLASS": (
        ("Kernel", "void cutlass::Kernel<cutlass_80_simt_sgemm_256x128_8x4_nn_align1>(T1::Params)"),
        ("Kernel", "void cutlass::Kernel<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>(T1::Params)"),
    ),
    "Kokkos": (
        ("launch", "void Kokkos::launch<ParallelFor<a()::[lambda(int) (instance 1)]>>()"),
        ("launch", "void Kokkos::launch<ParallelFor<b()::[lambda(int) (instance 1)]>>()"),
    ),
    "a number that is part of the name": (("gemm_128",), ("gemm_256",)),
    "Inductor operators": (("triton_poi_fused_max_pool2d_1",), ("triton_poi_fused_max_pool3d_1",)),
    "Julia functions": (("julia__5_6739",), ("julia__7_6739",)),
    "OpenACC reduction": (("main_34", "main_34", "main_34_gpu"), ("main_34", "main_34", "main_34_gpu__red")),
}


@pytest.mark.parametrize("change", RENAMED)
def test_a_kernel_keeps_its_identity(builds, change):
    old, new = RENAMED[change]
    builds.add_pair([named(*old)], [named(*new, ms=2)])
    kernel = only_kernel(builds.compare(status=1))
    assert (kernel["name"], kernel["change"]) == (new[0], 1)
    assert kernel["match"].startswith(("same name once normalized", "same symbol"))


@pytest.mark.parametrize("difference", DIFFERENT)
def test_different_kernels_stay_apart(builds, difference):
    one, other = DIFFERENT[difference]
    builds.add_pair([named(*one)], [named(*other, ms=2)])
    assert sorted(k["verdict"] for k in builds.compare(status=3)["kernels"]) == ["added", "removed"]


def test_instances_in_one_run_are_judged_and_labelled_apart(builds):
    small, large = DIFFERENT["template value"]
    builds.add_pair([named(*small), named(*large, ms=9)], [named(*large, ms=9), named(*small, ms=2)])
    kernels = builds.compare(status=1)["kernels"]
    assert [(k["label"], k["verdict"]) for k in kernels] == [("f<64>", "regressed"), ("f<128>", "unchanged")]


@pytest.mark.parametrize(
    "variant",
    [
        {"block": (128, 1, 1)},
        {"grid": (64, 1, 1)},
        {"metrics": {"launch__shared_mem_per_block_dynamic": 49152, "launch__registers_per_thread": 32}},
        {"metrics": {"launch__shared_mem_per_block_dynamic": 0, "launch__registers_per_thread": 96}},
    ],
)
def test_autotuning_variants_stay_apart(builds, variant):
    usual = {"launch__shared_mem_per_block_dynamic": 0, "launch__registers_per_thread": 32}
    builds.add_pair(
        [launch("matmul", 1, usual), launch("matmul", 5, **{"metrics": usual, **variant})],
        [launch("matmul", 5, **{"metrics": usual, **variant}), launch("matmul", 2, usual)],
    )
    kernels = builds.compare(status=1)["kernels"]
    assert [k["change"] for k in kernels] == [1, 0]
    assert kernels[0]["label"] != kernels[1]["label"]


def test_variants_that_differ_only_in_code_stay_apart(builds):
    builds.add_pair(
        [with_code("matmul", 1), with_code("matmul", 2, ms=5)],
        [with_code("matmul", 2, ms=5), with_code("matmul", 1)],
    )
    assert [k["change"] for k in builds.compare()["kernels"]] == [0, 0]


def test_shifted_counters_do_not_pair_strangers(builds):
    def fused(counter, grid, ms):
        return named(f"triton_poi_fused_add_{counter}", ms=ms, grid=(grid, 1, 1))

    builds.add_pair([fused(0, 10, 1), fused(1, 900, 9)], [fused(1, 10, 1), fused(2, 900, 9)])
    assert [k["change"] for k in builds.compare()["kernels"]] == [0, 0]


def test_two_candidates_are_ambiguous_until_an_alias_decides(builds):
    builds.add_pair(
        [launch(), named("triton_poi_fused_add_0")],
        [launch(), named("triton_poi_fused_add_1", ms=3), named("triton_poi_fused_add_2")],
    )
    comparison = builds.compare(status=1)
    unsure = [k for k in comparison["kernels"] if k["match"] == "ambiguous"]
    assert [(k["verdict"], k["change"]) for k in unsure] == [("regressed", None)] * 3
    assert "1 ms → 4 ms" in reasons(unsure[0])

    decided = builds.compare("--alias", "triton_poi_fused_add_0=triton_poi_fused_add_1", status=1)
    assert verdicts(decided)[1:] == [
        ("triton_poi_fused_add_1", "regressed"),
        ("triton_poi_fused_add_2", "added"),
    ]


def test_an_alias_keeps_template_instances_apart(builds):
    def instances(name, *times):
        return [named(name, f"void {name}<(int){n}>(float *)", ms=ms) for n, ms in enumerate(times)]

    builds.add_pair(instances("sgemm", 1, 5), instances("gemm", 1, 10))
    builds.configure('[[alias]]\nold = "sgemm"\nnew = "gemm"\n')
    kernels = builds.compare(status=1)["kernels"]
    assert [(k["label"], k["change"]) for k in kernels] == [("gemm<1>", 1), ("gemm<0>", 0)]
    assert kernels[0]["match"].startswith("alias")


def test_an_alias_can_follow_a_retuned_template(builds):
    old, new = DIFFERENT["template value"]
    builds.add_pair([named(*old)], [named(*new)])
    assert "--alias" in reasons(builds.compare(status=3)["kernels"][-1])
    assert verdicts(builds.compare("--alias", "f<64>=f<128>")) == [("f", "unchanged")]


def test_a_changed_shape_and_count_are_shown_with_total_time(builds):
    builds.add_pair([launch(grid=(100, 1, 1))] * 2, [launch(grid=(50, 2, 1))] * 3)
    kernel = only_kernel(builds.compare(status=1))
    assert (kernel["verdict"], kernel["match"]) == ("regressed", "same name, other launch shape")
    assert (kernel["in_baseline"]["total_ns"], kernel["in_candidate"]["total_ns"]) == (2e6, 3e6)
    text = builds.cli("compare", "old", "new", status=1).stdout
    assert "grid 100, block 256 → grid 50x2, block 256" in text
    assert "2 → 3" in text and "2 ms → 3 ms" in text


def test_variants_follow_a_new_problem_size_by_their_blocks(builds):
    def variants(size):
        return [
            launch(ms=block / 100, grid=(size // block, 1, 1), block=(block, 1, 1)) for block in (128, 256)
        ]

    builds.add_pair(variants(4096), variants(5120))
    assert [k["change"] for k in builds.compare()["kernels"]] == [0, 0]


def test_an_aborted_launch_is_no_variant_of_its_own(builds):
    builds.add_pair(
        [launch(metrics={"launch__registers_per_thread": 32})],
        [launch(ms=2, metrics={"launch__registers_per_thread": 40}), launch(ms=float("nan"))],
    )
    assert "1 of 2 launches unmeasured" in reasons(only_kernel(builds.compare(status=1)))


def test_grouping_and_filtering_by_nvtx(builds):
    def step(backward):
        return [launch(nvtx="step/forward")] * 3 + [launch(ms=backward, nvtx="step/backward")]

    builds.add_pair(step(1), step(2))
    assert "total time" in reasons(only_kernel(builds.compare()))
    grouped = builds.compare("--group-by-nvtx", status=1)["kernels"]
    assert [(k["label"], k["change"]) for k in grouped] == [("k [step/backward]", 1), ("k [step/forward]", 0)]
    assert only_kernel(builds.compare("--nvtx-include", "backward/", status=1))["change"] == 1
    assert only_kernel(builds.compare("--nvtx-exclude", "backward/"))["change"] == 0
    assert "NVTX" in builds.compare("--nvtx-include", "nothing/", status=3)["obstacles"][0]["reason"]


def test_each_model_of_gpu_is_compared_with_itself(builds):
    slow, twin = Device("Slow GPU", index=1), Device(index=2)
    builds.add_pair([launch(), launch(ms=5, device=slow)], [launch(ms=5, device=slow), launch(device=twin)])
    assert {k["device"]: k["change"] for k in builds.compare()["kernels"]} == {
        "Synthetic GPU": 0,
        "Slow GPU": 0,
    }
