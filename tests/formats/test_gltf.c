#include "fixture.h"

#include "scenedb/sanitize.h"

#include <locale.h>

/* A file whose scene has these roots and nodes, and perhaps more members. */
#define GLTF(roots, nodes, more)                                                                   \
    quoted_file("level.gltf", "{'asset':{'version':'2.0'},'scenes':[{'nodes':[" roots              \
                              "]}],\n'nodes':[" nodes "]" more "}")

#define TWO_NODES GLTF("0", "{'name':'A','children':[1]},{'name':'B','translation':[0.5,0,0]}", "")

static const char *glb_file(const char *json, size_t padding, uint32_t version, uint32_t missing) {
    uint32_t size = (uint32_t)(strlen(json) + padding);
    uint32_t header[] = {0x46546C67, version, 20 + size + missing, size, 0x4E4F534A};
    sdb_buffer bytes = {0};
    sdb_buffer_append(&bytes, header, sizeof header);
    sdb_buffer_append_text(&bytes, json);
    sdb_buffer_append(&bytes, "\0\0\0", padding);
    write_file(scratch_path("level.bin"), bytes.data, bytes.size);
    sdb_buffer_free(&bytes);
    return scratch_path("level.bin");
}

FIXTURE_TEST(imports_the_default_scene_in_order) {
    scn_import_report report = import_file(
        fx, quoted_file("level.gltf", "{'nodes':[{'name':'Unused','children':[2]},{'name':'B'},"
                                      "{'name':'A','children':[4,3]},{},{'name':'\\ud83d\\ude00'}],"
                                      "'scenes':[{'nodes':[0]},{'nodes':[2,1.0]}],'scene':1,"
                                      "'extensionsRequired':['X'],'asset':{'version':'2.0'}}"));
    assert_string_equal(outline(fx), "A(\xF0\x9F\x98\x80,),B");
    assert_string_equal(key_text(fx, "/A"), "gltf:2");
    assert_string_equal(scn_format_name(report.format), "glTF");
    assert_int_equal(report.entities, 4);
    assert_int_equal(report.roots, 2);
    assert_int_equal(report.warnings, 0);
}

FIXTURE_TEST(keeps_the_numbers_of_a_transform) {
    import_file(
        fx,
        GLTF("0,2",
             "{'name':'A','translation':[0.1,2,3],'rotation':[0,0.6,0,0.8],"
             "'scale':[1,-2,3],'children':[1]},{'name':'B','translation':[0,1,0],'scale':[2,2,2]},"
             "{'name':'C','matrix':[1,0,0,0,1,1,0,0,0,0,1,0,5,0,0,1],'children':[3]},"
             "{'name':'D','translation':[0,2,0]}",
             ""));
    bool has_post = true;
    assert_string_equal(field_text(fx, "/A", "Transform", "position"), "[0.1, 2.0, 3.0]");
    assert_string_equal(field_text(fx, "/A", "Transform", "rotation"), "[0.0, 0.6, 0.0, 0.8]");
    assert_string_equal(field_text(fx, "/A/B", "Transform", "scale"), "2.0");
    OK(scn_component_has(fx->txn, entity_at(fx, "/A/B"), "PostTransform", &has_post));
    assert_false(has_post);
    assert_world(fx, "/A/B", 0.1, 0, 3);
    assert_world(fx, "/C/D", 7, 2, 0);
}

