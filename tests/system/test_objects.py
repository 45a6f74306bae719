"""The NvRules objects, through the Python package."""

import gc
import math
import os
import struct

import profdb
import pytest
from profdb import ncu_report
from profdb.ncu_report import IAction, IMetric, INvtxRange

from synthetic import (
    Device,
    Float32,
    FocusMetric,
    Launch,
    Metric,
    NvtxDomain,
    NvtxRange,
    RuleMessage,
    RuleResult,
    RuleTable,
    Section,
    SourceMarker,
    Uint32,
    write_report,
)

EDGE_VALUES = {
    "nan": (IMetric.ValueKind_DOUBLE, math.nan),
    "minus_zero": (IMetric.ValueKind_DOUBLE, -0.0),
    "infinite": (IMetric.ValueKind_DOUBLE, -math.inf),
    "whole": (IMetric.ValueKind_DOUBLE, 3.0),
    "tiny": (IMetric.ValueKind_DOUBLE, 5e-324),
    "float": (IMetric.ValueKind_FLOAT, Float32(struct.unpack("f", struct.pack("f", 0.1))[0])),
    "uint32": (IMetric.ValueKind_UINT32, Uint32(2**32 - 1)),
    "past_2_63": (IMetric.ValueKind_UINT64, 2**63 + 3),
    "largest": (IMetric.ValueKind_UINT64, 2**64 - 1),
    "digits": (IMetric.ValueKind_STRING, "007"),
    "empty": (IMetric.ValueKind_STRING, ""),
}
INSTANCED = Metric("inst_executed", 3, [0, 3], [0x100, 0x110])


@pytest.fixture
def load(tmp_path):
    """The range of a report with these launches."""
    return lambda *launches: ncu_report.load_report(write_report(tmp_path / "a.ncu-rep", launches))[0]


@pytest.fixture
def database(cli):
    launch = Launch("k", [INSTANCED, *(Metric(f"m{i}", i) for i in range(100))], nvtx="a/b", device=Device())
    database = profdb.open(cli.db)
    database.ingest(write_report(cli.folder / "a.ncu-rep", [launch, launch]))
    return database


def test_values_instances_and_ids_come_back_exactly(load):
    values = [value for _, value in EDGE_VALUES.values()]
    scalars = [Metric(name, value) for name, (_, value) in EDGE_VALUES.items()]
    (action,) = load(Launch("k", [*scalars, Metric("all", 1, values, values)]))
    instances, ids = action["all"], action["all"].correlation_ids()
    for i, (name, (kind, value)) in enumerate(EDGE_VALUES.items()):
        expected = (kind, repr(value))
        assert (action[name].kind(), repr(action[name].value())) == expected
        assert (instances.kind(i), repr(instances.value(i))) == expected
        assert (ids.kind(i), repr(ids.value(i))) == expected


@pytest.mark.parametrize(
    ("value", "as_double", "as_uint64", "as_string"),
    [
        (2.75, 2.75, 2, None),
        (-1.0, -1.0, 2**64 - 1, None),
        (math.inf, math.inf, 0, None),
        (2**64 - 1, 2.0**64, 2**64 - 1, None),
        ("007", 0.0, 0, "007"),
        (None, 0.0, 0, None),
    ],
)
def test_conversions(load, value, as_double, as_uint64, as_string):
    metric = load(Launch("k", {"m": value}))[0]["m"]
    assert (metric.as_double(), metric.as_uint64(), metric.as_string()) == (as_double, as_uint64, as_string)
    assert metric.has_value() == metric.has_value(IMetric.ValueKind_ANY) == (value is not None)
    assert metric.has_value(IMetric.ValueKind_STRING) == isinstance(value, str)


def test_a_metric_with_only_instances_has_their_kind(load):
    metric = load(Launch("k", [Metric("m", None, [1.5, 2.5])]))[0]["m"]
    assert (metric.has_value(), metric.kind(), metric.value()) == (False, IMetric.ValueKind_DOUBLE, 0.0)
    assert (metric.has_correlation_ids(), metric.correlation_ids()) == (False, None)


def test_attributes_follow_from_the_name(load):
    (action,) = load(Launch("k", {"dram__bytes.sum.per_second": 1.0, "launch__grid_size": 1}))
    rate, size = action["dram__bytes.sum.per_second"], action["launch__grid_size"]
    assert (rate.unit(), rate.metric_type()) == ("byte/s", IMetric.MetricType_COUNTER)
    assert rate.metric_subtype() == IMetric.MetricSubtype_PER_SECOND
    assert rate.rollup_operation() == IMetric.RollupOperation_SUM
    assert (size.metric_type(), size.metric_subtype(), size.rollup_operation()) == (0, None, None)


def test_descriptions_come_from_sections(load):
    section = Section(
        "S", "S", header={"a": "Label A", "b": "Label B"}, metric_descriptions={"a": "All of A"}
    )
    (action,) = load(Launch("k", {"a": 1, "b": 2, "c": 3}, sections=[section]))
    assert [action[name].description() for name in action] == ["All of A", "Label B", ""]


