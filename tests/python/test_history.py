"""Changesets, undo, the stored history and merging."""

import pickle
import threading

import pytest

import scenedb
from parts import Health, names, needs_formats, needs_packed, needs_sql


def hit_points(db):
    return [health.hp for _, health in db.query("#enemy", Health)]


def test_a_changeset_travels_and_turns_round(level):
    level.save("copy.scndb")
    with level.write() as txn:
        assert not txn.changeset()
        txn.execute("set //Goblin Health.hp = 1; rename //Archer to 'Bowman'")
        changeset = txn.changeset()
    assert [(row.kind, row.entity, row.field, row.old, row.new) for row in changeset] == [
        ("field", 2, "hp", 30, 1),
        ("renamed", 3, "", "Archer", "Bowman"),
    ]
    with scenedb.open("copy.scndb") as copy:
        assert copy.apply_changeset(scenedb.Changeset(bytes(changeset))) == []
        assert names(copy.select("#enemy")) == ["Goblin", "Bowman"]
        copy.apply_changeset(pickle.loads(pickle.dumps(changeset)).inverse())
        assert hit_points(copy) == [30, 5]
    assert not scenedb.Changeset.combine([changeset, changeset.inverse()])
    assert not scenedb.Changeset.combine([])


def test_what_is_no_changeset_is_refused(level):
    with level.write() as txn:
        txn.create("New")
        data = bytes(txn.changeset())
    with pytest.raises(scenedb.BadInputError):
        scenedb.Changeset(data[:-1])
    for call in (level.apply_changeset, scenedb.Changeset, scenedb.Changeset.combine):
        with pytest.raises(scenedb.WrongTypeError):
            call([7])
    with level.read() as txn, pytest.raises(scenedb.ReadOnlyError):
        txn.changeset()


def test_conflicts_are_listed_or_settled(level):
    with level.write() as txn:
        txn.execute("set #enemy Health.hp = 1")
        back = txn.changeset().inverse()
    level.execute("set #enemy Health.hp = 2")
    with pytest.raises(scenedb.ConflictError) as refusal:
        level.apply_changeset(back)
    assert [(c.kind, c.entity.name, c.base, c.ours, c.theirs) for c in refusal.value.conflicts] == [
        ("value", "Goblin", 1, 2, 30),
        ("value", "Archer", 1, 2, 5),
    ]
    with pytest.raises(ZeroDivisionError):
        level.apply_changeset(back, conflicts=lambda c: "replace" if 1 / (c.theirs - 5) else "keep")
    with pytest.raises(scenedb.MisuseError):
        level.apply_changeset(back, conflicts=lambda conflict: conflict.entity.name)
    for policy in ("ours", lambda conflict: None):
        with pytest.raises(scenedb.InvalidError):
            level.apply_changeset(back, conflicts=policy)
    assert hit_points(level) == [2, 2]
    settled = level.apply_changeset(back, conflicts=lambda c: "keep" if c.theirs > 9 else "replace")
    assert len(settled) == 2 and hit_points(level) == [2, 5]


def test_undo_and_redo(level):
    goblin = level.one("//Goblin")
    with level.undo_stack() as stack:
        with pytest.raises(scenedb.ExistsError):
            level.undo_stack()
        with stack.step("drag"):
            level.execute("set #enemy Health.hp = 7")
            batch = level.batch()
            batch.set(goblin, Health(8))
            batch.submit()
        with level.write(label="clear") as txn:
            txn.destroy("/Level", tree=True)
        assert [step.label for step in stack.done] == ["clear", "drag"]
        assert stack.undo(2) == level.revision
        assert names(goblin.children) == ["Sword"] and hit_points(level) == [30, 5]
        stack.redo()
        assert hit_points(level) == [8, 7] and [step.label for step in stack.undone] == ["clear"]
        with level.write(), pytest.raises(scenedb.MisuseError):
            stack.undo()
        stack.clear()
        with pytest.raises(scenedb.NotFoundError):
            stack.undo()
    with pytest.raises(scenedb.MisuseError):
        stack.redo()
    left_open = level.undo_stack()
    level.close()
    assert left_open.closed


