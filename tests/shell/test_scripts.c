#include "tests/shell/program.h"

#include <unistd.h>

static const char SCRIPT[] = "-- a level\n"
                             "\n"
                             ".mode jsonl\n"
                             "component Note {\n"
                             "    text: string -- it's free text\n"
                             "}\n"
                             "create /Café Note { text: \"a; -- 😀\" }; cd /Café\n"
                             "\n"
                             "find . select name() as n,\n"
                             "    Note.text as t";
static const char ANSWER[] = "{\"n\":\"Café\",\"t\":\"a; -- 😀\"}\n";

static void expect_answer(const void *script, size_t size) {
    assert_string_equal(output_of(run_with_bytes(script, size, WORDS(fresh_path(".scndb")))),
                        ANSWER);
}

static void line_ends_and_a_byte_order_mark_make_no_difference(void **state) {
    (void)state;
    static const char *const forms[][2] = {
        {"", "\n"}, {"", "\r\n"}, {"", "\r"}, {"\xef\xbb\xbf", " \t\r\n"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        sdb_buffer script = {0};
        sdb_buffer_append_text(&script, forms[i][0]);
        for (const char *at = SCRIPT; *at; at++)
            sdb_buffer_append(&script, *at == '\n' ? forms[i][1] : at,
                              *at == '\n' ? strlen(forms[i][1]) : 1);
        expect_answer(script.data, script.size);
        sdb_buffer_free(&script);
    }
}

static void utf16_is_read(void **state) {
    (void)state;
    uint16_t script[] = u"\ufeff.mode jsonl\r\ncreate /Café\r\n"
                        u"find /Café select name() as n, \"a; -- 😀\" as t\r\n";
    expect_answer(script, sizeof script - 2);
    for (size_t i = 0; i < COUNT_OF(script); i++)
        script[i] = (uint16_t)(script[i] << 8 | script[i] >> 8);
    expect_answer(script, sizeof script - 2);
}

static void an_error_names_the_line_stops_and_rolls_back(void **state) {
    (void)state;
    result done = run_script("create /Kept\r\nbegin\r\n\r\ncreate /Lost\r\n"
                             "find //* select id(),\r\n  nmae()\r\ncommit\r\ncreate /Never\r\n");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "error: line 6: ");
    assert_contains(done.err, "\n    nmae()\n    ^^^^");
    assert_contains(done.err, "rolled back");
    assert_string_equal(jsonl("find //* select name() as n"), "{\"n\":\"Kept\"}\n");
}

static void a_script_that_is_cut_off_or_binary_is_an_error(void **state) {
    (void)state;
    result done = run_script("create /A\ncreate /B Transform {\n");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "error: line 2: ");
    static const char binary[] = "count //*\ndestroy //*\0[#dead]\n";
    done = run_with_bytes(binary, sizeof binary - 1, WORDS(DB));
    assert_contains(done.err, "line 2: this is not text");
    assert_string_equal(jsonl("count //*"), "{\"count\":1}\n");
}

static void a_statement_may_span_many_reads(void **state) {
    (void)state;
    sdb_buffer script = {0};
    sdb_buffer_append_text(&script, "component Path { stops: i32[] }\ncreate /A Path { stops: [0");
    for (int i = 1; i < 40000; i++) sdb_buffer_printf(&script, ",\n%d", i);
    sdb_buffer_append_text(&script, "] }\n.mode csv\nfind /A select len(Path.stops) as n\noops");
    result done = run_script(sdb_buffer_text(&script));
    sdb_buffer_free(&script);
    assert_string_equal(done.out, "n\n40000\n");
    assert_contains(done.err, "line 40004: ");
}

static void each_answer_comes_before_the_next_line_is_read(void **state) {
    (void)state;
    process driven = start_piped(WORDS("--mode", "jsonl", DB));
    type(&driven, "create /A\ncount //*\ncou");
    await(&driven, "{\"count\":1}\n");
    type(&driven, "nt /B\n.quit\ncreate /Never\n");
    assert_string_equal(output_of(finish(&driven)), "{\"count\":0}\n");
}

