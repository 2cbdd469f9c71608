/* Limits, and work that must stay linear: progress counts the steps. */
#include "tests/query/statements.h"

#include "storage/support/buffer.h"

#include <pthread.h>

enum { SIZE = 6000, STEPS_AN_ENTITY = 150 };

static sdb_buffer script;

static const char *repeated(const char *start, const char *opening, size_t count,
                            const char *middle, const char *closing, const char *end) {
    script.size = 0;
    sdb_buffer_append_text(&script, start);
    for (size_t at = 0; at < count; at++) sdb_buffer_append_text(&script, opening);
    sdb_buffer_append_text(&script, middle);
    for (size_t at = 0; at < count; at++) sdb_buffer_append_text(&script, closing);
    sdb_buffer_append_text(&script, end);
    return sdb_buffer_text(&script);
}

static void nesting_is_refused_past_its_limit(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"(", ")"},      {"not ", ""},     {"- ", ""},        {"abs(", ")"},
        {"len([", "])"}, {"has(.[", "])"}, {"{ a: ", " }.a"}, {"[1][where ", "][0]"}};
    for (size_t at = 0; at < COUNT_OF(pairs); at++) {
        assert_rows(repeated("count #loot[", pairs[at][0], 120, "id()", pairs[at][1], "]"), "1");
        assert_contains(
            failure_of(repeated("count [", pairs[at][0], 10000, "1", pairs[at][1], "]")),
            "the nesting is deeper than the limit of 256");
    }
    assert_contains(failure_of(repeated("count [[]", "[*]", 10000, "]", "", "")), "LIMIT");
    assert_contains(failure_of(repeated("set . A.b", "[*]", 10000, " = 1", "", "")), "LIMIT");
    assert_contains(failure_of(repeated("struct A { a: ", "map<i8, ", 10000, "i8", ">", " }")),
                    "LIMIT");
    assert_rows(repeated("count ", "(", SCN_MAX_NESTING, "#loot", ")", ""), "1");
    assert_contains(failure_of(repeated("count ", "(", SCN_MAX_NESTING + 1, "#loot", ")", "")),
                    "LIMIT");
}

static void a_statement_is_refused_past_its_size(void **state) {
    (void)state;
    char *text = calloc(SCN_MAX_STATEMENT + 2, 1);
    assert_non_null(text);
    if (text) memset(text, '.', SCN_MAX_STATEMENT + 1);
    assert_failure(text, "LIMIT <> the statement is longer than the limit of 16 MiB");
    free(text);
}

static void *run_long_chains(void *unused) {
    enum { LINKS = 10000 };
    assert_rows(repeated("count [", "#loot and ", LINKS, "#loot", "", "]"), "1");
    assert_rows(repeated("count [", "Health.hp = 1 or ", LINKS, "#loot", "", "]"), "1");
    assert_rows(repeated("count ", "@1 union /Player except @2 union ", LINKS, "#loot", "", ""),
                "3");
    assert_rows(repeated("find #loot select ", "1 + ", LINKS, "0", "", ""), "10000");
    assert_rows(repeated("find #loot select len(", "'a' + ", LINKS, "''", "", ")"), "10000");
    assert_rows(repeated("find #loot select ", "id()->", LINKS, "name()", "", ""), "Key");
    assert_rows(repeated("create ", "/d", LINKS, "; count ", "/d", ""), "1");
    return unused;
}

static void flat_chains_need_little_stack(void **state) {
    (void)state;
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    assert_int_equal(pthread_create(&thread, &small, run_long_chains, NULL), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
}

static bool is_within(void *most, uint64_t done, uint64_t total) {
    (void)total;
    return done < *(const uint64_t *)most;
}

static void allow_steps(uint64_t steps) {
    static uint64_t most;
    most = steps;
    scn_session_set_progress(session, &(scn_progress){is_within, &most});
}

static void a_deep_chain_costs_what_it_holds(void **state) {
    (void)state;
    create_many("Deep", "a", SIZE, true);
    run("add //a Transform { position: [1, 0, 0] }; add //a[not has(./*)] #last");
    allow_steps(SIZE * STEPS_AN_ENTITY);
    assert_rows("count //a//a//a", "5998");
    assert_rows("count [has(.//*[#last])]", "6000");
    assert_rows("count [has(.//b union ../b)]", "0");
    assert_rows("find //* select max(count(.//a//a)), max(count(.//* except ./*))", "5999|5999");
    assert_rows("find //* select sum(depth()), max(world().x), max(distance(#last))",
                "18003000|6000.0|6000.0");
    assert_rows("count [has(.//*[has(.//*[#last])])]", "5999");
    assert_rows("find //a select .//*[#last] limit 1", "@6001");
}

static void a_wide_parent_costs_what_it_holds(void **state) {
    (void)state;
    create_many("Wide", "a", SIZE, false);
    allow_steps(SIZE * STEPS_AN_ENTITY);
    assert_rows("find /Wide/* select sum(index()), min(count(../*)), max(has(../b*))",
                "17997000|6000|false");
    assert_rows("count /Wide/*[count(/Wide/*) > 1 and id() in ../* and distance(/Wide/*) = 0]",
                "6000");
    assert_rows("count /Wide/*/../*/../*", "6000");
    allow_steps(SIZE * STEPS_AN_ENTITY * 2);
    assert_rows("count //*[count(../* except .) = 5999 and has(//a except .)]", "6000");
}

static void a_pattern_of_many_stars_does_not_backtrack(void **state) {
    (void)state;
    run(repeated("create /", "a", 4000, "", "", ""));
    assert_rows(repeated("count /", "*a", 200, "*b", "", ""), "0");
    sdb_buffer_free(&script);
}

static void a_limit_stops_early_and_progress_cancels(void **state) {
    (void)state;
    create_many("Wide", "a", 100000, false);
    allow_steps(50000);
    assert_rows("find [len(name()) = 1] select id() limit 2", "2 3");
    assert_contains(failure_of("count [len(name()) = 1]"), "CANCELLED");
    assert_contains(failure_of("static //*"), "CANCELLED");
    assert_rows("count [static()]", "0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        level_test(nesting_is_refused_past_its_limit),
        empty_test(a_statement_is_refused_past_its_size),
        level_test(flat_chains_need_little_stack),
        empty_test(a_deep_chain_costs_what_it_holds),
        empty_test(a_wide_parent_costs_what_it_holds),
        empty_test(a_pattern_of_many_stars_does_not_backtrack),
        empty_test(a_limit_stops_early_and_progress_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
