import math

import pytest

import scenedb
from parts import Target, names
from scenedb import PostTransform, Transform


def test_hierarchy(level):
    root, goblin, sword, archer = level.select("//*")
    assert (root.parent, goblin.parent, root.children) == (None, root, (goblin, archer))
    assert root.child("Archer") == sword.find("../../Archer") == level.entity(archer.id)
    assert root.child("Nobody") is level.find("/Nobody") is None
    assert root.descendants(tag="enemy") == [goblin, archer]
    assert sword.ancestors(component="Health") == [goblin]
    assert root.is_ancestor_of(sword) and not root.is_ancestor_of(root)
    with pytest.raises(scenedb.CycleError):
        root.parent = sword
    sword.move(root, position=1)
    assert (names(root.children), sword.index) == (["Goblin", "Sword", "Archer"], 1)
    sword.parent = None
    goblin.shelve()
    assert (level.roots, level.shelf, goblin.shelved) == ((root, sword), (goblin,), True)
    assert goblin.path == "~/Goblin"


def test_long_lists_and_names(db):
    root = db.create("x" * 4096)
    ids = db.create_many(200, root)
    assert [child.id for child in root.children] == list(ids)
    assert root.children[0].locator == f"/{'x' * 4096}/@{ids[0]}"


def test_attributes(db):
    door = db.create("Door (1)", key="door")
    assert (door.key, door.enabled, door.static) == ("door", True, False)
    door.key, door.enabled, door.static = -7, False, True
    assert (db.find_key(-7), door.enabled, door.static) == (door, False, True)
    assert repr(door) == '<Entity 1 /"Door (1)">'
    with pytest.raises(scenedb.ExistsError):
        db.create(key=-7)
    door.key = None
    assert door.key is db.find_key(-7) is None


def test_a_dead_entity_is_no_root(db):
    gone = db.create("Gone")
    gone.destroy()
    assert not gone.alive and repr(gone) == "<Entity 1>"
    for attempt in [
        lambda: gone.parent,
        lambda: gone.key,
        lambda: gone.get(Transform),
        lambda: gone.tags.discard("t"),
        lambda: db.entity(gone.id),
    ]:
        with pytest.raises(scenedb.NotFoundError):
            attempt()


def test_an_entity_of_another_file_is_refused(db):
    here = db.create("Here")
    with scenedb.create("other.scndb") as other:
        there = other.create("There")
        assert here != there
        with pytest.raises(scenedb.InvalidError, match="other"):
            db.create("Child", there)
        with pytest.raises(scenedb.InvalidError, match="other"):
            here.set(Target(there))


def test_tags(db):
    boss = db.create(tags=["enemy.boss", "angry"])
    assert "enemy" in boss.tags and not boss.tags.has("enemy", exact=True)
    key = boss.tags.add_keyed("angry")
    assert boss.tags.instances() == [("angry", None), ("angry", key), ("enemy.boss", None)]
    assert boss.tags == {"angry", "enemy.boss"}
    boss.tags.remove_keyed(key)
    boss.tags.discard("absent")
    with pytest.raises(KeyError):
        boss.tags.remove("absent")
    boss.tags |= {"loud"}
    boss.tags.remove("enemy")
    assert db.tag_counts() == {"angry": 1, "loud": 1}
    boss.tags = ["calm"]
    assert list(boss.tags) == ["calm"]
    boss.tags.clear()
    assert not boss.tags


def test_groups_prefabs_and_destroying(level):
    prefab = level.make_prefab("/Level/Goblin", "Grub")
    copies = level.instantiate("~/Grub", "/Level", count=2)
    assert prefab.shelved and [names(copy.group) for copy in copies] == [["Grub", "Sword"]] * 2
    sword = copies[0].child("Sword")
    assert sword.group_owners == (copies[0],)
    with pytest.raises(scenedb.SplitsGroupError):
        level.destroy(sword)
    with pytest.raises(scenedb.OrphansChildError):
        level.destroy("/Level/Goblin")
    level.unlink(copies[0], sword)
    level.link(copies[1], [sword])
    assert level.destroy(copies[1], with_groups=True) == 3
    level.find("/Level").destroy(tree=True)
    assert (level.stats().entities, level.stats().shelved) == (2, 2)


def test_world_space(level):
    turned = Transform((0, 0, 10), 2).rotate(scenedb.axis_angle((0, 0, 1), math.pi / 2))
    root, goblin = level.find("/Level"), level.find("/Level/Goblin")
    root.set(turned)
    assert goblin.world_position == pytest.approx((0, 2, 14), abs=1e-5)
    assert goblin.world_matrix == pytest.approx((turned @ goblin[Transform]).to_matrix(), abs=1e-5)
    assert turned.inverse().point(goblin.world_position) == pytest.approx((1, 0, 2), abs=1e-5)
    assert turned.right == pytest.approx((0, 1, 0), abs=1e-6)
    assert turned.translate((1, 0, 0)).position == (1, 0, 10)
    assert names(level.near((0, 2, 14), 1)) == ["Goblin", "Sword"]
    ids, matrices = level.world_matrices("#enemy")
    assert (ids[0], tuple(matrices[0])) == (goblin.id, goblin.world_matrix)

    stretched = (3, *PostTransform().matrix[1:])
    root.set_local_matrix(stretched)
    assert PostTransform in root and goblin.world_position == pytest.approx((3, 0, 2))
    with pytest.raises(scenedb.InvalidError):
        Transform.from_matrix(stretched, exact=True)
    with pytest.raises(TypeError, match="16 numbers"):
        Transform.from_matrix([1, 2])