FIXTURE_TEST(keeps_references_and_extras) {
    import_file(
        fx,
        GLTF("0",
             "{'name':'A','mesh':1,'camera':0,'skin':0,'extras':{'hp':5.50,'say':'hi','loot':[1,"
             "null]},"
             "'extensions':{'KHR_lights_punctual':{'light':0},'X':{}}}",
             ",'meshes':[{},{'name':'Cube'}],'cameras':[{'type':'perspective'}],'skins':[{'name':'"
             "Rig'}],"
             "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':20}]}}"));
    assert_string_equal(field_text(fx, "/A", "GltfMesh", "index"), "1");
    assert_string_equal(field_text(fx, "/A", "GltfMesh", "name"), "'Cube'");
    assert_string_equal(field_text(fx, "/A", "GltfCamera", "type"), "'perspective'");
    assert_string_equal(field_text(fx, "/A", "GltfSkin", "name"), "'Rig'");
    assert_string_equal(field_text(fx, "/A", "GltfLight", "color"), "[1.0, 1.0, 1.0]");
    assert_string_equal(field_text(fx, "/A", "GltfLight", "intensity"), "20.0");
    assert_string_equal(field_text(fx, "/A", "GltfExtras", "properties"),
                        "['hp=5.50', 'say=hi', 'loot=[1,null]']");
    assert_string_equal(field_text(fx, "/A", "GltfExtras", "json"),
                        "'{\\'hp\\':5.50,\\'say\\':\\'hi\\',\\'loot\\':[1,null]}'");
}

FIXTURE_TEST(repairs_cycles_and_second_parents) {
    scn_import_report report = import_file(
        fx,
        GLTF(
            "0,1,0",
            "{'name':'A','children':[2]},{'name':'B','children':[2,1]},{'name':'C','children':[0]}",
            ""));
    assert_string_equal(outline(fx), "A(C),B");
    assert_int_equal(report.warnings, 4);
    assert_contains(sdb_buffer_text(&fx->warnings),
                    "level.gltf: nodes[1] lists the child nodes[2]");
}

FIXTURE_TEST(takes_all_nodes_of_a_file_without_scenes) {
    import_file(fx, quoted_file("library.gltf",
                                "{'asset':{'version':'2.0'},'nodes':[{'name':'A','children':[1]},"
                                "{'name':'B','children':[0]},{'name':'C'}]}"));
    assert_string_equal(outline(fx), "A(B),C");
    assert_contains(sdb_buffer_text(&fx->warnings), "the file has no scene");
    assert_contains(sdb_buffer_text(&fx->warnings), scn_repair_text(SCN_REPAIR_CYCLE));
}

FIXTURE_TEST(reads_a_glb_whatever_its_name) {
    static const char json[] =
        "{\"asset\":{},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"A\"}]}";
    import_file(fx, glb_file(json, 3, 2, 0));
    assert_string_equal(outline(fx), "A");
    assert_refused(fx, glb_file(json, 0, 1, 0), SCN_BAD_INPUT,
                   "byte 4: this is GLB version 1, and only version 2 can be imported");
    assert_refused(fx, glb_file(json, 0, 2, 100), SCN_BAD_INPUT,
                   "byte 80: the file is truncated; its header calls for 180 bytes");
}

