"""What a statement gives."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any, ClassVar

from ._entity import Entity
from ._errors import AmbiguousError, NotFoundError


class Row(tuple[Any, ...]):
    """A tuple whose values also go by their column's name: `row["hp"]` or `row.hp`."""

    __slots__ = ()
    _columns: ClassVar[tuple[str, ...]] = ()

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if key not in self._columns:
                raise NotFoundError(f"no column {key!r} among {', '.join(self._columns)}")
            key = self._columns.index(key)
        return super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no column {name!r} among {', '.join(self._columns)}")

    def keys(self) -> tuple[str, ...]:
        """The columns' names, so that `dict(row)` works."""
        return self._columns

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._columns, self))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_row, (self._columns, tuple(self))


@functools.lru_cache(maxsize=256)
def _row_type(columns: tuple[str, ...]) -> type[Row]:
    # Properties let a column named `count` or `index` win over the tuple's method.
    members: dict[str, Any] = {
        name: property(operator.itemgetter(columns.index(name)))
        for name in columns
        if name.isidentifier() and name != "keys" and not name.startswith("__")
    }
    return type("Row", (Row,), {**members, "__slots__": (), "_columns": columns})


def _make_row(columns: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return _row_type(columns)(values)


class Result(list[Row]):
    """A statement's rows. They are all read at once, so they outlive the transaction."""

    def __init__(
        self,
        columns: Sequence[str] | None = None,
        rows: list[tuple[Any, ...]] | None = None,
        changed: int = 0,
        created: list[Entity] | None = None,
    ) -> None:
        self.columns = tuple(columns or ())
        self.changed = changed
        """How many entities the statement changed."""
        self.created = created or []
        """What `create` or `prefab` made, or the root of each copy that `instantiate` made."""
        if rows:
            self += map(_row_type(self.columns), rows)

    def one(self) -> Row:
        """The only row. Raises NotFoundError or AmbiguousError if there is not exactly one."""
        if len(self) != 1:
            raise (AmbiguousError if self else NotFoundError)(f"{len(self)} rows, not one")
        return self[0]

    def scalar(self) -> Any:
        """The first value of the only row."""
        return self.one()[0]
