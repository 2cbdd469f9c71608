/* The full import of Godot's files. */
#include "project.h"

#define SCENE "[gd_scene format=3]\n"

PROJECT_TEST(classes_have_their_properties_and_the_engines_defaults) {
    project_file("a.tscn", SCENE
                 "[node name='A' type='OmniLight3D']\nlight_energy = 9\n"
                 "[node name='Sun' type='DirectionalLight3D' parent='.']\nmetadata/kind = 'sky'\n"
                 "[node name='Code' type='Label' parent='.']\ntext = "
                 "'007'\ntheme_override_constants/gap = 2\n"
                 "[node name='Land' type='Terrain3D' parent='.']\nsize = 4\n");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_answer(
        "find /A select Light3D.light_energy, OmniLight3D.omni_range, Node3D.visible, Source.line",
        "9.0 5.0 true 2");
    assert_answer("find [Light3D] select Light3D.light_specular, Node.`metadata/kind`",
                  "0.5 null; 1.0 'sky'");
    assert_answer("find [Label] select Label.text, Control.mouse_filter, "
                  "Control.`theme_override_constants/gap`",
                  "'007' 2 2");
    assert_answer("find [Terrain3D] select Terrain3D.size, Node3D.visible", "4 true");
}

PROJECT_TEST(godot_3_has_its_own_classes_and_stable_resources) {
    project_file("a.tscn",
                 "[gd_scene format=2]\n[sub_resource type='SphereShape' id=1]\nradius = 2.0\n"
                 "[node name='A' type='OmniLight']\n[node name='S' type='CollisionShape' "
                 "parent='.']\nshape = SubResource( 1 )\n");
    const char *older = project_file(
        "old.tscn", "[gd_scene format=2]\n[sub_resource type='SphereShape' id=7]\nradius = 2.0\n"
                    "[node name='A' type='OmniLight']\n[node name='S' type='CollisionShape' "
                    "parent='.']\nshape = SubResource( 7 )\n");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_answer(
        "find [Spatial] select Light.light_energy, CollisionShape.shape->SphereShape.radius",
        "1.0 null; null 2.0");
    assert_string_equal(diff_text(fx, older, SCN_DIFF_AUTO), "");
}

PROJECT_TEST(values_get_types) {
    project_file("a.tscn",
                 SCENE "[ext_resource path='timer.gd' id=1]\n[node name='A' type='Node']\nscript = "
                       "ExtResource(1)\n"
                       "mixed = 1\nwide = 1\nbytes = PackedByteArray('AQID')\npoints = "
                       "PackedVector2Array(1, 2, 3, 4)\n"
                       "box = Rect2(1, 2, 3, 4)\ntable = {'a': 1, 2: 'b'}\nfriends = "
                       "Array[NodePath]([NodePath('B'), NodePath('Nope')])\n"
                       "Speed = 1\nspeed = 2\n"
                       "[node name='B' type='Node' parent='.' groups=['resource']]\nscript = "
                       "ExtResource(1)\nmixed = 'x'\nwide = 5000000000\n");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_answer("find //* select timer_script.mixed, timer_script.wide, Node.script",
                  "1 1 timer.gd; 'x' 5000000000 timer.gd");
    assert_answer("find /A select len(timer_script.bytes), timer_script.points[1].y, "
                  "timer_script.box.size, timer_script.table['2']",
                  "3 4.0 [3.0, 4.0] 'b'");
    assert_answer(
        "find /A select timer_script.friends[0], timer_script.friends[1], GodotNode.properties",
        "B null ['friends=Nope']");
    assert_answer("find /A select timer_script.Speed, timer_script._more['speed']", "1 2");
    assert_answer("count #resource", "0");
}

PROJECT_TEST(properties_past_the_field_limit_are_kept) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, SCENE "[node name='A' type='Wide']\n");
    for (int at = 0; at < 300; at++) sdb_buffer_printf(&text, "p%d = %d\n", at, at);
    project_file("a.tscn", sdb_buffer_text(&text));
    sdb_buffer_free(&text);
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_answer("find /A select Wide.p254, Wide._more['p299'], len(Wide._more)", "254 299 45");
}

PROJECT_TEST(a_diff_ignores_what_each_import_chose) {
    project_file(
        "a.tscn", SCENE
        "[sub_resource type='BoxMesh' id='a']\n[sub_resource type='BoxMesh' id='b']\n"
        "[node name='A' type='Odd']\nSize = Vector2(1, 2)\nsize = Rect2(1, 2, 3, 4)\nx/y = 1\n");
    const char *older = project_file(
        "old.tscn", SCENE
        "[sub_resource type='BoxMesh' id='b']\n[sub_resource type='BoxMesh' id='a']\n"
        "[node name='A' type='Odd']\nsize = Rect2(1, 2, 3, 4)\nSize = Vector2(1, 2)\nx/y = 1.0\n");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_string_equal(diff_text(fx, older, SCN_DIFF_AUTO), "");
}

