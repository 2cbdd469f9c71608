"""Changesets and the stored history, written from docs/format.md and not from the library."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

from structures import Bytes, File, hash_of

HISTORY = 0xE2
NAMED_TYPE, COMPONENT_TYPE, USER_VERSION, META, PLACE, NAME, KEY = range(1, 8)
DISABLED, STATIC, TAG, COMPONENT, GROUP = range(8, 13)
NULL, BOOL, INT, UINT, F64, F32, STRING, BYTES, ENTITY, LIST, MAP, STRUCT = range(12)
NAME_COUNTS = {NAMED_TYPE: 1, COMPONENT_TYPE: 1, META: 1, TAG: 1, COMPONENT: 2}


class Value(NamedTuple):
    """A float is its bytes, and a map or a struct is a list of pairs."""

    kind: int
    content: Any

    @staticmethod
    def read(data: Bytes) -> Value:
        def signed(number: int) -> int:
            return -(number + 1) // 2 if number % 2 else number // 2

        def entries() -> list[tuple[Value, Value]]:
            return [(Value.read(data), Value.read(data)) for _ in range(data.varint())]

        readers = {
            NULL: lambda: None,
            BOOL: lambda: bool(data.varint()),
            INT: lambda: signed(data.varint()),
            UINT: data.varint,
            F64: lambda: data.take(8),
            F32: lambda: data.take(4),
            STRING: lambda: data.sized().decode(),
            BYTES: data.sized,
            ENTITY: data.varint,
            LIST: lambda: [Value.read(data) for _ in range(data.varint())],
            MAP: entries,
            STRUCT: entries,
        }
        kind = data.take(1)[0]
        return Value(kind, readers[kind]())

    def members(self) -> dict[str, Value]:
        return {key.content: value for key, value in self.content}


class Cell(NamedTuple):
    id: int
    aspect: int
    names: tuple[str, ...]
    number: int
    old: Value | None
    new: Value | None

    def address(self) -> tuple:
        return (self.id, self.aspect, *self.names, *([self.number] if self.aspect == TAG else []))


def read_cells(data: Bytes) -> Iterator[Cell]:
    entity, spelled = 0, []

    def name() -> str:
        nth = data.varint()
        if not nth:
            spelled.append(data.text())
        return spelled[nth - 1]

    def value() -> Value | None:
        packed = Bytes(data.sized())
        found = Value.read(packed) if packed else None
        assert not packed
        return found

    while data:
        distance, aspect = divmod(data.varint(), 16)
        entity += distance
        names = tuple(name() for _ in range(NAME_COUNTS.get(aspect, 0)))
        number = data.varint() if aspect in (NAMED_TYPE, COMPONENT_TYPE, PLACE, TAG) else 0
        yield Cell(entity, aspect, names, number, value(), value())


class Changeset(NamedTuple):
    last_id: int
    last_tag_key: int
    cells: list[Cell]

    @staticmethod
    def read(raw: bytes) -> Changeset:
        data = Bytes(raw)
        assert data.take(8) == b"scnedit\1" and data.unpack("Q") == (hash_of(raw[16:]),)
        changeset = Changeset(data.varint(), data.varint(), list(read_cells(data)))
        addresses = [cell.address() for cell in changeset.cells]
        assert addresses == sorted(set(addresses))
        return changeset


class Entry(NamedTuple):
    time_ms: int
    origin: str
    label: str
    role: int
    steps: list[int]
    changeset: Changeset

    @staticmethod
    def read(payload: bytes) -> Entry:
        data = Bytes(payload)
        start = (data.varint(), data.text(), data.text(), data.varint())
        listed, steps = Bytes(data.sized()), []
        while listed:
            steps.append(listed.varint())
        entry = Entry(*start, steps, Changeset.read(data.sized()))
        data.end()
        return entry


class History:
    def __init__(self, file: File):
        records = file.take(HISTORY)
        self.max_bytes, self.max_commits, self.since, size = struct.unpack("<4Q", records.pop(0))
        assert size == sum(map(len, records.values()))
        self.entries = {revision: Entry.read(payload) for revision, payload in records.items()}
