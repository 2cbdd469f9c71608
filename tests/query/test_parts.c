/* Reading, setting and removing the parts of nested fields. */
#include "tests/query/statements.h"

#include "query/values/values.h"
#include "scenedb/live.h"

static int open_bags(void **state) {
    open_empty(state);
    run("enum Stage { idle, active, done }\n"
        "struct Item { id: string, count: i32 = 1, maker: entity }\n"
        "struct Quest { stage: Stage, targets: vec3[] }\n"
        "component Bag { items: Item[], quests: map<string, Quest>, held: Item?, grid: u16[][], "
        "extra: any }\n"
        "create /Player Bag { items: [{ id: \"sword\" }, { id: \"arrow\", count: 20 }], quests: { "
        "\"wolves\": { stage: \"active\" } } }\n"
        "struct Base { speed: f32, hp: i16, mood: Stage, at: vec3[2] }\n"
        "component Stats { level: u8, base: Base, stage: Stage, resist: map<Stage, f32> }\n"
        "create /Smith Stats { level: 7, base: { hp: -5, speed: 0.1 }, stage: 'done' }\n"
        "add /Smith Bag { grid: [[1, 2], [], [3]], held: { id: 'tongs', maker: /Player } }\n"
        "set /Player Bag.items[0].maker = /Smith; create /Rock");
    return 0;
}

#define bag_test(name) cmocka_unit_test_setup_teardown(name, open_bags, close_session)
#define assert_player(columns, expected) assert_rows("find /Player select " columns, expected)
#define assert_smith(columns, expected) assert_rows("find /Smith select " columns, expected)

static void an_inventory_is_queried_and_edited(void **state) {
    (void)state;
    assert_rows("find [Bag.quests[\"wolves\"].stage = \"active\"] select Bag.items[1].count, "
                "keys(Bag.quests)",
                "20|[\"wolves\"]");
    assert_rows("find [\"sword\" in Bag.items[*].id] select total(Bag.items[*].count), "
                "Bag.items[where count > 5]",
                "21|[{ id: \"arrow\", count: 20, maker: null }]");
    assert_changed("set /Player Bag.items[1].count = 19, Bag.quests[\"rats\"] = { stage: \"done\" "
                   "}, Bag.extra = { \"a\": [1, \"x\"] }",
                   1);
    assert_player("Bag.items[1].count, Bag.quests.rats, Bag.extra.a[1]",
                  "19|{ stage: \"done\", targets: [] }|x");
}

static void what_is_missing_is_null(void **state) {
    (void)state;
    assert_player("Bag.items[2].id, Bag.items[-1], Bag.quests['x'].stage, Bag.held.id, "
                  "Bag.extra.a[0], Bag.items[null], Stats.base.hp",
                  "null|null|null|null|null|null|null");
    assert_rows("find /Rock select Bag.items[*].id, Bag.items[where true], len(Bag.items)",
                "null|null|null");
    assert_names("[not 'sword' in Bag.items[*].id]", "Smith");
    assert_names("[len(Bag.items[where Stats.level > 1]) = 0]", "Player Smith");
}

static void many_parts_are_taken_at_once(void **state) {
    (void)state;
    assert_smith("Bag.grid[*][*], Bag.grid[*][0], Bag.grid[where len(it) > 0][1]",
                 "[1, 2, 3]|[1, 3]|[3]");
    assert_smith("Bag.grid[*][where it > 1], Bag.grid[where key = 2], Stats.base.at[*].y",
                 "[[2], [], [3]]|[[3]]|[0.0, 0.0]");
    assert_player("Bag.items[where count > 5].id, Bag.items[where id = 'arrow'][0].count",
                  "[\"arrow\"]|20");
    assert_player("Bag.items[*].maker->name(), Bag.items[where maker->Stats.base.hp < 0].id",
                  "[\"Smith\"]|[\"sword\"]");
    assert_smith("Bag.held.maker->Bag.items[where count > Stats.level].id", "[\"arrow\"]");
    run("set /Player Bag.quests.rats.targets = [[1, 0, 0], [5, 0, 0]]");
    assert_player("keys(Bag.quests[where stage = 'idle']), Bag.quests[where key like 'w*'].stage",
                  "[\"rats\"]|[\"active\"]");
    assert_player("keys(Bag.quests[where len(targets[where x > 2 and stage = 'idle']) = 1])",
                  "[\"rats\"]");
    assert_rows("find [Bag] select Bag.held as h order by h.count desc limit 1",
                "{ id: \"tongs\", count: 1, maker: @1 }");
}

