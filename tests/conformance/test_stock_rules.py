"""NVIDIA's rules under profdb's host. scripts/conformance installs them, and runs this."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from harness import Profdb

CORPUS = Path(os.environ["PROFDB_CORPUS"]).resolve()


def installation(version):
    (folder,) = Path(os.environ["PROFDB_TOOL_CACHE"]).resolve().glob(f"ncu-{version}/nsight-compute*/")
    return folder


def contents(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def apply_stock_rules(tmp_path, version, *reports):
    sections = installation(version) / "sections"
    before = contents(sections)
    cli = Profdb(tmp_path)
    cli("ingest", *reports)
    cli("rules", "run", "--rules", sections, "--timeout", 300)
    assert contents(sections) == before
    return cli


@pytest.fixture(
    scope="module", params=[("2023.1.1.4", "gemm-a10g"), ("2025.2.1.3", "kokkos-gh200")], ids="/".join
)
def reproduced(request, tmp_path_factory):
    """Reports, and the rules of the version that collected them."""
    version, project = request.param
    return apply_stock_rules(tmp_path_factory.mktemp("stock"), version, CORPUS / "reports" / project)


def both_origins(cli, columns, source):
    """The rows of each origin, without those of a rule whose stored result is an error."""
    sql = f"""SELECT action_id, rule, {columns} FROM {source} WHERE origin = ? AND (action_id, rule) NOT IN
              (SELECT action_id, rule FROM findings WHERE origin = 'report' AND type = 'error')"""
    return Counter(cli.sql(sql, "report")), Counter(cli.sql(sql, "rerun"))


def test_every_stored_message_is_reproduced(reproduced):
    stored, rerun = both_origins(reproduced, "type, title, message, speedup, speedup_type", "findings")
    assert stored
    assert list(stored - rerun) == []
    assert list(rerun - stored) == []


def test_focus_metrics_are_reproduced(reproduced):
    source = "findings JOIN focus_metrics USING (finding_id)"
    stored, rerun = both_origins(reproduced, "title, name, value, severity, info", source)
    assert stored
    assert rerun == stored


def test_the_newest_rules_run_over_every_report(tmp_path):
    samples = installation("2026.1.0.9") / "extras/samples"
    reports = [CORPUS / "reports", *sorted(samples.glob("*/*.ncu-rep"))]
    cli = apply_stock_rules(tmp_path, "2026.1.0.9", *reports)
    assert cli.sql("SELECT action_id, rule, reason FROM rule_results WHERE status = 'failed'") == []

    # A skip is our fault if the action does have what the rule is said to miss.
    for action, reason in cli.sql("SELECT action_id, reason FROM rule_results WHERE status = 'skipped'"):
        kind, names = re.fullmatch("missing (section|metric): (.*)", reason).groups()
        column, view = ("identifier", "sections") if kind == "section" else ("name", "metrics")
        present = cli.column(f"SELECT {column} FROM {view} WHERE action_id = ?", action)
        assert set(present).isdisjoint(names.split(", "))

    for view in ("findings", "finding_tables JOIN findings USING (finding_id)", "source_markers"):
        assert cli.one(f"SELECT count(*) FROM {view} WHERE origin = 'rerun'") > 0


def test_the_rule_templates_run(tmp_path):
    cli = Profdb(tmp_path)
    cli("ingest", CORPUS / "reports/kokkos-gh200/slow.ncu-rep")
    tallies = cli.json("rules", "run", "--rules", installation("2026.1.0.9") / "extras/RuleTemplates")
    assert [tally["rule"] for tally in tallies if tally["failed"]] == []
    assert any(tally["findings"] for tally in tallies)
