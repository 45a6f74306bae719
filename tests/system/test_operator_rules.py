"""The built-in rules about PyTorch's operators."""

import pytest

from synthetic.torch_program import BF16, H100, TorchProgram

SQUARE = [[4096, 4096]] * 2  # 139 µs at the peak of an H100
RULES = {"SlowMatmul", "UnalignedMatmul", "Fp32Matmul", "UnfusedElementwise", "CopiesAndCasts"}


def findings_of(cli, *calls, gpu=H100):
    program = TorchProgram()
    for _ in range(10):
        with program.module("Net_0"):
            for name, shapes, us, *types in calls:
                program.run(name, shapes, "k", us, *types)
    cli("ingest", program.write(cli.folder / "trace.json", deviceProperties=[gpu]))
    return {it["rule"]: it for it in cli.json("timeline")["findings"] if it["rule"] in RULES}


@pytest.mark.parametrize(
    ("call", "rule", "ms"),
    [
        (("aten::mm", SQUARE, 200), None, 0),
        (("aten::mm", [[4097, 4096], [4096, 4096]], 300), None, 0),
        (("aten::mm", [[8, 64], [64, 64]], 12), None, 0),
        (("aten::mm", SQUARE, 1000), "SlowMatmul", 7.9),
        (("aten::mm", [[4096, 4096], [4096, 4097]], 200), None, 0),
        (("aten::mm", [[4096, 4096], [4096, 4097]], 1000), "UnalignedMatmul", 7.9),
        (("aten::mm", SQUARE, 2800, "float"), "Fp32Matmul", 26.0),
        (("aten::copy_", SQUARE, 100, [BF16, "float"]), "CopiesAndCasts", 1.0),
    ],
)
def test_one_operator(cli, call, rule, ms):
    found = findings_of(cli, call)
    assert list(found) == ([rule] if rule else [])
    for finding in found.values():
        assert (
            finding["at_stake_ns"] == pytest.approx(ms * 1e6, rel=0.01) and "in Net_0" in finding["message"]
        )
        assert rule in [it["rule"] for it in cli.json("findings")]


def test_no_product_is_called_slow_on_a_gpu_whose_peaks_are_unknown(cli):
    assert findings_of(cli, ("aten::mm", SQUARE, 1000), gpu=H100 | {"name": "NVIDIA Z9"}) == {}


def test_a_chain_saves_the_traffic_of_the_results_in_between(cli):
    chain = [("aten::sigmoid", SQUARE[:1], 200), ("aten::mul", SQUARE, 300), ("aten::mm", SQUARE, 200)]
    finding = findings_of(cli, *chain)["UnfusedElementwise"]
    assert (
        finding["at_stake_ns"] == pytest.approx(10 * 200_000)
        and "aten::sigmoid, aten::mul" in finding["message"]
    )


@pytest.mark.parametrize("second", [("aten::add_", SQUARE, 300), ("aten::mul", [[4096, 2048]] * 2, 300)])
def test_a_loop_over_tensors_is_no_chain(cli, second):
    assert findings_of(cli, ("aten::add_", SQUARE, 300), second) == {}


@pytest.mark.parametrize("between", ["step", "wait"])
def test_a_chain_ends_with_its_step_and_where_the_host_waits(cli, between):
    program = TorchProgram()
    for step in range(10):
        with program.range(f"ProfilerStep#{step}" if between == "step" else "work"):
            for name in "aten::mul", "aten::mm", "aten::relu":
                program.run(name, SQUARE, "k", 200)
        if between == "wait":
            program.synchronize()
    cli("ingest", program.write(cli.folder / "trace.json"))
    assert "UnfusedElementwise" not in [it["rule"] for it in cli.json("timeline")["findings"]]
