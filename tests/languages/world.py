"""Python's turn at the world that each language saves and loads: world.py save|load FILE"""

import enum
import sys
from dataclasses import dataclass, field
from typing import Optional

import scenedb


@scenedb.enumeration()
class Stage(enum.Enum):
    done = 7
    idle = 8
    active = 1


@dataclass
class Item:
    id: str
    count: scenedb.i32 = 1


@dataclass
class Quest:
    stage: Stage
    kills: scenedb.i32 = 0


@dataclass
class Npc:
    name: str = ""
    hp: scenedb.f32 = 100
    gold: int = 0
    alive: bool = False
    position: scenedb.vec3 = (0, 0, 0)
    bag: list[Item] = field(default_factory=list)
    quests: dict[str, Quest] = field(default_factory=dict)
    held: Optional[Item] = None
    portrait: bytes = b""
    target: Optional[scenedb.Entity] = None


def hero(target):
    bag = [Item("sword"), Item("arrow", 20)]
    quests = {"wolves": Quest(Stage.active, 3), "ale": Quest(Stage.done)}
    held, portrait = Item("torch"), b"\x00\xff\x10"
    return Npc("Zoë", 72.5, 5_000_000_000, True, (1, 2, 3), bag, quests, held, portrait, target)


BOSS = Npc("竜", gold=-1)


def save(path):
    with scenedb.open(path, create=True) as db:
        batch = db.batch()
        batch.set(batch.keyed(1), hero(batch.ref("boss")))
        batch.add_tag(batch.keyed(1), "hero")
        batch.set(batch.keyed("boss"), BOSS)
        batch.submit().wait()
        db.meta["chapter"] = 3


def load(path):
    with scenedb.open(path) as db:
        first, boss = db.find_key(1), db.find_key("boss")
        found = (first[Npc], boss[Npc], db.one("#hero"), db.meta["chapter"])
        assert found == (hero(boss), BOSS, first, 3), found


{"save": save, "load": load}[sys.argv[1]](sys.argv[2])
