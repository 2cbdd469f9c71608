/* Running statements: one, a script of them, or those that are typed at the prompt. */
#ifndef SHELL_RUN_H
#define SHELL_RUN_H

#include "shell/commands/commands.h"

/* ---- options.c ---- */

/* Sets up the shell, or ends the program. Moves FILE, if there is one, and the commands to the
 * front of `words`, and returns how many those are. */
int parse_command_line(shell *sh, char **words);
void suggest_hyphens(char *const *words, int count);

/* ---- statement.c ---- */

/* Where a statement stands in a script. Line 0 is for one that was typed or was an argument. */
typedef struct source_line {
    const char *file; /* NULL for standard input */
    size_t line;
} source_line;

/* Runs one statement or command, and reports its failure. */
bool run_statement(shell *sh, const char *statement, source_line where);

/* ---- failure.c ---- */

/* Prints the call's error, with its place. */
void report_failure(const call *c, source_line where);

/* ---- script.c ---- */

/* Both stop at the first failure. */
bool run_text(shell *sh, const char *statements);
bool run_script(shell *sh, int fd, const char *file);

/* ---- editor.c ---- */

bool run_interactively(shell *sh);

#endif
