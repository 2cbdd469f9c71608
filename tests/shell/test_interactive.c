#include "tests/shell/program.h"

#include <sys/stat.h>
#include <unistd.h>

#define PROMPT "\nscene:/> "
#define CTRL_C "\003"
#define CTRL_D "\004"
#define CTRL_R "\022"
#define UP "\033[A"

static process start_shell(void) {
    setenv("NO_COLOR", "1", 1);
    process shell = start_on_terminal(100, WORDS("--mode", "jsonl", DB));
    await(&shell, PROMPT);
    return shell;
}

/* Returns what was printed up to the prompt that follows. */
static const char *enter(process *shell, const char *keys, const char *prompt) {
    type(shell, keys);
    type(shell, "\r");
    return await(shell, prompt);
}

static const char *leave(process *shell) {
    type(shell, CTRL_D);
    return output_of(finish(shell));
}

static void the_prompt_shows_the_place_and_the_transaction(void **state) {
    (void)state;
    build_level();
    process shell = start_shell();
    enter(&shell, "cd /Level/Hall", "\nscene:/Level/Hall> ");
    enter(&shell, "begin", "\nscene:/Level/Hall (txn)> ");
    enter(&shell, "destroy Goblin", "(txn)> ");
    assert_contains(enter(&shell, "oops", "(txn)> "), "error: ");
    assert_contains(leave(&shell), "rolled back");
    assert_string_equal(jsonl("count //Goblin"), "{\"count\":1}\n");
}

static void a_session_in_memory_says_so_and_keeps_no_history(void **state) {
    (void)state;
    const char *prompt = "\n(memory):/> ";
    setenv("NO_COLOR", "1", 1);
    process shell = start_on_terminal(100, WORDS("--memory"));
    assert_contains(await(&shell, prompt), "gone when you leave");
    enter(&shell, "create /Twin", prompt);
    enter(&shell, UP, prompt);
    assert_contains(enter(&shell, "count /Tw\t", prompt), " 2 ");
    leave(&shell);
    assert_false(file_exists(".local"));
}

static void statements_span_lines_and_take_any_letters(void **state) {
    (void)state;
    process shell = start_shell();
    enter(&shell, "create /Größe一x\177 Transform {", "...> ");
    enter(&shell, "\tscale: 2", "...> ");
    assert_contains(enter(&shell, "}", PROMPT), "1 entity created");
    assert_contains(enter(&shell, UP, PROMPT), "1 entity created");
    assert_lacks(leave(&shell), "rolled back");
    assert_string_equal(jsonl("count /Größe一[Transform.scale = 2]"), "{\"count\":2}\n");
}

static void a_missing_file_stays_missing_until_a_write_succeeds(void **state) {
    (void)state;
    process shell = start_shell();
    assert_contains(enter(&shell, "tree", PROMPT), "error: ");
    assert_contains(enter(&shell, "create /A Nothing", PROMPT), "error: ");
    assert_false(file_exists(DB));
    enter(&shell, "create /A", PROMPT);
    type(&shell, ".quit\r");
    assert_int_equal(finish(&shell).status, 0);
    assert_true(file_exists(DB));
}

static void history_is_kept_and_searched(void **state) {
    (void)state;
    build_level();
    process first = start_shell(), second = start_shell();
    enter(&first, "count #enemy -- été", PROMPT);
    enter(&second, "count //*", PROMPT);
    leave(&second);
    leave(&first);
    struct stat about;
    assert_int_equal(stat(".local/state/scenedb/history", &about), 0);
    assert_int_equal(about.st_mode & 0777, 0600);

    process later = start_shell();
    assert_contains(enter(&later, UP, PROMPT), "{\"count\":6}");
    type(&later, CTRL_R "enem\r");
    assert_contains(await(&later, "{\"count\":2}"), "été");
    await(&later, PROMPT);
    leave(&later);
}

static void ctrl_c_clears_the_line_and_the_statement(void **state) {
    (void)state;
    build_level();
    process shell = start_shell();
    enter(&shell, "destroy [", "...> ");
    type(&shell, "#enemy]");
    await(&shell, "#enemy]");
    type(&shell, CTRL_C);
    await(&shell, PROMPT);
    assert_contains(enter(&shell, "count #enemy", PROMPT), "{\"count\":2}");
    leave(&shell);
}

static void ctrl_c_cancels_long_work_which_shows_progress(void **state) {
    (void)state;
    people("create ~/Unit", "instantiate ~/Unit under / times 1000");
    process shell = start_shell();
    enter(&shell, "begin; create /Kept", "(txn)> ");
    enter(&shell, "instantiate //* under / times 50000", "Ctrl-C cancels");
    type(&shell, CTRL_C);
    assert_contains(await(&shell, "(txn)> "), "error: cancelled");
    assert_contains(enter(&shell, "count //*", "(txn)> "), "{\"count\":1001}");
    enter(&shell, "rollback; watch", "Ctrl-C stops");
    type(&shell, CTRL_C);
    assert_lacks(await(&shell, "scene:/> "), "error");
    leave(&shell);
}

