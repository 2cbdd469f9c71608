"""Hooks and events: one program's behaviour for what anybody commits."""

from __future__ import annotations

import dataclasses
import functools
import typing
from typing import Any, Callable, Generic, Optional

from ._bridge import Handle, T
from ._classes import ClassLayout, class_layout
from ._connection import Connection, Transaction
from ._entity import Entity
from ._values import Forest


@dataclasses.dataclass(frozen=True)
class HookCall(Generic[T]):
    runtime: Runtime
    txn: Transaction
    """A snapshot of the revision that the runtime has reached. It ends when the hook returns."""
    entity: Entity
    value: T
    """For a component that has left, the last one seen."""
    old: T | None
    """For `changed`."""
    event: Any
    """For `receive`."""


Hook = Optional[Callable[[HookCall[T]], object]]


class Runtime:
    """Runs hooks on the thread that calls it. If hooks raise, the others still run, and the first
    exception comes out of that call."""

    def __init__(self, database: Connection) -> None:
        self._database = database
        self._handle = database._adopt(database._handle.create_runtime())
        self._hooked: dict[str, tuple[type, ClassLayout, dict[str, Any]]] = {}

    def register(
        self,
        component: type[T],
        *,
        added: Hook[T] = None,
        begin_simulation: Hook[T] = None,
        changed: Hook[T] = None,
        end_simulation: Hook[T] = None,
        removing: Hook[T] = None,
        receive: Hook[T] = None,
    ) -> None:
        """Hooks a component type. `receive` returns true to consume the event."""
        layout = self._database._layout(component)
        hooks = {
            "added": added,
            "begin_simulation": begin_simulation,
            "changed": changed,
            "end_simulation": end_simulation,
            "removing": removing,
            "receive": receive,
        }
        # The extension points at the layout from the moment that it registers it.
        entry = (component, layout, hooks)
        self._hooked.setdefault(layout.name, entry)
        self._handle.register_hooks(layout.handle, *(hook is not None for hook in hooks.values()))
        self._hooked[layout.name] = entry

    def _dispatch(
        self, event: Any, hook: str, component: str, txn: Handle, id: int, value: Any, old: Any
    ) -> bool:
        _, layout, hooks = self._hooked[component]
        snapshot = Transaction(self._database, txn)
        before = layout.build(old) if hook == "changed" else None
        call = HookCall(self, snapshot, Entity(snapshot, id), layout.build(value), before, event)
        answer = hooks[hook](call)
        return hook == "receive" and bool(answer)

    def _callbacks(self, event: Any = None) -> tuple[Any, Connection]:
        return functools.partial(self._dispatch, event), self._database

    def update(self) -> None:
        """Runs the hooks for the net difference since the last update."""
        self._handle.update(self._callbacks())

    def write(self, **options: Any) -> Transaction:
        """Like `Database.write`, but the commit also updates."""
        txn = self._database.write(**options)
        txn._finish = functools.partial(self._handle.runtime_commit, self._callbacks())
        return txn

    def start_simulation(self) -> None:
        self._handle.start_simulation(self._callbacks())

    def stop_simulation(self) -> None:
        self._handle.stop_simulation(self._callbacks())

    @property
    def simulating(self) -> bool:
        return self._handle.runtime_state()[1]

    @property
    def revision(self) -> int:
        """The revision that the hooks have reached."""
        return self._handle.runtime_state()[0]

    def get(self, entity: Any, component: type[T]) -> T | None:
        """The runtime's value of a hooked component. Inside a hook, one that is entering the scene
        first has its own hooks run."""
        hooked, layout, _ = self._hooked.get(class_layout(component).name, (None, None, None))
        if hooked is not component or layout is None:
            return None
        values = self._handle.runtime_get(
            self._callbacks(), self._database._id(entity), layout.handle
        )
        return None if values is None else typing.cast(T, layout.build(values))

    def send_down(self, event: Any, entity: Any = Forest.SCENE) -> bool:
        """Offers any object to the entity's components, then to its subtree's, until one consumes
        it. Tells whether one did."""
        return self._handle.send_event(self._callbacks(event), self._database._id(entity), False)

    def send_up(self, event: Any, entity: Any) -> bool:
        """The same, but on to each ancestor."""
        return self._handle.send_event(self._callbacks(event), self._database._id(entity), True)

    def close(self) -> None:
        """Runs the hooks as if everything left the scene, and ends the runtime."""
        try:
            if not self._handle.is_closed():
                self._handle.shut_down(self._callbacks())
        finally:
            self._handle.close()

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