FIXTURE_TEST(names_the_place_and_cause_of_a_fault) {
    assert_refused(fx, GLTF("0", "{'children':[7]}", ""), SCN_BAD_INPUT,
                   "nodes[0] refers to nodes[7], which is out of range: the file has 1");
    assert_refused(fx, GLTF("1", "{}", ""), SCN_BAD_INPUT,
                   "scenes[0] refers to nodes[1], which is out of range: the file has 1");
    assert_refused(fx, GLTF("0", "{'mesh':0}", ""), SCN_BAD_INPUT,
                   "nodes[0] refers to meshes[0], which is out of range: the file has 0");
    assert_refused(fx, GLTF("0", "{}", ",'scene':2"), SCN_BAD_INPUT,
                   "'scene' refers to scenes[2], which is out of range: the file has 1");
    assert_refused(fx, GLTF("0", "{},{'children':[-1]}", ""), SCN_BAD_INPUT,
                   "line 2: nodes[1]: a listed node is not an index, or is out of range");
    assert_refused(fx, GLTF("0", "{'scale':[1,1e99,1]}", ""), SCN_BAD_INPUT,
                   "line 2: nodes[0]: 'scale' must be 3 finite numbers");
    assert_refused(fx, GLTF("0", "{'name':'a\\u0000'}", ""), SCN_BAD_INPUT,
                   "line 2: nodes[0]: a name holds a NUL character");
    assert_refused(fx, GLTF("0", "{'name':'\xC0\xAF'}", ""), SCN_BAD_INPUT,
                   "line 2: nodes[0]: a name is not UTF-8 at byte 0");
    assert_refused(fx, GLTF("0", "{},\n}", ""), SCN_BAD_INPUT,
                   "line 2: not valid JSON: a trailing comma before '}'");
    assert_refused(fx, GLTF("0", "{},\n<<<<<<< HEAD\n{}", ""), SCN_BAD_INPUT,
                   "line 3: a merge-conflict marker (<<<<<<<); finish the merge first");
    assert_refused(fx, quoted_file("cut.gltf", "{'asset':{},\n'nodes':[{'na"), SCN_BAD_INPUT,
                   "line 2: the JSON ends early: the file is truncated");
    assert_refused(fx, quoted_file("old.gltf", "{'asset':{'version':'1.0'}}"), SCN_BAD_INPUT,
                   "line 1: this is glTF 1.0, and only version 2 can be imported");
}

FIXTURE_TEST(names_the_column_in_a_long_line) {
    char text[2048];
    snprintf(text, sizeof text, "{%1500s", "?");
    assert_refused(fx, text_file("minified.gltf", text), SCN_BAD_INPUT,
                   "line 1: column 1501: not valid JSON: invalid char in json text, at: ?");
}

/* ---- What holds for every format ---- */

FIXTURE_TEST(says_what_a_foreign_file_is) {
    assert_refused(fx, text_file("empty.gltf", " \n"), SCN_BAD_INPUT, "the file is empty");
    assert_refused(fx, quoted_file("package.json", "{'name':'x'}"), SCN_BAD_INPUT,
                   "line 1: this is JSON, but neither glTF (it has no 'asset') nor a dump");
    assert_refused(fx,
                   text_file("a.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"),
                   SCN_BAD_INPUT,
                   "line 1: a Git LFS pointer, not the file itself; fetch it with git lfs pull");
    assert_refused(fx, text_file("a.tscn", "\n<<<<<<< ours\n[gd_scene]\n"), SCN_BAD_INPUT,
                   "line 2: a merge-conflict marker (<<<<<<<); finish the merge first");
    assert_refused(fx, text_file("a.txt", "Dear diary"), SCN_BAD_INPUT,
                   "line 1: not a scene that can be imported (glTF, GLB, a Godot .tscn, a Unity "
                   "text scene, a dump or a save); it starts with: Dear diary");
    assert_status(scn_file_import(fx->txn, scratch_path("absent.gltf"), NULL, NULL), SCN_NO_FILE);
}

FIXTURE_TEST(tells_the_format_of_a_file_that_may_be_faulty) {
    static const struct {
        const char *text;
        scn_format format;
    } files[] = {
        {"// note\n{'asset':{}}", SCN_FORMAT_GLTF},       {"[{'scenedb':'dump'}]", SCN_FORMAT_DUMP},
        {"<<<<<<< HEAD\n[gd_scene]\n", SCN_FORMAT_GODOT}, {"%YAML 1.1\n", SCN_FORMAT_UNITY},
        {"{'id':1}\n{'id':2}\n", SCN_FORMAT_AUTO},        {"", SCN_FORMAT_AUTO},
    };
    scn_format format;
    for (size_t at = 0; at < COUNT_OF(files); at++) {
        scn_status status =
            scn_file_format(fx->txn, quoted_file("unknown", files[at].text), &format);
        assert_status(status, files[at].format ? SCN_OK : SCN_BAD_INPUT);
        assert_int_equal(format, files[at].format);
    }
    OK(scn_file_format(fx->txn, scn_db_path(fx->db), &format));
    assert_int_equal(format, SCN_FORMAT_SAVE);
    assert_status(scn_file_format(fx->txn, scratch_path("absent"), &format), SCN_NO_FILE);
    assert_status(scn_file_format(fx->txn, "any", NULL), SCN_MISUSE);
}