static void functions_take_lists_and_maps(void **state) {
    (void)state;
    assert_player("len(Bag.quests), values(Bag.quests)[0].stage, keys(Bag.items[0])",
                  "1|active|[\"id\", \"count\", \"maker\"]");
    assert_player("'wolves' in Bag.quests, 'x' in Bag.quests, without(Bag.quests, 'wolves')",
                  "true|false|{}");
    assert_player("without(Bag.items, { id: 'arrow', count: 20 })[*].id", "[\"sword\"]");
    assert_value("[total([]), total({ a: 1, b: null, c: 2.5 }), total([[1, 2], [3, 4]])]",
                 "[0, 3.5, [4, 6]]");
    assert_value("[average([]), average([1, 2]), smallest([3, null, 2]), largest(['a', 'b'])]",
                 "[null, 1.5, 2, \"b\"]");
    assert_names("[name() in { Rock: null, Smith: 1 }]", "Smith Rock");
    assert_contains(failure_of("find /Player select total(Bag.items[*].id)"),
                    "total() takes numbers or vectors, not a string");
    assert_contains(failure_of("find /Player select keys(Bag.items)"), "a map or a struct");
}

static void any_holds_what_differs_between_entities(void **state) {
    (void)state;
    run("set /Player Bag.extra = { a: [1, 'x', { b: 2 }], n: 5 }; set /Smith Bag.extra = { a: 3, "
        "n: 'five' }");
    assert_rows("find [Bag] select Bag.extra.a[2].b, len(Bag.extra.a), Bag.extra.n > 1, "
                "Bag.extra.n != 5, Bag.extra.n like 'f*', 'x' in Bag.extra.a",
                "2|3|true|false|false|true null|null|null|true|true|null");
    assert_player("Bag.extra.a[where b = 2], Bag.extra.a[*].b", "[{ \"b\": 2 }]|[2]");
    run("set /Player Bag.extra.c.d[0] = true; remove /Player Bag.extra.a[1] Bag.extra.n");
    assert_player("Bag.extra", "{ \"a\": [1, { \"b\": 2 }], \"c\": { \"d\": [true] } }");
    assert_contains(failure_of("set /Smith Bag.extra.a[0] = 1"), "can have no part");
}

static void a_misspelt_name_is_an_error_whatever_matches(void **state) {
    (void)state;
    static const char *const enumerators[] = {
        "count /None[Stats.stage = 'activ']",
        "count /None['activ' > Stats.base.mood]",
        "count /None[Stats.stage in ['done', 'activ']]",
        "count /None['activ' in Bag.quests[*].stage]",
        "count /None['activ' in Stats.resist]",
        "find /None select Stats.resist.activ",
        "find /None select Bag.quests[where stage != 'activ']",
        "find /None select Bag.quests.a = { stage: 'activ' }",
        "set /None Bag.quests['a'].stage = 'activ'",
        "set /Smith Stats.stage = lower('ACTIV')"};
    for (size_t at = 0; at < COUNT_OF(enumerators); at++) {
        assert_contains(failure_of(enumerators[at]), "OUT_OF_RANGE");
        assert_contains(failure_of(enumerators[at]), "did you mean \"active\"?");
    }
    assert_failure("count /None[Bag.items[0].cont]",
                   "NOT_FOUND <cont> Item has no field \"cont\"; did you mean \"count\"?");
    assert_contains(failure_of("find /None select Bag.items[where cont > 1]"), "<cont> Item has");
    assert_contains(failure_of("find /None select Bag.items.id"), "[*] takes each element");
    assert_contains(failure_of("find /None select Bag.held.maker.name"), "-> follows an entity");
    assert_contains(failure_of("count [Stats.stage = 2]"), "cannot compare a string with an int");
    assert_contains(failure_of("count [Bag.quests[1]]"), "has no part 1");
}

