/* enum, struct, component, alter and drop, and the literals of nested values. */
#include "tests/query/statements.h"

#include "scenedb/types.h"

static const char *type_of(const char *component, size_t field) {
    static char spelling[200];
    scn_struct_desc desc;
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_schema_describe(txn, component, &desc));
    assert_true(field < desc.member_count);
    snprintf(spelling, sizeof spelling, "%s", desc.members[field].type);
    scn_txn_abort(txn);
    return spelling;
}

static void every_type_has_a_spelling_and_a_default(void **state) {
    (void)state;
    run("enum Stage { idle, active\n done }\n"
        "struct Entity { name: char[8] = 'none', next: Entity?, kids: Entity[] }\n"
        "component All { a: map<Stage, map<i64, u8[2][]>>= { done: { -1: [[1, 2]] } }\n"
        "  b: Entity = { next: { name: 'x' } }, c: Stage = 'done', d: any = { z: 1, a: [x'00'] }\n"
        "  e: f32?, f: map<entity, Stage> }\n"
        "alter All add g: map<string, i32>\n"
        "create /A All");
    assert_string_equal(type_of("All", 0), "map<Stage, map<i64, u8[2][]>>");
    assert_string_equal(type_of("All", 1), "`Entity`");
    assert_rows("find /A select All.a, All.c, All.d, All.e, All.f, All.g",
                "{ \"done\": { -1: [[1, 2]] } }|done|{ \"a\": [x\"00\"], \"z\": 1 }|null|{}|{}");
    assert_rows("find /A select All.b",
                "{ name: \"none\", next: { name: \"x\", next: null, kids: [] }, kids: [] }");
    assert_failure("component B { a: Stag[] }",
                   "NOT_FOUND <Stag> no struct or enum \"Stag\"; did you mean \"Stage\"?");
    assert_contains(failure_of("component B { a: char }"), "as in char[16]");
    assert_contains(failure_of("component B { a: map<i32> }"), "the type of the map's values");
    assert_contains(failure_of("component B { a: Stage = 'dne' }"), "did you mean \"done\"?");
    assert_contains(failure_of("struct Loop { again: Loop }"), "itself");
    assert_contains(failure_of("enum None {}"), "has no members");
}

static void saying_a_type_again_adds_to_it(void **state) {
    (void)state;
    run("enum Stage { idle, done }; struct Quest { stage: Stage, steps: u8 }\n"
        "component Log { quests: Quest[] }; create /A Log { quests: [{ stage: 'done' }] }\n"
        "enum Stage { failed, done }; struct Quest { steps: u32, gold: i32 = 5 }\n"
        "set /A Log.quests = append(Log.quests, { stage: 'failed', steps: 70000 }, {})");
    assert_rows("find /A select Log.quests",
                "[{ stage: \"done\", steps: 0, gold: 5 }, { stage: \"failed\", steps: 70000, gold: "
                "5 }, { stage: \"idle\", steps: 0, gold: 5 }]");
    run("struct A; struct B { a: A[] }; struct A { b: B? }");
}

static void numbered_members_convert_an_integer(void **state) {
    (void)state;
    run("component Door { state: i32 }; create /A Door { state: 11 }\n"
        "enum State { shut = 10, ajar, open = -1 }; component Door { state: State }");
    assert_rows("find /A select Door.state", "ajar");
    assert_failure("alter State add stuck = 10",
                   "EXISTS <10> State.shut has the number 10, and numbers never change");
    assert_contains(failure_of("enum State { open = 3 }"), "State.open has the number -1");
    assert_contains(failure_of("enum E { a = 'x' }"), "WRONG_TYPE");
}

static void structs_and_enums_are_altered_like_components(void **state) {
    (void)state;
    run("enum Stage { idle, done }; struct Item { id: string, stage: Stage }\n"
        "component Item { held: Item }; create /A Item { held: { id: 'a', stage: 'done' } }\n"
        "alter Stage rename done to won; alter enum Stage add lost\n"
        "alter struct Item rename id to kind; alter struct Item add count: i32 = 2");
    assert_rows("find /A select Item.held", "{ kind: \"a\", stage: \"won\", count: 2 }");
    run("alter struct Item rename to Thing; alter Thing drop kind; alter Stage rename to Phase");
    assert_string_equal(type_of("Item", 0), "Thing");
    assert_rows("find /A select Item.held", "{ stage: \"won\", count: 2 }");
    assert_failure("alter Thing rename to Phase", "EXISTS <Phase> Phase names an enum already");
    assert_failure("alter enum Thing add x", "WRONG_TYPE <Thing> Thing is a struct, not an enum");
    assert_failure("alter Phase add won", "EXISTS <won> Phase already has the member won");
    assert_contains(failure_of("alter Phase add x: i32"), "members have no type");
    assert_contains(failure_of("alter Thing add x"), "a field needs a type");
    assert_contains(failure_of("alter Thing drop cont"), "<cont> Thing has no field");
}

