"""Changesets, and the conflicts that applying one may meet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Callable, Literal, NamedTuple, Union

from . import _native
from ._entity import Entity, EntitySource
from ._errors import ConflictError, InvalidError, WrongTypeError
from ._files import Difference
from ._streams import Bytes
from ._values import PlainIds


class Changeset:
    """What some commits did, with the old and the new values. It belongs to no database and never
    changes. It is false if it changes nothing. `bytes()` gives what the constructor takes."""

    __slots__ = ("_data", "_is_empty")

    def __init__(self, data: Bytes) -> None:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise WrongTypeError(f"a changeset is made from bytes, not a {type(data).__name__}")
        self._data, self._is_empty = _native.check_changeset(bytes(data), False)

    @classmethod
    def _of(cls, parts: tuple[bytes, bool]) -> Changeset:
        made = cls.__new__(cls)
        made._data, made._is_empty = parts
        return made

    @classmethod
    def combine(cls, changesets: Iterable[Changeset]) -> Changeset:
        """One changeset that does what these do in turn."""
        return cls._of(_native.combine_changesets(*map(bytes_of, changesets)))

    def inverse(self) -> Changeset:
        """The changeset that takes this one back."""
        return self._of(_native.check_changeset(self._data, True))

    def __iter__(self) -> Iterator[Difference]:
        """Each change, down to the leaves of nested values. Entities are ids."""
        return map(Difference._make, _native.list_changeset(self._data, None, PlainIds))

    def __bool__(self) -> bool:
        return not self._is_empty

    def __bytes__(self) -> bytes:
        return self._data

    def __reduce__(self) -> Any:
        return Changeset, (self._data,)

    def __repr__(self) -> str:
        return f"<Changeset of {len(self._data)} bytes>"


def bytes_of(changeset: Changeset) -> bytes:
    if not isinstance(changeset, Changeset):
        raise WrongTypeError(f"this needs a Changeset, not a {type(changeset).__name__}")
    return bytes(changeset)


class Conflict(NamedTuple):
    """`kind` is such as "value" or "cycle", and `change` is the kind of difference that could not
    be made. `base` was expected, `ours` was found, and `theirs` is wanted."""

    kind: str
    change: str
    entity: Entity | None
    locator: str
    subject: str
    field: str
    base: Any
    ours: Any
    theirs: Any
    message: str


Resolution = Literal["refuse", "keep", "replace"]
Policy = Union[Resolution, Callable[[Conflict], Resolution]]
_RESOLUTIONS = ("refuse", "keep", "replace")


def _number(resolution: object) -> int:
    if resolution not in _RESOLUTIONS:
        raise InvalidError(
            f'a conflict is settled by "refuse", "keep" or "replace": {resolution!r}'
        )
    return _RESOLUTIONS.index(resolution)


class Referee:
    """Settles conflicts for the extension. As a `with` block, it gives the refused ones to a
    ConflictError that passes."""

    def __init__(self, scene: EntitySource, policy: Policy) -> None:
        if not callable(policy):
            _number(policy)
        self._entity = scene._entity
        self._policy = policy
        self._refused: list[Conflict] = []
        self.settled: list[Conflict] = []

    def __call__(self, *row: Any) -> int:
        conflict = Conflict(*row)
        number = _number(self._policy(conflict) if callable(self._policy) else self._policy)
        (self.settled if number else self._refused).append(conflict)
        return number

    def __enter__(self) -> Referee:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, ConflictError):
            error.conflicts = self._refused
