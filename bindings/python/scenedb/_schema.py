"""What a program says about its types: the names of field types, and marks for annotations."""

from __future__ import annotations

import dataclasses
import enum
import weakref
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Callable, NamedTuple, TypeVar

from ._errors import InvalidError, WrongTypeError

C = TypeVar("C", bound=type)


class Kind(enum.IntEnum):
    """scn_type."""

    bool = 1
    i8 = 2
    i16 = 3
    i32 = 4
    i64 = 5
    u8 = 6
    u16 = 7
    u32 = 8
    u64 = 9
    f32 = 10
    f64 = 11
    vec2 = 12
    vec3 = 13
    vec4 = 14
    quat = 15
    mat4 = 16
    string = 17
    bytes = 18
    entity = 19
    array = 32
    map = 33
    optional = 34
    struct = 35
    enum = 36
    chars = 37
    any = 38


i8 = Annotated[int, Kind.i8]
i16 = Annotated[int, Kind.i16]
i32 = Annotated[int, Kind.i32]
i64 = Annotated[int, Kind.i64]
u8 = Annotated[int, Kind.u8]
u16 = Annotated[int, Kind.u16]
u32 = Annotated[int, Kind.u32]
u64 = Annotated[int, Kind.u64]
f32 = Annotated[float, Kind.f32]
f64 = Annotated[float, Kind.f64]
vec2 = Annotated[tuple[float, float], Kind.vec2]
vec3 = Annotated[tuple[float, float, float], Kind.vec3]
vec4 = Annotated[tuple[float, float, float, float], Kind.vec4]
quat = Annotated[tuple[float, float, float, float], Kind.quat]
mat4 = Annotated[tuple[float, ...], Kind.mat4]


@dataclasses.dataclass(frozen=True)
class Length:
    """Makes a list a fixed array: `Annotated[list[f32], Length(8)]`."""

    count: int


@dataclasses.dataclass(frozen=True)
class Formerly:
    """A name that the field had in older files: `Annotated[i32, Formerly("health")]`."""

    name: str


@dataclasses.dataclass(frozen=True)
class Chars:
    """Makes text a C array of chars: `Annotated[str, Chars(16)]` holds up to 15 bytes of UTF-8."""

    count: int


@dataclasses.dataclass(frozen=True)
class UnknownMember:
    """Stands for a stored member that this build's Enum lacks.

    Writing it back to the same file stores that member again. If the Enum is stored by its values,
    `value` is the stored one. If it is stored `by_name`, `value` only tells unknown members apart.
    """

    enum: type
    value: Any
    by_name: bool


class Names(NamedTuple):
    """What a class is called in the file."""

    name: str
    former_names: tuple[str, ...]
    former_members: Mapping[str, tuple[str, ...]]


_NAMES: weakref.WeakKeyDictionary[type, Names] = weakref.WeakKeyDictionary()


def names_of(cls: type) -> Names:
    return _NAMES.get(cls) or Names(cls.__name__, (), {})


def is_enumeration(cls: type) -> bool:
    """Whether an Enum has asked to go by its members' names everywhere."""
    return cls in _NAMES


def _several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def component(name: str | None = None, *, formerly: Iterable[str] = ()) -> Callable[[C], C]:
    """Gives a dataclass another stored name than its own, or lists the names that it once had.
    That holds whether it is a component or lies inside one."""
    if not (name is None or isinstance(name, str)):
        raise WrongTypeError("use @component(...) with parentheses; a dataclass alone needs none")

    def decorate(cls: C) -> C:
        _NAMES[cls] = Names(name or cls.__name__, _several(formerly), {})
        return cls

    return decorate


def enumeration(
    name: str | None = None,
    *,
    formerly: Iterable[str] = (),
    renamed: Mapping[str, str | Iterable[str]] | None = None,
) -> Callable[[C], C]:
    """Stores an Enum by its members' names wherever it stands. `name` and `formerly` are as for
    `component`. `renamed` maps a member's name to the name, or names, that it once had."""
    if not (name is None or isinstance(name, str)):
        raise WrongTypeError("use @enumeration() with parentheses")
    members = {member: _several(former) for member, former in (renamed or {}).items()}

    def decorate(cls: C) -> C:
        decorated: Any = cls
        if not issubclass(decorated, enum.Enum) or issubclass(decorated, enum.Flag):
            raise WrongTypeError(f"{cls.__name__} is not an Enum whose values each have a name")
        if absent := members.keys() - {member.name for member in decorated}:
            raise InvalidError(f"{cls.__name__} has no member {min(absent)}")
        _NAMES[cls] = Names(name or cls.__name__, _several(formerly), members)
        return cls

    return decorate
