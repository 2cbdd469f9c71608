"""docs/format.md is enough for packed saves: a reader made from it finds the frozen scene."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from packed import PackedFile

from reader import Scene
from structures import File

SHELL = sys.argv.pop(1)
FROZEN = str(Path(__file__).parent.parent / "frozen/v1.scndb")


class PackedSave(unittest.TestCase):
    def check(self, key):
        with tempfile.TemporaryDirectory() as folder:
            save, key_file = f"{folder}/slot.save", Path(folder, "key")
            options = ["--key-file", key_file] if key else []
            key_file.write_text(key.hex() if key else "")
            copy = Path(folder, "v1.scndb")
            copy.write_bytes(Path(FROZEN).read_bytes())
            subprocess.run([SHELL, *options, copy, f"save {json.dumps(save)} packed"], check=True)
            file = PackedFile(save, key)
            packed, plain = Scene(file), Scene(File(str(copy)))
        self.assertGreater(file.block_count, 2)
        self.assertEqual(list(packed.dump()), list(plain.dump()))
        self.assertEqual(list(packed.log), [max(plain.log)])

    def test_unsealed(self):
        self.check(None)

    def test_sealed(self):
        self.check(bytes(range(32)))


if __name__ == "__main__":
    unittest.main()
