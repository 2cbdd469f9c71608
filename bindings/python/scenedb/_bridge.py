"""Sets up the extension, and has the types and waits that its callers share."""

from __future__ import annotations

import contextlib
import enum
import math
import os
import sys
import time
import weakref
from collections.abc import Iterator, Mapping
from typing import Any, Callable, TypeVar, Union

from . import _errors, _native

T = TypeVar("T")
Handle = _native.Handle
Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Progress = Callable[[int, int], object]
Pairs = tuple[tuple[Any, Any], ...]

# The library's waits cannot be interrupted, so Ctrl-C and close() are noticed between short ones.
SLICE_MS = 100
NO_WAIT = -1
WAIT_FOREVER = 2**31 - 1


class Reference(int):
    """Tells the extension that a number is an entity's id."""


_native.setup(_errors.make_error, _errors.warn, Reference, enum.Enum)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_native.note_fork)


def optional_path(path: Path | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def pairs(parameters: Mapping[str, Any] | None, named: dict[str, Any]) -> Pairs:
    if parameters is None:
        return tuple(named.items())
    if not isinstance(parameters, Mapping):
        raise _errors.WrongTypeError("parameters have names, as in $limit: give a mapping")
    return tuple({**parameters, **named}.items())


def milliseconds(seconds: float | None) -> int:
    if seconds is None or seconds * 1000 >= WAIT_FOREVER:
        return WAIT_FOREVER
    return math.ceil(seconds * 1000) if seconds > 0 else NO_WAIT


def slices(timeout: float | None) -> Iterator[int]:
    """At least one short wait, in milliseconds, and more until the timeout has passed."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    while True:
        yield min(milliseconds(deadline - time.monotonic()), SLICE_MS)
        if time.monotonic() >= deadline:
            return


def retry_until(
    attempt: Callable[[int], T], timeout: float | None, again: type[_errors.Error]
) -> T:
    """Repeats an attempt that waits a little, for as long as it fails with `again`."""
    for wait_ms in slices(timeout):
        try:
            return attempt(wait_ms)
        except again as error:
            reason = error.message.partition(" (waited ")[0]  # that was only the last wait
    raise again(f"{reason} (waited {timeout:g} seconds)")


def close_all(things: weakref.WeakSet[Any]) -> None:
    with contextlib.suppress(KeyError):  # unlike a loop, popping suits a set that others change
        while True:
            things.pop().close()
