from __future__ import annotations

import dataclasses
import enum
from dataclasses import dataclass, field
from typing import Annotated

import pytest

import scenedb
from parts import Health, Target
from scenedb import Formerly, Length, f32, i8, i16, i32, u8, u16, u32, u64


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


@dataclass(frozen=True)
class Everything:
    flag: bool = True
    tiny: i8 = -128
    small: i16 = -(2**15)
    medium: i32 = 2**31 - 1
    large: int = -(2**63)
    byte: u8 = 255
    word: u16 = 2**16 - 1
    double_word: u32 = 2**32 - 1
    huge: u64 = 2**64 - 1
    single: f32 = 0.5
    double: float = 0.1
    uv: scenedb.vec2 = (1, 2)
    color: scenedb.vec4 = (1, 2, 3, 4)
    matrix: scenedb.mat4 = tuple(range(16))
    text: str = "a\0é"
    data: bytes = b"\0\xff"
    mood: Mood = Mood.ANGRY
    pair: tuple[i16, i16] = (1, -1)
    slots: Annotated[list[str], Length(2)] = field(default_factory=lambda: ["a", ""])
    route: list[scenedb.vec3] = field(default_factory=lambda: [(1, 2, 3)])
    moods: tuple[Mood, ...] = (Mood.CALM,)
    friends: list[scenedb.Entity] = field(default_factory=list)


def test_every_type_comes_back(db):
    entity = db.create()
    value = Everything(friends=[entity])
    entity.set(value)
    assert entity[Everything] == value
    assert " ".join(field.type for field in db.fields(Everything)) == (
        "bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 vec2 vec4 mat4 string bytes string i16[2] "
        "string[2] vec3[] string[] entity[]"
    )
    assert entity["Everything"]["huge"] == 2**64 - 1


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"tiny": 128}, scenedb.OutOfRangeError),
        ({"tiny": -129}, scenedb.OutOfRangeError),
        ({"huge": -1}, scenedb.OutOfRangeError),
        ({"large": 2**63}, scenedb.OutOfRangeError),
        ({"single": 1e39}, scenedb.OutOfRangeError),
        ({"medium": 1.5}, scenedb.WrongTypeError),
        ({"medium": None}, scenedb.WrongTypeError),
        ({"text": b"x"}, scenedb.WrongTypeError),
        ({"uv": (1, 2, 3)}, scenedb.WrongTypeError),
        ({"slots": ["a"]}, scenedb.WrongTypeError),
        ({"route": "abc"}, scenedb.WrongTypeError),
    ],
)
def test_a_value_that_does_not_fit_is_named(db, change, error):
    with pytest.raises(error, match=f"Everything.{next(iter(change))} is "):
        db.create(components=[Everything(**change)])


def test_access(db):
    hero = db.create(components=[Health(30)])
    assert Health in hero and Target not in hero and hero.get(Target) is None
    assert hero.add(Health(1), Target(hero)) == [False, True]
    assert (hero[Health], hero[Target].entity) == (Health(30), hero)
    assert dataclasses.asdict(hero[Target]) == {"entity": hero}
    hero["Health"]["hp"] -= 5
    hero.components["Health"] = {"max": 50}
    hero[Target] = Target()
    assert hero.components == {"Health": {"hp": 25, "max": 50}, "Target": {"entity": None}}
    del hero[Target]
    assert list(hero.components) == ["Health"]
    for missing in (Target, "Target", "Unknown"):
        with pytest.raises(KeyError):
            hero[missing]
    with pytest.raises(TypeError):
        hero[Target] = Health()


def test_old_saves_load_after_a_patch(db):
    hero = db.create(components=[Health(30, 40)])

    @scenedb.component(formerly=["Health"])
    @dataclass
    class Life:
        points: Annotated[int, Formerly("hp")]
        armor: f32 = 1.5

    assert hero[Life] == Life(30, 1.5)
    hero.set(Life(7))
    assert hero[Health] == Health(7, 40)


def test_shapes_of_dataclasses(db):
    @dataclass
    class Marker:
        pass

    @dataclass
    class Counted:
        rotation: scenedb.quat
        uses: int = field(init=False, default=0)

    counted = Counted((0, 1, 0, 0))
    counted.uses = 3
    entity = db.create(components=[Marker(), counted])
    assert (entity[Marker], entity[Counted]) == (Marker(), counted)
    assert db.fields(Counted)[0].default == [0, 0, 0, 1]

    @dataclass
    class Nested:
        health: complex

    with pytest.raises(TypeError, match=r"Nested\.health"):
        db.define(Nested)
    with pytest.raises(TypeError, match="dataclass"):
        entity.set({"hp": 1})
