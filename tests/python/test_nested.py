"""Components with structs, enums, maps and optional values, and their patches."""

import dataclasses
import enum
import gc
import sys
import weakref
from dataclasses import dataclass, field
from typing import Annotated, Any, Optional

import pytest

import scenedb
from parts import needs_formats
from scenedb import Chars, Entity, Formerly, Length, UnknownMember, f32, i32, u8, u16, vec3


class Stage(enum.Enum):
    idle = enum.auto()
    active = enum.auto()
    done = enum.auto()


@dataclass
class Item:
    id: str
    count: i32 = 1
    maker: Optional[Entity] = None


@dataclass
class Quest:
    stage: Stage = Stage.idle
    targets: list[vec3] = field(default_factory=list)


@dataclass
class Bag:
    items: list[Item] = field(default_factory=list)
    quests: dict[str, Quest] = field(default_factory=dict)
    held: Optional[Item] = None
    grid: list[list[u16]] = field(default_factory=list)
    extra: Any = None


@dataclass
class Line:
    text: str = ""
    replies: list["Line"] = field(default_factory=list)
    aside: Optional["Aside"] = None


@dataclass
class Aside:
    lines: dict[int, Line]


@dataclass
class Pool:
    hp: i32 = 10
    tint: tuple[u8, u8] = (1, 2)


@dataclass
class Stats:
    level: u8 = 1
    base: Pool = field(default_factory=Pool)
    history: tuple[Pool, Pool] = field(default_factory=lambda: (Pool(), Pool()))


def full_bag(maker):
    return Bag(
        [Item("sword", maker=maker), Item("arrow", 20)],
        {"wolves": Quest(Stage.active, [(1, 2, 3)]), "": Quest()},
        Item("torch"),
        [[1, 2], [], [65535]],
        {"a": [1, "x", None, b"\0", 0.5, True], 7: {maker or 0: -1}},
    )


def test_a_bag_comes_back(db):
    hero = db.create()
    assert (hero.set(Bag()), hero[Bag]) == (None, Bag())
    hero.set(full_bag(hero))
    assert hero[Bag] == full_bag(hero)
    assert db.query("//*", Bag) == [(hero, full_bag(hero))]
    assert hero.referrers() == [(hero, "Bag", "items"), (hero, "Bag", "extra")]
    db.check()


def test_the_schema_is_told(db):
    db.define(Bag)
    types = ["Item[]", "map<string, Quest>", "Item?", "u16[][]", "any"]
    assert [field.type for field in db.fields(Bag)] == types
    assert db.enums() == {"Stage": ["idle", "active", "done"]}
    assert db.structs() == {
        "Item": [("id", "string", "", ()), ("count", "i32", 1, ()), ("maker", "entity", None, ())],
        "Quest": [("stage", "Stage", "idle", ()), ("targets", "vec3[]", [], ())],
    }


def test_keys_arrays_and_chars(db):
    @dataclass
    class Mark:
        pass

    @dataclass
    class Odd:
        flag: bool
        by_number: dict[u8, float]
        by_stage: dict[Stage, list[Optional[int]]]
        by_entity: dict[Entity, tuple[str, ...]]
        name: Annotated[str, Chars(5)]
        names: Annotated[list[Annotated[str, Chars(3)]], Length(2)]
        loose: dict
        things: list
        marks: list[Mark]

    hero, foe = db.create(), db.create()
    odd = Odd(
        True, {9: 0.5, 2: 1.0}, {Stage.done: [None, 0]}, {foe: ("a",), hero: ()},
        "éé", ["ab", ""], {"k": [1]}, [1, "a"], [Mark(), Mark()],
    )  # fmt: skip
    hero.set(odd)
    assert hero[Odd] == odd and list(hero[Odd].by_number) == [2, 9]
    assert hero["Odd"]["by_stage"] == {"done": [None, 0]}
    assert db.fields(Odd)[5].type == "char[3][2]"
    for name in ("ééa", "a\0"):
        with pytest.raises(scenedb.OutOfRangeError, match=r"Odd\.name is char\[5\]"):
            hero.set(dataclasses.replace(odd, name=name))


def test_types_may_contain_themselves(db):
    @dataclass
    class Chain:
        next: Optional["Chain"] = None
        rest: list["Chain"] = field(default_factory=list)

    talk = Line("hi", [Line("yes", [Line("no")]), Line(aside=Aside({3: Line("psst")}))])
    hero = db.create(components=[talk, Chain(Chain(rest=[Chain()]))])
    assert (hero[Line], hero[Chain]) == (talk, Chain(Chain(rest=[Chain()])))
    talk.replies.append(talk)
    with pytest.raises(scenedb.LimitError, match="contains itself"):
        hero.set(talk)


