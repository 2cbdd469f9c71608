#include "fixture.h"

#include "scenedb/query.h"

static const char *level_file(void) {
    return quoted_file(
        "level.gltf",
        "{'asset':{},'scenes':[{'nodes':[0,4]}],'nodes':[{'name':'Hall','children':[1,2,3]},"
        "{'name':'A'},{'name':'B'},{'name':'C'},{'name':'Yard'}]}");
}

static void set_field(fixture *fx, const char *path, const char *component, const char *field,
                      scn_value value) {
    OK(scn_field_set(fx->txn, entity_at(fx, path), component, &(scn_named_value){field, value}, 1));
}

static void define_aim(fixture *fx) {
    scn_field_info fields[] = {{"at", SCN_ENTITY}, {"n", SCN_I32}};
    OK(scn_schema_define(fx->txn, &(scn_component_info){"Aim", fields, 2}));
}

FIXTURE_TEST(reports_every_kind_of_change_since_a_save) {
    import_file(fx, level_file());
    define_aim(fx);
    scn_id hall = 1, a = 2, b = 3, c = 4, yard = 5;
    set_field(fx, "/Hall/A", "Aim", "n", (scn_value){SCN_KIND_INT, 1});
    OK(scn_tag_add(fx->txn, "old", &a, 1));
    const char *save = save_as(fx, (scn_target){0});
    assert_string_equal(diff_text(fx, save, SCN_DIFF_AUTO), "");

    OK(scn_user_version_set(fx->txn, 2));
    OK(scn_meta_set(fx->txn, "time", &(scn_value){SCN_KIND_INT, 60}));
    OK(scn_entity_set_name(fx->txn, hall, "Keep"));
    OK(scn_entity_set_key(fx->txn, hall, &(scn_key){.number = 7}));
    OK(scn_entity_set_static(fx->txn, hall, true));
    OK(scn_entity_destroy(fx->txn, b));
    OK(scn_entity_attach(fx->txn, SCN_SHELF, &c, 1, NULL));
    OK(scn_entity_set_enabled(fx->txn, c, false));
    OK(scn_tag_remove(fx->txn, a, "old", SCN_TAG_EXACT));
    OK(scn_tag_add(fx->txn, "new", &a, 1));
    OK(scn_component_remove(fx->txn, a, "Aim"));
    OK(scn_group_link(fx->txn, yard, &a, 1));
    set_field(fx, "/Yard", "Transform", "scale", (scn_value){SCN_KIND_FLOAT, .real = 0.1});
    set_field(fx, "/Yard", "Aim", "at", (scn_value){SCN_KIND_ENTITY, 2});
    scene_entity(fx->txn, yard, "D");
    assert_string_equal(diff_text(fx, save, SCN_DIFF_AUTO),
                        "user version 0 > 2\n"
                        "meta time null > 60\n"
                        "renamed /Keep 'Hall' > 'Keep'\n"
                        "key /Keep 'gltf:0' > 7\n"
                        "static /Keep false > true\n"
                        "tag added /Keep/A new 0 > 1\n"
                        "tag removed /Keep/A old 1 > 0\n"
                        "component removed /Keep/A Aim\n"
                        "field /Keep/A Aim.n 1 > null\n"
                        "field /Yard Transform.scale 1.0 > 0.1\n"
                        "component added /Yard Aim\n"
                        "field /Yard Aim.at null > @2\n"
                        "field /Yard Aim.n null > 0\n"
                        "group /Yard null > [@5, @2]\n"
                        "created /Yard/D\n"
                        "moved ~/C '/Hall' > '~/'\n"
                        "enabled ~/C true > false\n"
                        "destroyed /Hall/B\n");
}

FIXTURE_TEST(follows_an_entity_of_a_source_file_by_its_key) {
    OK(scn_entity_destroy(fx->txn, scene_entity(fx->txn, SCN_SCENE, "Shifts the ids")));
    import_file(fx, level_file());
    scn_id b = entity_at(fx, "/Hall/B");
    OK(scn_entity_set_name(fx->txn, b, "Z"));
    OK(scn_entity_attach(fx->txn, entity_at(fx, "/Yard"), &b, 1, NULL));
    assert_string_equal(diff_text(fx, level_file(), SCN_DIFF_AUTO),
                        "moved /Yard/Z '/Hall' > '/Yard'\nrenamed /Yard/Z 'B' > 'Z'\n");
    assert_string_equal(diff_text(fx, level_file(), SCN_DIFF_BY_PATH),
                        "created /Yard/Z\ndestroyed /Hall/B\n");
}

FIXTURE_TEST(falls_back_on_paths_where_no_key_matches) {
    scene_entity(fx->txn, scene_entity(fx->txn, SCN_SCENE, "Twin"), NULL);
    scene_entity(fx->txn, SCN_SCENE, "Twin");
    export_text(fx, "out.gltf", NULL);
    assert_null(strstr(diff_text(fx, scratch_path("out.gltf"), SCN_DIFF_AUTO), "created"));
    assert_contains(diff_text(fx, scratch_path("out.gltf"), SCN_DIFF_BY_KEY), "created");
}

FIXTURE_TEST(blames_the_fewest_siblings_for_a_new_order) {
    import_file(fx, level_file());
    OK(scn_entity_attach(fx->txn, 1, (scn_id[]){2}, 1, NULL));
    assert_string_equal(diff_text(fx, level_file(), SCN_DIFF_AUTO), "reordered /Hall/A 0 > 2\n");
}

