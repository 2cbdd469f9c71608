/* One level of 4,201 nodes, written in each format with the bulk that real files have. It is a
 * root with 200 rooms, each turned a quarter about Y and holding 20 props. */
#include "fixture.h"

enum { ROOMS = 200, PROPS = 20, NODES = 1 + ROOMS * (1 + PROPS) };

#define QUARTER "0.70710678"

static void import_text(fixture *fx, const char *name, sdb_buffer *text) {
    scn_import_report report = import_file(fx, quoted_file(name, sdb_buffer_text(text)));
    sdb_buffer_free(text);
    assert_string_equal(sdb_buffer_text(&fx->warnings), "");
    assert_int_equal(report.entities, NODES);
    assert_int_equal(report.roots, 1);
}

/* Room R is at [10 R, 0, 0.5], and its prop P at [P, 0.25, 0] in it. */
static void check_level(fixture *fx) {
    scn_id previous = entity_at(fx, "/Level");
    for (int room = 0; room < ROOMS; room++) {
        for (int prop = 0; prop < PROPS; prop++) {
            char path[64];
            snprintf(path, sizeof path, "/Level/Room %d/Prop %d", room, prop);
            assert_world(fx, path, 10 * room, 0.25, 0.5 - prop);
            /* An import gives ids in the order of the tree. */
            assert_true(entity_at(fx, path) > previous);
            previous = entity_at(fx, path);
        }
    }
}

/* Nodes are numbered from 0, depth first. */
static int room_number(int room) { return 1 + room * (1 + PROPS); }
static int prop_number(int room, int prop) { return room_number(room) + 1 + prop; }

FIXTURE_TEST(gltf) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text,
                           "{'asset':{'version':'2.0'},'nodes':[\n{'name':'Level','children':[");
    for (int room = 0; room < ROOMS; room++)
        sdb_buffer_printf(&text, "%s%d", room ? "," : "", room_number(room));
    sdb_buffer_append_text(&text, "]}");
    for (int room = 0; room < ROOMS; room++) {
        sdb_buffer_printf(&text,
                          ",\n{'name':'Room %d','translation':[%d,0,0.5],'rotation':[0," QUARTER
                          ",0," QUARTER "],'children':[",
                          room, 10 * room);
        for (int prop = 0; prop < PROPS; prop++)
            sdb_buffer_printf(&text, "%s%d", prop ? "," : "", prop_number(room, prop));
        sdb_buffer_append_text(&text, "]}");
        for (int prop = 0; prop < PROPS; prop++)
            sdb_buffer_printf(
                &text,
                ",\n{'name':'Prop "
                "%d','mesh':%d,'extras':{'hp':%d},'matrix':[1,0,0,0,0,2,0,0,0,0,1,0,%d,0.25,0,1]}",
                prop, prop % 2, room + prop, prop);
    }
    sdb_buffer_printf(&text,
                      "],\n'meshes':[{'name':'Crate'},{'name':'Keg'}],'scenes':[{'nodes':[0]}],\n'"
                      "buffers':[{'uri':'data:;base64,%0500000d'}]}\n",
                      0);
    import_text(fx, "level.gltf", &text);
    check_level(fx);
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "GltfMesh", "name"), "'Keg'");
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "GltfExtras", "properties"),
                        "['hp=157']");
}

FIXTURE_TEST(godot) {
    sdb_buffer text = {0};
    text_file("game/project.godot", "");
    sdb_buffer_printf(&text,
                      "[gd_scene load_steps=3 format=3]\n\n[ext_resource type='Script' "
                      "path='res://prop.gd' id='1_a']\n\n"
                      "[sub_resource type='ArrayMesh' id='2']\n_surfaces = [{\n'data': "
                      "PackedByteArray('%0500000d')\n}]\n\n[node name='Room' type='Node3D']\n",
                      0);
    for (int prop = 0; prop < PROPS; prop++)
        sdb_buffer_printf(
            &text,
            "\n[node name='Prop %d' type='MeshInstance3D' parent='.' groups=['props']]\n"
            "transform = Transform3D(1, 0, 0, 0, 2, 0, 0, 0, 1, %d, 0.25, 0)\nmesh = "
            "SubResource('2')\nscript = ExtResource('1_a')\nhp = 1\n",
            prop, prop);
    quoted_file("game/rooms/room.tscn", sdb_buffer_text(&text));
    text.size = 0;
    sdb_buffer_append_text(
        &text, "[gd_scene format=3]\n\n[ext_resource type='PackedScene' "
               "path='res://rooms/room.tscn' id='1']\n\n[node name='Level' type='Node3D']\n");
    for (int room = 0; room < ROOMS; room++)
        sdb_buffer_printf(&text,
                          "\n[node name='Room %d' parent='.' instance=ExtResource('1')]\ntransform "
                          "= Transform3D(0, 0, 1, 0, 1, 0, -1, 0, 0, %d, 0, 0.5)\n"
                          "\n[node name='Prop 7' parent='Room %d' index='7']\nhp = %d\n",
                          room, 10 * room, room, room + 7);
    import_text(fx, "game/level.tscn", &text);
    check_level(fx);
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "GodotNode", "script"),
                        "'res://prop.gd'");
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "GodotNode", "properties"),
                        "['mesh=SubResource(\\'2\\')', 'hp=157']");
}

