#ifndef FOLDER_H
#define FOLDER_H

#include "tests/support/test.h"

/* A new empty folder in the scratch folder. */
const char *fresh_folder(void);

/* Hidden ones too. */
size_t count_files(const char *folder);
uint64_t size_of(const char *path);

/* A file's time, exactly, since 1970. */
int64_t modified_ns(const char *path);
void set_modified_ns(const char *path, int64_t time_ns);

#endif
