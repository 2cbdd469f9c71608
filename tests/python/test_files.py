import json
from pathlib import Path

import pytest

import scenedb
from parts import Health, names, needs_formats


@needs_formats
def test_save_and_restore(level):
    goblin = level.find("/Level/Goblin")
    with level.read() as before:
        assert level.save("slot.scndb") == level.revision
        goblin.set(Health(1))
        before.save("snapshot.scndb")
    assert level.diff("snapshot.scndb") == [
        ("field", goblin, goblin.locator, "Health", "hp", 30, 1)
    ]
    assert level.diff("snapshot.scndb", id_locators=True)[0].locator == f"@{goblin.id}"
    goblin.destroy()
    assert level.restore("slot.scndb") == level.revision
    assert goblin[Health].hp == 30
    level.check()


def test_damage_is_an_exception(level):
    level.save("slot.scndb")
    whole = Path("slot.scndb").read_bytes()
    Path("slot.scndb").write_bytes(whole[: len(whole) // 2])
    for attempt in (scenedb.open, level.restore):
        with pytest.raises(scenedb.DamagedError):
            attempt("slot.scndb")


@needs_formats
def test_export_and_import(level):
    assert level.export_file("goblin.gltf", "/Level/Goblin") == 2
    report = level.import_file("goblin.gltf", "/Level", tag="copy")
    assert (report.format, report.entities, names(report.roots)) == ("glTF", 2, ["Goblin"])
    assert len(level.select("#copy")) == 2
    with pytest.raises(scenedb.InvalidError, match="dump, gltf, dot"):
        level.export_file("x", format="obj")
    Path("bad.gltf").write_text('{"asset": ')
    with pytest.raises(scenedb.BadInputError, match=r"bad\.gltf"):
        level.import_file("bad.gltf")


@needs_formats
def test_repairs_are_warnings(db):
    nodes = [{"name": "A", "children": [1]}, {"name": "B", "children": [0]}]
    Path("loop.gltf").write_text(json.dumps({"asset": {"version": "2.0"}, "nodes": nodes}))
    with pytest.warns(scenedb.SceneWarning) as warned:
        report = db.import_file("loop.gltf")
    assert report.warnings == len(warned) and warned[0].filename == __file__


@needs_formats
def test_progress_can_cancel(db):
    db.create_many(50_000)

    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        db.save("slot.scndb", progress=cancel)
    with pytest.raises(InterruptedError):
        db.export_file("all.jsonl", progress=cancel)
    assert not Path("slot.scndb").exists() and not Path("all.jsonl").exists()
