"""Runs the examples of docs/export.md on DuckDB and Spark, and compares their answers with SQLite's.

Run by scripts/check-engines, in a folder that holds profdb.sqlite and its export, dataset/.
"""

import math
import re
import sqlite3
import sys
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[2] / "docs/export.md").read_text()
FETCH = {"duckdb": lambda result: result.fetchall(), "pyspark": lambda result: result.collect()}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def same(ours, theirs):
    """Engines add in different orders."""
    return math.isclose(ours, theirs, rel_tol=1e-9) if isinstance(ours, float) else ours == theirs


def check_examples(name, engine, sqlite):
    for sql in blocks("sql"):
        expected, found = sqlite.execute(sql).fetchall(), FETCH[name](engine.sql(sql))
        cells = (pair for rows in zip(expected, found, strict=True) for pair in zip(*rows, strict=True))
        if not expected or not all(same(*pair) for pair in cells):
            sys.exit(f"{name} answers\n{found}\nand SQLite\n{expected}\nto\n{sql}")
        print(f"{name}: {len(found)} rows agree with SQLite")


def check_counts(name, engine, sqlite):
    views = [folder for folder in sorted(Path("dataset").iterdir()) if folder.name != "_profdb"]
    for folder in views:
        source = f"'{folder}/**/*.parquet'" if name == "duckdb" else f"parquet.`{folder.resolve()}`"
        (expected,) = sqlite.execute(f"SELECT count(*) FROM {folder.name}").fetchone()
        ((found,),) = FETCH[name](engine.sql(f"SELECT count(*) FROM {source}"))
        if found != expected:
            sys.exit(f"{name} finds {found} rows in {folder}, and SQLite {expected}")
    print(f"{name}: the row counts of {len(views)} views agree with SQLite")


def main():
    sqlite = sqlite3.connect("profdb.sqlite")
    for name in FETCH:
        (setup,) = (block for block in blocks("python") if name in block)
        variables = {}
        exec(setup, variables)
        check_examples(name, variables["engine"], sqlite)
        check_counts(name, variables["engine"], sqlite)


if __name__ == "__main__":
    main()
