/* Paths, filters and set operators. */
#include "tests/query/statements.h"

static void paths_name_children_and_descendants(void **state) {
    (void)state;
    assert_rows("find /Level/Room1/Goblin", "3|/Level/Room1/Goblin");
    assert_names("/Level/*", "Room1 Room2");
    assert_names("/Level//Chest", "Chest Chest");
    assert_names("/Level/Room?/*e*", "Chest Ogre Bones Chest");
    assert_names("~/Goblin", "Goblin");
    assert_names("@4//*", "Key");
    assert_names("/Level/@6/Chest@9", "Chest");
    assert_names("/Level/@6/Chest@4", "");
    assert_names("//Key/../..", "Room1");
    assert_names("/Level/", "Level");
    assert_names("/", "");
    assert_names("@999", "");
}

static void relative_paths_start_at_the_current_entity(void **state) {
    (void)state;
    assert_names("Level/Room1", "Room1");
    scn_session_set_current(session, 2);
    assert_names(".", "Room1");
    assert_names("Chest/Key", "Key");
    assert_names("../Room2", "Room2");
    assert_names("../../../Player", "Player");
    run("destroy tree .");
    assert_names(". union .. union *", "");
}

static void tags_cover_their_subtypes_and_search_the_scene(void **state) {
    (void)state;
    assert_names("#enemy", "Goblin Ogre Bones");
    assert_names("#=enemy", "Bones");
    assert_names("//*[#enemy and not #dead]", "Goblin Ogre");
    assert_names("#enem", "");
    assert_rows("find ~//*#enemy", "11|~/Goblin");
}

static void filters_read_fields_references_and_other_entities(void **state) {
    (void)state;
    assert_names("[Health.hp < 50 and Transform.position.x > 0.5]", "Goblin");
    assert_names("[not Health.hp < 50]", "Ogre Player");
    assert_rows("find //Chest*[not has(./Key) and not Locked] select parent()->name()", "Room2");
    assert_names("[Target.entity = @10]", "Ogre");
    assert_names("[Target.entity = /Player]", "Ogre");
    assert_names("[Target.entity->Health.hp = 80]", "Ogre");
    assert_names("[parent() in //Chest]", "Key");
    assert_names("#enemy[id() in ../*[Target]]", "Ogre");
    assert_names("[count(.//*[#enemy]) = 2]", "Room2");
    run("destroy /Player");
    assert_names("[Target.entity is not null and not alive(Target.entity)]", "Ogre");
    assert_names("[Target.entity->Health is null and Target]", "Ogre");
}

static void distance_and_inside_work_in_world_space(void **state) {
    (void)state;
    assert_names("[distance(/Player) > 10 and #enemy]", "Goblin");
    assert_names("[distance([0, 0, 10]) < 1]", "Room1 Chest Key");
    assert_names("[inside([0.5, -1, 9], [1, 1, 10])]", "Goblin");
    assert_rows("find #loot select distance(#enemy), distance(/nobody), distance(./..)",
                "1.0|null|0.0");
}

static void the_spatial_index_agrees_with_testing_each_entity(void **state) {
    (void)state;
    create_many("Field", "Stone", 3000, false);
    run("add //Stone Transform { position: [id() % 50, 0, id() / 50] }");
    assert_contains(run("explain find [distance(@500) < 5]"), "spatial index");
    assert_rows("count //Stone[distance(@500) < 5]", "39");
    assert_rows("count [distance(@500) < 5] except [distance(@500) + 0 < 5]", "0");
    assert_rows("count [distance(@500) <= 5 and distance(@500) + 0 = 5]", "7");
    assert_rows("count //Stone[inside([1, 0, 1], [3, 0, 4])]", "12");
    assert_rows("find //Stone select max(distance(//Stone[Transform.position.x < 10]))",
                "40.01249804748511");
}

