#include "tests/support/scene.h"

#include "tests/model/stage.h"

static scn_id relative(scn_id start, const char *path) {
    scn_id id;
    scn_status status = scn_entity_find_relative(txn, start, path, &id);
    if (status == SCN_NOT_FOUND) return SCN_NO_ID;
    assert_ok(status);
    return id;
}

static const char *locator(scn_id id) {
    static char text[100];
    assert_ok(scn_entity_locator(txn, id, text, sizeof text, NULL));
    return text;
}

TEST(find_takes_absolute_paths_only) {
    plant(SCN_SCENE, "A(B)");
    plant(SCN_SHELF, "P(Q)");
    scn_id id;
    assert_int_equal(find("/A/B"), the('B'));
    assert_int_equal(find("~/P/Q"), the('Q'));
    assert_status(scn_entity_find(txn, "A/B", &id), SCN_INVALID);
    assert_status(scn_entity_find(txn, "", &id), SCN_INVALID);
    assert_status(scn_entity_find(txn, "/P", &id), SCN_NOT_FOUND);
    assert_status(scn_entity_find(txn, "/", &id), SCN_NOT_FOUND);
}

TEST(segments_are_names_byte_for_byte) {
    scn_id star = make(SCN_SCENE, "*"), quoted = make(SCN_SCENE, "\"A\" (1)");
    make(SCN_SCENE, "A");
    assert_int_equal(find("/*"), star);
    assert_int_equal(find("/\"A\" (1)"), quoted);
    assert_int_equal(relative(SCN_SCENE, "a"), SCN_NO_ID);
    assert_int_equal(relative(SCN_SCENE, "?"), SCN_NO_ID);
}

TEST(dots_mean_what_they_do_in_a_file_system) {
    plant(SCN_SCENE, "A(B C) D");
    assert_int_equal(relative(the('B'), "."), the('B'));
    assert_int_equal(relative(the('B'), "../C"), the('C'));
    assert_int_equal(relative(the('B'), "./../../D"), the('D'));
    assert_int_equal(relative(the('B'), "/D"), the('D'));
    assert_int_equal(relative(the('A'), ".."), SCN_NO_ID);
    assert_int_equal(relative(the('A'), "Nobody/../B"), SCN_NO_ID);
    assert_int_equal(find("/../A/./B"), the('B'));
    assert_int_equal(find("/A/B/"), the('B'));
}

TEST(the_lowest_id_wins_and_changes_show_at_once) {
    scn_id parent = make(SCN_SCENE, "P"), low = make(parent, "X"), high = make(parent, "X"), id;
    attach_at(parent, high, 0);
    assert_int_equal(find("/P/X"), low);
    assert_ok(scn_entity_set_name(txn, low, "Y"));
    assert_int_equal(find("/P/X"), high);
    assert_ok(scn_entity_find_child(txn, parent, "Y", &id));
    assert_int_equal(id, low);
    assert_ok(scn_entity_detach(txn, high));
    assert_status(scn_entity_find_child(txn, parent, "X", &id), SCN_NOT_FOUND);
}

static void collect(void *context, const char *message) {
    assert_contains(message, "Twin");
    ++*(int *)context;
}

TEST(a_collision_among_roots_warns_once_per_name) {
    scene_require_file();
    int warnings = 0;
    commit();
    scn_db_close(db);
    scn_db_options options = {sizeof options, .warn = collect, .warn_context = &warnings};
    assert_ok(scn_db_open(db_path, &options, &db, NULL));
    begin();
    for (int i = 0; i < 3; i++) {
        make(SCN_SCENE, "Twin1");
        make(SCN_SCENE, "Twin2");
        make(find("/Twin1"), "Deep");
        make(SCN_SCENE, NULL);
        find("/Twin2");
        find("/Twin1/Deep");
    }
    assert_int_equal(warnings, 2);
}

TEST(path_of_needs_a_plain_name_at_every_step) {
    char text[8];
    size_t length;
    scn_id parent = make(SCN_SHELF, "Level"), id = make(parent, "Door");
    assert_ok(scn_entity_path(txn, id, text, sizeof text, &length));
    assert_string_equal(text, "~/Level");
    assert_int_equal(length, strlen("~/Level/Door"));
    assert_status(scn_entity_path(txn, SCN_NO_ID, text, sizeof text, NULL), SCN_NOT_FOUND);
    static const char *const bad[] = {NULL, "", "a/b", ".", ".."};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_ok(scn_entity_set_name(txn, parent, bad[i]));
        assert_status(scn_entity_path(txn, parent, text, sizeof text, NULL), SCN_INVALID);
        assert_status(scn_entity_path(txn, id, text, sizeof text, NULL), SCN_INVALID);
    }
}

TEST(a_locator_quotes_and_pins_only_where_it_must) {
    scn_id door = make(make(SCN_SCENE, "Level"), "Door (1)"), lamp = make(door, "Lamp");
    assert_string_equal(locator(lamp), "/Level/\"Door (1)\"/Lamp");
    make(door, "Lamp");
    assert_string_equal(locator(make(lamp, NULL)), "/Level/\"Door (1)\"/Lamp@3/@5");
    assert_string_equal(locator(make(SCN_SHELF, "a\n\x1b")), "~/\"a\\n\\u001b\"");
    assert_string_equal(locator(SCN_SCENE), "/");
    assert_string_equal(locator(SCN_SHELF), "~/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(find_takes_absolute_paths_only),
        STAGED(segments_are_names_byte_for_byte),
        STAGED(dots_mean_what_they_do_in_a_file_system),
        STAGED(the_lowest_id_wins_and_changes_show_at_once),
        STAGED(a_collision_among_roots_warns_once_per_name),
        STAGED(path_of_needs_a_plain_name_at_every_step),
        STAGED(a_locator_quotes_and_pins_only_where_it_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
