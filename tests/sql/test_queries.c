/* Running SQL: parameters, errors, what is refused, snapshots and cancelling. */
#include "tests/sql/mirrored.h"

#include "tests/support/child.h"

#include <unistd.h>

static const char *ask_with(mirrored *scene, const char *sql, const scn_named_value *parameters,
                            size_t count) {
    scn_rows *rows;
    assert_ok(scn_mirror_query(scene->mirror, sql, parameters, count, &rows, NULL));
    return text_of_rows(rows);
}

static void parameters_are_bound_by_name_or_in_order(void **state) {
    mirrored *scene = *state;
    const scn_value items[] = {{SCN_KIND_INT, 4}, {SCN_KIND_ENTITY, 5}, {SCN_KIND_BOOL, 1}};
    const scn_named_value given[] = {{"text", {SCN_KIND_STRING, .data = "'; --xyz", .size = 5}},
                                     {NULL, {SCN_KIND_INT, 1}},
                                     {"list", {SCN_KIND_LIST, .data = items, .size = 3}},
                                     {NULL, {SCN_KIND_FLOAT, .real = 2.5}},
                                     {"4", {SCN_KIND_BYTES}},
                                     {"empty", {SCN_KIND_STRING}}};
    assert_string_equal(ask_with(scene, "SELECT $text, :text = @text, $empty", given, 6),
                        "\"'; --\"|1|\"\"");
    assert_string_equal(ask_with(scene, "SELECT ?, $list, ?", given, 6), "1|\"[4,5,true]\"|2.5");
    assert_string_equal(ask_with(scene, "SELECT ?4", given, 6), "x\"\"");
    assert_string_equal(ask_with(scene, "SELECT sum(value) FROM json_each($list)", given, 6), "10");

    assert_status(try_sql(scene, "SELECT $limit"), SCN_INVALID);
    assert_string_equal(scene->error.message, "the parameter $limit has no value");
    assert_status(try_sql(scene, "SELECT ?"), SCN_INVALID);
}