/* Node N has the file ids 10 N + 1 to 10 N + 3. The caller lists its children next. */
static void write_game_object(sdb_buffer *text, int node, const char *name, int father) {
    int id = 10 * node + 1;
    sdb_buffer_printf(text,
                      "--- !u!1 &%d\nGameObject:\n  m_ObjectHideFlags: 0\n  m_Component:\n  - "
                      "component: {fileID: %d}\n  - component: {fileID: %d}\n"
                      "  m_Layer: 8\n  m_Name: %s\n  m_TagString: Untagged\n  m_IsActive: 1\n",
                      id, id + 1, id + 2, name);
    sdb_buffer_printf(text,
                      "--- !u!114 &%d\nMonoBehaviour:\n  m_GameObject: {fileID: %d}\n  m_Script: "
                      "{fileID: 11500000, guid: f00, type: 3}\n  data: %02000d\n",
                      id + 2, id, 0);
    sdb_buffer_printf(
        text, "--- !u!4 &%d\nTransform:\n  m_GameObject: {fileID: %d}\n  m_Father: {fileID: %d}\n",
        id + 1, id, father);
}

static int transform_id(int node) { return 10 * node + 2; }

/* Each prop is an instance that also moves one of its own children. */
static void write_instance(sdb_buffer *text, int room, int prop) {
    static const char override[] =
        "    - target: {fileID: %d, guid: abc, type: 3}\n      propertyPath: %s\n      value: "
        "%s%g\n      objectReference: {fileID: 0}\n";
    const char *const paths[] = {"m_LocalPosition.x", "m_LocalPosition.y", "m_LocalPosition.z"};
    const double position[] = {prop, 0.25, 0};
    int id = transform_id(prop_number(room, prop));
    sdb_buffer_printf(text,
                      "--- !u!1001 &%d\nPrefabInstance:\n  m_Modification:\n    m_TransformParent: "
                      "{fileID: %d}\n    m_Modifications:\n",
                      id - 1, transform_id(room_number(room)));
    sdb_buffer_printf(text, override, 100, "m_Name", "Prop ", (double)prop);
    for (size_t axis = 0; axis < 3; axis++) {
        sdb_buffer_printf(text, override, 401, paths[axis], "", 99.0);
        sdb_buffer_printf(text, override, 400, paths[axis], "", position[axis]);
    }
    sdb_buffer_printf(text,
                      "  m_SourcePrefab: {fileID: 100100000, guid: abc, type: 3}\n--- !u!4 &%d "
                      "stripped\nTransform:\n"
                      "  m_CorrespondingSourceObject: {fileID: 400, guid: abc, type: 3}\n  "
                      "m_PrefabInstance: {fileID: %d}\n",
                      id, id - 1);
}

FIXTURE_TEST(unity) {
    sdb_buffer text = {0};
    sdb_buffer_append_text(&text, "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n");
    write_game_object(&text, 0, "Level", 0);
    sdb_buffer_append_text(&text, "  m_Children:\n");
    for (int room = 0; room < ROOMS; room++)
        sdb_buffer_printf(&text, "  - {fileID: %d}\n", transform_id(room_number(room)));
    /* Backwards, so that only m_Children gives the order. */
    for (int room = ROOMS; room--;) {
        char name[32];
        snprintf(name, sizeof name, "Room %d", room);
        write_game_object(&text, room_number(room), name, transform_id(0));
        sdb_buffer_printf(
            &text,
            "  m_LocalPosition: {x: %d, y: 0, z: 0.5}\n  m_LocalRotation: {x: 0, y: " QUARTER
            ", z: 0, w: " QUARTER "}\n  m_Children:\n",
            10 * room);
        for (int prop = 0; prop < PROPS; prop++)
            sdb_buffer_printf(&text, "  - {fileID: %d}\n", transform_id(prop_number(room, prop)));
        for (int prop = PROPS; prop--;) write_instance(&text, room, prop);
    }
    import_text(fx, "level.unity", &text);
    check_level(fx);
    assert_string_equal(field_text(fx, "/Level/Room 150", "UnityObject", "scripts"), "['f00']");
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "UnityObject", "prefab"), "'abc'");
}

FIXTURE_TEST(dump) {
    sdb_buffer text = {0};
    sdb_buffer_printf(
        &text,
        "{'scenedb':'dump','version':1,'last_id':%d}\n{'component':'Prop','fields':[{'name':'hp','"
        "type':'i32'},{'name':'room','type':'entity'}]}\n{'id':1,'name':'Level'}\n",
        NODES);
    for (int room = 0; room < ROOMS; room++) {
        int id = room_number(room) + 1;
        sdb_buffer_printf(
            &text,
            "{'id':%d,'parent':1,'name':'Room "
            "%d','components':{'Transform':{'position':[%d,0,0.5],'rotation':[0," QUARTER
            ",0," QUARTER "]}}}\n",
            id, room, 10 * room);
        for (int prop = 0; prop < PROPS; prop++)
            sdb_buffer_printf(&text,
                              "{'id':%d,'parent':%d,'name':'Prop "
                              "%d','tags':['prop'],'components':{'Transform':{'position':[%d,0.25,"
                              "0]},'Prop':{'hp':%d,'room':%d}}}\n",
                              id + 1 + prop, id, prop, prop, room + prop, id);
    }
    sdb_buffer_append_text(&text, "{'end':true}\n");
    import_text(fx, "level.jsonl", &text);
    check_level(fx);
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "Prop", "hp"), "157");
    assert_string_equal(field_text(fx, "/Level/Room 150/Prop 7", "Prop", "room"), "@3152");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gltf),
        cmocka_unit_test(godot),
        cmocka_unit_test(unity),
        cmocka_unit_test(dump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
