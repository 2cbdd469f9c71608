"""The layout of a dataclass, from its annotations."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import operator
import types
import typing
import weakref
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from ._errors import WrongTypeError
from ._layout import LIST, Convert, Field, FieldType, Layout
from ._schema import Chars, Formerly, Kind, Length, UnknownMember, is_enumeration, names_of
from ._values import EntityId

_BUILT_IN: dict[Any, Kind] = {
    bool: Kind.bool,
    int: Kind.i64,
    float: Kind.f64,
    str: Kind.string,
    bytes: Kind.bytes,
    object: Kind.any,
    Any: Kind.any,
}
_UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))


def _value_kind(cls: type[enum.Enum]) -> Kind | None:
    """The one type that all the members' values have."""
    kinds = {_BUILT_IN.get(type(member.value)) for member in cls}
    return kinds.pop() if len(kinds) == 1 and Kind.any not in kinds else None


def _enum_by_value(cls: type[enum.Enum], kind: Kind) -> FieldType:
    def encode(member: Any) -> Any:
        if isinstance(member, UnknownMember):
            return member.value if member.enum is cls and not member.by_name else NotImplemented
        return member.value if isinstance(member, enum.Enum) else member

    def decode(value: Any) -> Any:
        try:
            return cls(value)
        except ValueError:
            return UnknownMember(cls, value, by_name=False)

    return FieldType(kind, encode=encode, decode=decode)


def _enum_by_name(cls: type[enum.Enum]) -> FieldType:
    # Whole values are the numbers, so that a field which held them converts.
    own = all(type(member.value) is int and abs(member.value) < 2**31 for member in cls)
    listed: list[enum.Enum] = list(cls)
    members = {member.value if own else at: member for at, member in enumerate(listed)}
    numbers = {member.name: number for number, member in members.items()}

    def encode(member: Any) -> Any:
        if isinstance(member, cls):
            return numbers.get(member._name_, NotImplemented)
        if isinstance(member, UnknownMember) and member.enum is cls and member.by_name:
            return member.value
        return NotImplemented

    def decode(number: int) -> Any:
        return members[number] if number in members else UnknownMember(cls, number, by_name=True)

    name, former_names, renamed = names_of(cls)
    stored = tuple((member, number, renamed.get(member, ())) for member, number in numbers.items())
    return FieldType(
        Kind.enum, 0, None, None, name, former_names, members=stored, encode=encode, decode=decode
    )


def _converters(cls: type) -> tuple[Convert, Convert]:
    """Between an instance and the tuple of its fields. They do not keep the class alive."""
    reference = weakref.ref(cls)
    declared = dataclasses.fields(cls)
    names = [field.name for field in declared]
    set_later = [field.name for field in declared if not field.init]
    get = operator.attrgetter(*names) if len(names) > 1 else None

    def encode(instance: Any) -> Any:
        if not isinstance(instance, reference() or ()):
            return NotImplemented
        return get(instance) if get else tuple([getattr(instance, name) for name in names])

    def by_position(values: Sequence[Any]) -> Any:
        return typing.cast(type, reference())(*values)

    def by_keyword(values: Sequence[Any]) -> Any:
        members = dict(zip(names, values))
        later = [(name, members.pop(name)) for name in set_later]
        instance = typing.cast(type, reference())(**members)
        for name, value in later:
            object.__setattr__(instance, name, value)
        return instance

    parameters = inspect.signature(cls).parameters.values() if names else ()
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    return encode, by_position if positional == names else by_keyword


def _default(declared: dataclasses.Field[Any]) -> Any:
    if declared.default is not dataclasses.MISSING:
        return declared.default
    factory: Any = declared.default_factory
    return ... if factory is dataclasses.MISSING else factory()


def _mark(marks: list[Any], kind: type) -> Any:
    return next((mark for mark in marks if isinstance(mark, kind)), None)


