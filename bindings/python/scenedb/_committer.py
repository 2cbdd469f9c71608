"""The thread that commits a database's batches, and how it ends without losing one unnoticed."""

from __future__ import annotations

import atexit
import contextlib
import threading
import weakref
from typing import Any

from ._bridge import NO_WAIT, Handle, close_all, retry_until
from ._errors import Error, MisuseError, WaitTimeoutError, warn
from ._streams import NativeTarget, background_failure, on_committer_thread

# Each handle that may hold a file's write lock: write transactions, and sessions after `begin`.
_WRITERS: weakref.WeakKeyDictionary[Handle, str] = weakref.WeakKeyDictionary()
_COMMITTERS: weakref.WeakSet[Committer] = weakref.WeakSet()


def register_writer(handle: Handle, path: str) -> None:
    _WRITERS[handle] = path


class Committer:
    def __init__(self, handle: Handle, path: str, writers: weakref.WeakSet[Handle]) -> None:
        self._handle = handle
        self._path = path
        self._writers = writers
        # The tickets, oldest first. Each keeps alive the file object that its batch writes.
        self._unfinished: dict[Handle, NativeTarget | None] = {}
        self._submitting: list[NativeTarget | None] = []  # so that Ctrl-C cannot drop one
        self._failures: dict[Handle, str] = {}  # that no `wait` has raised
        _COMMITTERS.add(self)

    def submit(self, batch: Handle, save: NativeTarget | None, *options: Any) -> Handle:
        self._collect_failures()
        self._submitting.append(save)
        try:
            ticket = self._handle.submit(batch, save, *options)
        except Error:
            self._submitting.remove(save)
            raise
        self._unfinished[ticket] = save
        self._submitting.remove(save)
        return ticket

    def forget(self, ticket: Handle) -> None:
        """The caller has been told how the ticket's batch went."""
        self._unfinished.pop(ticket, None)
        self._failures.pop(ticket, None)

    def _collect_failures(self) -> None:
        for ticket in list(self._unfinished):
            if not ticket.ticket_is_done():
                break
            status, message, *_ = ticket.ticket_wait(NO_WAIT)
            if status:
                failure = background_failure(self._unfinished.get(ticket))
                self._failures[ticket] = repr(failure) if failure else message
            self._unfinished.pop(ticket, None)

    def flush(self, timeout: float | None = None) -> None:
        retry_until(self._handle.flush, timeout, WaitTimeoutError)

    def close(self) -> None:
        """Rolls back the database's open write, which the batches would wait for in vain, and
        finishes them. Warns of each failure that nobody has been told of."""
        if on_committer_thread():  # the collector ran during a save, and it cannot wait for itself
            threading.Thread(target=self.close).start()
            return
        close_all(self._writers)
        with contextlib.suppress(MisuseError):  # closed already, or this is a forked child
            self.flush()
            self._collect_failures()
        self._handle.close()
        failures, self._failures = self._failures, {}
        for message in failures.values():
            warn(f"a batch submitted to {self._path} failed: {message}")


@atexit.register
def _finish_batches() -> None:
    """The write that is in a batch's way may belong to another Database on the same file."""
    committers = [committer for committer in _COMMITTERS if committer._unfinished]
    paths = {committer._path for committer in committers}
    for reference in _WRITERS.keyrefs():
        writer = reference()
        if writer and _WRITERS[writer] in paths:
            writer.close()
    for committer in list(_COMMITTERS):
        committer.close()
