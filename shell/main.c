/* The scenedb program: where its statements come from, and how it ends. */
#include "shell/hints.h"
#include "shell/run.h"

#include <stdlib.h>

/* A file that is missing may still be made by a command. */
static bool open_if_present(shell *sh) {
    call c = {.shell = sh};
    if (database_open(&c, false)) return true;
    if (c.error.status == SCN_NO_FILE && !sh->options.read_only) return true;
    report_failure(&c, (source_line){0});
    return false;
}

/* As in `scenedb FILE find //Lamp`, where the system's shell has split one command into words. */
static void suggest_quotes(char *const *commands, int left) {
    if (left > 1 && !strchr(commands[0], ' ') && strchr("/~#@[.(", *commands[1]) && *commands[1])
        say_hint("each COMMAND is one argument; put it in quotes");
}

/* As in `scenedb --memory slot1.save`. */
static void suggest_restoring(const char *first_command) {
    if (file_exists(first_command))
        say_hint("--memory takes no FILE; `restore FILE` or `import FILE` loads one");
}

static bool run_driver(shell *sh, char *const *words, int count) {
    call c = {.shell = sh, .statement = "", .out = &sh->out};
    bool done = sh->diffs ? diff_files(&c, words, count)
                          : merge_for_git(&c, words, count > 3 ? words[3] : NULL);
    progress_erase();
    output_drain(c.out);
    if (!done) report_failure(&c, (source_line){0});
    /* With --exit-code, 1 means a difference. */
    if (!done && sh->diffs && sh->exit_status == EXIT_FAILED) sh->exit_status = EXIT_BAD_FILE;
    if (done && sh->diffs && count == 2 && c.note.size) say("%s", c.note.data);
    text_free(&c.note);
    text_free(&c.refused_file);
    return done;
}

static bool may_undo(char *const *commands, int count) {
    for (int i = 0; i < count; i++)
        if (strstr(commands[i], "undo") || strstr(commands[i], "redo") ||
            strstr(commands[i], "read"))
            return true;
    return count == 0;
}

static bool run(shell *sh, char *const *commands, int count) {
    sh->never_undoes = !may_undo(commands, count);
    if (sh->merges || sh->diffs) return run_driver(sh, commands, count);
    if (!open_if_present(sh)) return false;
    if (sh->interactive) return run_interactively(sh);
    if (!count) return run_script(sh, STANDARD_INPUT, NULL);
    for (int i = 0; i < count && !sh->quitting; i++) {
        if (run_text(sh, commands[i])) continue;
        suggest_quotes(commands + i, count - i);
        if (sh->in_memory && i == 0) suggest_restoring(commands[0]);
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    argv = system_start(argv);
    if (!argv) return EXIT_FAILED;
    shell sh = {.options = {.struct_size = sizeof sh.options}, .out = output_open(STANDARD_OUTPUT)};
    if (argc < 1) return EXIT_USAGE;
    int count = parse_command_line(&sh, argv + 1), file_words = sh.path ? 1 : 0;
    sh.interactive = count == file_words && is_terminal(STANDARD_INPUT);
    terminal_start(sh.interactive);

    bool done = run(&sh, argv + 1 + file_words, count - file_words);
    if (!done) suggest_hyphens(argv + 1, count);
    if (!done && sh.path && !sh.is_imported && sh.exit_status == EXIT_BAD_FILE)
        hint_at_database_name(sh.path);
    roll_back(&sh);
    database_close(&sh);
    output_close(&sh.out);
    text_free(&sh.once);
    text_free(&sh.place.locator);
    free(sh.place.ancestors.items);
    if (!done) return sh.exit_status;
    return sh.has_findings && !sh.interactive ? EXIT_FAILED : EXIT_DONE;
}
