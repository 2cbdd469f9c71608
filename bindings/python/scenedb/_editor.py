"""The changes that a database, a transaction and a batch all offer."""

from __future__ import annotations

import array
import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, Callable, Generic, TypeVar

from . import _arrays
from ._bridge import Handle, T
from ._classes import ClassLayout, class_layout, name_of
from ._errors import InvalidError, NotFoundError, WrongTypeError
from ._layout import Layout
from ._schema import Kind
from ._stored import column_layout, innermost_kinds
from ._values import EntityId, Forest, Identified, Key, ValueSource, by_name, holds_enum, pack_id

E = TypeVar("E")
NO_CONTEXT = contextlib.nullcontext()


def destroy_flags(tree: bool, with_groups: bool, unlink: bool, keep_children: bool) -> int:
    """The SCN_DESTROY_ flags."""
    flags = {1: tree, 2: with_groups, 4: unlink, 8: keep_children}
    return sum(flag for flag, wanted in flags.items() if wanted)


class Editor(ValueSource, Generic[E]):
    """Where a call takes an entity, it also takes an id, and outside a batch a selector. Where it
    takes several, it takes one, an iterable or a NumPy array of ids."""

    @property
    def database(self) -> Any:
        """The Database that this belongs to."""
        raise NotImplementedError

    def _write(self, method: Callable[..., T], *arguments: Any) -> T:
        raise NotImplementedError

    def _entity(self, id: int) -> E:
        raise NotImplementedError

    def _read(self, method: Callable[..., T], *arguments: Any) -> T:
        raise NotImplementedError

    def _layout(self, component: type) -> ClassLayout:
        """A dataclass's layout for this file."""
        layout = class_layout(component)
        return self._fitted(layout) if layout.enums_by_name else layout

    def _stored_kinds(self, layout: ClassLayout) -> dict[str, Kind]:
        return innermost_kinds(self._read, (layout.name, *layout.type.former_names))

    def _fitted(self, layout: ClassLayout) -> ClassLayout:
        return layout.fitted(self._stored_kinds(layout))

    def _column_layout(self, column: type | str) -> Layout:
        return (
            column_layout(self._read, column) if isinstance(column, str) else self._layout(column)
        )

    def _writing(self) -> contextlib.AbstractContextManager[Any]:
        """Keeps the calls inside it in one transaction."""
        return NO_CONTEXT

    def _atomic(self) -> contextlib.AbstractContextManager[Any]:
        """The same, and an exception undoes them."""
        return NO_CONTEXT

    def _id(self, entity: Any) -> int:
        if not isinstance(entity, EntityId):
            return super()._id(entity)
        if entity._source is not self and entity._source._path != self._path:
            raise InvalidError(f"@{entity.id} is an entity of {entity._source._path}")
        return entity.id

    def _ids(self, entities: Any) -> bytes:
        if _arrays.is_array(entities):
            return _arrays.pack_integers(entities)
        if isinstance(entities, range):
            return array.array("q", entities).tobytes()
        if isinstance(entities, (Identified, str, bytes)) or not isinstance(entities, Iterable):
            return pack_id(self._id(entities))
        return array.array("Q", map(self._id, entities)).tobytes()

    def _entities(self, block: bytearray) -> list[E]:
        return [self._entity(id) for id in _arrays.id_list(block)]

    def create(
        self,
        name: str | None = None,
        parent: Any = None,
        *,
        key: Key | None = None,
        tags: Iterable[str] = (),
        components: Iterable[Any] = (),
    ) -> E:
        """Creates the last child of `parent`, or the last root of the scene."""
        bare = key is None and tags == () and components == ()
        with self._writing() if bare else self._atomic():
            under = Forest.SCENE if parent is None else self._id(parent)
            id = self._write(Handle.create, under, name)
            if key is not None:
                self._write(Handle.set_key, id, key)
            for tag in (tags,) if isinstance(tags, str) else tags:
                self._write(Handle.tag_add, pack_id(id), tag)
            for component in components:
                self._set(id, component)
        return self._entity(id)

    def _change(self, method: Callable[..., T], entity: Any, *arguments: Any) -> T:
        with self._writing():
            return self._write(method, self._id(entity), *arguments)

    def _remove(self, method: Callable[..., None], entity: Any, *arguments: Any) -> None:
        """A removal for which it is no failure that there was nothing to remove."""
        with self._writing():
            id = self._id(entity)
            try:
                self._write(method, id, *arguments)
            except NotFoundError:
                if not self._write(Handle.is_alive, id):
                    raise

    def rename(self, entity: Any, name: str) -> None:
        self._change(Handle.set_name, entity, name)

    def set_key(self, entity: Any, key: Key | None) -> None:
        self._change(Handle.set_key, entity, key)

    def set_enabled(self, entity: Any, enabled: bool) -> None:
        self._change(Handle.set_enabled, entity, enabled)

    def set_static(self, entity: Any, static: bool) -> None:
        self._change(Handle.set_static, entity, static)

    def move(
        self, entities: Any, parent: Any, *, position: int | None = None, keep_world: bool = False
    ) -> None:
        """Makes the entities children of an entity, SCENE or SHELF: last, or from `position`."""
        with self._writing():
            self._change(Handle.attach, parent, self._ids(entities), position, keep_world)

    def destroy(
        self,
        entities: Any,
        *,
        tree: bool = False,
        with_groups: bool = False,
        unlink: bool = False,
        keep_children: bool = False,
    ) -> int:
        """Like the `destroy` statement. Gives how many it destroyed; in a batch, 0."""
        flags = destroy_flags(tree, with_groups, unlink, keep_children)
        with self._writing():
            return self._write(Handle.destroy, self._ids(entities), flags)

    def add_tag(self, entities: Any, tag: str) -> None:
        with self._writing():
            self._write(Handle.tag_add, self._ids(entities), tag)

    def remove_tag(self, entity: Any, tag: str, *, exact: bool = False) -> None:
        """Removes the tag and, unless `exact`, its subtypes, if the entity has any."""
        self._remove(Handle.tag_remove, entity, tag, exact)

    def link(self, owner: Any, members: Any) -> None:
        """Adds members to the owner's linked group."""
        with self._writing():
            self._change(Handle.group_link, owner, self._ids(members))

    def unlink(self, owner: Any, member: Any) -> None:
        with self._writing():
            self._change(Handle.group_unlink, owner, self._id(member))

    def instantiate(self, prefab: Any, parent: Any = Forest.SCENE, count: int = 1) -> list[E]:
        """Copies an entity, its group and their subtrees, and gives the root of each copy."""
        with self._writing():
            return self._entities(self._change(Handle.instantiate, prefab, self._id(parent), count))

    def define(self, component: type) -> None:
        """Stores a dataclass as a component type, as its first write would, with its defaults."""
        self._write(Handle.define, self._layout(component).handle)

    def _set(self, id: int, component: Any) -> None:
        layout = self._layout(type(component))
        values = (layout.values_of(component),)
        self._write(Handle.component_set, pack_id(id), layout.handle, values, self)

    def set(self, entity: Any, *components: Any) -> None:
        """Adds or overwrites components, which are instances of dataclasses."""
        with self._atomic() if len(components) > 1 else self._writing():
            id = self._id(entity)
            for component in components:
                self._set(id, component)

    def set_fields(self, entity: Any, component: type | str, fields: Mapping[str, Any]) -> None:
        """Sets some fields of a stored type, adding the component if the entity lacks it."""
        name, values = name_of(component), dict(fields)
        with self._writing():
            if with_enums := [field for field, value in values.items() if holds_enum(value)]:
                stored = innermost_kinds(self._read, (name,))
                named = (field for field in with_enums if stored.get(field) is Kind.enum)
                values.update({field: by_name(values[field]) for field in named})
            self._write(Handle.field_set, self._id(entity), name, tuple(values.items()), self)

    def remove(self, entity: Any, component: type | str) -> None:
        """Removes the component if the entity has it."""
        self._remove(Handle.component_remove, entity, name_of(component))

    def set_meta(self, name: str, value: Any) -> None:
        """None removes the name."""
        self._write(Handle.meta_set, name, value, self)

    def set_column(self, column: type | str, entities: Any, values: Any) -> None:
        """Writes a field, such as "Transform.position", or a whole component of many entities.

        `values` is a NumPy array, structured for a whole component, or any iterable. Entities that
        lack the component get it.
        """
        with self._writing():
            layout = self._column_layout(column)
            ids = self._ids(entities)
            data: Any
            if _arrays.is_array(values) and layout.is_numeric:
                data = _arrays.pack(layout, values, len(ids) // 8)
            elif isinstance(values, Iterable) and not isinstance(values, (str, bytes)):
                data = tuple(map(layout.values_of, values))
            else:
                raise WrongTypeError(f"a column needs a value for each entity, not {values!r}")
            self._write(Handle.component_set, ids, layout.handle, data, self)
