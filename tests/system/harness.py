"""Drives the built program as a user does."""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("PROFDB_BUILD_DIR", "build")
PROGRAM = BUILD / "bin" / "profdb"
LIBRARY = BUILD / "lib" / "libprofdb_inject.so"


def is_sanitized():
    return b"__asan_init" in LIBRARY.read_bytes()


def outside_environment():
    """For other people's programs, which crash with the sanitizer's runtime that CI preloads for ours."""
    return {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Profdb:
    """The command line, working in a folder with one database."""

    launcher = ()

    def __init__(self, folder, name="profdb.sqlite"):
        self.folder = Path(folder)
        self.db = self.folder / name

    def start(self, *args, env=None, **options):
        """Starts a command, with its output in pipes unless the options say otherwise."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = {**os.environ, "PROFDB_DB": str(self.db), **(env or {})}
        command = [*self.launcher, PROGRAM, *map(str, args)]
        return subprocess.Popen(command, cwd=self.folder, env=environment, **{**streams, **options})

    def __call__(self, *args, status=0, input="", **options):
        """Runs a command, and checks its exit status unless that is None."""
        with self.start(*args, **options) as process:
            output = process.communicate(input.encode() if isinstance(input, str) else input, timeout=600)
        stdout, stderr = ((stream or b"").decode() for stream in output)
        assert status in (None, process.returncode), f"exit {process.returncode}\n{stdout}{stderr}"
        return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)

    def json(self, *args, **options):
        return json.loads(self(*args, "--format", "json", **options).stdout)

    def sql(self, query, *parameters):
        """Rows from stock SQLite, which has none of profdb's functions."""
        with contextlib.closing(sqlite3.connect(self.db)) as connection, connection:
            return connection.execute(query, parameters).fetchall()

    def column(self, query, *parameters):
        return [row[0] for row in self.sql(query, *parameters)]

    def commands(self, *words):
        """Every command that the help lists, such as "rules run"."""
        listed = re.split("subcommands:\n", self(*words, "--help").stdout, flags=re.IGNORECASE)[1:]
        names = re.findall(r"^  (\w+)", listed[0].partition("\n\n")[0], re.MULTILINE) if listed else []
        return [command for name in names for command in self.commands(*words, name)] or [" ".join(words)]

    def one(self, query, *parameters):
        (value,) = self.column(query, *parameters)
        return value
