"""The types that a file has, and layouts for them that need no class."""

from __future__ import annotations

import enum
import operator
from collections.abc import Mapping
from typing import Any, Callable, NamedTuple, Optional

from ._bridge import Handle
from ._errors import NotFoundError
from ._layout import Field, FieldType, Layout
from ._schema import Kind
from ._values import ValueSource, as_mapping

Read = Callable[..., Any]
"""Calls a method of Handle on a transaction."""


class FieldInfo(NamedTuple):
    """A stored field. Its `type` is spelled as in the language, such as "vec3[]"."""

    name: str
    type: str
    default: Any
    former_names: tuple[str, ...]


class _Type(NamedTuple):
    kind: int
    length: int
    name: Optional[str]
    key: Any
    element: Any


class StoredField(NamedTuple):
    name: str
    spelling: str
    default: Any
    former_names: list[str]
    type: Any

    @property
    def info(self) -> FieldInfo:
        return FieldInfo(self.name, self.spelling, self.default, tuple(self.former_names))

    @property
    def innermost_kind(self) -> Kind:
        """Of what is inside any lists and optionals."""
        level = _Type(*self.type)
        while level.kind in (Kind.array, Kind.optional):
            level = _Type(*level.element)
        return Kind(level.kind)


def stored_component(read: Read, component: str) -> tuple[str, list[StoredField]]:
    """Its present name, and its fields."""
    name, fields = read(Handle.schema_get, component, ValueSource())
    return name, [StoredField(*field) for field in fields]


def innermost_kinds(read: Read, names: tuple[str, ...]) -> dict[str, Kind]:
    """Of the first of these components that the file has, by each name that a field has had."""
    for name in names:
        try:
            _, fields = stored_component(read, name)
        except NotFoundError:
            continue
        former = {old: field.innermost_kind for field in fields for old in field.former_names}
        return {**former, **{field.name: field.innermost_kind for field in fields}}
    return {}


class NamedTypes:
    """A file's structs and enums, in the order they were defined."""

    def __init__(self, read: Read | None) -> None:
        structs, enums = read(Handle.schema_types, ValueSource()) if read else ((), ())
        self.structs = {name: [StoredField(*each) for each in fields] for name, fields in structs}
        self.enums: dict[str, list[tuple[str, int, list[str]]]] = dict(enums)
        self._made: dict[str, FieldType] = {}

    def _enum(self, name: str) -> FieldType:
        """Its members are their names."""
        members = self.enums[name]
        names = {number: member for member, number, _ in members}
        numbers = {each: number for member, number, old in members for each in (*old, member)}

        def encode(member: Any) -> Any:
            text = member.name if isinstance(member, enum.Enum) else member
            return numbers.get(text, NotImplemented) if isinstance(text, str) else NotImplemented

        listed = tuple((member, number, ()) for number, member in names.items())
        return FieldType(Kind.enum, name=name, members=listed, encode=encode, decode=names.get)

    def fill_struct(self, struct: FieldType, fields: list[StoredField]) -> FieldType:
        """Its values are dicts."""
        names = [field.name for field in fields]
        defaults = {field.name: field.default for field in fields}

        def encode(value: Any) -> Any:
            given = as_mapping(value)
            if not isinstance(given, Mapping) or not given.keys() <= defaults.keys():
                return NotImplemented
            return tuple({**defaults, **given}.values())

        struct.encode, struct.decode = encode, lambda values: dict(zip(names, values))
        struct.fields = [Field(field.name, self.field_type(field.type)) for field in fields]
        return struct

    def field_type(self, described: Any) -> FieldType:
        kind, length, name, key, element = _Type(*described)
        if name is None and kind in (Kind.array, Kind.map, Kind.optional):
            inner = self.field_type(element)
            return FieldType(Kind(kind), length, inner, self.field_type(key) if key else None)
        if name is None:
            return FieldType(Kind(kind), length)
        if name not in self._made and kind == Kind.enum:
            self._made[name] = self._enum(name)
        elif name not in self._made:
            self._made[name] = FieldType(Kind.struct, name=name)
            self.fill_struct(self._made[name], self.structs[name])
        return self._made[name]

    def column(self, owner: str, fields: list[StoredField], path: list[str]) -> Layout:
        """A layout with only the field at the end of the path, as which its values stand."""
        outermost = struct = FieldType(Kind.struct, name=owner)
        while True:
            step, *path = path
            field = next((f for f in fields if step == f.name or step in f.former_names), None)
            if not field:
                raise NotFoundError(f"{struct.name} has no field {step!r}")
            struct.encode, struct.decode = lambda value: (value,), operator.itemgetter(0)
            if not path:
                struct.fields = [Field(field.name, self.field_type(field.type))]
                return Layout(outermost, struct.fields[0].type)
            kind, _, name, _, _ = field.type
            if kind != Kind.struct:
                raise NotFoundError(f"{struct.name}.{step} is {field.spelling}, not a struct")
            inner = FieldType(Kind.struct, name=name)
            struct.fields = [Field(field.name, inner)]
            struct, fields = inner, self.structs[name]


def _names_a_type(described: Any) -> bool:
    level = _Type(*described)
    return bool(level.name) or any(_names_a_type(part) for part in level[3:] if part)


def _split(read: Read, column: str) -> tuple[str, list[StoredField], list[str]]:
    """The component is the longest part before a dot that names one."""
    steps = column.split(".")
    for end in range(len(steps), 1, -1):
        try:
            return *stored_component(read, ".".join(steps[:end])), steps[end:]
        except NotFoundError:
            continue
    return *stored_component(read, steps[0]), steps[1:]


_COLUMNS: dict[str, Layout] = {}


def column_layout(read: Read, column: str) -> Layout:
    """For a whole component, a field, or a field of a struct such as "Stats.base.hp"."""
    name, fields, path = _split(read, column)
    types = NamedTypes(read if any(_names_a_type(field.type) for field in fields) else None)
    key = repr((name, fields, path, types.structs, types.enums))
    layout = _COLUMNS.get(key)
    if not layout:
        if len(_COLUMNS) >= 1024:
            _COLUMNS.clear()
        if path:
            layout = types.column(name, fields, path)
        else:
            layout = Layout(types.fill_struct(FieldType(Kind.struct, name=name), fields))
        _COLUMNS[key] = layout
    return layout
