"""Publishes each commit to a scene file on a Redis stream. The file must keep a history.

An entry has a `place`, which names a revision, and either a packed `save` of it or the `changeset`
that leads there from the place `after`. The stream always starts with a save. How far it has got is
kept beside it and changes with it, so the publisher itself remembers nothing.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from typing import Any

import redis

import scenedb


def place_of(commit: scenedb.Commit) -> str:
    """The token tells this revision from one of the same number in a file that was swapped in."""
    return f"{commit.revision}:{commit.token}"


def unpublished(txn: scenedb.Transaction, place: str) -> list[dict[str, Any]] | None:
    """The entries that follow a place, or None if the file no longer knows the way from there."""
    revision = int(place.partition(":")[0])
    commits, history = txn.log(since=revision - 1), txn.history_info()
    if not history:
        sys.exit("the file keeps no history: run `history on` in it")
    if not commits or place_of(commits[0]) != place or history.since > revision:
        return None
    return [
        {
            "place": place_of(commit),
            "after": place_of(before),
            "changeset": bytes(txn.history_entry(commit.revision).changeset),
        }
        for before, commit in zip(commits, commits[1:])
    ]


def publish(txn: scenedb.Transaction, broker: Any, stream: str, save_every: int) -> None:
    """Brings the stream up to a snapshot, all or nothing."""
    with broker.pipeline() as together:
        together.watch(f"{stream}:head")
        place, saved = together.hmget(f"{stream}:head", "place", "saved")
        entries = unpublished(txn, place.decode() if place else "0:0")
        if entries == []:
            return
        head: dict[str, Any] = {"place": place_of(txn.log(since=txn.revision - 1)[0])}
        if entries is None or txn.revision - int(saved) >= save_every:
            entries = [*(entries or ()), {"place": head["place"], "save": txn.to_bytes()}]
            head["saved"] = txn.revision
        # A new save drops what came before the last one, so a copy that lags a little goes on.
        kept = int(together.hget(f"{stream}:head", "since_save") or 0) + len(entries)
        head["since_save"] = 1 if "saved" in head else kept
        together.multi()
        for entry in entries:
            together.xadd(stream, entry)
        if "saved" in head:
            together.xtrim(stream, kept, approximate=False)
        together.hset(f"{stream}:head", mapping=head)
        together.execute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("broker", help="such as redis://HOST:PORT")
    parser.add_argument("stream")
    parser.add_argument("--save-every", type=int, default=1000, metavar="COMMITS")
    arguments = parser.parse_args()

    broker = redis.Redis.from_url(arguments.broker, socket_timeout=30)
    with scenedb.open(arguments.file, read_only=True) as db, db.subscribe() as commits:
        while True:
            try:
                with db.read() as txn:
                    publish(txn, broker, arguments.stream, arguments.save_every)
            except (redis.ConnectionError, redis.TimeoutError, redis.WatchError) as error:
                print(f"trying again: {error}", file=sys.stderr)
                time.sleep(0.5)
                continue
            # It also looks while nothing happens, in case the broker has lost the stream.
            wait = 1
            while commits.poll(wait):
                wait = 0


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
