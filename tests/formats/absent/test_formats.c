#include "tests/support/scene.h"

#include "scenedb/formats.h"

static void calls_say_what_is_missing(void **state) {
    (void)state;
    scn_db *db = scene_create();
    scn_txn *txn = scene_write(db);
    scn_diff *diff = NULL;
    assert_status(scn_file_import(txn, "level.gltf", NULL, NULL), SCN_UNSUPPORTED);
    assert_contains(scn_txn_error(txn)->message, "SCENEDB_FORMATS");
    assert_status(scn_file_format(txn, "level.gltf", &(scn_format){0}), SCN_UNSUPPORTED);
    assert_status(scn_file_export(txn, "level.gltf", NULL, NULL), SCN_UNSUPPORTED);
    assert_status(scn_diff_open(txn, "level.gltf", NULL, &diff), SCN_UNSUPPORTED);
    scn_source source = {sizeof source, "level.gltf"};
    assert_status(scn_file_import_from(txn, &source, NULL, NULL), SCN_UNSUPPORTED);
    assert_status(scn_diff_open_from(txn, &source, NULL, &diff), SCN_UNSUPPORTED);
    scn_diff_close(diff);
    scene_commit(txn);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(calls_say_what_is_missing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
