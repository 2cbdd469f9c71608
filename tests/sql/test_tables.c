/* What the tables hold, against values worked out from the manual. */
#include "tests/sql/mirrored.h"

#include <math.h>

static void an_empty_scene_has_every_table(void **state) {
    assert_answer(
        *state,
        "SELECT name FROM sqlite_master WHERE type != 'index' AND name NOT GLOB '_*' ORDER BY 1",
        "\"c_PostTransform\"\n\"c_Transform\"\n\"entities\"\n\"groups\"\n\"paths\"\n\"tags\"");
    assert_answer(*state, "SELECT group_concat(name, ' ') FROM pragma_table_info('entities')",
                  "\"id parent sort name key shelved enabled static\"");
    assert_answer(*state, "SELECT group_concat(name, ' ') FROM pragma_table_info('c_Transform')",
                  "\"_entity position_x position_y position_z scale"
                  " rotation_x rotation_y rotation_z rotation_w\"");
    assert_answer(*state, "SELECT count() FROM paths", "0");
}

static void entities_have_their_place_key_and_flags(void **state) {
    change(*state, "create /Camp/Orc; create /Camp/Tent; create ~/Goblin/Ear\n"
                   "move /Camp/Tent to /Camp at 0; disable /Camp/Orc; static /Camp/Tent");
    scn_txn *txn = begin_change(*state);
    scn_id unnamed;
    assert_ok(scn_entity_create(txn, 2, NULL, &unnamed));
    assert_ok(scn_entity_set_key(txn, 1, &(scn_key){.number = -7}));
    assert_ok(scn_entity_set_key(txn, 2, &(scn_key){.text = "007"}));
    scene_commit(txn);
    assert_answer(*state, "SELECT id, parent, name, key, shelved, enabled, static FROM entities",
                  "1|null|\"Camp\"|-7|0|1|0\n2|1|\"Orc\"|\"007\"|0|0|0\n3|1|\"Tent\"|null|0|1|1\n"
                  "4|null|\"Goblin\"|null|1|1|0\n5|4|\"Ear\"|null|1|1|0\n6|2|\"\"|null|0|1|0");
    assert_answer(*state, "SELECT id FROM entities WHERE parent = 1 ORDER BY sort", "3\n2");
    assert_answer(*state, "SELECT * FROM paths",
                  "1|\"/Camp\"|0\n2|\"/Camp/Orc\"|1\n3|\"/Camp/Tent\"|1\n4|\"~/Goblin\"|0\n"
                  "5|\"~/Goblin/Ear\"|1\n6|\"/Camp/Orc/\"|2");
}

static void paths_reach_any_depth(void **state) {
    char path[200] = "\"";
    scn_txn *txn = begin_change(*state);
    scn_id parent = SCN_SCENE;
    for (size_t depth = 0; depth < 26; depth++) {
        const char name[] = {(char)('a' + depth), '\0'};
        assert_ok(scn_entity_create(txn, parent, name, &parent));
    }
    scene_commit(txn);
    for (size_t depth = 0; depth < 26; depth++) {
        char sql[80], expected[220];
        path[1 + 2 * depth] = '/';
        path[2 + 2 * depth] = (char)('a' + depth);
        snprintf(sql, sizeof sql, "SELECT path, depth FROM paths WHERE entity = %zu", depth + 1);
        snprintf(expected, sizeof expected, "%s\"|%zu", path, depth);
        assert_answer(*state, sql, expected);
    }
}

static void tags_have_a_row_per_instance_and_groups_keep_order(void **state) {
    change(*state,
           "create /A #enemy.boss #burning; create /B; create /C; link /C to /A; link /B to /A");
    scn_txn *txn = begin_change(*state);
    scn_tag_key key;
    assert_ok(scn_tag_add_keyed(txn, 1, "burning", &key));
    assert_ok(scn_tag_add_keyed(txn, 2, "burning", &key));
    scene_commit(txn);
    assert_answer(*state, "SELECT * FROM tags ORDER BY 1, 2",
                  "1|\"burning\"\n1|\"burning\"\n1|\"enemy.boss\"\n2|\"burning\"");
    assert_answer(*state, "SELECT * FROM groups ORDER BY position", "1|0|1\n1|1|3\n1|2|2");
    change(*state, "destroy /C unlink");
    assert_answer(*state, "SELECT * FROM groups ORDER BY position", "1|0|1\n1|1|2");
}

