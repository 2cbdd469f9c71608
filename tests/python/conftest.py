import contextlib
from pathlib import Path

import pytest

import scenedb


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(scenedb.__file__).parents[1]))
    for variable in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path / "cache"))


@pytest.fixture
def db():
    with contextlib.closing(scenedb.create("level.scndb", relaxed=True)) as database:
        yield database


@pytest.fixture
def level(db):
    db.execute("""
        component Health { hp: i32 = 100, max: i32 = 100 }
        create /Level/Goblin #enemy.melee Health { hp: 30 } Transform { position: [1, 0, 2] }
        create /Level/Archer #enemy.ranged Health { hp: 5 } Transform { position: [9, 0, 0] }
        create /Level/Goblin/Sword
    """)
    return db
