"""A program's own measurements are gated and followed like kernels."""

import profdb
import pytest
from builds import launch


def record(cli, run, decode_ms, queued=3):
    with profdb.EventTracing(cli.db, run=run) as tracing:
        for _ in range(3):
            tracing.record_time_interval("loader", 0, "decode", 0, round(decode_ms * 1e6))
            tracing.record_time_interval("writer", 0, "decode", 0, 7_000_000)
            tracing.record("loader", 0, "queued", queued)
            tracing.end_frame()


def test_durations_are_matched_by_namespace_and_name(cli, builds):
    for run, decode_ms in {"old": 20, "jittery": 21.5, "new": 30}.items():
        builds.add(run, [launch()])
        record(cli, run, decode_ms)
    assert builds.compare(sides=("old", "jittery"))["verdict"] == "unchanged"
    kernels = builds.compare(status=1)["kernels"]
    assert [(k["label"], k["change"]) for k in kernels] == [
        ("loader/decode", 0.5),
        ("k", 0),
        ("writer/decode", 0),
    ]
    builds.configure('mute = ["loader/*"]')
    assert not builds.compare()["fails_gate"]


def test_recorded_values_are_a_metric(cli, builds):
    record(cli, "old", 1, queued=10)
    record(cli, "new", 1, queued=20)
    (queued,) = builds.compare("--metric", "value", status=1)["kernels"]
    assert (queued["name"], queued["baseline"], queued["candidate"]) == ("queued", 10, 20)
    assert builds.compare("--metric", "value:higher")["verdict"] == "improved"


def test_history(cli):
    for run in range(6):
        record(cli, f"r{run}", 20 if run < 3 else 30)
    (series,) = cli.json("history", "loader/decode")["series"]
    assert (series["name"], series["namespace"]) == ("decode", "loader")
    assert [(change["run"], change["change"]) for change in series["changes"]] == [("r3", 0.5)]
    assert len(cli.json("history")["series"]) == 2


@pytest.mark.parametrize(
    ("launches", "kind"),
    [([launch(ms=float("nan"))], "empty"), ([launch("other")], "unmatched")],
)
def test_a_recorded_step_does_not_stand_in_for_kernels(cli, builds, launches, kind):
    builds.add_pair([launch()], launches)
    for run in ("old", "new"):
        record(cli, run, 20)
    assert [obstacle["kind"] for obstacle in builds.compare(status=3)["obstacles"]] == [kind]


def test_a_recording_that_failed_or_lost_events_is_noted(cli, builds):
    builds.add_pair([launch()], [launch()])
    cli("record", "--run", "old", "--", "true")
    assert builds.compare()["notes"] == []
    # A process that could write nothing leaves an empty file.
    script = 'touch "$PROFDB_SPOOL/1"; exit 7'
    cli("record", "--run", "new", "--", "sh", "-c", script, status=7)
    failed, lost = builds.compare()["notes"]
    assert "run new ended with status 7" in failed and "run new lost events (dropped_events" in lost
