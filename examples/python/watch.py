"""Prints how a selector's matches change while other programs write the file."""

import argparse
import contextlib
import itertools

import scenedb


def describe(entity: scenedb.Entity) -> str:
    try:
        return entity.locator
    except scenedb.NotFoundError:  # it has been destroyed
        return f"@{entity.id}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("selector", nargs="?", default="//*")
    parser.add_argument("--updates", type=int, help="stop after this many")
    arguments = parser.parse_args()

    with scenedb.open(arguments.file, read_only=True) as db:
        live = db.watch(arguments.selector, enter_all=True)
        for update in itertools.islice(live, arguments.updates):
            lists = {"entered": update.entered, "left": update.left, "changed": update.changed}
            for what, entities in lists.items():
                for entity in entities:
                    print(update.revision, what, describe(entity), flush=True)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