static void former_names_still_work(void **state) {
    (void)state;
    run("set /Smith Stats.resist = { done: 1, idle: 2 }\n"
        "alter Stage rename done to won; alter Item rename count to amount");
    assert_names("[Stats.stage = 'done' and Stats.resist.done = 1 and 'done' in Stats.resist]",
                 "Smith");
    assert_player("Bag.items[where count > 1][0].count, Bag.items[1] = { id: 'arrow', count: 20 }",
                  "20|true");
    assert_smith("Stats.resist = { idle: 2, won: 1 }, keys(Stats.resist)",
                 "true|[\"idle\", \"won\"]");
}

static void structs_sort_and_group(void **state) {
    (void)state;
    run("set /Player Bag.held = { id: 'axe', count: 2 }; add /Rock Bag { held: { count: 2, id: "
        "'axe' } }");
    assert_rows("find [Bag] select Bag.held.id, count() group by Bag.held", "tongs|1 axe|2");
    assert_names("[Bag.held in [{ id: 'axe', count: 2 }, { id: 'axe' }]]", "Player Rock");
    assert_names("[Bag.held = { id: 'a' + 'xe', count: id() - 1 }]", "Rock");
    assert_rows("find [Bag] select name() order by Bag.quests desc limit 1", "Player");
}

static void set_reaches_any_part(void **state) {
    (void)state;
    assert_changed("set [Bag] Bag.items[*].count = count * 2 + key", 1);
    assert_changed("set [Bag] Bag.items[where id = 'none'].count = 0", 0);
    run("set /Player Bag.items[where count > 5].id = upper(id), Bag.items[2] = { id: 'cup' }");
    assert_player("Bag.items[*].count, Bag.items[*].id",
                  "[2, 41, 1]|[\"sword\", \"ARROW\", \"cup\"]");
    run("set /Smith Bag.grid[*][where it > 1] = it * 10, Stats.base.at[1].z = 4, Bag.held = null");
    assert_smith("Bag.grid, Stats.base.at[1], Stats.base.hp",
                 "[[1, 20], [], [30]]|[0.0, 0.0, 4.0]|-5");
    run("set /Smith Bag.held.count = 3, Stats.resist['done'] = 1, Stats.resist.idle = 2");
    assert_smith("Bag.held, Stats.resist",
                 "{ id: \"\", count: 3, maker: null }|{ \"idle\": 2.0, \"done\": 1.0 }");
    run("set /Player Bag.items[0] = Bag.items[1], Bag.items[1] = Bag.items[0]");
    assert_player("Bag.items[*].count", "[41, 2, 1]");
    assert_contains(failure_of("set [Bag] Bag.items[0].count = 1"),
                    "Bag.items of /Smith has no part 0: its length is 0");
    assert_contains(failure_of("set /Smith Bag.grid[*][*] = it * 3000"), "cannot hold 90000");
    assert_contains(failure_of("set /Smith Bag.quests[null].stage = 'done'"), "cannot be null");
    assert_contains(failure_of("set /Smith Bag.items[where true][0].id = ''"), "SYNTAX");
    assert_player("Bag.items[0].count", "41");
}

static void remove_takes_elements_and_keys(void **state) {
    (void)state;
    assert_changed("remove [Bag] Bag.quests['wolves']", 1);
    assert_changed("remove [Bag] Bag.quests['wolves'], Bag.items[9]", 0);
    assert_changed("remove /Smith Bag.grid[0][1] Bag.grid[1] Bag.grid[0][0] Bag.grid[1]", 1);
    assert_smith("Bag.grid", "[[], [3]]");
    assert_changed("remove //* Bag.items[where count > 5] Stats", 2);
    assert_player("Bag.items[*].id, Bag.quests", "[\"sword\"]|{}");
    assert_changed("set /Smith Bag.quests.a = {}; remove /Smith Bag.grid[*] Bag.quests.a", 1);
    assert_contains(failure_of("remove /Player Bag.items[0].id"), "only a list or a map can lose");
    assert_contains(failure_of("remove /Player Bag.held"), "SYNTAX <Bag.held>");
}

