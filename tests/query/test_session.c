/* Scripts, and the transactions that a session keeps. */
#include "tests/query/statements.h"

static const char *first_statement(const char *text) {
    static char found[100];
    scn_statement_span span;
    if (!scn_statement_split(text, &span)) return "(none)";
    snprintf(found, sizeof found, "%.*s%s", (int)span.length, text + span.start,
             span.finished ? "" : "...");
    return found;
}

static void statements_end_where_nothing_is_open(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"\xEF\xBB\xBF -- note\r\n;; find /a -- why\r\nfind /b", "find /a"},
        {"find /a--b;x", "find /a--b"},
        {"find [1 +\n 2] -- (\nx", "find [1 +\n 2]"},
        {"find /\"a;\\\"\"; x", "find /\"a;\\\"\""},
        {"find #a union\n\n #b\nx", "find #a union\n\n #b"},
        {"set #a A.b = 1,\n", "set #a A.b = 1,..."},
        {"component A {", "component A {..."},
        {"find ['a", "find ['a..."},
        {"find /Level/*\nx", "find /Level/*"},
        {"move /a to /\nx", "move /a to /"},
        {"help union\nx", "help union"},
        {"import Bob's.glb\nx", "import Bob's.glb"},
        {"sql select '\\', [a;b] /* ; */ from t--;\nx", "sql select '\\', [a;b] /* ; */ from t"},
        {"sql select (\n", "sql select (..."},
        {" -- only a comment", "(none)"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++)
        assert_string_equal(first_statement(cases[at][0]), cases[at][1]);
    assert_true(scn_statement_is_finished("find /a; count /b\n"));
    assert_false(scn_statement_is_finished("find /a; count [\n"));
}

static void preparing_says_how_much_it_took(void **state) {
    (void)state;
    scn_query *query;
    size_t consumed;
    scn_error error;
    assert_ok(scn_query_prepare_selector(" a union #b depth 3", &query, &consumed, NULL));
    assert_int_equal(consumed, 11);
    assert_int_equal(scn_query_get_kind(query), SCN_QUERY_SELECTOR);
    scn_query_destroy(query);
    assert_ok(scn_query_prepare("meta a = 1; meta", &query, &consumed, NULL));
    assert_int_equal(consumed, 11);
    assert_true(scn_query_writes(query));
    scn_query_destroy(query);
    assert_status(scn_query_prepare(" ; -- nothing", &query, &consumed, NULL), SCN_DONE);
    assert_status(scn_query_prepare("meta; meta", &query, NULL, &error), SCN_SYNTAX);
    assert_int_equal(error.offset, 6);
}

static void transactions_and_savepoints(void **state) {
    (void)state;
    run("begin; create /a; savepoint s; create /b; savepoint t; create /c; rollback to s");
    assert_non_null(scn_session_txn(session));
    assert_failure("rollback to t", "NOT_FOUND <t> no open savepoint has this name");
    assert_contains(failure_of("begin"), "already open");
    assert_contains(failure_of("sql select 1"), "commit or roll back first");
    run("create /d; rollback to s; create /e; release s; commit; begin; create /f; rollback");
    assert_null(scn_session_txn(session));
    assert_names("/*", "a e");
    assert_failure("commit", "INVALID <commit> no transaction is open; begin opens one");
    assert_contains(failure_of("create /g; oops; create /h"), "<oops>");
    assert_names("/*", "a e g");
}

static void rows_read_one_snapshot_and_outlive_the_session(void **state) {
    (void)state;
    scn_rows *rows;
    assert_ok(scn_session_execute(session, "find #enemy select name()", &rows, NULL));
    run("destroy #enemy");
    scn_session_close(session);
    session = NULL;
    assert_string_equal(text_of_rows(rows), "Goblin Ogre Bones");
}

static void sql_goes_to_the_mirror(void **state) {
    (void)state;
    if (strstr(failure_of("sql select 1"), "UNSUPPORTED")) skip();
    scn_query *query = prepare("sql SELECT hp FROM c_Health WHERE hp > $least ORDER BY hp");
    scn_rows *rows;
    assert_ok(scn_query_bind(query, "least", &(scn_value){SCN_KIND_INT, 50}, NULL));
    assert_ok(scn_session_run(session, query, &rows, NULL));
    scn_query_destroy(query);
    assert_string_equal(text_of_rows(rows), "80 200");
    assert_contains(failure_of("meta; sql SELECT nope FROM entities"), "<nope>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        empty_test(statements_end_where_nothing_is_open),
        empty_test(preparing_says_how_much_it_took),
        empty_test(transactions_and_savepoints),
        level_test(rows_read_one_snapshot_and_outlive_the_session),
        level_test(sql_goes_to_the_mirror),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
