"""Where a program's own measurements go."""

import os
from collections.abc import Mapping
from datetime import date

from .database import AnyPath, Database, default_path

RunFields = tuple[str, str, str, str, dict[str, str]]


def database_file(database: Database | AnyPath | None) -> str:
    if isinstance(database, Database):
        return str(database.path)
    return os.fsdecode(default_path() if database is None else database)


def run_fields(
    run: str | None,
    commit: str | None,
    branch: str | None,
    time: str | date | None,
    tags: Mapping[str, str] | None,
) -> RunFields:
    when = time.isoformat() if isinstance(time, date) else time
    return run or "", commit or "", branch or "", when or "", dict(tags or {})
