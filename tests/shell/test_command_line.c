#include "tests/shell/program.h"
#include "tests/support/folder.h"

#include <signal.h>
#include <unistd.h>

static void bad_usage_is_status_2(void **state) {
    (void)state;
    const struct {
        const char *const *words;
        const char *message;
    } cases[] = {{WORDS(NULL), "name the FILE"},
                 {WORDS("--readonyl", DB), "did you mean --readonly?"},
                 {WORDS("--mode", "xml", DB), "no mode \"xml\""},
                 {WORDS(DB, "--mode"), "--mode needs a value"},
                 {WORDS("--timeout", "-1", DB), "number of seconds"},
                 {WORDS("--timeout=nan", DB), "number of seconds"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        result done = run_with_bytes("", 0, cases[i].words);
        assert_int_equal(done.status, 2);
        assert_string_equal(done.out, "");
        assert_contains(done.err, cases[i].message);
        assert_contains(done.err, "usage: scenedb");
    }
    assert_int_equal(count_files("."), 0);
}

static void help_and_version_go_to_standard_output(void **state) {
    (void)state;
    assert_contains(output_of(run("--help")), "--timeout SECONDS");
    assert_string_equal(output_of(run("--version")), "scenedb " SCN_VERSION "\n");
}

static void results_and_counts_go_to_their_streams(void **state) {
    (void)state;
    result done = run("--mode=jsonl", DB, "create /A/B; create /C", "-- a comment", "count //*");
    assert_string_equal(output_of(done), "{\"count\":3}\n");
    assert_contains(done.err, "1 entity created\n");
}

static void the_first_failure_stops_and_earlier_commands_stay(void **state) {
    (void)state;
    result done = run(DB, "create /A", "find [Helth]", "create /B");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "\n  find [Helth]\n        ^^^^^\n");
    assert_string_equal(jsonl("find //* select name() as n"), "{\"n\":\"A\"}\n");
}

static void reading_a_missing_file_creates_nothing(void **state) {
    (void)state;
    static const char *const readers[] = {"find //*", "tree",  "check",
                                          "meta",     "watch", "save copy.scndb"};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        result done = run(DB, readers[i]);
        assert_int_equal(done.status, 3);
        assert_contains(done.err, DB);
    }
    assert_int_equal(run("--readonly", DB, "create /A").status, 3);
    assert_contains(people("help"), "import");
    assert_int_equal(count_files("."), 0);
}

static void a_first_write_that_fails_leaves_no_file(void **state) {
    (void)state;
    assert_int_equal(run(DB, "create /A Nothing").status, 1);
    assert_int_equal(run(DB, "create /A {").status, 1);
    assert_int_equal(run(DB, "import absent.glb").status, 1);
    assert_int_equal(run(DB, "restore absent.scndb").status, 1);
    assert_int_equal(run(DB, "begin", "create /A", "nonsense").status, 1);
    assert_contains(run(DB, "begin", "create /A").err, "rolled back");
    people("begin", "create /A", "rollback");
    assert_int_equal(count_files("."), 0);

    people("begin", "commit");
    assert_string_equal(jsonl("count //*"), "{\"count\":0}\n");
}

static void processes_that_race_to_create_the_file_all_succeed(void **state) {
    (void)state;
    process racers[6];
    for (size_t i = 0; i < COUNT_OF(racers); i++)
        racers[i] = start_piped(WORDS("--timeout", "100", DB, "create /A"));
    for (size_t i = COUNT_OF(racers); i-- > 0;) assert_int_equal(finish(&racers[i]).status, 0);
    assert_string_equal(jsonl("count /A"), "{\"count\":6}\n");
}

static void a_foreign_file_is_left_alone(void **state) {
    (void)state;
    static const char *const contents[] = {"", "my notes\n"};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        write_text(DB, contents[i]);
        assert_int_equal(run(DB, "create /A").status, 3);
        assert_string_equal(contents_of(DB), contents[i]);
        assert_int_equal(count_files("."), 1);
    }
}

static void damage_is_status_3(void **state) {
    (void)state;
    people("create /Unmistakable", "save copy.scndb");
    size_t size;
    char *bytes = read_file("copy.scndb", &size), *name = memmem(bytes, size, "Unmistakable", 12);
    assert_non_null(name);
    name[3] ^= 1;
    write_file("copy.scndb", bytes, size);
    free(bytes);
    assert_int_equal(run("copy.scndb", "count //*").status, 3);
    result checked = run("--trust", "copy.scndb", "check");
    assert_int_equal(checked.status, 3);
    assert_contains(checked.err, "checksum");
    /* The database itself is sound; it is the command that fails. */
    assert_int_equal(run(DB, "restore copy.scndb").status, 1);
}

