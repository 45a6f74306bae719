"""The protobuf wire format, as far as reports need it. A field whose value is None is left out."""

import struct
from collections.abc import Iterable

_VARINT, _FIXED64, _LENGTH_DELIMITED, _FIXED32 = 0, 1, 2, 5
_ONE_BYTE = [bytes([value]) for value in range(0x80)]


def varint(value: int) -> bytes:
    """Seven bits a byte, low bits first; DWARF calls the same thing ULEB128."""
    if 0 <= value < 0x80:
        return _ONE_BYTE[value]
    value &= (1 << 64) - 1
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def integer(field: int, value: int | None) -> bytes:
    return b"" if value is None else varint(field << 3 | _VARINT) + varint(value)


def float64(field: int, value: float | None) -> bytes:
    return b"" if value is None else varint(field << 3 | _FIXED64) + struct.pack("<d", value)


def float32(field: int, value: float | None) -> bytes:
    return b"" if value is None else varint(field << 3 | _FIXED32) + struct.pack("<f", value)


def message(field: int, content: bytes | None) -> bytes:
    """A nested message, or raw bytes."""
    if content is None:
        return b""
    return varint(field << 3 | _LENGTH_DELIMITED) + varint(len(content)) + content


def messages(field: int, contents: Iterable[bytes]) -> bytes:
    return b"".join([message(field, content) for content in contents])


def text(field: int, value: str | None) -> bytes:
    """A string. Lone surrogates stand for bytes that are not UTF-8, as in file names."""
    return b"" if value is None else message(field, value.encode(errors="surrogateescape"))


def texts(field: int, values: Iterable[str]) -> bytes:
    return b"".join([text(field, value) for value in values])


def framed(content: bytes) -> bytes:
    """A header or payload entry of a report: a message behind its 32-bit length."""
    return struct.pack("<I", len(content)) + content
