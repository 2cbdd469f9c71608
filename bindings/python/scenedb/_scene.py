"""What a database and a transaction both offer."""

from __future__ import annotations

import array
import contextlib
import operator
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Any, Callable, NamedTuple

from . import _arrays, _native
from ._arrays import Column
from ._bridge import Handle, Pairs, T, pairs
from ._entity import Entity
from ._errors import Error, InvalidError, NotFoundError
from ._history import SceneHistory
from ._layout import Layout
from ._log import Commit, make_commit
from ._rows import Result
from ._values import Forest, Key, pack_id


class _Counts(NamedTuple):
    entities: int
    shelved: int
    groups: int
    component_types: int
    revision: int
    oldest_logged_revision: int
    file_size: int
    format_version: int


class Stats(_Counts):
    """Sizes and counts. As in `os.stat_result`, the last members are no part of the tuple.

    They tell of the oldest other transaction on the file, in any process, and are None if there is
    none. While it lasts, the file cannot reuse the pages that it sees.
    """

    oldest_reader_revision: int | None = None
    oldest_reader_process: int | None = None


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise InvalidError("a statement cannot hold a NUL character: bind it as a parameter")
    return str.encode(text)


class Scene(SceneHistory):
    """A scene to read and change: a Database or a Transaction."""

    def _reading(self) -> contextlib.AbstractContextManager[Scene]:
        return contextlib.nullcontext(self)

    def _world(self) -> Handle:
        """The database's cache of world transforms."""
        raise NotImplementedError

    def _run(self, text: bytes, start: int, parameters: Pairs) -> tuple[int, _native.Table] | None:
        return self._read(Handle.execute, text, start, parameters, self)

    @contextlib.contextmanager
    def _savepoint(self) -> Iterator[None]:
        savepoint = self._write(Handle.savepoint_begin)
        try:
            yield
        except BaseException:
            with contextlib.suppress(Error):  # an ended or poisoned transaction keeps nothing
                self._write(Handle.savepoint_rollback, savepoint)
                self._write(Handle.savepoint_release, savepoint)
            raise
        self._write(Handle.savepoint_release, savepoint)

    def _id(self, entity: Any) -> int:
        if isinstance(entity, str):
            return self._selecting(Handle.match_one, entity, ())
        return super()._id(entity)

    def _ids(self, entities: Any) -> bytes:
        if isinstance(entities, str):
            return bytes(self._match(entities, (), tree_order=True))
        return super()._ids(entities)

    # Statements and selectors

    def execute(
        self, statements: str, parameters: Mapping[str, Any] | None = None, /, **named: Any
    ) -> Result:
        """Runs statements, with values for their $parameters, and gives the rows of the last.

        Each is all or nothing. The first that fails raises, and those before it stay done.
        """
        text, bound, start, table = _encode(statements), pairs(parameters, named), 0, None
        try:
            while start < len(text) and (step := self._run(text, start, bound)):
                start, table = step
        except Error as error:
            error._locate(statements, start)
            raise
        return self._result(table) if table else Result()

    def _result(self, table: _native.Table) -> Result:
        columns, rows, changed, created = table
        return Result(columns, rows, changed, self._entities(created) if created else None)

    def _selecting(self, method: Callable[..., T], selector: str, bound: Pairs, *rest: Any) -> T:
        try:
            return self._read(method, _encode(selector), bound, self, *rest)
        except Error as error:
            error._locate(selector)
            raise

    def _match(
        self, selector: str, bound: Pairs, layouts: Iterable[Layout] = (), tree_order: bool = False
    ) -> bytearray:
        handles = tuple(layout.handle for layout in layouts)
        count, ids, _ = self._selecting(Handle.match, selector, bound, tree_order, handles, None)
        return ids[: 8 * count] if ids else bytearray()

    def _match_arrays(self, selector: str, bound: Pairs, layout: Layout) -> Column:
        options = (False, (layout.handle,), _arrays.allocate)
        count, ids, structs = self._selecting(Handle.match, selector, bound, *options)
        values = _arrays.unpack(layout, _arrays.shrink(structs, count * layout.size))
        return Column(_arrays.id_array(_arrays.shrink(ids, count * 8)), values)

    def select(self, selector: str, /, **parameters: Any) -> list[Entity]:
        """The matches, in tree order."""
        return self._entities(self._match(selector, pairs(None, parameters), tree_order=True))

    def ids(self, selector: str, /, **parameters: Any) -> Any:
        """The matches' ids in ascending order: a NumPy array, or without NumPy a list."""
        return _arrays.id_array(self._match(selector, pairs(None, parameters)))

    def one(self, selector: str, /, **parameters: Any) -> Entity:
        """The only match. Raises NotFoundError or AmbiguousError if there is not exactly one."""
        id = self._selecting(Handle.match_one, selector, pairs(None, parameters))
        if id >= Forest.SCENE:
            raise NotFoundError(f"{selector} is a forest, not an entity")
        return Entity(self, id)

    def query(self, selector: str, /, *components: type, **parameters: Any) -> list[Any]:
        """A tuple of the entity and its components for each match that has them all, by id."""
        with self._reading() as scene:
            layouts = [scene._layout(component) for component in components]
            ids = scene._match(selector, pairs(None, parameters), layouts)
            columns = [scene._values(bytes(ids), layout) for layout in layouts]
        return list(zip(self._entities(ids), *columns))

    # Finding one entity

    def entity(self, entity: int | Entity) -> Entity:
        """The entity with an id, as this scene sees it. Raises NotFoundError if it is not alive."""
        id = self._id(entity)
        if not self._read(Handle.is_alive, id):
            raise NotFoundError(f"there is no entity @{id}")
        return Entity(self, id)

    def find(self, path: str) -> Entity | None:
        """Follows a plain path, which has no wildcards and no quoting."""
        id = self._read(Handle.find_path, Forest.SCENE, path)
        return Entity(self, id) if id else None

    def find_key(self, key: Key) -> Entity | None:
        id = self._read(Handle.find_key, key)
        return Entity(self, id) if id else None

    @property
    def roots(self) -> tuple[Entity, ...]:
        return tuple(self._entities(self._read(Handle.children, Forest.SCENE)))

    @property
    def shelf(self) -> tuple[Entity, ...]:
        """The roots of the shelf."""
        return tuple(self._entities(self._read(Handle.children, Forest.SHELF)))

    def near(self, center: Iterable[float], radius: float) -> list[Entity]:
        """The entities whose world position is within the radius, by id."""
        return self._entities(self._read(Handle.find_near, tuple(center), radius))

    # Many at once

    def create_many(
        self, names: int | Iterable[str | None], parent: Any = None, *, nesting: Any = None
    ) -> range:
        """Creates an entity for each name, or a number of unnamed ones, and gives their ids.

        `parent` is one for all or one for each. To make a tree in one call, `nesting` gives each
        entity the index of an earlier one as its parent, or -1 for `parent`.
        """
        if isinstance(names, str):
            raise InvalidError("create_many takes several names: use create for one")
        texts: tuple[str | None, ...] | None
        if isinstance(names, Iterable):
            texts = tuple(names)
            count = len(texts)
        else:
            texts, count = None, operator.index(names)
        if count < 0:
            raise InvalidError(f"{count} is not a number of entities")
        if _arrays.is_array(nesting):
            indexes = _arrays.pack_integers(nesting)
        else:
            indexes = array.array("q", () if nesting is None else nesting).tobytes()
        with self._writing():
            parent = Forest.SCENE if parent is None else parent
            parents = pack_id(self._id(parent)) if isinstance(parent, str) else self._ids(parent)
            if nesting is not None and (len(indexes) != 8 * count or len(parents) != 8):
                raise InvalidError(f"nesting needs {count} indexes and one parent")
            if len(parents) not in (8, 8 * count):
                raise InvalidError(f"{len(parents) // 8} parents were given for {count} entities")
            first = self._write(Handle.create_many, count, texts, parents, indexes)
        return range(first, first + count)

    def make_prefab(
        self, entity: Any, name: str | None = None, parent: Any = Forest.SHELF
    ) -> Entity:
        """Copies a subtree to the shelf, and gives the copy's root a group of the whole copy."""
        with self._writing():
            return Entity(self, self._change(Handle.make_prefab, entity, self._id(parent), name))

    def _values(self, ids: bytes, layout: Layout) -> list[Any]:
        return list(map(layout.build, self._read(Handle.component_get, ids, layout.handle, self)))

    def column(self, column: type | str, entities: Any = "//*", /, **parameters: Any) -> Column:
        """Reads a field, such as "Transform.position", or a whole component of many entities.

        With a selector, they are its matches that have the component, by id. Numbers come as a
        NumPy array, structured for a component or a struct. Other values, and all without NumPy,
        come as a list.
        """
        with self._reading() as scene:
            layout = scene._column_layout(column)
            as_array = bool(layout.is_numeric and _arrays.numpy())
            if as_array and isinstance(entities, str):
                return scene._match_arrays(entities, pairs(None, parameters), layout)
            ids = scene._chosen(entities, parameters, layout)
            if as_array:
                structs = scene._read(Handle.component_structs, ids, layout.handle)
                values = _arrays.unpack(layout, structs)
            else:
                values = scene._values(ids, layout)
        return Column(_arrays.id_array(bytearray(ids)), values)

    def _chosen(self, entities: Any, parameters: dict[str, Any], *layouts: Layout) -> bytes:
        if isinstance(entities, str):
            return bytes(self._match(entities, pairs(None, parameters), layouts))
        return self._ids(entities)

    def world_matrices(self, entities: Any = "//*", /, **parameters: Any) -> Column:
        """World matrices as rows of 16. The database keeps them, and recomputes what has moved."""
        with self._reading() as scene:
            ids = scene._chosen(entities, parameters)
            block = scene._read(Handle.world_matrices, self._world(), ids)
        return Column(_arrays.id_array(bytearray(ids)), _arrays.matrices(block))

    # The file as a whole

    @property
    def revision(self) -> int:
        """The newest revision, or the one that a transaction began at."""
        return self._read(Handle.revision)

    @property
    def meta(self) -> Metadata:
        return Metadata(self)

    @property
    def user_version(self) -> int:
        return self._read(Handle.user_version)

    @user_version.setter
    def user_version(self, version: int) -> None:
        self._write(Handle.set_user_version, version)

    def stats(self) -> Stats:
        *counts, revision, process = self._read(Handle.stats)
        stats = Stats(*counts)
        if process:
            stats.oldest_reader_revision, stats.oldest_reader_process = revision, process
        return stats

    def component_names(self) -> list[str]:
        """The stored component types, in the order they were defined."""
        return self._read(Handle.component_list, 0)

    def tag_counts(self, prefix: str = "") -> dict[str, int]:
        """For each tag in use, how many entities hold exactly that type."""
        return dict(self._read(Handle.tag_counts, prefix))

    def log(self, since: int = 0) -> list[Commit]:
        """The commits after a revision, as far as the log still has them."""
        with self._reading() as scene:
            stats = scene.stats()
            oldest = stats.oldest_logged_revision or stats.revision + 1
            revisions = range(max(since + 1, oldest), stats.revision + 1)
            return [make_commit(scene._read(Handle.log_read, number)) for number in revisions]


class Metadata(MutableMapping[str, Any]):
    """A file's few small named values, for a load screen."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def _all(self) -> dict[str, Any]:
        return dict(self._scene._read(Handle.meta_list, self._scene))

    def __getitem__(self, name: str) -> Any:
        return self._scene._read(Handle.meta_get, name, self._scene)

    def __setitem__(self, name: str, value: Any) -> None:
        self._scene.set_meta(name, value)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise NotFoundError(f"there is no metadata named {name!r}")
        self._scene.set_meta(name, None)

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def __repr__(self) -> str:
        return repr(self._all())
