/* Growing text, and users' text made safe and measured for a terminal.
 *
 * When memory runs out the program ends with a message. Whatever was not committed is dropped. */
#ifndef SHELL_TEXT_H
#define SHELL_TEXT_H

#include "storage/support/compiler.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* calloc and realloc for arrays. They never return NULL. */
SDB_NEVER_NULL void *allocate(size_t count, size_t size);
SDB_NEVER_NULL void *resize(void *items, size_t count, size_t size);

/* Makes room for `count` items, at least doubling the capacity when it has to grow. */
SDB_NEVER_NULL void *reserve(void *items, size_t *capacity, size_t count, size_t size);

/* A zeroed struct is empty. Once there is data, a NUL follows it. */
typedef struct text {
    char *data;
    size_t size;
    size_t capacity;
} text;

static inline const char *text_string(const text *t) { return t->data ? t->data : ""; }

/* Appends `size` uninitialised bytes and returns them. */
char *text_extend(text *t, size_t size);
void text_add(text *t, const char *string);
void text_add_bytes(text *t, const char *bytes, size_t size);
void text_add_character(text *t, int32_t character);
void text_repeat(text *t, const char *string, size_t times);
SDB_PRINTF(2) void text_printf(text *t, const char *format, ...);
SDB_VPRINTF(2) void text_vprintf(text *t, const char *format, va_list list);
void text_truncate(text *t, size_t size);
void text_free(text *t);

/* "1 entity", "2 entities". */
void text_add_count(text *t, uint64_t count, const char *one, const char *many);
void text_add_entities(text *t, uint64_t count);

/* "20480 (20.0 KiB)". */
void text_add_size(text *t, uint64_t bytes);

/* Control characters, direction overrides and bytes that are not UTF-8 become visible escapes. */
void text_add_safe(text *t, const char *bytes, size_t size);
void text_add_safe_string(text *t, const char *string);

/* A JSON string, which is as safe for a terminal. The language quotes names in the same way. */
void text_add_quoted(text *t, const char *bytes, size_t size);

/* These take safe text, and count the columns of a terminal. */
size_t display_width(const char *safe, size_t size);
size_t prefix_that_fits(const char *safe, size_t size, size_t width);
size_t suffix_that_fits(const char *safe, size_t size, size_t width);

/* Appends at most `width` columns, with an ellipsis for what is cut, and returns how many. A path
 * loses its middle and other text its end. */
size_t text_add_fitted(text *t, const char *safe, size_t size, size_t width);

typedef struct replacement {
    const char *from, *to;
} replacement;

/* The pairs end with {0}. */
void text_add_replaced(text *t, const char *string, const replacement *pairs);
void text_replace(text *t, const replacement *pairs);

bool starts_with(const char *string, const char *prefix);

/* These ignore the case of ASCII letters. */
bool starts_in_any_case(const char *string, const char *prefix);
bool equal_in_any_case(const char *a, const char *b);

#endif