def test_undo_leaves_others_alone(level):
    with scenedb.open(level.path, origin="editor") as editor, editor.undo_stack() as stack:
        editor.execute("set #enemy Health.hp = 1")
        with level.write(origin="game") as txn:
            txn.execute("set //Goblin Health.hp = 2")
        with pytest.raises(scenedb.ConflictError, match='changed by "game"') as refusal:
            stack.undo()
        assert [conflict.locator for conflict in refusal.value.conflicts] == ["/Level/Goblin"]
        with pytest.raises(scenedb.MisuseError):
            stack.undo(conflicts=lambda conflict: stack.done)
        stack.undo(conflicts="keep")
        assert hit_points(level) == [2, 5] and level.log()[-1].origin == "editor"


def test_a_thread_may_wait_for_an_undo_that_calls_python(level):
    mine, other = level.undo_stack(origin="mine"), level.undo_stack(origin="other")
    for origin, hp in (("mine", 1), ("game", 2)):
        with level.write(origin=origin) as txn:
            txn.set("//Goblin", Health(hp))
    closer = threading.Thread(target=other.close)

    def settle(conflict):
        closer.start()
        closer.join(0.05)
        return "replace"

    mine.undo(conflicts=settle)
    closer.join()
    assert other.closed and hit_points(level) == [30, 5]


def test_the_stored_history(level):
    assert level.history_info() is None
    with pytest.raises(scenedb.NotFoundError, match="start_history"):
        level.history()
    level.start_history(max_commits=9)
    start, archer = level.revision, level.one("//Archer")
    with level.write(origin="game", label="hit") as txn:
        txn.execute("set #enemy Health.hp = 1")
    archer.destroy()
    (row,) = level.history("//Goblin")
    assert row[2:] == ("game", "hit", level.one("//Goblin"), "field", "Health", "hp", 30, 1)
    assert (row.revision, row.time) == level.history_entry(start + 1)[:2]
    assert level.history(archer.id, since=start + 1)[0].change == "destroyed"
    assert level.history("#nothing") == [] and level.history_info().max_commits == 9
    assert [row.old for row in level.changeset_since(start) if row.field == "hp"] == [30, 5]

    level.save("plain.scndb")
    level.save("full.scndb", with_history=True)
    with scenedb.open("plain.scndb") as plain, scenedb.open("full.scndb") as full:
        assert plain.history_info() is None
        full.undo_stack(resume=True).undo()
        assert hit_points(full) == [1, 1]
    level.revert(start)
    assert hit_points(level) == [30, 5] and archer.alive
    level.stop_history()
    assert level.stats().format_version == 1


@needs_sql
def test_followers_see_an_undo_as_a_commit(level):
    count = "select count(*) from entities"
    with level.undo_stack() as stack:
        level.destroy("//Goblin", tree=True)
        assert level.sql(count).scalar() == 2
        enemies = level.watch("#enemy")
        stack.undo()
        update = enemies.poll()
        assert names(update.entered) == ["Goblin"] and not update.reset
        assert level.sql(count).scalar() == 4


@needs_formats
@needs_packed
def test_merge_and_diff(level):
    level.start_history()
    base, start = level.to_bytes(), level.revision
    with scenedb.open_from(base) as phone:
        phone.execute("set #enemy Health.hp = 1; create /Level/Bat")
        theirs = phone.to_bytes()
    level.execute("set //Goblin Health.hp = 2; create /Level/Ant")
    assert level.diff(start) == level.diff(base) != []
    assert list(level.changeset_since(base)) == list(level.changeset_since(start))
    with pytest.raises(scenedb.ConflictError):
        level.merge(theirs, base)
    assert [conflict.ours for conflict in level.merge(theirs, base, conflicts="keep")] == [2]
    assert hit_points(level) == [2, 1]
    assert names(level.select("/Level/*")) == ["Goblin", "Archer", "Ant", "Bat"]
    with scenedb.create_in_memory() as empty:
        empty.merge(theirs, None)
        assert hit_points(empty) == [1, 1]
