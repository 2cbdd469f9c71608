"""Changes that are recorded now and committed in the background."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Generator
from typing import Any, Callable, NamedTuple, Protocol

from . import _native
from ._bridge import Handle, T, retry_until
from ._classes import ClassLayout
from ._editor import Editor, destroy_flags
from ._entity import Entity, EntitySource
from ._errors import MisuseError, WaitTimeoutError, make_error
from ._streams import (
    BackgroundWriter,
    Bytes,
    NativeTarget,
    Target,
    background_failure,
    native_target,
)
from ._values import Forest, Identified, Key


class Placeholder(Identified):
    """Stands for an entity or a tag's key in one batch, until that is submitted or cleared."""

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

    def __init__(
        self,
        scene: EntitySource,
        handle: Handle,
        recording: object,
        save: NativeTarget | None = None,
    ) -> None:
        self._save = save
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
        if failure := background_failure(self._save):
            raise failure
        if status:
            error = make_error(status, message)
            error.operation = failed if failed >= 0 else None
            raise error
        return BatchResult(*result)

    def resolve(self, placeholder: Placeholder) -> Entity | None:
        """Waits, and gives the placeholder's entity; None if it was skipped."""
        return self._scene._optional(self.resolve_tag(placeholder))

    def resolve_tag(self, placeholder: Placeholder) -> int | None:
        """Waits, and gives the key that `Batch.add_keyed_tag` stood for; None if it was skipped."""
        number = placeholder._id_in(self._recording)
        self.wait()
        return self._handle.ticket_resolve(number) or None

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

    def _read(self, method: Callable[..., T], *arguments: Any) -> T: ...

    def _submit(
        self,
        batch: Batch,
        save: NativeTarget | None,
        origin: str | None,
        label: str | None,
        expect_revision: int | None,
    ) -> Ticket: ...


class Batch(Editor[Placeholder]):
    """Records changes without writing. They are checked against the file when they are run."""

    def __init__(self, database: BatchTarget, skip_missing: bool) -> None:
        self._database = database
        self._handle = _native.create_batch(bool(skip_missing))
        self._start_recording()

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

    def _read(self, method: Callable[..., T], *arguments: Any) -> T:
        return self._database._read(method, *arguments)

    def _fitted(self, layout: ClassLayout) -> ClassLayout:
        if layout not in self._layouts:
            self._layouts[layout] = super()._fitted(layout)
        return self._layouts[layout]

    def _start_recording(self) -> None:
        self._recording = object()
        self._layouts: dict[ClassLayout, ClassLayout] = {}

    def __len__(self) -> int:
        """How many operations are recorded."""
        return self._handle.batch_count()

    def clear(self) -> None:
        self._handle.batch_clear()
        self._start_recording()

    def keyed(self, key: Key) -> Placeholder:
        """The entity with a key. If the key is new, it is created as an unnamed root."""
        return self._entity(self._handle.find_key(key) or 0)

    def ref(self, key: Key) -> Placeholder:
        """A reference to a key, which neither creates its entity nor keeps it alive. In a value it
        is None if no entity has the key once the batch is done."""
        return self._entity(self._handle.batch_key_ref(key))

    def find(self, path: str, start: Any = Forest.SCENE) -> Placeholder:
        """The entity at a plain path, such as "~/Goblin", or "Arm/Sword" from an instance."""
        return self._entity(self._handle.batch_find(self._id(start), path))

    def instantiate_keyed(self, prefab: Any, key: Key, parent: Any = Forest.SCENE) -> Placeholder:
        """The entity with a key. If the key is new, it goes to a new copy of the prefab."""
        return self._entity(self._handle.instantiate_keyed(self._id(prefab), self._id(parent), key))

    def keep_order(self, entities: Any) -> None:
        """Puts those of the entities that are siblings in the order given."""
        self._handle.keep_order(self._ids(entities))

    def add_keyed_tag(self, entity: Any, tag: str) -> Placeholder:
        """Adds one more instance of a tag, and gives a placeholder for its key."""
        return self._entity(self._handle.tag_add_keyed(self._id(entity), tag))

    def remove_keyed_tag(self, entity: Any, key: int | Placeholder) -> None:
        self._handle.tag_remove_keyed(self._id(entity), self._id(key))

    def set_user_version(self, version: int) -> None:
        self._handle.set_user_version(version)

    def remove_untouched(self, entities: Any, *, keep_unmentioned: bool = False) -> None:
        """Leaves the entities only the components and tags that this batch gives them.

        With `keep_unmentioned`, they also keep those that the batch gives to nobody, which may come
        from a prefab or a mod. A write to no entities counts as a mention.
        """
        self._handle.remove_untouched(self._ids(entities), keep_unmentioned)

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
        save: Target | None = None,
        packed: bool = False,
        seal_key: Bytes | None = None,
        with_history: bool = False,
        origin: str | None = None,
        label: str | None = None,
        expect_revision: int | None = None,
    ) -> Ticket:
        """Queues the changes, and a saved copy after them, and leaves the batch empty.

        The copy is as for `Database.save`. A file object is written on the background thread: keep
        it open until the ticket is done. What it raises comes out of the ticket.

        Raises QueueFullError, and keeps the changes, if too many batches are waiting.
        """
        options = (packed, seal_key, with_history, BackgroundWriter)
        target = None if save is None else native_target(save, *options)
        ticket = self._database._submit(self, target, origin, label, expect_revision)
        self._start_recording()
        return ticket