/* A long field that is read again is kept decoded, which must change no result. */
static void a_long_map_reads_the_same_each_time(void **state) {
    (void)state;
    create_many("Many", "x", 40, false);
    run("component Index { by: map<entity, Item> }; add /Rock Index");
    for (int id = 44; id > 4; id -= 2) {
        char statement[80];
        snprintf(statement, sizeof statement, "set /Rock Index.by[@%d].count = %d", id, id);
        run(statement);
    }
    assert_rows("count [/Rock->Index.by[id()].count = id()]", "20");
    assert_rows("count [id() in /Rock->Index.by]", "20");
}

static void plain_parts_and_enums_are_filtered_in_blocks(void **state) {
    (void)state;
    static const char *const conditions[] = {"Stats.base.hp < 0", "Stats.base.speed = 0.1",
                                             "Stats.stage = 'done'", "'done' != Stats.base.mood",
                                             "Stats.base['at'][1].z >= 0"};
    for (size_t at = 0; at < COUNT_OF(conditions); at++) {
        char statement[80], plan[120];
        snprintf(statement, sizeof statement, "explain count [%s]", conditions[at]);
        snprintf(plan, sizeof plan, "from component Stats keep not shelved keep field %s count",
                 conditions[at]);
        assert_rows(statement, plan);
        assert_rows(statement + strlen("explain "), "1");
    }
    assert_contains(run("explain count [Stats.stage < 'idle']"), "keep test");
    assert_names("[Stats.stage < 'idle']", "Smith");
}

static void parameters_may_be_maps_and_structs(void **state) {
    (void)state;
    const scn_entry entries[] = {{sdb_string("id", 2), sdb_string("cup", 3)},
                                 {sdb_string("count", 5), sdb_signed(4)}};
    scn_query *query = prepare("set [$item.count = 4 and Bag.held != $item] Bag.held = $item");
    for (scn_kind kind = SCN_KIND_MAP; kind <= SCN_KIND_STRUCT; kind++) {
        scn_rows *rows;
        assert_ok(
            scn_query_bind(query, "item", &(scn_value){kind, .data = entries, .size = 2}, NULL));
        assert_ok(scn_session_run(session, query, &rows, NULL));
        assert_int_equal(scn_rows_changed(rows), kind == SCN_KIND_MAP);
        scn_rows_close(rows);
    }
    assert_smith("Bag.held", "{ id: \"cup\", count: 4, maker: null }");
    const scn_entry twice[] = {entries[0], entries[0]};
    assert_status(
        scn_query_bind(query, "item", &(scn_value){SCN_KIND_MAP, .data = twice, .size = 2}, NULL),
        SCN_INVALID);
    scn_query_destroy(query);
}

static void expect_step(scn_live *live, const char *change, size_t entered, size_t left) {
    scn_live_difference difference;
    run(change);
    scn_txn *txn = scene_read(db);
    assert_txn_ok(txn, scn_live_step(live, txn, &difference));
    assert_int_equal(difference.entered_count, entered);
    assert_int_equal(difference.left_count, left);
    scn_txn_abort(txn);
}

static void live_queries_follow_every_depth(void **state) {
    (void)state;
    scn_live *live;
    assert_ok(scn_live_open(
        db, "~~[len(Bag.items[where count > Stats.level or maker->Stats.base.hp > 0]) > 0]", NULL,
        &live, NULL));
    expect_step(live, "set /Smith Stats.base.hp = 1", 1, 0);
    expect_step(live, "remove /Player Bag.items[0]", 0, 1);
    expect_step(live, "prefab /Player as ~/P; add ~/P Stats", 1, 0);
    expect_step(live, "alter Item rename count to amount; set ~/P Bag.items[0].amount = 0", 0, 1);
    scn_live_close(live);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        bag_test(an_inventory_is_queried_and_edited),
        bag_test(what_is_missing_is_null),
        bag_test(many_parts_are_taken_at_once),
        bag_test(functions_take_lists_and_maps),
        bag_test(any_holds_what_differs_between_entities),
        bag_test(a_misspelt_name_is_an_error_whatever_matches),
        bag_test(former_names_still_work),
        bag_test(structs_sort_and_group),
        bag_test(set_reaches_any_part),
        bag_test(remove_takes_elements_and_keys),
        bag_test(a_long_map_reads_the_same_each_time),
        bag_test(plain_parts_and_enums_are_filtered_in_blocks),
        bag_test(parameters_may_be_maps_and_structs),
        bag_test(live_queries_follow_every_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
