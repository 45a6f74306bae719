"""Reads every value of every action of the corpus: from a database, and with ncu_report from the files."""

import importlib
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import common
import profdb


def values(reports: Iterable[Any]) -> Iterator[Any]:
    for report in reports:
        for action in report.range_by_idx(0):
            for name in action.metric_names():
                yield action.metric_by_name(name).value()


def values_and_instances(reports: Iterable[Any]) -> Iterator[Any]:
    for report in reports:
        for action in report.range_by_idx(0):
            for name in action.metric_names():
                metric = action.metric_by_name(name)
                yield metric.value()
                yield from map(metric.value, range(metric.num_instances()))


def measure(what: str, walk: Callable[[Iterable[Any]], Iterator[Any]], files: list[Path], path: Path) -> None:
    ncu_report = importlib.import_module("ncu_report")

    def from_files() -> list[Any]:
        return list(walk(map(ncu_report.load_report, files)))

    def from_database() -> list[Any]:
        with profdb.open(path) as database:
            return list(walk(map(database.report, database.reports())))

    answers = from_database()
    if repr(answers) != repr(from_files()):
        sys.exit("The two sides read different values.")
    theirs, ours = common.medians(lambda: common.seconds(from_files), lambda: common.seconds(from_database))
    detail = f"{len(answers):,} values: {ours:.3f} s against {theirs:.3f} s"
    common.report(f"{what}, times as fast as ncu_report", theirs / ours, at_least=3, detail=detail)


def main() -> None:
    sys.dont_write_bytecode = True
    sys.path.append(common.ncu_report_environment()["PYTHONPATH"])
    files = sorted(common.corpus().glob("reports/*/*"))
    with common.scratch() as folder:
        path = folder / "profdb.sqlite"
        profdb.open(path).ingest(files)
        measure("reading every value", values, files, path)
        measure("reading every value and instance", values_and_instances, files, path)


if __name__ == "__main__":
    main()