def test_a_layout_does_not_keep_its_class(db):
    @dataclass
    class Passing:
        items: list[Item]

    db.create(components=[Passing([Item("a")])])
    gone = weakref.ref(Passing)
    del Passing
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    ("bag", "error", "message"),
    [
        (Bag([Item("a", 2**31)]), scenedb.OutOfRangeError, r"Item\.count is i32"),
        (Bag([Quest()]), TypeError, r"Bag\.items is Item\[\], which cannot hold Quest"),
        (Bag([None]), TypeError, r"Bag\.items"),
        (Bag(quests={1: Quest()}), TypeError, r"Bag\.quests is map<string, Quest>"),
        (Bag(quests=[]), TypeError, r"Bag\.quests"),
        (Bag(quests={"a": Quest(2)}), TypeError, r"Quest\.stage is Stage"),
        (Bag(grid=[1]), TypeError, r"Bag\.grid"),
        (Bag(extra=print), TypeError, "no type"),
    ],
)
def test_a_wrong_part_is_named(db, bag, error, message):
    hero = db.create()
    with pytest.raises(error, match=message):
        hero.set(bag)
    assert Bag not in hero


def test_impossible_classes_are_named(db):
    @dataclass
    class Endless:
        inner: "Endless"

    other_item = dataclasses.make_dataclass("Item", [("id", int)])
    for fields, message in [
        ([("a", Endless)], "Endless contains itself"),
        ([("a", Item), ("b", other_item)], "both be stored as Item"),
        ([("a", "Nowhere")], "Nowhere"),
        ([("a", dict[float, int])], r"Wrong\.a"),
        ([("a", list[complex])], r"Wrong\.a"),
    ]:
        with pytest.raises(scenedb.Error, match=message):
            db.define(dataclasses.make_dataclass("Wrong", fields))


@pytest.mark.skipif(sys.version_info < (3, 10), reason="X | None is new in 3.10")
def test_the_short_spelling_of_optional(db):
    short = dataclasses.make_dataclass("Short", [("held", Item | None), ("foe", Entity | None)])
    db.define(short)
    assert [field.type for field in db.fields(short)] == ["Item?", "entity"]


def test_values_by_name(db):
    hero = db.create(components=[Bag()])
    bag = hero["Bag"]
    bag["items"] = [Item("axe", maker=hero), {"id": "rope"}]
    bag["quests"] = {"rats": {"stage": Stage.done}}
    assert bag["items"][1] == {"id": "rope", "count": 1, "maker": None}
    bag["items", 1, "count"] += 4
    bag["quests", "bats", "stage"] = Stage.active
    del bag["quests", "rats"]
    assert bag["items", 9] is None
    items = [Item("axe", 1, hero), Item("rope", 5)]
    assert hero[Bag] == Bag(items, {"bats": Quest(Stage.active)})
    db.meta["last"] = {"item": Item("axe"), "stage": Stage.done}
    assert db.meta["last"] == {"item": {"id": "axe", "count": 1, "maker": None}, "stage": "done"}


def test_batches_and_hooks(db):
    seen = []
    with db.runtime() as runtime:
        runtime.register(Bag, added=lambda call: seen.append(call.value))
        batch = db.batch()
        hero = batch.keyed("hero")
        batch.set(hero, full_bag(hero))
        batch.submit().wait()
        runtime.update()
        assert seen == [full_bag(db.find_key("hero"))] == [runtime.get(db.find_key("hero"), Bag)]


def test_columns(db):
    np = pytest.importorskip("numpy")
    heroes = [db.create(components=[Stats(n, Pool(n * 10)), full_bag(None)]) for n in (1, 2)]
    assert db.column("Stats.base.hp").values.tolist() == [10, 20]
    db.set_column("Stats.base.hp", heroes, np.array([5, 6]))
    whole = db.column(Stats).values
    assert whole["history"]["tint"].shape == (2, 2, 2)
    whole["history"]["hp"] = [[1, 2], [3, 4]]
    db.set_column("Stats", heroes, whole)
    assert heroes[1][Stats] == Stats(2, Pool(6), (Pool(3), Pool(4)))
    with pytest.raises(scenedb.OutOfRangeError, match=r"Stats\.base\.tint"):
        db.set_column("Stats.base.tint", heroes, np.array([1, 256]))
    with pytest.raises(scenedb.NotFoundError, match="Pool has no field 'mp'"):
        db.column("Stats.base.mp")

    assert db.column("Bag").values == [dict(hero["Bag"]) | tuples(hero) for hero in heroes]
    db.set_column("Bag.quests", heroes, [{"a": {"stage": "done"}}, {"b": Quest(Stage.active)}])
    assert [hero[Bag].quests for hero in heroes] == [
        {"a": Quest(Stage.done)},
        {"b": Quest(Stage.active)},
    ]


def tuples(hero):
    """A column gives a vector as a tuple, and a field by name as a list."""
    quests = hero["Bag"]["quests"]
    quests["wolves"]["targets"] = [(1, 2, 3)]
    return {"quests": quests}


@scenedb.enumeration("Phase", formerly=["Stage"], renamed={"won": "done"})
class NewStage(enum.Enum):
    failed = "f"
    won = "w"
    active = "a"
    idle = "i"


@scenedb.component("Thing", formerly=["Item"])
@dataclass
class NewItem:
    id: str
    amount: Annotated[int, Formerly("count")] = 1
    wear: f32 = 0.5


