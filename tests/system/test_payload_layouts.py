"""Random C types, laid out and filled by the compiler, must decode from schemas without offsets."""

import json
import random
import subprocess
from dataclasses import dataclass

import pytest
from nvtx_tools import payloads, record

# NVTX's id, the C type, and the range of its test values.
SCALARS = [
    (2, "unsigned char", 0, 2**8), (3, "short", -(2**15), 2**15), (6, "unsigned", 0, 2**32),
    (7, "long", -(2**62), 2**63), (11, "int8_t", -128, 128), (14, "uint16_t", 0, 2**16),
    (15, "int32_t", -(2**31), 2**31), (18, "uint64_t", 0, 2**64), (22, "size_t", 0, 2**64),
    (19, "float", -9999, 9999), (20, "double", -(2**40), 2**40), (21, "long double", -(2**40), 2**40),
    (33, "__int128", -(2**62), 2**63),
]  # fmt: skip
FIRST_ID, STRING, UINT8, FIXED_ARRAY, STATIC, UNION = 1 << 24, 75, 12, 0x10, 1, 3


@dataclass
class Made:
    """A C type with one value."""

    id: int
    name: str
    initializer: str
    value: object
    is_union: bool = False
    member: int = 0


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.types, self.definitions, self.schemas = [], [], []

    def element(self, may_be_union):
        small = [made for made in self.types if len(made.initializer) < 300 and may_be_union >= made.is_union]
        if small and self.random.random() < 0.3:
            return self.random.choice(small)
        id, name, low, high = self.random.choice(SCALARS)
        value = self.random.randrange(low, high)
        return Made(id, name, f"{value}{'ULL' if low == 0 else 'LL'}", value)

    def add_field(self, fields, in_union):
        """A field is its declaration, schema entry, initializer and value."""
        name, count, made = f"f{len(fields)}", self.random.randint(1, 4), self.element(not in_union)
        choice = self.random.random()
        if made.is_union:
            fields.append((f"uint8_t {name}", (name, UINT8), str(made.member), made.member))
            name = f"f{len(fields)}"
            fields.append(
                (f"{made.name} {name}", (name, made.id, 0, len(fields) - 1), made.initializer, made.value)
            )
        elif choice < 0.1:
            text = "abcd"[: self.random.randint(0, count)]
            fields.append((f"char {name}[{count}]", (name, STRING, 0, count), f'"{text}"', text))
        elif choice < 0.3:
            initializer = "{" + ", ".join([made.initializer] * count) + "}"
            entry = name, made.id, FIXED_ARRAY, count
            fields.append((f"{made.name} {name}[{count}]", entry, initializer, [made.value] * count))
        else:
            fields.append((f"{made.name} {name}", (name, made.id), made.initializer, made.value))

    def add_type(self):
        is_union, pack, fields = (
            self.random.random() < 0.15,
            self.random.choice([0, 0, 0, 1, 2, 4, 8, 16]),
            [],
        )
        for _ in range(self.random.randint(1, 6)):
            self.add_field(fields, is_union)
        id, member = FIRST_ID + len(self.types), self.random.randrange(len(fields))
        name = f"{'union' if is_union else 'struct'} T{id}"
        members = "".join(f"{declaration}; " for declaration, *_ in fields)
        self.definitions.append(f"#pragma pack({pack or ''})\n{name} {{ {members}}};")
        self.schemas.append((id, UNION if is_union else STATIC, pack, [entry for _, entry, *_ in fields]))
        filled = [fields[member]] if is_union else fields
        initializer = "{" + ", ".join(f".{entry[0]} = {text}" for _, entry, text, _ in filled) + "}"
        self.types.append(Made(id, name, initializer, {e[0]: v for _, e, _, v in filled}, is_union, member))

    def program(self):
        """Prints a line for each type: its value's bytes in hex, and its offsets."""
        lines = ["#include <stddef.h>", "#include <stdint.h>", "#include <stdio.h>", *self.definitions]
        lines.append(
            'void dump(const unsigned char* at, size_t size) { while (size--) printf("%02x", *at++); }'
        )
        lines.append("int main(void) {")
        for made, (*_, entries) in zip(self.types, self.schemas, strict=True):
            lines.append(
                f"{{ static const {made.name} v = {made.initializer}; dump((const void*)&v, sizeof v); }}"
            )
            lines += [f'printf(" %zu", offsetof({made.name}, {entry[0]}));' for entry in entries]
            lines.append('puts("");')
        return "\n".join([*lines, "}"])


@pytest.mark.parametrize("seed", [1, 2])
def test_layouts_and_values_are_the_compilers(cli, seed):
    generator = Generator(seed)
    for _ in range(200):
        generator.add_type()
    subprocess.run(
        ["cc", "-xc", "-", "-o", cli.folder / "types"], input=generator.program(), text=True, check=True
    )
    compiled = [
        line.split() for line in subprocess.check_output([cli.folder / "types"], text=True).splitlines()
    ]

    code = f"""
        import json
        for (id, type, pack, entries), (content, *_) in json.load(sys.stdin):
            assert nvtx.schema(entries, type=type, pack=pack, id=id) == id
            if type == {STATIC}:
                nvtx.mark_with(str(id), (id, bytes.fromhex(content)))
    """
    record(cli, code, input=json.dumps(list(zip(generator.schemas, compiled, strict=True))))

    assert payloads(cli) == {str(made.id): made.value for made in generator.types if not made.is_union}
    assert cli.column("SELECT size FROM payload_schemas") == [len(content) // 2 for content, *_ in compiled]
    offsets = cli.column("SELECT byte_offset FROM payload_entries ORDER BY schema_id, idx")
    assert offsets == [int(offset) for _, *listed in compiled for offset in listed]
