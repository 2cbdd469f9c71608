#include "fixture.h"

#define HEADER "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"

/* A GameObject with the id N0 and its Transform N1, in eight lines and the `fields`. */
#define OBJECT(n, name, father, object_fields, transform_fields)                                   \
    "--- !u!1 &" #n "0\nGameObject:\n  m_Name: " name "\n" object_fields "--- !u!4 &" #n           \
    "1\nTransform:\n  m_GameObject: {fileID: " #n "0}\n  m_Father: {fileID: " #father              \
    "}\n" transform_fields

#define OVERRIDE(target, path, value)                                                              \
    "    - target: {fileID: " #target ", guid: abc,\n        type: 3}\n      propertyPath: " path  \
    "\n      value: " value "\n      objectReference: {fileID: 0}\n"

#define INSTANCE(id, father, overrides)                                                            \
    "--- !u!1001 &" #id "\nPrefabInstance:\n  m_Modification:\n"                                   \
    "    m_TransformParent: {fileID: " #father "}\n    m_Modifications:\n" overrides               \
    "  m_SourcePrefab: {fileID: 100100000, guid: abc, type: 3}\n"

#define POSITION(target, x, y, z)                                                                  \
    OVERRIDE(target, "m_LocalPosition.x", #x)                                                      \
    OVERRIDE(target, "m_LocalPosition.y", #y) OVERRIDE(target, "m_LocalPosition.z", #z)

#define NO_ROTATION(target)                                                                        \
    OVERRIDE(target, "m_LocalRotation.x", "0")                                                     \
    OVERRIDE(target, "m_LocalRotation.y", "0")                                                     \
    OVERRIDE(target, "m_LocalRotation.z", "0") OVERRIDE(target, "m_LocalRotation.w", "1")

#define STRIPPED(id, source, instance)                                                             \
    "--- !u!4 &" #id " stripped\nTransform:\n  m_CorrespondingSourceObject: {fileID: " #source     \
    ", guid: abc}\n  m_PrefabInstance: {fileID: " #instance "}\n"

static const char *scene(const char *text) { return text_file("level.unity", text); }

FIXTURE_TEST(keeps_order_flags_and_components) {
    import_file(
        fx,
        scene(
            HEADER OBJECT(1, "Second", 0, "", "  m_RootOrder: 1\n") OBJECT(
                2, "First", 0,
                "  m_Layer: 5\n  m_TagString: Player\n  m_StaticEditorFlags: 4294967295\n"
                "  m_Component:\n  - component: {fileID: 21}\n  - 114: {fileID: 51}\n  - "
                "component: {fileID: 50}\n",
                "  m_RootOrder: 0\n  m_LocalScale: {x: 1, y: -2, z: 1}\n  m_Children:\n  - "
                "{fileID: 41}\n  - {fileID: 0}\n  - {fileID: 31}\n")
                OBJECT(3, "B", 21, "  m_IsActive: 0\n  m_TagString: Untagged\n",
                       "  m_LocalPosition: {x: 1, y: 2e-0, z: -0}\n")
                    OBJECT(4, "A", 21, "",
                           "") "--- !u!65 &50\nBoxCollider:\n  m_GameObject: {fileID: 20}\n"
                               "--- !u!114 &51\nMonoBehaviour:\n  m_GameObject: {fileID: 20}\n  "
                               "m_Script: {fileID: 1, guid: f00,\n    type: 3}\n  junk: [\x01\n"));
    bool is_static = false;
    assert_string_equal(outline(fx), "First#Player(A,!B),Second");
    assert_world(fx, "/First/B", 1, -4, 0);
    OK(scn_entity_get_static(fx->txn, entity_at(fx, "/First"), &is_static));
    assert_true(is_static);
    assert_string_equal(field_text(fx, "/First", "UnityObject", "layer"), "5");
    assert_string_equal(field_text(fx, "/First", "UnityObject", "components"),
                        "['Transform', 'MonoBehaviour', 'BoxCollider']");
    assert_string_equal(field_text(fx, "/First", "UnityObject", "scripts"), "['f00']");
    assert_string_equal(key_text(fx, "/First"), "unity:20");
}

FIXTURE_TEST(makes_one_node_of_an_instance) {
    import_file(
        fx,
        scene(HEADER INSTANCE(
            -5, 0,
            OVERRIDE(1, "m_Name", "Crate #2") OVERRIDE(1, "m_IsActive", "0")
                OVERRIDE(9, "m_TagString", "Other") OVERRIDE(2, "m_LocalPosition.x", "1")
                    OVERRIDE(2, "m_LocalPosition.y", "2") OVERRIDE(2, "m_LocalPosition.z", "3")
                        OVERRIDE(3, "m_LocalPosition.x", "9"))
                  INSTANCE(
                      6, 0,
                      OVERRIDE(1, "m_Name", "One") OVERRIDE(
                          2, "m_Name",
                          "Two")) "--- !u!4 &7 stripped\nTransform:\n  m_PrefabInstance: {fileID: "
                                  "-5}\n"
                                  "--- !u!1 &8 stripped\nGameObject:\n  m_PrefabInstance: {fileID: "
                                  "-5}\n"
                                  "--- !u!54 &9\nRigidbody:\n  m_GameObject: {fileID: 8}\n" OBJECT(
                                      1, "Lid", 7, "",
                                      "") "--- !u!1660057539 &99\nSceneRoots:\n  m_Roots:\n  - "
                                          "{fileID: 6}\n  - {fileID: -5}\n"));
    assert_string_equal(outline(fx), ",!Crate #2(Lid)");
    assert_world(fx, "/Crate #2", 1, 2, 3);
    assert_string_equal(field_text(fx, "/Crate #2", "UnityObject", "prefab"), "'abc'");
    assert_string_equal(field_text(fx, "/Crate #2", "UnityObject", "components"), "['Rigidbody']");
    assert_string_equal(key_text(fx, "/Crate #2"), "unity:-5");
}

FIXTURE_TEST(reads_names_as_unity_writes_them) {
    import_file(fx, scene("\xEF\xBB\xBF" HEADER OBJECT(1, "Door #1 isn't\r\n    open", 0, "", "")
                              OBJECT(2, "\"It\\'s \\uD83D\\uDE00\\xE9\\\\\"", 0, "", "")
                                  OBJECT(3, "'[a]: ''b''\n    m_Name: c'", 0, "", "")
                                      OBJECT(4, "", 0, "", "")
                                          OBJECT(5, "null", 0, "", "  m_RootOrder: 0")));
    assert_string_equal(
        outline(fx), "Door #1 isn't open,It's \xF0\x9F\x98\x80\xC3\xA9\\,[a]: 'b' m_Name: c,,null");
}

FIXTURE_TEST(repairs_broken_links) {
    scn_import_report report =
        import_file(fx, scene(HEADER OBJECT(1, "A", 21, "", "  m_Children:\n  - {fileID: 15}\n")
                                  OBJECT(2, "B", 11, "", "") OBJECT(3, "Lost", 999, "", "")
                                      OBJECT(3, "Twin", 0, "", "")));
    assert_string_equal(outline(fx), "B(A),Lost");
    assert_int_equal(report.warnings, 5);
    assert_contains(sdb_buffer_text(&fx->warnings),
                    "line 6: the reference to the missing object 15 is dropped");
}

FIXTURE_TEST(names_the_line_and_cause_of_a_fault) {
    static const struct {
        const char *text, *message;
    } faults[] = {
        {HEADER OBJECT(1, "A", 0, "=======\n", ""),
         "line 6: a merge-conflict marker (=======); finish the merge first"},
        {HEADER OBJECT(1, "A", 0, "", "  m_LocalScale: {x: 1, y"),
         "line 10: the file is truncated: did not find expected ',' or '}'"},
        {HEADER OBJECT(1, "A", 0, "", "  m_Children:\n  - {fileID: 21}\n"),
         "line 6: this object refers to the object 21, which is missing: the file is truncated, or "
         "was badly merged"},
        {HEADER "--- !u!1 &1\nGameObject:\n  m_ObjectHideFlags: 0\n",
         "line 3: the file is truncated: this GameObject is not complete"},
        {HEADER OBJECT(1, "A", 21, "", "  m_ObjectHideFlags: 0\n"),
         "line 6: this object refers to the object 21, which is missing: the file is truncated, or "
         "was badly merged"},
        {HEADER "--- !u!104 &2\nRenderSettings:\n  m_Fog: 0",
         "line 3: the file is truncated before its first GameObject"},
        {HEADER "--- !u!1 &1\n",
         "line 3: the object has no class and fields: the file is truncated"},
        {HEADER "--- !u!1", "line 3: expected a header such as '--- !u!1 &123': the file is "
                            "truncated, or is not from Unity"},
        {HEADER, "line 2: there is no Unity object: the file is truncated, or is not from Unity"},
        {HEADER OBJECT(1, "A", 0, "  a: b: c\n", ""),
         "line 6: not valid YAML: mapping values are not allowed in this context, at: a: b: c"},
        {HEADER OBJECT(1, "A", 0, "", "  a: b: c\n"),
         "line 10: not valid YAML: mapping values are not allowed in this context, at: a: b: c"},
        {HEADER "--- !u!1 &1\nGameObject:\n\tm_Name: A\n",
         "line 5: not valid YAML: the line is indented with a tab, where only spaces are allowed: "
         "m_Name: A"},
        {HEADER OBJECT(1, "A", 0, "\tm_Layer: 1\n", ""),
         "line 6: not valid YAML: the line is indented with a tab, where only spaces are allowed: "
         "m_Layer: 1"},
        {HEADER OBJECT(1, "A", 0, "", "  m_LocalScale: {x: 1,2,3}\n"),
         "line 6: x is '1,2,3', not a number"},
        {HEADER OBJECT(1, "A", 0, "", "  m_LocalScale: [1, 2, 3]\n"),
         "line 6: m_LocalScale is not a vector such as {x: 0, y: 0, z: 0}"},
        {HEADER OBJECT(1, "A", 0, "", "  m_LocalScale: {x: big}\n"),
         "line 6: x is 'big', not a number"},
    };
    for (size_t at = 0; at < COUNT_OF(faults); at++)
        assert_refused(fx, scene(faults[at].text), SCN_BAD_INPUT, faults[at].message);
}

FIXTURE_TEST(says_how_to_save_a_binary_scene_as_text) {
    char header[64] = {[11] = 22, [48] = '2', '0', '2', '1', '.', '3'};
    write_file(scratch_path("level.bin"), header, sizeof header);
    assert_refused(fx, scratch_path("level.bin"), SCN_BAD_INPUT,
                   "this is a binary Unity file; to save it as text, set Edit > Project Settings > "
                   "Editor > Asset Serialization to Force Text");
}

FIXTURE_TEST(reads_a_decimal_comma_as_a_point) {
    assert_int_equal(import_file(fx, CASE("comma.unity")).warnings, 1);
    assert_world(fx, "/Lamp", 1.5, 2.25, 3);
    assert_warned(fx, "line 11: from this object on, numbers have a decimal comma");
    import_file(
        fx, scene(HEADER OBJECT(7, "A", 0, "",
                                "  m_LocalPosition: {x: -0,05, y: 1,5e+02,\n    z: 2,5E-1}\n")));
    assert_world(fx, "/A", -0.05, 150, 0.25);
    import_file(fx, scene(HEADER INSTANCE(5, 0,
                                          OVERRIDE(1, "m_Name", "B,1")
                                              OVERRIDE(2, "m_LocalPosition.x", "-7,5")
                                                  OVERRIDE(2, "m_RootOrder", "0"))));
    assert_world(fx, "/B,1", -7.5, 0, 0);
}

FIXTURE_TEST(the_parents_children_name_the_root_of_an_instance) {
    assert_int_equal(import_file(fx, CASE("moved-child.unity")).warnings, 0);
    assert_world(fx, "/Level/Tower", 50, 0, 20);
}

FIXTURE_TEST(a_name_that_is_overridden_twice_takes_the_last) {
    assert_int_equal(import_file(fx, CASE("name-twice.prefab")).warnings, 0);
    assert_string_equal(outline(fx), "Keg");
}

#define NAMED OVERRIDE(1, "m_Name", "A")

FIXTURE_TEST(tells_the_root_of_an_instance_or_warns) {
    static const struct {
        const char *text, *outline;
        double x;
        const char *warning;
    } instances[] = {
        /* clang-format off */
        {INSTANCE(5, 0, NAMED POSITION(3, 9, 0, 0) POSITION(2, 1, 0, 0) NO_ROTATION(2)), "A", 1},
        {INSTANCE(5, 0, NAMED POSITION(3, 9, 0, 0) POSITION(2, 1, 0, 0)
                        OVERRIDE(2, "m_RootOrder", "0")), "A", 1},
        {INSTANCE(5, 0, NAMED POSITION(3, 9, 0, 0) OVERRIDE(2, "m_LocalPosition.x", "1"))
         STRIPPED(6, 3, 5) STRIPPED(7, 2, 5)
         "--- !u!1660057539 &9\nSceneRoots:\n  m_Roots:\n  - {fileID: 7}\n", "A", 1},
        {INSTANCE(5, 0, OVERRIDE(1, "m_Name", "Wheel") OVERRIDE(919132149155446097, "m_Name", "A")
                        POSITION(3, 9, 0, 0) POSITION(-8679921383154817045, 1, 0, 0)), "A", 1},
        {INSTANCE(5, 0, NAMED POSITION(3, 9, 0, 0) POSITION(2, 1, 0, 0)), "A", 0,
         "line 1: this file cannot tell which Transform is the root of the prefab instance, so the "
         "instance stays at its parent's origin (1 such in the file)"},
        {INSTANCE(5, 0, NAMED OVERRIDE(2, "m_LocalPosition.x", "1")), "A", 0, "parent's origin"},
        {INSTANCE(5, 0, NAMED POSITION(3, 9, 0, 0) OVERRIDE(2, "m_RootOrder", "0")), "A", 0,
         "position may be a child's"},
        {INSTANCE(5, 0, NAMED OVERRIDE(4, "m_Name", "B")), "", 0, "takes no name"},
        {INSTANCE(5, 0, OVERRIDE(4, "m_IsActive", "0")), "", 0, "takes no name"},
        {"--- !u!1001 &5\nPrefab:\n  m_Modification:\n    m_Modifications:\n" NAMED, "A", 0,
         "name and flags may be a child's"},
        /* clang-format on */
    };
    for (size_t at = 0; at < COUNT_OF(instances); at++) {
        scn_id id = SCN_NO_ID;
        scn_mat4 world;
        fx->warnings.size = 0;
        const char *warning = instances[at].warning;
        assert_int_equal(import_file(fx, scene(instances[at].text)).warnings, warning ? 1 : 0);
        if (warning) assert_warned(fx, warning);
        assert_string_equal(outline(fx), instances[at].outline);
        OK(scn_entity_find_key(fx->txn, &(scn_key){"unity:5"}, &id));
        OK(scn_entity_world(fx->txn, id, &world));
        assert_true(is_at(&world, instances[at].x, 0, 0));
        OK(scn_entity_destroy(fx->txn, id));
    }
}

FIXTURE_TEST(an_instance_names_the_root_of_one_that_is_added_to_it) {
    /* clang-format off */
    const char *path = scene(
        INSTANCE(4, 0, NAMED "    m_AddedGameObjects:\n    - addedObject: {fileID: 7}\n")
        INSTANCE(5, 6, OVERRIDE(1, "m_Name", "B") POSITION(3, 9, 9, 9) POSITION(2, 1, 2, 3))
        STRIPPED(6, 8, 4) STRIPPED(7, 2, 5));
    /* clang-format on */
    assert_int_equal(import_file(fx, path).warnings, 0);
    assert_world(fx, "/A/B", 1, 2, 3);
}

FIXTURE_TEST(reads_cr_line_ends) {
    char *text = read_file(CASE("moved-child.unity"), NULL);
    for (char *at = text; (at = strchr(at, '\n'));) *at = '\r';
    import_file(fx, scene(text));
    free(text);
    assert_world(fx, "/Level/Tower", 50, 0, 20);
}

FIXTURE_TEST(counts_a_crlf_that_lies_in_two_pieces_as_one_line_end) {
    enum { PIECE = 64 << 10 };
    sdb_buffer text = {0};
    sdb_buffer_printf(&text, "%-*s\r\n=======\r\n", PIECE - 1, "%YAML 1.1");
    assert_refused(fx, scene(sdb_buffer_text(&text)), SCN_BAD_INPUT,
                   "line 2: a merge-conflict marker (=======); finish the merge first");
    sdb_buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_order_flags_and_components),
        cmocka_unit_test(makes_one_node_of_an_instance),
        cmocka_unit_test(reads_names_as_unity_writes_them),
        cmocka_unit_test(repairs_broken_links),
        cmocka_unit_test(names_the_line_and_cause_of_a_fault),
        cmocka_unit_test(says_how_to_save_a_binary_scene_as_text),
        cmocka_unit_test(reads_a_decimal_comma_as_a_point),
        cmocka_unit_test(the_parents_children_name_the_root_of_an_instance),
        cmocka_unit_test(a_name_that_is_overridden_twice_takes_the_last),
        cmocka_unit_test(tells_the_root_of_an_instance_or_warns),
        cmocka_unit_test(an_instance_names_the_root_of_one_that_is_added_to_it),
        cmocka_unit_test(reads_cr_line_ends),
        cmocka_unit_test(counts_a_crlf_that_lies_in_two_pieces_as_one_line_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
