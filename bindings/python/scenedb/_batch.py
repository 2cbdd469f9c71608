"""Changes that are recorded now and committed in the background."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Generator
from typing import Any, Callable, NamedTuple, Protocol

from . import _native
from ._bridge import Handle, Path, T, retry_until
from ._editor import Editor, destroy_flags
from ._entity import Entity, EntitySource
from ._errors import MisuseError, WaitTimeoutError, make_error
from ._schema import Layout
from ._values import Identified, Key


class Placeholder(Identified):
    """Stands for an entity in one batch, until that is submitted or cleared."""

    __slots__ = ("_number", "_recording")

    def __init__(self, recording: object, number: int) -> None:
        self._recording = recording
        self._number = number

    def _id_in(self, recording: object) -> int:
        if recording is not self._recording:
            raise MisuseError("the placeholder belongs to another batch, or an earlier submit")
        return self._number


class BatchResult(NamedTuple):
    revision: int
    skipped: int
    destroyed: int


class Ticket:
    """Tells how a batch went. `await ticket` is `wait` for asyncio."""

    def __init__(self, scene: EntitySource, handle: Handle, recording: object) -> None:
        self._scene = scene
        self._handle = handle
        self._recording = recording
        self._on_wait: Callable[[], object] | None = None

    def done(self) -> bool:
        return self._handle.ticket_is_done()

    def wait(self, timeout: float | None = None) -> BatchResult:
        """Raises what the batch failed with, or WaitTimeoutError if it has not finished."""
        status, message, failed, *result = retry_until(
            self._handle.ticket_wait, timeout, WaitTimeoutError
        )
        if self._on_wait:
            self._on_wait()
        if status:
            error = make_error(status, message)
            error.operation = failed if failed >= 0 else None
            raise error
        return BatchResult(*result)

    def resolve(self, placeholder: Placeholder) -> Entity | None:
        """Waits, and gives the placeholder's entity; None if it was skipped."""
        number = placeholder._id_in(self._recording)
        self.wait()
        return self._scene._optional(self._handle.ticket_resolve(number))

    def __await__(self) -> Generator[Any, None, BatchResult]:
        def wait_a_little() -> None:  # so that a cancelled task leaves no thread waiting
            with contextlib.suppress(WaitTimeoutError):
                self._handle.ticket_wait(100)

        while not self.done():
            yield from asyncio.to_thread(wait_a_little).__await__()
        return self.wait()


class BatchTarget(Protocol):
    """What a batch needs of its database."""

    @property
    def _path(self) -> str: ...

    def _column_layout(self, column: type | str) -> tuple[Layout, bool]: ...

    def _submit(
        self,
        batch: Batch,
        save: Path | None,
        origin: str | None,
        label: str | None,
        expect_revision: int | None,
    ) -> Ticket: ...


class Batch(Editor[Placeholder]):
    """Records changes without writing. They are checked against the file when they are run."""

    def __init__(self, database: BatchTarget, skip_missing: bool) -> None:
        self._database = database
        self._handle = _native.create_batch(bool(skip_missing))
        self._recording = object()

    @property
    def database(self) -> Any:
        return self._database

    @property
    def _path(self) -> str:
        return self._database._path

    def _write(self, method: Callable[..., T], *arguments: Any) -> T:
        return method(self._handle, *arguments)

    def _entity(self, id: int) -> Placeholder:
        return Placeholder(self._recording, id)

    def _id(self, entity: Any) -> int:
        if isinstance(entity, Placeholder):
            return entity._id_in(self._recording)
        return super()._id(entity)

    def _column_layout(self, column: type | str) -> tuple[Layout, bool]:
        return self._database._column_layout(column)

    def __len__(self) -> int:
        """How many operations are recorded."""
        return self._handle.batch_count()

    def clear(self) -> None:
        self._handle.batch_clear()
        self._recording = object()

    def keyed(self, key: Key) -> Placeholder:
        """The entity with a key. If the key is new, it is created as an unnamed root."""
        return self._entity(self._handle.find_key(key) or 0)

    def destroy_untouched(
        self,
        selector: str,
        *,
        tree: bool = False,
        with_groups: bool = False,
        unlink: bool = False,
        keep_children: bool = False,
    ) -> None:
        """After all else, destroys the selector's matches that the batch does not name."""
        flags = destroy_flags(tree, with_groups, unlink, keep_children)
        self._handle.destroy_untouched(selector, flags)

    def submit(
        self,
        *,
        save: Path | None = None,
        origin: str | None = None,
        label: str | None = None,
        expect_revision: int | None = None,
    ) -> Ticket:
        """Queues the changes, and a saved copy after them, and leaves the batch empty.

        Raises QueueFullError, and keeps the changes, if too many batches are waiting.
        """
        ticket = self._database._submit(self, save, origin, label, expect_revision)
        self._recording = object()
        return ticket