static void read_runs_a_file_and_names_it_in_errors(void **state) {
    (void)state;
    write_text("Bob's.scn", "create /A\n.read \"two words.scn\" -- nested\n");
    write_text("two words.scn", "\ncreate /B\nfind [\n");
    result done = run(DB, ".read Bob's.scn; create /Never");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "error: two words.scn, line 3: ");
    assert_int_equal(count_of(done.err, "error: "), 1);
    assert_string_equal(jsonl("count //*"), "{\"count\":2}\n");

    write_text("loop.scn", ".read ~/loop.scn");
    assert_contains(run(DB, ".read loop.scn").err, "more than 16 deep");
    assert_contains(run(DB, ".read absent.scn").err, "cannot read absent.scn");
}

static void once_takes_one_result_and_spares_databases(void **state) {
    (void)state;
    build_level();
    assert_string_equal(jsonl(".once \"caf\\u00e9.csv\"", ".mode csv", "count //*", "count #enemy"),
                        "count\n2\n");
    assert_string_equal(contents_of("café.csv"), "count\n6\n");
    assert_int_equal(run(DB, ".once café.csv", "find [Nothing]").status, 1);
    assert_string_equal(contents_of("café.csv"), "count\n6\n");

    assert_string_equal(people("pwd", ".once /dev/stdout", "check"), "/\nok\n");

    assert_int_equal(symlink(DB, "link"), 0);
    assert_contains(run(DB, ".once link", "tree").err, "not overwritten");
    assert_contains(run(DB, ".once " DB "-lock", "tree").err, "not overwritten");
    assert_string_equal(people("check"), "ok\n");
}

static void the_timer_reports_on_standard_error(void **state) {
    (void)state;
    result done = run(DB, ".timer on", "create /A", ".timer off", "create /B");
    assert_string_equal(output_of(done), "");
    assert_int_equal(count_of(done.err, "time: "), 1);
}

static void mistakes_are_shown_the_way(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"SELECT * FROM entities", "put `sql` before SQL"},
        {"tere /Level", "did you mean \"tree\"?\n  tere /Level\n  ^^^^\n"},
        {"FIND //*", "did you mean \"find\"?"},
        {".mdoe csv", "did you mean \".mode\"?"},
        {".tables", "`schema` lists"},
        {"count\u00a0//*", "holds a no-break space"},
        {"# a note", "a comment starts with --"},
        {"help union", "did you mean \"selectors\"?"},
        {"help tre", "did you mean \"tree\"?"},
        {"tree /Level depth x",
         "expected a whole number\n  tree /Level depth x\n                    ^\n"},
        {"tree [Health.hpp > 1]", "\n  tree [Health.hpp > 1]\n               ^^^\n"},
        {"diff a.glb by name", "expected id|key|path"},
        {"import Rock Pile.glb", "quote a file name that has spaces"},
        {"find /\"一二\"[Nope]", "\n               ^^^^\n"},
        {"save", "expected: save FILE"}};
    build_level();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        result done = run(DB, cases[i][0]);
        assert_int_equal(done.status, 1);
        assert_contains(done.err, cases[i][1]);
    }
    assert_string_equal(people(".help", ".schema", "exit", "oops"), people("help", "schema"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(line_ends_and_a_byte_order_mark_make_no_difference),
        shell_test(utf16_is_read),
        shell_test(an_error_names_the_line_stops_and_rolls_back),
        shell_test(a_script_that_is_cut_off_or_binary_is_an_error),
        shell_test(a_statement_may_span_many_reads),
        shell_test(each_answer_comes_before_the_next_line_is_read),
        shell_test(read_runs_a_file_and_names_it_in_errors),
        shell_test(once_takes_one_result_and_spares_databases),
        shell_test(the_timer_reports_on_standard_error),
        shell_test(mistakes_are_shown_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