FIXTURE_TEST(imports_under_a_parent_with_a_tag) {
    scn_import_options options = {sizeof options, scene_entity(fx->txn, SCN_SCENE, "Top"), "new"};
    OK(scn_file_import(fx->txn, TWO_NODES, &options, NULL));
    assert_int_equal(import_file(fx, TWO_NODES).warnings, 1);
    assert_string_equal(outline(fx), "Top(A#new(B#new)),A(B)");
    assert_string_equal(key_text(fx, "/Top/A/B"), "gltf:1");
    assert_string_equal(key_text(fx, "/A/B"), "");
    assert_contains(sdb_buffer_text(&fx->warnings), "2 entities get no key");
    options.parent = 99;
    assert_status(scn_file_import(fx->txn, TWO_NODES, &options, NULL), SCN_NOT_FOUND);
    options = (scn_import_options){sizeof options, .tag = ""};
    assert_status(scn_file_import(fx->txn, TWO_NODES, &options, NULL), SCN_INVALID);
}

typedef struct countdown {
    int left;
    uint64_t done, total;
} countdown;

static bool count_down(void *context, uint64_t done, uint64_t total) {
    countdown *self = context;
    if (done < self->done || done > total) abort();
    *self = (countdown){self->left - 1, done, total};
    return self->left >= 0;
}

FIXTURE_TEST(can_be_cancelled_at_every_report) {
    countdown progress;
    scn_txn_set_progress(fx->txn, &(scn_progress){count_down, &progress});
    for (int allowed = 0;; allowed++) {
        progress = (countdown){allowed};
        scn_status status = scn_file_import(fx->txn, TWO_NODES, NULL, NULL);
        if (status == SCN_OK) break;
        assert_status(status, SCN_CANCELLED);
        assert_string_equal(outline(fx), "");
    }
    assert_int_equal(progress.done, progress.total);
    assert_string_equal(outline(fx), "A(B)");
    scn_txn_set_progress(fx->txn, NULL);
}

FIXTURE_TEST(reads_utf16_across_pieces_in_any_locale) {
    /* The padding puts the halves of the name's pair into different pieces of the input. */
    static const char head[] =
        "{\"asset\":{},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"scale\":[0.5,0.5,0.5],\"name\":";
    static uint16_t text[40000] = {0xFEFF};
    size_t size = 1;
    for (const char *c = head; *c; c++) text[size++] = (uint8_t)*c;
    while (size < 32767) text[size++] = ' ';
    const uint16_t tail[] = {'"', 0xD83D, 0xDE00, '"', '}', ']', '}'};
    memcpy(text + size, tail, sizeof tail);
    write_file(scratch_path("WIDE \xC3\xA9.GLTF"), text, 2 * size + sizeof tail);
    (void)setlocale(LC_ALL, "de_DE.UTF-8");
    import_file(fx, scratch_path("WIDE \xC3\xA9.GLTF"));
    (void)setlocale(LC_ALL, "C");
    assert_string_equal(field_text(fx, "/\xF0\x9F\x98\x80", "Transform", "scale"), "0.5");
}

