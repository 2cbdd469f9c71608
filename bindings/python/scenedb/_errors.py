"""An exception class for each status of the C API."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Any, ClassVar

_BY_STATUS: dict[int, type[Error]] = {}


class Error(Exception):
    """The base of scenedb's exceptions.

    For a fault in a statement, `text[offset : offset + length]` is the part at fault, and `line`
    and `column` count from 1. For a failed batch, `operation` is the index of the one that failed.
    """

    status: ClassVar[int] = -1
    text: str | None = None
    offset: int | None = None
    length = 0
    operation: int | None = None

    def __init_subclass__(cls, status: int | None = None) -> None:
        if status is not None:
            cls.status = status
            _BY_STATUS[status] = cls

    @property
    def message(self) -> str:
        return str(self.args[0]) if self.args else ""

    @property
    def line(self) -> int | None:
        if self.text is None or self.offset is None:
            return None
        return self.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int | None:
        if self.text is None or self.offset is None:
            return None
        return self.offset - self.text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        place = f" (line {self.line}, column {self.column})" if self.line else ""
        return self.message + place

    def _locate(self, text: str, start: int = 0) -> None:
        """Turns the library's count of bytes from `start` into one of characters."""
        if self.offset is None or self.text is not None:
            return
        encoded, first = text.encode(), start + self.offset
        self.text = text
        self.offset = len(encoded[:first].decode(errors="ignore"))
        self.length = len(encoded[first : first + self.length].decode(errors="ignore"))


class NotFoundError(Error, KeyError, status=2):
    """Not found."""


class ExistsError(Error, status=3):
    """Already exists."""


class InvalidError(Error, ValueError, status=4):
    """A value is not allowed here."""


class MisuseError(Error, status=5):
    """The API was used against its rules."""


class QuerySyntaxError(Error, status=6):
    """A statement or selector is malformed."""


class WrongTypeError(Error, TypeError, status=7):
    """Types do not convert."""


class OutOfRangeError(Error, ValueError, status=8):
    """A value does not fit."""


class LimitError(Error, status=9):
    """A limit was passed."""


class CycleError(Error, status=10):
    """An entity would become its own ancestor."""


class SplitsGroupError(Error, status=11):
    """Part of a linked group would be destroyed."""


class OrphansChildError(Error, status=12):
    """A child would outlive its parent."""


class AmbiguousError(Error, status=13):
    """Several entities match where one is needed."""


class BusyError(Error, status=14):
    """Another user holds the file."""


class ConflictError(Error, status=15):
    """Something was committed since the expected revision, or a changeset met `conflicts`."""

    conflicts: Sequence[Any] = ()
    """Each Conflict that was refused."""


class ReadOnlyError(Error, status=16):
    """The database or transaction is read-only."""


class CancelledError(Error, status=17):
    """Cancelled."""


class WaitTimeoutError(Error, TimeoutError, status=18):
    """The wait timed out."""


class QueueFullError(Error, status=19):
    """The commit queue is full."""


class NoMemoryError(Error, MemoryError, status=20):
    """Out of memory."""


class InputOutputError(Error, OSError, status=21):
    """The operating system reported an error."""


class DiskFullError(Error, OSError, status=22):
    """The disk is full."""


class FileFullError(Error, status=23):
    """The file has reached its size limit."""


class NoFileError(Error, FileNotFoundError, status=24):
    """No such file."""


class NotADatabaseError(Error, status=25):
    """Not a scene database."""


class DamagedError(Error, status=26):
    """The file is damaged."""


class NewerFormatError(Error, status=27):
    """The file needs a newer scenedb."""


class FileMovedError(Error, status=28):
    """The open file or its lock file was replaced or deleted."""


class BadInputError(Error, ValueError, status=29):
    """A file to import is malformed."""


class UnsupportedError(Error, status=30):
    """This build or release leaves that out."""


class KeyNeededError(Error, status=31):
    """The save is sealed, and no key was given."""


class WrongKeyError(Error, status=32):
    """The save was sealed with another key."""


class NotSealedError(Error, status=33):
    """A key was given, but the file is not sealed."""


class SceneWarning(UserWarning):
    """Something that the library went on from, such as a repair during an import."""


def make_error(status: int, message: str, offset: int = -1, length: int = 0) -> Error:
    error = _BY_STATUS.get(status, Error)(message)
    if offset >= 0:
        error.offset, error.length = offset, length
    return error


def warn(message: str) -> None:
    """Blames the first caller outside this package."""
    package, level = os.path.dirname(__file__), 1
    frame: FrameType | None = sys._getframe()
    while frame and os.path.dirname(frame.f_code.co_filename) == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SceneWarning, stacklevel=level)