PROJECT_TEST(moved_and_renamed_things_are_found) {
    project_file("project.godot", "");
    project_file(
        "moved/door.tscn",
        "[gd_scene format=3 uid='uid://door']\n[node name='Door' type='Node3D' unique_id=11]\n"
        "[node name='Hinge' type='Node3D' parent='.' unique_id=12]\nposition = Vector3(5, 0, 0)\n");
    project_file(
        "a.tscn", SCENE
        "[ext_resource uid='uid://door' path='res://door.tscn' id=1]\n[ext_resource "
        "path='res://Moved/Door.tscn' id=2]\n"
        "[node name='A' type='Node3D']\n[node name='D' parent='.' unique_id=2 "
        "instance=ExtResource(1)]\n"
        "[node name='Pivot' parent='D' unique_id=12]\nvisible = false\n"
        "[node name='Lock' type='Node3D' parent='D/Pivot' parent_id_path=PackedInt32Array(2, 12)]\n"
        "[node name='E' parent='.' instance=ExtResource(2)]\n"
        "[connection signal='s' from='D/Pivot' to='E' method='m' from_uid_path=PackedInt32Array(2, "
        "12)]\n");
    project_import(fx, "a.tscn", 0);
    assert_string_equal(outline(fx), "A(D(Hinge(Lock)),E(Hinge))");
    assert_warned(fx, "wrong letter case");
    answer(fx, "destroy tree /A");
    assert_int_equal(project_import(fx, "a.tscn", SCN_IMPORT_FULL).files, 2);
    assert_world(fx, "/A/D/Hinge/Lock", 5, 0, 0);
    assert_answer("find /A/D/Hinge select Node3D.visible, Signals.connections[0].to, Source.file",
                  "false E 'moved/door.tscn'");
    assert_answer("find /A/D select Instance.source, Instance.expanded", "door.tscn true");
}

PROJECT_TEST(older_import_settings_keep_older_names) {
    project_file("coin.gltf", "{'asset':{},'scenes':[{'nodes':[0]}],'nodes':[{'name':'coin'}]}");
    project_file("coin.gltf.import", "[params]\ngltf/naming_version=0\n");
    project_file("a.tscn", SCENE
                 "[ext_resource path='coin.gltf' id=1]\n[node name='M' instance=ExtResource(1)]\n");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_string_equal(outline(fx), "M(coin2)");
}

PROJECT_TEST(a_model_has_godots_nodes) {
    project_file(
        "m.gltf",
        "{'asset':{},'scenes':[{'nodes':[0,3,4,5]}],'nodes':[{'name':'Rig.1','children':[1]},"
        "{'name':'Hand','translation':[1,2,3],'children':[2]},{'name':'Axe-col','mesh':0},{'name':'"
        "Body','mesh':0,'skin':0},"
        "{'name':'Body'},{'name':'Guide-noimp'}],'meshes':[{}],'skins':[{'joints':[1]}],'"
        "animations':[{}]}");
    project_file("m.gltf.import", "[params]\nnodes/root_scale=2.0\ngltf/naming_version=2\n");
    project_file("a.tscn", SCENE
                 "[ext_resource path='m.gltf' id=1]\n[ext_resource path='x.fbx' id=2]\n[node "
                 "name='M' instance=ExtResource(1)]\n"
                 "[node name='Glow' type='OmniLight3D' parent='Rig_1/Skeleton3D/Hand/Axe']\n[node "
                 "name='X' parent='.' instance=ExtResource(2)]\n");
    assert_int_equal(project_import(fx, "a.tscn", 0).unexpanded, 1);
    answer(fx, "destroy tree /M");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_string_equal(outline(fx), "M(Rig_1(Skeleton3D(Hand(Axe(StaticBody3D(CollisionShape3D),"
                                     "Glow)),Body)),Body2,AnimationPlayer,X)");
    assert_world(fx, "/M/Rig_1/Skeleton3D/Hand/Axe/Glow", 2, 4, 6);
    assert_answer("find /M/X select Instance.expanded, Instance.source->Asset.missing",
                  "false true");
}

PROJECT_TEST(keys_differ_where_paths_do_not) {
    static const char *const cases[][2] = {
        {"[node name='B' type='Node' parent='.']\n", "'a.tscn//./B~2'"},
        {"[node name='B/C' type='Node' parent='.']\n", "'a.tscn//./B/C~2'"},
        {"[node name='C' type='Node' parent='.']\n", "'a.tscn//./C'"}};
    for (size_t at = 0; at < SDB_COUNT(cases); at++) {
        char text[256];
        (void)snprintf(text, sizeof text,
                       SCENE "[node name='A' type='Node']\n[node name='B' type='Node' parent='.']\n"
                             "[node name='C' type='Node' parent='B']\n%s",
                       cases[at][0]);
        project_file("a.tscn", text);
        project_import(fx, "a.tscn", SCN_IMPORT_FULL);
        assert_answer("find [Source.line = 5] select key()", cases[at][1]);
        answer(fx, "destroy tree /A");
    }
}

PROJECT_TEST(texts_that_are_written_together_reach_their_index) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, SCENE "[node name='A' type='Node']\n");
    for (int at = 0; at < 150; at++)
        sdb_buffer_printf(&text, "[node name='N%d' type='%s' parent='.'%s]\n", at,
                          at % 3 ? "Timer" : "Node", at % 50 ? "" : " groups=['odd']");
    project_file("a.tscn", sdb_buffer_text(&text));
    sdb_buffer_free(&text);
    project_import(fx, "a.tscn", 0);
    answer(fx, "index GodotNode.type");
    project_import(fx, "a.tscn", SCN_IMPORT_FULL);
    assert_answer("count [GodotNode.type = 'Timer']", "200");
    assert_answer("find ['odd' in Source.tags] select name()", "'N0'; 'N50'; 'N100'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_have_their_properties_and_the_engines_defaults),
        cmocka_unit_test(godot_3_has_its_own_classes_and_stable_resources),
        cmocka_unit_test(values_get_types),
        cmocka_unit_test(properties_past_the_field_limit_are_kept),
        cmocka_unit_test(a_diff_ignores_what_each_import_chose),
        cmocka_unit_test(moved_and_renamed_things_are_found),
        cmocka_unit_test(older_import_settings_keep_older_names),
        cmocka_unit_test(a_model_has_godots_nodes),
        cmocka_unit_test(keys_differ_where_paths_do_not),
        cmocka_unit_test(texts_that_are_written_together_reach_their_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
