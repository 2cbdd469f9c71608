/* A file that the shell itself writes. It replaces its target whole or not at all, and never a
 * scene database. */
#ifndef SHELL_OUTPUT_FILE_H
#define SHELL_OUTPUT_FILE_H

#include "shell/state/shell.h"

typedef struct output_file {
    output out;
    text path;
    text temporary; /* the name until it is whole; empty for a device or a pipe */
} output_file;

bool output_file_open(call *c, const char *path, output_file *file);

/* Puts the file in place if the work `succeeded`, and returns whether all did. */
bool output_file_close(call *c, output_file *file, bool succeeded);

#endif
