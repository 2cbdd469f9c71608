/* Fails the first allocation of a call, then the second, until none is left to fail. yajl's
 * count too, since they go through the library's allocator. */
#include "fixture.h"

#include "scenedb/types.h"
#include "tests/support/starve.h"

/* A call may get by without the memory, but then its result must be the right one. */
static void sweep(fixture *fx, scn_status (*call)(scn_txn *txn, const char *path), const char *path,
                  const char *result) {
    char *expected = NULL;
    bool has_fired = false;
    uint64_t refusals = 0;
    for (uint64_t nth = 0; nth < 2 || has_fired; nth++) {
        /* Reopening forgets the ids that the last try used up. */
        assert_ok(scn_txn_abort(fx->txn));
        fx->db = scene_reopen(fx->db);
        fx->txn = scene_write(fx->db);
        starve_arm(nth);
        scn_status status = call(fx->txn, path);
        has_fired = starve_disarm();
        assert_status(status, has_fired && status != SCN_OK ? SCN_NO_MEMORY : SCN_OK);
        if (status != SCN_OK) {
            refusals++;
            continue;
        }
        if (!result) export_text(fx, "result.jsonl", NULL);
        char *text = read_file(result ? result : scratch_path("result.jsonl"), NULL);
        if (expected) assert_string_equal(text, expected);
        free(expected);
        expected = text;
    }
    assert_true(refusals > 0);
    free(expected);
}

static scn_status import(scn_txn *txn, const char *path) {
    return scn_file_import(txn, path, NULL, NULL);
}

static scn_status import_with_prefix(scn_txn *txn, const char *path) {
    scn_import_options options = {sizeof options, .key_prefix = "p/"};
    SDB_TRY(scn_entity_create(txn, SCN_SCENE, "Zone", &options.parent));
    return scn_file_import(txn, path, &options, NULL);
}

static scn_status export(scn_txn *txn, const char *path) {
    return scn_file_export(txn, path, NULL, NULL);
}

static scn_status diff_by_key(scn_txn *txn, const char *path) {
    scn_diff *diff = NULL;
    const scn_difference *difference = NULL;
    size_t count = 0;
    scn_status status = scn_diff_open(
        txn, path, &(scn_diff_options){sizeof(scn_diff_options), SCN_DIFF_BY_KEY}, &diff);
    while (status == SCN_OK && (status = scn_diff_next(diff, &difference)) == SCN_OK) count++;
    scn_diff_close(diff);
    return status != SCN_DONE ? status : count == 2 ? SCN_OK : SCN_INVALID;
}

FIXTURE_TEST(imports) {
    quoted_file("orc.tscn",
                "[gd_scene]\n[node name='Orc' type='Node3D' groups=['enemy']]\nhp = [5]\n"
                "[node name='A' type='Node' parent='.']\n[node name='B' type='Node' parent='.' "
                "index='0']\n");
    sweep(fx, import,
          quoted_file("camp.tscn", "[gd_scene]\n[ext_resource path='orc.tscn' id=1]\n"
                                   "[node name='Camp' instance=ExtResource(1)]\nposition = "
                                   "Vector3(1, 2, 3)\n[node name='A' parent='.']\n"),
          NULL);
    sweep(fx, import, SEED("gltf/level.gltf"), NULL);
    sweep(fx, import, CASE("nan.gltf"), NULL);
    sweep(fx, import, CASE("array-a.tscn"), NULL);
    sweep(fx, import, CASE("moved-child.unity"), NULL);
    sweep(fx, import, SEED("unity/level.unity"), NULL);
    sweep(fx, import, SEED("dump/everything.jsonl"), NULL);
    sweep(fx, import, SEED("dump/nested.jsonl"), NULL);
}

static scn_status import_and_update(scn_txn *txn, const char *path) {
    scn_import_options options = {sizeof options, .flags = SCN_IMPORT_FULL};
    SDB_TRY(scn_file_import(txn, path, &options, NULL));
    /* Under the same path, it is another revision of the file. */
    options.flags = SCN_IMPORT_UPDATE;
    options.path_in_project = "levels/cave.tscn";
    return scn_file_import(txn, SOURCE_DIR "/examples/cave/props/torch.tscn", &options, NULL);
}

static scn_status import_twice(scn_txn *txn, const char *path) {
    SDB_TRY(import(txn, path));
    scn_import_options options = {sizeof options, .flags = SCN_IMPORT_UPDATE};
    return scn_file_import(txn, path, &options, NULL);
}

FIXTURE_TEST(projects) {
    quoted_file("game/m.gltf", "{'asset':{},'scenes':[{'nodes':[0,1]}],'meshes':[{}],'nodes':"
                               "[{},{'mesh':0,'skin':0}],'skins':[{'joints':[0]}]}");
    quoted_file("game/a.tscn", "[gd_scene]\n[ext_resource path='m.gltf' id=1]\n"
                               "[node name='A' instance=ExtResource(1)]\n");
    sweep(fx, import_twice, scratch_path("game"), NULL);
    sweep(fx, import, SOURCE_DIR "/examples/harbor", NULL);
    sweep(fx, import, SOURCE_DIR "/examples/harbor/Assets/Pier.unity", NULL);
    sweep(fx, import_and_update, SOURCE_DIR "/examples/cave/levels/cave.tscn", NULL);
}

FIXTURE_TEST(saves) {
    fixture *level = fixture_open();
    import_file(level, SEED("dump/everything.jsonl"));
    import_file(level, SEED("dump/nested_level.jsonl"));
    sweep(fx, import_with_prefix, save_as(level, (scn_target){.packed = WITH_PACKED}), NULL);
    fixture_close(level);
}

FIXTURE_TEST(nested_diffs) {
    import_file(fx, SEED("dump/nested.jsonl"));
    const char *before = save_as(fx, (scn_target){.packed = WITH_PACKED});
    const scn_value smith = {SCN_KIND_ENTITY, 1}, one = {SCN_KIND_INT, 1};
    const scn_value count[] = {one, {SCN_KIND_STRING, .data = "count", .size = 5}};
    OK(scn_field_set_at(fx->txn, 1, "Bag", "items", count, 2, &one));
    OK(scn_field_remove_at(fx->txn, 2, "Mind", "threat", &smith, 1));
    save_as(fx, (scn_target){0});
    sweep(fx, diff_by_key, before, NULL);
    sweep(fx, export, scratch_path("nested.jsonl"), scratch_path("nested.jsonl"));
}

FIXTURE_TEST(exports_and_diffs) {
    static const char *const names[] = {"out.jsonl", "out.gltf", "out.dot"};
    import_file(fx, SEED("dump/everything.jsonl"));
    import_file(fx, SEED("gltf/level.gltf"));
    export_text(fx, "before.jsonl", NULL);
    OK(scn_entity_set_name(fx->txn, 5, "Keep"));
    scene_entity(fx->txn, SCN_SCENE, "New");
    scene_commit(fx->txn);
    fx->txn = scene_write(fx->db);
    for (size_t at = 0; at < COUNT_OF(names); at++)
        sweep(fx, export, scratch_path(names[at]), scratch_path(names[at]));
    sweep(fx, diff_by_key, scratch_path("before.jsonl"), NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(imports), cmocka_unit_test(projects),
                                       cmocka_unit_test(saves), cmocka_unit_test(nested_diffs),
                                       cmocka_unit_test(exports_and_diffs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
