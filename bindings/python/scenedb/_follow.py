"""Following what any thread or process commits."""

from __future__ import annotations

import asyncio
import contextlib
import os
import sys
from typing import Any, Callable, Generic, NamedTuple, TypeVar

from ._bridge import NO_WAIT, Handle, T, slices
from ._connection import Connection, Transaction
from ._entity import Entity
from ._errors import MisuseError
from ._log import Commit, make_commit

WINDOWS_POLL_SECONDS = 0.01
F = TypeVar("F", bound="Follower[Any]")


class LiveUpdate(NamedTuple):
    """How a selector's matches differ from those at the last step. Those that left may be dead."""

    revision: int
    entered: list[Entity]
    left: list[Entity]
    changed: list[Entity]
    reset: bool


class Follower(Generic[T]):
    """Works with `for`, `async for` and `poll`. Closing it, or its database, ends the loops."""

    def __init__(self, database: Connection, handle: Handle) -> None:
        self._database = database
        self._handle = handle
        self._wakeups: set[Callable[[], object]] = set()
        database._followers.add(self)

    def _step(self, wait_ms: int) -> T | None:
        raise NotImplementedError

    def poll(self, timeout: float | None = 0) -> T | None:
        """The next item, or None if none comes within `timeout` seconds. None waits for ever."""
        for wait_ms in slices(timeout):
            if (item := self._step(wait_ms)) is not None:
                return item
        return None

    def fileno(self) -> int:
        """For `select`: it is readable while something may be waiting for `poll`. On Windows it is
        an event's handle, which `select` does not take."""
        return self._handle.descriptor()

    @property
    def closed(self) -> bool:
        return self._handle.is_closed()

    def close(self) -> None:
        self._handle.close()
        for wake in self._wakeups.copy():
            with contextlib.suppress(RuntimeError):  # its loop is closed
                wake()

    def __enter__(self: F) -> F:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self: F) -> F:
        return self

    def __next__(self) -> T:
        try:
            while (item := self.poll(None)) is None:
                pass
        except MisuseError:
            if self.closed:
                raise StopIteration from None
            raise
        return item

    def __aiter__(self: F) -> F:
        return self

    async def __anext__(self) -> T:
        try:
            while (item := self._step(NO_WAIT)) is None:
                await self._readable()
        except MisuseError:
            if self.closed:
                raise StopAsyncIteration from None
            raise
        return item

    async def _readable(self) -> None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            loop.call_soon_threadsafe(ready.set)

        # The loop gets a descriptor of its own, so closing cannot pull one from under it.
        with contextlib.ExitStack() as stack:
            self._wakeups.add(wake)
            stack.callback(self._wakeups.discard, wake)
            if sys.platform == "win32":  # whose loops wait for no event's handle
                stack.callback(loop.call_later(WINDOWS_POLL_SECONDS, ready.set).cancel)
            else:
                descriptor = os.dup(self.fileno())
                stack.callback(os.close, descriptor)
                loop.add_reader(descriptor, ready.set)
                stack.callback(loop.remove_reader, descriptor)
            await ready.wait()


class Subscription(Follower[Commit]):
    """Each commit, whole and in order."""

    def _step(self, wait_ms: int) -> Commit | None:
        parts = self._handle.next_commit(wait_ms)
        return make_commit(parts) if parts else None


class LiveQuery(Follower[LiveUpdate]):
    """The net difference in a selector's matches, whenever there is one."""

    def _step(self, wait_ms: int) -> LiveUpdate | None:
        while self._handle.live_wait(wait_ms):
            with self._database.read() as txn:
                update = self.step(txn)
            if update.entered or update.left or update.changed or update.reset:
                return update
            wait_ms = NO_WAIT
        return None

    def step(self, txn: Transaction) -> LiveUpdate:
        """Moves to a read transaction's snapshot, so that the update and what it reads agree."""
        revision, entered, left, changed, reset = txn._read(Handle.live_step, self._handle)
        entities = txn._entities
        return LiveUpdate(revision, entities(entered), entities(left), entities(changed), reset)

    @property
    def matches(self) -> list[Entity]:
        """The matches at the last step, by id."""
        return self._database._entities(self._handle.live_matches())
