/* Files by their names, which are UTF-8. A call that fails leaves the cause in errno. */
#ifndef SHELL_FILES_H
#define SHELL_FILES_H

#include "shell/terminal/text.h"

#include <stdio.h>

typedef enum file_kind { KIND_MISSING, KIND_REGULAR, KIND_FOLDER, KIND_DEVICE } file_kind;

typedef struct file_facts {
    file_kind kind; /* a pipe counts as a device */
    uint64_t size;
    uint64_t volume, number; /* together, which file it is */
} file_facts;

file_facts file_describe(const char *path);

static inline bool file_exists(const char *path) {
    return file_describe(path).kind != KIND_MISSING;
}

/* What follows the last separator. */
const char *path_last_name(const char *path);

/* Appends the path that a user means by a word of a command: ~/ stands for the home folder. */
void path_add_typed(text *path, const char *word);

/* The absolute path with links resolved, for the caller to free; NULL if there is no such file. */
char *path_resolve(const char *path);

void folder_list(const char *path, void (*visit)(void *context, const char *name), void *context);

FILE *file_open(const char *path);

/* A file to write and read back, which is gone once it is closed. */
FILE *file_open_spool(void);

/* These give a stream, or -1. The last makes a file with a new name, to take the path's place. */
int stream_open(const char *path);
int stream_open_to_append(const char *path);
int stream_create_beside(const char *path, text *out_name);

bool file_replace(const char *from, const char *to);

/* On Windows it fails while the file is open. */
bool file_remove(const char *path);

/* For after such a failure: keeps all writers out, and removes the file if `is_spare` says so. */
void file_remove_if_closed(const char *path, bool (*is_spare)(const char *path));

#endif
