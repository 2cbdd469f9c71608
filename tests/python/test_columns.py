import pytest

import scenedb
from parts import Health, names


@pytest.fixture
def np():
    return pytest.importorskip("numpy")


def test_a_field_both_ways(db, np):
    ids = db.create_many(20_000)
    positions = np.arange(60_000.0).reshape(-1, 3)
    db.set_column("Transform.position", ids, positions)
    column = db.column("Transform.position")
    assert column.values.dtype == np.float32 and (column.values == positions).all()
    assert column.ids.tolist() == list(ids)
    assert db.entity(ids[1])[scenedb.Transform] == scenedb.Transform((3, 4, 5))

    column.values[:, 1] = -1
    db.set_column("Transform.position", column.ids[::-2], column.values[::-2])
    assert db.column("Transform.position", np.array([2, 1])).values.tolist() == [
        [3, -1, 5],
        [0, 1, 2],
    ]
    assert db.column("Transform.position", "#none").values.shape == (0, 3)


def test_a_whole_component_both_ways(level, np):
    ids, health = level.column(Health, "[Health.hp < $hp]", hp=50)
    health["max"] = health["hp"] * 2
    level.set_column("Health", ids, health)
    assert level.column("Health").values.tolist() == [(30, 60), (5, 10)]
    level.set_column("Health.hp", "#enemy", np.array(1))
    assert level.column("Health.hp").values.tolist() == [1, 1]


def test_numpy_never_wraps_or_truncates(level, np):
    for column, values, error in [
        ("Health.hp", np.array([1, 2**31]), scenedb.OutOfRangeError),
        ("Health.hp", np.array([1, 2**32 - 1], "u4"), scenedb.OutOfRangeError),
        ("Health.hp", np.array([1.5, 2]), scenedb.WrongTypeError),
        ("Health.hp", np.array([1, 2, 3]), scenedb.InvalidError),
        ("Health.hp", [1], scenedb.InvalidError),
        ("Health.nope", [1, 2], scenedb.NotFoundError),
        ("Health", np.array([1, 2]), scenedb.WrongTypeError),
        ("Transform.scale", np.array([1, 1e300]), scenedb.OutOfRangeError),
        ("Transform.position", np.zeros((3, 2)), scenedb.InvalidError),
    ]:
        with pytest.raises(error):
            level.set_column(column, "#enemy", values)
    with pytest.raises(scenedb.WrongTypeError):
        level.set_column("Health.hp", np.array([2.0]), [1])
    level.find("/Level").set(Health(np.int16(3)), scenedb.Transform(np.ones(3), np.float32(2)))
    assert level.column("Health.hp").values.tolist() == [3, 30, 5]


def test_text_comes_as_a_list(level):
    level.execute("component Label { text: string }")
    level.set_column("Label.text", "#enemy", ["a", "b"])
    assert level.column("Label.text").values == ["a", "b"]
    assert level.column("Label", [3]).values == [{"text": "b"}]


def test_without_numpy(level, monkeypatch):
    monkeypatch.setattr("scenedb._arrays.numpy", lambda: None)
    level.set_column(Health, [2, 3], [Health(1), Health(2)])
    assert level.column(Health) == ([2, 3], [Health(1), Health(2)])
    assert level.column("Transform.position").values == [(1, 0, 2), (9, 0, 0)]
    assert level.world_matrices([2]).values == [level.entity(2).world_matrix]


def test_create_many(db):
    root = db.create("Root")
    ids = db.create_many(["a", "b", None, "d"], root, nesting=[-1, 0, 1, -1])
    assert names(root.children) == ["a", "d"] and db.entity(ids[2]).parent.path == "/Root/a/b"
    db.create_many(["x", "y"], ids[:2])
    assert db.find("/Root/a/x") and db.find("/Root/a/b/y")
    assert len(db.create_many(0)) == 0
    for wrong in [{"nesting": [1, -1]}, {"nesting": [-1]}, {"parent": [1, 2, 3]}, {"parent": []}]:
        with pytest.raises(scenedb.InvalidError):
            db.create_many(2, **wrong)
    with pytest.raises(scenedb.InvalidError):
        db.create_many(-1)