static void readonly_refuses_changes_wherever_it_stands(void **state) {
    (void)state;
    build_level();
    assert_int_equal(run("--readonly", DB, "destroy #enemy").status, 1);
    assert_int_equal(run(DB, "--readonly", "destroy #enemy").status, 1);
    assert_string_equal(jsonl("--readonly", "count #enemy"), "{\"count\":2}\n");
}

static void a_writer_waits_for_its_timeout(void **state) {
    (void)state;
    build_level();
    process holder = start_piped(WORDS(DB));
    type(&holder, "begin\ncreate /Held\n");
    await(&holder, "created");
    assert_int_equal(run("--timeout", "0", DB, "create /A").status, 1);
    assert_int_equal(run("--timeout", "0.05", DB, "create /A").status, 1);
    assert_string_equal(jsonl("count /Held"), "{\"count\":0}\n");

    process waiter = start_piped(WORDS("--timeout", "100", DB, "create /Held/Later"));
    type(&holder, "commit\n");
    assert_int_equal(finish(&waiter).status, 0);
    assert_int_equal(finish(&holder).status, 0);
    assert_string_equal(jsonl("count /Held"), "{\"count\":1}\n");
}

static void build_crowd(void) { people("create ~/Unit", "instantiate ~/Unit under / times 20000"); }

static void a_closed_pipe_ends_quietly(void **state) {
    (void)state;
    build_crowd();
    result done = run_line("{ scenedb " DB " 'find //*'; echo $? >&2; } | head -n 1");
    assert_string_equal(done.err, "0\n");
    done = run_line("{ scenedb " DB " 'find //*' 'destroy //*'; echo $? >&2; } | head -n 1");
    assert_string_equal(done.err, "141\n");
    assert_string_equal(jsonl("count //*"), "{\"count\":20000}\n");
}

static void a_failed_write_is_an_error(void **state) {
    (void)state;
    build_level();
    result done = run_line("scenedb " DB " tree >&-");
    assert_int_equal(done.status, 1);
    assert_contains(done.err, "cannot write the results");
    assert_string_equal(people("check"), "ok\n");
}

static void no_snapshot_waits_behind_a_pager(void **state) {
    (void)state;
    build_crowd();
    process paged = start_piped(WORDS("--mode", "csv", DB, "find //*"));
    await(&paged, "id,locator\n");
    for (int round = 0; growth_from_commits() > SMALL_GROWTH; round++) {
        assert_true(round < 50);
        usleep(100000);
    }
    assert_int_equal(count_of(finish(&paged).out, "\n"), 20000);
}

static void ctrl_c_stops_a_script_and_rolls_back(void **state) {
    (void)state;
    process script = start_piped(WORDS(DB));
    type(&script, "begin\ncreate /A\n");
    await(&script, "created");
    kill(script.id, SIGINT);
    await(&script, "cancelled");
    assert_int_equal(finish(&script).status, 1);
    assert_int_equal(count_files("."), 0);
}

static void a_wrong_file_or_a_split_command_is_shown_the_way(void **state) {
    (void)state;
    assert_int_equal(run(".", "ls").status, 3);
    write_text("Level.GLTF", "{}");
    assert_int_equal(run("Level.GLTF", "tree").status, 3);
    write_text("Level.JSONL", "{\"scenedb\":\"dump\"}");
    result done = run("Level.JSONL", "tree");
    assert_int_equal(done.status, 3);
    assert_contains(done.err, "scenedb NEW.scndb 'import FILE'");
    build_level();
    assert_contains(run(DB, "find", "//Troll").err, "each COMMAND is one argument");
    assert_lacks(run(DB, "find [", "count //*").err, "each COMMAND");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(bad_usage_is_status_2),
        shell_test(help_and_version_go_to_standard_output),
        shell_test(results_and_counts_go_to_their_streams),
        shell_test(the_first_failure_stops_and_earlier_commands_stay),
        shell_test(reading_a_missing_file_creates_nothing),
        shell_test(a_first_write_that_fails_leaves_no_file),
        shell_test(processes_that_race_to_create_the_file_all_succeed),
        shell_test(a_foreign_file_is_left_alone),
        shell_test(damage_is_status_3),
        shell_test(readonly_refuses_changes_wherever_it_stands),
        shell_test(a_writer_waits_for_its_timeout),
        shell_test(a_closed_pipe_ends_quietly),
        shell_test(a_failed_write_is_an_error),
        shell_test(no_snapshot_waits_behind_a_pager),
        shell_test(ctrl_c_stops_a_script_and_rolls_back),
        shell_test(a_wrong_file_or_a_split_command_is_shown_the_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
