#include "fixture.h"

#include <unistd.h>

#define HEADER "[gd_scene format=3]\n"
#define USES(id, path) "[ext_resource type='PackedScene' path='" path "' id='" id "']\n"
#define MOVED(x, y, z)                                                                             \
    "transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, " #x ", " #y ", " #z ")\n"
#define ROOT "[node name='Root' type='Node3D']\n"

static const char *scene(const char *name, const char *text) {
    char path[128];
    snprintf(path, sizeof path, "game/%s", name);
    text_file("game/project.godot", "");
    return quoted_file(path, text);
}

static void write_orc(void) {
    scene(
        "actors/orc.tscn",
        "[gd_scene load_steps=2 format=2]\n[ext_resource path='res://orc.gd' type='Script' id=1]\n"
        "[node name='Orc' type='KinematicBody' groups=[\n'enemy',\n]]\n"
        "script = ExtResource( 1 )\nhp = 10\nspeed = 2.5\n"
        "[node name='Head' type='Spatial' parent='.']\n"
        "transform = Transform( 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 2, 0 )\n"
        "[node name='Feet' type='Spatial' parent='.']\n");
}

FIXTURE_TEST(expands_instances_and_applies_overrides) {
    write_orc();
    import_file(
        fx,
        scene("levels/one.tscn",
              HEADER USES("a", "res://actors/orc.tscn") USES("b", "../actors/./orc.tscn") ROOT
              "[node name='Boss' parent='.' instance=ExtResource('a') groups=['boss']]\n" MOVED(
                  5, 0, 0) "angry = true\nhp = 99\n"
                           "[node name='Grunt' parent='.' instance=ExtResource('b')]\n"
                           "[node name='Head' parent='Boss' index='1']\n" MOVED(
                               0, 3,
                               0) "[node name='Belt' type='Node3D' parent='Boss' index='1']\n"
                                  "[node name='Tail' type='Node3D' parent='Boss' index='9']\n"));
    assert_string_equal(outline(fx),
                        "Root(Boss#boss#enemy(Head,Belt,Feet,Tail),Grunt#enemy(Head,Feet))");
    assert_world(fx, "/Root/Boss/Head", 5, 3, 0);
    assert_world(fx, "/Root/Grunt/Head", 0, 2, 0);
    assert_string_equal(field_text(fx, "/Root/Boss", "GodotNode", "type"), "'KinematicBody'");
    assert_string_equal(field_text(fx, "/Root/Boss", "GodotNode", "script"), "'res://orc.gd'");
    assert_string_equal(field_text(fx, "/Root/Boss", "GodotNode", "instance"),
                        "'res://actors/orc.tscn'");
    assert_string_equal(field_text(fx, "/Root/Boss", "GodotNode", "properties"),
                        "['hp=99', 'speed=2.5', 'angry=true']");
    assert_string_equal(key_text(fx, "/Root"), "godot:.");
    assert_string_equal(key_text(fx, "/Root/Grunt/Feet"), "godot:Grunt/Feet");
    assert_string_equal(sdb_buffer_text(&fx->warnings), "");
}

FIXTURE_TEST(inherits_a_scene) {
    write_orc();
    import_file(
        fx, scene("chief.tscn",
                  HEADER USES("1",
                              "res://actors/orc.tscn") "[node name='Chief' "
                                                       "instance=ExtResource('1')]\nscript = null\n"
                                                       "[node name='Crown' type='Node3D' "
                                                       "parent='.' index='0']\n"));
    assert_string_equal(outline(fx), "Chief#enemy(Crown,Head,Feet)");
    assert_string_equal(field_text(fx, "/Chief", "GodotNode", "script"), "''");
}

