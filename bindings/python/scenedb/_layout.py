"""Field types as they lie in a C struct, and the layouts that the extension makes of them."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from . import _native
from ._errors import LimitError, WrongTypeError
from ._schema import Kind
from ._values import ValueSource

LIST = 2**32 - 1
FLOATS = {Kind.vec2: 2, Kind.vec3: 3, Kind.vec4: 4, Kind.quat: 4, Kind.mat4: 16}
Convert = Callable[[Any], Any]


class Field(NamedTuple):
    name: str
    type: FieldType
    former_names: tuple[str, ...] = ()
    default: Any = ...  # which stands for the type's zero


def _align(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


@dataclasses.dataclass(eq=False)
class FieldType:
    """One level of a type. `field_type` in native/native.h says what `encode` and `decode` do."""

    kind: Kind
    count: int = 0  # of an array or a char array, or LIST
    element: FieldType | None = None
    key: FieldType | None = None
    name: str = ""
    former_names: tuple[str, ...] = ()
    fields: list[Field] = dataclasses.field(default_factory=list)
    members: tuple[tuple[str, int, tuple[str, ...]], ...] = ()  # name, number and former names
    encode: Convert | None = None
    decode: Convert | None = None
    _placing: bool = False

    def spell(self, quote: Callable[[str], str] = str) -> str:
        if self.key and self.element:
            return f"map<{self.key.spell(quote)}, {self.element.spell(quote)}>"
        suffix = "[]" if self.count == LIST else f"[{self.count}]"
        if self.element:
            return self.element.spell(quote) + ("?" if self.kind is Kind.optional else suffix)
        if self.kind is Kind.chars:
            return "char" + suffix
        return quote(self.name) if self.name else self.kind.name

    @property
    def is_array(self) -> bool:
        return self.kind is Kind.array and self.count != LIST

    @property
    def is_numeric(self) -> bool:
        """Whether it is nothing but numbers and ids, as NumPy holds them."""
        if self.element:
            return self.is_array and self.element.is_numeric
        if self.kind is Kind.struct:
            return bool(self.fields) and all(field.type.is_numeric for field in self.fields)
        return self.kind <= Kind.mat4 or self.kind is Kind.entity

    @functools.cached_property
    def placement(self) -> Placement:
        if self.kind is Kind.struct:
            if self._placing:
                raise WrongTypeError(
                    f"{self.name} contains itself: put it in a list, a dict or an Optional"
                )
            self._placing = True
            return place([field.type for field in self.fields])
        if self.element and self.is_array:
            size, alignment, _ = self.element.placement
            return Placement(size * self.count, alignment)
        if self.kind is Kind.chars:
            return Placement(self.count, 1)
        return Placement(*_native.measure(self.kind))


class Placement(NamedTuple):
    size: int
    alignment: int
    offsets: Sequence[int] = ()


def place(types: list[FieldType]) -> Placement:
    """As a C compiler lays out a struct of these."""
    size, strictest, offsets = 0, 1, []
    for part in types:
        strictest = max(strictest, part.placement.alignment)
        offsets.append(_align(size, part.placement.alignment))
        size = offsets[-1] + part.placement.size
    return Placement(_align(size, strictest), strictest, offsets)


def _quote(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _describe(component: FieldType) -> tuple[Any, ...]:
    """All the types that the component reaches, as native/layout.c reads them."""
    types, indexes, described = [component], {component: 0}, []

    def index(part: FieldType | None) -> int:
        if part and part not in indexes:
            indexes[part] = len(types)
            types.append(part)
        return indexes[part] if part else 0

    for each in types:
        size, _, offsets = each.placement
        entry = place([part for part in (each.key, each.element) if part])
        if max(size, entry.size) > 64 << 20:
            raise LimitError(f"{each.spell()} is over the limit of 64 MiB")
        fields = tuple(
            (name, type.spell(_quote), type.spell(), offset, former, index(type), default)
            for (name, type, former, default), offset in zip(each.fields, offsets)
        )
        parts = each.members or fields
        spacing = (entry.offsets[-1] if entry.offsets else 0, entry.size)
        shape = (each.kind, each.count, size, index(each.key), index(each.element), *spacing)
        described.append((*shape, each.name, each.former_names, parts, each.encode, each.decode))
    return tuple(described)


class Layout:
    """Some or all fields of a component. The extension takes and gives a tuple of their values."""

    def __init__(self, component: FieldType, column: FieldType | None = None) -> None:
        """`column` is the type of all that the component holds, if that is one field."""
        assert component.encode and component.decode
        self.name = component.name
        self.type = component
        self.column = column or component
        self.size = component.placement.size
        self.is_numeric = component.is_numeric
        self.handle = _native.make_layout(_describe(component), ValueSource())
        self.build = component.decode
        self._encode = component.encode

    def values_of(self, component: Any) -> Any:
        values = self._encode(component)
        if values is NotImplemented:
            raise WrongTypeError(f"{component!r} is not a {self.name}")
        return values
