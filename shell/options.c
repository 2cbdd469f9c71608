/* The options on the command line. */
#include "shell/commands/arguments.h"
#include "shell/hints.h"
#include "shell/run.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "usage: scenedb [OPTION ...] FILE [COMMAND ...]\n"                                             \
    "       scenedb [OPTION ...] --memory [COMMAND ...]\n"                                         \
    "       scenedb [OPTION ...] --diff OLD NEW\n"                                                 \
    "       scenedb [OPTION ...] --merge BASE OURS THEIRS [ours|theirs]\n"

static const char HELP[] = USAGE
    "\n"
    "Runs each COMMAND on the scene database FILE. With none, it reads commands from\n"
    "standard input. A missing FILE is created by the first command that writes.\n"
    "A packed save opens read-only. A Unity or Godot project's folder, or one of its\n"
    "scenes, is imported into memory.\n"
    "\n"
    "  --memory             use an empty database that has no file\n"
    "  --diff               compare two scenes, saves or folders; also a diff driver for git\n"
    "  --exit-code          with --diff, exit with 1 if they differ\n"
    "  --root FOLDER        the project of source files that lie outside it\n"
    "  --merge              merge three dumps into OURS, as a merge driver for git\n"
    "  --mode MODE          print results as " MODE_CHOICES "; default box\n"
    "  --readonly           refuse every change\n"
    "  --trust              open without checking pages and checksums\n"
    "  --unsynced           commit without waiting for the disk; a power cut loses FILE\n"
    "  --timeout SECONDS    how long to wait for another writer; default 5\n"
    "  --key-file FILE      seal and open packed saves with these 64 hex digits\n"
    "  --allow-unsealed     with a key, also read saves that are not sealed\n"
    "  --unpack-limit SIZE  the most that a packed save may unpack to; default 2G\n"
    "  --help, --version\n"
    "\n"
    "  scenedb level.scndb 'import level.glb' 'tree'\n"
    "  scenedb --mode jsonl level.scndb 'find //Lamp* select name(), world()'\n"
    "  scenedb --memory 'import level.glb' 'save level.save packed'\n"
    "  scenedb my-game/ 'assert none [Asset.missing] \"broken references\"'\n"
    "  scenedb --memory help\n"
    "\n"
    "Exit status: 0 done, 1 a command or an assertion failed, 2 bad usage, 3 FILE is\n"
    "missing, damaged or not a scene database, 4 FILE and the key do not go together.\n";

/* Those before MEMORY take a value. */
typedef enum option {
    MODE,
    TIMEOUT,
    KEY_FILE,
    UNPACK_LIMIT,
    ROOT,
    MEMORY,
    DIFF,
    EXIT_CODE,
    MERGE,
    ALLOW_UNSEALED,
    READONLY,
    TRUST,
    UNSYNCED,
    SHOW_HELP,
    SHOW_VERSION
} option;

static const char *const option_names[] = {
    "--mode",     "--timeout", "--key-file",  "--unpack-limit", "--root",
    "--memory",   "--diff",    "--exit-code", "--merge",        "--allow-unsealed",
    "--readonly", "--trust",   "--unsynced",  "--help",         "--version"};