FIXTURE_TEST(orders_children_as_inserting_would) {
    uint64_t seed = setting("SCENEDB_SEED", 1);
    char order[27] = "", expected[64] = "Root";
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, HEADER ROOT);
    for (size_t count = 0; count < 26; count++) {
        size_t at = random_below(&seed, count + 1);
        memmove(order + at + 1, order + at, count - at);
        order[at] = (char)('a' + count);
        sdb_buffer_printf(&text, "[node name='%c' type='Node' parent='.' index='%zu']\n", order[at],
                          at);
    }
    for (size_t at = 0; at < 26; at++)
        snprintf(expected + 4 + 2 * at, 4, "%c%c)", at ? ',' : '(', order[at]);
    import_file(fx, scene("shuffled.tscn", sdb_buffer_text(&text)));
    assert_string_equal(outline(fx), expected);
    sdb_buffer_free(&text);
}

FIXTURE_TEST(passes_transforms_only_within_a_family) {
    import_file(fx, scene("mixed.tscn", HEADER ROOT
                          "transform = Transform3D(0.6, 0, 1.6, 0, 3, 0, -0.8, 0, 1.2, "
                          "90000, 0, 70000)\n"
                          "[node name='Child' type='Decal' parent='.']\n" MOVED(
                              0, 0, 10) "[node name='Free' type='Node3D' "
                                        "parent='.']\n" MOVED(
                                            0.25, 0, 0) "top_level = true\n"
                                                        "[node name='Group' "
                                                        "type='Node' parent='.']\n"
                                                        "[node name='Loose' "
                                                        "type='Extension' "
                                                        "parent='Group']\n" MOVED(
                                                            1, 2, 3) "[node name='Typed' "
                                                                     "type='Node3D' "
                                                                     "parent='Group/"
                                                                     "Loose']\n"
                                                                     "position = "
                                                                     "Vector3(1, 0, "
                                                                     "0)\nrotation = "
                                                                     "Vector3(0, "
                                                                     "1.5707963, 0)\n"
                                                                     "[node name='Tip' "
                                                                     "type='Node3D' "
                                                                     "parent='Group/"
                                                                     "Loose/"
                                                                     "Typed']\n" MOVED(
                                                                         1, 0, 0) "[node "
                                                                                  "name='Flat' "
                                                                                  "type='"
                                                                                  "Sprite2D' "
                                                                                  "parent='.']"
                                                                                  "\n"
                                                                                  "position = "
                                                                                  "Vector2(10, "
                                                                                  "20)"
                                                                                  "\nrotation "
                                                                                  "= "
                                                                                  "1."
                                                                                  "5707963\nsca"
                                                                                  "le = "
                                                                                  "Vector2(2, "
                                                                                  "4)\nskew = "
                                                                                  "0.5235988\n"
                                                                                  "[node "
                                                                                  "name='Dot' "
                                                                                  "type='"
                                                                                  "TileMap' "
                                                                                  "parent='"
                                                                                  "Flat']"
                                                                                  "\nposition "
                                                                                  "= "
                                                                                  "Vector2(1, "
                                                                                  "1)\n"));
    assert_world(fx, "/Root/Child", 90016, 0, 70012);
    assert_world(fx, "/Root/Free", 0.25, 0, 0);
    assert_world(fx, "/Root/Group/Loose", 1, 2, 3);
    assert_world(fx, "/Root/Group/Loose/Typed/Tip", 2, 2, 2);
    assert_world(fx, "/Root/Flat/Dot", 10 - 3.4641, 20, 0);
}