FIXTURE_TEST(sees_through_other_ids_and_renamed_fields) {
    import_file(fx, level_file());
    define_aim(fx);
    set_field(fx, "/Hall/A", "Aim", "at", (scn_value){SCN_KIND_ENTITY, 5});
    export_text(fx, "before.jsonl", NULL);
    OK(scn_entity_destroy_many(fx->txn, (scn_id[]){1, 5}, 2, SCN_DESTROY_TREE, NULL));
    const char *path = scratch_path("before.jsonl");
    import_file(fx, path);
    OK(scn_schema_rename_field(fx->txn, "Aim", "n", "count"));
    assert_string_equal(diff_text(fx, path, SCN_DIFF_BY_KEY), "");
    assert_string_equal(diff_text(fx, path, SCN_DIFF_BY_PATH), "");
    assert_contains(diff_text(fx, path, SCN_DIFF_AUTO), "created /Hall\n");
    set_field(fx, "/Hall/A", "Aim", "at", (scn_value){SCN_KIND_ENTITY, 6});
    assert_string_equal(diff_text(fx, path, SCN_DIFF_BY_KEY), "field /Hall/A Aim.at @10 > @6\n");
}

FIXTURE_TEST(refuses_bad_files_and_misuse) {
    scn_diff *diff = NULL;
    const scn_difference *difference = NULL;
    assert_status(scn_diff_open(fx->txn, scratch_path("absent"), NULL, &diff), SCN_NO_FILE);
    assert_status(scn_diff_open(fx->txn, text_file("cut.gltf", "{"), NULL, &diff), SCN_BAD_INPUT);
    assert_contains(scn_txn_error(fx->txn)->message, "cut.gltf: line 1: the JSON ends early");
    assert_null(diff);
    OK(scn_diff_open(fx->txn, level_file(), NULL, &diff));
    OK(scn_diff_next(diff, &difference));
    scene_entity(fx->txn, SCN_SCENE, "A");
    assert_status(scn_diff_next(diff, &difference), SCN_MISUSE);
    scene_commit(fx->txn);
    fx->txn = scene_read(fx->db);
    assert_status(scn_diff_next(diff, &difference), SCN_MISUSE);
    scn_diff_close(diff);
}

FIXTURE_TEST(locators_can_be_ids) {
    import_file(fx, level_file());
    OK(scn_entity_destroy(fx->txn, 3));
    OK(scn_entity_detach(fx->txn, 4));
    scn_diff *diff;
    const scn_difference *found;
    scn_diff_options options = {sizeof options, .flags = 2};
    assert_status(scn_diff_open(fx->txn, level_file(), &options, &diff), SCN_INVALID);
    options.flags = SCN_DIFF_ID_LOCATORS;
    OK(scn_diff_open(fx->txn, level_file(), &options, &diff));
    OK(scn_diff_next(diff, &found));
    assert_int_equal(found->kind, SCN_DIFFERENCE_MOVED);
    assert_string_equal(found->locator, "@4");
    assert_string_equal(found->old_value.data, "@1");
    assert_string_equal(found->new_value.data, "/");
    OK(scn_diff_next(diff, &found));
    assert_int_equal(found->kind, SCN_DIFFERENCE_DESTROYED);
    assert_string_equal(found->locator, "@3");
    assert_status(scn_diff_next(diff, &found), SCN_DONE);
    scn_diff_close(diff);
}

/* These changes leave the record that leads to them as it was. */
FIXTURE_TEST(large_values_and_groups_and_patches_are_compared) {
    char statement[600];
    OK(scn_txn_execute(fx->txn,
                       "component Note { text: string }; create /Boss; create ~/Orc Transform\n"
                       "instantiate ~/Orc under / times 600; link /Orc[id() < 60] to /Boss",
                       NULL));
    snprintf(statement, sizeof statement, "add /Boss Note { text: \"%0400d\" }", 1);
    OK(scn_txn_execute(fx->txn, statement, NULL));
    const char *save = save_as(fx, (scn_target){0});
    snprintf(statement, sizeof statement, "set /Boss Note.text = \"%0400d\"", 2);
    OK(scn_txn_execute(fx->txn, statement, NULL));
    assert_contains(diff_text(fx, save, SCN_DIFF_AUTO), "field /Boss Note.text");

    save = save_as(fx, (scn_target){0});
    OK(scn_txn_execute(fx->txn, "unlink @5; link @5 to /Boss; set @90 Transform.scale = 2", NULL));
    const char *found = diff_text(fx, save, SCN_DIFF_AUTO);
    assert_contains(found, "group /Boss");
    assert_contains(found, "field /Orc@90 Transform.scale 1.0 > 2.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_values_and_groups_and_patches_are_compared),
        cmocka_unit_test(reports_every_kind_of_change_since_a_save),
        cmocka_unit_test(locators_can_be_ids),
        cmocka_unit_test(follows_an_entity_of_a_source_file_by_its_key),
        cmocka_unit_test(falls_back_on_paths_where_no_key_matches),
        cmocka_unit_test(blames_the_fewest_siblings_for_a_new_order),
        cmocka_unit_test(sees_through_other_ids_and_renamed_fields),
        cmocka_unit_test(refuses_bad_files_and_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
