/* The statements that were typed, oldest first, and their file in the user's application data. */
#ifndef SHELL_HISTORY_H
#define SHELL_HISTORY_H

#include "shell/terminal/text.h"

typedef struct history {
    text *entries;
    size_t count, capacity;
    text path; /* empty if new entries are not saved */
} history;

history history_load(bool saves);
void history_add(history *past, const char *entry);
void history_free(history *past);

#endif