static void set_operators_go_left_to_right(void **state) {
    (void)state;
    assert_names("(#enemy union #loot) except /Level/Room1//*", "Ogre Bones");
    assert_names("#loot union #enemy intersect #dead", "Bones");
    assert_names("#enemy except #dead union #dead", "Goblin Ogre Bones");
    assert_names("(#loot union #dead)/..[not Locked]", "Room2");
    assert_names("~/* union /Player union /Player", "Player Goblin");
}

static void each_locator_matches_exactly_its_entity(void **state) {
    (void)state;
    static const char *const names[] = {
        "Cube.001", "Door (1)",     "a/b", "..", ".",     "",  "\xF0\x9F\x98\x80",
        "twin",     "twin",         "--x", "1",  "union", "*", "a?",
        "@1",       "a\nb\"\\",     "x-",  "#t", "$p",    "~", "a;b",
        "...",      "\xEF\xBB\xBF", "it's"};
    scn_txn *txn = scene_write(db);
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        scn_id root = scene_entity(txn, at % 2 ? SCN_SHELF : SCN_SCENE, names[at]);
        for (size_t child = 0; child < COUNT_OF(names); child++)
            scene_entity(txn, root, names[child]);
    }
    for (scn_id id = 1, found; id <= COUNT_OF(names) * (COUNT_OF(names) + 1); id++) {
        char locator[100];
        assert_ok(scn_entity_locator(txn, id, locator, sizeof locator, NULL));
        scn_query *query = prepare(locator);
        assert_txn_ok(txn, scn_query_one(txn, query, SCN_NO_ID, &found));
        assert_int_equal(found, id);
        scn_query_destroy(query);
    }
    scn_txn_abort(txn);
}

static void parameters_stand_for_values_entities_and_names(void **state) {
    (void)state;
    scn_query *query = prepare("find $rooms/$name[Health.hp < $limit and #$tag] select id()");
    const char *names[4];
    assert_int_equal(scn_query_parameters(query, names, 4), 4);
    assert_string_equal(names[2], "limit");
    scn_value rooms[] = {{SCN_KIND_ENTITY, 2}, {SCN_KIND_INT, 6}};
    assert_ok(scn_query_bind(query, "rooms", &(scn_value){SCN_KIND_LIST, .data = rooms, .size = 2},
                             NULL));
    assert_ok(scn_query_bind(query, "name",
                             &(scn_value){SCN_KIND_STRING, .data = "Ogre", .size = 4}, NULL));
    assert_ok(scn_query_bind(query, "tag",
                             &(scn_value){SCN_KIND_STRING, .data = "enemy", .size = 5}, NULL));
    assert_status(scn_query_bind(query, "other", rooms, NULL), SCN_NOT_FOUND);
    assert_status(scn_query_bind(query, "tag",
                                 &(scn_value){SCN_KIND_STRING, .data = "\xFF", .size = 1}, NULL),
                  SCN_INVALID);
    assert_status(scn_session_run(session, query, NULL, NULL), SCN_INVALID);
    scn_rows *rows[2];
    for (int64_t at = 0; at < 2; at++) {
        assert_ok(scn_query_bind(query, "limit", &(scn_value){SCN_KIND_INT, 200 + at}, NULL));
        assert_ok(scn_session_run(session, query, &rows[at], NULL));
    }
    scn_query_destroy(query);
    assert_string_equal(text_of_rows(rows[0]), "");
    assert_string_equal(text_of_rows(rows[1]), "7");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(paths_name_children_and_descendants),
        level_test(relative_paths_start_at_the_current_entity),
        level_test(tags_cover_their_subtypes_and_search_the_scene),
        level_test(filters_read_fields_references_and_other_entities),
        level_test(distance_and_inside_work_in_world_space),
        level_test(the_spatial_index_agrees_with_testing_each_entity),
        level_test(set_operators_go_left_to_right),
        empty_test(each_locator_matches_exactly_its_entity),
        level_test(parameters_stand_for_values_entities_and_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