FIXTURE_TEST(reads_every_kind_of_value) {
    import_file(
        fx,
        scene(
            "values.tscn",
            "\xEF\xBB\xBF; note\r\n[gd_scene format=4]\r\n[ext_resource path='res://a.png' "
            "id='p']\r\n"
            "[node name='A\\u00e9\\U01F600\\'' type='Label' node_paths=PackedStringArray('x')]\r\n"
            "text = 'one\\t1\r\n[node name=two]'\r\n'odd = key' = &'idle'\r\nicon = "
            "ExtResource('p')\r\n"
            "meta/list = Array[int]([1, -inf]) ; note\r\nmap = {\r\n'a]': #ff00aa\r\n}\r\nscale = "
            "Vector2(2, 2)"));
    assert_string_equal(field_text(fx, "/A\xC3\xA9\xF0\x9F\x98\x80\"", "GodotNode", "properties"),
                        "['text=one\\t1\\n[node name=two]', 'odd = key=idle', 'icon=res://a.png', "
                        "'meta/list=Array[int]([1, -inf])', 'map={\\n\\'a]\\': #ff00aa\\n}', "
                        "'scale=Vector2(2, 2)']");
}

FIXTURE_TEST(stands_in_for_what_it_cannot_see) {
    scn_import_report report = import_file(
        fx, scene("gaps.tscn", HEADER USES("1", "res://ship.glb") USES("2", "res://gone.tscn") ROOT
                  "[node name='Ship' parent='.' instance=ExtResource('1')]\n"
                  "[node name='Gun' type='Node3D' parent='Ship/Hull/Deck']\n"
                  "[node name='Sail' parent='Ship']\n"
                  "[node name='Gone' parent='.' instance=ExtResource('2')]\n" MOVED(
                      1, 2, 3) "[node name='Again' parent='.' instance=ExtResource('2')]\n"
                               "[node name='Stale' parent='.']\n"
                               "[node name='Odd' type='Node3D' parent='.']\ntransform = 'text'\n"
                               "[node name='Orphan' type='Node' parent='Lost']\n"));
    assert_string_equal(outline(fx),
                        "Root(Ship(Hull(Deck(Gun)),Sail),Gone,Again,Odd,Lost(Orphan))");
    assert_world(fx, "/Root/Gone", 1, 2, 3);
    assert_string_equal(field_text(fx, "/Root/Gone", "GodotNode", "placeholder"), "true");
    assert_string_equal(field_text(fx, "/Root", "GodotNode", "placeholder"), "false");
    assert_int_equal(report.warnings, 4);
    assert_contains(sdb_buffer_text(&fx->warnings),
                    "the transform of the node \"Odd\" is of the wrong type");
    assert_contains(sdb_buffer_text(&fx->warnings), "the sub-scene res://gone.tscn is missing");
    assert_contains(sdb_buffer_text(&fx->warnings),
                    "\"Stale\" under \".\" overrides a node that does not exist");
}

FIXTURE_TEST(stays_inside_the_project) {
    const char *outside = quoted_file("game2/outside.tscn",
                                      HEADER ROOT "[node name='Leak' type='Node' parent='.']\n");
    const char *path =
        scene("escape.tscn", HEADER USES("1", "res://../game2/outside.tscn")
                                 USES("2", "res://link.tscn") USES("3", "../game2/./outside.tscn")
                                     ROOT "[node name='A' parent='.' instance=ExtResource('1')]\n"
                                          "[node name='B' parent='.' instance=ExtResource('2')]\n"
                                          "[node name='C' parent='.' instance=ExtResource('3')]\n");
    assert_int_equal(symlink(outside, scratch_path("game/link.tscn")), 0);
    import_file(fx, path);
    assert_string_equal(outline(fx), "Root(A,B,C)");
    assert_contains(sdb_buffer_text(&fx->warnings),
                    "res://link.tscn lies outside the project folder");
}

/* Scenes 0 to `depth`, each with `width` instances of the one before. Returns the last. */
static const char *nest(int depth, int width) {
    const char *path = scene("n0.tscn", HEADER ROOT);
    for (int level = 1; level <= depth; level++) {
        sdb_buffer text = {0}, name = {0};
        sdb_buffer_printf(&text, HEADER USES("1", "res://n%d.tscn") ROOT, level - 1);
        for (int at = 0; at < width; at++)
            sdb_buffer_printf(
                &text, "[node name='Some long name %d' parent='.' instance=ExtResource('1')]\n",
                at);
        sdb_buffer_printf(&name, "n%d.tscn", level);
        path = scene(sdb_buffer_text(&name), sdb_buffer_text(&text));
        sdb_buffer_free(&text);
        sdb_buffer_free(&name);
    }
    return path;
}

