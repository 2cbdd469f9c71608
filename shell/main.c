/* The scenedb program: its command line, and where its statements come from. */
#include "shell/commands/arguments.h"
#include "shell/hints.h"
#include "shell/run.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define USAGE                                                                                      \
    "usage: scenedb [--mode " MODE_CHOICES "] [--readonly] [--trust]\n"                            \
    "               [--timeout SECONDS] FILE [COMMAND ...]\n"

static const char HELP[] =
    USAGE "\n"
          "Runs each COMMAND on the scene database FILE. With none, it reads commands from\n"
          "standard input. A missing FILE is created by the first command that writes.\n"
          "\n"
          "  --mode MODE        how results are printed; the default is box\n"
          "  --readonly         refuse every change\n"
          "  --trust            open without checking pages and checksums\n"
          "  --timeout SECONDS  how long to wait for another writer; the default is 5\n"
          "  --help, --version\n"
          "\n"
          "  scenedb level.scndb 'import level.glb' 'tree'\n"
          "  scenedb --mode jsonl level.scndb 'find //Lamp* select name(), world()'\n"
          "  scenedb level.scndb help\n"
          "\n"
          "Exit status: 0 done, 1 a command failed, 2 bad usage, 3 FILE is missing, damaged\n"
          "or not a scene database.\n";

typedef enum option { MODE, TIMEOUT, READONLY, TRUST, SHOW_HELP, SHOW_VERSION } option;

static const char *const option_names[] = {"--mode",  "--timeout", "--readonly",
                                           "--trust", "--help",    "--version"};

SDB_PRINTF(1) _Noreturn static void refuse_usage(const char *format, ...) {
    char message[512];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    say_labelled(STYLE_RED, "error: ", message);
    fputs(USAGE, stderr);
    exit(EXIT_USAGE);
}

static option find_option(const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    if (strcmp(name, "-h") == 0) return SHOW_HELP;
    for (size_t i = 0; i < COUNT_OF(option_names); i++)
        if (strcmp(name, option_names[i]) == 0) return (option)i;
    const char *meant = scn_nearest_name(name, option_names, COUNT_OF(option_names));
    if (meant) refuse_usage("there is no option %s; did you mean %s?", name, meant);
    refuse_usage("there is no option %s", name);
}

static int32_t parse_timeout(const char *value) {
    char *end;
    double milliseconds = ceil(strtod(value, &end) * 1000);
    if (end == value || *end || !(milliseconds >= 0))
        refuse_usage("--timeout takes a number of seconds, not \"%s\"", value);
    if (milliseconds >= SCN_WAIT_FOREVER) return SCN_WAIT_FOREVER;
    return milliseconds > 0 ? (int32_t)milliseconds : SCN_NO_WAIT;
}

static mode parse_mode(const char *value) {
    mode chosen;
    if (mode_from_name(value, &chosen)) return chosen;
    const char *meant = find_choice_in_any_case(MODE_CHOICES, value);
    if (!meant) refuse_usage("there is no mode \"%s\"", value);
    refuse_usage("there is no mode \"%s\"; did you mean \"%.*s\"?", value, (int)strlen(value),
                 meant);
}

/* Returns how many more words it took. */
static int apply_option(shell *sh, char *const *words) {
    option chosen = find_option(words[0]);
    const char *equals = strchr(words[0], '='), *value = equals ? equals + 1 : words[1];
    bool takes_value = chosen == MODE || chosen == TIMEOUT;
    if (takes_value && !value) refuse_usage("%s needs a value", words[0]);
    if (!takes_value && equals) refuse_usage("%s takes no value", option_names[chosen]);
    switch (chosen) {
    case MODE: sh->mode = parse_mode(value); break;
    case TIMEOUT: sh->options.timeout_ms = parse_timeout(value); break;
    case READONLY: sh->options.read_only = true; break;
    case TRUST: sh->options.trusted = true; break;
    case SHOW_HELP: fputs(HELP, stdout); exit(EXIT_DONE);
    case SHOW_VERSION: printf("scenedb %s\n", scn_version()); exit(EXIT_DONE);
    }
    return takes_value && !equals;
}

/* Options count after FILE too, where they would otherwise pass for comments. Moves the other words
 * to the front and returns how many there are. */
static int parse_options(shell *sh, char **words) {
    int kept = 0;
    bool ended = false;
    for (int i = 0; words[i]; i++) {
        const char *word = words[i];
        if (ended || word[0] != '-' || !word[1] || strpbrk(word, " \n"))
            words[kept++] = words[i];
        else if (strcmp(word, "--") == 0)
            ended = true;
        else
            i += apply_option(sh, words + i);
    }
    return kept;
}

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

/* Word processors and web pages turn "--" into a dash, and the option then passes for FILE. */
static void suggest_hyphens(char *const *words, int count) {
    for (int i = 0; i < count; i++) {
        text plain = {0};
        text_add_replaced(&plain, words[i], DASHES);
        const char *name = text_string(&plain) + strspn(text_string(&plain), "-");
        bool has_dash = strcmp(text_string(&plain), words[i]) != 0;
        for (size_t known = 0; has_dash && known < COUNT_OF(option_names); known++)
            if (starts_with(name, option_names[known] + 2))
                say_hint("%s has a dash where hyphens belong; type --%s", words[i], name);
        text_free(&plain);
    }
}

static bool run(shell *sh, char *const *commands, int count) {
    if (!open_if_present(sh)) return false;
    if (sh->interactive) return run_interactively(sh);
    if (!count) return run_script(sh, STDIN_FILENO, NULL);
    for (int i = 0; i < count && !sh->quitting; i++) {
        if (run_text(sh, commands[i])) continue;
        suggest_quotes(commands + i, count - i);
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    reserve_standard_descriptors();
    shell sh = {.options = {.struct_size = sizeof sh.options}, .out = output_open(STDOUT_FILENO)};
    int count = argc > 0 ? parse_options(&sh, argv + 1) : 0;
    if (!count || !*argv[1]) refuse_usage("name the FILE to open");
    sh.path = argv[1];
    sh.interactive = count == 1 && isatty(STDIN_FILENO);
    terminal_start(sh.interactive);

    bool done = run(&sh, argv + 2, count - 1);
    if (!done) suggest_hyphens(argv + 1, count);
    if (!done && sh.exit_status == EXIT_BAD_FILE) hint_at_database_name(sh.path);
    roll_back(&sh);
    database_close(&sh);
    output_close(&sh.out);
    text_free(&sh.once);
    text_free(&sh.place.locator);
    free(sh.place.ancestors.items);
    return done ? EXIT_DONE : sh.exit_status;
}
