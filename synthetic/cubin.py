"""Small cubins, laid out as ptxas lays them out: a section for each function, line tables and PTX text."""

import hashlib
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from . import elf
from .elf import ElfSection
from .module import Module, Relocation
from .wire import varint

INSTRUCTION_SIZE = 16

NOP = struct.pack("<QQ", 0x7918, 0x000FC000_00000000)
EXIT = struct.pack("<QQ", 0x794D, 0x000FEA00_03800000)


def mov(register: int, value: int) -> bytes:
    """The machine code of `MOV R<register>, value`."""
    return struct.pack("<QQ", value << 32 | register << 16 | 0x7802, 0x000FE200_00000F00)


@dataclass(frozen=True)
class Instruction:
    line: int
    file: str = "/src/kernel.cu"
    ptx: str = "ret;"
    code: bytes = NOP
    inlined_lines: Sequence[int] = ()  # further rows at the same address


@dataclass(frozen=True)
class Function:
    name: str  # mangled
    instructions: Sequence[Instruction]
    address: int = 0x7F00_0000_0000  # where the driver loads it

    @property
    def pcs(self) -> list[int]:
        return [self.address + INSTRUCTION_SIZE * i for i in range(len(self.instructions))]


_Row = tuple[int, int, int]  # offset, file number, line
_STRINGS, _SYMBOLS, _FIRST_CODE = 2, 3, 4  # section numbers
_GLOBAL_FUNCTION, _ENTRY_POINT = 0x12, 0x10
_ADDRESS_RELOCATION = 2
_COPY, _ADVANCE_PC, _ADVANCE_LINE, _SET_FILE = b"\x01", b"\x02", b"\x03", b"\x04"
_END_SEQUENCE, _SET_ADDRESS = b"\x00\x01\x01", b"\x00\x09\x02"
_DWARF_2_PARAMETERS = struct.pack("<BBbBB", 1, 1, -5, 14, 10) + bytes([0, 1, 1, 1, 1, 0, 0, 0, 1])


def build_cubin(
    functions: Sequence[Function],
    compute_capability: tuple[int, int] = (8, 6),
    *,
    line_tables: bool = True,
    relocated: bool = False,
) -> bytes:
    """A relocated cubin holds its functions' addresses, as those in reports from before 2023 do."""
    addresses = [function.address if relocated else 0 for function in functions]
    names, name_offsets = elf.string_table([function.name for function in functions])
    symbols, code = bytes(24), []
    for i, function in enumerate(functions):
        content = b"".join(instruction.code for instruction in function.instructions)
        place = (_FIRST_CODE + i, addresses[i], len(content))
        symbols += struct.pack("<IBBHQQ", name_offsets[i], _GLOBAL_FUNCTION, _ENTRY_POINT, *place)
        links = {"link": _SYMBOLS, "info": i + 1}
        code.append(
            ElfSection(f".text.{function.name}", content, flags=elf.ALLOC_AND_EXECUTE, alignment=128, **links)
        )

    sections = [
        ElfSection(".strtab", names, elf.STRTAB),
        ElfSection(".symtab", symbols, elf.SYMTAB, link=_STRINGS, info=1, entry_size=24),
        *code,
    ]
    if line_tables:
        sections += _debug_sections(functions, addresses, first_number=_FIRST_CODE + len(code))
    major, minor = compute_capability
    return elf.build_elf(sections, sm=10 * major + minor)


def build_module(
    functions: Sequence[Function],
    files: Mapping[str, str] | None = None,
    compute_capability: tuple[int, int] = (8, 6),
    *,
    line_tables: bool = True,
    relocated: bool = False,
) -> Module:
    """A module with those functions at their addresses, and `files` as its imported source."""
    cubin = build_cubin(functions, compute_capability, line_tables=line_tables, relocated=relocated)
    relocations = [] if relocated else [Relocation(f.name, f.address, i) for i, f in enumerate(functions, 1)]
    reference = int.from_bytes(hashlib.sha256(cubin + repr(relocations).encode()).digest()[:7], "little")
    return Module(reference, cubin, relocations, files or {}, compute_capability)


def _debug_sections(
    functions: Sequence[Function], addresses: Sequence[int], first_number: int
) -> list[ElfSection]:
    files = sorted({instruction.file for function in functions for instruction in function.instructions})
    ptx = [".version 8.4"]
    source_rows: list[list[_Row]] = []
    ptx_rows: list[list[_Row]] = []
    for function in functions:
        source_rows.append([])
        ptx_rows.append([])
        ptx.append(f".visible .entry {function.name}(")
        for i, instruction in enumerate(function.instructions):
            offset, file = INSTRUCTION_SIZE * i, files.index(instruction.file) + 1
            source_rows[-1] += [
                (offset, file, line) for line in (instruction.line, *instruction.inlined_lines)
            ]
            ptx.append(instruction.ptx)
            ptx_rows[-1].append((offset, 0, len(ptx)))
    return [
        *_line_table(".debug_line", first_number, files, source_rows, addresses),
        *_line_table(".nv_debug_line_sass", first_number + 2, [], ptx_rows, addresses),
        ElfSection(".nv_debug_ptx_txt", "".join(f"{line}\0" for line in ptx).encode()),
    ]


def _line_table(
    name: str,
    number: int,
    files: Sequence[str],
    functions: Sequence[Sequence[_Row]],
    addresses: Sequence[int],
) -> list[ElfSection]:
    """The table, which is to be section `number`, and the relocations that say whose each sequence is."""
    header = _DWARF_2_PARAMETERS + _file_table(files)
    unit = struct.pack("<HI", 2, len(header)) + header
    relocations = b""
    for symbol, (rows, address) in enumerate(zip(functions, addresses, strict=True), 1):
        unit += _SET_ADDRESS
        relocations += struct.pack("<QII", 4 + len(unit), _ADDRESS_RELOCATION, symbol)
        unit += struct.pack("<Q", address) + _line_program(rows)
    return [
        ElfSection(name, struct.pack("<I", len(unit)) + unit),
        ElfSection(f".rel{name}", relocations, elf.REL, link=_SYMBOLS, info=number, entry_size=16),
    ]


def _file_table(paths: Sequence[str]) -> bytes:
    directories, files = [], b""
    for path in paths:
        directory, _, name = path.rpartition("/")
        if directory:
            directories.append(directory.encode() + b"\0")
        files += name.encode() + b"\0" + varint(len(directories) if directory else 0) + bytes(2)
    return b"".join(directories) + b"\0" + files + b"\0"


def _line_program(rows: Sequence[_Row]) -> bytes:
    program = []
    last_offset, last_line = 0, 1
    for offset, file, line in rows:
        program += [_SET_FILE, varint(file), _ADVANCE_LINE, _sleb128(line - last_line)]
        program += [_ADVANCE_PC, varint(offset - last_offset), _COPY]
        last_offset, last_line = offset, line
    return b"".join(program) + _ADVANCE_PC + varint(INSTRUCTION_SIZE) + _END_SEQUENCE


def _sleb128(value: int) -> bytes:
    encoded = bytearray()
    while not -0x40 <= value < 0x40:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value & 0x7F])
