/* The full import of Unity's files. */
#include "project.h"

#define OBJECT(id, transform, name, father)                                                        \
    "--- !u!1 &" #id "\nGameObject:\n  m_Layer: 9\n  m_Name: " name "\n--- !u!4 &" #transform      \
    "\nTransform:\n  m_GameObject: {fileID: " #id "}\n  m_LocalPosition: {x: 1, y: 0, z: 0}\n"     \
    "  m_Father: {fileID: " #father "}\n"
#define COMPONENT(class, id, owner, fields)                                                        \
    "--- !u!114 &" #id "\n" class ":\n  m_GameObject: {fileID: " #owner "}\n" fields
#define SET(target, path, value)                                                                   \
    "    - target: {fileID: " #target ", guid: 1}\n      propertyPath: " path "\n      " value "\n"
#define INSTANCE(id, guid, changes)                                                                \
    "--- !u!1001 &" #id "\nPrefabInstance:\n  m_SourcePrefab: {fileID: 1, guid: " guid             \
    "}\n  m_Modification:\n    m_Modifications:\n" changes
#define STRIPPED(class, id, source, instance)                                                      \
    "--- !u!4 &" #id " stripped\n" class ":\n  m_CorrespondingSourceObject: {fileID: " #source     \
                                         ", guid: 1}\n  m_PrefabInstance: {fileID: " #instance     \
                                         "}\n"

static void write_car(void) {
    project_file("Assets/Drive.cs.meta", "guid: d\n");
    project_file("Assets/Car.prefab.meta", "guid: c\n");
    project_file("Assets/Car.prefab",
                 OBJECT(1, 2, "Car", 0) OBJECT(3, 4, "Wheel", 2) OBJECT(5, 6, "Cap", 4)
                     COMPONENT("MonoBehaviour", 7, 1,
                               "  m_Script: {fileID: 11500000, guid: d}\n  code: 007\n  gears:\n  "
                               "- 1\n  wheel: {fileID: 4}\n  packed: 01000000\n")
                         COMPONENT("BoxCollider", 8, 1, "  m_IsTrigger: 0\n")
                             COMPONENT("BoxCollider", 9, 1, "  m_IsTrigger: 1\n"));
}

PROJECT_TEST(variants_and_overrides_apply_in_layers) {
    write_car();
    project_file("Assets/Van.prefab.meta", "guid: e\n");
    project_file(
        "Assets/Van.prefab",
        INSTANCE(16, "c",
                 SET(1, "m_Name", "value: Van") SET(7, "gears.Array.data[1]", "value: 2.5")
                     SET(7, "gears.Array.size", "value: 2")
                         SET(7, "packed.Array.data[0]",
                             "value: 4") "    m_RemovedComponents:\n    - {fileID: 8, guid: c}\n")
            STRIPPED("GameObject", 19, 3, 16) COMPONENT("Light", 30, 19, "  m_Intensity: 1\n"));
    project_file(
        "Assets/a.unity",
        INSTANCE(64, "e",
                 SET(23, "wheel", "objectReference: {fileID: 201}")
                     SET(30, "m_Intensity", "value: 3")
                         SET(18, "m_LocalPosition.y",
                             "value: 5") "    m_RemovedGameObjects:\n    - {fileID: 21, guid: e}\n")
            STRIPPED("Transform", 100, 20, 64) INSTANCE(128, "c", "")
                OBJECT(200, 201, "Spark", 100));
    assert_int_equal(project_import(fx, "Assets/a.unity", SCN_IMPORT_FULL).files, 3);
    assert_string_equal(outline(fx),
                        "Van(Wheel(Spark)),Car(BoxCollider#unity.component,Wheel(Cap))");
    assert_world(fx, "/Van/Wheel/Spark", 3, 5, 0);
    assert_answer(
        "find [Drive] select Drive.code, Drive.gears, Drive.wheel, Drive.`packed.Array.data[0]`",
        "'007' [1.0, 2.5] Spark 4; '007' [1.0] Wheel null");
    assert_answer("find [BoxCollider] select BoxCollider.m_IsTrigger, world()",
                  "true [1.0, 5.0, 0.0]; false [1.0, 0.0, 0.0]; true [1.0, 0.0, 0.0]");
    assert_answer("find [Light] select Light.m_Intensity, key()", "3.0 'Assets/a.unity//83'");
    assert_answer("find /Van select Instance.source, Instance.bases[0], Source.file",
                  "Van.prefab Car.prefab 'Assets/a.unity'");
}

