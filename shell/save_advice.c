/* The way out when a save is damaged, sealed, too large or read-only, as a command to paste. */
#include "shell/hints.h"
#include "shell/state/saves.h"

#include <ctype.h>

/* Neither this program nor the system's shell would take it for anything but a name. */
static bool is_plain_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_./+-", *at)) return false;
    return !strstr(name, "--");
}

/* As one argument for the system's shell. */
static void add_argument(text *line, const char *word) {
    static const replacement quotes[] = {{"'", "'\\''"}, {0}};
    const char *quote = is_plain_name(word) ? "" : "'";
    text_printf(line, " %s", quote);
    text_add_replaced(line, word, quotes);
    text_add(line, quote);
}

static void add_command(text *line, const char *name, const char *file, const char *rest) {
    text command = {0};
    text_printf(&command, "%s ", name);
    if (is_plain_name(file))
        text_add(&command, file);
    else
        text_add_quoted(&command, file, strlen(file));
    text_add(&command, rest);
    add_argument(line, command.data);
    text_free(&command);
}

/* The options under which a save was read. */
static void add_program(text *line, const shell *sh, bool with_key) {
    text_add(line, "scenedb");
    if (with_key && sh->key_file) {
        text_add(line, " --key-file");
        add_argument(line, sh->key_file);
        if (sh->allow_unsealed) text_add(line, " --allow-unsealed");
    }
    if (sh->unpack_limit)
        text_printf(line, " --unpack-limit %llu", (unsigned long long)sh->unpack_limit);
}

/* The working file is never sealed, so the key would only refuse it. */
static void add_salvage(text *line, const call *c, const char *file) {
    add_program(line, c->shell, c->refused_file.size || has_packed_file(c->shell));
    char rescued[32] = "rescued.scndb";
    for (unsigned number = 2; file_exists(rescued); number++)
        snprintf(rescued, sizeof rescued, "rescued%u.scndb", number);
    add_argument(line, rescued);
    add_command(line, "salvage", file, "");
}

static void advise_on_writing(const shell *sh, text *advice) {
    text_add(advice, "a packed save is changed in memory, and saved again: ");
    add_program(advice, sh, true);
    text_add(advice, " --memory");
    add_command(advice, "restore", sh->path, "");
    text_add(advice, " 'CHANGES'");
    add_command(advice, "save", sh->path, " packed");
}

/* Damage at its very start makes a save look like any other file. */
static bool is_named_like_a_save(const char *file) {
    const char *extension = strrchr(file, '.');
    file_facts found = file_describe(file);
    return extension && (strcmp(extension, ".scndb") == 0 || strcmp(extension, ".save") == 0) &&
           found.kind == KIND_REGULAR && found.size > 0;
}

static bool is_salvaging(const call *c) {
    const topic *command = c->statement ? find_command(c->statement) : NULL;
    return command && command->run == command_salvage && c->refused_file.size;
}

static void advise_on_damage(const call *c, const char *file, scn_error *error, text *advice) {
    char *general = strstr(error->message, "; scenedb NEW_FILE 'salvage");
    if (general) *general = '\0';
    if (!file || is_salvaging(c)) return;
    if (error->status == SCN_DAMAGED)
        text_add(advice, "to recover what can be trusted: ");
    else if (is_named_like_a_save(file) && !strstr(error->message, "LFS"))
        text_add(advice, "if it is a save whose start is damaged: ");
    if (advice->size) add_salvage(advice, c, file);
}

void advise_on_save(const call *failed, scn_error *error, text *advice) {
    const shell *sh = failed->shell;
    const char *file = failed->refused_file.data;
    if (!file && failed->bad_file) file = sh->path;
    switch (error->status) {
    case SCN_DAMAGED:
    case SCN_NOT_A_DATABASE: advise_on_damage(failed, file, error, advice); break;
    case SCN_KEY_NEEDED: text_add(advice, "start scenedb with --key-file FILE"); break;
    case SCN_NOT_SEALED: text_add(advice, "if you trust it, add --allow-unsealed"); break;
    case SCN_LIMIT:
        if (file && is_packed_save(file) && strstr(error->message, "unpack"))
            text_add(advice, "--unpack-limit SIZE sets another limit, such as 8G");
        break;
    case SCN_READ_ONLY:
        if (has_packed_file(sh)) advise_on_writing(sh, advice);
        break;
    default: break;
    }
}
