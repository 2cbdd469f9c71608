"""Databases in memory, and saves as bytes and through file objects."""

import gc
import io
import os
import random
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import scenedb
from parts import Health, names, needs_formats, needs_packed, needs_sql

pytestmark = needs_packed
KEY = bytes(range(32))


class Trickle(io.RawIOBase):
    """Cannot seek, moves a few bytes at a time, and raises `failure` after `limit` bytes."""

    def __init__(self, data=b"", limit=None):
        self.data, self.moved, self.limit = bytearray(data), 0, limit
        self.failure = ConnectionResetError("the line dropped")

    def _step(self, wanted):
        if self.limit is not None and self.moved >= self.limit:
            raise self.failure
        return min(wanted, 1 + self.moved % 7)

    def readinto(self, into):
        piece = self.data[self.moved : self.moved + self._step(len(into))]
        into[: len(piece)] = piece
        self.moved += len(piece)
        return len(piece)

    def write(self, data):
        size = self._step(len(data))
        self.data += data[:size]
        self.moved += size
        return size


def as_path(data):
    Path("given.save").write_bytes(data)
    return Path("given.save")


FORMS = pytest.mark.parametrize(
    "form", [as_path, bytes, bytearray, memoryview, io.BytesIO, Trickle]
)


def test_a_database_in_memory():
    with scenedb.create_in_memory() as one, scenedb.create_in_memory() as other:
        commits = one.subscribe()
        hero, stranger = one.create("Hero", components=[Health(3)]), other.create()
        assert next(commits).revision == 1 and one.one("[Health.hp = 3]") == hero
        assert hero.id == stranger.id and hero != stranger
        with pytest.raises(scenedb.InvalidError, match="memory database"):
            other.rename(hero, "Mixed up")
        one.compact()
        assert (one.path, repr(one), os.listdir()) == ("", "<Database in memory>", [])


@needs_sql
def test_sql_in_memory():
    with scenedb.create_in_memory() as db:
        db.create("Hero")
        assert db.sql("select name from entities").scalar() == "Hero"


@FORMS
@pytest.mark.parametrize("key", [None, KEY])
def test_every_reader_takes_every_form(level, form, key):
    level.meta["slot"] = {"day": 3}
    data = level.to_bytes(seal_key=key)
    level.destroy("/Level", tree=True)
    assert scenedb.peek(form(data), seal_key=key).meta == {"slot": {"day": 3}}
    with scenedb.open_from(form(data), seal_key=key) as copy:
        assert names(copy.select("#enemy")) == ["Goblin", "Archer"]
        copy.create("Only here")
    with scenedb.create_in_memory() as rescued:
        assert rescued.salvage(form(data), seal_key=key) == (4, [])
    level.restore(form(data), seal_key=key)
    assert level.one("/Level/Goblin")[Health].hp == 30


@needs_formats
@FORMS
def test_import_and_diff_take_every_form(level, form):
    level.set_key("/Level/Goblin", "boss")
    data = level.to_bytes(seal_key=KEY)
    level.rename("/Level/Archer", "Bowman")
    assert [change[-2:] for change in level.diff(form(data), seal_key=KEY)] == [
        ("Archer", "Bowman")
    ]
    for prefix in ("a/", "b/"):
        report = level.import_file(form(data), level.create(), key_prefix=prefix, seal_key=KEY)
        assert level.find_key(prefix + "boss").parent == report.roots[0]
    gltf = b'{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Tree"}]}'
    assert names(level.import_file(form(gltf)).roots) == ["Tree"]


def test_every_target_gets_the_same_bytes(level):
    level.save("slot.save", packed=True)
    level.save(slow := Trickle())
    with level.read() as txn:
        level.create("Later")
        assert txn.to_bytes() == Path("slot.save").read_bytes() == slow.data
    with scenedb.open("slot.save") as opened:
        assert opened.read_only and opened.stats().entities == 4


def test_bytes_can_still_be_a_path(level):
    for name in (b"plain.scndb", b"odd 'name'" if os.name == "nt" else b'odd "name"\n'):
        level.save(name)
        assert scenedb.peek(name).entities == 4
    with pytest.raises(scenedb.NoFileError):
        level.restore(b"missing.scndb")
    with pytest.raises(scenedb.NotADatabaseError):
        scenedb.open_from(b"plain.scndb")
    with pytest.raises(scenedb.NotADatabaseError):
        level.restore(b"")
    assert scenedb.peek(Path("plain.scndb").read_bytes()).entities == 4


