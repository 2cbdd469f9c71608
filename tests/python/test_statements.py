import pickle
import sqlite3
from contextlib import closing

import pytest

import scenedb
from parts import Health, names, needs_sql


def test_rows(level):
    rows = level.execute("find #enemy select name() as name, Health.hp, parent() as up")
    assert rows.columns == ("name", "Health.hp", "up")
    assert [(row.name, row["Health.hp"], row[2].name) for row in rows] == [
        ("Goblin", 30, "Level"),
        ("Archer", 5, "Level"),
    ]
    row = level.execute("find /Level").one()
    assert dict(row) == {"id": 1, "locator": "/Level"}
    assert pickle.loads(pickle.dumps(row)).locator == "/Level"
    assert level.execute("count #enemy")[0].count == level.execute("count #enemy").scalar() == 2
    with pytest.raises(KeyError, match="id, locator"):
        row["nope"]
    with pytest.raises(scenedb.AmbiguousError):
        rows.one()
    assert level.execute(" -- nothing") == level.execute("") == []


def test_many_rows_keep_their_text(db):
    expected = [f"n{number}" for number in range(2500)]
    db.create_many(expected)
    rows = db.execute("find /* select name(), [name(), 1]")
    assert rows == [(name, [name, 1]) for name in expected]


def test_parameters_are_bound(level):
    awkward = '"]; destroy tree /Level; --'
    level.find("/Level/Archer").name = awkward
    assert level.execute("count [name() = $name]", name=awkward).scalar() == 1
    assert level.execute("count [Health.hp in $list]", {"list": (5, 30)}).scalar() == 2
    assert names(level.select("[parent() = $up]", up=level.find("/Level/Goblin"))) == ["Sword"]
    with pytest.raises(scenedb.InvalidError, match="limit"):
        level.execute("find [Health.hp < $limit]")
    with pytest.raises(TypeError, match="mapping"):
        level.execute("find [Health.hp < $limit]", [10])


def test_changes_are_counted(level):
    assert level.execute("set #enemy Health.hp = Health.hp - $by", by=5).changed == 2
    assert names(level.execute("create /Camp/Fire").created)[-1] == "Fire"


@pytest.mark.parametrize("in_transaction", [False, True])
def test_errors_have_a_position(level, in_transaction):
    text = "create /Éé\nfind [name() = 'é' and Helth.hp < 3]"
    with level.write() if in_transaction else level as scene:
        with pytest.raises(scenedb.NotFoundError, match=r"Health.*line 2, column 24") as caught:
            scene.execute(text)
        assert scene.find("/Éé")
        assert text[caught.value.offset :].startswith("Helth")
        with pytest.raises(scenedb.QuerySyntaxError) as caught:
            scene.select("/é[1 + ]")
        assert caught.value.column == 8


def test_transaction_statements(db):
    db.execute("begin; create /A; savepoint s")
    db.create("B", tags=["t"])
    db.execute("rollback to s")
    assert (names(db.roots), db.read().roots) == (["A"], ())
    db.execute("commit")
    with pytest.raises(scenedb.QuerySyntaxError):
        db.execute("begin; create /C; find [")
    assert names(db.roots) == names(db.read().roots) == ["A"]
    with db.write() as txn, pytest.raises(scenedb.InvalidError, match="use its commit"):
        txn.execute("commit")


def test_selectors(level):
    assert names(level.select("//*")) == ["Level", "Goblin", "Sword", "Archer"]
    assert list(level.ids("#enemy")) == [2, 3]
    assert level.one("#enemy[Health.hp < $hp]", hp=10).name == "Archer"
    with pytest.raises(scenedb.AmbiguousError):
        level.one("#enemy")
    with pytest.raises(scenedb.NotFoundError):
        level.one("/")
    assert level.query("//*[Health.hp < 10]", Health, scenedb.Transform) == [
        (level.find("/Level/Archer"), Health(5), scenedb.Transform((9, 0, 0)))
    ]


@needs_sql
def test_sql(level):
    assert level.sql("select hp from c_Health where hp > ? order by 1", [0]) == [(5,), (30,)]
    level.create("Late")
    assert level.sql("select id from entities where name = :name", name="Late").one().id == 5
    assert level.execute("sql select count(*) from entities where id < $n", n=3).scalar() == 2
    with pytest.raises(scenedb.ReadOnlyError):
        level.sql("delete from entities")
    with pytest.raises(scenedb.QuerySyntaxError) as caught:
        level.sql("select 'é' frm entities")
    assert caught.value.column == 16
    with level.write(), pytest.raises(scenedb.InvalidError, match="committed"):
        level.sql("select 1")
    assert level.export_sqlite("copy.sqlite") == level.revision
    with closing(sqlite3.connect("copy.sqlite")) as copy:
        assert copy.execute("select count(*) from tags").fetchall() == [(2,)]


def test_nul_never_cuts_text_short(level):
    goblin = level.find("/Level/Goblin")
    before = level.revision
    for attempt in [
        lambda: level.execute("destroy tree /Level\0/Nothing"),
        lambda: level.select("/Level\0"),
        lambda: level.find("/Level\0/x"),
        lambda: level.find_key("a\0b"),
        lambda: level.create("a\0b"),
        lambda: level.create_many(["a", "b\0"]),
        lambda: goblin.tags.add("a\0b"),
        lambda: goblin["Health\0"],
        lambda: level.execute("count [$a]", {"a\0b": True}),
        lambda: level.sql("select 1\0"),
        lambda: level.save("slot\0.scndb"),
        lambda: scenedb.open("level.scndb\0"),
    ]:
        with pytest.raises(ValueError, match=r"null|NUL"):
            attempt()
    assert level.revision == before
