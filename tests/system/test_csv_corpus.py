"""Real CSV files, against the reports that they were exported from."""

import pytest
from harness import Profdb

SAME_REPORT = [
    "details-2024.1",
    "details-de_DE",
    "details-en_US",
    "raw-base-units",
    "raw-base-units-de_DE",
    "raw-scaled-units",
]
ACTIONS = "SELECT idx, name, grid_x, grid_y, grid_z, block_x, block_y, block_z, stream_id, pid FROM actions"
METRICS = "SELECT idx, m.name, value, unit FROM metrics m JOIN actions USING (action_id)"


@pytest.fixture(scope="module")
def report(corpus, tmp_path_factory):
    cli = Profdb(tmp_path_factory.mktemp("report"))
    cli("ingest", corpus / "reports/gemm-a10g/2025-03-04.ncu-rep")
    return cli


def rounding(value, unit):
    """Half of the second decimal, in the largest multiple of the unit that the profiler would print."""
    scale = 1
    while unit.split("/")[0] in ("ns", "hz", "byte") and value >= scale * 1000:
        scale *= 1000
    return 0.005 * scale * (1 + 1e-9)


@pytest.mark.parametrize("name", SAME_REPORT)
def test_values_are_those_of_the_report(cli, corpus, report, name):
    cli("ingest", corpus / f"csv/same-report/{name}.csv")
    assert cli.sql(ACTIONS) == report.sql(ACTIONS)
    assert cli.sql("SELECT * FROM diagnostics") == []
    expected = {(idx, metric): (value, unit) for idx, metric, value, unit in report.sql(METRICS)}
    rows = cli.sql(METRICS)
    assert len(rows) > 100
    for idx, metric, value, unit in rows:
        exact, exact_unit = expected[idx, metric]
        assert unit == exact_unit, metric
        if isinstance(exact, int | float):
            assert abs(value - exact) <= rounding(exact, unit), metric
        else:
            assert value == (exact or None), metric


def test_findings_are_those_of_the_report(cli, corpus, report):
    cli("ingest", corpus / "csv/same-report/details-de_DE.csv")
    findings = "SELECT idx, rule, type, speedup FROM findings JOIN actions USING (action_id) ORDER BY 1, 2"
    assert cli.sql(findings) == report.sql(findings) != []


def test_nvtx_columns_are_the_ranges_of_the_report(cli, corpus):
    report = Profdb(cli.folder, "report.sqlite")
    report("ingest", corpus / "made/nvtx.ncu-rep")
    cli("ingest", corpus / "made/nvtx.csv")
    ranges = (
        "SELECT action_id, domain, kind, depth, name, payload, color FROM nvtx_ranges ORDER BY 1, 2, 3, 4"
    )
    assert cli.sql(ranges) == report.sql(ranges) != []
    durations = "SELECT name, device, duration_ns FROM actions"
    assert cli.sql(durations) == report.sql(durations)


def test_public_files(cli, corpus):
    message = cli("ingest", corpus / "csv/public", status=2).stderr
    assert "no-table.csv: it has no table of launches. The profiler said: ==WARNING== No kernels" in message
    assert "==ERROR== LaunchFailed" in message
    first = "SELECT r.name, a.name, duration_ns FROM actions a JOIN runs r USING (run_id) WHERE idx = 0"
    assert sorted(cli.sql(first)) == [
        ("details-15-columns", "basic", 10_776_576),
        ("details-full-set", "copy_blocked", 21_058_944),
        ("details-missing-values", "kernel", 6460),
        ("details-with-rules", "kernel", 8420),
        ("launch-failed", "sigma_gpp_gpu_39", None),
        ("program-output-first", "sigma_gpp_gpu_34", None),
    ]
    assert cli.column("SELECT DISTINCT code FROM diagnostics") == ["profiler_error"]
