"""A 64-bit little-endian ELF file for NVIDIA's machine type, from its sections."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

PROGBITS, SYMTAB, STRTAB, REL = 1, 2, 3, 9
ALLOC_AND_EXECUTE = 0x6

_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
_SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
_IDENTITY = b"\x7fELF\x02\x01\x01\x33\x07"  # ends with CUDA's ABI and its version
_EXECUTABLE, _CUDA, _TOOLKIT_VERSION, _ADDRESSES_OF_64_BITS = 2, 190, 124, 0x500


@dataclass(frozen=True)
class ElfSection:
    name: str
    content: bytes
    type: int = PROGBITS
    flags: int = 0
    link: int = 0
    info: int = 0
    alignment: int = 8
    entry_size: int = 0


def string_table(strings: Sequence[str]) -> tuple[bytes, list[int]]:
    """The table, and where each string starts in it."""
    table, offsets = bytearray(1), []
    for string in strings:
        offsets.append(len(table))
        table += string.encode() + b"\0"
    return bytes(table), offsets


def build_elf(sections: Sequence[ElfSection], sm: int) -> bytes:
    """The given sections are numbered from 2: before them come the null section and the sections' names."""
    names, name_offsets = string_table([".shstrtab", *(section.name for section in sections)])
    image = bytearray(_HEADER.size)
    headers = [bytes(_SECTION_HEADER.size)]
    for name, s in zip(name_offsets, [ElfSection("", names, STRTAB), *sections], strict=True):
        image += bytes(-len(image) % s.alignment)
        place = (0, len(image), len(s.content))
        headers.append(
            _SECTION_HEADER.pack(name, s.type, s.flags, *place, s.link, s.info, s.alignment, s.entry_size)
        )
        image += s.content
    image += bytes(-len(image) % 8)

    kind = (_IDENTITY, _EXECUTABLE, _CUDA, _TOOLKIT_VERSION)
    flags = sm << 16 | _ADDRESSES_OF_64_BITS | sm
    tables = (0, 0, _SECTION_HEADER.size, len(headers), 1)
    _HEADER.pack_into(image, 0, *kind, 0, 0, len(image), flags, _HEADER.size, *tables)
    return bytes(image) + b"".join(headers)
