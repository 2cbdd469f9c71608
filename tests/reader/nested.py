"""What format 2 adds to the reader of format 1, written from docs/format.md and not from the
library. Values are spelled as in a dump (docs/formats.md)."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import reader
from reader import LIST, TYPE_SETS, TYPES, read_names, spell_element, spell_names
from structures import FORMAT, Bytes, File

ARRAY, MAP, OPTIONAL, STRUCT, ENUM, CHARS, ANY = range(32, 39)
STRING = 17
KEYWORDS = {name for name, _ in TYPES} | {"any", "char", "map"}


def read_any(data: Bytes) -> object:
    kind = data.take(1)
    if kind == b"\x09":
        return [read_any(data) for _ in range(data.varint())]
    if kind == b"\x0a":
        flat = [read_any(data) for _ in range(2 * data.varint())]
        named = all(isinstance(key, str) for key in flat[::2])
        return {"map": dict(zip(flat[::2], flat[1::2])) if named else flat}
    if kind == b"\x06":
        return data.sized().decode()
    if kind == b"\x07":
        return {"bytes": data.sized().hex()}
    return reader.read_meta_value(Bytes(kind + (b"" if kind == b"\0" else data.take(8))))


@dataclass
class Member:
    names: list[str]
    type: Type
    column: int = 0
    default: bytes = b""

    def describe(self) -> dict:
        spelled = {"type": self.type.text(), "default": self.type.spell(self.default)}
        return spell_names("name", self.names) | spelled


@dataclass
class Type:
    number: int
    count: int = 0
    parts: list[Type] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    enumerators: dict[int, list[str]] = field(default_factory=dict)

    @staticmethod
    def read(data: Bytes, named: list[Type]) -> Type:
        number, count = data.varint(), data.varint()
        if number == ARRAY:
            base = Type.read(data, named)
        elif number in (STRUCT, ENUM):
            base = named[data.varint()]
            assert base.number == number
        else:
            parts = [Type.read(data, named) for _ in range({MAP: 2, OPTIONAL: 1}.get(number, 0))]
            base = Type(number, data.varint() if number == CHARS else 0, parts)
        return Type(ARRAY, count, [base]) if count else base

    def size(self) -> int:
        """0 unless it is plain."""
        if self.number < ARRAY:
            return struct.calcsize("<" + TYPES[self.number - 1][1])
        if self.number == ARRAY and self.count != LIST:
            return self.count * self.parts[0].size()
        if self.number == STRUCT:
            sizes = [member.type.size() for member in self.members]
            return sum(sizes) if all(sizes) else 0
        return {ENUM: 4, CHARS: self.count}.get(self.number, 0)

    def alignment(self) -> int:
        if self.number < ARRAY:
            return struct.calcsize(TYPES[self.number - 1][1][-1])
        if self.number == ARRAY:
            return self.parts[0].alignment()
        return 4 if self.number == ENUM else 1

    def text(self) -> str:
        parts = [part.text() for part in self.parts]
        if self.number < ARRAY:
            return TYPES[self.number - 1][0]
        if self.number == ARRAY:
            return parts[0] + ("[]" if self.count == LIST else f"[{self.count}]")
        if self.number in (STRUCT, ENUM):
            name = self.names[0]
            bare = re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) and name.lower() not in KEYWORDS
            return name if bare else "`" + name.replace("`", "``") + "`"
        spellings = {MAP: "map<{}, {}>", OPTIONAL: "{}?", CHARS: f"char[{self.count}]", ANY: "any"}
        return spellings[self.number].format(*parts)

    def part(self, data: Bytes) -> object:
        return self.spell(data.take(self.size()) if self.size() else data.sized())

    def spell(self, raw: bytes) -> object:
        if self.number < ARRAY:
            return spell_element(*TYPES[self.number - 1], raw)
        if self.number == ENUM:
            return self.enumerators[struct.unpack("<i", raw)[0]][0]
        if self.number == CHARS:
            assert raw[-1] == 0
            return raw.rstrip(b"\0").decode()
        data = Bytes(raw)
        value = self._spell_parts(data)
        assert not data
        return value

    def _spell_parts(self, data: Bytes) -> object:
        if self.number == ANY:
            return read_any(data) if data else None
        if self.number == OPTIONAL:
            return self.parts[0].part(data) if data else None
        if self.number == STRUCT:
            return {member.names[0]: member.type.part(data) for member in self.members}
        rows = []
        while data:
            rows.append([part.part(data) for part in self.parts])
        if self.number == ARRAY:
            return [element for (element,) in rows]
        return dict(rows) if self.parts[0].number in (STRING, CHARS, ENUM) else rows


def read_members(data: Bytes, named: list[Type], with_columns: bool) -> list[Member]:
    return [
        Member(
            read_names(data),
            Type.read(data, named),
            data.varint() if with_columns else 0,
            data.sized(),
        )
        for _ in range(data.varint())
    ]


def read_named_types(blob: bytes) -> list[Type]:
    data = Bytes(blob)
    named = [
        Type(data.varint(), names=read_names(data)) for _ in range(data.varint() if data else 0)
    ]
    for each in named:
        if each.number == STRUCT:
            each.members = read_members(data, named, False)
            continue
        for _ in range(data.varint()):
            names = read_names(data)
            each.enumerators[(data.varint() ^ 2**31) - 2**31] = names
    assert not data
    return named


@dataclass
class Component:
    names: list[str]
    column: int
    fields: list[Member]

    def values(self, file: File, holders: set[int]) -> dict[int, dict]:
        width, widest, starts = 0, 1, {}
        for member in (member for member in self.fields if not member.column):
            starts[member.names[0]] = width + -width % member.type.alignment()
            width = starts[member.names[0]] + member.type.size()
            widest = max(widest, member.type.alignment())
        rows = file.rows(self.column, width + -width % widest) if width else {}
        values: dict[int, dict] = {entity: {} for entity in holders}
        for member in self.fields:
            name, blobs = member.names[0], file.blobs(member.column)
            for entity in holders:
                raw = blobs.get(entity, b"")
                if not member.column:
                    raw = rows[entity][starts[name] :][: member.type.size()]
                values[entity][name] = member.type.spell(raw)
        return values


class Scene(reader.Scene):
    """Takes the definitions and the metadata, and leaves the rest to the reader of format 1."""

    def __init__(self, file: File):
        (format_record,) = file.take(FORMAT).values()
        assert format_record == b"scenedb\0" + struct.pack("<Q", 2)
        definitions, self.metadata = file.blobs(20), file.blobs(21)
        super().__init__(AsFormat1(file))
        self.indexes: dict[int, list] = {}
        for number, blob in sorted(file.blobs(22).items()):
            definition = read_any(Bytes(blob))
            assert isinstance(definition, list)
            self.indexes[number] = definition
        self.index_entries = file.pairs(23)
        self.named = read_named_types(definitions.pop(0, b""))
        for number, blob in definitions.items():
            data = Bytes(blob)
            component = Component(
                read_names(data), data.varint(), read_members(data, self.named, True)
            )
            assert not data
            if component.column:
                self.types[number] = component
                self.values[number] = component.values(file, self.members(TYPE_SETS + number))

    def dump(self) -> Iterator[dict]:
        header, *lines, end = super().dump()
        yield header | {"version": 2}
        for each in (each for each in self.named if each.number == ENUM):
            members = [spell_names("name", n) | {"value": v} for v, n in each.enumerators.items()]
            yield spell_names("enum", each.names) | {"members": members}
        for each in (each for each in self.named if each.number == STRUCT):
            yield spell_names("struct", each.names) | {
                "fields": [m.describe() for m in each.members]
            }
        yield from (line for line in lines if "component" in line)
        for data in map(Bytes, sorted(self.metadata.values())):
            yield {"meta": data.text(), "value": read_any(data)}
        yield from (line for line in lines if "component" not in line)
        for number, (_, *address) in self.indexes.items():
            yield {"index": [self.types[number // 64].names[0], *address] if address else []}
        yield end


class AsFormat1:
    """A file whose format record, definitions and metadata have been taken."""

    def __init__(self, file: File):
        self.file = file

    def take(self, table: int) -> dict[int, bytes]:
        return (
            {0: b"scenedb\0" + struct.pack("<Q", 1)} if table == FORMAT else self.file.take(table)
        )

    def blobs(self, column: int) -> dict[int, bytes]:
        return {} if column in (20, 21) else self.file.blobs(column)

    def __getattr__(self, name: str) -> object:
        return getattr(self.file, name)
