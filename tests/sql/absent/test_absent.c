/* A build without SCENEDB_SQL says so. */
#include "tests/support/test.h"

#include "scenedb/query.h"
#include "scenedb/sql.h"

static void sql_is_unsupported(void **state) {
    (void)state;
    scn_db *db;
    scn_mirror *mirror;
    scn_session *session;
    scn_error error;
    assert_ok(scn_db_create(fresh_path(".scndb"), NULL, &db, NULL));
    assert_status(scn_mirror_open(db, NULL, &mirror, &error), SCN_UNSUPPORTED);
    assert_contains(error.message, "SCENEDB_SQL");
    assert_null(mirror);
    assert_ok(scn_session_open(db, NULL, &session, NULL));
    assert_status(scn_session_execute(session, "sql SELECT 1", NULL, NULL), SCN_UNSUPPORTED);
    scn_session_close(session);
    scn_db_close(db);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sql_is_unsupported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
