/* Scripts, and the transactions that a session keeps. */
#include "tests/query/statements.h"

#include "scenedb/follow.h"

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

static const char *rows_with(scn_query *query, scn_value value) {
    scn_rows *rows;
    assert_ok(scn_query_bind(query, "v", &value, NULL));
    assert_ok(scn_session_run(session, query, &rows, NULL));
    return text_of_rows(rows);
}

static void a_parameter_takes_every_kind_and_keeps_it_after_a_refusal(void **state) {
    (void)state;
    scn_query *query = prepare("find /Player select $v");
    assert_string_equal(rows_with(query, (scn_value){SCN_KIND_NULL}), "null");
    assert_string_equal(rows_with(query, (scn_value){SCN_KIND_BOOL, 2}), "true");
    assert_string_equal(rows_with(query, (scn_value){SCN_KIND_UINT, -1}), "18446744073709551615");
    assert_string_equal(rows_with(query, (scn_value){SCN_KIND_FLOAT32, .real = 0.1F}), "0.1");
    assert_string_equal(rows_with(query, (scn_value){SCN_KIND_FLOAT, .real = 2.5}), "2.5");

    scn_value endless = {SCN_KIND_LIST, .data = &endless, .size = 1};
    scn_value huge = {SCN_KIND_BYTES, .data = "", .size = SCN_MAX_VALUE_SIZE + 1};
    assert_status(scn_query_bind(query, "v", &endless, NULL), SCN_LIMIT);
    assert_status(scn_query_bind(query, "v", &huge, NULL), SCN_LIMIT);
    assert_status(scn_query_bind(query, "v", &(scn_value){99}, NULL), SCN_MISUSE);
    assert_status(scn_query_bind(query, "v", &(scn_value){SCN_KIND_STRING, .size = 1}, NULL),
                  SCN_MISUSE);
    scn_rows *rows;
    assert_ok(scn_session_run(session, query, &rows, NULL));
    assert_string_equal(text_of_rows(rows), "2.5");

    scn_query_unbind(query);
    assert_status(scn_session_run(session, query, NULL, NULL), SCN_INVALID);
    scn_query_destroy(query);
}

static void assert_next_commit_is_labelled(const char *expected) {
    run("create /A");
    scn_txn *txn = scene_read(db);
    scn_commit commit;
    assert_ok(scn_log_read(txn, scn_txn_revision(txn), &commit));
    assert_string_equal(commit.label, expected);
    scn_txn_abort(txn);
}

static void a_label_is_cut_between_characters(void **state) {
    (void)state;
    char label[301] = "";
    for (size_t at = 0; at < 300; at += 2) memcpy(label + at, "\xC3\xA9", 3);
    scn_session_set_label(session, label);
    label[254] = '\0';
    assert_next_commit_is_labelled(label);
    scn_session_set_label(session, NULL);
    assert_next_commit_is_labelled("");
}

static void a_null_argument_is_refused(void **state) {
    (void)state;
    scn_query *query;
    assert_status(scn_query_prepare(NULL, &query, NULL, NULL), SCN_MISUSE);
    assert_status(scn_query_prepare_selector("/", NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_query_bind(NULL, "v", &(scn_value){0}, NULL), SCN_MISUSE);
    assert_status(scn_session_run(session, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_session_execute(session, NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_rows_next(NULL, NULL, NULL), SCN_MISUSE);
    assert_status(scn_complete(NULL, NULL, NULL, NULL, NULL), SCN_MISUSE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        empty_test(statements_end_where_nothing_is_open),
        empty_test(preparing_says_how_much_it_took),
        empty_test(transactions_and_savepoints),
        level_test(rows_read_one_snapshot_and_outlive_the_session),
        level_test(sql_goes_to_the_mirror),
        level_test(a_parameter_takes_every_kind_and_keeps_it_after_a_refusal),
        empty_test(a_label_is_cut_between_characters),
        empty_test(a_null_argument_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
