"""The Python binding beside the sqlite3 module. It takes the options of the C benchmark.

Both sides start from the same lists and arrays, and end with what a script would use.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import sqlite3
import statistics
import sys
import tempfile
import time

import numpy as np

import scenedb

LEVELS = [("room", 10), ("prop", 10), ("part", 9)]
LOOKUP = """SELECT id FROM entity WHERE name = ?4 AND parent =
    (SELECT id FROM entity WHERE name = ?3 AND parent =
    (SELECT id FROM entity WHERE name = ?2 AND parent =
    (SELECT id FROM entity WHERE name = ?1 AND parent = 0)))"""


class Work:
    """The reference scene's names, hierarchy and positions, and the paths to look up."""

    def __init__(self, zones, lookups):
        self.names, self.nesting, self.orders = [], [], []
        for zone in range(zones):
            self.add(f"zone{zone}", -1, zone, LEVELS)
        self.positions = np.random.default_rng(1).random((len(self.names), 3), np.float32)
        pick = random.Random(1).randrange
        levels = [("zone", zones), *LEVELS]
        self.steps = [tuple(f"{name}{pick(n)}" for name, n in levels) for _ in range(lookups)]
        self.paths = ["/" + "/".join(steps) for steps in self.steps]
        self.ids = [1 + pick(len(self.names)) for _ in range(lookups)]

    def add(self, name, parent, order, levels):
        index = len(self.names)
        self.names.append(name)
        self.nesting.append(parent)
        self.orders.append(order)
        for child in range(levels[0][1] if levels else 0):
            self.add(f"{levels[0][0]}{child}", index, child, levels[1:])


class SceneSide:
    def __init__(self, path):
        self.db = scenedb.create(path)

    def build(self, work):
        with self.db.write() as txn:
            ids = txn.create_many(work.names, nesting=work.nesting)
            txn.set_column("Transform.position", ids, work.positions)
        return ids[-1]

    def positions(self, work):
        return self.db.column("Transform.position").values

    def lookup(self, work):
        with self.db.read() as txn:
            return [txn.find(path).id for path in work.paths]

    def statement(self, work):
        with self.db.read() as txn:
            return [txn.execute("find $e select name()", e=id)[0][-1] for id in work.ids]


class SqliteSide:
    """A position is a blob, which reads and writes faster than three columns."""

    def __init__(self, path):
        self.db = sqlite3.connect(path)
        self.db.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            PRAGMA cache_size = -1000000; PRAGMA mmap_size = 4000000000;
            CREATE TABLE entity(id INTEGER PRIMARY KEY, parent INT, position INT, name TEXT);
            CREATE TABLE transform(id INTEGER PRIMARY KEY, position BLOB)""")

    def build(self, work):
        parents = (index + 1 for index in work.nesting)
        entities = zip(itertools.count(1), parents, work.orders, work.names)
        blobs = enumerate(map(bytearray, work.positions.view("V12").ravel().tolist()), 1)
        with self.db:
            self.db.executemany("INSERT INTO entity VALUES (?, ?, ?, ?)", entities)
            self.db.executemany("INSERT INTO transform VALUES (?, ?)", blobs)
            self.db.execute("CREATE INDEX by_name ON entity(parent, name)")
        return self.db.execute("SELECT max(id) FROM entity").fetchone()[0]

    def positions(self, work):
        blobs = [blob for (blob,) in self.db.execute("SELECT position FROM transform")]
        return np.frombuffer(b"".join(blobs), np.float32).reshape(-1, 3)

    def lookup(self, work):
        with self.db:
            execute = self.db.execute("BEGIN").execute
            return [execute(LOOKUP, steps).fetchone()[0] for steps in work.steps]

    def statement(self, work):
        with self.db:
            execute = self.db.execute("BEGIN").execute
            query = "SELECT name FROM entity WHERE id = ?"
            return [execute(query, (id,)).fetchall()[0][0] for id in work.ids]


TARGETS = {"build": 5, "positions": 20, "lookup": 1, "statement": 0.67}
# Reading positions takes a few time slices, so it needs more samples than the others.
ROUND = ["build", "positions", "positions", "positions", "lookup", "statement"]


def run_round(kinds, work, times):
    parent = os.environ.get("TMPDIR", "/var/tmp")
    with tempfile.TemporaryDirectory(dir=parent) as folder, contextlib.ExitStack() as stack:
        sides = [kind(os.path.join(folder, kind.__name__)) for kind in kinds]
        for side in sides:
            stack.callback(side.db.close)
        for workload in ROUND:
            answers = []
            for side in sides:
                start = time.perf_counter()
                answers.append(getattr(side, workload)(work))
                elapsed_ms = (time.perf_counter() - start) * 1000
                times.setdefault((workload, type(side)), []).append(elapsed_ms)
            if not np.array_equal(answers[0], answers[-1]):
                sys.exit(f"bench.py: the answers to python_{workload} differ")


def table_cell(ms):
    return f"{ms:10.{4 if ms < 1 else 2 if ms < 100 else 0}f} ms"


def report(workload, entities, own, baseline, as_json):
    name, target = f"python_{workload}", TARGETS[workload]
    if as_json:
        row = {"workload": name, "entities": entities, "scenedb_ms": own}
        print(json.dumps({**row, "baseline": "sqlite3", "baseline_ms": baseline}))
    elif baseline is None:
        print(f"{name:24} {table_cell(own)}")
    else:
        verdict = "met" if baseline / own >= target else "MISSED"
        print(
            f"{name:24} {table_cell(own)} {table_cell(baseline)} {'sqlite3':14} "
            f"{baseline / own:7.2f}x faster at least {target}x: {verdict}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, add_help=False)
    parser.add_argument("--zones", type=int, default=1000)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--only", default="python")
    for flag in ("--json", "--quick", "--no-baseline", "--growth", "--help"):
        parser.add_argument(flag, action="store_true")
    options, _ = parser.parse_known_args()
    if options.help:
        print("The Python rows follow the others; `--only python` runs just them.")
    if options.help or options.growth or options.only != "python":
        return

    work = Work(options.zones, 1000 if options.quick else 200_000)
    kinds = [SceneSide] if options.no_baseline else [SceneSide, SqliteSide]
    times = {}
    for _ in range(options.runs or (1 if options.quick else 3)):
        run_round(kinds, work, times)
    if not options.json:
        print("\nPython, beside its sqlite3 module")
    for workload in TARGETS:
        medians = [round(statistics.median(times[workload, kind]), 6) for kind in kinds]
        baseline = None if options.no_baseline else medians[1]
        report(workload, len(work.names), medians[0], baseline, options.json)


if __name__ == "__main__":
    main()
