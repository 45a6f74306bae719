"""The built-in rules, on modelled kernels that each have one fault, and on real reports."""

import collections
import dataclasses
import math
import random
import re

import pytest
from harness import Profdb

from synthetic import Device, Kernel, Launch, Metric, profile, write_report

HEALTHY = Kernel()
COMPUTING = {"flops": 4e10, "bytes_read": 2e7, "bytes_written": 2e7}
WAITING = {"loads_in_flight": 1, "l2_hit_rate": 0.9}
TILED = {"shared_memory": 4096, "shared_bytes": 1e9}
KERNELS = {
    "streaming": {},
    "computing": COMPUTING,
    "waiting": {**WAITING, "block": (32, 1, 1)},
    "brief": {"grid": (480, 1, 1), "flops": 1e5, "bytes_read": 1e6, "bytes_written": 1e5},
    "thin": {**WAITING, "grid": (80, 1, 1)},
    "few_blocks": {**COMPUTING, "grid": (20, 1, 1), "block": (1024, 1, 1)},
    "few_blocks_saturate": {
        "grid": (72, 1, 1),
        "block": (1024, 1, 1),
        "loads_in_flight": 16,
        "coalescing": 0.25,
    },
    "tail": {**COMPUTING, "grid": (81, 1, 1), "block": (1024, 1, 1)},
    "uneven": {**COMPUTING, "grid": (120, 1, 1)},
    "whole_waves": {**COMPUTING, "grid": (160, 1, 1), "block": (1024, 1, 1)},
    "many_registers": {**WAITING, "registers": 168},
    "much_shared_memory": {**WAITING, "shared_memory": 40_000},
    "many_registers_busy": {**COMPUTING, "registers": 168, "flops": 4e11},
    "strided": {"coalescing": 0.25},
    "misaligned": {"coalescing": 0.8},
    "strided_but_computing": {**COMPUTING, "coalescing": 0.125},
    "conflicts": {**TILED, "bank_conflicts": 32},
    "no_conflicts": TILED,
    "spilling": {**WAITING, "registers": 255, "spill_bytes": 6e8},
    "local_array": {"spill_bytes": 6e8},
    "one_spill": {"registers": 255, "spill_bytes": 1e6},
    "divergent": {**COMPUTING, "active_threads": 8},
    "bounds_check": {**COMPUTING, "active_threads": 30},
    "half_warps": {**COMPUTING, "block": (16, 1, 1), "active_threads": 16},
    "stray_double": {"flops": 4e9, "fp64_flops": 1e9},
    "hidden_double": {"fp64_flops": 1e8},
}

Finding = collections.namedtuple("Finding", "title type message speedup")


def launch_of(name, section_set="full"):
    return profile(dataclasses.replace(HEALTHY, name=name, **KERNELS[name]), section_set=section_set)


class Results:
    """What the rules say about some launches."""

    def __init__(self, folder, *inputs):
        self.cli = Profdb(folder)
        self.cli("ingest", *inputs)
        self.cli("rules", "run")

    @classmethod
    def of(cls, folder, launches):
        return cls(folder, write_report(folder / "a.ncu-rep", launches))

    def find(self, kernel, rule, run="a"):
        rows = self.cli.sql(
            "SELECT f.title, f.type, f.message, f.speedup FROM findings f "
            "JOIN actions a USING (action_id) JOIN runs r USING (run_id) "
            "WHERE a.name = ? AND f.rule = ? AND r.name = ? AND f.origin = 'rerun'",
            kernel,
            rule,
            run,
        )
        return Finding(*rows[0]) if rows else None

    def problems(self, kernel):
        query = "SELECT rule FROM findings JOIN actions USING (action_id) WHERE name = ? AND type <> 'ok'"
        return set(self.cli.column(query, kernel))

    def duration(self, kernel, run="a"):
        query = "SELECT duration_ns FROM actions a JOIN runs r USING (run_id) WHERE a.name = ? AND r.name = ?"
        return self.cli.column(query, kernel, run)[0]

    def failures(self):
        return self.cli.sql(
            "SELECT rule, reason FROM rule_results WHERE origin = 'rerun' AND status = 'failed'"
        )


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    return Results.of(tmp_path_factory.mktemp("full"), map(launch_of, KERNELS))


@pytest.fixture(scope="module")
def basic(tmp_path_factory):
    return Results.of(tmp_path_factory.mktemp("basic"), (launch_of(name, "basic") for name in KERNELS))


@pytest.fixture(scope="module")
def real(corpus, tmp_path_factory):
    return Results(tmp_path_factory.mktemp("real"), corpus / "reports")


