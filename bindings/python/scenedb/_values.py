"""How objects that are not built in become ids and values."""

from __future__ import annotations

import dataclasses
import enum
import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any, Union

from ._bridge import Reference
from ._errors import LimitError, OutOfRangeError, WrongTypeError
from ._schema import UnknownMember, is_enumeration

Key = Union[int, str]
pack_id = struct.Struct("Q").pack


class Forest(enum.IntEnum):
    """The two forests, `/` and `~/`. They stand wherever a call takes a parent."""

    SCENE = 1 << 53
    SHELF = SCENE + 1


class PlainIds:
    """In place of a scene, where entities are to stay ids."""

    _entity = int


class Identified:
    """An entity, or a batch's placeholder for one."""

    __slots__ = ()


class EntityId(Identified):
    """All that the modules below `Entity` need of one: its id, and where it came from."""

    __slots__ = ("_source", "id")
    _source: ValueSource
    id: int


def as_mapping(value: Any) -> Any:
    """The fields of a dataclass's instance; any other value as it is."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


def holds_enum(value: Any, depth: int = 0) -> bool:
    """Whether it is an Enum's member, or has one in its lists."""
    if not isinstance(value, (list, tuple)):
        return isinstance(value, enum.Enum)
    if depth > 100:
        raise LimitError("a value nests deeper than 100")
    nested = (list, tuple, enum.Enum)
    if not any(issubclass(kind, nested) for kind in set(map(type, value))):
        return False
    return any(holds_enum(item, depth + 1) for item in value)


def by_name(value: Any) -> Any:
    """With each Enum's member, also in lists, as its name. A Flag is its value."""
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value, enum.Flag) else value.name
    return tuple(map(by_name, value)) if holds_enum(value) else value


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

    def _plain(self, value: Any, in_map: bool) -> Any:
        """Called by the extension for a value whose type it does not know."""
        if isinstance(value, Identified):
            return Reference(self._id(value))
        if isinstance(value, enum.Enum):
            return by_name(value) if in_map or is_enumeration(type(value)) else value.value
        if isinstance(value, UnknownMember):
            if value.by_name:
                raise WrongTypeError(
                    f"a member that {value.enum.__name__} lacks can only be written in a component"
                )
            return value.value
        if isinstance(fields := as_mapping(value), Mapping):
            return dict(fields)
        if isinstance(value, (bytearray, memoryview)):
            return bytes(value)
        if hasattr(value, "tolist"):  # NumPy's arrays and scalars, and array.array
            return value.tolist()
        if isinstance(value, (Sequence, set, frozenset)):
            return tuple(value)
        raise WrongTypeError(f"scenedb has no type for a {type(value).__name__}")
