/* A save from a newer build: one whose user version is above the program's migrations. */
#include "tests/model/stage.h"

static int warnings;
static char last_warning[sizeof(scn_error)];
static const scn_migration steps[2] = {{NULL, NULL}};

static void note_warning(void *context, const char *message) {
    (void)context;
    warnings++;
    snprintf(last_warning, sizeof last_warning, "%s", message);
}

static scn_db_options build_with(size_t migration_count, bool refuse_newer) {
    warnings = 0;
    return (scn_db_options){sizeof(scn_db_options), .warn = note_warning, .migrations = steps,
                            .migration_count = migration_count, .refuse_newer = refuse_newer};
}

static const char *save_of_version_2(void) {
    const char *path = fresh_path(".scndb");
    make(SCN_SCENE, "New");
    assert_ok(scn_user_version_set(txn, 2));
    commit();
    assert_ok(scn_db_save(db, path, NULL, NULL, NULL));
    return path;
}

static scn_status try_open(const char *path, scn_db_options options) {
    scn_db *opened;
    scn_status status = scn_db_open(path, &options, &opened, NULL);
    scn_db_close(opened);
    assert_status(
        scn_db_open_from(&(scn_source){sizeof(scn_source), path}, &options, &opened, NULL), status);
    scn_db_close(opened);
    return status;
}

TEST(opening_warns_or_refuses) {
    const char *path = save_of_version_2();
    for (size_t count = 0; count < 2; count++) {
        assert_ok(try_open(path, build_with(count, false)));
        assert_int_equal(warnings, 2);
        assert_status(try_open(path, build_with(count, true)), SCN_NEWER_FORMAT);
        assert_int_equal(warnings, 0);
    }
    assert_contains(last_warning, "newer build: its user version is 2, and this build's is 1");
    assert_ok(try_open(path, build_with(2, true)));
    assert_int_equal(warnings, 0);
    scn_db_options reader = {sizeof reader, .read_only = true, .refuse_newer = true};
    assert_status(try_open(path, reader), SCN_NEWER_FORMAT);
}

TEST(a_tool_without_migrations_is_not_warned) {
    scn_db_options tool = build_with(0, false);
    tool.migrations = NULL;
    assert_ok(try_open(save_of_version_2(), tool));
    assert_int_equal(warnings, 0);
}

TEST(restoring_warns_or_refuses) {
    const char *path = save_of_version_2();
    scn_db_options options = build_with(1, true);
    scn_error error;
    scn_db_close(db);
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &db, NULL));
    assert_status(scn_db_restore(db, path, NULL, NULL, &error), SCN_NEWER_FORMAT);
    assert_contains(error.message, strrchr(path, '/'));
    begin();
    assert_refused(scn_txn_restore(txn, path), SCN_NEWER_FORMAT, "newer build");
    assert_int_equal(entity_count(), 0);
    commit();

    options = build_with(1, false);
    scn_db_close(db);
    assert_ok(scn_db_create(fresh_path(".scndb"), &options, &db, NULL));
    assert_ok(scn_db_restore(db, path, NULL, NULL, NULL));
    assert_int_equal(warnings, 1);
    begin();
    assert_string_equal(outline(SCN_SCENE), "New");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        STAGED(opening_warns_or_refuses),
        STAGED(a_tool_without_migrations_is_not_warned),
        STAGED(restoring_warns_or_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
