/* Small projects, each cut down from a real one that a plain import gets wrong. They are not part
 * of the repository, so this test is skipped where they are absent. */
#include "project.h"

#include "db/formats/input/input.h"

#define FOLDER SOURCE_DIR "/../shared/cases/projects/"

static void import_fully(fixture *fx, const char *path) {
    scn_import_options options = {sizeof options, .flags = SCN_IMPORT_FULL};
    OK(scn_file_import(fx->txn, path, &options, NULL));
}

FIXTURE_TEST(an_instance_has_the_name_of_its_root) {
    import_fully(fx, FOLDER "prefab-name/Assets/level.unity");
    assert_string_equal(outline(fx), "Tower East(Flag)");
    assert_answer("find /* select world()", "[1.0, 2.0, 3.0]");
}

FIXTURE_TEST(an_instance_has_the_place_of_its_root) {
    import_fully(fx, FOLDER "prefab-place/Assets/level.unity");
    assert_answer("find /* select name(), world()", "'Tower East' [1.0, 2.0, 3.0]");
}

FIXTURE_TEST(an_override_reaches_a_child) {
    import_fully(fx, FOLDER "child-override/Assets/level.unity");
    assert_string_equal(outline(fx), "Car#Player(!Wheel_L(Spark))");
    assert_world(fx, "/Car/Wheel_L/Spark", 0, 0, 5);
}

FIXTURE_TEST(a_moved_scene_is_found_by_its_uid) {
    import_file(fx, FOLDER "uid/level.tscn");
    assert_world(fx, "/Level/Crate/Lid", 4, 1, 0);
    answer(fx, "destroy tree /Level");
    import_fully(fx, FOLDER "uid/level.tscn");
    assert_world(fx, "/Level/Crate/Lid", 4, 1, 0);
}

FIXTURE_TEST(a_path_in_the_wrong_case_is_found) {
    import_fully(fx, FOLDER "path-case/level.tscn");
    assert_string_equal(outline(fx), "Level(Crate(Lid))");
    assert_warned(fx, "props/crate.tscn");
}

FIXTURE_TEST(a_renamed_node_is_found_by_its_id) {
    import_fully(fx, FOLDER "node-ids/ids.tscn");
    assert_string_equal(outline(fx), "L(Door(Hinge(Lock)))");
    assert_world(fx, "/L/Door/Hinge/Lock", 5, 0, 0);
}

FIXTURE_TEST(what_hangs_on_a_model_is_in_its_place) {
    import_fully(fx, FOLDER "model/level.tscn");
    assert_world(fx, "/M/Lamp/Glow", 8, 4, 85);
}

FIXTURE_TEST(missing_files_are_listed) {
    import_fully(fx, FOLDER "missing");
    assert_answer("find [Asset.missing] select Asset.path", "'gone.gd'; 'gone.glb'");
    assert_answer("count /level.tscn//Door/Knob", "1");
    assert_answer("count [Label.text = '007']", "1");
    assert_answer("find [OmniLight3D] select OmniLight3D.omni_range", "5.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instance_has_the_name_of_its_root),
        cmocka_unit_test(an_instance_has_the_place_of_its_root),
        cmocka_unit_test(an_override_reaches_a_child),
        cmocka_unit_test(a_moved_scene_is_found_by_its_uid),
        cmocka_unit_test(a_path_in_the_wrong_case_is_found),
        cmocka_unit_test(a_renamed_node_is_found_by_its_id),
        cmocka_unit_test(what_hangs_on_a_model_is_in_its_place),
        cmocka_unit_test(missing_files_are_listed),
    };
    if (sdb_path_exists(FOLDER)) return cmocka_run_group_tests(tests, NULL, NULL);
    printf("Skipped: there are no projects in %s\n", FOLDER);
    return EXIT_SKIPPED;
}
