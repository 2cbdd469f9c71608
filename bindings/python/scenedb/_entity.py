"""Entities, and the views of their tags and components."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, MutableSet
from typing import Any, Callable, NamedTuple, overload

from ._bridge import Handle, T
from ._classes import name_of
from ._editor import Editor
from ._errors import Error, MisuseError, NotFoundError, WrongTypeError
from ._schema import mat4
from ._stored import FieldInfo, NamedTypes, stored_component
from ._values import EntityId, Forest, Key, by_name, pack_id

_DESCENDANTS, _ANCESTORS = 1, 2


class Entity(EntityId):
    """An id in a scene. Nothing is cached: each attribute reads or writes the scene.

    An entity works through the transaction that it came from, and once that has ended, through
    the database.
    """

    __slots__ = ()
    _source: EntitySource
    __iter__ = None  # it has items, but is no sequence

    def __init__(self, source: EntitySource, id: int) -> None:
        self._source = source
        self.id = id

    @property
    def _scene(self) -> EntitySource:
        return self._source._successor()

    def _read(self, method: Callable[..., T], *arguments: Any) -> T:
        return self._source._successor()._read(method, self.id, *arguments)

    def _write(self, method: Callable[..., T], *arguments: Any) -> T:
        return self._source._successor()._write(method, self.id, *arguments)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entity):
            return NotImplemented
        return self.id == other.id and self._source._path == other._source._path

    def __hash__(self) -> int:
        return hash(self.id)

    def __index__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        try:
            return f"<Entity {self.id} {self.locator}>"
        except Error:
            return f"<Entity {self.id}>"

    def __copy__(self) -> Entity:
        return self

    def __deepcopy__(self, memo: object) -> Entity:
        return self

    def __reduce__(self) -> Any:
        raise TypeError("a scenedb entity cannot be pickled: send its id")

    @property
    def alive(self) -> bool:
        return self._read(Handle.is_alive)

    @property
    def shelved(self) -> bool:
        return self._read(Handle.is_shelved)

    @property
    def name(self) -> str:
        """Empty for an unnamed entity."""
        return self._read(Handle.get_name)

    @name.setter
    def name(self, name: str) -> None:
        self._write(Handle.set_name, name)

    @property
    def key(self) -> Key | None:
        """The program's own identifier for the entity, unique in the file."""
        return self._read(Handle.get_key)

    @key.setter
    def key(self, key: Key | None) -> None:
        self._write(Handle.set_key, key)

    @property
    def enabled(self) -> bool:
        """Setting it also sets the members of the entity's group."""
        return self._read(Handle.is_enabled)

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        self._write(Handle.set_enabled, enabled)

    @property
    def static(self) -> bool:
        return self._read(Handle.is_static)

    @static.setter
    def static(self, static: bool) -> None:
        self._write(Handle.set_static, static)

    @property
    def path(self) -> str:
        """The plain path. Raises InvalidError if a name on it is empty, has a / or is . or .."""
        return self._read(Handle.path)

    @property
    def locator(self) -> str:
        """A selector that matches exactly this entity."""
        return self._read(Handle.locator)

    # Hierarchy

    @property
    def parent(self) -> Entity | None:
        """None for a root. Setting it makes the entity the last child, or with None a root."""
        return self._scene._optional(self._read(Handle.get_parent))

    @parent.setter
    def parent(self, parent: Entity | None) -> None:
        if parent is None:
            self._write(Handle.detach)
        else:
            self._scene.move(self, parent)

    @property
    def index(self) -> int:
        """The position among its siblings."""
        return self._read(Handle.get_index)

    @property
    def children(self) -> tuple[Entity, ...]:
        return tuple(self._scene._entities(self._read(Handle.children)))

    def child(self, name: str) -> Entity | None:
        return self._scene._optional(self._read(Handle.find_child, name))

    def find(self, path: str) -> Entity | None:
        """Follows a plain path from here."""
        return self._scene._optional(self._read(Handle.find_path, path))

    def _walk(
        self, kind: int, tag: str | None, component: type | str | None, include_self: bool
    ) -> list[Entity]:
        ids = self._read(Handle.walk, kind, include_self, tag, component and name_of(component))
        return [Entity(self._source, id) for id in ids]

    def descendants(
        self,
        *,
        tag: str | None = None,
        component: type | str | None = None,
        include_self: bool = False,
    ) -> list[Entity]:
        """Depth first, parents before children."""
        return self._walk(_DESCENDANTS, tag, component, include_self)

    def ancestors(
        self,
        *,
        tag: str | None = None,
        component: type | str | None = None,
        include_self: bool = False,
    ) -> list[Entity]:
        """Nearest first."""
        return self._walk(_ANCESTORS, tag, component, include_self)

    def is_ancestor_of(self, other: Entity) -> bool:
        return self._read(Handle.is_ancestor, self._scene._id(other))

    def move(self, parent: Any, *, position: int | None = None, keep_world: bool = False) -> None:
        self._scene.move(self, parent, position=position, keep_world=keep_world)

    def shelve(self) -> None:
        """Takes the subtree out of the scene. Moving it back brings it back."""
        self._scene.move(self, Forest.SHELF)

    def destroy(self, *, tree: bool = False) -> None:
        """Destroys it with the members of its group. Without `tree`, its children become roots."""
        self._scene.destroy(self, tree=tree, with_groups=True, unlink=True, keep_children=True)

    def referrers(self) -> list[Referrer]:
        """The fields that refer to it, at any depth. Reads every field that can."""
        found = self._read(Handle.referrers)
        return [Referrer(Entity(self._source, id), *place) for id, *place in found]

    # Groups

    @property
    def group(self) -> tuple[Entity, ...]:
        """The linked group that it owns, itself first; empty if it owns none."""
        return tuple(self._scene._entities(self._read(Handle.group_members)))

    @property
    def group_owners(self) -> tuple[Entity, ...]:
        return tuple(self._scene._entities(self._read(Handle.group_owners)))

    # Transforms

    @property
    def world_matrix(self) -> mat4:
        return self._read(Handle.world_matrix)

    @property
    def world_position(self) -> tuple[float, float, float]:
        x, y, z = self.world_matrix[12:15]
        return x, y, z

    def set_local_matrix(self, matrix: Iterable[float]) -> None:
        """Stores a Transform, and a PostTransform if the matrix needs one."""
        self._write(Handle.set_local_matrix, tuple(matrix))

    # Tags and components

    @property
    def tags(self) -> Tags:
        return Tags(self)

    @tags.setter
    def tags(self, tags: Iterable[str]) -> None:
        wanted = [tags] if isinstance(tags, str) else list(tags)
        with self._scene._atomic():
            self.tags.keep_only(wanted, exact=True)
            for tag in wanted:
                self.tags.add(tag)

    @property
    def components(self) -> Components:
        return Components(self)

    @overload
    def __getitem__(self, component: type[T]) -> T: ...
    @overload
    def __getitem__(self, component: str) -> Fields: ...
    def __getitem__(self, component: Any) -> Any:
        """For a dataclass, a copy of the component. For a name, a view of its fields."""
        scene = self._scene
        if not isinstance(component, str):
            layout = scene._layout(component)
            rows = scene._read(Handle.component_get, pack_id(self.id), layout.handle, scene)
            return layout.build(rows[0])
        if component not in self:
            raise NotFoundError(f"@{self.id} has no component {component}")
        return Fields(self, component)

    def __setitem__(self, component: type | str, value: Any) -> None:
        if isinstance(value, Mapping):
            self._scene.set_fields(self, component, value)
        elif name_of(type(value)) == name_of(component):
            self.set(value)
        else:
            raise WrongTypeError(f"{value!r} is not a {name_of(component)}")

    def __delitem__(self, component: type | str) -> None:
        self._write(Handle.component_remove, name_of(component))

    def __contains__(self, component: type | str) -> bool:
        return self._read(Handle.component_has, name_of(component))

    @overload
    def get(self, component: type[T]) -> T | None: ...
    @overload
    def get(self, component: str) -> Fields | None: ...
    def get(self, component: Any) -> Any:
        """Like `entity[component]`, but None if the entity lacks it."""
        try:
            return self[component]
        except NotFoundError:
            if self.alive:
                return None
            raise

    def set(self, *components: Any) -> None:
        """Adds or overwrites components."""
        self._scene.set(self, *components)

    def add(self, *components: Any) -> list[bool]:
        """Adds the components that the entity lacks, and tells of each whether it was added."""
        added = []
        with self._scene._atomic():
            for component in components:
                added.append(type(component) not in self)
                if added[-1]:
                    self.set(component)
        return added