static void every_field_type_has_its_column(void **state) {
    change(
        *state,
        "component All { on: bool, low: i64, big: u64, f: f32, d: f64, v: vec2, s: string, b: "
        "bytes,"
        " at: entity, three: i16[3], words: string[], points: vec2[], others: entity[], blobs: "
        "bytes[] }\n"
        "create /Empty All {}\n"
        "create /Full All { on: true, low: -9223372036854775807, big: 18446744073709551615, f: 0.1,"
        " d: 0.30000000000000004, v: [1.5, -2], s: \"it's\", b: x\"00ff\", at: @1, three: [1, -2, "
        "3],"
        " words: [\"a\\\"\", \"\"], points: [[0.1, 2]], others: [@1, null], blobs: [x\"0a\"] }");
    assert_answer(
        *state, "SELECT * FROM c_All WHERE _entity = 1",
        "1|0|0|0|0.0|0.0|0.0|0.0|\"\"|x\"\"|null|\"[0,0,0]\"|\"[]\"|\"[]\"|\"[]\"|\"[]\"");
    assert_answer(*state,
                  "SELECT \"on\", low, big, f, d, v_x, v_y, s, b, at FROM c_All WHERE _entity = 2",
                  "1|-9223372036854775807|18446744073709552000.0|0.1|0.30000000000000004|1.5|-2.0|"
                  "\"it's\"|x\"00ff\"|1");
    assert_answer(
        *state,
        "SELECT three, words ->> 0, points, others, blobs ->> 0 FROM c_All WHERE _entity = 2",
        "\"[1,-2,3]\"|\"a\\\"\"|\"[[0.1,2.0]]\"|\"[1,null]\"|\"0A\"");
    assert_answer(*state,
                  "SELECT count(*) FILTER (WHERE f = 0.1), sum(f = f32(0.1)), f32(NULL) FROM c_All",
                  "0|1|null");
}

static void floats_that_sql_lacks_stay_readable(void **state) {
    change(*state, "component Odd { one: f64, many: f64[] }; create /A");
    const scn_value many[] = {{SCN_KIND_FLOAT, .real = NAN}, {SCN_KIND_FLOAT, .real = -INFINITY}};
    const scn_named_value fields[] = {{"one", many[0]},
                                      {"many", {SCN_KIND_LIST, .data = many, .size = 2}}};
    scn_txn *txn = begin_change(*state);
    assert_ok(scn_field_set(txn, 1, "Odd", fields, 2));
    scene_commit(txn);
    assert_answer(*state, "SELECT one, json_valid(many), many ->> 0, many ->> 1 FROM c_Odd",
                  "null|1|null|-inf");
}

static void odd_names_stay_text(void **state) {
    static const char nasty[] = "x\"); DROP TABLE entities; --'%s%w";
    const scn_field_info fields[] = {
        {nasty, SCN_ENTITY}, {"select", SCN_I32}, {"\u00e9 \U0001F600", SCN_VEC2}};
    scn_txn *txn = begin_change(*state);
    scn_id id;
    assert_ok(scn_schema_define(txn, &(scn_component_info){nasty, fields, 3}));
    assert_ok(scn_schema_define(txn, &(scn_component_info){"entities"}));
    assert_ok(scn_entity_create(txn, SCN_SCENE, nasty, &id));
    scene_commit(txn);
    assert_true(refresh_rebuilds(*state));

    txn = begin_change(*state);
    assert_ok(scn_tag_add(txn, nasty, &id, 1));
    assert_ok(scn_field_set(txn, id, nasty, &(scn_named_value){nasty, {SCN_KIND_ENTITY, 1}}, 1));
    assert_ok(scn_field_set(txn, id, "entities", NULL, 0));
    assert_ok(scn_schema_rename_field(txn, nasty, "select", "from"));
    scene_commit(txn);
    assert_false(refresh_rebuilds(*state));
#define QUOTED "x\"\"); DROP TABLE entities; --'%s%w\""
    assert_answer(*state,
                  "SELECT \"" QUOTED
                  ", \"from\", \"\u00e9 \U0001F600_y\", name = tag FROM \"c_" QUOTED
                  " JOIN c_entities USING (_entity), entities, tags",
                  "1|0|0.0|1");
    assert_equals_rebuilt(*state);
}

