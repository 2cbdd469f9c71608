"""The commits of the change log."""

from __future__ import annotations

import datetime
from typing import Any, NamedTuple


class Change(NamedTuple):
    """One kind of change, such as "created", to a run of ids. `name` is its tag or component."""

    kind: str
    name: str
    ids: range


class Commit(NamedTuple):
    """If `reset` is set, anything may have changed: start again from the current state."""

    revision: int
    token: int
    time: datetime.datetime
    origin: str
    label: str
    changes: list[Change]
    reset: bool


def from_epoch(time_ms: int) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(time_ms / 1000, datetime.timezone.utc)


def make_commit(parts: tuple[Any, ...]) -> Commit:
    revision, token, time_ms, origin, label, runs, reset = parts
    changes = [Change(kind, name, range(first, first + count)) for kind, name, first, count in runs]
    return Commit(revision, token, from_epoch(time_ms), origin, label, changes, reset)