FIRING_ON_ANY_REPORT = [
    ("Bottleneck", "streaming", "Memory bound", "left of the ridge"),
    ("Bottleneck", "computing", "Compute bound", "right of the ridge"),
    ("Bottleneck", "waiting", "Latency bound", "more warps"),
    ("Bottleneck", "brief", "Latency bound", "so short"),
    ("Bottleneck", "thin", "Latency bound", "fills only 17%"),
    ("SmallGrid", "few_blocks", "Small grid", "20 blocks for 80 multiprocessors"),
    ("TailWave", "tail", "Tail wave", "2 waves of 80, and the last has only 1."),
    ("TailWave", "uneven", "Tail wave", "those with 2 finish last"),
    ("LowOccupancy", "many_registers", "Low occupancy", "down to 128 registers"),
    ("LowOccupancy", "much_shared_memory", "Low occupancy", "down to 33024 bytes"),
    ("LowOccupancy", "waiting", "Low occupancy", "use larger blocks"),
    ("Divergence", "half_warps", "Partial warps", "50% of the lanes"),
    ("DoublePrecision", "stray_double", "Double precision", "64 times as fast"),
]
FIRING_ON_THE_FULL_SET = [
    ("Bottleneck", "streaming", "Memory bound", "0.67 FLOP/byte, left of the ridge at 45"),
    ("UncoalescedAccess", "strided", "Uncoalesced global access", "3.0 times the sectors"),
    ("UncoalescedAccess", "strided_but_computing", "Uncoalesced global access", "Expect little"),
    ("BankConflicts", "conflicts", "Shared memory bank conflicts", "32.0 times the passes"),
    ("LocalMemory", "spilling", "Register spills", "600 MB"),
    ("LocalMemory", "local_array", "Local memory", "index local arrays"),
    ("Divergence", "divergent", "Divergent warps", "8.0 of a warp's 32"),
    ("DoublePrecision", "stray_double", "Double precision", "Only 20% of its arithmetic"),
    ("LeadingStall", "waiting", "Stalled on long_scoreboard", "Start loads earlier"),
    ("LeadingStall", "streaming", "Stalled on long_scoreboard", "only less work for that unit"),
]
FIRING_ON_THE_BASIC_SET = [
    ("ReplayedAccess", "conflicts", "Replayed memory accesses", "bank conflicts"),
    ("LocalMemory", "spilling", "Probable register spills", "all 255 registers"),
]


@pytest.mark.parametrize(
    ("section_set", "rule", "kernel", "title", "words"),
    [("full", *case) for case in FIRING_ON_ANY_REPORT + FIRING_ON_THE_FULL_SET]
    + [("basic", *case) for case in FIRING_ON_ANY_REPORT + FIRING_ON_THE_BASIC_SET],
)
def test_a_rule_fires(request, section_set, rule, kernel, title, words):
    finding = request.getfixturevalue(section_set).find(kernel, rule)
    assert finding.title == title
    assert words in finding.message


@pytest.mark.parametrize(
    ("rule", "kernel"),
    [
        ("SmallGrid", "thin"),
        ("SmallGrid", "few_blocks_saturate"),
        ("TailWave", "whole_waves"),
        ("TailWave", "few_blocks"),
        ("LowOccupancy", "many_registers_busy"),
        ("LowOccupancy", "thin"),
        ("UncoalescedAccess", "misaligned"),
        ("BankConflicts", "no_conflicts"),
        ("ReplayedAccess", "no_conflicts"),
        ("LocalMemory", "streaming"),
        ("Divergence", "bounds_check"),
        ("DoublePrecision", "hidden_double"),
        ("LeadingStall", "computing"),
    ],
)
def test_a_rule_stays_silent(full, basic, rule, kernel):
    assert full.find(kernel, rule) is None
    assert basic.find(kernel, rule) is None


def test_counts_overrule_the_guesses_made_without_them(full):
    assert full.find("conflicts", "ReplayedAccess") is None
    assert full.find("one_spill", "LocalMemory") is None


@pytest.mark.parametrize("kernel", ["streaming", "computing", "no_conflicts"])
def test_a_healthy_kernel_has_no_problems(full, basic, kernel):
    assert full.problems(kernel) == basic.problems(kernel) == set()


@pytest.mark.parametrize(
    ("rule", "kernel", "line"),
    [
        ("UncoalescedAccess", "strided", 3),
        ("BankConflicts", "conflicts", 4),
        ("Divergence", "divergent", 6),
        ("DoublePrecision", "stray_double", 7),
        ("LocalMemory", "spilling", 8),
        ("LeadingStall", "waiting", 3),
    ],
)
def test_a_finding_names_and_marks_its_line(full, rule, kernel, line):
    assert f"Look at {kernel}.cu:{line} (" in full.find(kernel, rule).message
    marked = (
        "SELECT file, line FROM source_markers JOIN actions USING (action_id) WHERE name = ? AND rule = ?"
    )
    assert full.cli.sql(marked, kernel, rule) == [(f"/synthetic/src/{kernel}.cu", line)]