def test_seals_and_limits(level):
    sealed, packed = level.to_bytes(seal_key=KEY), level.to_bytes()
    for data, options, error in [
        (sealed, {}, scenedb.KeyNeededError),
        (sealed, {"seal_key": bytes(32)}, scenedb.WrongKeyError),
        (sealed[:-1], {"seal_key": KEY}, scenedb.DamagedError),
        (packed, {"seal_key": KEY}, scenedb.NotSealedError),
        (packed, {"max_size": 100}, scenedb.LimitError),
        (sealed, {"seal_key": KEY[1:]}, scenedb.InvalidError),
        (sealed, {"seal_key": "k" * 32}, scenedb.WrongTypeError),
        (io.StringIO("text"), {}, scenedb.WrongTypeError),
        (3, {}, scenedb.WrongTypeError),
    ]:
        with pytest.raises(error):
            level.restore(data, **options)
    assert level.restore(packed, seal_key=KEY, allow_unsealed=True) == level.revision


@needs_formats
@pytest.mark.parametrize("limit", [0, 40])
def test_a_file_objects_exception_is_itself(level, limit):
    data, revision = level.to_bytes(), level.revision
    with scenedb.create_in_memory() as empty:
        readers = [scenedb.peek, scenedb.open_from, level.restore, level.import_file, level.diff]
        for call in [*readers, empty.salvage, level.save]:
            file = Trickle(data, limit)
            with pytest.raises(ConnectionResetError) as caught:
                call(file)
            assert caught.value is file.failure
    assert level.revision == revision


def test_a_stream_is_read_once_while_a_restore_waits(level):
    data, holding = level.to_bytes(), threading.Event()

    def hold():
        with level.write():
            holding.set()
            threading.Event().wait(0.3)

    thread = threading.Thread(target=hold)
    thread.start()
    holding.wait()
    level.restore(Trickle(data))
    thread.join()


def test_saving_in_the_background(db):
    batch = db.batch()
    batch.create("A")
    batch.submit(save=(slow := Trickle()), seal_key=KEY)
    batch.submit(save="slot.save", packed=True).wait()
    assert scenedb.peek(slow.data, seal_key=KEY).entities == 1
    assert Path("slot.save").read_bytes() == db.to_bytes()

    batch.create("B")
    with pytest.raises(ConnectionResetError) as caught:
        batch.submit(save=(broken := Trickle(limit=9))).wait()
    assert caught.value is broken.failure and db.find("/B")
    batch.submit(save=Trickle(limit=0))
    with pytest.warns(scenedb.SceneWarning, match="the line dropped"):
        db.close()


def test_a_database_collected_during_its_own_background_save():
    dropped, finished = threading.Event(), threading.Event()

    class Collecting:
        def write(self, data):
            dropped.wait()
            gc.collect()
            finished.set()

    db = scenedb.create_in_memory()
    db.cycle = db
    db.batch().submit(save=Collecting())
    gc.disable()
    try:
        del db
        dropped.set()
        assert finished.wait(10)
    finally:
        gc.enable()


def test_exit_finishes_a_background_save():
    script = """if True:
        import scenedb
        db = scenedb.create_in_memory()
        batch = db.batch()
        for _ in range(5000): batch.create()
        batch.submit(save=open("slot.save", "wb", buffering=0))
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert scenedb.peek("slot.save").entities == 5000


def test_compact(db):
    db.create_many([f"entity number {n}" for n in range(30_000)])
    kept = db.create("Kept")
    db.destroy(range(1, kept.id))
    before, revision = os.path.getsize(db.path), db.revision
    db.compact()
    assert os.path.getsize(db.path) < before / 4
    assert (db.revision, db.find("/Kept")) == (revision, kept)


def test_salvage_reports_what_is_lost(db):
    pick = random.Random(1)
    ids = db.create_many([f"{pick.getrandbits(128):x}" for _ in range(2000)])
    db.save("slot.scndb")
    data = bytearray(Path("slot.scndb").read_bytes())
    data[data.index(db.entity(ids[1000]).name.encode())] ^= 1
    with pytest.raises(scenedb.DamagedError):
        db.restore(data)
    with pytest.raises(scenedb.ExistsError):
        db.salvage(data)
    with scenedb.create_in_memory() as rescued:
        report = rescued.salvage(data)
        [loss] = report.losses
        assert (report.entities, loss.state, loss.what) == (2000, "lost", "name")
        assert ids[1000] in loss.ids and loss.number == len(loss.ids)
        assert rescued.entity(ids[-1]).name == db.entity(ids[-1]).name


def test_newer_saves(db):
    db.user_version = 2
    data, steps = db.to_bytes(), [lambda txn: None]
    scenedb.open_from(data).close()
    with pytest.warns(scenedb.SceneWarning, match="newer"):
        scenedb.open_from(data, migrations=steps).close()
    with pytest.raises(scenedb.NewerFormatError):
        scenedb.open_from(data, migrations=steps, refuse_newer=True)
    with scenedb.open_from(data, migrations=[*steps * 2, lambda txn: txn.create("New")]) as copy:
        assert copy.user_version == 3 and copy.find("/New")
