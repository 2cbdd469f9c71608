#include "tests/shell/program.h"

#define ENEMIES "find #enemy select name() as name, Health.hp as hp, key() as key"

static const char *in_mode(const char *mode, const char *statement) {
    return output_of(run("--mode", mode, DB, statement));
}

static void each_mode_has_its_form(void **state) {
    (void)state;
    build_level();
    assert_string_equal(people(ENEMIES), "┌────────┬─────┬──────┐\n"
                                         "│ name   │  hp │  key │\n"
                                         "├────────┼─────┼──────┤\n"
                                         "│ Goblin │   8 │ null │\n"
                                         "│ Troll  │ 100 │ null │\n"
                                         "└────────┴─────┴──────┘\n");
    assert_string_equal(in_mode("line", ENEMIES), "name = Goblin\n  hp = 8\n key = null\n\n"
                                                  "name = Troll\n  hp = 100\n key = null\n");
    assert_string_equal(in_mode("csv", ENEMIES), "name,hp,key\nGoblin,8,\nTroll,100,\n");
    assert_string_equal(in_mode("json", ENEMIES),
                        "[\n{\"name\":\"Goblin\",\"hp\":8,\"key\":null},\n"
                        "{\"name\":\"Troll\",\"hp\":100,\"key\":null}\n]\n");
    assert_string_equal(jsonl("find #loot"), "{\"id\":5,\"locator\":\"/Level/Vault/Chest\"}\n");
    assert_string_equal(jsonl("find #none", ".mode json", "find #none", ".mode csv", "find #none"),
                        "[]\nid,locator\n");
}

static void json_loses_nothing_and_is_always_valid(void **state) {
    (void)state;
    people("component V { i: i64[], u: u64, f: f32, d: f64[], b: bytes, e: entity }",
           "create /A #x #y V { i: [9007199254740992, 9007199254740993, -9007199254740993], "
           "u: 18446744073709551615, f: 0.1, d: [0.1, 1e300, nan, inf, -inf], b: x\"00ff\" }",
           "set /A V.e = @1");
    assert_string_equal(
        jsonl("find /A select V.i as i, V.u as u, V.f as f, V.d as d, V.b as b, V.e as e, "
              "tags() as t, enabled() as t"),
        "{\"i\":[9007199254740992,\"9007199254740993\",\"-9007199254740993\"],"
        "\"u\":\"18446744073709551615\",\"f\":0.1,"
        "\"d\":[0.1,1e+300,\"NaN\",\"Infinity\",\"-Infinity\"],\"b\":\"00ff\",\"e\":1,"
        "\"t\":[\"x\",\"y\"],\"t_2\":true}\n");
    assert_string_equal(in_mode("csv", "find /A select V.u as u, V.e as e, tags() as t, -1 as n"),
                        "u,e,t,n\n18446744073709551615,1,\"[\"\"x\"\",\"\"y\"\"]\",-1\n");
}

static void json_is_closed_when_a_row_fails(void **state) {
    (void)state;
    build_level();
    result done =
        run("--mode", "json", DB, "find #enemy select Health.hp * 100000000000000000 as n");
    assert_int_equal(done.status, 1);
    assert_int_equal(count_of(done.out, "["), count_of(done.out, "]"));
}

static void csv_is_quoted_and_formulas_are_neutralised(void **state) {
    (void)state;
    people("create /\"=1+2\"; create /\"@SUM(A1)\"; create /\" -x\"; create /\"a,\\\"b\\\"\\nc\"");
    assert_string_equal(in_mode("csv", "find /* select name() as n, \"\" as e"),
                        "n,e\n'=1+2,\"\"\n'@SUM(A1),\"\"\n' -x,\"\"\n\"a,\"\"b\"\"\nc\",\"\"\n");
    assert_string_equal(people(".mode csv raw", "find /* select name() as n limit 2"),
                        "n\n=1+2\n@SUM(A1)\n");
}

