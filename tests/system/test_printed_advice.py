"""Advice from printed pages, which have few counters, and messages without titles."""

import pytest

RULER = f"    {'-' * 72} {'-' * 11} {'-' * 12}\n"
SPEED_OF_LIGHT = "GPU Speed Of Light Throughput"


def section(title, rows, *messages):
    lines = "".join(f"    {name:72} {unit:>11} {value:>12}\n" for name, unit, value in rows)
    heading = f"    {'Metric Name':72} Metric Unit Metric Value\n"
    notes = "".join(f"    OPT   {text}\n\n" for text in messages)
    return f"    Section: {title}\n{RULER}{heading}{RULER}{lines}{RULER}\n{notes}"


def speed(ms, compute, dram):
    shares = {"Memory": dram, "DRAM": dram, "Compute (SM)": compute}
    rows = [(f"{unit} Throughput", "%", share) for unit, share in shares.items()]
    return section(SPEED_OF_LIGHT, [("Duration", "ms", ms), *rows])


@pytest.fixture
def add(cli):
    def add_page(run, *sections, capability="9.0"):
        heading = (
            f"  work(float *) (8192, 1, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC {capability}\n"
        )
        cli("ingest", "-", "--run", run, input=f"[7] app@127.0.0.1\n{heading}{''.join(sections)}")

    return add_page


def estimated(percent, text):
    return f"Est. Speedup: {percent}%\n          {text}"


def test_counted_spills_lead_and_are_no_other_problem(cli, add):
    for run, ms, dram, spills in [("a", 1.0, 20, 0), ("b", 1.9, 55, 30_000_000)]:
        memory = section("Memory Workload Analysis", [("Local Memory Spilling Requests", "", spills)])
        add(run, speed(ms, 30, dram), memory)
    assert cli.json("findings", "b")[0]["title"] == "Register spills"
    explanation = cli.json("diff", "a", "b")["explanation"]
    assert (explanation["metrics"][0]["label"], explanation["caveats"]) == ("register spills", [])


def test_what_nobody_can_act_on_has_no_time_at_stake(cli, add):
    messages = [
        estimated(40, "Of the bytes sent to the L2 Compression unit, 0.00% were compressed."),
        "The optional metric dram__x.sum could not be found.",
    ]
    add("a", speed(2, 15, 88), section("Memory Workload Analysis", [("L2 Hit Rate", "%", 10)], *messages))
    rows = cli.json("findings")
    assert [it["at_stake_ns"] for it in rows if "compress" in it["message"]] == [None]
    assert not any("optional metric" in it["message"] for it in rows)


def test_the_pipe_that_a_message_names_is_the_limit(cli, add):
    message = "Tensor is the highest-utilized pipeline (91.0%) here."
    add("a", speed(2, 91, 20), section("Compute Workload Analysis", [("Issue Slots Busy", "%", 9)], message))
    told = cli.json("tune")
    assert told["limit"]["unit"] == "the tensor pipe" and "fewer instructions" not in told["next"]["advice"]


def test_a_tensor_pipe_without_matrix_work_is_not_idle(cli, add):
    pipes = {"": 1.1, "_op_hmma": 0, "_op_dmma": 0}
    rows = [
        (f"sm__pipe_tensor{it}_cycles_active.avg.pct_of_peak_sustained_elapsed", "%", pipes[it])
        for it in pipes
    ]
    add("a", speed(2, 70, 30), section("Command line profiler metrics", rows))
    cli("rules", "run")
    assert cli.column("SELECT rule FROM findings") == ["Bottleneck"]


def test_a_reworded_message_is_not_fixed(cli, add):
    for run, noun, capability in [("a", "kernel", "8.9"), ("b", "workload", "9.0")]:
        message = estimated(30, f"This {noun} has uncoalesced shared accesses: half are excessive.")
        counters = section("Source Counters", [("Branch Efficiency", "%", 100)], message)
        add(run, speed(2, 30, 85), counters, capability=capability)
    assert [it["status"] for it in cli.json("findings")] == ["open", "open"]
    assert [it["status"] for it in cli.json("findings", "--baseline", "a")] == ["persisting"]


def test_equal_totals_are_the_load_store_unit(cli, add):
    shares = {"Memory": 71.5, "DRAM": 12, "Compute (SM)": 71.5}
    add(
        "a",
        section(
            SPEED_OF_LIGHT, [("Duration", "ms", 2), *((f"{it} Throughput", "%", shares[it]) for it in shares)]
        ),
    )
    assert cli.json("tune")["next"]["rule"] == "ManyAccesses"


def test_a_vendors_finding_gets_a_remedy(cli, add):
    message = estimated(30, "This kernel has uncoalesced shared accesses. Check the table.")
    add("a", speed(2, 30, 50), section("Source Counters", [("Branch Efficiency", "%", 100)], message))
    first = cli.json("tune")["next"]
    assert first["title"] == "Shared memory bank conflicts" and "Pad the rows" in first["advice"]