FIXTURE_TEST(refuses_endless_scenes_quickly) {
    assert_refused(fx,
                   scene("self.tscn", HEADER USES("1", "res://self.tscn") ROOT
                         "[node name='A' parent='.' instance=ExtResource('1')]\n"),
                   SCN_BAD_INPUT,
                   "the scene includes itself, by way of its instance of res://self.tscn");
    assert_status(scn_file_import(fx->txn, nest(30, 10), NULL, NULL), SCN_LIMIT);
    assert_contains(scn_txn_error(fx->txn)->message, "expand past the limit of 2000000 nodes");
    assert_status(scn_file_import(fx->txn, nest(101, 1), NULL, NULL), SCN_LIMIT);
    assert_contains(scn_txn_error(fx->txn)->message, "instanced more than 100 deep");
    /* Its deepest paths are too long to be keys as they are. */
    scn_import_report report = import_file(fx, nest(100, 1));
    assert_int_equal(report.entities, 101);
    assert_int_equal(report.warnings, 0);
}

FIXTURE_TEST(names_the_line_and_cause_of_a_fault) {
    static const struct {
        const char *text, *message;
    } faults[] = {
        {HEADER ROOT "<<<<<<< HEAD\na = 1\n",
         "line 3: a merge-conflict marker (<<<<<<<); finish the merge first"},
        {HEADER ROOT "a = {\n<<<<<<< HEAD\n}",
         "line 4: a merge-conflict marker (<<<<<<<); finish the merge first"},
        {HEADER ROOT "a = 'one\ntwo",
         "line 3: a string is never closed: the file may be truncated"},
        {HEADER ROOT "a = [1,\n2", "line 4: expected ']', but the file ends: it is truncated"},
        {HEADER ROOT "a = fal", "line 3: expected a value, but the file ends: it is truncated"},
        {HEADER ROOT "transform = Transform3D(1, 0",
         "line 3: expected ')', but the file ends: it is truncated"},
        {HEADER ROOT "[node name='A' ty",
         "line 3: expected '=', but the file ends: it is truncated"},
        {HEADER, "line 1: the scene has no node: the file may be truncated"},
        {HEADER ROOT "position = Vector2(1, 2, 3)\n", "line 3: a Vector2 must have 2 numbers"},
        {HEADER ROOT "a = 'caf\xE9'\n", "line 3: the text is not valid UTF-8"},
        {HEADER ROOT ROOT, "line 3: a second node has no parent; a scene has one root"},
        {HEADER "[node name='A' instance=ExtResource('9')]\n",
         "line 2: expected an ExtResource that the file declares, not: ExtResource('9')]"},
        {"[gd_scene format=1]\n",
         "line 1: this is format 1, and only formats 2 to 4 (Godot 3 and 4) can be imported"},
        {"[gd_resource type='Theme']\n", "line 1: this is a Godot resource, not a scene"},
        {"RSRC", "this is a binary Godot resource; in Godot, use Scene > Save Scene As and give it "
                 "the extension .tscn"},
    };
    for (size_t at = 0; at < COUNT_OF(faults); at++)
        assert_refused(fx, scene("bad.tscn", faults[at].text), SCN_BAD_INPUT, faults[at].message);
}

/* The positions in controls.tscn, control.tscn, parts.tscn and order.tscn are Godot 3.2.3's. */
FIXTURE_TEST(a_control_passes_its_parents_transform_on) {
    import_file(fx, CASE("control.tscn"));
    assert_world(fx, "/Enemy/Bar/Icon", 500, 280, 0);
    assert_string_equal(field_text(fx, "/Enemy/Bar/Icon", "Transform", "position"),
                        "[0.0, -20.0, 0.0]");
}