#define HOSTILE "\"a\\u001b[2J\\u009b\\u0007\\u202e\\u007f\""

static void assert_harmless(const char *text) {
    static const char *const raw[] = {"\033", "\xc2\x9b", "\a", "\x80\xae", "\x7f"};
    for (size_t i = 0; i < COUNT_OF(raw); i++) assert_lacks(text, raw[i]);
    assert_contains(text, "\\u001b[2J");
}

static void control_characters_never_reach_the_terminal(void **state) {
    (void)state;
    static const char *const listings[] = {"find //* select name(), tags(), Note.text",
                                           "ls",
                                           "tree",
                                           "show /*",
                                           "tags",
                                           "schema",
                                           "map /*",
                                           "meta",
                                           "log"};
    people("component Note { text: string = " HOSTILE " }", "create /" HOSTILE " #" HOSTILE " Note",
           "meta m = " HOSTILE);
    setenv("NO_COLOR", "1", 1);
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        process shown =
            start_on_terminal(200, WORDS(DB, listings[i], ".mode line", listings[i], ".mode csv",
                                         listings[i], ".mode json", listings[i]));
        assert_harmless(output_of(finish(&shown)));
    }
    assert_harmless(run(DB, "find \033[2J").err);
    assert_harmless(run("\033[2J", "tree").err);
}

static const char *on_terminal(unsigned short columns, const char *first, const char *second) {
    process shown = start_on_terminal(columns, WORDS(DB, first, second));
    return output_of(finish(&shown));
}

static void a_box_fits_the_terminal(void **state) {
    (void)state;
    people("create /Level/SomeVeryLongFolderName/一二三四五六七八九十一二三四五六七八九十");
    setenv("NO_COLOR", "1", 1);
    assert_string_equal(on_terminal(40, "find /*/*/* select name() as n, locator() as l", NULL),
                        "┌──────────────────┬──────────────────┐\n"
                        "│ n                │ l                │\n"
                        "├──────────────────┼──────────────────┤\n"
                        "│ 一二三四五六七…  │ /Leve…六七八九十 │\n"
                        "└──────────────────┴──────────────────┘\n"
                        "`.mode line` shows values whole\n");
    assert_contains(on_terminal(20, "find /*/* select name() as a, name() as b, name() as c", NULL),
                    "a = SomeVeryLongFolderName\nb = ");
}

static void only_a_terminal_gets_a_capped_result(void **state) {
    (void)state;
    people("create ~/Unit", "instantiate ~/Unit under / times 2500");
    const char *capped = on_terminal(80, "find /* limit 200", NULL);
    assert_int_equal(count_of(capped, "/Unit"), 40);
    assert_contains(capped, "40 of 200 rows");
    assert_int_equal(count_of(on_terminal(80, ".maxrows all", "find /*"), "/Unit"), 2500);
    assert_int_equal(count_of(on_terminal(80, ".mode csv", "find /*"), "/Unit"), 2500);
    assert_int_equal(count_of(people("find /*"), "/Unit"), 2500);
}

static void colour_is_for_terminals_that_want_it(void **state) {
    (void)state;
    build_level();
    assert_contains(on_terminal(80, "tree", NULL), "\033[33m#enemy\033[0m");
    assert_lacks(on_terminal(80, ".mode json", "tree"), "\033");
    assert_lacks(people("tree"), "\033");
    setenv("NO_COLOR", "1", 1);
    assert_lacks(on_terminal(80, "tree", "show #enemy"), "\033");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(each_mode_has_its_form),
        shell_test(json_loses_nothing_and_is_always_valid),
        shell_test(json_is_closed_when_a_row_fails),
        shell_test(csv_is_quoted_and_formulas_are_neutralised),
        shell_test(control_characters_never_reach_the_terminal),
        shell_test(a_box_fits_the_terminal),
        shell_test(only_a_terminal_gets_a_capped_result),
        shell_test(colour_is_for_terminals_that_want_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
