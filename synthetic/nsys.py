"""Writes synthetic Nsight Systems exports, with the tables and columns of the real ones that profdb reads."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

MARK, PUSH_POP, START_END, DOMAIN = 34, 59, 60, 75

SCHEMA = """
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
CREATE TABLE META_DATA_EXPORT (name TEXT, value TEXT);
CREATE TABLE TARGET_INFO_GPU (
  id INTEGER, name TEXT, smCount INTEGER, computeMajor INTEGER, computeMinor INTEGER);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (
  start INTEGER, end INTEGER, globalTid INTEGER, correlationId INTEGER);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (
  start INTEGER, end INTEGER, deviceId INTEGER, correlationId INTEGER, globalPid INTEGER,
  demangledName INTEGER, shortName INTEGER, contextId INTEGER DEFAULT 1, streamId INTEGER DEFAULT 7,
  gridX INTEGER DEFAULT 1024, gridY INTEGER DEFAULT 1, gridZ INTEGER DEFAULT 1,
  blockX INTEGER DEFAULT 256, blockY INTEGER DEFAULT 1, blockZ INTEGER DEFAULT 1,
  registersPerThread INTEGER DEFAULT 32, staticSharedMemory INTEGER DEFAULT 0,
  dynamicSharedMemory INTEGER DEFAULT 4096);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (
  start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER, globalPid INTEGER, bytes INTEGER,
  copyKind INTEGER);
CREATE TABLE NVTX_EVENTS (
  start INTEGER, end INTEGER, eventType INTEGER, text TEXT, globalTid INTEGER, domainId INTEGER,
  textId INTEGER, uint64Value INTEGER, doubleValue REAL, jsonText TEXT);
INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_PRODUCT_VERSION', 'synthetic');
INSERT INTO TARGET_INFO_GPU VALUES (0, 'NVIDIA A100-SXM4-40GB', 108, 8, 0), (1, 'NVIDIA A10G', 80, 8, 6);
"""


def global_id(pid: int, thread: int = 0) -> int:
    return 1 << 48 | pid << 24 | thread


class Export:
    """Times are in ns. `sql` is there for whatever the methods cannot say."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection.execute
        self._strings: dict[str, int] = {}
        self._calls: dict[int, int] = {}

    def string(self, text: str) -> int:
        if text not in self._strings:
            self._strings[text] = len(self._strings)
            self.sql("INSERT INTO StringIds VALUES (?, ?)", (self._strings[text], text))
        return self._strings[text]

    def kernel(
        self,
        name: str,
        called: int,
        duration: int = 1000,
        *,
        pid: int = 100,
        thread: int = 1,
        device: int = 0,
    ) -> None:
        """The kernel runs a millisecond after its call, as if the GPU had a queue."""
        call = self._calls[pid] = self._calls.get(pid, 0) + 1
        self.sql(
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, ?, ?)",
            (called, called + 1, global_id(pid, thread), call),
        )
        start = called + 1_000_000
        names = self.string(f"{name}(float *)"), self.string(name)
        self.sql(
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL"
            " (start, end, deviceId, correlationId, globalPid, demangledName, shortName)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (start, start + duration, device, call, global_id(pid), *names),
        )

    def nvtx(
        self,
        name: str,
        start: int,
        end: int | None = None,
        kind: int = PUSH_POP,
        *,
        pid: int = 100,
        thread: int = 1,
        domain: int = 0,
        json: str | None = None,
    ) -> None:
        self.sql(
            "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId, jsonText)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (start, end, kind, name, global_id(pid, thread), domain, json),
        )


@contextlib.contextmanager
def write_export(path: str | Path) -> Iterator[Export]:
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        yield Export(connection)
