"""How objects that are not built in become ids and values."""

from __future__ import annotations

import enum
import operator
import struct
from collections.abc import Sequence
from typing import Any, Union

from ._bridge import Reference
from ._errors import OutOfRangeError, WrongTypeError

Key = Union[int, str]
pack_id = struct.Struct("Q").pack


class Forest(enum.IntEnum):
    """The two forests, `/` and `~/`. They stand wherever a call takes a parent."""

    SCENE = 1 << 53
    SHELF = SCENE + 1


class Identified:
    """An entity, or a batch's placeholder for one."""

    __slots__ = ()


class EntityId(Identified):
    """All that the modules below `Entity` need of one: its id, and where it came from."""

    __slots__ = ("_source", "id")
    _source: ValueSource
    id: int


class ValueSource:
    """Turns a caller's objects into the ids and values of one file."""

    @property
    def _path(self) -> str:
        raise NotImplementedError

    def _id(self, entity: Any) -> int:
        try:
            id = operator.index(entity)
        except TypeError:
            raise WrongTypeError(f"{entity!r} is not an entity or an id") from None
        if not 0 <= id < 2**63:
            raise OutOfRangeError(f"{id} is not an id")
        return id

    def _plain(self, value: Any) -> Any:
        """Called by the extension for a value whose type it does not know."""
        if isinstance(value, Identified):
            return Reference(self._id(value))
        if isinstance(value, enum.Enum):
            return value.value
        if isinstance(value, (bytearray, memoryview)):
            return bytes(value)
        if hasattr(value, "tolist"):  # NumPy's arrays and scalars, and array.array
            return value.tolist()
        if isinstance(value, (Sequence, set, frozenset)):
            return tuple(value)
        raise WrongTypeError(f"scenedb has no type for a {type(value).__name__}")
