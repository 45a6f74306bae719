"""Fingerprints of what a database's public views hold."""

import hashlib


def public_columns(cli):
    views = cli.column(
        "SELECT name FROM sqlite_schema WHERE type = 'view' AND name NOT GLOB '_*' ORDER BY name"
    )
    return {view: cli.column("SELECT name FROM pragma_table_info(?)", view) for view in views}


def spelt(cell):
    """Versions of SQLite round a sum differently."""
    return f"{cell:.10e}" if isinstance(cell, float) else repr(cell)


def digest_of(cli, view, columns):
    quoted = ", ".join(f'"{column}"' for column in columns)
    rows = sorted([*map(spelt, row)] for row in cli.sql(f"SELECT {quoted} FROM {view}"))
    return f"{len(rows)} rows, {hashlib.sha256(repr(rows).encode()).hexdigest()[:16]}"
