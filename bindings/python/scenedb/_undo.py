"""Undo and redo."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from ._bridge import Handle
from ._changeset import Policy, Referee
from ._connection import Connection


class UndoStep(NamedTuple):
    """`revision` is that of its first commit, and `bytes` is the memory that it takes."""

    label: str
    revision: int
    bytes: int


class UndoStack:
    """Each commit through its Database is a step, until it or the database is closed.

    Undoing and redoing first wait for submitted batches. If someone else has since changed the same
    thing, they raise ConflictError, unless `conflicts` settles that as in `apply_changeset`.
    """

    def __init__(self, database: Connection, handle: Handle) -> None:
        self._database = database
        self._handle = database._adopt(handle)
        # Ending a stack waits for any undo in progress, which a finalizer inside one could not do.
        database._undo_stacks.add(handle)

    @contextlib.contextmanager
    def step(self, label: str | None = None) -> Iterator[None]:
        """A `with` block whose commits become one step, as those of a drag should."""
        self._database._flush_unless_writing()
        self._handle.begin_step(label)
        try:
            yield
            self._database._flush_unless_writing()
        finally:
            if not self.closed:
                self._handle.end_step()

    def _travel(self, forward: bool, count: int, conflicts: Policy) -> int:
        self._database._flush_unless_writing()
        with Referee(self._database, conflicts) as referee:
            return self._database._retry(lambda _: self._handle.travel(forward, count, referee))

    def undo(self, count: int = 1, *, conflicts: Policy = "refuse") -> int:
        """Takes back the last steps in one new commit, and gives its revision. Raises NotFoundError
        if there are fewer."""
        return self._travel(False, count, conflicts)

    def redo(self, count: int = 1, *, conflicts: Policy = "refuse") -> int:
        """Does undone steps again. Any other commit of the stack's forgets them."""
        return self._travel(True, count, conflicts)

    @property
    def done(self) -> list[UndoStep]:
        """The steps that can be undone, starting with the next."""
        return list(map(UndoStep._make, self._handle.list_steps(False)))

    @property
    def undone(self) -> list[UndoStep]:
        """The steps that can be redone, starting with the next."""
        return list(map(UndoStep._make, self._handle.list_steps(True)))

    def clear(self) -> None:
        """Forgets every step, as after loading another level."""
        self._handle.clear_steps()

    @property
    def closed(self) -> bool:
        return self._handle.is_closed()

    def close(self) -> None:
        self._handle.close()
        self._database._undo_stacks.discard(self._handle)

    def __enter__(self) -> UndoStack:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
