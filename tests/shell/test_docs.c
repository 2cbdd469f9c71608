/* The examples in help, the tour and the manual page are true. */
#include "tests/shell/program.h"

#include <signal.h>
#include <unistd.h>

/* Copies the line at `*at` without its end, and moves past it. */
static bool take_line(const char **at, char *line, size_t capacity) {
    if (!**at) return false;
    size_t length = strcspn(*at, "\n");
    snprintf(line, capacity, "%.*s", (int)length, *at);
    *at += length + ((*at)[length] == '\n');
    return true;
}

static bool take_topic(const char **rows, char topic[32]) {
    char row[2000];
    return take_line(rows, row, sizeof row) && sscanf(row, "{\"topic\":\"%31[^\"]", topic) == 1;
}

/* Each topic's help goes to a file of its name. */
static void write_help(const char *rows) {
    sdb_buffer script = {0};
    for (char topic[32]; take_topic(&rows, topic);)
        sdb_buffer_printf(&script, ".once %s\nhelp %s\n", topic, topic);
    people(sdb_buffer_text(&script));
    sdb_buffer_free(&script);
}

static const char *examples_of(const char *topic) {
    const char *examples = strstr(contents_of(topic), "Examples:\n");
    return examples ? examples + strlen("Examples:\n") : "";
}

static void run_watch_examples(const char *examples) {
    for (char line[200]; take_line(&examples, line, sizeof line);) {
        process watcher = start_piped(WORDS(DB, line));
        await(&watcher, "/Level/Hall/Goblin");
        kill(watcher.id, SIGINT);
        output_of(finish(&watcher));
    }
}

static void every_example_in_help_runs(void **state) {
    (void)state;
    if (!HAS_FORMATS) skip();
    if (!HAS_SQL) skip();
    if (!WITH_PACKED) skip();
    const char *rows = jsonl("help");
    write_help(rows);
    people(examples_of("start"), "save start.scndb");
    run_watch_examples(examples_of("watch"));

    size_t tried = 0;
    for (char topic[32]; take_topic(&rows, topic);) {
        if (strcmp(topic, "start") == 0 || strcmp(topic, "watch") == 0) continue;
        const char *examples = examples_of(topic);
        result done = run(DB, "restore start.scndb", examples);
        if (done.status) fail_msg("help %s: %s", topic, done.err);
        tried += *examples != '\0';
    }
    assert_true(tried > 50);
}

static void the_overview_fits_80_columns(void **state) {
    (void)state;
    const char *overview = people("help");
    for (char line[200]; take_line(&overview, line, sizeof line);) {
        assert_in_range(strlen(line), 0, 80);
        if (line[0] == ' ' && strlen(line) > 42) assert_memory_equal(line + 40, "  ", 2);
    }
}

/* A command is there with its usage, and a statement by name. */
static void the_manual_page_has_every_command(void **state) {
    (void)state;
    const char *rows = jsonl("help");
    char *manual = read_file(SOURCE_DIR "/shell/scenedb.1", NULL);
    char *statements = strstr(manual, ".SH STATEMENTS"), *commands = strstr(manual, ".SH COMMANDS");
    commands[-1] = '\0';
    for (char row[2000], topic[32], usage[100], entry[110]; take_line(&rows, row, sizeof row);) {
        assert_int_equal(sscanf(row, "{\"topic\":\"%31[^\"]\",\"usage\":\"%99[^\"]", topic, usage),
                         2);
        if (strncmp(usage, "help ", 5) == 0 && strcmp(topic, "help") != 0) continue;
        snprintf(entry, sizeof entry, "\n.B %s%s\n", *topic == '.' ? "\\&" : "", usage);
        if (!strstr(commands, entry)) assert_contains(statements, topic);
    }
    free(manual);
}

/* A block holds command lines after "$ ", or statements after the prompt, and what they print. */
static void run_block(const char **at) {
    sdb_buffer commands = {0}, statements = {0}, expected = {0};
    for (char line[400]; take_line(at, line, sizeof line) && strcmp(line, "```") != 0;) {
        if (strncmp(line, "$ ", 2) == 0)
            sdb_buffer_printf(&commands, "%s 2>&1\n", line + 2);
        else if (strncmp(line, "keep:", 5) == 0)
            sdb_buffer_printf(&statements, "%s\n", strstr(line, "> ") + 2);
        else
            sdb_buffer_printf(&expected, "%s\n", line);
    }
    write_text("block.scn", sdb_buffer_text(&statements));
    if (statements.size) sdb_buffer_append_text(&commands, "scenedb keep.scndb <block.scn 2>&1");
    assert_string_equal(run_line(sdb_buffer_text(&commands)).out, sdb_buffer_text(&expected));
    sdb_buffer_free(&commands);
    sdb_buffer_free(&statements);
    sdb_buffer_free(&expected);
}

static void run_page(const char *path) {
    if (!HAS_FORMATS) skip();
    if (!HAS_SQL) skip();
    if (!WITH_PACKED) skip();
    assert_int_equal(symlink(SOURCE_DIR "/examples", "examples"), 0);
    const char *at = contents_of(path);
    for (char line[400]; take_line(&at, line, sizeof line);)
        if (strcmp(line, "```console") == 0) run_block(&at);
}

static void the_readme_prints_what_it_says(void **state) {
    (void)state;
    run_page(SOURCE_DIR "/README.md");
}

static void the_tour_prints_what_it_says(void **state) {
    (void)state;
    run_page(SOURCE_DIR "/docs/shell.md");
    assert_string_equal(contents_of("map.svg"), contents_of(SOURCE_DIR "/docs/map.svg"));
}

static void the_page_on_history_prints_what_it_says(void **state) {
    (void)state;
    run_page(SOURCE_DIR "/docs/history.md");
}

static void the_audit_recipes_print_what_they_say(void **state) {
    (void)state;
    run_page(SOURCE_DIR "/docs/audits.md");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        shell_test(every_example_in_help_runs),
        shell_test(the_overview_fits_80_columns),
        shell_test(the_manual_page_has_every_command),
        shell_test(the_readme_prints_what_it_says),
        shell_test(the_audit_recipes_print_what_they_say),
        shell_test(the_tour_prints_what_it_says),
        shell_test(the_page_on_history_prints_what_it_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