class Referrer(NamedTuple):
    entity: Entity
    component: str
    field: str


class EntitySource(Editor[Entity]):
    """The part of a scene that its entities work through."""

    def _successor(self) -> EntitySource:
        """The scene that this one's entities work through now."""
        return self

    def _entity(self, id: int) -> Entity:
        return Entity(self, id)

    def _optional(self, id: int | None) -> Entity | None:
        return Entity(self, id) if id else None

    def fields(self, component: type | str) -> list[FieldInfo]:
        """The fields of a stored component type."""
        return [field.info for field in stored_component(self._read, name_of(component))[1]]

    def structs(self) -> dict[str, list[FieldInfo]]:
        """The fields of each stored struct."""
        stored = NamedTypes(self._read).structs
        return {name: [field.info for field in fields] for name, fields in stored.items()}

    def enums(self) -> dict[str, list[str]]:
        """The members of each stored enum."""
        stored = NamedTypes(self._read).enums
        return {name: [member for member, _, _ in members] for name, members in stored.items()}


class Tags(MutableSet[str]):
    """An entity's tags. A type covers its subtypes: with "enemy.boss", "enemy" is in the set."""

    def __init__(self, entity: Entity) -> None:
        self._entity = entity

    @classmethod
    def _from_iterable(cls, tags: Iterable[str]) -> set[str]:
        return set(tags)

    def instances(self) -> list[tuple[str, int | None]]:
        """Each instance's tag, and its key if it has one."""
        return [(tag, key or None) for tag, key in self._entity._read(Handle.tag_list)]

    def __iter__(self) -> Iterator[str]:
        return iter(dict(self.instances()))

    def __len__(self) -> int:
        return len(dict(self.instances()))

    def __contains__(self, tag: object) -> bool:
        return isinstance(tag, str) and self.has(tag)

    def __repr__(self) -> str:
        return f"Tags({list(self)})"

    def has(self, tag: str, *, exact: bool = False) -> bool:
        return self._entity._read(Handle.tag_has, tag, exact)

    def add(self, tag: str) -> None:
        self._entity._scene.add_tag(self._entity, tag)

    def remove(self, tag: str, *, exact: bool = False) -> None:
        self._entity._write(Handle.tag_remove, tag, exact)

    def discard(self, tag: str, *, exact: bool = False) -> None:
        self._entity._scene.remove_tag(self._entity, tag, exact=exact)

    def keep_only(self, tags: Iterable[str], *, exact: bool = False) -> None:
        kept = (tags,) if isinstance(tags, str) else tuple(tags)
        self._entity._scene._remove(Handle.tag_remove_except, self._entity, kept, exact)

    def clear(self) -> None:
        self.keep_only(())

    def add_keyed(self, tag: str) -> int:
        """Adds one more instance, whatever the entity holds, and gives its key."""
        return self._entity._write(Handle.tag_add_keyed, tag)

    def remove_keyed(self, key: int) -> None:
        self._entity._write(Handle.tag_remove_keyed, key)


