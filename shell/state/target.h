/* A file that the shell itself writes. It replaces its target whole or not at all, and never a
 * scene database. */
#ifndef SHELL_TARGET_H
#define SHELL_TARGET_H

#include "shell/state/shell.h"

typedef struct target {
    output out;
    text path;
    text draft; /* the name until it is whole; empty for a device or a pipe */
} target;

bool target_open(call *c, const char *path, target *file);

/* Puts the file in place if the work `succeeded`, and returns whether all did. */
bool target_close(call *c, target *file, bool succeeded);

#endif
