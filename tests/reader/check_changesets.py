"""docs/format.md is enough for the stored history: a reader made from it plays every changeset,
finds each old value to be the one before, and ends with the scene that the file holds."""

from __future__ import annotations

import json
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import changesets as c
import nested
from changesets import Value

import reader
from structures import File

SHELL = sys.argv.pop(1)
TESTS = Path(__file__).parent.parent
EDITS = [
    "component Mark { a: i8 = -3 }",
    "create /A/B #x.y Mark",
    "create /A/C Mark",
    "create /A/D",
    "move /A/D to /A at 0",
    "link /A/* to /A",
    "disable /A/C",
    "alter Mark add b: string = 'b'",
    "destroy tree /A with groups unlink",
    "undo 2",
    "redo",
    "rename /A/B to 'E'",
]


def spell_any(value: Value) -> object:
    kind, content = value
    if kind == c.LIST:
        return list(map(spell_any, content))
    if kind in (c.MAP, c.STRUCT):
        flat = [spell_any(part) for entry in content for part in entry]
        named = all(isinstance(key, str) for key in flat[::2])
        return {"map": dict(zip(flat[::2], flat[1::2])) if named else flat}
    spellings = {
        c.INT: reader.spell_integer,
        c.UINT: lambda number: reader.spell_integer(number, "u64"),
        c.F64: lambda raw: {"f64": reader.spell_float(raw)},
        c.F32: lambda raw: {"f32": reader.spell_float(raw)},
        c.BYTES: lambda raw: {"bytes": raw.hex()},
        c.ENTITY: lambda id: {"entity": id},
    }
    return spellings[kind](content) if kind in spellings else content


def spell_simple(name: str, value: Value) -> object:
    kind, content = value
    if kind == c.LIST:
        return [spell_simple(name, part) for part in content]
    if kind in (c.F32, c.F64):
        return reader.spell_float(content)
    if kind == c.BYTES:
        return content.hex()
    if kind == c.ENTITY:
        return content or None
    return str(content) if name in ("i64", "u64") else content


def spell(type: nested.Type, value: Value) -> object:
    """As a dump does."""
    if type.number == nested.ANY:
        return spell_any(value)
    if type.number == nested.OPTIONAL:
        return spell(type.parts[0], value) if value.kind else None
    if type.number == nested.ARRAY and value.kind == c.LIST:
        return [spell(type.parts[0], part) for part in value.content]
    if type.number == nested.STRUCT:
        return {m.names[0]: spell(m.type, value.members()[m.names[0]]) for m in type.members}
    if type.number == nested.MAP:
        rows = [list(map(spell, type.parts, entry)) for entry in value.content]
        named = type.parts[0].number in (nested.STRING, nested.CHARS, nested.ENUM)
        return dict(rows) if named else rows
    return spell_simple(type.text(), value)


def names_in(name: str, definition: Value) -> list[str]:
    return [name, *(former.content for former in definition.members()["was"].content)]