def test_without_line_tables_the_instructions_are_marked(tmp_path):
    results = Results.of(tmp_path, [dataclasses.replace(launch_of("conflicts"), modules=())])
    assert "-lineinfo" in results.find("conflicts", "BankConflicts").message
    [(pc, file)] = results.cli.sql("SELECT pc, file FROM source_markers WHERE rule = 'BankConflicts'")
    assert pc > 0 and file is None


@pytest.mark.parametrize(
    ("rule", "kernel", "mended"),
    [
        ("UncoalescedAccess", "strided", "streaming"),
        ("BankConflicts", "conflicts", "no_conflicts"),
        ("Divergence", "divergent", "computing"),
        ("DoublePrecision", "stray_double", "streaming"),
        ("SmallGrid", "few_blocks", "whole_waves"),
        ("TailWave", "tail", "whole_waves"),
    ],
)
def test_an_estimate_is_near_what_mending_the_modelled_kernel_saves(full, rule, kernel, mended):
    saved = 100 * (1 - full.duration(mended) / full.duration(kernel))
    assert full.find(kernel, rule).speedup == pytest.approx(saved, abs=10)


def test_every_finding_has_a_measured_number_as_its_evidence(full):
    assert (
        full.cli.sql(
            "SELECT rule FROM findings f WHERE NOT EXISTS (SELECT 1 FROM focus_metrics e JOIN metrics m "
            "ON (m.action_id, m.name, m.value) = (f.action_id, e.name, e.value) "
            "WHERE e.finding_id = f.finding_id)"
        )
        == []
    )


def test_a_range_is_not_judged_as_one_launch(tmp_path):
    launches = [
        dataclasses.replace(launch_of(name), kind="range") for name in ("few_blocks", "many_registers")
    ]
    rules = set(Results.of(tmp_path, launches).cli.column("SELECT rule FROM findings"))
    assert "Bottleneck" in rules
    assert not rules & {"SmallGrid", "TailWave", "LowOccupancy"}


def test_without_counters_only_a_long_launch_on_a_small_grid_is_a_problem(tmp_path):
    shape = {"launch__grid_size": 4, "launch__registers_per_thread": 255}
    launches = [Launch(name, shape, ns, device=Device()) for name, ns in (("brief", 3e3), ("long", 3e6))]
    results = Results.of(tmp_path, launches)
    assert (results.problems("brief"), results.problems("long")) == (set(), {"SmallGrid"})
    assert results.find("long", "SmallGrid").speedup is None


def test_a_failed_launch_gets_no_finding(tmp_path):
    launch = launch_of("strided")
    failed = dataclasses.replace(launch, metrics=[Metric(metric.name, math.nan) for metric in launch.metrics])
    results = Results.of(tmp_path, [failed])
    assert results.cli.column("SELECT rule FROM findings") == results.failures() == []


def test_missing_and_odd_values_never_fail_a_rule_or_show_as_nonsense(tmp_path):
    rng = random.Random(1)

    def spoiled(launch):
        kept = [metric for metric in launch.metrics if rng.random() > 0.1]
        odd = [0.0, 0.0, math.nan, math.inf, None, "n/a"]
        return dataclasses.replace(
            launch, metrics=[Metric(m.name, rng.choice(odd)) if rng.random() < 0.1 else m for m in kept]
        )

    results = Results.of(tmp_path, [spoiled(launch) for launch in map(launch_of, KERNELS) for _ in range(12)])
    assert results.failures() == []
    findings = results.cli.sql("SELECT message, speedup FROM findings")
    assert len(findings) > 300
    assert [message for message, _ in findings if re.search(r"\b(nan|inf)\b| -\d|\(0 ", message)] == []
    assert all(speedup is None or 0 <= speedup <= 100 for _, speedup in findings)


def test_no_rule_fails_on_real_reports(real):
    assert real.failures() == []


def test_the_default_sections_reveal_a_real_uncoalesced_kernel(real):
    run = "2025-03-10"
    saved = 100 * (1 - real.duration("gmem_coalesce", run) / real.duration("basic", run))
    assert saved - 20 < real.find("basic", "ReplayedAccess", run).speedup <= saved
    assert real.find("gmem_coalesce", "ReplayedAccess", run) is None


def test_the_bottleneck_agrees_with_what_real_reports_stored(real):
    pairs = real.cli.sql(
        "SELECT DISTINCT stored.title, ours.title FROM findings stored JOIN findings ours USING (action_id) "
        "WHERE stored.rule = 'SOLBottleneck' AND ours.rule = 'Bottleneck'"
    )
    bound = {"Compute bound", "Memory bound"}
    allowed = {
        "High Compute Throughput": {"Compute bound"},
        "High Memory Throughput": {"Memory bound"},
        "High Throughput": bound,
        "Balanced Throughput": bound,
        "Latency Issue": {"Latency bound"},
        "Small Grid": {"Latency bound"},
    }
    assert {stored for stored, _ in pairs} == set(allowed)
    assert [(stored, ours) for stored, ours in pairs if ours not in allowed[stored]] == []
