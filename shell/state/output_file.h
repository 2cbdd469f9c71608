/* Which files a command may replace, and the files that the shell itself writes. */
#ifndef SHELL_OUTPUT_FILE_H
#define SHELL_OUTPUT_FILE_H

#include "shell/state/shell.h"

/* SCN_FORMAT_AUTO unless the name is that of a file to import. */
scn_format format_by_extension(const char *path);

typedef enum file_content {
    CONTENT_DATABASE,
    CONTENT_EXPORT,
    CONTENT_MIRROR,
    CONTENT_RESULTS
} file_content;

/* Fails if the file holds a scene that the new content cannot stand in for. */
bool may_replace(call *c, const char *path, file_content content);

/* It replaces its target whole or not at all. */
typedef struct output_file {
    output out;
    text path;
    text temporary; /* the name until it is whole; empty for a device or a pipe */
} output_file;

bool output_file_open(call *c, const char *path, output_file *file);

/* Puts the file in place if the work `succeeded`, and returns whether all did. */
bool output_file_close(call *c, output_file *file, bool succeeded);

#endif
