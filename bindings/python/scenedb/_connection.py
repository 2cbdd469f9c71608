"""An open file and its transactions."""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import os
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Callable, NamedTuple

from . import _native
from ._batch import Batch, Ticket
from ._bridge import (
    SLICE_MS,
    Handle,
    Pairs,
    Path,
    Progress,
    T,
    close_all,
    milliseconds,
    optional_path,
    pairs,
    retry_until,
)
from ._changeset import Changeset
from ._classes import ClassLayout, class_layout
from ._committer import Committer, register_writer
from ._editor import NO_CONTEXT
from ._errors import (
    BusyError,
    Error,
    InvalidError,
    MisuseError,
    WrongTypeError,
)
from ._rows import Result
from ._scene import Scene
from ._streams import (
    Bytes,
    NativeSource,
    NativeTarget,
    Reader,
    Source,
    Target,
    native_source,
    native_target,
)

_MEMORY_NUMBERS = itertools.count(1)


class Transaction(Scene):
    """A snapshot, or the file's one writer. `with` commits it, or rolls it back on an exception."""

    def __init__(self, database: Connection, handle: Handle, *, writes: bool = False) -> None:
        self._database = database
        self._handle = handle
        self._finish: Callable[[Handle], int] | None = Handle.commit if writes else None
        self._ended = False
        self._layouts: dict[ClassLayout, ClassLayout] = {}
        self.committed_revision: int | None = None
        """The newest revision after the commit: a new one if anything changed."""

    @property
    def database(self) -> Any:
        return self._database

    @property
    def _path(self) -> str:
        return self._database._path

    def _world(self) -> Handle:
        return self._database._world()

    @property
    def closed(self) -> bool:
        return self._handle.is_closed()

    def _read(self, method: Callable[..., T], *arguments: Any) -> T:
        return method(self._handle, *arguments)

    _write = _read

    def _fitted(self, layout: ClassLayout) -> ClassLayout:
        """Remembered, since the schema that the library lends lasts until the next write."""
        if layout in self._layouts:
            return self._layouts[layout]
        stored = self._stored_kinds(layout)
        if stored:
            self._layouts[layout] = layout.fitted(stored)
        return self._layouts.get(layout, layout)

    def _run(self, text: bytes, start: int, parameters: Pairs) -> tuple[int, _native.Table] | None:
        self._layouts.clear()
        return self._handle.execute(text, start, parameters, self)

    def _atomic(self) -> contextlib.AbstractContextManager[None]:
        return self._savepoint()

    def _successor(self) -> Scene:
        return self._database if self._handle.is_closed() else self

    def savepoint(self) -> contextlib.AbstractContextManager[None]:
        """A `with` block whose changes an exception undoes. The transaction goes on."""
        return self._savepoint()

    def apply(self, batch: Batch) -> Ticket:
        """Runs a batch now, all or nothing. The batch is left as it is."""
        ticket = Ticket(self, self._handle.apply(batch._handle), batch._recording)
        ticket.wait()
        return ticket

    def changeset(self) -> Changeset:
        """What this write transaction has changed so far."""
        return Changeset._of(self._handle.changeset())

    def save(
        self,
        path: Target,
        *,
        packed: bool = False,
        seal_key: Bytes | None = None,
        with_history: bool = False,
    ) -> None:
        """Like `Database.save`, for the revision that a read transaction sees."""
        self._handle.save_snapshot(native_target(path, packed, seal_key, with_history))

    def to_bytes(self, *, seal_key: Bytes | None = None) -> bytes:
        """A packed save of the revision that a read transaction sees."""
        self.save(file := io.BytesIO(), seal_key=seal_key)
        return file.getvalue()

    def commit(self) -> int:
        """Makes the changes durable, ends the transaction and gives the newest revision."""
        try:
            revision = self._finish(self._handle) if self._finish else self.revision
        finally:
            self._ended = self._ended or self.closed
        self.rollback()
        self.committed_revision = revision
        return revision

    def rollback(self) -> None:
        """Ends the transaction and drops its changes. Nothing happens if it has ended."""
        self._ended = True
        self._handle.close()

    def __enter__(self) -> Transaction:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        try:
            if kind is None and self._finish and not self._ended:
                self.commit()
        finally:
            self.rollback()


