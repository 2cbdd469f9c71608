"""Opening, creating and looking into files."""

from __future__ import annotations

import contextlib
import datetime
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._batch import Batch
from ._bridge import Path, pairs
from ._connection import Connection, InMemory
from ._errors import Error
from ._follow import LiveQuery, Subscription
from ._log import from_epoch
from ._runtime import Runtime
from ._streams import Bytes, Source, native_source
from ._undo import UndoStack
from ._values import PlainIds


class Database(Connection):
    """An open file, for any number of threads. `scenedb.open` is this class.

    `create` makes the file if it is missing, and `exclusive` insists that it is.

    Each call is a transaction of its own, unless the thread has a write transaction open on this
    database: then it is part of that one.
    """

    @property
    def database(self) -> Database:
        return self

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def batch(self, *, skip_missing: bool = False) -> Batch:
        """An empty batch. With `skip_missing`, it passes over entities that no longer exist."""
        return Batch(self, skip_missing)

    def subscribe(
        self, *, since: int | None = None, token: int = 0, skip_origin: str | None = None
    ) -> Subscription:
        """Follows the commits after revision `since`, or from now on. Give that commit's `token`
        to get a reset if the file has been swapped."""
        opened = self._handle.subscribe(since is not None, since or 0, token, skip_origin)
        return Subscription(self, opened)

    def watch(
        self,
        selector: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        enter_all: bool = False,
        since: int | None = None,
        skip_origin: str | None = None,
    ) -> LiveQuery:
        """Follows a selector. The first update can list every match as entered, or those touched
        after revision `since` as changed."""
        options = (enter_all, since is not None, since or 0, skip_origin)
        try:
            opened = self._handle.watch(selector, pairs(parameters, {}), self, *options)
        except Error as error:
            error._locate(selector)
            raise
        return LiveQuery(self, opened)

    def undo_stack(
        self, *, origin: str | None = None, max_bytes: int = 0, resume: bool = False
    ) -> UndoStack:
        """Starts to record the commits through this object: those with an origin, by default the
        database's, or else all. The oldest steps go when all take more than `max_bytes`, by default
        64 MiB. `resume` goes on from that origin's steps in the stored history."""
        origin = self._origin if origin is None else origin
        return UndoStack(self, self._handle.open_undo_stack(origin, max_bytes, resume))

    def runtime(self) -> Runtime:
        """A new set of hooks."""
        return Runtime(self)


open = Database


def create(path: Path, **options: Any) -> Database:
    """Makes an empty database. Raises ExistsError if there is a file at `path`."""
    return Database(path, exclusive=True, **options)


def create_in_memory(**options: Any) -> Database:
    """Makes an empty database that has no file. It is gone when it closes, unless you save it."""
    return Database(InMemory(None), **options)


def open_from(
    source: Source,
    *,
    seal_key: Bytes | None = None,
    allow_unsealed: bool = False,
    max_size: int = 0,
    **options: Any,
) -> Database:
    """Makes a database in memory that starts as a copy of a save, read as `Database.restore` does.
    Migrations run. Changes never go back to the source."""
    start = native_source(source, seal_key, allow_unsealed, max_size, takes_bytes_path=False)
    return Database(InMemory(start), **options)


class Peek(NamedTuple):
    """Entities in `meta` are ids. `time` is None for a file that was never written."""

    revision: int
    time: datetime.datetime | None
    user_version: int
    entities: int
    file_size: int
    meta: dict[str, Any]


def peek(
    path: Source, *, seal_key: Bytes | None = None, allow_unsealed: bool = False, max_size: int = 0
) -> Peek:
    """Looks into a save for a load screen, at a cost that does not depend on its scene. It is read
    as `Database.restore` does."""
    source = native_source(path, seal_key, allow_unsealed, max_size)
    txn, revision, time_ms, user_version, entities, file_size = _native.peek(source)
    with contextlib.closing(txn):
        meta = dict(txn.meta_list(PlainIds))
    time = from_epoch(time_ms) if time_ms else None
    return Peek(revision, time, user_version, entities, file_size, meta)
