/* Blocks, shortlists and indexes change no result. Each random query runs twice: as written, and
 * with its expressions inside coalesce(), which only the evaluator of single entities knows.
 *
 * SCENEDB_SEED picks the seed, and SCENEDB_ROUNDS how many times the scene changes. */
#include "tests/query/statements.h"

#include "storage/support/buffer.h"

#include <inttypes.h>

enum { ENTITIES = 5000, QUERIES_A_ROUND = 60 };

static uint64_t state;
static sdb_buffer text;

#define SAY(...) sdb_buffer_printf(&text, __VA_ARGS__)
#define ONE_OF(array) ((array)[pick(COUNT_OF(array))])

static size_t pick(size_t bound) { return (size_t)random_below(&state, bound); }

static const char *const NUMBERS[] = {"A.i",    "A.f",    "B.tiny",    "B.word",
                                      "B.wide", "B.huge", "B.real",    "B.flag",
                                      "B.to",   "B.at.y", "C.list[0]", "C.maybe"};
static const char *const TEXTS[] = {"name()", "C.text", "B.mood", "B.code"};
static const char *const LISTS[] = {"C.list", "C.words"};
static const char *const CONSTANTS[] = {"0",
                                        "1",
                                        "-1",
                                        "7",
                                        "40",
                                        "-40",
                                        "0.1",
                                        "2.5",
                                        "-0.0",
                                        "300",
                                        "1e30",
                                        "9007199254740993",
                                        "4611686018427387904"};
static const char *const WORDS[] = {"calm",          "angry",         "w7", "w71", "",
                                    "a long word 7", "a long word 71"};
static const char *const PATTERNS[] = {"w7*", "w7",  "*7", "w?", "a long word 7*",
                                       "*",   "a*1", "c*m"};
static const char *const COMPARISONS[] = {"<", "=", "=", "<=", ">", "!=", ">="};

/* ---- The scene ---- */

static void run_written(void) {
    run(sdb_buffer_text(&text));
    text.size = 0;
}

static void build_scene(void) {
    run("enum Mood { calm, angry = -4, sad = 70000 }; component A { i: i32, f: f32 }\n"
        "component B { tiny: i8, word: u16, wide: i64, huge: u64, real: f64, flag: bool,\n"
        "              to: entity, at: vec3, mood: Mood, code: char[8] }\n"
        "component C { text: string, list: i32[], words: string[], maybe: i16? }");
    create_many("Top", "x", ENTITIES, false);
    run("begin; add [id() % 3 > 0] A; add [id() % 5 < 2] B; add [id() % 7 < 3] C\n"
        "add [id() % 11 = 0] #t; move [id() % 13 = 5] to @4000; move [id() % 97 = 3] to ~\n"
        "set //x Transform.position = [id() * 7 % 31, id() % 3, id() * 13 % 29]; commit");
}

/* Few enough to leave patches, unless it is the first time. */
static void change_values(size_t one_in) {
    static const char *const changes[][2] = {
        {"A", "A.i = $ % 401 - 200, A.f = ($ % 53 - 20) / 10.0"},
        {"B", "B.tiny = $ % 255 - 127, B.word = $ % 65536, B.wide = ($ % 99 - 9) * 1000003"},
        {"B", "B.huge = $ % 500, B.real = ($ % 801 - 400) / 8.0, B.flag = $ % 90 = 0"},
        {"B", "B.at = [1, $ % 77, 2], B.mood = ['calm', 'angry', 'sad'][$ % 3]"},
        {"B", "B.to = [null, @7, @40, parent()][$ % 4], B.code = 'w' + text($ % 90)"},
        {"C", "C.text = ['w', 'a long word '][$ % 2] + text($ % 99), C.maybe = $ % 300"},
        {"C", "C.list = [$ % 200, $ % 301, 7 * ($ % 2) + 1000], C.words = ['w' + text($ % 150)]"}};
    static const char *const oddities[] = {"[A] A.f = nan",
                                           "[A] A.f = -0.0",
                                           "[A] A.f = inf",
                                           "[B] B.real = -inf",
                                           "[B] B.real = nan",
                                           "[B] B.wide = 9007199254740993",
                                           "[B] B.wide = 9007199254740992",
                                           "[B] B.huge = 18446744073709551615",
                                           "[C] C.text = ''",
                                           "[C] C.maybe = null, C.list = []"};
    run("begin");
    for (size_t at = 0; at < COUNT_OF(changes); at++) {
        SAY("set ~~//*[%s and id() %% %zu = %zu] ", changes[at][0], one_in, pick(one_in));
        for (const char *next = changes[at][1]; *next; next++) {
            if (*next == '$') SAY("(id() * %zu / 7)", 1000 + pick(9000));
            if (*next != '$') SAY("%c", *next);
        }
        run_written();
    }
    for (int count = 0; count < 3; count++)
        SAY("set [id() %% 4000 / 4 = %zu]%s;", 1 + pick(20), ONE_OF(oddities));
    SAY("rename [id() > 1 and id() %% %zu = 0] to ['w', 'a long word '][id() %% 2] + text(id() %% "
        "99);",
        one_in + 1);
    SAY("set [C and id() / 8 = %zu] C.text = 'w7%0300d'; commit", pick(500), 7);
    run_written();
}

