"""Whole reports: "NVR\\0", a file header, then blocks, each a header and the entries that it counts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import wire
from .device import Device
from .launch import Kind, Launch, Process
from .metrics import NameTable, encode_value
from .module import Module

MAGIC = b"NVR\0"

_SOURCE_COUNT = 1
_RESULT_COUNTS: dict[Kind, int] = {"kernel": 2, "range": 7, "cmdlist": 8, "graph": 9}
_LINUX = 2


@dataclass(frozen=True)
class Settings:
    """The profiler's settings. A real report has them only if the graphical profiler made it."""

    clock_control: str | None = None
    replay_mode: str | None = None
    sections: str | None = None
    nvtx: bool | None = None
    import_source: bool | None = None

    def encode(self) -> bytes:
        return (
            wire.integer(1, self.nvtx)
            + wire.text(7, self.sections)
            + wire.text(8, self.clock_control)
            + wire.integer(10, self.import_source)
            + wire.text(11, self.replay_mode)
        )


@dataclass(frozen=True)
class Report:
    launches: Iterable[Launch] = ()  # consumed one at a time, so a generator may be of any length
    time: int | None = 1_767_225_600  # seconds since 1970: the start of 2026
    process: Process = field(default_factory=Process)
    devices: Sequence[Device] = (Device(),)  # launches add theirs
    tool_version: str | None = "2025.1.0.0 (synthetic)"
    driver_version: str | None = "570.00"
    cuda_version: str | None = "12.8"
    command_line: str | None = "ncu -o synthetic ./synthetic_app"  # the profiler's
    settings: Settings | None = None
    arguments: str | None = None  # the profiled program's
    working_directory: str | None = None
    environment: str | None = None  # such as "TOKEN=secret;HOME=/home/x"
    comments: str | None = None
    format_version: int = 7
    late_names: bool = False  # metric names arrive in the last block, after the results that use them

    def write(self, path: str | os.PathLike[str]) -> Path:
        with open(path, "wb") as file:
            file.writelines(self.chunks())
        return Path(path)

    def to_bytes(self) -> bytes:
        return b"".join(self.chunks())

    def chunks(self) -> Iterator[bytes]:
        """The file header, then a block at a time: a killed profiler leaves some prefix of these."""
        yield MAGIC + wire.framed(wire.integer(1, self.format_version))
        yield _block(self.process, details=wire.integer(2, self.time) + wire.message(3, self._encode_host()))

        names = NameTable()
        modules: set[Module] = set()
        devices = {device.index: device for device in self.devices}
        for call_id, launch in enumerate(self.launches, 1):
            process = launch.process or self.process
            for module in launch.modules:
                if module not in modules:
                    modules.add(module)
                    yield _block(process, _SOURCE_COUNT, module.encode())
            if launch.device:
                devices[launch.device.index] = launch.device
            result = launch.encode(names, call_id, self.time)
            new_names = [] if self.late_names else names.take_unwritten()
            yield _block(process, _RESULT_COUNTS[launch.kind], result, new_names)

        # As in real reports, most details come in pieces after a result.
        for details in filter(None, self._encode_details(devices.values())):
            yield _block(self.process, details=details)
        if late_names := names.take_unwritten():
            yield _block(self.process, names=late_names)

    def _encode_host(self) -> bytes:
        return (
            wire.text(1, "Linux")
            + wire.text(3, "Synthetic CPU")
            + wire.text(4, "x86_64")
            + wire.text(5, self.process.host)
            + wire.integer(6, _LINUX)
        )

    def _encode_details(self, devices: Iterable[Device]) -> Iterator[bytes]:
        yield wire.messages(6, map(_encode_device, devices))
        versions = {
            "CUDA Version": self.cuda_version,
            "Display Driver Version": self.driver_version,
            "Nsight Compute Target": self.tool_version,
        }
        for provider, version in versions.items():
            if version is not None:
                yield wire.message(8, wire.text(1, provider) + wire.text(2, version))
        yield wire.message(4, self._encode_host())
        launched = (
            wire.text(2, self.working_directory)
            + wire.text(3, self.arguments)
            + wire.text(4, self.environment)
        )
        if launched:
            yield wire.message(9, wire.text(1, self.process.name) + launched)
        if self.settings:
            yield wire.message(10, self.settings.encode())
        yield wire.text(7, self.comments) + wire.text(11, self.command_line)


def write_report(path: str | os.PathLike[str], launches: Iterable[Launch], **details: Any) -> Path:
    """Short for `Report(launches, **details).write(path)`."""
    return Report(launches, **details).write(path)


def _encode_device(device: Device) -> bytes:
    attributes = (
        wire.text(1, name) + wire.message(2, encode_value(value)) for name, value in device.attributes.items()
    )
    return wire.integer(1, device.index) + wire.text(2, device.name) + wire.messages(3, attributes)


def _block(
    process: Process,
    count_field: int | None = None,
    entry: bytes = b"",
    names: Sequence[str] = (),
    details: bytes | None = None,
) -> bytes:
    """A block of at most one entry, whose kind the header's field `count_field` counts."""
    payload = wire.framed(entry) if count_field else b""
    header = (
        (wire.integer(count_field, 1) if count_field else b"")
        + wire.message(3, details)
        + wire.message(4, wire.texts(1, names) or None)
        + wire.integer(5, len(payload))
        + wire.message(6, process.encode())
    )
    return wire.framed(header) + payload
