"""Sides that did not record the same work in the same way are never unchanged."""

import contextlib
import csv
import sqlite3

from builds import add_trace, launch, only_kernel

from synthetic import Device
from synthetic.nsys import write_export

MS = 1_000_000
LOST = "Not all CUDA events might have been collected."


def add_csv(builds, run, kernels, *, log="", sm_count=None):
    columns = (
        "ID",
        "Kernel Name",
        "Device",
        "CC",
        "Section Name",
        "Metric Name",
        "Metric Unit",
        "Metric Value",
    )
    path = builds.cli.folder / f"{run}.csv"
    with path.open("w", newline="") as file:
        file.write(log)
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        for i, (name, us) in enumerate(kernels):
            writer.writerow(
                (i, name, 0, "8.9", "GPU Speed Of Light Throughput", "Duration", "us", f"{us:.2f}")
            )
            if sm_count:
                writer.writerow((i, name, 0, "8.9", "Launch Statistics", "# SMs", "SM", sm_count))
    builds.cli("ingest", path)


def obstacle(builds, **options):
    (found,) = builds.compare(status=3, **options)["obstacles"]
    return found["kind"], found["reason"]


def test_a_failed_program(builds):
    add_csv(builds, "old", [("k(int)", 10), ("big(int)", 900)])
    add_csv(builds, "new", [("k(int)", 10)], log="==ERROR== The application returned an error code (11).\n")
    kind, reason = obstacle(builds)
    assert kind == "incomplete" and "error code (11)" in reason
    assert obstacle(builds, sides=("new", "old"))[0] == "incomplete"


def test_lost_events_are_an_obstacle_only_where_launches_are_missing(builds):
    add_trace(builds, "old", [("k", 60), ("big", 900)])
    add_trace(builds, "new", [("k", 60)], warning=LOST)
    add_trace(builds, "whole", [("k", 60), ("big", 900)], warning=LOST)
    add_trace(builds, "slower", [("k", 60), ("other", 2000)], warning=LOST)
    kind, reason = obstacle(builds)
    assert kind == "incomplete" and "93.8%" in reason
    whole = builds.compare(sides=("old", "whole"))
    assert whole["verdict"] == "unchanged" and LOST in whole["notes"][0]
    assert builds.compare(sides=("whole", "slower"), status=1)["verdict"] == "regressed"


def test_a_lost_gpu(builds):
    builds.add_pair([launch(device=Device(index=i % 2)) for i in range(8)], [launch()] * 4)
    assert obstacle(builds) == ("devices", "the baseline used 2 GPUs and the candidate 1")
    assert builds.compare("--allow", "devices")["verdict"] == "unchanged"


def test_a_lost_gpu_of_another_model(builds):
    add_trace(builds, "old", [("k", 60, {"deviceId": i % 2}) for i in range(8)])
    add_trace(builds, "new", [("k", 60)] * 4)
    assert obstacle(builds)[0] == "devices"


def test_csv_tells_gpus_apart_by_their_multiprocessors(builds):
    for run, sm_count in {"old": 128, "new": 24, "twin": 128}.items():
        add_csv(builds, run, [("k(int)", 100 + len(run) / 10)], sm_count=sm_count)
    kind, reason = obstacle(builds)
    assert kind == "gpu" and "128 SMs" in reason and "24 SMs" in reason
    assert builds.compare(sides=("old", "twin"))["verdict"] == "unchanged"


def test_clocks_that_were_locked_on_one_side_only(builds):
    builds.add_pair([launch(clocks_locked=False)], [launch()])
    assert obstacle(builds) == ("settings", "the clocks were locked for the candidate only")


def test_a_debug_build_on_one_side_only(builds):
    builds.add_pair([launch()], [launch(ms=0.1)])
    with contextlib.closing(sqlite3.connect(builds.cli.db)) as db, db:
        db.execute(
            "UPDATE _actions SET debug_build = duration_ns > 5e5"
        )  # test_debug_builds.py has real ones
    assert obstacle(builds) == ("debug", "k is a debug build (nvcc -G) in the baseline only")


def test_the_programs_options_are_not_the_profilers(builds):
    builds.add("old", [launch()], command_line="ncu -o p ./bench --rep 10 -c 1")
    builds.add("new", [launch()], command_line="ncu -o p ./bench --rep 20 -c 2")
    comparison = builds.compare()
    assert (comparison["verdict"], comparison["notes"]) == ("unchanged", [])


def test_lambdas_stay_apart_in_another_spelling(builds):
    for run, (flag, us) in {"old": ("(bool)1", 300), "new": ("true", 600)}.items():
        names = [f"void lib::run<{flag}, main()::[lambda(int) (instance {i})]>(T2)" for i in (1, 2)]
        add_csv(builds, run, list(zip(names, (100, us), strict=True)))
    assert [kernel["change"] for kernel in builds.compare(status=1)["kernels"]] == [1, 0]


def test_a_symbol_in_one_csv_is_the_template_in_the_other(builds):
    add_csv(builds, "old", [("void k<64>(const float *, int)", 10)])
    add_csv(builds, "new", [("_Z1kILi64EEvPKfi", 10)])
    assert only_kernel(builds.compare())["verdict"] == "unchanged"


def test_graphs_that_were_traced_whole_are_compared(builds):
    for run, ms in {"old": 1, "new": 3}.items():
        with write_export(builds.cli.folder / f"{run}.sqlite") as export:
            for start in range(MS, 100 * MS, 10 * MS):
                export.graph(export.call("cudaGraphLaunch", start - 2, start - 1), 7, start, start + ms * MS)
    builds.cli("ingest", "old.sqlite", "new.sqlite")
    assert only_kernel(builds.compare(status=1))["change"] == 2


def test_a_reason_names_a_file_without_its_folder(builds):
    add_trace(builds, "old", [("k", 60)])
    add_trace(builds, "new", [("k", 60)], warning=LOST)
    assert builds.compare()["notes"][0].startswith("new.sqlite of run new")
