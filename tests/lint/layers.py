"""Checks the given C files against the table of folders in docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path, PurePosixPath

TABLE = Path("docs/architecture.md")
COMPILER_HEADER = "storage/support/compiler.h"
LIBRARY = ("storage/", "db/", "query/")

# What may stand only under certain paths: the pattern, those paths, and what to do elsewhere.
CONFINED = [
    (r"<lmdb\.h>", ("storage/lmdb/",), "use the record store interface"),
    (r"<sqlite3\.h>", ("query/sql/",), "use the mirror"),
    (
        r"<(unistd|fcntl|pthread|dirent|windows|sys/\w+)\.h>",
        ("storage/platform/", "shell/terminal/posix/", "shell/terminal/windows/", "bindings/"),
        "use storage/platform or shell/terminal",
    ),
    (
        r"(?<![\w.>])(malloc|calloc|realloc|free|strn?dup|aligned_alloc)\(",
        ("storage/support/memory.c", "shell/", "bindings/"),
        "use storage/support/memory.h",
    ),
    (
        r"__(attribute__|builtin_\w+|GNUC__|x86_64__|typeof__|extension__|asm__|int128)|#pragma",
        (COMPILER_HEADER, "storage/include/scenedb/base.h"),
        f"use {COMPILER_HEADER}",
    ),
    (
        r"\b(max_align_t|ssize_t|strn?casecmp|M_PI|_Complex)\b|\[(static|const|restrict) ",
        (COMPILER_HEADER, "storage/platform/posix/", "shell/terminal/posix/"),
        "MSVC does not have it",
    ),
]

ROWS = re.findall(r"^\| `([\w/]+)` \|.*\|(.*)\|$", TABLE.read_text(), re.MULTILINE)
BELOW = {folder: re.findall(r"`([\w/]+)`", listed) for folder, listed in ROWS}


@cache
def reachable(folder: str) -> frozenset[str]:
    return frozenset({folder}.union(*map(reachable, BELOW[folder])))


def folder_of(path: str) -> str:
    """The nearest folder above the file that has a row; "" if none has."""
    return next((str(p) for p in PurePosixPath(path).parents if str(p) in BELOW), "")


def faults(path: str) -> Iterator[str]:
    folder = folder_of(path)
    if not folder and "/include/" not in path:
        yield f"{path}: its folder has no row in {TABLE}"
    for number, line in enumerate(Path(path).read_text().splitlines(), 1):
        for pattern, places, advice in CONFINED:
            if (found := re.search(pattern, line)) and not path.startswith(places):
                yield f"{path}:{number}: {found[0]} does not belong here; {advice}"
        included = re.match(r'#include "(.*)"', line)
        other = folder_of(included[1]) if included and included[1] != COMPILER_HEADER else ""
        if other and (not folder or other not in reachable(folder)):
            yield f"{path}:{number}: {folder or 'a public header'} may not include {other}"


def main(paths: list[str]) -> int:
    try:
        TopologicalSorter(BELOW).prepare()
    except CycleError as circle:
        sys.exit(f"{TABLE}: the folders form a circle: {' -> '.join(circle.args[1])}")
    checked = [path for path in paths if path.startswith((*LIBRARY, "shell/", "bindings/"))]
    found = [fault for path in checked for fault in faults(path)]
    print(*found, f"layers: {len(checked)} files, {len(found)} faults", sep="\n")
    return 1 if found or not checked else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
