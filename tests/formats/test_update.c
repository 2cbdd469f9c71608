/* Importing a folder, and importing it again. */
#include "project.h"

#include <unistd.h>

#define SCENE "[gd_scene format=3]\n"
#define LAMP(more)                                                                                 \
    "[gd_scene format=3 uid='uid://lamp']\n[node name='Lamp' type='OmniLight3D']\n" more

static void write_game(void) {
    project_file("project.godot", "");
    project_file(".godot/cached.tscn", "not read");
    project_file("props/lamp.tscn",
                 LAMP("[node name='Bulb' type='Node' parent='.' groups=['glass'] unique_id=5]\n"));
    project_file("cave.tscn", SCENE "[ext_resource uid='uid://lamp' path='res://props/lamp.tscn' "
                                    "id=1]\n[node name='Cave' type='Node3D']\n"
                                    "[node name='Lamp' parent='.' instance=ExtResource(1)]\n");
    project_file("menu.tscn", SCENE "[node name='Menu' type='Menu']\nsize = 1\n");
}

static scn_import_report update(fixture *fx) {
    scn_import_report report = project_import(fx, "", SCN_IMPORT_UPDATE);
    assert_null(strstr(diff_text(fx, project_path(""), SCN_DIFF_AUTO), "created"));
    assert_null(strstr(diff_text(fx, project_path(""), SCN_DIFF_AUTO), "destroyed"));
    return report;
}

PROJECT_TEST(only_what_changed_is_read_and_the_users_additions_stay) {
    write_game();
    assert_int_equal(project_import(fx, "", 0).files, 3);
    assert_string_equal(
        outline(fx),
        "cave.tscn(Cave(Lamp(Bulb#glass))),menu.tscn(Menu),props(lamp.tscn(Lamp(Bulb#glass)))");
    scn_id bulb = entity_at(fx, "/cave.tscn/Cave/Lamp/Bulb");
    answer(fx, "component Note { by: string }; add /cave.tscn//Bulb #seen; add /cave.tscn//Bulb "
               "Note { by: 'me' }");
    assert_int_equal(update(fx).files, 0);
    project_file("props/lamp.tscn",
                 LAMP("light_energy = 4.0\n[node name='Cord' type='Node' parent='.']\n"
                      "[node name='Tube' type='Timer' parent='Cord' unique_id=5]\n"));
    scn_import_report report = update(fx);
    assert_int_equal(report.files, 2);
    assert_int_equal(report.entities, 2);
    assert_int_equal(entity_at(fx, "/cave.tscn/Cave/Lamp/Cord/Tube"), bulb);
    assert_answer("find #seen select Note.by, Timer.wait_time", "'me' 1.0");
    assert_answer("count #glass", "0");
    assert_answer("count [Light3D.light_energy = 4]", "2");
    project_file("props/lamp.tscn", LAMP(""));
    assert_int_equal(update(fx).destroyed, 4);
    assert_answer("count [Light3D.light_energy = 1]", "2");
}

PROJECT_TEST(files_move_and_go) {
    write_game();
    project_import(fx, "", 0);
    scn_id lamp = entity_at(fx, "/props/lamp.tscn/Lamp");
    assert_int_equal(rename(project_path("props/lamp.tscn"), project_path("light.tscn")), 0);
    assert_int_equal(remove(project_path("menu.tscn")), 0);
    update(fx);
    assert_string_equal(outline(fx),
                        "cave.tscn(Cave(Lamp(Bulb#glass))),light.tscn(Lamp(Bulb#glass))");
    assert_int_equal(entity_at(fx, "/light.tscn/Lamp"), lamp);
    assert_int_equal(remove(project_path("light.tscn")), 0);
    update(fx);
    assert_answer("find [Asset.missing] select Asset.path", "'props/lamp.tscn'");
}

PROJECT_TEST(a_field_widens_for_a_new_value) {
    write_game();
    project_import(fx, "", 0);
    project_file("more.tscn", SCENE "[node name='More' type='Menu']\nsize = 'big'\n");
    assert_int_equal(update(fx).files, 1);
    assert_answer("find [Menu] select Menu.size", "1; 'big'");
}

PROJECT_TEST(an_unreadable_file_is_a_warning_and_a_row) {
    write_game();
    project_import(fx, "", 0);
    project_file("menu.tscn", SCENE "<<<<<<< ours\n");
    assert_int_equal(project_import(fx, "", SCN_IMPORT_UPDATE).warnings, 1);
    assert_answer("find [Asset.error like 'line 2: a merge*'] select Asset.path", "'menu.tscn'");
    assert_answer("count /menu.tscn/Menu", "1");
    project_file("menu.tscn", SCENE "[node name='Mended' type='Node']\n");
    update(fx);
    assert_answer("count [Asset.error != '']", "0");
    assert_answer("count /menu.tscn/Mended", "1");
}

PROJECT_TEST(nothing_outside_the_folder_is_read) {
    const char *outside = project_file(
        "secret.tscn",
        SCENE "[node name='Secret' type='Node']\n[node name='Inner' type='Node' parent='.']\n");
    project_file("game/project.godot", "");
    project_file("game/a.tscn",
                 SCENE "[ext_resource path='../secret.tscn' id=1]\n[ext_resource path='link.tscn' "
                       "id=2]\n[node name='A' instance=ExtResource(1)]\n"
                       "[node name='B' parent='.' instance=ExtResource(2)]\n");
#ifndef _WIN32
    assert_int_equal(symlink(outside, project_path("game/link.tscn")), 0);
#endif
    assert_non_null(outside);
    assert_int_equal(project_import(fx, "game", 0).files, 1);
    assert_answer("count //Inner", "0");
    assert_warned(fx, "lies outside the project folder");
}

PROJECT_TEST(bytes_take_their_project_from_the_options) {
    static const char text[] =
        SCENE "[ext_resource path=\"lamp.tscn\" id=1]\n[node name=\"A\" instance=ExtResource(1)]\n";
    write_game();
    scn_source source = {sizeof source, .data = text, .size = strlen(text)};
    scn_import_options options = {sizeof options, .flags = SCN_IMPORT_FULL,
                                  .project = project_path("props"), .path_in_project = "old.tscn"};
    OK(scn_file_import_from(fx->txn, &source, &options, NULL));
    assert_answer("find //* select key()", "'props/old.tscn//.'; 'props/old.tscn//5'");
    options.path_in_project = "../../old.tscn";
    assert_status(scn_file_import_from(fx->txn, &source, &options, NULL), SCN_INVALID);
    options = (scn_import_options){sizeof options, .flags = SCN_IMPORT_UPDATE};
    assert_status(scn_file_import(fx->txn, SEED("dump/nested.jsonl"), &options, NULL), SCN_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_changed_is_read_and_the_users_additions_stay),
        cmocka_unit_test(files_move_and_go),
        cmocka_unit_test(a_field_widens_for_a_new_value),
        cmocka_unit_test(an_unreadable_file_is_a_warning_and_a_row),
        cmocka_unit_test(nothing_outside_the_folder_is_read),
        cmocka_unit_test(bytes_take_their_project_from_the_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
