"""docs/format.md is enough for format 2: a reader made from it finds a dump with every nested type
in the file that the shell imports it into. The shell's own dump of that file is the same too."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from nested import Scene

from structures import File

SHELL = sys.argv.pop(1)
DUMP = Path(__file__).parent.parent / "fuzz/corpus/dump/nested.jsonl"


class NestedSave(unittest.TestCase):
    def test_both_readers_find_the_dump(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            save, again = f"{folder}/nested.scndb", f"{folder}/again.jsonl"
            statements = [f"import {json.dumps(str(DUMP))}", "check", f"export {json.dumps(again)}"]
            subprocess.run([SHELL, save, *statements], check=True)
            found = [json.dumps(line) for line in Scene(File(save)).dump()]
            self.assertEqual(Path(again).read_bytes(), DUMP.read_bytes())
        self.assertEqual(
            found, [json.dumps(json.loads(row)) for row in DUMP.read_bytes().splitlines()]
        )


if __name__ == "__main__":
    unittest.main()
