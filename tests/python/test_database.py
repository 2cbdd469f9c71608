import pickle
import re
from pathlib import Path

import pytest

import scenedb
from parts import Health, names, on_another_thread

SOURCE = Path(__file__).parents[2]


def test_opening_and_creating_are_separate():
    with pytest.raises(FileNotFoundError, match=r"new\.scndb"):
        scenedb.open("new.scndb")
    with scenedb.open(Path("new.scndb"), create=True) as db:
        db.create("A")
    with pytest.raises(scenedb.ExistsError):
        scenedb.create("new.scndb")
    with scenedb.open(b"new.scndb", create=True, read_only=True) as db:
        assert db.read_only and names(db.roots) == ["A"]
        with pytest.raises(scenedb.ReadOnlyError):
            db.create("B")
    Path("text.scndb").write_text("hello")
    with pytest.raises(scenedb.NotADatabaseError):
        scenedb.open("text.scndb", create=True)


def test_each_status_has_a_class():
    header = (SOURCE / "storage/include/scenedb/base.h").read_text()
    statuses = {int(number) for number in re.findall(r"X\(SCN_\w+, (\d+),", header)} - {0, 1}
    classes = [cls for cls in scenedb.Error.__subclasses__() if cls.__name__ in scenedb.__all__]
    assert sorted(cls.status for cls in classes) == sorted(statuses)
    for cls in classes:
        copy = pickle.loads(pickle.dumps(cls("why")))
        assert type(copy) is cls and str(copy) == copy.message == "why"


def test_with_commits_or_rolls_back(db):
    with db.write(label="first") as txn:
        kept = txn.create("Kept")
    with pytest.raises(ZeroDivisionError), db.write() as lost:
        dropped = lost.create("Lost")
        raise ZeroDivisionError
    assert (kept.name, dropped.alive, txn.committed_revision) == ("Kept", False, 1)
    assert [commit.label for commit in db.log()] == ["first"]


def test_ending_inside_with(db):
    with db.write() as txn:
        txn.create("A")
        assert txn.commit() == 1
    with db.write() as txn:
        txn.create("B")
        txn.rollback()
    assert names(db.roots) == ["A"]


def test_database_calls_join_the_threads_write(db):
    early = db.create("Early")
    with db.write() as txn:
        early.name = "Renamed"
        db.execute("create /Second")
        assert names(txn.roots) == names(db.roots) == ["Renamed", "Second"]
        assert on_another_thread(lambda: names(db.roots)) == ["Early"]
        with pytest.raises(scenedb.MisuseError):
            db.write()
        txn.rollback()
    assert names(db.roots) == ["Early"]


def test_a_snapshot_stays(db):
    with db.read() as txn:
        db.create("Late")
        assert txn.find("/Late") is None
        with pytest.raises(scenedb.ReadOnlyError):
            txn.create("No")


def test_savepoints_nest(db):
    with db.write() as txn, txn.savepoint():
        txn.create("A")
        with pytest.raises(KeyError), txn.savepoint():
            txn.create("B")
            raise KeyError
        txn.create("C")
    assert names(db.roots) == ["A", "C"]


def test_a_refused_create_leaves_nothing(db):
    with db.write() as txn:
        with pytest.raises(scenedb.OutOfRangeError):
            txn.create("A", tags=["t"], components=[Health(2**31)])
        assert txn.roots == ()


def test_busy_and_conflict(db):
    with db.write(), pytest.raises(scenedb.BusyError, match=r"0\.15 seconds"):
        on_another_thread(lambda: db.write(timeout=0.15))
    db.create("A")
    with pytest.raises(scenedb.ConflictError):
        db.write(expect_revision=0)


def test_metadata_and_peek(db):
    values = {"time": 1.5, "big": 2**64 - 1, "png": b"\0\xff", "text": "a\0é", "list": [1, "x"]}
    db.meta.update(values, gone=True)
    del db.meta["gone"]
    db.meta["hero"] = db.create("Hero")
    assert db.meta.pop("hero").name == "Hero"
    assert dict(db.meta) == values
    db.user_version = 3
    db.save("slot.scndb")
    peek = scenedb.peek("slot.scndb")
    assert (peek.meta, peek.entities, peek.user_version) == (values, 1, 3)
    assert peek.time == db.log()[-1].time


def test_values_that_have_no_type(db):
    endless = []
    endless.append(endless)
    for value, error in [
        (object(), scenedb.WrongTypeError),
        (2**64, scenedb.OutOfRangeError),
        (-(2**63) - 1, scenedb.OutOfRangeError),
        (endless, scenedb.LimitError),
        ("\ud800", UnicodeEncodeError),
    ]:
        with pytest.raises(error):
            db.meta["x"] = value
    assert db.revision == 0


def test_migrations_run_at_open_and_restore(db):
    db.create("Old")
    db.save("old.scndb")
    kept = []

    def rename(txn):
        kept.append(txn)
        txn.find("/Old").name = "New"

    with pytest.raises(ZeroDivisionError):
        scenedb.open(db.path, migrations=[rename, lambda txn: 1 / 0])
    assert db.user_version == 0
    with scenedb.open(db.path, migrations=iter([rename])) as newer:
        assert (names(newer.roots), newer.user_version) == (["New"], 1)
        newer.restore("old.scndb")
        assert (names(newer.roots), len(kept)) == (["New"], 3)
    with pytest.raises(scenedb.MisuseError, match="closed"):
        kept[0].create("Late")
