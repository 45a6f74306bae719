"""Steps last until their GPU work ends, and idle time counts from their start."""

import pytest

from synthetic.torch_program import TorchProgram


def timeline_of(cli, program, **top):
    cli("ingest", program.write(cli.folder / "trace.json", **top))
    return cli.json("timeline")


def rules_of(timeline):
    return [it["rule"] for it in timeline["findings"]]


def test_a_step_whose_host_only_enqueues_lasts_as_long_as_its_kernels(cli):
    program = TorchProgram()
    program.ran(0, "of the step before", 7000)
    for step in range(4):
        with program.range(f"ProfilerStep#{step}"):
            program.launch("k", 5000)
    timeline_of(cli, program)
    assert cli.sql("SELECT wall_ns, host_ns FROM timeline_steps") == [(5_000_000, 6000)] * 4


def test_idle_time_counts_from_the_start_of_the_step_to_its_end(cli):
    program = TorchProgram()
    with program.range("ProfilerStep#0"):
        with program.range("load"):
            program.work(20_000)
        program.launch("k", 10_000)
        program.synchronize()
        program.work(10_000)
    timeline = timeline_of(cli, program)
    (device,) = timeline["devices"]
    assert (device["span_ns"], device["busy_ns"]) == (10e6, 10e6) and device["idle_share"] == pytest.approx(
        0.75, abs=0.001
    )
    assert (timeline["idle"][0]["cause"], timeline["idle"][0]["range"]) == ("late_host", "load")
    assert sum(it["idle_ns"] for it in timeline["idle"]) == device["idle_ns"]


def test_a_gpu_that_is_still_busy_with_untraced_work_is_not_idle(cli):
    program = TorchProgram()
    program.gpu += 8_000_000
    with program.range("ProfilerStep#0"):
        program.launch("k", 10_000)
    timeline = timeline_of(cli, program)
    assert timeline["devices"][0]["idle_ns"] == 0 and timeline["steps"][0]["median_wall_ns"] == 10e6


@pytest.mark.parametrize(
    ("prefill", "decode"),
    [
        ("step[EXTEND bs=1 toks=1024]", "step[DECODE bs={}]"),
        ("execute_context_1(512)_generation_0(0)", "execute_context_0(0)_generation_{0}({0})"),
        (
            "execute_9_context_1(sq9sk9)_generation_0(sq0sk0)",
            "execute_{0}_context_0(sq0sk0)_generation_{0}(sq{0}sk7{0})",
        ),
        ("execute_new_2_cached_0", "execute_new_0_cached_{}"),
    ],
)
def test_a_servers_prefill_and_decode_steps_are_apart(cli, prefill, decode):
    program = TorchProgram()
    for number in range(1, 9):
        with program.range(prefill if number % 4 == 1 else decode.format(number)):
            program.launch("k", 30_000 if number % 4 == 1 else 3000)
            program.synchronize()
    steps = timeline_of(cli, program)["steps"]
    assert [(it["name"], it["count"], round(it["median_wall_ns"] / 1e6)) for it in steps] == [
        ("decode step", 6, 3),
        ("prefill step", 2, 30),
    ]


def test_a_gpu_clock_that_is_behind_earns_a_warning_and_is_corrected(cli):
    program = TorchProgram()
    for step in range(5):
        with program.range(f"ProfilerStep#{step}"):
            with program.range("load batch"):
                program.work(2500)
            correlation = program.call("cudaLaunchKernel")
            program.host -= 3_000_000
            program.ran(correlation, "k", 3000)
            program.host = program.gpu + 3_000_000
    timeline = timeline_of(cli, program)
    assert "before their launch" in timeline["notes"][0] and timeline["idle"][0]["range"] == "load batch"


def test_graphs_whose_kernels_were_lost_are_no_idle_time(cli):
    program = TorchProgram()
    for step in range(10):
        graph = program.call("cudaGraphLaunch")
        program.ran(graph, "k", 5000)
        if step > 0:
            program.events.pop()
        program.launch("sample", 30)
        program.synchronize()
    timeline = timeline_of(cli, program)
    assert timeline["notes"] == ["9 of 10 graph launches have no kernels in the trace"]
    assert rules_of(timeline) == [] and timeline["devices"][0]["idle_share"] < 0.05


def test_a_copy_within_the_gpu_does_not_synchronise(cli):
    program = TorchProgram()
    for _ in range(100):
        correlation = program.call("cudaMemcpy", 9)
        program.host -= 5000
        program.ran(correlation, "Memcpy DtoD (Device -> Device)", 2, "gpu_memcpy")
        program.work(16)
    assert rules_of(timeline_of(cli, program)) == ["LaunchBound"]


def test_the_real_trace_that_waits_for_its_input(cli, corpus):
    (device,) = cli.json("timeline", corpus / "models/timesformer-h100.json.gz")["devices"]
    assert round(100 * device["idle_share"]) == 59


@pytest.mark.parametrize("name", ["vllm", "sglang"])
def test_real_servers_have_their_step_and_vendor(cli, corpus, name):
    timeline = cli.json("timeline", corpus / f"models/{name}-decode-amd.json.gz")
    assert [(it["name"], it["count"]) for it in timeline["steps"]] == [("decode step", 1)]
    assert timeline["devices"][0]["vendor"] == "AMD" and not any(
        it["ncu_command"] for it in timeline["kernels"]
    )