/* The escapes cross the end of the first piece that is read, at each of their bytes. */
FIXTURE_TEST(reads_half_a_surrogate_pair_as_the_replacement_character) {
    enum { PIECE = 64 << 10 };
    static const char start[] = "{'asset':{'version':'2.0'},'nodes':[{'name':";
    static const char name[] = "'\\ud83d\\ude00\\ud800\\u0041\\udc00\\\\ud800\\ud800'}]}";
    for (size_t inside = 0; inside < sizeof name; inside++) {
        sdb_buffer text = {0};
        sdb_buffer_printf(&text, "%s%*s%s", start, (int)(PIECE - strlen(start) - inside), "", name);
        import_file(fx, quoted_file("halves.gltf", sdb_buffer_text(&text)));
        sdb_buffer_free(&text);
        scn_id entity;
        OK(scn_entity_find(fx->txn, "/\U0001F600\uFFFDA\uFFFD\\ud800\uFFFD", &entity));
        OK(scn_entity_destroy(fx->txn, entity));
    }
}

FIXTURE_TEST(imports_nan_and_infinity_with_a_warning) {
    assert_int_equal(import_file(fx, CASE("nan.gltf")).warnings, 1);
    assert_string_equal(outline(fx), "Rock");
    assert_warned(fx, "nan.gltf: line 1: NaN and Infinity are not JSON numbers");
}

FIXTURE_TEST(leaves_out_a_transform_that_is_not_finite) {
    import_file(fx, GLTF("0,1",
                         "{'name':'NaN \\' Infinity','translation':[1,2,3],'scale':[-Infinity,1,1],"
                         "'extras':{'far':Infinity,'x':-NaN,'y':-1}},{'name':'B','matrix':[NaN],'"
                         "translation':[null,1,1]}",
                         ""));
    assert_string_equal(outline(fx), "NaN \" Infinity,B");
    assert_world(fx, "/NaN \" Infinity", 1, 2, 3);
    assert_world(fx, "/B", 0, 0, 0);
    assert_string_equal(field_text(fx, "/NaN \" Infinity", "GltfExtras", "properties"),
                        "['far=null', 'x=null', 'y=-1']");
    assert_warned(fx, "line 2: NaN and Infinity");
    assert_warned(fx, "holds NaN, Infinity or null is left out (3 in the file)");
    assert_refused(fx, GLTF("0", "{'extras':[NaN,NaN]},\n{},]", ""), SCN_BAD_INPUT,
                   "line 3: not valid JSON: a trailing comma before ']'");
}

/* The words cross the end of the first piece that is read, at each of their bytes. */
FIXTURE_TEST(reads_infinity_across_pieces) {
    enum { PIECE = 64 << 10 };
    static const char start[] = "{'asset':{},'nodes':[{'name':'A','extras':[";
    static const char rest[] = "-Infinity,'\\'NaN',NaN]}]}";
    for (size_t inside = 0; inside < sizeof rest; inside++) {
        sdb_buffer text = {0};
        sdb_buffer_printf(&text, "%s%*s%s", start, (int)(PIECE - strlen(start) - inside), "", rest);
        import_file(fx, quoted_file("far.gltf", sdb_buffer_text(&text)));
        sdb_buffer_free(&text);
        assert_string_equal(field_text(fx, "/A", "GltfExtras", "json"),
                            "'[null,\\'\\\\\\'NaN\\',null]'");
        OK(scn_entity_destroy(fx->txn, entity_at(fx, "/A")));
    }
}

FIXTURE_TEST(says_what_becomes_of_hidden_and_instanced_nodes) {
    import_file(fx, GLTF("0,1,2",
                         "{'name':'A','extensions':{'KHR_node_visibility':{'visible':false}}},"
                         "{'name':'B','extensions':{'KHR_node_visibility':{'visible':true}}},"
                         "{'name':'C','extensions':{'EXT_mesh_gpu_instancing':{'attributes':{}}}}",
                         ""));
    assert_string_equal(outline(fx), "A,B,C");
    assert_warned(fx, "KHR_node_visibility hides is imported as an enabled entity (1 in the file)");
    assert_warned(fx,
                  "EXT_mesh_gpu_instancing is one entity, without its instances (1 in the file)");
}

