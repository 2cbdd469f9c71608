"""docs/format.md is enough for indexes: a reader made from it finds their definitions, and works
out the very entries that the file holds."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from indexes import entries_of
from nested import Scene

from structures import File

SHELL = sys.argv.pop(1)
INDEXED = "name() A.n A.big A.real A.to A.at.y A.code A.items[*].mood A.words A.by['k'] A.maybe"
SCRIPT = [
    "enum Mood { calm, angry = -4 }; struct Item { mood: Mood }",
    "component A { n: i16, big: u64, real: f64, to: entity, at: vec3, code: char[8],"
    " items: Item[], words: string[], by: map<string, i32>, maybe: f32? }",
    *(f"index {each}" for each in INDEXED.split()),
    "create /first A { real: nan, maybe: -0.0, to: @1, items: [{}, { mood: 'angry' }, {}] }",
    "instantiate /first times 600",
    "set [id() > 9] A.n = id() - 300, A.big = id(), A.real = (id() - 99) / 7.0, A.to = null,"
    " A.at = [0, -id(), 0], A.code = text(id()), A.words = ['', 'word ' + text(id() % 9)],"
    " A.by = { k: id() % 5 - 2 }, A.maybe = null",
    "rename [id() % 3 = 0] to 'é' + text(id()); destroy [id() % 7 = 0]",
    "check",
]


class IndexedSave(unittest.TestCase):
    def test_the_reader_agrees(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            save, dump = f"{folder}/indexed.scndb", f"{folder}/indexed.jsonl"
            subprocess.run([SHELL, save, *SCRIPT, f"export {json.dumps(dump)}"], check=True)
            scene = Scene(File(save))
            lines = [json.loads(row) for row in Path(dump).read_bytes().splitlines()]
        self.assertEqual(list(scene.dump()), lines)
        self.assertEqual(len(scene.indexes), len(INDEXED.split()))
        self.assertEqual(scene.head[15], len(scene.indexes))
        for number in scene.indexes:
            self.assertEqual(entries_of(scene, number), scene.index_entries[number])


if __name__ == "__main__":
    unittest.main()