static void change_indexes(void) {
    for (int count = 0; count < 8; count++) {
        const char *indexed = pick(2) ? ONE_OF(NUMBERS) : pick(3) ? ONE_OF(TEXTS) : ONE_OF(LISTS);
        SAY("index %s;", indexed);
        if (!pick(3)) SAY("drop index %s", indexed);
        run_written();
    }
}

/* ---- Queries. What stands between braces is the expression to wrap. ---- */

static void say_number(int depth) {
    static const char *const calls[] = {"-", "abs", "floor", "sqrt", "ln", "round"};
    size_t kind = pick(depth ? 8 : 4);
    if (kind < 4)
        SAY("%s", pick(12) ? ONE_OF(NUMBERS) : pick(2) ? "id()" : "distance([9, 1, 4.5])");
    if (kind < 4) return;
    SAY("%s(", kind == 4 ? ONE_OF(calls) : "");
    say_number(depth - 1);
    if (kind > 4) SAY(" %c ", "+-*/%"[pick(5)]);
    if (kind == 5) say_number(depth - 1);
    if (kind > 5) SAY("%s", ONE_OF(CONSTANTS));
    SAY(")");
}

static void say_value(void) {
    if (pick(4)) {
        say_number((int)pick(2));
    } else {
        SAY("%s", ONE_OF(TEXTS));
    }
}

static void say_test(void) {
    const char *word = ONE_OF(WORDS), *string = TEXTS[pick(2) ? pick(2) : 3];
    const char *field = ONE_OF(NUMBERS), *comparison = ONE_OF(COMPARISONS);
    size_t kind = pick(12), low = pick(60);
    SAY("%s{", pick(5) ? "" : "not ");
    if (kind < 4) say_number((int)pick(3));
    if (kind < 2) SAY(" %s %s", comparison, ONE_OF(CONSTANTS));
    if (kind == 2) SAY(" %s ", comparison), say_number(1);
    if (kind == 3) SAY(" in [%zu, 7, %s]", low, pick(6) ? ONE_OF(CONSTANTS) : "null");
    if (kind == 4) SAY("%s >= %zu and %zu > %s", field, low, low + pick(9), field);
    if (kind == 5) SAY("'%s' %s %s", word, comparison, string);
    if (kind == 6) SAY("%s like '%s'", ONE_OF(TEXTS), ONE_OF(PATTERNS));
    if (kind == 7) SAY("%s in ['w3', '%s']", string, word);
    if (kind == 8) SAY(pick(2) ? "B.mood in ['sad', 'calm']" : "B.mood < 'calm'");
    if (kind == 9) SAY(pick(2) ? "%zu in C.list" : "'w%zu' in C.words", low);
    if (kind == 10) SAY(pick(2) ? "B.to in (@4000 union @%zu)" : "B.to = @%zu", 1 + low);
    if (kind == 11) SAY("%s = %zu", field, low);
    SAY("}");
}

static void say_selector(void) {
    static const char *const starts[] = {"//*", "~~//*", "//*[A]", "//*[B]", "#t", "@4000/*"};
    SAY("%s", ONE_OF(starts));
    if (!pick(3)) return;
    SAY("[");
    say_test();
    if (!pick(3)) SAY(pick(2) ? " and " : " or "), say_test();
    SAY("]");
}

/* Gives the limit of an `order by`, which the plain form leaves out; or 0. */
static size_t say_query(void) {
    static const char *const aggregates[] = {"sum", "avg", "min", "max", "count"};
    size_t kind = pick(6);
    SAY("find ");
    say_selector();
    if (kind < 2) SAY(" select count(), sum(id() * id())");
    if (kind == 2 || kind == 3) {
        const char *aggregate = ONE_OF(aggregates);
        SAY(" select id(), count(), %s({", aggregate);
        if (*aggregate == 'm') say_value();
        if (*aggregate != 'm') say_number(1);
        SAY("})");
    }
    if (kind == 3) SAY(" group by {"), say_value(), SAY(pick(3) ? "}" : "}, {B.flag}");
    if (kind < 4) return 0;
    SAY(" select id() order by {");
    if (pick(6)) {
        say_value();
    } else {
        SAY("distance([%zu, 1, 4.5])", pick(40));
    }
    SAY("}%s%s", pick(2) ? " desc" : "", pick(4) ? "" : ", {A.f}");
    return 1 + pick(pick(4) ? 12 : 200);
}

