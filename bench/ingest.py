"""Ingest of the real reports: its speed beside a Python script on ncu_report, and the database's size.

Needs PROFDB_CORPUS, with the script at ../tools/baseline_ingest.py from there, and PROFDB_NCU.
"""

import sys

import common


def main() -> None:
    folder = common.corpus() / "reports"
    reports = sorted(folder.glob("*/*"))
    script = common.corpus().parent / "tools" / "baseline_ingest.py"

    def baseline() -> float:
        with common.scratch() as scratch:
            environment = common.ncu_report_environment()
            return common.run(sys.executable, script, scratch / "db", *reports, env=environment).seconds

    sizes = []

    def ours() -> float:
        with common.scratch() as scratch:
            seconds = common.profdb("ingest", folder, "--db", scratch / "db").seconds
            sizes.append((scratch / "db").stat().st_size)
            return seconds

    theirs_took, ours_took = common.medians(baseline, ours, rounds=7)
    detail = f"{ours_took * 1e3:.0f} ms against {theirs_took:.2f} s"
    common.report("ingest, times as fast as the script", theirs_took / ours_took, at_least=15, detail=detail)
    report_bytes = sum(report.stat().st_size for report in reports)
    detail = f"{max(sizes) / 1e6:.1f} MB of {report_bytes / 1e6:.1f} MB"
    common.report(
        "database, percent of the reports' bytes", 100 * max(sizes) / report_bytes, at_most=35, detail=detail
    )


if __name__ == "__main__":
    main()
