"""Field types, and how a dataclass or a stored type maps to a C struct."""

from __future__ import annotations

import dataclasses
import enum
import functools
import types
import typing
import weakref
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Callable, NamedTuple, TypeVar

from . import _native
from ._errors import WrongTypeError
from ._values import EntityId, ValueSource

C = TypeVar("C", bound=type)
LIST = 2**32 - 1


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


FLOATS = {Kind.vec2: 2, Kind.vec3: 3, Kind.vec4: 4, Kind.quat: 4, Kind.mat4: 16}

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


class FieldInfo(NamedTuple):
    """A stored field. Its `type` is spelled as in the language, such as "vec3[]"."""

    name: str
    type: str
    default: Any
    former_names: tuple[str, ...]


class Field(NamedTuple):
    name: str
    kind: Kind
    length: int  # 0 for one value, n for an array of n, or LIST
    former_names: tuple[str, ...] = ()

    @property
    def spelling(self) -> str:
        return self.kind.name + {0: "", LIST: "[]"}.get(self.length, f"[{self.length}]")

    @property
    def is_plain(self) -> bool:
        return self.length != LIST and self.kind not in (Kind.string, Kind.bytes)

    def zero(self) -> Any:
        if self.length == LIST:
            return ()
        others = {Kind.quat: (0, 0, 0, 1), Kind.string: "", Kind.bytes: b"", Kind.entity: None}
        one = others.get(self.kind, (0,) * FLOATS[self.kind] if self.kind in FLOATS else 0)
        return (one,) * self.length if self.length else one


class Layout:
    """Some or all fields of a component. As values, they are a dict."""

    def __init__(
        self,
        name: str,
        fields: tuple[Field, ...],
        former_names: tuple[str, ...] = (),
        defaults: tuple[Any, ...] | None = None,
    ) -> None:
        self.name = name
        self.fields = fields
        self.names = [field.name for field in fields]
        self.is_plain = all(field.is_plain for field in fields)
        self.handle, self.size, self.offsets = _native.make_layout(
            name, former_names, fields, defaults, ValueSource()
        )

    def values_of(self, component: Any) -> tuple[Any, ...]:
        return tuple(component[name] for name in self.names)

    def build(self, values: Sequence[Any]) -> Any:
        return dict(zip(self.names, values))


@functools.lru_cache(maxsize=1024)
def stored_layout(name: str, fields: tuple[Field, ...]) -> Layout:
    return Layout(name, fields)


_BUILT_IN = {bool: Kind.bool, int: Kind.i64, float: Kind.f64, str: Kind.string, bytes: Kind.bytes}
_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
Restore = typing.Optional[Callable[[Any], Any]]


def _unwrap(hint: Any) -> tuple[Any, list[Any]]:
    if typing.get_origin(hint) is Annotated:
        hint, *marks = typing.get_args(hint)
        return hint, marks
    return hint, []


def _is_entity(hint: Any) -> bool:
    """True for `Entity` and `Optional[Entity]`."""
    if typing.get_origin(hint) in _UNIONS:
        return all(part is type(None) or _is_entity(part) for part in typing.get_args(hint))
    return EntityId in getattr(hint, "__mro__", ())


def _single(hint: Any) -> tuple[Kind, Restore] | None:
    """The kind of one value, and what turns the stored value back into that type."""
    hint, marks = _unwrap(hint)
    kind = next((mark for mark in marks if isinstance(mark, Kind)), None)
    if isinstance(hint, enum.EnumMeta):
        members: Iterable[enum.Enum] = hint
        stored = {_BUILT_IN.get(type(member.value)) for member in members}
        kind = kind or (stored.pop() if len(stored) == 1 else None)
        return (kind, hint) if kind else None
    if _is_entity(hint):
        kind = Kind.entity
    kind = kind or _BUILT_IN.get(hint)
    return (kind, None) if kind else None


def _describe(owner: str, name: str, hint: Any) -> tuple[Field, Restore]:
    bare, marks = _unwrap(hint)
    former = tuple(mark.name for mark in marks if isinstance(mark, Formerly))
    if single := _single(hint):
        return Field(name, single[0], 0, former), single[1]
    container, items = typing.get_origin(bare), typing.get_args(bare)
    length = next((mark.count for mark in marks if isinstance(mark, Length)), LIST)
    if container is tuple and Ellipsis not in items:
        length = len(items)
    alike = items and all(item in (items[0], Ellipsis) for item in items)
    if container in (list, tuple) and alike and 0 < length <= LIST and (one := _single(items[0])):
        kind, each = one
        collect = list if container is list else tuple
        return Field(name, kind, length, former), lambda values: collect(
            map(each, values) if each else values
        )
    raise WrongTypeError(f"{owner}.{name}: a component cannot hold {hint!r}")


def _default(declared: dataclasses.Field[Any], field: Field) -> Any:
    if declared.default is not dataclasses.MISSING:
        return declared.default
    factory: Any = declared.default_factory
    return field.zero() if factory is dataclasses.MISSING else factory()


class ClassLayout(Layout):
    """The fields of a dataclass. As values, they are an instance."""

    def __init__(self, cls: type) -> None:
        name, former_names = _NAMES.get(cls, (cls.__name__, ()))
        hints = typing.get_type_hints(cls, include_extras=True)
        declared = dataclasses.fields(cls)
        described = [_describe(name, field.name, hints[field.name]) for field in declared]
        fields = tuple(field for field, _ in described)
        super().__init__(name, fields, former_names, tuple(map(_default, declared, fields)))
        self._cls = weakref.ref(cls)
        self._restore = [(field.name, restore) for field, restore in described if restore]
        self._set_later = [field.name for field in declared if not field.init]

    def values_of(self, component: Any) -> tuple[Any, ...]:
        if not isinstance(component, typing.cast(type, self._cls())):
            raise WrongTypeError(f"{component!r} is not a {self.name}")
        return tuple([getattr(component, name) for name in self.names])

    def build(self, values: Sequence[Any]) -> Any:
        members = dict(zip(self.names, values))
        for name, restore in self._restore:
            members[name] = restore(members[name])
        later = [(name, members.pop(name)) for name in self._set_later]
        instance = typing.cast(type, self._cls())(**members)
        for name, value in later:
            object.__setattr__(instance, name, value)
        return instance


_NAMES: weakref.WeakKeyDictionary[type, tuple[str, tuple[str, ...]]] = weakref.WeakKeyDictionary()
_LAYOUTS: weakref.WeakKeyDictionary[type, ClassLayout] = weakref.WeakKeyDictionary()


def class_layout(cls: type) -> ClassLayout:
    layout = _LAYOUTS.get(cls) if isinstance(cls, type) else None
    if layout is None:
        if not (isinstance(cls, type) and dataclasses.is_dataclass(cls)):
            raise WrongTypeError(f"a component's type is a dataclass, not {cls!r}")
        layout = _LAYOUTS[cls] = ClassLayout(cls)
    return layout


def name_of(component: type | str) -> str:
    return component if isinstance(component, str) else class_layout(component).name


def component(name: str | None = None, *, formerly: Iterable[str] = ()) -> Callable[[C], C]:
    """Gives a dataclass another stored name than its own, or lists the names that it once had."""
    if not (name is None or isinstance(name, str)):
        raise WrongTypeError("use @component(...) with parentheses; a dataclass alone needs none")

    def decorate(cls: C) -> C:
        former = (formerly,) if isinstance(formerly, str) else tuple(formerly)
        _NAMES[cls] = (name or cls.__name__, former)
        return cls

    return decorate
