"""Writes godot3.txt or godot4.txt from the engine itself: make.py PATH_OF_GODOT

A table has a line for each node and resource class: its name, its base, and then the properties
that it declares, and those whose default it changes. A property that scenes do not normally store
has no default. Values are spelled as in a scene.
"""

from __future__ import annotations

import collections
import json
import pathlib
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
ROOTS = ("Node", "Resource")
NIL, FLOAT = 0, 3  # of Variant.Type
UNLISTED = re.compile(r"^global_|\d/")  # derived values, and the parts of arrays
RANDOM = {("CPUParticles", "seed"), ("GPUParticles", "seed")}
STORED = {"3": 1, "4": 2}  # PROPERTY_USAGE_STORAGE


def shortest(number: re.Match[str]) -> str:
    """The engine prints a 32-bit float with the digits of a 64-bit one."""
    bits = struct.pack("f", float(number[0]))
    spellings = (f"{float(number[0]):.{digits}g}" for digits in range(1, 10))
    return repr(float(next(each for each in spellings if struct.pack("f", float(each)) == bits)))


def spell(value: str, kind: int) -> str:
    if '"' in value:
        return value.replace("\n", " " if value[0] in "[{" else "\\n")
    if kind == FLOAT and re.fullmatch(r"-?\d+", value):
        value += ".0"
    return re.sub(r"\d+\.\d{8,}(?![\de])", shortest, re.sub(r"\s", "", value))


def defaults_of(name: str, classes: dict[str, Any]) -> dict[str, str]:
    """A class that cannot be made has the defaults that most of its heirs have."""
    if classes[name]["values"]:
        return dict(classes[name]["values"])
    votes: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for heir in sorted(each for each in classes if classes[each]["base"] == name):
        for key, value in defaults_of(heir, classes).items():
            votes[key][value] += 1
    return {key: counts.most_common(1)[0][0] for key, counts in votes.items()}


def line_of(name: str, classes: dict[str, Any], stored: int) -> str:
    base = "" if name in ROOTS else classes[name]["base"]
    defaults = defaults_of(name, classes)
    inherited = defaults_of(base, classes) if base else {}
    words, owner, seen = [name, base or "-"], name, set()
    while owner in classes:
        for key, kind, usage in classes[owner]["own"]:
            if kind == NIL or key in seen or UNLISTED.search(key):
                continue
            seen.add(key)
            word = key if key.isidentifier() else json.dumps(key)
            if usage & stored and key in defaults and (owner[:12], key) not in RANDOM:
                if owner == name or defaults[key] != inherited.get(key):
                    words.append(f"{word}={spell(defaults[key], kind)}")
            elif owner == name:
                words.append(word)
        owner = classes[owner]["base"]
    return " ".join(words)


def main(godot: str) -> None:
    def run(*arguments: str) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:  # for the engine's logs
            shutil.copy(HERE / "list.gd", folder)
            done = subprocess.run([godot, *arguments], cwd=folder, capture_output=True, text=True)
        return done.stdout.splitlines()

    version = ".".join(run("--version")[0].split(".")[:3])
    listed = [
        json.loads(line.removeprefix("CLASS "))
        for line in run("--headless", "-s", "list.gd")
        if line.startswith("CLASS ")
    ]
    classes = {each["name"]: each for each in listed}
    lines = [
        line_of(name, classes, STORED[version[0]])
        for name in sorted(classes)
        if name in ROOTS or classes[name]["base"] in classes
    ]
    header = f"; From Godot {version}, by make.py."
    (HERE / f"godot{version[0]}.txt").write_text("\n".join([header, *lines, ""]), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
