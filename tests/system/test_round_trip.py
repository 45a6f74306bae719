"""Seeded random reports: what is written comes back through the views of stock SQLite."""

import math
import random
import struct

import pytest

from synthetic import Float32, Launch, Metric, Report, Uint32

KINDS = {str: "string", Float32: "float", float: "double", Uint32: "uint32", int: "uint64", type(None): None}


def any_value(rng):
    return rng.choice(
        [
            lambda: rng.choice(
                [0, 1, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1, rng.getrandbits(rng.randint(1, 62))]
            ),
            lambda: Uint32(rng.getrandbits(32)),
            lambda: rng.choice([0.0, -0.0, 3.0, 1e15, math.inf, -math.inf, math.nan]),
            lambda: rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30),
            lambda: Float32(struct.unpack("f", struct.pack("f", rng.random()))[0]),
            lambda: "".join(rng.choices("07a'\"\\\n\x1b,é步😀", k=rng.randint(0, 5))),
            lambda: None,
        ]
    )()


def any_metric(rng, name):
    count = rng.choice([0, 0, 1, 3, 70])
    same = any_value(rng)
    instances = [any_value(rng) if rng.random() < 0.5 else same for _ in range(count)]
    ids = rng.choice([None, list(range(count)), [any_value(rng) for _ in range(count)]])
    return Metric(name, any_value(rng), instances, ids)


def as_shown(value):
    """A value as a view has it, spelt so that 3 and 3.0, and 0.0 and -0.0, differ."""
    if isinstance(value, int):
        return repr(float(value) if value >= 2**63 else int(value))
    if isinstance(value, float):
        return repr(None if math.isnan(value) else float(value))
    return repr(value)


@pytest.mark.parametrize("seed", range(8))
def test_values_and_instances_come_back(cli, seed):
    rng = random.Random(seed)
    names = [f"{rng.choice(['device__attribute_', 'group:', 'x__'])}{i}" for i in range(90)]
    launches = [[any_metric(rng, name) for name in rng.sample(names, rng.randint(0, 90))] for _ in range(6)]
    report = Report([Launch(metrics=metrics) for metrics in launches], late_names=seed % 2 == 1)
    cli("ingest", report.write(cli.folder / "a.ncu-rep"))

    for action_id, metrics in enumerate(launches, 1):
        rows = cli.sql("SELECT name, kind, value FROM metrics WHERE action_id = ?", action_id)
        assert sorted((name, kind, repr(value)) for name, kind, value in rows) == sorted(
            (m.name, KINDS[type(m.value)], as_shown(m.value)) for m in metrics
        )
        rows = cli.sql(
            "SELECT name, idx, kind, value, correlation_id FROM metric_instances WHERE action_id = ?",
            action_id,
        )
        assert sorted((*row[:3], repr(row[3]), repr(row[4])) for row in rows) == sorted(
            (
                m.name,
                i,
                KINDS[type(value)],
                as_shown(value),
                as_shown(m.correlation_ids and m.correlation_ids[i]),
            )
            for m in metrics
            for i, value in enumerate(m.instances)
        )
    cli("check")