Migration = Callable[[Transaction], object]


class _PerThread(threading.local):
    writer: Callable[[], Handle | None] | None = None
    session: Handle | None = None
    mirror: Handle | None = None


def _migrate(database: weakref.ref[Connection], step: Migration, handle: Handle) -> None:
    owner = database()
    assert owner
    step(Transaction(owner, handle))


class InMemory(NamedTuple):
    """In place of a path: the database has no file, and may start as a copy of a save."""

    source: NativeSource | None


class Connection(Scene):
    """The part of a Database that batches, followers and runtimes are built on: the open file,
    its transactions and its saves."""

    def __init__(
        self,
        path: Path | InMemory,
        *,
        create: bool = False,
        exclusive: bool = False,
        read_only: bool = False,
        trusted: bool = False,
        relaxed: bool = False,
        unsynced: bool = False,
        timeout: float | None = 5.0,
        max_file_size: int = 0,
        migrations: Iterable[Migration] | None = None,
        components: Iterable[type] = (),
        refuse_newer: bool = False,
        origin: str | None = None,
        mirror_path: Path | None = None,
        queue_limit: int = 8,
    ) -> None:
        if isinstance(path, InMemory):
            source, self.path = path.source, ""
        else:
            source, self.path = NativeSource(os.fsencode(path)), os.path.realpath(os.fsdecode(path))
        self._identity = self.path or f"memory database {next(_MEMORY_NUMBERS)}"
        self._timeout = timeout
        self._origin = origin
        self._mirror_path = optional_path(mirror_path)
        self._queue_limit = queue_limit
        self._thread = _PerThread()
        self._opened: weakref.WeakSet[Handle] = weakref.WeakSet()
        self._writers: weakref.WeakSet[Handle] = weakref.WeakSet()
        self._followers: weakref.WeakSet[Any] = weakref.WeakSet()
        self._undo_stacks: set[Handle] = set()
        self._batches: Committer | None = None
        self._world_cache: Handle | None = None
        self._creating = threading.Lock()
        # The library keeps these without a reference, and runs them again at a restore.
        self._migrations = tuple(
            functools.partial(_migrate, weakref.ref(self), step) for step in migrations or ()
        )
        # A writer's wait is a series of short ones; see `retry_until`.
        own_wait = min(milliseconds(timeout), SLICE_MS)
        way = (not self.path, exclusive, create and not (exclusive or read_only))
        flags = (read_only, trusted, relaxed, unsynced, refuse_newer)
        steps = None if migrations is None else self._migrations
        layouts = tuple(class_layout(component).handle for component in components)
        options = (*way, *flags, own_wait, max_file_size, steps, layouts)
        self._opened_file: Handle | None = None
        if self.path:
            self._opened_file = self._retry(lambda _: _native.open_database(source, *options))
        else:
            self._opened_file = _native.open_database(source, *options)
        self.read_only = self._handle.is_read_only()

    @property
    def _handle(self) -> Handle:
        if self._opened_file is None:
            raise MisuseError("the database is not open yet: use the migration's transaction")
        return self._opened_file

    @property
    def _path(self) -> str:
        return self._identity

    def __repr__(self) -> str:
        return f"<Database {self.path!r}>" if self.path else "<Database in memory>"

    def __reduce__(self) -> Any:
        raise TypeError("a scenedb database cannot be pickled: send the path, and open it there")

    def _retry(self, attempt: Callable[[int], T]) -> T:
        return retry_until(attempt, self._timeout, BusyError)

    def _adopt(self, handle: Handle) -> Handle:
        self._opened.add(handle)
        return handle

    def _adopt_writer(self, handle: Handle) -> Handle:
        self._writers.add(handle)
        register_writer(handle, self._path)
        return handle

    @property
    def closed(self) -> bool:
        return self._handle.is_closed()

    def close(self) -> None:
        """Rolls back open transactions, ends subscriptions, and waits for submitted batches."""
        self._handle.close()
        close_all(self._followers)
        close_all(self._writers)
        close_all(self._opened)
        if self._batches:
            self._batches.close()

    # Transactions

    def read(self) -> Transaction:
        """Begins a snapshot of the newest revision. Never waits."""
        return Transaction(self, self._adopt(self._handle.begin_read()))

    def write(
        self,
        *,
        timeout: float | None = None,
        origin: str | None = None,
        label: str | None = None,
        expect_revision: int | None = None,
    ) -> Transaction:
        """Begins the file's one write transaction, which stays on this thread.

        Raises BusyError if another writer outlasts the timeout, by default the database's, and
        ConflictError if the newest revision is not the expected one.
        """
        origin = self._origin if origin is None else origin
        begin = functools.partial(self._handle.begin_write, expect_revision, origin, label)
        handle = retry_until(begin, self._timeout if timeout is None else timeout, BusyError)
        self._adopt_writer(handle)
        self._thread.writer = weakref.ref(handle)
        return Transaction(self, handle, writes=True)

    def _writer(self) -> Handle | None:
        handle = self._thread.writer() if self._thread.writer else None
        return handle if handle and not handle.is_closed() else None

    def _current(self) -> Handle | None:
        """This thread's transaction, from `write` or from the statement `begin`."""
        session = self._thread.session
        return self._writer() or (session if session and session.in_transaction() else None)

    def _read(self, method: Callable[..., T], *arguments: Any) -> T:
        if current := self._current():
            return method(current, *arguments)
        snapshot = self._handle.begin_read()
        try:
            return method(snapshot, *arguments)
        finally:
            snapshot.close()

    def _write(self, method: Callable[..., T], *arguments: Any) -> T:
        with self._writing():
            return self._read(method, *arguments)

    def _reading(self) -> contextlib.AbstractContextManager[Scene]:
        return super()._reading() if self._current() else self.read()

    def _writing(self) -> contextlib.AbstractContextManager[Any]:
        if self._current():
            return NO_CONTEXT
        return self.write()

    def _atomic(self) -> contextlib.AbstractContextManager[Any]:
        if self._current():
            return self._savepoint()
        return self.write()

    # Statements and SQL

    def _run(self, text: bytes, start: int, parameters: Pairs) -> tuple[int, _native.Table] | None:
        if writer := self._writer():
            return writer.execute(text, start, parameters, self)
        if not self._thread.session:
            opened = self._handle.open_session(self._origin, self._mirror_path)
            self._thread.session = self._adopt_writer(opened)
        session = self._thread.session
        try:
            return session.execute(text, start, parameters, self)
        except BusyError:
            if self._timeout is not None and self._timeout <= SLICE_MS / 1000:
                raise
        return self._retry(lambda _: session.execute(text, start, parameters, self))

    def execute(
        self, statements: str, parameters: Mapping[str, Any] | None = None, /, **named: Any
    ) -> Result:
        """Runs statements, with values for their $parameters, and gives the rows of the last.

        Each is all or nothing. The first that fails raises, and those before it stay done, except
        that a transaction which this text began is rolled back.
        """
        inside = self._current()
        try:
            return super().execute(statements, parameters, **named)
        except BaseException:
            if not inside and not self.closed and self._current():
                self._run(b"rollback", 0, ())
            raise

    def _mirror(self) -> Handle:
        if self._writer() or (self._current() and not self.read_only):
            raise InvalidError("SQL sees only what is committed: end the write transaction first")
        if not self._thread.mirror:
            self._thread.mirror = self._adopt(self._handle.open_mirror(self._mirror_path))
        return self._thread.mirror

    def sql(
        self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = (), /, **named: Any
    ) -> Result:
        """Runs one SQL statement that only reads. A sequence binds each ?, a mapping each :name."""
        if isinstance(parameters, (str, bytes)):
            raise WrongTypeError("SQL parameters are a sequence of values, or a mapping")
        if isinstance(parameters, Mapping):
            bound = pairs(parameters, named)
        else:
            bound = tuple((None, value) for value in parameters) + pairs(None, named)
        try:
            return self._result(self._mirror().sql(query, bound, self))
        except Error as error:
            error._locate(query)
            raise

    def export_sqlite(self, path: Path) -> int:
        """Writes the tables that `sql` sees as a SQLite file, and gives their revision."""
        return self._mirror().mirror_copy(os.fsencode(path))

    # Saves

    def save(
        self,
        path: Target,
        *,
        packed: bool = False,
        seal_key: Bytes | None = None,
        with_history: bool = False,
        progress: Progress | None = None,
    ) -> int:
        """Writes a compact copy of the newest revision, and gives that revision.

        A path is replaced whole or not at all. `packed` compresses the copy, and a `seal_key` of
        32 bytes also encrypts it. A file object always gets a packed save. The stored history stays
        out, unless `with_history`.
        """
        return self._handle.save(native_target(path, packed, seal_key, with_history), progress)

    def to_bytes(self, *, seal_key: Bytes | None = None, progress: Progress | None = None) -> bytes:
        """A packed save of the newest revision."""
        self.save(file := io.BytesIO(), seal_key=seal_key, progress=progress)
        return file.getvalue()

    def restore(
        self,
        path: Source,
        *,
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
        progress: Progress | None = None,
    ) -> int:
        """Waits for submitted batches, makes the database equal to a save in one commit, and gives
        the new revision. The save is a path, bytes or a file object.

        `seal_key` opens a sealed save. With it, one that is not sealed is refused, unless
        `allow_unsealed`. One that unpacks to more than `max_size`, by default 2 GiB, is refused.
        """
        source = native_source(path, seal_key, allow_unsealed, max_size)
        self._flush_unless_writing()

        def attempt(_: int) -> int:
            if isinstance(source.content, Reader):
                source.content.rewind()
            return self._handle.restore(source, progress)

        return self._retry(attempt)

    def compact(self, *, progress: Progress | None = None) -> None:
        """Waits for submitted batches, and shrinks the file to the size of a saved copy. Raises
        BusyError if another process keeps it open, or this one keeps a transaction open."""
        self._flush_unless_writing()
        self._retry(lambda _: self._handle.compact(progress))

    def check(self, *, progress: Progress | None = None) -> None:
        """Verifies every page, checksum and rule of the model. Raises DamagedError."""
        self._handle.check(progress)

    def flush(self, timeout: float | None = None) -> None:
        """Waits until the batches submitted so far have finished."""
        if self._batches:
            self._batches.flush(timeout)

    def _flush_unless_writing(self) -> None:
        if not self._current():
            self.flush()

    def _committer(self) -> Committer:
        with self._creating:
            if not self._batches:
                opened = self._handle.open_committer(self._queue_limit, milliseconds(self._timeout))
                self._batches = Committer(opened, self._path, self._writers)
                weakref.finalize(self, self._batches.close).atexit = False
            return self._batches

    def _submit(
        self,
        batch: Batch,
        save: NativeTarget | None,
        origin: str | None,
        label: str | None,
        expect_revision: int | None,
    ) -> Ticket:
        origin = self._origin if origin is None else origin
        committer = self._committer()
        handle = committer.submit(batch._handle, save, origin, label, expect_revision)
        ticket = Ticket(self, handle, batch._recording, save)
        ticket._on_wait = functools.partial(committer.forget, handle)
        return ticket

    def _world(self) -> Handle:
        if not self._world_cache:
            self._world_cache = self._adopt(_native.create_world())
        return self._world_cache
