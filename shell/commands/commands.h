/* The one table of commands, statements and guides. It drives dispatch, the reading of arguments,
 * help and completion. */
#ifndef SHELL_COMMANDS_H
#define SHELL_COMMANDS_H

#include "shell/state/shell.h"

typedef struct topic {
    const char *section; /* set on the first topic of each */
    const char *name;
    /* For a command this is also its grammar: after the name come SELECTOR, FILE, N, #TAG, a|b|c or
     * any other capitalised word, each perhaps after a keyword, and in brackets if optional. */
    const char *usage;
    const char *summary;
    const char *details;
    const char *examples; /* a statement a line; the tests run them */
    bool (*run)(call *c); /* NULL for a statement of the library's, and for a guide */
    need needs;
    bool writes_file; /* its FILE need not exist */
    /* Other usages, each told by the word after the name. The list ends with a zeroed one. */
    const struct topic *forms;
} topic;

extern const topic topics[];
extern const size_t topic_count;

/* The length of the word that a statement starts with, with a dot command's dot. 0 if none. */
size_t first_word_length(const char *statement);

/* NULL if there is none. A dot before a name may be added or left out. */
const topic *find_topic(const char *name, size_t length);

/* The shell's own command that the statement starts with, or NULL. */
const topic *find_command(const char *statement);

/* Explains a first word that is neither a command nor a keyword. Otherwise the error stays. */
void explain_unknown_word(call *c);

/* What a commit changed, as `log` tells it to people. `t` must be empty. */
void text_add_changes(text *t, const scn_commit *commit);

/* For --merge: `files` are BASE, OURS and THEIRS, and `prefer` may be NULL. */
bool merge_for_git(call *c, char *const *files, const char *prefer);

/* --diff. The words are two files, or what git gives a diff driver. */
bool diff_files(call *c, char *const *words, int count);
bool is_from_git(int count);

/* Both print differences as `diff` does. The second says that a whole file is new or gone. */
bool diff_with_file(call *c, const char *path, scn_diff_options options);
void diff_whole_file(call *c, const char *path, bool is_created);

bool command_assert(call *c);
bool command_cd(call *c);
bool command_check(call *c);
bool command_compact(call *c);
bool command_diff(call *c);
bool command_diff_revision(call *c);
bool command_explore(call *c); /* in shell/explorer, which builds on the other commands */
bool command_export(call *c);
bool command_help(call *c);
bool command_history(call *c);
bool command_history_off(call *c);
bool command_history_on(call *c);
bool command_import(call *c);
bool command_log(call *c);
bool command_ls(call *c);
bool command_map(call *c);
bool command_maxrows(call *c);
bool command_merge(call *c);
bool command_mirror(call *c);
bool command_mode(call *c);
bool command_once(call *c);
bool command_pwd(call *c);
bool command_quit(call *c);
bool command_read(call *c); /* in shell/script.c, as it runs other statements */
bool command_redo(call *c);
bool command_restore(call *c);
bool command_revert(call *c);
bool command_salvage(call *c);
bool command_save(call *c);
bool command_schema(call *c);
bool command_show(call *c);
bool command_stats(call *c);
bool command_tags(call *c);
bool command_timer(call *c);
bool command_tree(call *c);
bool command_types(call *c);
bool command_undo(call *c);
bool command_watch(call *c);

#endif
