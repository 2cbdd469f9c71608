"""Checks that ten times the size costs about ten times the work.

usage: growth.py SCENEDB [SHAPE...]

Work is the number of instructions that the program runs, as valgrind counts them, so the result
does not depend on how busy the machine is.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MOST_GROWTH = 15  # leaves room for a logarithm; a square gives up to 100
LEAST_WORK_FOR_EACH = 100  # instructions; less means that the work was not counted


@dataclass(frozen=True)
class Shape:
    """Two scripts for each size: one makes the scene, and one is measured."""

    name: str
    scene: Callable[[int], str]
    measured: Callable[[int], str]
    shown: Callable[[int], str]  # what the output holds if the script did its job
    size: int = 300
    linear: bool = True


def each(count: int, line: str) -> str:
    """The line for each id from 2 on, which it calls {id}; {previous} is one less."""
    return "".join(line.format(id=n + 2, previous=n + 1) + "\n" for n in range(count))


def transaction(script: str) -> str:
    return f"begin\n{script}\ncommit\n"


def flat(count: int, parts: str = "") -> str:
    return transaction("create /Top\n" + each(count, "create @1/n{id} " + parts))


def chain(count: int) -> str:
    return transaction("create /Top\n" + each(count, "create @{previous}/n"))


def long_list(count: int) -> str:
    numbers = list(range(1, count + 1))
    return flat(count) + f"component L {{ l: i32[] }}; add @1 L {{ l: {numbers} }}"


def long_map(count: int) -> str:
    entries = each(count, '"n{id}": {{ count: {id} }}')
    return flat(count) + (
        "struct Item { id: string, count: i32 }; component M { m: map<string, Item> }\n"
        f"add @1 M {{ m: {{ {entries} }} }}"
    )


def many_types(count: int) -> str:
    return transaction(each(count, "component C{id} {{ e: entity }}; create /n C{id}"))


SHAPES = [
    Shape(
        "one_element",
        long_list,
        lambda n: "count [@1->L.l[0] = 1]",
        lambda n: f'"count":{n + 1}}}',
    ),
    Shape(
        "own_element",
        long_list,
        lambda n: "count [parent()->L.l[index()] = id() - 1 and len(parent()->L.l) > 0]",
        lambda n: f'"count":{n}}}',
    ),
    Shape(
        "whole_list",
        long_list,
        lambda n: "count [id() < magnitude(@1->L.l)]",
        lambda n: f'"count":{n + 1}}}',
    ),
    Shape(
        "own_key",
        long_map,
        lambda n: "count [parent()->M.m[name()].count = id() and text(id()) not in parent()->M.m]",
        lambda n: f'"count":{n}}}',
    ),
    Shape(
        "change_each_part",
        long_map,
        lambda n: (
            "set @1 M.m[*].count = count * 2; remove @1 M.m[where count % 4 = 0]\n"
            "find @1 select len(M.m) as left"
        ),
        lambda n: f'"left":{n // 2}}}',
    ),
    Shape(
        "link",
        flat,
        lambda n: transaction(each(n, "link @{id} to @1")) + "destroy @1 with groups; count //*",
        lambda n: '"count":0}',
        size=500,
    ),
    Shape(
        "first_sql",
        many_types,
        lambda n: f"sql SELECT _entity AS last FROM c_C{n + 1}",
        lambda n: f'"last":{n}}}',
        size=200,
    ),
    Shape(
        "sql_after_defining",
        lambda n: "create /Top; sql SELECT 1\n" + many_types(n),
        lambda n: f"sql SELECT _entity AS last FROM c_C{n + 1}",
        lambda n: f'"last":{n + 1}}}',
        size=200,
    ),
    Shape(
        "set_and_distance",
        lambda n: flat(1100 + n, "Transform"),  # enough for the spatial index to be used
        lambda n: transaction(
            "set /Top/* Transform.position.y = id()\n"
            + each(
                n,
                "set @{id} Transform.position = [{id}, 0, 9]\n"
                "find [distance([{id}, 0, 9]) < 0.5] select id() as near",
            )
        ),
        lambda n: f'"near":{n + 1}}}',
        size=200,
    ),
    Shape(
        "diff",
        lambda n: chain(n) + "save old.scndb\ndisable //*",
        lambda n: "diff old.scndb locators id",
        lambda n: f'"locator":"@{n + 1}"',
    ),
    Shape(
        "diff_of_moves",
        lambda n: chain(n) + "save old.scndb\nmove //n to @1",
        lambda n: "diff old.scndb locators id",
        lambda n: f'"old":"@{n}"',
    ),
    Shape(
        "tree",
        chain,
        lambda n: "tree locators id",
        lambda n: f'"locator":"@{n + 1}"',
    ),
    Shape(
        "show",
        lambda n: "component R { to: entity[] }\n" + flat(n, "R {{ to: [@{previous}] }}"),
        lambda n: "show //*",
        lambda n: f'"referrers":[{{"id":{n + 1},',
        size=100,
    ),
    # Whole locators on a chain are quadratic by nature, which shows that this check can tell.
    Shape(
        "whole_locators",
        chain,
        lambda n: "find //*",
        lambda n: '"/Top' + "/n" * n + '"',
        size=60,
        linear=False,
    ),
]


def run(command: list[str], script: str, folder: Path) -> str:
    done = subprocess.run(
        [*command, "--mode", "jsonl", "--trust", "scene.scndb"],
        input=script,
        cwd=folder,
        env={**os.environ, "XDG_CACHE_HOME": str(folder)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{script[:100]!r} failed: {done.stderr}")
    return done.stdout


def count_instructions(program: str, script: str, folder: Path) -> tuple[int, str]:
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]
    output = run([*valgrind, program], script, folder)
    summary = re.findall(r"^summary: (\d+)", (folder / "counts").read_text(), re.MULTILINE)
    return int(summary[0]), output


def work(program: str, shape: Shape, size: int) -> int:
    with tempfile.TemporaryDirectory() as name:
        run([program], shape.scene(size), Path(name))
        count, output = count_instructions(program, shape.measured(size), Path(name))
    if shape.shown(size) not in output:
        sys.exit(f"{shape.name}: {shape.shown(size)[:100]} is not in ...{output[-500:]}")
    return count


def main(program: str, *names: str) -> int:
    idle = work(program, Shape("idle", flat, lambda n: "count @1", lambda n: '"count":1}'), 1)
    shapes = [shape for shape in SHAPES if shape.name in names or not names]
    faults = 0
    for shape in shapes:
        small, large = (work(program, shape, size) - idle for size in (shape.size, 10 * shape.size))
        if small < LEAST_WORK_FOR_EACH * shape.size:
            sys.exit(f"{shape.name}: only {small} instructions were counted")
        wrong = (large <= MOST_GROWTH * small) != shape.linear
        faults += wrong
        verdict = "  WRONG" if wrong else ""
        print(f"{shape.name:20}{small:15,}{large:17,}{large / small:7.1f} times{verdict}")
    return 1 if faults or not shapes else 0


if __name__ == "__main__":
    sys.exit(main(os.path.abspath(sys.argv[1]), *sys.argv[2:]))