static void schema_changes_reach_the_mirror(void **state) {
    change(*state, "component Health { hp: i32 = 7 }; create /A Health { hp: 5 }");
    assert_true(refresh_rebuilds(*state));
    change(*state, "alter Health add armor: f32 = 2; alter Health rename hp to life; component "
                   "Mana { n: u8 }");
    assert_false(refresh_rebuilds(*state));
    assert_answer(*state, "SELECT life, armor, (SELECT count() FROM c_Mana) FROM c_Health",
                  "5|2.0|0");
    /* The table looks the same afterwards, yet its values differ. */
    change(*state, "alter Health drop armor; alter Health add armor: f32 = 3");
    assert_answer(*state, "SELECT * FROM c_Health", "1|5|3.0");

    scn_txn *txn = begin_change(*state);
    const scn_field_info life = {"life", SCN_I64};
    assert_ok(scn_schema_define(
        txn, &(scn_component_info){"Vitals", &life, 1, (const char *[]){"Health", NULL}}));
    scene_commit(txn);
    assert_false(refresh_rebuilds(*state));
    assert_answer(*state, "SELECT life FROM c_Vitals", "5");
    assert_status(try_sql(*state, "SELECT * FROM c_Health"), SCN_SYNTAX);
    assert_equals_rebuilt(*state);
}

static void matrices_past_the_column_limit_become_json(void **state) {
    static char names[SCN_MAX_FIELDS][8];
    scn_field_info fields[SCN_MAX_FIELDS];
    for (size_t i = 0; i < SCN_MAX_FIELDS; i++) {
        snprintf(names[i], sizeof names[i], "m%zu", i);
        fields[i] = (scn_field_info){names[i], SCN_MAT4};
    }
    scn_txn *txn = begin_change(*state);
    assert_ok(scn_schema_define(txn, &(scn_component_info){"Wide", fields, 124}));
    assert_ok(scn_schema_define(txn, &(scn_component_info){"Wider", fields, SCN_MAX_FIELDS}));
    scene_commit(txn);
    change(*state, "create /A Wide {} Wider {}");
    assert_answer(*state, "SELECT m123_14 FROM c_Wide", "0.0");
    assert_answer(*state, "SELECT json_array_length(m255) FROM c_Wider", "16");
}

static void the_obvious_joins_use_indexes(void **state) {
    static const char *const queries[] = {
        "SELECT * FROM entities WHERE parent = 1",
        "SELECT * FROM entities WHERE key = 'door'",
        "SELECT * FROM tags JOIN entities ON id = entity WHERE tag = 'enemy'",
        "SELECT * FROM tags WHERE tag GLOB 'enemy.*'",
        "SELECT * FROM tags WHERE entity = 1",
        "SELECT * FROM groups WHERE owner = 1",
        "SELECT * FROM groups WHERE member = 1",
        "SELECT * FROM c_Target JOIN c_Transform USING (_entity) WHERE at = 1",
        "SELECT entity FROM paths JOIN tags USING (entity) WHERE tag = 'boss'"};
    change(*state, "component Target { at: entity }");
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        char sql[200];
        snprintf(sql, sizeof sql, "EXPLAIN QUERY PLAN %s", queries[i]);
        const char *plan = ask(*state, sql);
        if (strstr(plan, "SCAN") || strstr(plan, "AUTOMATIC")) fail_msg("%s:\n%s", sql, plan);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_test(an_empty_scene_has_every_table),
        mirrored_test(entities_have_their_place_key_and_flags),
        mirrored_test(paths_reach_any_depth),
        mirrored_test(tags_have_a_row_per_instance_and_groups_keep_order),
        mirrored_test(every_field_type_has_its_column),
        mirrored_test(floats_that_sql_lacks_stay_readable),
        mirrored_test(odd_names_stay_text),
        mirrored_test(schema_changes_reach_the_mirror),
        mirrored_test(matrices_past_the_column_limit_become_json),
        mirrored_test(the_obvious_joins_use_indexes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
