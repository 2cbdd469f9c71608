"""Where a save is read from or written to: a path, bytes or a file object."""

from __future__ import annotations

import errno
import io
import os
import re
import threading
from typing import Any, NamedTuple, Protocol, Union

from ._bridge import Path
from ._errors import InputOutputError, WrongTypeError


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


Bytes = Union[bytes, bytearray, memoryview]
Source = Union[Path, Bytes, Readable]
Target = Union[Path, Writable]


def _would_block() -> BlockingIOError:
    return BlockingIOError(errno.EAGAIN, "scenedb needs a file object that blocks")


class Reader:
    """Reads a file object for the extension. It never seeks."""

    def __init__(self, file: Readable) -> None:
        self._file = file
        self._kept: io.BytesIO | None = None

    def rewind(self) -> None:
        """Called before each attempt at a call that may be repeated."""
        self._kept = self._kept or io.BytesIO()
        self._kept.seek(0)

    def __call__(self, capacity: int) -> bytes:
        if self._kept and (again := self._kept.read(capacity)):
            return again
        piece = self._file.read(capacity)
        if piece is None:
            raise _would_block()
        if not isinstance(piece, (bytes, bytearray, memoryview)):
            raise WrongTypeError(f"read() gave a {type(piece).__name__}: open the file as binary")
        if self._kept:
            self._kept.write(piece)
        return bytes(piece)


class Writer:
    """Writes a file object for the extension, however little that takes at a time."""

    def __init__(self, file: Writable) -> None:
        self._file = file

    def __call__(self, data: bytes) -> bool:
        rest: Any = data
        while rest:
            taken = self._file.write(rest)
            if taken is None and isinstance(self._file, io.RawIOBase):
                raise _would_block()
            if taken is None:  # many a program's own class does not count
                break
            if taken <= 0:
                raise InputOutputError("the file object takes no more bytes")
            rest = memoryview(rest)[taken:]
        return True


class BackgroundWriter(Writer):
    """For the committer's thread, which has no caller to raise to."""

    failure: BaseException | None = None

    def __call__(self, data: bytes) -> bool:
        _THREAD.is_writing = True
        try:
            return super().__call__(data)
        except BaseException as failure:
            self.failure = failure
            return False
        finally:
            _THREAD.is_writing = False


_THREAD = threading.local()


def on_committer_thread() -> bool:
    return getattr(_THREAD, "is_writing", False)


class NativeSource(NamedTuple):
    """scn_source."""

    path: bytes | None
    content: bytes | Reader | None = None
    name: str | None = None
    seal_key: bytes | None = None
    allow_unsealed: bool = False
    max_size: int = 0


class NativeTarget(NamedTuple):
    """scn_target."""

    path: bytes | None
    writer: Writer | None
    packed: bool
    seal_key: bytes | None
    with_history: bool


def _key(seal_key: Bytes | None) -> bytes | None:
    if not (seal_key is None or isinstance(seal_key, (bytes, bytearray, memoryview))):
        raise WrongTypeError(f"a seal key is 32 bytes, not a {type(seal_key).__name__}")
    return None if seal_key is None else bytes(seal_key)


def _spells_a_path(data: bytes) -> bool:
    """Every save has a NUL, and every scene as text has a quote or a line break."""
    return b"\0" not in data and (not re.search(rb'^$|["\n]', data) or os.path.lexists(data))


def native_source(
    source: Source,
    seal_key: Bytes | None,
    allow_unsealed: bool,
    max_size: int,
    *,
    takes_bytes_path: bool = True,
) -> NativeSource:
    """`takes_bytes_path` is for the calls of 0.1, where `bytes` could only be a path."""
    options = (_key(seal_key), allow_unsealed, max_size)
    if isinstance(source, (str, os.PathLike)) or (
        takes_bytes_path and isinstance(source, bytes) and _spells_a_path(source)
    ):
        return NativeSource(os.fsencode(source), None, None, *options)
    if isinstance(source, (bytes, bytearray, memoryview)):
        return NativeSource(None, bytes(source), None, *options)
    if not hasattr(source, "read"):
        raise WrongTypeError(f"a source is a path, bytes or a file object, not {source!r}")
    name = getattr(source, "name", None)
    printable = isinstance(name, str) and name.isprintable()
    return NativeSource(None, Reader(source), name if printable else None, *options)


def native_target(
    target: Target,
    packed: bool,
    seal_key: Bytes | None,
    with_history: bool,
    writer: type[Writer] = Writer,
) -> NativeTarget:
    if isinstance(target, (str, bytes, os.PathLike)):
        return NativeTarget(os.fsencode(target), None, packed, _key(seal_key), with_history)
    if not hasattr(target, "write"):
        raise WrongTypeError(f"a save goes to a path or a file object, not {target!r}")
    return NativeTarget(None, writer(target), True, _key(seal_key), with_history)


def background_failure(target: NativeTarget | None) -> BaseException | None:
    return target.writer.failure if target and isinstance(target.writer, BackgroundWriter) else None
