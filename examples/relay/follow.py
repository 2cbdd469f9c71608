"""Keeps a copy of a scene up to date from the Redis stream that publish.py fills.

Each changeset becomes one commit, whose label says which entry it came from. So the copy and its
place in the stream cannot disagree, wherever this program is killed.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from typing import Any

import redis

import scenedb

ORIGIN = "relay"
START = ("0", "")


def last_applied(db: scenedb.Database) -> tuple[str, str]:
    """The entry and its place. Unless the last commit was a changeset's, it starts from a save."""
    for commit in db.log(since=db.revision - 1):
        if commit.origin == ORIGIN and commit.label:
            entry_id, place = commit.label.split()
            return entry_id, place
    return START


def follow(db: scenedb.Database, broker: Any, stream: str) -> None:
    """Raises ConflictError once somebody else has written to the copy."""
    revision = db.revision
    entry_id, place = last_applied(db)
    while True:
        for _, entries in broker.xread({stream: entry_id}, count=64, block=5000):
            for new_id, entry in entries:
                entry_id, new_place = new_id.decode(), entry[b"place"].decode()
                if b"save" in entry and new_place != place:
                    revision = db.restore(bytearray(entry[b"save"]))
                elif entry.get(b"after") == place.encode():
                    label = f"{entry_id} {new_place}"
                    with db.write(origin=ORIGIN, label=label, expect_revision=revision) as txn:
                        txn.apply_changeset(scenedb.Changeset(entry[b"changeset"]))
                        revision = txn.commit()
                else:
                    continue  # it has that one already
                place = new_place


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copy", help="a file that others only read; what it holds is replaced")
    parser.add_argument("broker", help="such as redis://HOST:PORT")
    parser.add_argument("stream")
    arguments = parser.parse_args()

    broker = redis.Redis.from_url(arguments.broker, socket_timeout=30)
    with scenedb.open(arguments.copy, create=True, timeout=None) as db:
        while True:
            try:
                follow(db, broker, arguments.stream)
            except (redis.ConnectionError, redis.TimeoutError, scenedb.ConflictError) as error:
                print(f"trying again: {error}", file=sys.stderr)
                time.sleep(0.5)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
