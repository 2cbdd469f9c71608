/* Hints at what people meant to type. They go to standard error, and change no result. */
#ifndef SHELL_HINTS_H
#define SHELL_HINTS_H

#include "shell/commands/commands.h"

/* ---- hints.c ---- */

/* What word processors put in place of a hyphen and of straight quotes. */
extern const replacement DASHES[], CURLY_QUOTES[];

/* For a statement that failed at the given part. */
void hint_at_fault(const char *statement, size_t offset, size_t length);

/* Call before the command runs, as it may make the file. `hint` stays empty if there is none. */
void prepare_file_hint(const char *statement, const topic *command, text *hint);
void hint_at_database_name(const char *path);

/* ---- save_advice.c ---- */

/* For a failure that concerns a save: the way out, if there is one. It takes the library's more
 * general advice out of `error`. */
void advise_on_save(const call *failed, scn_error *error, text *advice);

/* ---- near_miss.c ---- */

/* After a statement has run: if a selector in it matches nothing, but would if it were typed a
 * little differently, says how. */
void hint_at_near_miss(const call *finished, bool succeeded);

#endif