/* ---- Comparing ---- */

static void spell(const char *start, bool is_plain, size_t limit, sdb_buffer *out) {
    out->size = 0;
    sdb_buffer_append_text(out, start);
    for (const char *next = sdb_buffer_text(&text); *next; next++) {
        if (*next == '{') sdb_buffer_append_text(out, is_plain ? "coalesce(" : "(");
        if (*next == '}') sdb_buffer_append_text(out, is_plain ? ", null)" : ")");
        if (*next != '{' && *next != '}') sdb_buffer_append_byte(out, (uint8_t)*next);
    }
    if (limit && !is_plain) sdb_buffer_printf(out, " limit %zu", limit);
}

/* False if an integer overflows. */
static bool rows_of(sdb_buffer *query, size_t most, sdb_buffer *out) {
    scn_rows *rows = NULL;
    scn_error error;
    const scn_value *row;
    scn_status status = scn_session_execute(session, sdb_buffer_text(query), &rows, &error);
    out->size = 0;
    while (status == SCN_OK && most-- && (status = scn_rows_next(rows, &row, &error)) == SCN_OK) {
        for (size_t at = 0; at < scn_rows_column_count(rows); at++) {
            char cell[400];
            scn_value_format(&row[at], cell, sizeof cell);
            sdb_buffer_printf(out, "%d:%s ", row[at].kind, cell);
        }
    }
    scn_rows_close(rows);
    if (status != SCN_OK && status != SCN_DONE && status != SCN_OUT_OF_RANGE)
        fail_msg("%s: %s", sdb_buffer_text(query), error.message);
    return status != SCN_OUT_OF_RANGE;
}

static void results_do_not_depend_on_the_way(void **unused) {
    (void)unused;
    sdb_buffer query = {0}, plain = {0}, fast = {0};
    uint64_t compared = 0, listed = 0, ordered = 0, rounds = setting("SCENEDB_ROUNDS", 8);
    state = setting("SCENEDB_SEED", 1);
    build_scene();
    for (uint64_t round = 0; round < rounds; round++) {
        change_values(round ? 40 : 1);
        if (round) change_indexes();
        for (int count = 0; count < QUERIES_A_ROUND; count++, text.size = 0) {
            size_t limit = say_query();
            spell("", true, limit, &query);
            /* Which rows are tested at all depends on the plan, and so does an overflow. */
            if (!rows_of(&query, limit ? limit : SIZE_MAX, &plain)) continue;
            spell("", false, limit, &query);
            if (!rows_of(&query, SIZE_MAX, &fast)) continue;
            if (strcmp(sdb_buffer_text(&fast), sdb_buffer_text(&plain)) != 0)
                fail_msg("%s gives %.300s, not %.300s", sdb_buffer_text(&query),
                         sdb_buffer_text(&fast), sdb_buffer_text(&plain));
            spell("explain ", false, limit, &query);
            const char *plan = run(sdb_buffer_text(&query));
            listed += strstr(plan, "from index") != NULL;
            ordered += strstr(plan, "in order of") != NULL;
            compared++;
        }
    }
    print_message("%" PRIu64 " queries, %" PRIu64 " from an index, %" PRIu64 " ordered by one\n",
                  compared, listed, ordered);
    assert_true(compared > rounds * QUERIES_A_ROUND * 3 / 4 && listed > rounds &&
                ordered > rounds / 2);
    sdb_buffer_free(&query);
    sdb_buffer_free(&plain);
    sdb_buffer_free(&fast);
    sdb_buffer_free(&text);
}

static void an_overflow_in_a_block_is_an_error(void **unused) {
    (void)unused;
    run("component N { n: i64 }; create /a N { n: 4611686018427387904 }; instantiate /a times 9");
    assert_non_null(strstr(failure_of("count [N.n * 2 > 0]"), "integer overflow"));
    assert_non_null(strstr(failure_of("count [N.n / 4 * 9 > 0]"), "integer overflow"));
    assert_non_null(strstr(failure_of("find [N] select sum(N.n)"), "integer overflow"));
    assert_rows("count [N.n + (N.n - 1) > 0]", "10");
}

int main(void) {
    const struct CMUnitTest tests[] = {empty_test(results_do_not_depend_on_the_way),
                                       empty_test(an_overflow_in_a_block_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
