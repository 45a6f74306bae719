"""Records a program's own values and durations into a run, frame by frame.

with profdb.EventTracing("profdb.sqlite", run="nightly") as tracing:
    with tracing.scope("loader", 0, "decode"):
        decode()
    tracing.record("loader", 0, "queued", len(queue))
    tracing.end_frame()
"""

import atexit
import contextlib
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from time import monotonic_ns
from typing import Any, Literal, NamedTuple

from . import _core
from ._run_fields import run_fields
from .database import AnyPath, Database, database_file


class TraceEvent(NamedTuple):
    namespace: str
    namespace_id: int
    name: str
    timestamp: int  # when a value was recorded, or a duration began
    type: Literal["u64", "s64", "f64", "duration"]
    value: int | float  # a duration in nanoseconds
    host: str
    pid: int
    thread_id: int


@dataclass(frozen=True)
class TraceCollection:
    """The events of one frame; those of each thread are in their order."""

    id: int
    timestamp: int  # when the frame began here; 0 for a stored frame without events from here
    host: str
    events: list[TraceEvent]
    omitted: int  # for handlers only: the events of a very long frame that are stored, but not in memory

    def __len__(self) -> int:
        return len(self.events)

    def __iter__(self) -> Iterator[TraceEvent]:
        return iter(self.events)


Handler = Callable[[TraceCollection], object]


def _to_collection(row: tuple[Any, ...]) -> TraceCollection:
    frame, timestamp, host, events, omitted = row
    return TraceCollection(frame, timestamp, host, list(map(TraceEvent._make, events)), omitted)


class EventTracing(_core.EventTracing):
    """Any thread may call anything. Recording and `end_frame` never wait for the database.

    Processes that give one `run` write to one run; a forked process needs an object of its own. When
    `buffer_bytes` of events wait to be stored, new ones are dropped and counted in `dropped`.
    """

    now = staticmethod(monotonic_ns)

    def __init__(
        self,
        database: Database | AnyPath | None = None,
        *,
        run: str | None = None,
        commit: str | None = None,
        branch: str | None = None,
        time: str | date | None = None,
        tags: Mapping[str, str] | None = None,
        buffer_bytes: int = 128 << 20,
        host: str | None = None,
    ) -> None:
        fields = run_fields(run, commit, branch, time, tags)
        super().__init__(database_file(database), fields, buffer_bytes, host or "")
        # The extension only borrows each adapter, so that a handler which refers to this object is no leak.
        self._handlers: dict[int, tuple[Handler, Callable[[tuple[Any, ...]], object]]] = {}
        _open_tracings.add(self)

    def add_collection_handler(self, handler: Handler) -> None:
        """Has `end_frame` call it with each frame's collection. Adding it again changes nothing."""
        if not callable(handler):
            raise TypeError(f"a handler must be callable, unlike {handler!r}")

        def adapter(row: tuple[Any, ...]) -> object:
            return handler(_to_collection(row))

        if not self._ids_of(handler):
            self._handlers[self._add_handler(adapter)] = handler, adapter

    def remove_collection_handler(self, handler: Handler) -> None:
        """Once this returns, the handler is not called again, and is not running on any other thread."""
        for handler_id in self._ids_of(handler):
            self._remove_handler(handler_id)
            self._handlers.pop(handler_id, None)

    def get_collection(self, collection_id: int, raw: bool = False) -> TraceCollection:
        """Flushes, and reads a frame. With `raw`, from every process and host that wrote to the run."""
        return _to_collection(self._get_collection(collection_id, raw))

    def __enter__(self) -> "EventTracing":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ids_of(self, handler: Handler) -> list[int]:
        return [handler_id for handler_id, (added, _) in self._handlers.copy().items() if added == handler]


_open_tracings: "weakref.WeakSet[EventTracing]" = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """Python does not promise to destroy what is still alive at its end."""
    with contextlib.ExitStack() as stack:  # so that one failure does not keep the others from being stored
        for tracing in list(_open_tracings):
            stack.callback(tracing.close)