static void malformed_arguments_are_refused(void **state) {
    mirrored *scene = *state;
    scn_rows *rows;
    scn_named_value bad = {"p", {SCN_KIND_STRING, .size = 3}};
    assert_status(scn_mirror_query(scene->mirror, "SELECT $p", &bad, 1, &rows, NULL), SCN_MISUSE);
    bad.value = (scn_value){SCN_KIND_LIST, .data = &bad.value, .size = 1};
    assert_status(scn_mirror_query(scene->mirror, "SELECT $p", &bad, 1, &rows, NULL), SCN_LIMIT);
    assert_status(scn_mirror_query(scene->mirror, "SELECT 1", NULL, 1, &rows, NULL), SCN_MISUSE);
    assert_status(scn_mirror_query(scene->mirror, NULL, NULL, 0, &rows, NULL), SCN_MISUSE);
    assert_status(scn_mirror_refresh(NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_mirror_copy(scene->mirror, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(try_sql(scene, "SELECT '\xff'"), SCN_SYNTAX);

    char *huge = calloc(SCN_MAX_STATEMENT + 2, 1);
    assert_status(try_sql(scene, memset(huge, ' ', SCN_MAX_STATEMENT + 1)), SCN_LIMIT);
    free(huge);
}

static void errors_name_the_place_and_the_cause(void **state) {
    mirrored *scene = *state;
    assert_status(try_sql(scene, "SELECT id, nmae FROM entities"), SCN_SYNTAX);
    assert_string_equal(scene->error.message, "no such column: nmae");
    assert_int_equal(scene->error.offset, 11);
    assert_int_equal(scene->error.length, 4);
    assert_status(try_sql(scene, "SELECT * FROM Transform"), SCN_SYNTAX);
    assert_string_equal(scene->error.message,
                        "no such table: Transform; did you mean c_Transform?");
    assert_status(try_sql(scene, "SELECT * FROM entites"), SCN_SYNTAX);
    assert_contains(scene->error.message, "did you mean entities?");
    assert_status(try_sql(scene, "SELECT \"nmae\" FROM entities"), SCN_SYNTAX);
    assert_status(try_sql(scene, " -- nothing"), SCN_SYNTAX);
    assert_status(try_sql(scene, "SELECT 1; SELECT 2"), SCN_SYNTAX);
    assert_int_equal(scene->error.offset, 10);
    assert_answer(scene, "SELECT 1; -- done", "1");
    assert_status(try_sql(scene, "SELECT 1 UNION ALL SELECT abs(-9223372036854775807 - 1)"),
                  SCN_INVALID);
    assert_contains(scene->error.message, "overflow");
    assert_false(refresh_rebuilds(scene));
}

static void results_have_names_and_are_well_formed(void **state) {
    mirrored *scene = *state;
    scn_rows *rows;
    assert_ok(scn_mirror_query(scene->mirror, "SELECT id, name AS n FROM entities", NULL, 0, &rows,
                               NULL));
    assert_string_equal(scn_rows_column_name(rows, 1), "n");
    assert_string_equal(text_of_rows(rows), "");
    assert_answer(scene, "SELECT CAST(x'ff' AS TEXT), CAST(x'610062' AS TEXT)",
                  "x\"ff\"|\"a\\u0000b\"");
}

static void sql_can_only_read(void **state) {
    static const char *const refused[] = {
        "DELETE FROM entities",
        "UPDATE entities SET name = 'x'",
        "WITH t AS (SELECT 1) INSERT INTO tags SELECT 1, 'x' FROM t RETURNING *",
        "DROP TABLE tags",
        "CREATE TABLE t(x)",
        "CREATE TEMP TABLE t(x)",
        "CREATE TEMP VIEW v AS SELECT 1",
        "CREATE VIRTUAL TABLE temp.t USING fts4(x)",
        "ALTER TABLE tags ADD x",
        "PRAGMA query_only = 0",
        "PRAGMA writable_schema = 1",
        "PRAGMA journal_mode = DELETE",
        "PRAGMA wal_checkpoint",
        "SELECT * FROM pragma_journal_mode",
        "BEGIN",
        "COMMIT",
        "SAVEPOINT s",
        "VACUUM",
        "ANALYZE",
        "REINDEX",
        "SELECT load_extension('no_such_extension')",
        "SELECT fts3_tokenizer('simple')"};
    mirrored *scene = *state;
    change(scene, "create /A #a");
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        scn_status status = try_sql(scene, refused[i]);
        /* A build of SQLite may lack the functions altogether. */
        if (status == SCN_SYNTAX && strstr(scene->error.message, "no such function")) continue;
        if (status != SCN_READ_ONLY) fail_msg("%s gave %s", refused[i], scn_status_name(status));
    }
    assert_status(try_sql(scene, "UPDATE sqlite_master SET sql = ''"), SCN_SYNTAX);
    assert_status(try_sql(scene, "SELECT 1; DELETE FROM tags"), SCN_SYNTAX);

    const char *other = fresh_path(".sqlite");
    char sql[4200];
    snprintf(sql, sizeof sql, "VACUUM INTO '%s'", other);
    assert_status(try_sql(scene, sql), SCN_READ_ONLY);
    snprintf(sql, sizeof sql, "ATTACH '%s' AS other", other);
    assert_status(try_sql(scene, sql), SCN_READ_ONLY);
    assert_int_equal(access(other, F_OK), -1);
    assert_false(refresh_rebuilds(scene));
    assert_equals_rebuilt(scene);
}

static void rows_stay_at_their_revision(void **state) {
    mirrored *scene = *state;
    scn_rows *before_update, *before_rebuild;
    change(scene, "create /A; create /B; create /C");
    assert_ok(scn_mirror_query(scene->mirror, "SELECT name FROM entities", NULL, 0, &before_update,
                               NULL));
    change(scene, "destroy /C");
    assert_false(refresh_rebuilds(scene));
    assert_ok(scn_mirror_query(scene->mirror, "SELECT name FROM entities", NULL, 0, &before_rebuild,
                               NULL));
    change(scene, "destroy /B");
    assert_int_equal(unlink(mirror_path(scene)), 0);
    assert_answer(scene, "SELECT name FROM entities", "\"A\"");
    mirrored_close(scene);
    assert_string_equal(text_of_rows(before_update), "\"A\"\n\"B\"\n\"C\"");
    assert_string_equal(text_of_rows(before_rebuild), "\"A\"\n\"B\"");
    mirrored_open(scene);
    assert_false(refresh_rebuilds(scene));
}

static void uncommitted_work_is_not_seen(void **state) {
    scn_txn *txn = begin_change(*state);
    scn_id id;
    assert_ok(scn_entity_create(txn, SCN_SCENE, "A", &id));
    assert_answer(*state, "SELECT count() FROM entities", "0");
    scene_commit(txn);
    assert_answer(*state, "SELECT count() FROM entities", "1");
}

static bool count_down(void *reports_left, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return --*(int *)reports_left > 0;
}

static void an_endless_query_streams_and_can_be_cancelled(void **state) {
#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
    mirrored *scene = *state;
    assert_true(refresh_rebuilds(scene));
    int reports_left = 3;
    scn_mirror_set_progress(scene->mirror, &(scn_progress){count_down, &reports_left});
    assert_status(try_sql(scene, ENDLESS "SELECT count() FROM n"), SCN_CANCELLED);
    reports_left = 2;
    assert_status(try_sql(scene, ENDLESS "SELECT i FROM n"), SCN_CANCELLED);
    scn_mirror_set_progress(scene->mirror, NULL);
    assert_false(refresh_rebuilds(scene));
}

typedef struct inherited {
    scn_mirror *mirror;
    scn_rows *rows;
} inherited;

static void use_inherited_handles(peer parent, const void *context) {
    const inherited *handles = context;
    const scn_value *values;
    (void)parent;
    assert_status(scn_mirror_refresh(handles->mirror, NULL, NULL), SCN_MISUSE);
    assert_status(scn_rows_next(handles->rows, &values, NULL), SCN_MISUSE);
    scn_rows_close(handles->rows);
}

static void a_forked_child_cannot_use_the_handles(void **state) {
    mirrored *scene = *state;
    inherited handles = {scene->mirror};
    change(scene, "create /A; create /B");
    assert_ok(
        scn_mirror_query(scene->mirror, "SELECT id FROM entities", NULL, 0, &handles.rows, NULL));
    child_finish(child_start(use_inherited_handles, &handles));
    assert_string_equal(text_of_rows(handles.rows), "1\n2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        mirrored_test(parameters_are_bound_by_name_or_in_order),
        mirrored_test(malformed_arguments_are_refused),
        mirrored_test(errors_name_the_place_and_the_cause),
        mirrored_test(results_have_names_and_are_well_formed),
        mirrored_test(sql_can_only_read),
        mirrored_file_test(rows_stay_at_their_revision),
        mirrored_test(uncommitted_work_is_not_seen),
        mirrored_test(an_endless_query_streams_and_can_be_cancelled),
        mirrored_test(a_forked_child_cannot_use_the_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
