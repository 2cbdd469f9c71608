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


def test_references_prefabs_and_keyed_tags(db):
    db.execute("create ~/Goblin/Arm/Sword")
    batch = db.batch()
    for round in range(2):
        goblin = batch.instantiate_keyed(batch.find("~/Goblin"), "g1")
        batch.set(batch.find("Arm/Sword", goblin), Health(round), Target(batch.ref("g1")))
        batch.set(goblin, Target(batch.ref("nobody")))
        kept = batch.add_keyed_tag(goblin, "slow")
        batch.remove_keyed_tag(goblin, batch.add_keyed_tag(goblin, "slow"))
        batch.set_user_version(4)
        ticket = batch.submit()
        assert ticket.resolve(goblin).tags.instances()[round:] == [
            ("slow", ticket.resolve_tag(kept))
        ]
    [goblin] = db.roots
    sword = goblin.find("Arm/Sword")
    assert (sword[Health].hp, sword[Target], goblin[Target]) == (1, Target(goblin), Target(None))
    assert db.user_version == 4


@pytest.mark.parametrize("keep", [False, True])
def test_a_whole_world(db, keep):
    for key in (1, 2):
        db.create(key=key, tags=["old"], components=[Health(), Target()])
    batch = db.batch()
    listed = [batch.keyed(2), batch.keyed(1)]
    batch.set(listed[0], Health(5))
    batch.keep_order(listed)
    batch.remove_untouched(listed, keep_unmentioned=keep)
    batch.submit().wait()
    others = ["Target"] if keep else []
    assert [(root.key, list(root.components), "old" in root.tags) for root in db.roots] == [
        (2, ["Health", *others], keep),
        (1, others, keep),
    ]