@scenedb.component("Quest")
@dataclass
class NewQuest:
    stage: NewStage


@scenedb.component("Bag")
@dataclass
class NewBag:
    items: list[NewItem]
    quests: dict[str, NewQuest]


def test_an_old_and_a_new_build_share_a_save(db):
    hero = db.create(components=[Bag([Item("axe", 2)], {"a": Quest(Stage.done)})])
    assert hero[NewBag] == NewBag([NewItem("axe", 2)], {"a": NewQuest(NewStage.won)})
    quests = {"a": NewQuest(NewStage.won), "b": NewQuest(NewStage.failed)}
    hero.set(NewBag([NewItem("axe", 3, 0.25)], quests))

    old = hero[Bag]
    assert old.quests["a"].stage is Stage.done and old.items == [Item("axe", 3)]
    assert isinstance(old.quests["b"].stage, UnknownMember)
    old.items.insert(0, Item("rope"))
    old.quests["c"] = old.quests["b"]
    hero.set(old)
    items = [NewItem("rope"), NewItem("axe", 3, 0.25)]
    assert hero[NewBag] == NewBag(items, {**quests, "c": quests["b"]})
    with pytest.raises(TypeError, match="only be written in a component"):
        db.meta["stage"] = old.quests["b"].stage


@dataclass
class Progress:
    stage: Stage = Stage.idle
    past: list[Stage] = field(default_factory=list)


def test_a_components_own_enum_is_its_value_as_in_0_1(db):
    hero = db.create(components=[Progress(Stage.done, [Stage.idle])])
    hero["Progress"]["stage"] = Stage.active
    assert dict(hero["Progress"]) == {"stage": 2, "past": [1]}
    assert db.execute("count [Progress.stage = $s]", s=Stage.active).scalar() == 1
    assert db.stats().format_version == 1
    hero["Progress"]["stage"] = 99
    hero.set(unknown := hero[Progress])
    assert unknown.stage.value == hero["Progress"]["stage"] == 99


def test_a_stored_enum_is_met_by_name(db):
    @scenedb.enumeration("Stage")
    class Theirs(enum.IntEnum):
        done = 0
        idle = 1
        active = 2

    theirs = dataclasses.make_dataclass("Progress", [("stage", Theirs), ("past", list[Theirs])])
    hero = db.create(components=[theirs(Theirs.done, [Theirs.active])])
    assert hero[Progress] == Progress(Stage.done, [Stage.active])
    with db.write() as txn:
        txn.set(hero, Progress(Stage.active))
        txn.set_fields(hero, Progress, {"past": [Stage.done]})
    assert dict(hero["Progress"]) == {"stage": "active", "past": ["done"]}
    batch = db.batch()
    batch.set(hero, Progress(Stage.done))
    batch.submit().wait()
    assert hero[theirs] == theirs(Theirs.done, [])
    db.meta["stage"] = Theirs.active
    assert db.meta["stage"] == "active"


def test_stored_values_follow_a_patch_to_names(db):
    @scenedb.enumeration()
    class Rank(enum.Enum):
        low = 5
        high = 9

    old = dataclasses.make_dataclass("Hero", [("rank", int), ("stage", str)])
    new = dataclasses.make_dataclass("Hero", [("rank", Rank), ("stage", Optional[NewStage])])
    hero = db.create(components=[old(9, "w")])
    hero.set(hero[new])
    assert hero[new] == new(Rank.high, NewStage.won)
    assert dict(hero["Hero"]) == {"rank": "high", "stage": "w"}


def test_statements(db):
    hero = db.create("Hero", components=[full_bag(None)])
    found = db.execute('find [Bag.quests["wolves"].stage = "active"] select Bag.items[1]')
    assert found.one()[-1] == {"id": "arrow", "count": 20, "maker": None}
    db.execute("set /Hero Bag.held = $item, Bag.quests = $all", item=Item("axe"), all={"a": {}})
    assert (hero[Bag].held, hero[Bag].quests) == (Item("axe"), {"a": Quest()})


@needs_formats
def test_a_diff_has_whole_values(db):
    hero = db.create(components=[Bag()])
    db.save("before.scndb")
    hero.set(Bag(held=Item("axe")))
    [change] = db.diff("before.scndb")
    assert change[-3:] == ("held", None, {"id": "axe", "count": 1, "maker": None})


def test_migrations_know_the_components(db):
    @dataclass
    class Monster:
        life: Annotated[i32, Formerly("hp")] = 0

    def double(txn):
        txn.execute("set [Monster] Monster.life = Monster.life * 2")

    db.save("empty.scndb")
    db.execute("component Monster { hp: i32 }; create ~/Prefab Monster { hp: 20 }")
    db.save("old.scndb")
    with scenedb.open("empty.scndb", migrations=[double], components=[Monster]) as patched:
        assert patched.user_version == 1
        patched.restore("old.scndb")
        assert patched.find("~/Prefab")[Monster] == Monster(40)
