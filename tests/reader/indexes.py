"""The entries that each index should have, worked out as docs/format.md says."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from nested import CHARS, ENUM, MAP, OPTIONAL, STRING, STRUCT, Scene, Type

from structures import hash_of

VEC2, MAT4, F32, F64 = 12, 16, 10, 11


def key_of(leaf: Type, value: object) -> int | None:
    """`value` is spelled as in a dump."""
    if leaf.number in (STRING, CHARS):
        text = str(value).encode()
        start = int.from_bytes(text[:4].ljust(4, b"\0"), "big")
        return start << 32 | hash_of(text) % 2**32 if text else None
    top = 2 ** (8 * leaf.size() - 1)
    if leaf.number == ENUM:
        return top + next(number for number, names in leaf.enumerators.items() if names[0] == value)
    if leaf.number in (F32, F64):
        if str(value).startswith("nan"):
            return 2 * top - 1
        raw = struct.pack("<f" if leaf.number == F32 else "<d", float(str(value)) + 0.0)
        bits = int.from_bytes(raw, "little")
        return bits + top if bits < top else 2 * top - 1 - bits
    assert isinstance(value, int | str)
    return int(value) + (top if 2 <= leaf.number <= 5 else 0)


def keys_of(whole: Type, value: object, steps: list) -> Iterator[int | None]:
    if value is None:
        return
    if whole.number == OPTIONAL:
        yield from keys_of(whole.parts[0], value, steps)
    elif not steps:
        yield key_of(whole, value)
    elif whole.number == STRUCT:
        assert isinstance(value, dict)
        (member,) = (member for member in whole.members if member.names[0] == steps[0])
        yield from keys_of(member.type, value[steps[0]], steps[1:])
    else:
        assert isinstance(value, dict | list)
        parts = dict(value) if whole.number == MAP else dict(enumerate(value))
        inner = Type(F32) if VEC2 <= whole.number <= MAT4 else whole.parts[-1]
        for part in parts.values() if steps[0] is None else [parts.get(steps[0])]:
            yield from keys_of(inner, part, steps[1:])


def entries_of(scene: Scene, number: int) -> list[tuple[int, int]]:
    _, *address = scene.indexes[number]
    if address:
        name, *steps = address
        (member,) = (each for each in scene.types[number // 64].fields if each.names[0] == name)
        assert isinstance(member.type, Type)
        whole, values = member.type, {e: row[name] for e, row in scene.values[number // 64].items()}
    else:
        whole, values, steps = Type(STRING), dict(scene.names), []
    pairs = {(key, e) for e, value in values.items() for key in keys_of(whole, value, steps)}
    return sorted((key, entity) for key, entity in pairs if key is not None)
