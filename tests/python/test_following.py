import asyncio
import ctypes
import select
import sys
import threading

import pytest

import scenedb
from parts import Health, names


def becomes_ready(follower):
    if sys.platform != "win32":
        return select.select([follower], [], [], 30)[0]
    return ctypes.windll.kernel32.WaitForSingleObject(follower.fileno(), 30_000) == 0


def test_subscription(db):
    with db.subscribe(skip_origin="me") as commits:
        assert commits.poll() is None
        with db.write(origin="me") as txn:
            txn.create("Mine")
        with db.write(origin="editor", label="spawn") as txn:
            txn.add_tag(txn.create_many(3), "enemy")
        assert becomes_ready(commits)
        commit = next(commits)
        assert (commit.revision, commit.origin, commit.label) == (2, "editor", "spawn")
        assert {("created", "", range(2, 5)), ("tag", "enemy", range(2, 5))} <= set(commit.changes)
        assert commits.poll(0.01) is None
    assert db.subscribe(since=1).poll() == commit == db.log(since=1)[0]


def test_live_query(level):
    goblin, archer = level.select("#enemy")
    weak = level.watch("#enemy[Health.hp < $hp]", {"hp": 10}, enter_all=True)
    assert weak.poll().entered == [archer]
    level.create("Unrelated")
    assert weak.poll() is None
    goblin.set(Health(1))
    archer.destroy()
    assert next(weak)[1:] == ([goblin], [archer], [], False)
    goblin.set(Health(2))
    with level.read() as txn:
        goblin.set(Health(3))
        assert weak.step(txn).changed[0][Health].hp == 2
    assert weak.matches == [goblin]


def test_closing_the_database_ends_a_loop_on_another_thread(db):
    commits, seen, first = db.subscribe(), [], threading.Event()

    def follow():
        for commit in commits:
            seen.append(commit.revision)
            first.set()
        seen.append("ended")

    thread = threading.Thread(target=follow)
    thread.start()
    db.create()
    assert first.wait(30)
    db.close()
    thread.join()
    assert seen == [1, "ended"]


def test_asyncio(db):
    async def main():
        live, loop, seen = db.watch("#new"), asyncio.get_running_loop(), []
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(live.__anext__(), 0.01)
        loop.call_later(0.01, lambda: db.create("A", tags=["new"]))
        async for update in live:
            seen += names(update.entered)
            loop.call_later(0.01, live.close)
        return seen

    assert asyncio.run(asyncio.wait_for(main(), 30)) == ["A"]


def test_hooks(level):
    log = []

    def note(hook):
        return lambda call: log.append((hook, call.value.hp, call.old and call.old.hp))

    hooks = ["added", "begin_simulation", "changed", "end_simulation", "removing"]
    with level.runtime() as runtime:
        runtime.register(Health, **{hook: note(hook) for hook in hooks})
        level.find("/Level/Archer").destroy()
        runtime.start_simulation()
        with runtime.write() as txn:
            txn.set("/Level/Goblin", Health(7))
        assert runtime.simulating and runtime.revision == txn.committed_revision
        assert runtime.get("/Level/Goblin", Health) == Health(7)
        assert runtime.get("/Level", Health) is None
        with pytest.raises(scenedb.ExistsError):
            runtime.register(Health)
    assert log == list(zip(hooks, [30, 30, 7, 7, 7], [None, None, 30, None, None]))


def test_events(level):
    def receive(call):
        call.event.append(call.entity.name)
        return call.value.hp < 10

    runtime = level.runtime()
    runtime.register(Health, receive=receive)
    down, up = [], []
    assert runtime.send_down(down) and not runtime.send_up(up, "/Level/Goblin/Sword")
    assert (down, up) == (["Goblin", "Archer"], ["Goblin"])


def test_hooks_may_write_raise_and_keep_their_call(level):
    calls = []

    def added(call):
        calls.append(call)
        if call.entity.name == "Goblin":
            with call.runtime.write() as txn:
                txn.create("Minion", components=[Health()])
            raise ZeroDivisionError

    runtime = level.runtime()
    runtime.register(Health, added=added)
    with pytest.raises(ZeroDivisionError):
        runtime.update()
    assert sorted(call.entity.name for call in calls) == ["Archer", "Goblin", "Minion"]
    with pytest.raises(scenedb.MisuseError, match="closed"):
        calls[0].txn.find("/Level")


def test_a_hook_may_close_the_database(level):
    runtime = level.runtime()
    runtime.register(Health, added=lambda call: level.close())
    runtime.update()
    with pytest.raises(scenedb.MisuseError, match="closed"):
        runtime.update()