static void ctrl_c_ends_the_wait_for_another_writer(void **state) {
    (void)state;
    build_level();
    process other = start_piped(WORDS(DB));
    type(&other, "begin\ncreate /Held\n");
    await(&other, "created");
    setenv("NO_COLOR", "1", 1);
    process shell = start_on_terminal(100, WORDS("--timeout", "1000", DB));
    await(&shell, PROMPT);
    const char *const writes[] = {"create /Late", "import " SOURCE_DIR "/examples/keep.gltf"};
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        enter(&shell, writes[i], "Ctrl-C cancels");
        type(&shell, CTRL_C);
        assert_contains(await(&shell, PROMPT), "error: cancelled");
    }
    leave(&shell);
    finish(&other);
}

/* The line is run as a comment, and then read back from the history. */
static void expect_completion(process *shell, const char *keys, const char *completed) {
    char line[200];
    snprintf(line, sizeof line, "%s$\001-- ", keys);
    enter(shell, line, PROMPT);
    size_t size = (size_t)snprintf(line, sizeof line, "--\\040");
    for (; *completed; completed++)
        size += (size_t)snprintf(line + size, sizeof line - size,
                                 *completed == ' ' ? "\\040" : "%c", *completed);
    snprintf(line + size, sizeof line - size, "$\n");
    assert_contains(contents_of(".local/state/scenedb/history"), line);
}

static void tab_completes_from_the_scene(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"inst\t", "instantiate "},
        {"tre\t/L\tV\tC\t de\t", "tree /Level/Vault/Chest depth "},
        {".mo\tli\t", ".mode line "},
        {"pwd; sho\t#lo\t", "pwd; show #loot"},
        {"find [Hea\t.h\t", "find [Health.hp"},
        {"cd /Level/Hall/Do\t", "cd /Level/Hall/\"Door (1)\""},
        {"cd \t", "cd Level/"},
        {"schema He\t", "schema Health"},
        {"schema St\t", "schema Stage"},
        {"types \t", "types Stage"},
        {"stru\t", "struct "},
        {"compa\t", "compact "},
        {"sal\tma\tf\t", "salvage maps/first.glb "},
        {"save slot \t", "save slot packed "},
        {"import a p\t", "import a prefix "},
        {"help sele\t", "help selectors "},
        {"import ma\tfi\tu\t/Le\t", "import maps/first.glb under /Level/"},
        {"import my\tr\t", "import \"my maps/rock.glb\" "}};
    build_level();
    people("create /Level/Hall/\"Door (1)\"", "enum Stage { idle }");
    output_of(run_line("mkdir maps 'my maps' && touch maps/first.glb 'my maps/rock.glb'"));
    process shell = start_shell();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_completion(&shell, cases[i][0], cases[i][1]);

    usleep(500000); /* by now long work would show a progress bar */
    type(&shell, "ls /Level/Vault/\t");
    assert_lacks(await(&shell, "\nChest  Troll\n"), "Ctrl-C");
    await(&shell, "scene:/> ls /Level/Vault/");
    enter(&shell, "Chest", PROMPT);
    leave(&shell);
}

static void the_shell_moves_up_when_its_place_is_destroyed_elsewhere(void **state) {
    (void)state;
    build_level();
    process shell = start_shell();
    enter(&shell, "cd /Level/Hall/Goblin", "\nscene:/Level/Hall/Goblin> ");
    people("destroy tree /Level/Hall");
    const char *said = enter(&shell, "destroy tree *", "\nscene:/Level> ");
    assert_contains(said, "/Level/Hall/Goblin was destroyed; moved up to /Level");
    assert_contains(said, "not run");
    leave(&shell);
    assert_string_equal(jsonl("count /Level/*"), "{\"count\":1}\n");
}

static void no_snapshot_is_held_at_the_prompt(void **state) {
    (void)state;
    build_level();
    process shell = start_shell();
    enter(&shell, ".mode box; .maxrows 1; cd /Level; find //*", "\nscene:/Level> ");
    type(&shell, "ls V\t");
    await(&shell, "ault/");
    assert_true(growth_from_commits() <= SMALL_GROWTH);
    enter(&shell, "Chest", "\nscene:/Level> ");
    leave(&shell);
}

static void tab_completes_whichever_keymap_the_user_chooses(void **state) {
    (void)state;
    static const char *const settings[] = {"bind -v\n", "bind -e\n"};
    build_level();
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        write_text(".editrc", settings[i]);
        process shell = start_shell();
        assert_contains(enter(&shell, "coun\t#lo\t", PROMPT), "{\"count\":1}");
        type(&shell, ".quit\r");
        assert_int_equal(finish(&shell).status, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(the_prompt_shows_the_place_and_the_transaction),
        shell_test(a_session_in_memory_says_so_and_keeps_no_history),
        shell_test(statements_span_lines_and_take_any_letters),
        shell_test(a_missing_file_stays_missing_until_a_write_succeeds),
        shell_test(history_is_kept_and_searched),
        shell_test(ctrl_c_clears_the_line_and_the_statement),
        shell_test(ctrl_c_cancels_long_work_which_shows_progress),
        shell_test(ctrl_c_ends_the_wait_for_another_writer),
        shell_test(tab_completes_from_the_scene),
        shell_test(the_shell_moves_up_when_its_place_is_destroyed_elsewhere),
        shell_test(no_snapshot_is_held_at_the_prompt),
        shell_test(tab_completes_whichever_keymap_the_user_chooses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