SDB_PRINTF(1) _Noreturn static void refuse_usage(const char *format, ...) {
    char message[512];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    say_labelled(STYLE_RED, "error: ", message);
    fputs(USAGE "`scenedb --help` lists the options.\n", stderr);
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

/* A number of bytes, perhaps with K, M, G or T, which may go on with B or iB. */
static uint64_t parse_size(const char *value) {
    static const char units[] = "KMGT";
    char *end;
    double bytes = strtod(value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes *= pow(1024, (double)(unit - units + 1));
        end++;
    }
    bool ends_well = !*end || equal_in_any_case(end, "B") || (unit && equal_in_any_case(end, "iB"));
    if (!ends_well || !(bytes >= 1))
        refuse_usage("--unpack-limit takes a size such as 500M or 8G, not \"%s\"", value);
    return bytes >= (double)INT64_MAX ? INT64_MAX : (uint64_t)bytes;
}

/* ---- The key. No message shows any part of it. ---- */

enum { KEY_DIGITS = 2 * SCN_SEAL_KEY_SIZE, LONGEST_KEY_FILE = 1024 };

_Noreturn static void refuse_unreadable_key(const char *path, int error) {
    if (strspn(path, "0123456789abcdefABCDEF") >= KEY_DIGITS / 2)
        refuse_usage("--key-file takes the name of a file that holds the key, not the key itself");
    refuse_usage("cannot read the key file %s: %s", path, strerror(error));
}

/* Tools add a byte-order mark and wrap lines, and PowerShell writes UTF-16. */
static void read_key_file(const char *path, uint8_t *out_key) {
    char bytes[LONGEST_KEY_FILE + 1] = {0};
    FILE *file = file_open(path);
    size_t size = file ? fread(bytes, 1, LONGEST_KEY_FILE, file) : 0;
    if (!file || ferror(file)) refuse_unreadable_key(path, errno);
    fclose(file);

    bool is_utf16 = starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff");
    size_t at = is_utf16 ? 2 : starts_with(bytes, "\xef\xbb\xbf") ? 3 : 0, digits = 0;
    for (; at < size; at++) {
        if (isspace((unsigned char)bytes[at]) || (is_utf16 && !bytes[at])) continue;
        if (!isxdigit((unsigned char)bytes[at]))
            refuse_usage("the key file %s must hold only %d hexadecimal digits, and byte %zu is "
                         "not one; `openssl rand -hex 32` makes a key",
                         path, KEY_DIGITS, at + 1);
        const char digit[] = {bytes[at], '\0'};
        if (digits < KEY_DIGITS)
            out_key[digits / 2] = (uint8_t)(out_key[digits / 2] << 4 | strtol(digit, NULL, 16));
        digits++;
    }
    if (digits != KEY_DIGITS)
        refuse_usage("the key file %s must hold %d hexadecimal digits, and has %s%zu; "
                     "`openssl rand -hex 32` makes a key",
                     path, KEY_DIGITS, size == LONGEST_KEY_FILE ? "at least " : "", digits);
}

/* ---- The command line ---- */

/* Returns how many more words it took. */
static int apply_option(shell *sh, char *const *words) {
    option chosen = find_option(words[0]);
    const char *equals = strchr(words[0], '='), *value = equals ? equals + 1 : words[1];
    bool takes_value = chosen < MEMORY;
    if (takes_value && !value) refuse_usage("%s needs a value", words[0]);
    if (!takes_value && equals) refuse_usage("%s takes no value", option_names[chosen]);
    switch (chosen) {
    case MODE: sh->mode = parse_mode(value); break;
    case TIMEOUT: sh->options.timeout_ms = parse_timeout(value); break;
    case KEY_FILE: sh->key_file = value; break;
    case UNPACK_LIMIT: sh->unpack_limit = parse_size(value); break;
    case ROOT: sh->root = value; break;
    case DIFF: sh->diffs = true; break;
    case EXIT_CODE: sh->wants_exit_code = true; break;
    case MEMORY: sh->in_memory = true; break;
    case MERGE: sh->in_memory = sh->merges = true; break;
    case ALLOW_UNSEALED: sh->allow_unsealed = true; break;
    case READONLY: sh->options.read_only = true; break;
    case TRUST: sh->options.trusted = true; break;
    case UNSYNCED: sh->options.unsynced = true; break;
    case SHOW_HELP: fputs(HELP, stdout); exit(EXIT_DONE);
    case SHOW_VERSION: printf("scenedb %s\n", scn_version()); exit(EXIT_DONE);
    }
    return takes_value && !equals;
}

/* An option's value may be a path with spaces. Otherwise that marks a comment or a statement. */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !strchr(word, '\n') &&
           strcspn(word, " ") >= strcspn(word, "=");
}

/* Options count after FILE too, where they would otherwise pass for comments. Moves the other words
 * to the front and returns how many there are. */
static int take_options(shell *sh, char **words) {
    int kept = 0;
    bool ended = false;
    for (int i = 0; words[i]; i++) {
        const char *word = words[i];
        if (ended || !is_option(word))
            words[kept++] = words[i];
        else if (strcmp(word, "--") == 0)
            ended = true;
        else
            i += apply_option(sh, words + i);
    }
    return kept;
}

int parse_command_line(shell *sh, char **words) {
    int count = take_options(sh, words);
    if (sh->diffs && (sh->in_memory || (count != 2 && !is_from_git(count))))
        refuse_usage("--diff takes two scenes, saves or folders");
    if (sh->wants_exit_code && !sh->diffs) refuse_usage("--exit-code goes with --diff");
    if (sh->in_memory && sh->options.read_only)
        refuse_usage("--memory starts with an empty database, so it cannot be --readonly");
    if (!sh->in_memory && (!count || !*words[0]))
        refuse_usage("name the FILE to open, or say --memory");
    if (sh->merges && count != 3 &&
        (count != 4 || (strcmp(words[3], "ours") != 0 && strcmp(words[3], "theirs") != 0)))
        refuse_usage("--merge takes three files, and then perhaps the side to prefer");
    if (sh->key_file) read_key_file(sh->key_file, sh->key);
    if (!sh->in_memory && !sh->diffs) sh->path = words[0];
    return count;
}

/* Word processors and web pages turn "--" into a dash, and the option then passes for FILE. */
void suggest_hyphens(char *const *words, int count) {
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
