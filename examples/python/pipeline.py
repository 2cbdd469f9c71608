"""A content pipeline's step: plants a forest, moves it with NumPy, and saves it for the game.

It writes forest.scndb into the current folder.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import scenedb


@dataclass
class Tree:
    height: scenedb.f32 = 1.0
    species: str = "pine"


def plant(txn: scenedb.Transaction, count: int) -> None:
    random = np.random.default_rng(1)
    trees = txn.create_many((f"Tree{n}" for n in range(count)), txn.create("Forest"))
    txn.define(Tree)
    txn.set_column("Tree.height", trees, random.uniform(2, 30, count))
    txn.set_column("Transform.position", trees, random.uniform(-100, 100, (count, 3)))
    txn.execute("add [Tree.height > $tall] #landmark", tall=29)


def drop_onto_hills(txn: scenedb.Transaction) -> None:
    ids, positions = txn.column("Transform.position", "/Forest/*")
    positions[:, 1] = 5 * np.sin(positions[:, 0] / 20)
    txn.set_column("Transform.position", ids, positions)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, scenedb.create(Path(folder, "work.scndb")) as db:
        with db.write(label="plant the forest") as txn:
            plant(txn, 1000)
            drop_onto_hills(txn)
            txn.meta["level"] = "Forest"
        for entity, tree in db.query("#landmark", Tree)[:3]:
            print(f"{entity.path} is a {tree.species} of {tree.height:.1f} m")
        db.save("forest.scndb")
    saved = scenedb.peek("forest.scndb")
    print(f"saved {saved.entities} entities for level {saved.meta['level']!r}")


if __name__ == "__main__":
    main()