FIXTURE_TEST(shows_what_stands_at_a_fault_in_json) {
    static const struct {
        const char *text, *message;
    } faults[] = {
        {"{'nodes':[{},\n\n  ]}", "line 1: not valid JSON: a trailing comma before ']'"},
        {"{'asset':{},\r\r'a':1,\r}", "line 3: not valid JSON: a trailing comma before '}'"},
        {"// By Ann\n{}", "line 1: not valid JSON: comments are not allowed: // By Ann"},
        {"\n/* a\n{ */{}", "line 2: not valid JSON: comments are not allowed: /* a"},
        {"# Level 2\n{}", "line 1: not valid JSON: comments are not allowed: # Level 2"},
        {"{'a':1 // one\n}", "line 1: not valid JSON: comments are not allowed: // one"},
        {"{'id':1}\n{'id':2}\n",
         "line 1: this is JSON Lines, but a dump's first line starts with {'scenedb':'dump'"},
        {"{'a':\nnan}", "line 2: not valid JSON: invalid string in json text, at: nan}"},
        {"{\u201Ca\u201D:1}",
         "line 1: not valid JSON: invalid char in json text, at: \u201Ca\u201D:1}"},
        {"{'scenedb':'dump','version':-Infinity}",
         "line 1: not valid JSON: -Infinity is not a JSON number"},
        {"[\n  {\n    'scenedb': 'dump'\n  }\n]",
         "line 1: this dump is one JSON array, but a dump has an object on each line, with no '[' "
         "before them and no commas between; jq -c '.[]' converts it"},
    };
    for (size_t at = 0; at < COUNT_OF(faults); at++)
        assert_refused(fx, quoted_file("bad.json", faults[at].text), SCN_BAD_INPUT,
                       faults[at].message);
}

FIXTURE_TEST(diff_names_a_pointer_and_a_conflict_as_import_does) {
    scn_diff *diff = NULL;
    const char *path = text_file("a.unity", "version https://git-lfs.github.com/spec/v1\r\n");
    assert_status(scn_diff_open(fx->txn, path, NULL, &diff), SCN_BAD_INPUT);
    assert_contains(scn_txn_error(fx->txn)->message, "a.unity: line 1: a Git LFS pointer");
    path = text_file("a.jsonl", "<<<<<<< HEAD\n{}\n");
    assert_status(scn_diff_open(fx->txn, path, NULL, &diff), SCN_BAD_INPUT);
    assert_contains(scn_txn_error(fx->txn)->message, "a.jsonl: line 1: a merge-conflict marker");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imports_the_default_scene_in_order),
        cmocka_unit_test(keeps_the_numbers_of_a_transform),
        cmocka_unit_test(keeps_references_and_extras),
        cmocka_unit_test(repairs_cycles_and_second_parents),
        cmocka_unit_test(takes_all_nodes_of_a_file_without_scenes),
        cmocka_unit_test(reads_a_glb_whatever_its_name),
        cmocka_unit_test(names_the_place_and_cause_of_a_fault),
        cmocka_unit_test(names_the_column_in_a_long_line),
        cmocka_unit_test(says_what_a_foreign_file_is),
        cmocka_unit_test(tells_the_format_of_a_file_that_may_be_faulty),
        cmocka_unit_test(imports_under_a_parent_with_a_tag),
        cmocka_unit_test(can_be_cancelled_at_every_report),
        cmocka_unit_test(reads_utf16_across_pieces_in_any_locale),
        cmocka_unit_test(reads_half_a_surrogate_pair_as_the_replacement_character),
        cmocka_unit_test(imports_nan_and_infinity_with_a_warning),
        cmocka_unit_test(leaves_out_a_transform_that_is_not_finite),
        cmocka_unit_test(reads_infinity_across_pieces),
        cmocka_unit_test(says_what_becomes_of_hidden_and_instanced_nodes),
        cmocka_unit_test(shows_what_stands_at_a_fault_in_json),
        cmocka_unit_test(diff_names_a_pointer_and_a_conflict_as_import_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
