/* The scenedb program: where its statements come from, and how it ends. */
#include "shell/hints.h"
#include "shell/run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* With one of them closed, the database would get its number, and results would be written into it.
 */
static void reserve_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd) exit(EXIT_FAILED);
}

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
    if (access(first_command, F_OK) == 0)
        say_hint("--memory takes no FILE; `restore FILE` or `import FILE` loads one");
}

static bool run(shell *sh, char *const *commands, int count) {
    if (!open_if_present(sh)) return false;
    if (sh->interactive) return run_interactively(sh);
    if (!count) return run_script(sh, STDIN_FILENO, NULL);
    for (int i = 0; i < count && !sh->quitting; i++) {
        if (run_text(sh, commands[i])) continue;
        suggest_quotes(commands + i, count - i);
        if (sh->in_memory && i == 0) suggest_restoring(commands[0]);
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    reserve_standard_descriptors();
    shell sh = {.options = {.struct_size = sizeof sh.options}, .out = output_open(STDOUT_FILENO)};
    if (argc < 1) return EXIT_USAGE;
    int count = parse_command_line(&sh, argv + 1), file_words = sh.path ? 1 : 0;
    sh.interactive = count == file_words && isatty(STDIN_FILENO);
    terminal_start(sh.interactive);

    bool done = run(&sh, argv + 1 + file_words, count - file_words);
    if (!done) suggest_hyphens(argv + 1, count);
    if (!done && sh.path && sh.exit_status == EXIT_BAD_FILE) hint_at_database_name(sh.path);
    roll_back(&sh);
    database_close(&sh);
    output_close(&sh.out);
    text_free(&sh.once);
    text_free(&sh.place.locator);
    free(sh.place.ancestors.items);
    return done ? EXIT_DONE : sh.exit_status;
}
