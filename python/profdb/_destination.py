"""Where a program's own measurements go."""

import os

from .database import AnyPath, Database, default_path


def database_file(database: Database | AnyPath | None) -> str:
    if isinstance(database, Database):
        return str(database.path)
    return os.fsdecode(default_path() if database is None else database)