class _Describer:
    """Turns the annotations that one component reaches into field types."""

    def __init__(self, by_name: dict[str, bool]) -> None:
        self.by_name = by_name
        """For the component's own fields that are an Enum, or a list or Optional of one, whether
        it goes by name. Those that are missing get their default."""
        self.named: dict[type, FieldType] = {}
        self._seen: dict[str, type] = {}
        self._owners: list[tuple[type, str]] = []  # the class and field that are being read

    def _refuse(self, reason: str) -> WrongTypeError:
        cls, field = self._owners[-1]
        return WrongTypeError(f"{names_of(cls).name}.{field}: {reason}")

    def _local_names(self, cls: type) -> dict[str, type]:
        """What a string can name besides its module's globals, as in a class inside a function."""
        inner = {name: value for name, value in vars(cls).items() if isinstance(value, type)}
        return {**self._seen, **inner}

    def _hints(self, cls: type) -> dict[str, Any]:
        try:
            return typing.get_type_hints(cls, include_extras=True)
        except NameError:
            pass
        try:
            return typing.get_type_hints(cls, None, self._local_names(cls), include_extras=True)
        except NameError as error:
            raise _Unresolved(f"in the annotations of {cls.__name__}, {error}") from None

    def struct(self, cls: type, known: FieldType | None = None) -> FieldType:
        described = known or FieldType(Kind.struct)
        described.name, described.former_names, _ = names_of(cls)
        described.encode, described.decode = _converters(cls)
        self._seen[cls.__name__] = cls
        hints = self._hints(cls)
        for declared in dataclasses.fields(cls):
            self._owners.append((cls, declared.name))
            marks: list[Any] = []
            held = self._type(hints[declared.name], marks, own=not known)
            former = tuple(mark.name for mark in marks if isinstance(mark, Formerly))
            described.fields.append(Field(declared.name, held, former, _default(declared)))
            self._owners.pop()
        return described

    def _named(self, cls: type) -> FieldType:
        if cls not in self.named:
            name = names_of(cls).name
            for other in self.named:
                if names_of(other).name == name:
                    both = " and ".join(f"{c.__module__}.{c.__qualname__}" for c in (other, cls))
                    raise self._refuse(f"{both} would both be stored as {name}")
            if issubclass(cls, enum.Enum):
                self.named[cls] = _enum_by_name(cls)
            else:
                self.named[cls] = FieldType(Kind.struct)
                self.struct(cls, self.named[cls])
        return self.named[cls]

    def _enum(self, cls: type[enum.Enum], kind: Kind | None, own: bool, new: bool) -> FieldType:
        """`new` is for a place where 0.1, which stored the members' values, allowed no Enum."""
        by_value = kind or _value_kind(cls)
        by_name = not (kind or issubclass(cls, enum.Flag))
        if by_name and by_value and own:
            by_name = self.by_name.setdefault(self._owners[-1][1], new or is_enumeration(cls))
        return self._named(cls) if by_name else _enum_by_value(cls, by_value or Kind.i64)

    def _unwrap(self, hint: Any, marks: list[Any]) -> Any:
        if isinstance(hint, str):  # before Python 3.11, as in list["Node"]
            cls = self._owners[-1][0]
            holder = type(cls.__name__, (), {"__annotations__": {"hint": hint}})
            holder.__module__ = cls.__module__
            self._seen.update(self._local_names(cls))
            return self._unwrap(self._hints(holder)["hint"], marks)
        if typing.get_origin(hint) is Annotated:
            marks += typing.get_args(hint)[1:]
            return self._unwrap(typing.get_args(hint)[0], marks)
        return self._unwrap(hint.__supertype__, marks) if hasattr(hint, "__supertype__") else hint

    def _type(self, hint: Any, marks: list[Any], own: bool, depth: int = 0) -> FieldType:
        """`own` is for a component's own field, outside any dict. `depth` counts a list as one
        level and an Optional as two."""
        hint = self._unwrap(hint, marks)
        kind, chars = _mark(marks, Kind), _mark(marks, Chars)
        container, items = typing.get_origin(hint) or hint, typing.get_args(hint)
        if isinstance(hint, enum.EnumMeta):
            return self._enum(typing.cast(Any, hint), kind, own, new=depth > 1)
        if container in _UNIONS:
            return self._optional(hint, marks, own, depth)
        if EntityId in getattr(hint, "__mro__", ()):
            return FieldType(Kind.entity)
        if chars:
            if hint is not str or not 0 < chars.count < LIST:
                raise self._refuse(f"Chars({chars.count}) cannot stand for {hint!r}")
            return FieldType(Kind.chars, chars.count)
        if kind or hint in _BUILT_IN:
            return FieldType(kind or _BUILT_IN[hint])
        if isinstance(hint, type) and dataclasses.is_dataclass(hint):
            return self._named(hint)
        if container is dict:
            key, element = (self._type(item, [], own=False) for item in items or (str, Any))
            return FieldType(Kind.map, 0, element, key)
        length = getattr(_mark(marks, Length), "count", LIST)
        if container is tuple and items and Ellipsis not in items:
            length = len(items)
        alike = all(item in (items[0], Ellipsis) for item in items)
        if container in (list, tuple) and alike and 0 < length <= LIST:
            element = self._type(items[0] if items else Any, [], own, depth + 1)
            return FieldType(
                Kind.array, length, element, decode=tuple if container is tuple else None
            )
        raise self._refuse(f"a component cannot hold {hint!r}")

    def _optional(self, hint: Any, marks: list[Any], own: bool, depth: int) -> FieldType:
        options = [option for option in typing.get_args(hint) if option is not type(None)]
        if len(options) > 1 and not _mark(marks, Kind):
            raise self._refuse(f"a component cannot hold {hint!r}: use Any")
        element = self._type(options[0], marks, own, depth + 2)
        if element.kind in (Kind.entity, Kind.any, Kind.optional):
            return element
        return FieldType(Kind.optional, 0, element)


class _Unresolved(WrongTypeError, NameError):
    pass


class ClassLayout(Layout):
    """The fields of a dataclass.

    0.1 stored an Enum as its members' values, and still must wherever it could. But a file that
    already has the field decides for itself, so a class has a layout for each way that it meets.
    """

    def __init__(self, cls: type, by_name: Iterable[tuple[str, bool]] = ()) -> None:
        describer = _Describer(dict(by_name))
        super().__init__(describer.struct(cls))
        self.enums_by_name = describer.by_name
        self._cls = weakref.ref(cls)
        self._variants: dict[tuple[tuple[str, bool], ...], ClassLayout] = {}

    def fitted(self, stored: dict[str, Kind]) -> ClassLayout:
        """`stored` has the innermost kind of each field in the file, by each of its names."""
        ways = dict(self.enums_by_name)
        for field in self.type.fields:
            kind = next(filter(None, map(stored.get, (*field.former_names, field.name))), None)
            if field.name in ways and kind and not Kind.i8 <= kind <= Kind.u64:
                ways[field.name] = kind is Kind.enum
        if ways == self.enums_by_name:
            return self
        key = tuple(ways.items())
        if key not in self._variants:
            self._variants[key] = ClassLayout(typing.cast(type, self._cls()), key)
        return self._variants[key]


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