PROJECT_TEST(a_plain_import_learns_the_root_from_the_prefab) {
    write_car();
    project_file(
        "Assets/a.unity",
        INSTANCE(64, "c", SET(3, "m_Name", "value: Left") SET(2, "m_LocalPosition.y", "value: 5")));
    assert_int_equal(project_import(fx, "Assets/a.unity", 0).unexpanded, 1);
    assert_answer("find //* select name(), key(), world(), UnityObject.layer",
                  "'Car' 'unity:64' [1.0, 5.0, 0.0] 9");
}

PROJECT_TEST(the_older_layout_is_expanded_unless_it_holds_copies) {
    write_car();
    project_file(
        "Assets/a.unity",
        "--- !u!1001 &64\nPrefab:\n  m_ParentPrefab: {fileID: 1, guid: c}\n  m_IsPrefabParent: 0\n"
        "--- !u!4 &65 stripped\nTransform:\n  m_PrefabParentObject: {fileID: 6, guid: c}\n  "
        "m_PrefabInternal: {fileID: 64}\n" OBJECT(
            70, 71, "Added",
            65) "--- !u!1001 &80\nPrefab:\n  m_ParentPrefab: {fileID: 1, guid: c}\n"
                "--- !u!1 &81\nGameObject:\n  m_PrefabInternal: {fileID: 80}\n  m_Name: Copy\n");
    project_import(fx, "Assets/a.unity", SCN_IMPORT_FULL);
    assert_string_equal(outline(fx), "Car(BoxCollider#unity.component,Wheel(Cap(Added))),Copy");
}

PROJECT_TEST(a_model_is_marked_and_keeps_its_overrides) {
    project_file("Assets/Ship.fbx", "");
    project_file("Assets/Ship.fbx.meta", "guid: f\n  100002: //RootNode\n  400002: //RootNode\n");
    project_file("Assets/Red.mat", "--- !u!21 &2100000\nMaterial:\n  m_Name: Red\n");
    project_file("Assets/Red.mat.meta", "guid: a\n");
    project_file("Assets/a.unity",
                 INSTANCE(64, "f",
                          SET(100000, "m_Name", "value: Mast")
                              SET(400000, "m_LocalPosition.x", "value: 7")
                                  SET(400002, "m_LocalPosition.x", "value: 2")
                                      SET(2300000, "m_Materials.Array.data[0]",
                                          "objectReference: {fileID: 2100000, guid: a}")));
    project_import(fx, "", 0);
    assert_answer("find [uses(/Assets/Red.mat)] select name(), world(), Instance.expanded",
                  "'Ship' [2.0, 0.0, 0.0] false");
}

PROJECT_TEST(packages_and_the_engine_are_not_missing) {
    project_file("Library/PackageCache/com.ui@1.0/Image.cs.meta", "guid: b\n");
    project_file("Library/cached.prefab", "not read");
    project_file("Assets/a.unity",
                 OBJECT(1, 2, "A", 0)
                     COMPONENT("MonoBehaviour", 3, 1,
                               "  m_Script: {fileID: 11500000, guid: b}\n"
                               "  mesh: {fileID: 10202, guid: 0000000000000000e000000000000000}\n  "
                               "gone: {fileID: 1, guid: dead}\n"));
    assert_int_equal(project_import(fx, "", 0).warnings, 0);
    assert_answer("find [Image] select Image.m_Script->Asset.path, Image.mesh",
                  "'Packages/com.ui/Image.cs' Cube");
    assert_answer("find [Asset.missing] select Asset.id", "'dead'");
}

PROJECT_TEST(without_the_cache_code_and_settings_are_taken_to_be_in_packages) {
    project_file("Packages/manifest.json", "{'dependencies': {'com.unity.ugui': '1'}}");
    project_file("ProjectSettings/XRSettings.asset", "{ 'm_SettingKeys': [] }");
    project_file(
        "Assets/Pipeline.asset",
        COMPONENT(
            "MonoBehaviour", 3, 0,
            "  m_Script: {fileID: 11500000, guid: b}\n  noise: {fileID: 2800000, guid: c}\n"));
    project_file(
        "Assets/a.unity",
        OBJECT(1, 2, "A", 0) COMPONENT(
            "MonoBehaviour", 3, 1,
            "  m_Script: {fileID: 11500000, guid: e}\n  gone: {fileID: 2800000, guid: dead}\n"));
    assert_int_equal(project_import(fx, "", 0).warnings, 0);
    assert_answer("find [Asset.missing] select Asset.id", "'dead'");
}

