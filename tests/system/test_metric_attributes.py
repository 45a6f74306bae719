"""Unit, type, subtype and rollup follow from a metric's name."""

import csv

from synthetic import Launch, write_report

TYPES = ["other", "counter", "ratio", "throughput"]
ROLLUPS = {"": None, "1": "avg", "2": "max", "3": "min", "4": "sum"}
SUBTYPES = {
    "": None,
    "1": "peak_sustained",
    "4": "peak_sustained_elapsed",
    "10": "per_cycle_active",
    "11": "per_cycle_elapsed",
    "14": "per_second",
    "15": "pct_of_peak_sustained_active",
    "16": "pct_of_peak_sustained_elapsed",
}


def attributes_of(cli, names):
    write_report(cli.folder / "names.ncu-rep", [Launch("k", dict.fromkeys(names, 1.0))])
    cli("ingest", "names.ncu-rep")
    return {name: tuple(rest) for name, *rest in cli.sql("SELECT * FROM metric_names")}


def test_names_that_no_gpu_has_yet(cli):
    expected = {
        "l3__read_bytes.sum.per_second": ("byte/s", "counter", "per_second", "sum"),
        "npu__cycles_elapsed.avg.per_second": ("hz", "counter", "per_second", "avg"),
        "npu__inst_issued.max.per_cycle_in_region": ("inst/cycle", "counter", "per_cycle_in_region", "max"),
        "npu__throughput.min.pct_of_peak_sustained_frame": (
            "%",
            "throughput",
            "pct_of_peak_sustained_frame",
            "min",
        ),
        "l3__t_sector_hit_rate.pct": ("%", "ratio", None, None),
        "pmsampling:l3__t_sectors.sum": ("sector", "other", None, "sum"),
        "launch__shared_mem_per_block_pinned": ("byte/block", "other", None, None),
        "device__attribute_max_warps_per_tile": ("", "other", None, None),
        "..:__": ("", "other", None, None),
    }
    found = attributes_of(cli, expected)
    assert {name: found[name] for name in expected} == expected


def test_agreement_with_the_profiler(cli, corpus):
    with open(corpus / "expected/metric_attributes.tsv") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    expected = {
        name: (unit, TYPES[int(kind)], SUBTYPES[subtype], ROLLUPS[rollup])
        for name, unit, kind, subtype, rollup in rows
    }
    found = attributes_of(cli, expected)
    wrong = [name for name in expected if found[name] != expected[name]]
    assert len(wrong) <= len(expected) / 100, wrong
