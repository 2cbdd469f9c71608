"""What a scene does with other files: imports, exports, diffs and salvage."""

from __future__ import annotations

import contextlib
import os
from typing import Any, NamedTuple

from ._bridge import Handle, Path, Progress
from ._entity import Entity, EntitySource
from ._errors import InvalidError
from ._streams import Bytes, Source, native_source
from ._values import Forest

_IMPORT_FULL, _IMPORT_UPDATE = 1, 2
_EXPORT_FORMATS = {None: 0, "dump": 1, "gltf": 2, "dot": 5}
_DIFF_MATCHES = {None: 0, "id": 1, "key": 2, "path": 3}


class Loss(NamedTuple):
    """One kind of thing that is "lost", or is "stale" and may be from an earlier commit.

    `what` is such as "entity", "name" or "component", and `subject` is the tag, component or
    metadata name. `number` is None if it is not known. The entities lie within `ids`.
    """

    state: str
    what: str
    subject: str
    number: int | None
    ids: range


class SalvageReport(NamedTuple):
    """No losses means that the scene is whole."""

    entities: int
    losses: list[Loss]


class _Imported(NamedTuple):
    format: str
    entities: int
    roots: list[Entity]
    warnings: int


class ImportReport(_Imported):
    """It unpacks into four values, and has three more by name."""

    files = 0  # that were parsed
    destroyed = 0  # by an update
    unexpanded = 0  # instances that `full` would expand


class Difference(NamedTuple):
    """`old` is the file's value and `new` the scene's. `subject` is a tag, component or name."""

    kind: str
    entity: Entity | None
    locator: str
    subject: str
    field: str
    old: Any
    new: Any


def _choose(what: str, choice: str | None, choices: dict[str | None, int]) -> int:
    if choice not in choices:
        raise InvalidError(f"{what} is one of {', '.join(filter(None, choices))}, not {choice!r}")
    return choices[choice]


class SceneFiles(EntitySource):
    """What is read is a path, bytes or a file object. `Database.restore` tells of the options."""

    def _reading(self) -> contextlib.AbstractContextManager[EntitySource]:
        """Gives a scene in which several calls see one revision."""
        raise NotImplementedError

    def import_file(
        self,
        path: Source,
        parent: Any = Forest.SCENE,
        *,
        tag: str | None = None,
        key_prefix: str | None = None,
        full: bool = False,
        update: bool = False,
        project: Path | None = None,
        path_in_project: str | None = None,
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Adds a glTF, Godot or Unity scene, a dump or a save. Repairs come as SceneWarning.

        `key_prefix` goes before each key, so that one level can be loaded twice. With `full`,
        and for a project's folder, instances are expanded and properties are fields. `update`
        revises an earlier such import. `project` is the folder of a file that lies outside it, and
        `path_in_project` the path that the file stands for there.
        """
        flags = (_IMPORT_FULL if full else 0) | (_IMPORT_UPDATE if update else 0)
        folder = None if project is None else os.fsencode(project)
        source = native_source(path, seal_key, allow_unsealed, max_size)
        with self._writing():
            under = self._id(parent)
            format, entities, roots, warnings, *more = self._write(
                Handle.import_file,
                source,
                under,
                tag,
                key_prefix,
                flags,
                folder,
                path_in_project,
                progress,
            )
            added = self._read(Handle.children, under)[-8 * roots :] if roots else bytearray()
        report = ImportReport(format, entities, self._entities(added), warnings)
        report.files, report.destroyed, report.unexpanded = more
        return report

    def export_file(
        self,
        path: Path,
        roots: Any = None,
        *,
        format: str | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Writes a "dump", "gltf" or "dot" file, by default as its extension says, of all or of
        some subtrees. Gives the number of entities."""
        chosen = _choose("format", format, _EXPORT_FORMATS)
        with self._reading() as scene:
            ids = None if roots is None else scene._ids(roots)
            return scene._read(Handle.export_file, os.fsencode(path), chosen, ids, progress)

    def diff(
        self,
        path: Source | int,
        *,
        by: str | None = None,
        id_locators: bool = False,
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
    ) -> list[Difference]:
        """What changed since a save, dump or source file, pairing by "id", "key" or "path". A
        number is a revision in the stored history.

        With `id_locators`, each locator is "@id". On a deep chain, whole paths take quadratic time.
        """
        options = (seal_key, allow_unsealed, max_size)
        source = path if isinstance(path, int) else native_source(path, *options)
        found = self._read(Handle.diff, source, _choose("by", by, _DIFF_MATCHES), id_locators, self)
        return [Difference(*difference) for difference in found]

    def salvage(
        self,
        source: Source,
        *,
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
        progress: Progress | None = None,
    ) -> SalvageReport:
        """Fills an empty database with what can be trusted of a damaged save."""
        damaged = native_source(source, seal_key, allow_unsealed, max_size, takes_bytes_path=False)
        entities, found = self._write(Handle.salvage, damaged, progress)
        losses = [
            Loss(state, what, subject, number or None, range(first, last + 1 if first else 0))
            for state, what, subject, number, first, last in found
        ]
        return SalvageReport(entities, losses)
