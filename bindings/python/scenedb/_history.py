"""What a scene does with changesets: applying, merging and the stored history."""

from __future__ import annotations

import datetime
from typing import Any, NamedTuple

from . import _arrays, _native
from ._bridge import Handle
from ._changeset import Changeset, Conflict, Policy, Referee, bytes_of
from ._entity import Entity
from ._errors import NotFoundError
from ._files import SceneFiles
from ._log import from_epoch
from ._streams import Bytes, Source, native_source


class HistoryInfo(NamedTuple):
    """The history has each commit after the revision `since`. A limit of 0 is none."""

    since: int
    bytes: int
    max_bytes: int
    max_commits: int


class HistoryEntry(NamedTuple):
    revision: int
    time: datetime.datetime
    origin: str
    label: str
    changeset: Changeset


class HistoryRow(NamedTuple):
    """One difference, and the commit that made it."""

    revision: int
    time: datetime.datetime
    origin: str
    label: str
    entity: Entity | None
    change: str
    subject: str
    field: str
    old: Any
    new: Any


class SceneHistory(SceneFiles):
    """`conflicts` says what to do about each conflict: "refuse" it, "keep" what the scene has, or
    "replace" that. It may be a function that takes a Conflict, gives one of those, and does not use
    the database. If any is refused, nothing changes, and ConflictError lists them."""

    def apply_changeset(
        self, changeset: Changeset, *, conflicts: Policy = "refuse"
    ) -> list[Conflict]:
        """Makes the changes in the database that they were recorded in, or in a copy that has made
        no entities of its own. Gives the conflicts that were settled."""
        with Referee(self, conflicts) as referee:
            self._write(Handle.apply_changeset, bytes_of(changeset), referee)
        return referee.settled

    def merge(
        self,
        theirs: Source,
        base: Source | None,
        *,
        conflicts: Policy = "refuse",
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
    ) -> list[Conflict]:
        """Makes the changes that lead from `base` to `theirs`, which are saves or dumps, and gives
        the conflicts that were settled. A base of None is an empty scene."""
        options = (seal_key, allow_unsealed, max_size)
        start = None if base is None else native_source(base, *options, takes_bytes_path=False)
        end = native_source(theirs, *options, takes_bytes_path=False)
        with Referee(self, conflicts) as referee:
            self._write(Handle.merge, end, start, referee)
        return referee.settled

    def changeset_since(
        self,
        start: int | Source,
        *,
        seal_key: Bytes | None = None,
        allow_unsealed: bool = False,
        max_size: int = 0,
    ) -> Changeset:
        """What has changed since a revision in the stored history, or since a save or a dump."""
        if isinstance(start, int):
            return Changeset._of(self._read(Handle.history_since, start))
        source = native_source(start, seal_key, allow_unsealed, max_size, takes_bytes_path=False)
        return Changeset._of(self._read(Handle.changeset_from, source))

    def start_history(self, *, max_bytes: int = 0, max_commits: int = 0) -> None:
        """Makes every writer keep its changesets in the file, or sets the limits. With neither, the
        history takes 64 MiB."""
        self._write(Handle.history_start, max_bytes, max_commits)

    def stop_history(self) -> None:
        """Drops the stored history, if there is one."""
        self._write(Handle.history_stop)

    def history_info(self) -> HistoryInfo | None:
        """None if the file keeps no history."""
        parts = self._read(Handle.history_info)
        return HistoryInfo(*parts) if parts else None

    def history_entry(self, revision: int) -> HistoryEntry:
        """Raises NotFoundError for a revision that the stored history does not have."""
        time_ms, origin, label, changeset = self._read(Handle.history_read, revision)
        return HistoryEntry(revision, from_epoch(time_ms), origin, label, Changeset._of(changeset))

    def history(self, entities: Any = None, *, since: int = 0) -> list[HistoryRow]:
        """Who changed the entities, or anything, when and from what, the newest commit first. An id
        may be that of a destroyed entity."""
        with self._reading() as scene:
            assert isinstance(scene, SceneHistory)
            info = scene.history_info()
            if not info:
                raise NotFoundError("the file keeps no history; start_history starts one")
            wanted = None
            if entities is not None:
                wanted = set(_arrays.id_list(bytearray(scene._ids(entities))))
            revisions = range(scene._read(Handle.revision), max(since, info.since), -1)
            return [
                HistoryRow(*entry[:4], entity, change, *rest)
                for entry in map(scene.history_entry, revisions)
                for change, entity, _, *rest in _native.list_changeset(
                    bytes(entry.changeset), wanted, self
                )
            ]

    def revert(self, revision: int) -> None:
        """Makes the scene what it was at a revision in the stored history, as a new change."""
        self._write(Handle.history_revert, revision)