FIXTURE_TEST(a_control_adds_its_own_offsets_rotation_and_scale) {
    bool has_transform = true;
    import_file(fx, CASE("controls.tscn"));
    assert_world(fx, "/Enemy/Bar/Icon", 520, 330, 0);
    assert_world(fx, "/Enemy/Bar/Dial/Needle", 542, 358, 0);
    assert_world(fx, "/Enemy/Plain/Hud/Coin", 8, 1, 0);
    assert_world(fx, "/Enemy/Menu/Arrow", 2, 2, 0);
    assert_world(fx, "/Enemy/Plain/Flat/Tip", 6, 12, 0);
    OK(scn_component_has(fx->txn, entity_at(fx, "/Enemy/Bar"), "Transform", &has_transform));
    assert_false(has_transform);
    import_file(
        fx,
        scene("four.tscn", HEADER
              "[node name='Ship' type='Node2D']\nposition = Vector2(100, 0)\n"
              "[node name='Box' type='HBoxContainer' parent='.']\noffset_top = 7.0\nscale = "
              "Vector2(2, 2)\n"
              "[node name='Dot' type='Sprite2D' parent='Box']\nposition = Vector2(1, 1)\n"
              "[node name='Solid' type='Node3D' parent='Box']\n"
              "[node name='Free' type='Button' parent='Box']\ntop_level = true\noffset_left = 3.0\n"
              "[node name='Dot' type='Sprite2D' parent='Box/Free']\n"));
    assert_world(fx, "/Ship/Box/Dot", 102, 9, 0);
    assert_world(fx, "/Ship/Box/Solid", 0, 0, 0);
    assert_world(fx, "/Ship/Box/Free/Dot", 3, 0, 0);
}

FIXTURE_TEST(an_instance_and_later_properties_replace_earlier_ones) {
    import_file(fx, CASE("parts.tscn"));
    assert_world(fx, "/L/Crate", 40, 0, 7);
    assert_world(fx, "/L/Turned/Tip", 0, 0, -10);
    assert_world(fx, "/L/Scaled/Tip", 21, 0, 0);
    import_file(fx, CASE("degrees.tscn"));
    assert_world(fx, "/Arm/Hand", 0, 0, -1);
}

FIXTURE_TEST(a_part_of_a_transform_keeps_the_other_parts) {
    import_file(fx, CASE("order.tscn"));
    assert_world(fx, "/L/Scaled/Tip", 10, 4, -1);
    assert_world(fx, "/L/Turned/Tip", -5, 12, 2);
    assert_world(fx, "/L/Mirror/Tip", 2, -2, -3);
    /* Here alone Godot 3.2.3 differs: it keeps a scale that comes before the transform. */
    assert_world(fx, "/L/Reset/Tip", 2, 2, 3);
}

FIXTURE_TEST(reads_each_form_of_a_rotation) {
    static const char *const forms[] = {
        "quaternion = Quaternion(0.5, 0.5, 0.5, 0.5)",
        "basis = Basis(0, 0, 1, 1, 0, 0, 0, 1, 0)",
        "rotation_order = 0\nrotation_degrees = Vector3(90, 90, 0)",
    };
    for (size_t at = 0; at < COUNT_OF(forms); at++) {
        char text[256];
        snprintf(text, sizeof text,
                 HEADER ROOT "%s\n[node name='Tip' type='Node3D' parent='.']\n" MOVED(1, 2, 3),
                 forms[at]);
        import_file(fx, scene("turned.tscn", text));
        assert_world(fx, "/Root/Tip", 3, 1, 2);
        OK(scn_entity_destroy_tree(fx->txn, entity_at(fx, "/Root")));
    }
}

