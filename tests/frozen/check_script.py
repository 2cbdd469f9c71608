"""check_script.py PROGRAM SCRIPT: runs a frozen script in an empty folder. The script's first lines
explain its form."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

ANYTHING = "(varies)"


def read_steps(path):
    steps = []
    for number, line in enumerate(path.read_text("utf-8").split("\n"), 1):
        if line.startswith("> "):
            steps.append((number, line[2:], []))
        elif line and not line.startswith("--"):
            steps[-1][2].append(line)
    return steps


def run(program, folder, command, line_count):
    """The lines that the command prints, then its exit status unless that is 0."""
    with subprocess.Popen(
        [program, "--mode", "jsonl", "scene.scndb", command],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": folder},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        output = b""
        if command.startswith("watch"):
            patience = threading.Timer(60, process.kill)  # in case a row never comes
            patience.start()
            output = b"".join(process.stdout.readline() for _ in range(line_count))
            patience.cancel()
            process.send_signal(signal.SIGINT)
        lines = (output + process.stdout.read()).decode().split("\n")[:-1]
    return lines + [f"exit {process.returncode}"] * (process.returncode != 0)


def members(line):
    """Keeps their order and the spelling of numbers, and tells 1 from true."""
    return json.loads(
        line,
        object_pairs_hook=list,
        parse_int=lambda text: ("number", text),
        parse_float=lambda text: ("number", text),
    )


def line_agrees(line, wanted):
    if line == wanted or not all(text[:1] + text[-1:] == "{}" for text in (line, wanted)):
        return line == wanted
    found, released = members(line), members(wanted)
    return len(found) >= len(released) and all(
        member == (name, value) or (member[0], value) == (name, ANYTHING)
        for member, (name, value) in zip(found, released)
    )


def agrees(lines, expected):
    if expected[-1:] == ["..."]:
        expected = expected[:-1]
        lines = lines[: len(expected)]
    return len(lines) == len(expected) and all(map(line_agrees, lines, expected))


def main(program, script, folder):
    steps = read_steps(script)
    for number, command, expected in steps:
        lines = run(program, folder, command, len(expected))
        if not agrees(lines, expected):
            sys.exit("\n".join([f"{script}:{number}: {command}", *lines, "instead of", *expected]))
    print(f"{len(steps)} commands print what they did at release")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), scratch)
