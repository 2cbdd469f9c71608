"""docs/format.md is enough for what release 0.2 stored: the reader in tests/reader finds v2.jsonl
in each of the three saves, and reads the stored history and the changeset."""

import json
import unittest
from pathlib import Path

import changesets
from indexes import entries_of
from nested import Scene
from packed import PackedFile

from structures import File

FOLDER = Path(__file__).parent
PLAYER = 3


class FrozenSaves(unittest.TestCase):
    def check(self, file):
        scene = Scene(file)
        lines = [json.loads(line) for line in (FOLDER / "v2.jsonl").read_bytes().splitlines()]
        self.assertEqual(list(scene.dump()), lines)
        self.assertEqual(len(scene.indexes), 3)
        for number in scene.indexes:
            self.assertEqual(entries_of(scene, number), scene.index_entries[number])

    def test_the_file(self):
        self.check(File(str(FOLDER / "v2.scndb")))

    def test_the_packed_save(self):
        self.check(PackedFile(str(FOLDER / "v2.save")))

    def test_the_sealed_save(self):
        self.check(PackedFile(str(FOLDER / "v2-sealed.save"), bytes(range(32))))

    def test_the_history(self):
        entries = changesets.History(File(str(FOLDER / "v2.scndb"))).entries
        (cell,) = entries[max(entries)].changeset.cells
        self.assertEqual(cell.address()[:3], (PLAYER, changesets.COMPONENT, "Bag"))
        stages = [side.members()["wolves"].members()["stage"] for side in (cell.old, cell.new)]
        self.assertEqual([stage.content for stage in stages], ["active", "done"])

    def test_the_changeset(self):
        changeset = changesets.Changeset.read((FOLDER / "v2.changeset").read_bytes())
        keys = [cell for cell in changeset.cells if cell.aspect == changesets.KEY]
        self.assertEqual([(c.address()[0], c.new.content) for c in keys], [(PLAYER, "hero")])


if __name__ == "__main__":
    unittest.main()
