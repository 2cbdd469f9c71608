#include "fixture.h"

#include "tests/support/folder.h"

#include <math.h>

static void make_camp(fixture *fx) {
    import_file(
        fx, quoted_file(
                "camp.jsonl",
                "{'scenedb':'dump','version':1,'last_id':9}\n"
                "{'component':'Aim','fields':[{'name':'at','type':'entity[]'}]}\n"
                "{'id':1,'name':'Camp','components':{'Transform':{'position':[1,2,3],'scale':2}}}\n"
                "{'id':2,'parent':1,'name':'<\\\\N&\\'\\n>','enabled':false,'tags':['enemy'],'"
                "components':{'Aim':{'at':[3,4,9]}}}\n"
                "{'id':3,'parent':1,'components':{'Transform':{'position':[1,0,0],'rotation':[0,0,"
                "0,4]}}}\n"
                "{'id':4,'parent':'~/','name':'Prefab'}\n{'group':[2,1,4]}\n{'end':true}\n"));
}

FIXTURE_TEST(gltf_has_the_scene_with_the_rest_in_extras) {
    assert_string_equal(
        export_text(fx, "empty.gltf", NULL),
        "{'asset':{'version':'2.0','generator':'scenedb'},\n'scene':0,\n'scenes':[{}]}\n");
    make_camp(fx);
    assert_contains(
        export_text(fx, "camp.GLTF", NULL),
        "'scenes':[{'nodes':[0]}],\n'nodes':[\n"
        "{'name':'Camp','children':[1,2],'translation':[1.0,2.0,3.0],'scale':[2.0,2.0,2.0]},\n"
        "{'name':'<\\\\N&\\'\\n>','extras':{'enabled':false,'tags':['enemy'],'components':{'Aim':{'"
        "at':[2,null,null]}}}},\n"
        "{'translation':[1.0,0.0,0.0]}\n]}\n");
}

FIXTURE_TEST(a_part_of_a_gltf_keeps_its_place_in_the_world) {
    make_camp(fx);
    scn_export_options options = {sizeof options, SCN_FORMAT_GLTF, (scn_id[]){3}, 1};
    assert_contains(export_text(fx, "part.txt", &options),
                    "'nodes':[\n{'translation':[3.0,2.0,3.0],'scale':[2.0,2.0,2.0]}\n]}\n");
}

FIXTURE_TEST(imported_extras_go_out_as_they_came) {
    scn_import_options options = {sizeof options, .tag = "new"};
    OK(scn_file_import(fx->txn,
                       quoted_file("in.gltf", "{'asset':{},'scenes':[{'nodes':[0,1]}],'nodes':[{'"
                                              "extras':{'hp':5}},{'extras':{'tags':1}}]}"),
                       &options, NULL));
    const char *text = export_text(fx, "out.gltf", NULL);
    assert_contains(text, "{'extras':{'hp':5,'tags':['new']}}");
    assert_contains(
        text, "{'extras':{'tags':['new'],'components':{'GltfExtras':{'properties':['tags=1'],");
}

FIXTURE_TEST(sheared_and_flat_matrices_keep_every_origin_in_place) {
    uint64_t seed = setting("SCENEDB_SEED", 1);
    for (scn_id id = 1; id <= 300; id++) {
        scn_mat4 local = {.m[15] = 1};
        for (size_t at = 0; at < 15; at++)
            local.m[at] = at % 4 == 3 ? 0 : (float)random_below(&seed, 5) / 2 - 1;
        scene_entity(fx->txn, id % 5 == 1 ? SCN_SCENE : id - 1, "n");
        OK(id % 3 ? scn_entity_set_local_matrix(fx->txn, id, &local)
                  : scn_component_set(fx->txn, scn_layout_post_transform(), &id, 1, &local));
    }
    assert_null(strstr(export_text(fx, "sheared.gltf", NULL), "matrix"));
    fixture *copy = fixture_open();
    import_file(copy, scratch_path("sheared.gltf"));
    assert_same_places(fx, copy);
    fixture_close(copy);
}

FIXTURE_TEST(gltf_warns_of_numbers_that_it_cannot_hold) {
    scn_id id = scene_entity(fx->txn, SCN_SCENE, "A");
    OK(scn_component_set(fx->txn, scn_layout_transform(), &id, 1,
                         &(scn_transform){{NAN, 0, 0}, 2, {NAN, 0, 0, 1}}));
    assert_contains(export_text(fx, "nan.gltf", NULL), "{'name':'A','scale':[2.0,2.0,2.0]}");
    assert_contains(sdb_buffer_text(&fx->warnings), "glTF has no NaN");
}

FIXTURE_TEST(dot_draws_children_groups_and_references) {
    make_camp(fx);
    assert_string_equal(
        export_text(fx, "camp.dot", NULL),
        "digraph scene {\n  rankdir=LR;\n  node [shape=box];\n"
        "  e1 [label='Camp'];\n"
        "  e2 [label='<\\\\N&amp;\\' >\\n#enemy', color=gray, fontcolor=gray];\n"
        "  e1 -> e2;\n"
        "  e2 -> e3 [constraint=false, style=dotted, color=darkorange, label='Aim.at'];\n"
        "  e2 -> e1 [constraint=false, style=dashed, color=blue, label='group'];\n"
        "  e3 [label='@3'];\n"
        "  e1 -> e3;\n}\n");
}

static bool cancel_at_the_end(void *context, uint64_t done, uint64_t total) {
    (void)context;
    return done < total;
}

FIXTURE_TEST(a_failed_export_leaves_its_target_alone) {
    make_camp(fx);
    const char *path = text_file("out/camp.jsonl", "old");
    scn_export_options options = {sizeof options, .roots = (scn_id[]){9}, .root_count = 1};
    assert_status(scn_file_export(fx->txn, path, &options, NULL), SCN_NOT_FOUND);
    options = (scn_export_options){sizeof options, SCN_FORMAT_GODOT};
    assert_status(scn_file_export(fx->txn, path, &options, NULL), SCN_INVALID);
    assert_status(scn_file_export(fx->txn, scratch_path("out/camp.glb"), NULL, NULL), SCN_INVALID);
    options.format = SCN_FORMAT_DUMP;
    assert_status(scn_file_export(fx->txn, scn_db_path(fx->db), &options, NULL), SCN_EXISTS);
    scn_txn_set_progress(fx->txn, &(scn_progress){cancel_at_the_end});
    assert_status(scn_file_export(fx->txn, path, NULL, NULL), SCN_CANCELLED);
    scn_txn_set_progress(fx->txn, NULL);
    assert_int_equal(size_of(path), 3);
    assert_int_equal(count_files(scratch_path("out")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gltf_has_the_scene_with_the_rest_in_extras),
        cmocka_unit_test(a_part_of_a_gltf_keeps_its_place_in_the_world),
        cmocka_unit_test(imported_extras_go_out_as_they_came),
        cmocka_unit_test(sheared_and_flat_matrices_keep_every_origin_in_place),
        cmocka_unit_test(gltf_warns_of_numbers_that_it_cannot_hold),
        cmocka_unit_test(dot_draws_children_groups_and_references),
        cmocka_unit_test(a_failed_export_leaves_its_target_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
