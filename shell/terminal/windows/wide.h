/* What this folder's sources share. The system takes UTF-16, where the shell has UTF-8. */
#ifndef SHELL_WIDE_H
#define SHELL_WIDE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "shell/terminal/system.h"

#include <io.h>
#include <stdlib.h>
#include <string.h>

static inline HANDLE handle_of(int stream) { return (HANDLE)_get_osfhandle(stream); }

/* The caller frees it. */
wchar_t *widen(const char *bytes, size_t size);
void text_add_wide(text *t, const wchar_t *wide);

/* False if it is not set. */
bool text_add_variable(text *t, const wchar_t *name);

/* The form of a path that the system takes at any length. The caller frees it. */
wchar_t *widen_path(const char *path);

/* False if Ctrl-C comes first. */
bool wait_for_input(HANDLE console);

/* Acts on the escapes that terminal.c writes, which not every console does by itself. */
bool console_write(HANDLE console, const char *bytes, size_t size);

#endif