def test_python_protocols(load):
    actions = load(Launch("a", {"y": 1, "x": 2}), Launch("b"), Launch("c"), Launch(kind="graph"))
    assert len(actions) == actions.num_actions() == 4
    assert [str(action) for action in actions][:3] == ["a", "b", "c"]
    assert [action.name() for action in actions[-2::-2]] == ["c", "a"]
    assert actions[-1].workload_type() == IAction.WorkloadType_GRAPH
    first = actions[0]
    assert (len(first), list(first), first.metric_names()) == (2, ["x", "y"], ("x", "y"))
    assert ("x" in first, "z" in first, 0 in first, str(first["x"])) == (True, False, False, "x")
    assert first.name(IAction.NameBase_DEMANGLED) == "a(float *)"
    assert first.name(IAction.NameBase_MANGLED) == "_Z1aPf"
    assert (first.metric_by_name("z"), first.nvtx_state(), first.source_info(0)) == (None, None, None)
    assert (first.ptx_by_pc(0), first.sass_by_pc(0), first.source_files()) == ("", "", {})
    with pytest.raises(KeyError, match="'z'"):
        first["z"]
    with pytest.raises(TypeError):
        first[0]
    with pytest.raises(TypeError):
        actions["a"]


@pytest.mark.parametrize("index", [2, -3, 2**31, 2**63, 2**64, 10**30])
def test_a_bad_index_raises(database, index):
    context = database.report(1)
    action = context[0][0]
    metric, domain = action["inst_executed"], action.nvtx_state()[0]
    readers = [
        context.range_by_idx,
        context.__getitem__,
        context[0].action_by_idx,
        context[0].__getitem__,
        domain.push_pop_range,
        domain.start_end_range,
        *(getattr(metric, name) for name in ["value", "kind", "as_double", "as_uint64", "as_string"]),
        metric.correlation_ids().value,
        action["m0"].value,
        action.add_metric("new").value,
    ]
    for read in readers:
        with pytest.raises(IndexError):
            read(index)


def test_nvtx_state(load):
    payloads = [
        NvtxRange("u", payload=2**64 - 1, payload_type="uint64", category=4, color=0xFF00FF00, message="m"),
        NvtxRange("i", payload=-5),
        NvtxRange("d", payload=math.nan),
        NvtxRange("j", payload='{"batch": 32}'),
    ]
    domains = [NvtxDomain(["outer", "inner"]), NvtxDomain(start_end=payloads, name="D", id=2**63 + 1)]
    state = load(Launch(nvtx=domains))[0].nvtx_state()
    assert (state.domains(), len(state), state.domain_by_id(5)) == ((0, 2**63 + 1), 2, None)
    default, named = (state[key] for key in state)
    assert (default.name(), default.push_pop_ranges()) == ("<default domain>", ("outer", "inner"))
    assert not default.push_pop_range(1).has_attributes()
    assert (str(named), named.start_end_ranges()) == ("D", ("u", "i", "d", "j"))
    u, i, d, j = map(named.start_end_range, range(4))
    assert (u.category(), u.color(), u.message()) == (4, 0xFF00FF00, "m")
    assert (u.payload_as_uint64(), u.payload_as_double()) == (2**64 - 1, 2.0**64)
    assert (i.payload_type(), i.payload_as_double()) == (INvtxRange.PayloadType_PAYLOAD_INT64, -5.0)
    assert math.isnan(d.payload_as_double())
    assert (j.payload_as_string(), j.payload_as_double(), u.payload_as_string()) == ('{"batch": 32}', 0.0, "")
    with pytest.raises(KeyError):
        state[-1]


def test_stored_rule_results_and_markers(load):
    message = RuleMessage(
        "Slow",
        "warning",
        "Title",
        speedup=12.5,
        focus_metrics=[FocusMetric("m", 2.0, "high", "2 > 1")],
        tables=[RuleTable("T", {"op": ["LDG"], "count": [7]}, "D")],
    )
    markers = [SourceMarker("here", address=2**63 + 16), SourceMarker("there", file="k.cu", line=3)]
    (action,) = load(Launch(rule_results=[RuleResult("Rule", [message], "A Rule", "Sec", markers)]))
    rule = {"rule_identifier": "Rule", "section_identifier": "Sec"}
    assert action.rule_results_as_dicts() == [
        {
            **rule,
            "name": "A Rule",
            "rule_message": {"title": "Title", "message": "Slow", "type": ncu_report.MsgType.WARNING},
            "focus_metrics": [{"name": "m", "value": 2.0, "severity": 2, "info": "2 > 1"}],
            "speedup_estimation": {"type": ncu_report.SpeedupType_GLOBAL, "speedup": 12.5},
            "result_tables": [
                {"title": "T", "description": "D", "headers": ["op", "count"], "data": [["LDG"], [7]]}
            ],
        }
    ]
    assert [str(result) for result in action.rule_results()] == ["A Rule"]
    assert action.source_markers() == [
        {**rule, "kind": 0, "message_type": 2, "message": "here", "source_address": 2**63 + 16},
        {
            **rule,
            "kind": 1,
            "message_type": 2,
            "message": "there",
            "source_location": {"file_name": "k.cu", "line": 3},
        },
    ]


