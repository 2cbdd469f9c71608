/* What Tab offers. The library completes statements and selectors; this adds the shell's commands,
 * their keywords, and file names. */
#ifndef SHELL_COMPLETE_H
#define SHELL_COMPLETE_H

#include "shell/state/shell.h"

typedef struct choices {
    size_t start; /* a choice replaces the typed text from here on */
    text *items;  /* sorted, each once, and safe for a terminal */
    size_t count, capacity;
    bool are_files;
    bool partial; /* there may be more */
} choices;

/* `typed` is all that stands before the cursor. */
choices complete(shell *sh, const char *typed);
void choices_free(choices *found);

/* What can be typed for the user whichever choice is meant. */
void add_common_start(text *t, const choices *found);

/* The choices in columns. */
void add_choice_list(text *t, const choices *found, size_t width);

#endif