FIXTURE_TEST(warns_of_any_part_of_a_transform_that_has_the_wrong_type) {
    const char *path =
        scene("odd.tscn", HEADER ROOT "scale = '2'\nrotation_degrees = 90\nskew = 'mine'\n");
    assert_int_equal(import_file(fx, path).warnings, 2);
    assert_warned(fx, "the scale of the node \"Root\" is of the wrong type");
    assert_warned(fx, "the rotation_degrees of the node \"Root\" is of the wrong type");
}

FIXTURE_TEST(reads_the_nan_and_infinity_of_godot_3) {
    import_file(fx, CASE("nan.tscn"));
    assert_string_equal(outline(fx), "Smoke");
    import_file(fx, scene("far.tscn", HEADER ROOT
                          "position = Vector3(inf.0, -inf.0, 1)\na = [nan.0, -nan(ind).0]\n"));
    assert_string_equal(field_text(fx, "/Root", "Transform", "position"), "[inf, -inf, 1.0]");
    assert_string_equal(field_text(fx, "/Root", "GodotNode", "properties"),
                        "['a=[nan.0, -nan(ind).0]']");
}

FIXTURE_TEST(resolves_an_external_resource_at_any_depth) {
    import_file(fx, CASE("array-a.tscn"));
    assert_string_equal(diff_text(fx, CASE("array-c.tscn"), SCN_DIFF_AUTO), "");
    assert_string_equal(
        diff_text(fx, CASE("array-b.tscn"), SCN_DIFF_AUTO),
        "field /Wand GodotNode.properties ['spells=[ExtResource(\\'res://heal.tres\\')]'] > "
        "['spells=[ExtResource(\\'res://fireball.tres\\')]']\n");
    import_file(fx, scene("deep.tscn", HEADER USES("1", "res://a.gd") ROOT
                          "a = Array[ExtResource('1')]([{'ExtResource(1)': ExtResource( 1 )}, "
                          "ExtResource(2)])\n"));
    assert_string_equal(field_text(fx, "/Root", "GodotNode", "properties"),
                        "['a=Array[ExtResource(\\'res://a.gd\\')]([{\\'ExtResource(1)\\': "
                        "ExtResource(\\'res://a.gd\\')}, ExtResource(2)])']");
}

FIXTURE_TEST(expands_an_escn_and_reads_cr_line_ends) {
    scene("hut.escn", "[gd_scene format=2]\r; Exported\r[node name='Scene' type='Spatial']\r[node "
                      "name='Roof' type='MeshInstance' parent='.']\r");
    import_file(fx, scene("village.tscn", HEADER USES("1", "res://hut.escn") ROOT
                          "[node name='Hut' parent='.' instance=ExtResource('1')]\n"));
    assert_string_equal(outline(fx), "Root(Hut(Roof))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_instances_and_applies_overrides),
        cmocka_unit_test(inherits_a_scene),
        cmocka_unit_test(orders_children_as_inserting_would),
        cmocka_unit_test(passes_transforms_only_within_a_family),
        cmocka_unit_test(reads_every_kind_of_value),
        cmocka_unit_test(stands_in_for_what_it_cannot_see),
        cmocka_unit_test(stays_inside_the_project),
        cmocka_unit_test(refuses_endless_scenes_quickly),
        cmocka_unit_test(names_the_line_and_cause_of_a_fault),
        cmocka_unit_test(a_control_passes_its_parents_transform_on),
        cmocka_unit_test(a_control_adds_its_own_offsets_rotation_and_scale),
        cmocka_unit_test(an_instance_and_later_properties_replace_earlier_ones),
        cmocka_unit_test(a_part_of_a_transform_keeps_the_other_parts),
        cmocka_unit_test(reads_each_form_of_a_rotation),
        cmocka_unit_test(warns_of_any_part_of_a_transform_that_has_the_wrong_type),
        cmocka_unit_test(reads_the_nan_and_infinity_of_godot_3),
        cmocka_unit_test(resolves_an_external_resource_at_any_depth),
        cmocka_unit_test(expands_an_escn_and_reads_cr_line_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
