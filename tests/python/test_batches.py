import asyncio

import pytest

import scenedb
from parts import Health, Target, names


def test_placeholders(db):
    batch = db.batch()
    player = batch.keyed("player")
    batch.rename(player, "Player")
    pet = batch.create("Pet", player, tags=["pet"], components=[Health(3), Target(player)])
    batch.set_column("Transform.position", [player, pet], [(1, 0, 0), (0, 1, 0)])
    batch.set_meta("pet", pet)
    ticket = batch.submit(save="slot.scndb", label="autosave")
    assert len(batch) == 0 and ticket.wait().revision == 1 and ticket.done()
    assert ticket.resolve(pet) == db.meta["pet"] == db.find("/Player/Pet")
    assert ticket.resolve(pet)[Target].entity == db.find_key("player")
    assert ticket.resolve(pet).world_position == (1, 1, 0)
    assert scenedb.peek("slot.scndb").entities == 2
    with pytest.raises(scenedb.MisuseError, match="earlier submit"):
        batch.rename(pet, "Stale")
    with pytest.raises(scenedb.WrongTypeError):
        db.rename(pet, "Not an entity")


def test_a_failure_names_the_operation(db):
    batch = db.batch()
    batch.create("A")
    batch.rename(99, "B")
    with pytest.raises(scenedb.NotFoundError) as caught:
        batch.submit().wait()
    assert caught.value.operation == 1 and db.roots == ()


def test_skipping_and_sweeping(level):
    batch = level.batch(skip_missing=True)
    batch.set(99, Health())
    batch.remove_tag(level.find("/Level/Goblin"), "absent")
    batch.destroy_untouched("#enemy")
    assert batch.submit().wait()[1:] == (1, 1)
    assert names(level.select("#enemy")) == ["Goblin"]


def test_the_background_threads_warnings_arrive(db):
    batch = db.batch()
    batch.create("Twin")
    batch.create("Twin")
    with pytest.warns(scenedb.SceneWarning, match="Twin"):
        batch.submit().wait()


def test_apply(db):
    batch = db.batch()
    made = batch.create("A")
    with db.write() as txn:
        assert txn.apply(batch).resolve(made).name == "A"
        batch.clear()
        batch.create("B")
        batch.rename(99, "C")
        with pytest.raises(scenedb.NotFoundError):
            txn.apply(batch)
    assert names(db.roots) == ["A"]


def test_a_full_queue_keeps_the_batch_and_closing_flushes():
    with scenedb.create("a.scndb", queue_limit=1) as db:
        batch = db.batch()
        db.write()  # dropped at once, so it holds nothing
        held = db.write()
        batch.create("First")
        ticket = batch.submit()
        with pytest.raises(TimeoutError):
            ticket.wait(0.01)
        batch.create("Second")
        with pytest.raises(scenedb.QueueFullError):
            batch.submit()
        assert len(batch) == 1
    assert held.closed and ticket.wait(0).revision == 1
    with pytest.raises(scenedb.MisuseError, match="closed"):
        batch.submit()


def test_awaiting_a_ticket(db):
    async def main():
        txn = db.write()
        batch = db.batch()
        batch.create("A")
        asyncio.get_running_loop().call_later(0.02, txn.rollback)
        return await batch.submit()

    assert asyncio.run(main()).revision == 1