PROJECT_TEST(the_default_input_actions_are_in_a_package) {
    project_file(
        "Assets/a.unity",
        OBJECT(1, 2, "A", 0) COMPONENT(
            "Events", 3, 1, "  actions: {fileID: -9, guid: ca9f5fa95ffab41fb9a615ab714db018}\n"));
    project_import(fx, "", 0);
    assert_answer("find [Events] select Events.actions->Asset.kind", "'package'");
}

PROJECT_TEST(projects_side_by_side_have_their_own_guids_and_packages) {
#define USES(script)                                                                               \
    INSTANCE(16, "c", "")                                                                          \
    INSTANCE(32, "e", "")                                                                          \
    OBJECT(1, 2, "A", 0)                                                                           \
    COMPONENT("MonoBehaviour", 3, 1, "  m_Script: {fileID: 11500000, guid: " script "}\n")
    static const char *const files[][2] = {
        {"one/ProjectSettings/ProjectVersion.txt", ""},
        {"one/Packages/manifest.json", "{'dependencies': {'com.unity.ugui': '1'}}"},
        {"one/Assets/P.prefab.meta", "guid: c\n"},
        {"one/Assets/P.prefab", OBJECT(1, 2, "First", 0)},
        {"one/Assets/a.unity", USES("a")},
        {"two/ProjectSettings/ProjectVersion.txt", ""},
        {"two/Library/PackageCache/com.ui@1.0/Image.cs.meta", "guid: b\n"},
        {"two/Assets/P.prefab.meta", "guid: c\n"},
        {"two/Assets/P.prefab", OBJECT(1, 2, "Second", 0)},
        {"two/Assets/a.unity", USES("b") COMPONENT("MonoBehaviour", 4, 1,
                                                   "  m_Script: {fileID: 11500000, guid: dead}\n")},
        {"tools/T.prefab.meta", "guid: e\n"},
        {"tools/T.prefab", OBJECT(1, 2, "Tool", 0)}};
#undef USES
    for (size_t at = 0; at < SDB_COUNT(files); at++) project_file(files[at][0], files[at][1]);
    assert_int_equal(project_import(fx, "", 0).warnings, 0);
    assert_answer("find [Instance] select name()", "'First'; 'Tool'; 'Second'; 'Tool'");
    assert_answer("find [Image] select Image.m_Script->Asset.path",
                  "'two/Packages/com.ui/Image.cs'");
    assert_answer("find [Asset.missing] select Asset.id", "'dead'");
    assert_int_equal(project_import(fx, "", SCN_IMPORT_UPDATE).files, 0);
}

PROJECT_TEST(an_explosion_is_refused_before_it_starts) {
    char name[32], text[512];
    for (int level = 1; level <= 30; level++) {
        (void)snprintf(name, sizeof name, "Assets/%d.prefab.meta", level);
        (void)snprintf(text, sizeof text, "guid: %d\n", level);
        project_file(name, text);
        (void)snprintf(name, sizeof name, "Assets/%d.prefab", level);
        (void)snprintf(text, sizeof text,
                       OBJECT(1, 2, "A", 0) INSTANCE(16, "%d", "") INSTANCE(32, "%d", ""),
                       level + 1, level + 1);
        project_file(name, text);
    }
    scn_import_options options = {sizeof options, .flags = SCN_IMPORT_FULL};
    assert_status(scn_file_import(fx->txn, project_path("Assets/1.prefab"), &options, NULL),
                  SCN_LIMIT);
    assert_contains(scn_txn_error(fx->txn)->message, "expand past the limit");
    assert_int_equal(project_import(fx, "Assets/1.prefab", 0).entities, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variants_and_overrides_apply_in_layers),
        cmocka_unit_test(a_plain_import_learns_the_root_from_the_prefab),
        cmocka_unit_test(the_older_layout_is_expanded_unless_it_holds_copies),
        cmocka_unit_test(a_model_is_marked_and_keeps_its_overrides),
        cmocka_unit_test(packages_and_the_engine_are_not_missing),
        cmocka_unit_test(without_the_cache_code_and_settings_are_taken_to_be_in_packages),
        cmocka_unit_test(the_default_input_actions_are_in_a_package),
        cmocka_unit_test(projects_side_by_side_have_their_own_guids_and_packages),
        cmocka_unit_test(an_explosion_is_refused_before_it_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