class Components(MutableMapping[Any, Any]):
    """An entity's components. It lists their names, and takes a name or a dataclass as a key."""

    def __init__(self, entity: Entity) -> None:
        self._entity = entity

    def __getitem__(self, component: Any) -> Any:
        return self._entity[component]

    def __setitem__(self, component: Any, value: Any) -> None:
        self._entity[component] = value

    def __delitem__(self, component: Any) -> None:
        del self._entity[component]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entity._read(Handle.component_list))

    def __len__(self) -> int:
        return len(self._entity._read(Handle.component_list))

    def __repr__(self) -> str:
        return repr(dict(self))


class Fields(MutableMapping[str, Any]):
    """The fields of one entity's component, by name. What it gives are copies.

    Further keys lead into a field: `fields["items", 0, "count"]`. A missing key or index there
    reads as None.
    """

    def __init__(self, entity: Entity, component: str) -> None:
        self._entity = entity
        self._component = component

    def _part(self, path: tuple[Any, ...]) -> tuple[Any, ...]:
        return self._component, path[0], by_name(path[1:]), self._entity._scene

    def __getitem__(self, field: str | tuple[Any, ...]) -> Any:
        if isinstance(field, tuple):
            return self._entity._read(Handle.part_get, *self._part(field))
        return self._entity._read(Handle.field_get, self._component, field, self._entity._scene)

    def __setitem__(self, field: str | tuple[Any, ...], value: Any) -> None:
        if isinstance(field, tuple):
            self._entity._write(Handle.part_set, *self._part(field), by_name(value))
        else:
            self._entity[self._component] = {field: value}

    def __delitem__(self, field: str | tuple[Any, ...]) -> None:
        if not isinstance(field, tuple):
            raise MisuseError(
                f"a field belongs to the type: use `alter {self._component} drop {field}`"
            )
        self._entity._write(Handle.part_remove, *self._part(field))

    def __iter__(self) -> Iterator[str]:
        return (field.name for field in self._entity._scene.fields(self._component))

    def __len__(self) -> int:
        return len(self._entity._scene.fields(self._component))

    def __repr__(self) -> str:
        return repr(dict(self))
