/* The files of page/, which explorer.cmake builds into the program. */
#ifndef SHELL_PAGE_H
#define SHELL_PAGE_H

#include <stddef.h>

typedef struct page_file {
    const char *name;
    size_t size;
    const unsigned char *bytes;
} page_file;

/* They end with {0}. */
extern const page_file page_files[];

#endif