class Replay(unittest.TestCase):
    maxDiff = None

    def play(self, history: c.History) -> dict[tuple, Value]:
        cells: dict[tuple, Value] = {}
        for entry in history.entries.values():
            for cell in entry.changeset.cells:
                before = cells.pop(cell.address(), None)
                if cell.aspect == c.PLACE and before:  # what follows it changes without a cell
                    self.assertEqual(before.content[:2], cell.old.content[:2])
                elif cell.aspect != c.USER_VERSION:
                    self.assertEqual(before, cell.old)
                if cell.new:
                    cells[cell.address()] = cell.new
        return cells

    def compare_fields(self, definition: Value, members: list[nested.Member]) -> None:
        fields = definition.members()["fields"].members()
        found = [
            reader.spell_names("name", names_in(name, field))
            | {
                "type": field.members()["type"].content,
                "default": spell(member.type, field.members()["default"]),
            }
            for (name, field), member in zip(fields.items(), members)
        ]
        self.assertEqual(found, [member.describe() for member in members])

    def take_types(self, cells: dict[tuple, Value], scene: nested.Scene) -> None:
        for type in scene.named:
            definition = cells.pop((0, c.NAMED_TYPE, type.names[0]))
            self.assertEqual(names_in(type.names[0], definition), type.names)
            if type.number == nested.STRUCT:
                self.compare_fields(definition, type.members)
                continue
            members = definition.members()["members"].members().items()
            found = {m.members()["number"].content: names_in(name, m) for name, m in members}
            self.assertEqual(found, type.enumerators)
        for number, type in scene.types.items():
            if number not in reader.BUILT_IN:
                self.compare_fields(cells.pop((0, c.COMPONENT_TYPE, type.names[0])), type.fields)

    def take_components(self, cells: dict[tuple, Value], scene: nested.Scene) -> None:
        for number, type in scene.types.items():
            for entity, values in scene.values[number].items():
                address = (entity, c.COMPONENT, type.names[0])
                self.assertEqual(cells.pop((*address, "")), (c.BOOL, True))
                for field in type.fields:
                    of = nested.Type(field.type) if number in reader.BUILT_IN else field.type
                    value = cells.pop((*address, field.names[0]))
                    self.assertEqual(spell(of, value), values[field.names[0]])

    def take_entity(self, cells: dict[tuple, Value], scene: nested.Scene, line: dict) -> None:
        id = line["id"]
        parent, previous = (part.content or 0 for part in cells.pop((id, c.PLACE)).content[:2])
        siblings = scene.children[parent]
        self.assertEqual([0, *siblings][siblings.index(id)], previous)
        for aspect, member in ((c.NAME, "name"), (c.KEY, "key"), (c.STATIC, "static")):
            self.assertEqual(spell_any(cells.pop((id, aspect), Value(0, None))), line.get(member))
        self.assertEqual(bool(cells.pop((id, c.DISABLED), None)), "enabled" in line)
        for tag in line.get("tags", []):
            del cells[(id, c.TAG, *((tag, 0) if isinstance(tag, str) else tag.values()))]

    def compare(self, cells: dict[tuple, Value], scene: nested.Scene) -> None:
        self.take_types(cells, scene)
        self.take_components(cells, scene)
        for line in scene.dump():
            if "id" in line:
                self.take_entity(cells, scene, line)
            elif "meta" in line:
                self.assertEqual(spell_any(cells.pop((0, c.META, line["meta"]))), line["value"])
            elif "group" in line:
                members = cells.pop((line["group"][0], c.GROUP)).content
                self.assertEqual([member.content for member in members], line["group"])
            elif line.get("user_version"):
                self.assertEqual(cells.pop((0, c.USER_VERSION)).content, line["user_version"])
        self.assertEqual(cells, {})

    def test_the_history_leads_to_the_scene(self) -> None:
        for dump in ("frozen/v1.jsonl", "fuzz/corpus/dump/nested.jsonl"):
            with self.subTest(dump), tempfile.TemporaryDirectory() as folder:
                save = f"{folder}/scene.scndb"
                start = ["history on commits 99", f"import {json.dumps(str(TESTS / dump))}"]
                subprocess.run([SHELL, save, *start, *EDITS], check=True, capture_output=True)
                file = File(save)
                history, scene = c.History(file), nested.Scene(file)
                self.compare(self.play(history), scene)

                self.assertEqual(
                    (history.max_bytes, history.max_commits, history.since), (0, 99, 0)
                )
                self.assertEqual(
                    {revision: entry[:3] for revision, entry in history.entries.items()},
                    {revision: (e.time_ms, e.origin, e.label) for revision, e in scene.log.items()},
                )
                *_, undo, redo, last = history.entries.values()
                self.assertEqual(
                    [undo[3:5], redo[3:5], last[3:5]], [(2, [11, 10]), (3, [10]), (0, [])]
                )
                self.assertEqual(last.changeset[:2], scene.head[6:8])

    def test_the_example_on_the_page(self) -> None:
        page = (TESTS.parent / "docs/format.md").read_text()
        words = re.search(r"It follows the hash:\n\n(.*)", page)[1].split()
        body = b"".join(w[1:-1].encode() if w[0] == '"' else bytes.fromhex(w) for w in words)
        raw = b"scnedit\1" + struct.pack("<Q", c.hash_of(body)) + body
        cell = (3, c.COMPONENT, ("Health", "hp"), 0, (c.INT, 8), (c.INT, 1))
        self.assertEqual(c.Changeset.read(raw), (6, 0, [cell]))


if __name__ == "__main__":
    unittest.main()