static void components_are_renamed_and_dropped(void **state) {
    (void)state;
    run("alter Health rename to Life");
    assert_rows("find /Player select Life.hp, Health.hp", "80|80");
    assert_contains(failure_of("alter Life rename to Target"), "EXISTS <Target>");
    run("drop component Life");
    assert_contains(failure_of("count [Life]"), "no component \"Life\"");
    assert_contains(failure_of("drop component Transform"), "built in");
    assert_contains(failure_of("drop /Player"), "entities go with destroy");
}

static void new_words_are_still_names(void **state) {
    (void)state;
    run("component struct { to: i32, enum: i32, drop: i32, any: i32, map: i32, where: i32 = 4 }\n"
        "component drop; component map; component any; component enum\n"
        "create struct/enum/drop/where/any/map #struct #where #map struct drop map any enum\n"
        "alter struct add add: i32; alter struct drop add; alter struct rename to to from\n"
        "alter enum add x: i32; alter drop rename to to");
    assert_rows("find struct//map#where[`to` and any and map > 0] select struct.where, struct.from",
                "4|0");
}

static void braces_make_structs_and_maps(void **state) {
    (void)state;
    assert_value("{ b: 1, a: [{}] }", "{ b: 1, a: [{}] }");
    assert_value("{ 'b': 1, a: 2, 3: 4, @1: 5, 1 + 1: 6 }",
                 "{ 2: 6, 3: 4, \"a\": 2, \"b\": 1, @1: 5 }");
    assert_value("{ b: 1, a: 2 } = { 'a': 2.0, 'b': 1 }", "true");
    assert_value("{ b: 1, a: 2 } > { b: 2, a: 1 } and { a: 1 } < { b: 0, a: 1 }", "true");
    assert_rows("find //* select count() group by if(id() % 2, { a: 1, b: 2 }, { b: 2, a: 1 })",
                "10");
    assert_failure("meta m = { a: 1, 'a': 2 }",
                   "INVALID <{ a: 1, 'a': 2 }> the key \"a\" is given twice");
    assert_contains(failure_of("meta m = { a: 1, b: 2, a: 2 }"), "given twice");
    assert_contains(failure_of("meta m = { 1.5: 1 }"), "an integer or an entity, not a float");
    assert_contains(failure_of("meta m = [{ who: /Playr }]"), "</Playr> /Playr matches nothing");
    assert_rows("meta m = { who: /Player }; meta m", "m|{ \"who\": @10 }");
}

static void two_tildes_start_in_both_forests(void **state) {
    (void)state;
    assert_rows("find ~~#enemy.melee select Health.hp", "30 5");
    assert_rows("find ~~[Health.hp < 50] select Health.hp", "30 0 5");
    assert_rows("find ~~//Goblin select Health.hp", "30 5");
    assert_names("~~/*", "Level Player Goblin");
    assert_names("~~//Room1/Goblin union ~~/Goblin", "Goblin Goblin");
    assert_rows("find /Player select count(~~#enemy)", "4");
    assert_changed("set ~~[Health] Health.max = 1", 5);
    assert_contains(failure_of("create ~~/New"), "AMBIGUOUS");
}

static void a_plus_joins_a_name_where_it_can_be_no_sum(void **state) {
    (void)state;
    run("create /lost+found/Key");
    assert_rows("find /lost+found/* select name(parent())", "lost+found");
    assert_rows("count [has(/lost+f*) and parent() in /lost+found]", "1");
    assert_rows("find /Player select /Player+1", "11");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        empty_test(every_type_has_a_spelling_and_a_default),
        empty_test(saying_a_type_again_adds_to_it),
        empty_test(numbered_members_convert_an_integer),
        empty_test(structs_and_enums_are_altered_like_components),
        level_test(components_are_renamed_and_dropped),
        empty_test(new_words_are_still_names),
        level_test(braces_make_structs_and_maps),
        level_test(two_tildes_start_in_both_forests),
        level_test(a_plus_joins_a_name_where_it_can_be_no_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