def test_added_metrics_stay_in_their_object(database):
    action = database.action(1)
    assert action.add_integer_metric("a", IMetric.ValueKind_UINT32, 7).kind() == IMetric.ValueKind_UINT32
    assert action.add_double_metric("z", IMetric.ValueKind_ANY, 0.5).value() == 0.5
    assert action.add_string_metric("bad", IMetric.ValueKind_DOUBLE, "x") is None
    derived = action.add_metric("derived")
    assert derived.set_uint64(1, IMetric.ValueKind_UINT64, 5)
    assert not derived.set_uint64(IMetric.ValueKind_UINT32, 2**32)
    assert derived.mutable_correlation_ids().set_string(1, IMetric.ValueKind_ANY, "LDG")
    with pytest.raises(IndexError, match="limit"):
        derived.set_double(0x7F0000000000, IMetric.ValueKind_ANY, 1.0)
    found = action["derived"]
    assert (found.value(0), found.value(1), found.correlation_ids().value(1)) == (None, 5, "LDG")
    assert list(action) == sorted([*database.action(1), "a", "derived", "z"])

    assert action.add_integer_metric("m1", IMetric.ValueKind_ANY, 99).value() == 99
    assert action["m1"].value() == 1


def test_objects_are_lazy(database):
    def cost(read):
        before = database.statement_count
        result = read()
        return database.statement_count - before, result

    statements, actions = cost(lambda: database.report(1)[0])
    assert statements == 1
    statements, action = cost(lambda: actions[0])
    assert (statements, cost(action.name)[0]) == (1, 0)
    statements, metric = cost(lambda: action["inst_executed"])
    assert (statements, cost(metric.value)) == (1, (0, 3))
    assert cost(metric.num_instances) == (1, 2)
    assert cost(lambda: [metric.value(0), action["inst_executed"].value(1)]) == (2, [0, 3])
    assert cost(metric.correlation_ids)[0] == 1
    assert cost(lambda: [action[name].value() for name in action])[0] == 1
    assert cost(lambda: actions.actions_by_nvtx(["a/*/b]", "regex:x"], ["c/"])) == (1, (0, 1))

    other = actions[1]
    statements, values = cost(lambda: [other[f"m{i}"].value() for i in range(100)])
    assert values == list(range(100))
    assert statements < 40


def test_objects_outlive_their_parents(tmp_path):
    path = write_report(tmp_path / "a.ncu-rep", [Launch("k", [INSTANCED], nvtx="a")])
    metric = ncu_report.load_report(path)[0][0]["inst_executed"]
    nvtx_range = ncu_report.load_report(path)[0][0].nvtx_state()[0].push_pop_range(0)
    path.unlink()
    gc.collect()
    assert (metric.value(1), metric.correlation_ids().value(1), nvtx_range.name()) == (3, 0x110, "a")


def test_a_removed_action_never_shows_its_successor(cli, database):
    actions = database.report(1)[0]
    action = actions[0]
    metric = action["inst_executed"]
    cli("rm", "a")
    cli("ingest", write_report(cli.folder / "b.ncu-rep", [Launch("other", [INSTANCED], nvtx="c")]))
    for read in [
        action.metric_names,
        action.nvtx_state,
        metric.unit,
        lambda: metric.value(0),
        lambda: actions[1],
    ]:
        with pytest.raises(profdb.NotFoundError, match="removed"):
            read()


def test_text_that_is_not_utf8_round_trips(tmp_path):
    path = write_report(tmp_path / "a.ncu-rep", [Launch("caf?", {"caf?": "caf?"}, nvtx="caf?")])
    path.write_bytes(path.read_bytes().replace(b"caf?", b"caf\xe9"))
    actions = ncu_report.load_report(path.rename(tmp_path / "caf\udce9.ncu-rep"))[0]
    assert actions[0].name() == actions[0]["caf\udce9"].value() == "caf\udce9"
    assert actions.actions_by_nvtx(["caf\udce9/"], []) == (0,)


def test_load_report_refuses_what_is_no_report(tmp_path):
    with pytest.raises(FileNotFoundError):
        ncu_report.load_report(tmp_path / "missing.ncu-rep")
    with pytest.raises(IsADirectoryError):
        ncu_report.load_report(tmp_path)
    (tmp_path / "junk.ncu-rep").write_bytes(b"\1\2\3\4" * 10)
    with pytest.raises(profdb.BadInputError, match=r"junk\.ncu-rep"):
        ncu_report.load_report(tmp_path / "junk.ncu-rep")


def test_load_report_leaves_nothing_behind(tmp_path, monkeypatch):
    path = write_report(tmp_path / "a.ncu-rep", [Launch("k", [INSTANCED])])
    monkeypatch.chdir(tmp_path)
    gc.collect()
    open_files = len(os.listdir("/proc/self/fd"))
    for _ in range(5):
        assert ncu_report.load_report(path)[0][0]["inst_executed"].value(1) == 3
    assert (len(os.listdir("/proc/self/fd")), os.listdir()) == (open_files, ["a.ncu-rep"])
