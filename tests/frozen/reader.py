"""The scene in a .scndb file, written from docs/format.md and not from the library. Values are
spelled as in a dump (docs/formats.md)."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from structures import FORMAT, HEAD, LOG, Bytes, File

SCENE, SHELF = 2**53, 2**53 + 1
ALIVE, SHELVED, DISABLED, STATIC, GROUP_OWNERS = 1, 2, 3, 4, 5
TAG_SETS, TYPE_SETS = 10 * 2**40, 11 * 2**40
LIST = 2**32 - 1

# By number from 1: the name, and the code for `struct` if the size is fixed.
TYPES = [
    ("bool", "?"),
    *zip(("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"), "bhiqBHIQfd"),
    *zip(("vec2", "vec3", "vec4", "quat", "mat4"), ("2f", "3f", "4f", "4f", "16f")),
    ("string", ""),
    ("bytes", ""),
    ("entity", "Q"),
]


def spell_float(raw: bytes) -> float | str:
    code, usual_nan = ("<f", "7fc00000") if len(raw) == 4 else ("<d", "7ff8000000000000")
    (number,) = struct.unpack(code, raw)
    if math.isnan(number):
        return "nan" if raw[::-1].hex() == usual_nan else "nan:" + raw[::-1].hex()
    if math.isinf(number):
        return str(number)
    shorter = (float(f"{number:.{digits}e}") for digits in range(17))
    largest = 3.4028235e38 if len(raw) == 4 else math.inf
    return next(n for n in shorter if abs(n) <= largest and struct.pack(code, n) == raw)


def spell_element(name: str, code: str, raw: bytes) -> object:
    if not code:
        return raw.decode() if name == "string" else raw.hex()
    if code in ("f", "d"):
        return spell_float(raw)
    if code.endswith("f"):
        return [spell_float(raw[at : at + 4]) for at in range(0, len(raw), 4)]
    (number,) = struct.unpack("<" + code, raw)
    if name == "entity":
        return number or None
    return str(number) if name in ("i64", "u64") else number


def spell_integer(number: int, name: str = "i64") -> object:
    return number if abs(number) < 2**53 else {name: str(number)}


def read_meta_value(data: Bytes) -> object:
    readers = {
        0: lambda: None,
        1: lambda: bool(*data.unpack("q")),
        2: lambda: spell_integer(*data.unpack("q")),
        3: lambda: spell_integer(*data.unpack("Q"), "u64"),
        4: lambda: {"f64": spell_float(data.take(8))},
        5: lambda: {"f32": spell_float(struct.pack("<f", *data.unpack("d")))},
        6: lambda: data.sized().decode(),
        7: lambda: {"bytes": data.sized().hex()},
        8: lambda: {"entity": data.unpack("Q")[0]},
        9: lambda: [read_meta_value(data) for _ in range(data.varint())],
    }
    return readers[data.take(1)[0]]()


def read_names(data: Bytes) -> list[str]:
    return [data.text(), *(data.text() for _ in range(data.varint()))]


def spell_names(member: str, names: list[str]) -> dict:
    return {member: names[0]} | ({"former_names": names[1:]} if names[1:] else {})


@dataclass
class Field:
    names: list[str]
    type: int
    count: int = 0
    column: int = 0
    default: bytes = b""

    def spell(self, raw: bytes) -> object:
        name, code = TYPES[self.type - 1]
        if self.count == 0:
            return spell_element(name, code, raw)
        data, elements = Bytes(raw), []
        while data:
            element = data.take(struct.calcsize(code)) if code else data.sized()
            elements.append(spell_element(name, code, element))
        return elements

    def describe(self) -> dict:
        suffix = {0: "", LIST: "[]"}.get(self.count, f"[{self.count}]")
        kind = TYPES[self.type - 1][0] + suffix
        return spell_names("name", self.names) | {"type": kind, "default": self.spell(self.default)}


@dataclass
class Component:
    names: list[str]
    column: int
    fields: list[Field]

    @staticmethod
    def read(blob: bytes) -> Component:
        data = Bytes(blob)
        component = Component(read_names(data), data.varint(), [])
        for _ in range(data.varint()):
            names, numbers = read_names(data), [data.varint() for _ in range(3)]
            component.fields.append(Field(names, *numbers, data.sized()))
        assert not data
        return component

    def values(self, file: File, holders: set[int]) -> dict[int, dict]:
        width, widest, places = 0, 1, {}
        for field in (field for field in self.fields if not field.column):
            code = TYPES[field.type - 1][1]
            alignment = struct.calcsize(code[-1])
            start = width + -width % alignment
            width = start + struct.calcsize(code) * max(field.count, 1)
            places[field.names[0]], widest = slice(start, width), max(widest, alignment)
        rows = file.rows(self.column, width + -width % widest) if width else {}
        assert not width or rows.keys() == holders

        values: dict[int, dict] = {entity: {} for entity in holders}
        for field in self.fields:
            name, blobs = field.names[0], file.blobs(field.column)
            for entity in holders:
                raw = blobs.get(entity, b"") if field.column else rows[entity][places[name]]
                values[entity][name] = field.spell(raw)
        return values


BUILT_IN = {
    1: Component(
        ["Transform"], 32, [Field(["position"], 13), Field(["scale"], 10), Field(["rotation"], 15)]
    ),
    2: Component(["PostTransform"], 33, [Field(["matrix"], 16)]),
}


@dataclass
class Commit:
    token: int
    previous_token: int
    time_ms: int
    reset: bool
    origin: str
    label: str
    topics: dict[tuple[int, int], list[int]]  # by kind and subject
    size: int

    @staticmethod
    def read(payload: bytes) -> Commit:
        data = Bytes(payload)
        *start, flags, size = data.unpack("QQqII")
        body = Bytes(data.take(size))
        data.end()
        commit = Commit(*start, bool(flags & 1), body.text(), body.text(), {}, len(payload))
        while body:
            ids, end = commit.topics.setdefault(divmod(body.varint(), 2**40), []), 0
            for _ in range(body.varint()):
                first = end + body.varint()
                end = first + body.varint()
                ids += range(first, end)
        return commit


class Scene:
    """Reads all but the indexes."""

    def __init__(self, file: File):
        assert file.take(FORMAT) == {0: b"scenedb\0" + struct.pack("<Q", 1)}
        self.head = struct.unpack("<17Q", file.take(HEAD).get(0, bytes(17 * 8)))
        self.log = {revision: Commit.read(entry) for revision, entry in file.take(LOG).items()}
        self.sets = file.bitmaps()
        self.links = {e: struct.unpack("<QQ", row) for e, row in file.rows(8, 16).items()}
        self.children: dict[int, list[int]] = {}
        for entity in sorted(self.links, key=self.links.get):
            self.children.setdefault(self.links[entity][0], []).append(entity)
        self.names = {entity: Bytes(blob).text() for entity, blob in file.blobs(9).items()}
        self.keys = {
            entity: Bytes(blob[1:]).text() if blob[:1] == b"t" else Bytes(blob[1:]).unpack("q")[0]
            for entity, blob in file.blobs(13).items()
        }
        self.groups = file.pairs(15)
        self.tags = {tag: Bytes(blob).text() for tag, blob in file.blobs(17).items()}
        self.instances = file.pairs(19)
        self.types = BUILT_IN | {n: Component.read(blob) for n, blob in file.blobs(20).items()}
        self.values = {
            number: component.values(file, self.members(TYPE_SETS + number))
            for number, component in self.types.items()
        }
        self.meta_blobs = file.blobs(21)

    def members(self, number: int) -> set[int]:
        return self.sets.get(number, set())

    def below(self, parent: int) -> Iterator[int]:
        stack = self.children.get(parent, [])[::-1]
        while stack:
            yield (entity := stack.pop())
            stack += self.children.get(entity, [])[::-1]

    def _tags_of(self, entity: int) -> Iterator[object]:
        for tag in sorted(self.tags, key=self.tags.get):
            if entity in self.members(TAG_SETS + tag):
                keys = [key for of, key in self.instances.get(entity, []) if of == tag]
                for key in keys or [0]:
                    yield {"tag": self.tags[tag], "key": key} if key else self.tags[tag]

    def _entity_line(self, entity: int) -> dict:
        parent, key = self.links[entity][0], self.keys.get(entity)
        line = {
            "id": entity,
            "parent": {SCENE: "/", SHELF: "~/"}.get(parent, parent),
            "name": self.names.get(entity),
            "key": spell_integer(key) if isinstance(key, int) else key,
            "enabled": False if entity in self.members(DISABLED) else None,
            "static": True if entity in self.members(STATIC) else None,
            "tags": list(self._tags_of(entity)),
            "components": {
                self.types[number].names[0]: values[entity]
                for number, values in self.values.items()
                if entity in values
            },
        }
        return {member: value for member, value in line.items() if value not in (None, [], {})}

    def dump(self) -> Iterator[dict]:
        counters = {"user_version": 11, "last_id": 6, "last_tag_key": 7}
        yield {"scenedb": "dump", "version": 1} | {n: self.head[at] for n, at in counters.items()}
        for number, component in self.types.items():
            if number not in BUILT_IN:
                fields = [field.describe() for field in component.fields]
                yield spell_names("component", component.names) | {"fields": fields}
        for data in map(Bytes, sorted(self.meta_blobs.values())):
            yield {"meta": data.text(), "value": read_meta_value(data)}
        for forest in (SCENE, SHELF):
            yield from map(self._entity_line, self.below(forest))
        for pairs in self.groups.values():
            yield {"group": [member for _, member in pairs]}
        yield {"end": True}
