"""Whole projects against what the engine, or an independent script, says is in them."""

import json
import warnings
from pathlib import Path

import pytest

import scenedb
from parts import needs_formats

PROJECTS = Path(__file__).parents[3] / "shared/projects"
FOLDERS = sorted([*PROJECTS.glob("godot/*"), *PROJECTS.glob("unity/*")])

pytestmark = needs_formats


def imported(path, **options):
    db = scenedb.create_in_memory()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scenedb.SceneWarning)
        db.import_file(path, **options)
    return db


def spelled(key):
    component, _, field = key.partition(".")
    return f"{component}.`{field}`" if " " in field else key


def nodes_below(parent, above=()):
    for child in parent.children:
        if "unity.component" not in child.tags:
            yield (*above, child.name), child
            if not is_opaque(child):
                yield from nodes_below(child, (*above, child.name))


def is_opaque(entity):
    return "UnityObject" in entity and "Instance" in entity and not entity["Instance"]["expanded"]


def check_node(db, entity, wanted, names):
    def value(expression):
        return db.execute(f"find @{entity.id} select {expression}")[0][-1]

    if wanted["world"]:
        reach = max(1, *map(abs, wanted["world"]))
        assert list(value("world()")) == pytest.approx(wanted["world"], abs=1e-4 * reach)
    assert is_opaque(entity) == wanted.get("opaque", False)
    if "class" in wanted:
        assert value("GodotNode.type") == wanted["class"]
        assert wanted["class"] in entity
    if "components" in wanted:
        listed = value("UnityObject.components")
        assert [name for name in listed if name not in ("Transform", "RectTransform")] == wanted[
            "components"
        ]
        assert (entity.enabled, value("UnityObject.layer")) == (wanted["active"], wanted["layer"])
    for key, expected in wanted.get("fields", {}).items():
        found = value(spelled(key))
        assert found == (
            pytest.approx(expected, rel=1e-6) if type(expected) is float else expected
        ), key
        assert isinstance(found, bool) == isinstance(expected, bool), key
    connections = entity["Signals"]["connections"] if "Signals" in entity else []
    assert {(each["signal"], names[each["to"].id], each["method"]) for each in connections} == {
        (each["signal"], tuple(each["to"]), each["method"])
        for each in wanted.get("connections", [])
    }


def check_scene(db, top, expected):
    found = list(nodes_below(top))
    names = {entity.id: path for path, entity in found}
    assert [path for path, _ in found] == [tuple(node["names"]) for node in expected]
    for (path, entity), wanted in zip(found, expected):
        try:
            check_node(db, entity, wanted, names)
        except AssertionError as failure:
            raise AssertionError(f"at {'/'.join(path)}: {failure}") from failure


def oracles_in(folder):
    oracles = [json.loads(path.read_bytes()) for path in sorted(folder.rglob("*.expected.json"))]
    assert oracles
    return oracles


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_folder_has_every_expected_value_and_survives_a_dump(folder):
    db = imported(folder)
    for oracle in oracles_in(folder):
        check_scene(db, db.find_key(oracle["scene"]), oracle["nodes"])
    db.export_file("first.jsonl")
    imported("first.jsonl").export_file("second.jsonl")
    assert Path("first.jsonl").read_bytes() == Path("second.jsonl").read_bytes()
    revision = db.revision
    assert db.import_file(folder, update=True).files == 0
    assert db.revision == revision


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_scene_on_its_own_has_them_too(folder):
    oracle = max(oracles_in(folder), key=lambda each: len(each["nodes"]))
    db = scenedb.create_in_memory()
    top = db.create("Top")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scenedb.SceneWarning)
        db.import_file(folder / oracle["scene"], top, full=True)
    check_scene(db, top, oracle["nodes"])
