/* The columns of structs, enums, maps, optionals and `any`. */
#include "tests/sql/mirrored.h"

#include "storage/support/buffer.h"

#define COLUMNS_OF(table)                                                                          \
    "SELECT group_concat(name, ' ') FROM pragma_table_info('" table "') WHERE cid > 0"

static void make_hero(mirrored *scene) {
    change(
        scene,
        "enum Stage { idle, active }; struct Base { hp: i32 = 5, at: vec2, boss: entity }\n"
        "struct Rank { on: bool, base: Base, stage: Stage, title: char[8], pair: u8[2] }\n"
        "struct Item { id: string, count: i32 = 1 }\n"
        "component Hero { rank: Rank, mood: Stage, held: Item, items: Item[], luck: f32?, "
        "goal: vec2?, friend: u32?, times: map<Stage, u8>, seen: map<i32, bool>, extra: any }\n"
        "create /Empty Hero\n"
        "create /Full Hero { rank: { on: true, base: { hp: 7, at: [0.1, 2], boss: @1 }, "
        "stage: \"active\", title: \"007\", pair: [1, 2] }, mood: \"active\", held: { id: \"axe\" "
        "}, items: [{ id: \"gem\", count: 3 }], luck: 0.1, goal: [1, 2], friend: 1, "
        "times: { \"active\": 4 }, seen: { 9: true }, extra: \"text\" }");
}

static void plain_parts_have_columns_and_the_rest_is_json(void **state) {
    make_hero(*state);
    assert_answer(*state, COLUMNS_OF("c_Hero"),
                  "\"rank_on rank_base_hp rank_base_at_x rank_base_at_y rank_base_boss rank_stage "
                  "rank_title rank_pair mood held items luck goal friend times seen extra\"");
    assert_answer(*state,
                  "SELECT rank_on, rank_base_hp, rank_base_at_x, rank_base_at_y, rank_base_boss, "
                  "rank_stage, rank_title, rank_pair, mood, luck, goal, friend FROM c_Hero",
                  "0|5|0.0|0.0|null|\"idle\"|\"\"|\"[0,0]\"|\"idle\"|null|null|null\n"
                  "1|7|0.1|2.0|1|\"active\"|\"007\"|\"[1,2]\"|\"active\"|0.1|\"[1.0,2.0]\"|1");
    assert_answer(*state,
                  "SELECT held ->> 'id', items ->> '$[0].count', times ->> 'active', seen, "
                  "extra ->> '$', extra ->> 'a', extra IS NULL FROM c_Hero WHERE _entity = 2",
                  "\"axe\"|3|4|\"[[9,true]]\"|\"text\"|null|0");
    assert_answer(*state, "SELECT count() FROM c_Hero WHERE extra IS NULL", "1");
    assert_contains(ask(*state, "EXPLAIN QUERY PLAN SELECT * FROM c_Hero WHERE rank_base_boss = 1"),
                    "USING INDEX");
}

static void changes_to_types_reach_the_mirror(void **state) {
    mirrored *scene = *state;
    make_hero(scene);
    assert_true(refresh_rebuilds(scene));
    scn_txn *txn = begin_change(scene);
    assert_ok(scn_schema_rename_member(txn, "Stage", "active", "busy"));
    assert_ok(scn_schema_rename_member(txn, "Item", "id", "kind"));
    assert_ok(scn_schema_drop_member(txn, "Base", "at"));
    scene_commit(txn);
    change(scene, "struct Base { mana: u8 = 3 }; alter Hero rename to Champion");
    assert_false(refresh_rebuilds(scene));
    assert_answer(scene,
                  "SELECT rank_stage, times ->> 'busy', held ->> 'kind', rank_base_mana "
                  "FROM c_Champion WHERE _entity = 2",
                  "\"busy\"|4|\"axe\"|3");
    change(scene, "struct Base { note: string }");
    assert_answer(scene, "SELECT rank ->> '$.base.hp' FROM c_Champion", "5\n7");
    assert_equals_rebuilt(scene);

    change(scene, "drop component Champion; component Champion { n: i8 }; create /New Champion");
    assert_false(refresh_rebuilds(scene));
    assert_answer(scene, "SELECT * FROM c_Champion", "3|0");
    assert_status(try_sql(scene, "SELECT * FROM c_Hero"), SCN_SYNTAX);
    assert_equals_rebuilt(scene);
}

static void a_struct_whose_columns_would_collide_is_json(void **state) {
    change(*state, "struct P { x: i32 = 1, y: i32 = 2 }; struct Q { p: P, P_Y: i32 = 3 }\n"
                   "struct R { c_x: i32 = 4 }\n"
                   "component C { a: P, A_y: i32 = 9, q: Q, b: R, b_c: P, d: P }; create /A C");
    assert_answer(*state, COLUMNS_OF("c_C"), "\"a A_y q b_c_x b_c d_x d_y\"");
    assert_answer(*state, "SELECT a ->> 'y', a_y, q ->> '$.p.y', q ->> 'P_Y', b_c ->> 'x' FROM c_C",
                  "2|9|2|3|1");
}

static void a_struct_past_the_column_limit_is_json(void **state) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "struct S0 { a: u8 = 1, b: u8 = 2 }\n");
    for (int level = 1; level <= 10; level++)
        sdb_buffer_printf(&text, "struct S%d { a: S%d, b: S%d }\n", level, level - 1, level - 1);
    /* 2,048 leaves do not fit, 1,024 do once, and the rest fills the table to the last column. */
    sdb_buffer_append_text(&text, "component C { huge: S10, one: S9, two: S9, c: S8, d: S7, e: S6, "
                                  "f: S5, g: S2, h: S1, over: S0 }; create /A C");
    change(*state, sdb_buffer_text(&text));
    sdb_buffer_free(&text);
    assert_answer(*state, "SELECT count() FROM pragma_table_info('c_C')", "2000");
    assert_answer(*state,
                  "SELECT huge ->> '$.b.b.b.b.b.b.b.b.b.b.b', one_b_b_b_b_b_b_b_b_b_a, "
                  "json_valid(two), h_b_b, \"over\" ->> 'a' FROM c_C",
                  "2|1|1|2|1");
}

static void maps_and_structs_are_bound_as_json(void **state) {
    mirrored *scene = *state;
    const scn_value one = {SCN_KIND_INT, 1}, name = {SCN_KIND_STRING, .data = "a\"", .size = 2};
    const scn_entry named = {name, one},
                    numbered = {one, {SCN_KIND_STRUCT, .data = &named, .size = 1}};
    const scn_named_value given[] = {{"named", {SCN_KIND_MAP, .data = &named, .size = 1}},
                                     {"numbered", {SCN_KIND_MAP, .data = &numbered, .size = 1}},
                                     {"bad", {SCN_KIND_MAP, .size = 1}}};
    scn_rows *rows;
    assert_ok(
        scn_mirror_query(scene->mirror,
                         "SELECT key, value, $numbered = json_array(json_array(1, json($named)))"
                         " FROM json_each($named)",
                         given, 3, &rows, NULL));
    assert_string_equal(text_of_rows(rows), "\"a\\\"\"|1|1");
    assert_status(scn_mirror_query(scene->mirror, "SELECT $bad", given, 3, &rows, NULL),
                  SCN_MISUSE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_test(plain_parts_have_columns_and_the_rest_is_json),
        mirrored_test(changes_to_types_reach_the_mirror),
        mirrored_test(a_struct_whose_columns_would_collide_is_json),
        mirrored_test(a_struct_past_the_column_limit_is_json),
        mirrored_test(maps_and_structs_are_bound_as_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
