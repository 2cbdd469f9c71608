/* UTF-8, quoting and spelling hints. Nothing here depends on the locale. */
#ifndef SDB_TEXT_H
#define SDB_TEXT_H

#include "storage/support/buffer.h"
#include "storage/support/hash.h"

/* The length of the longest prefix that is well-formed UTF-8: `size` if all of it is. */
size_t sdb_utf8_prefix(const char *text, size_t size);

static inline bool sdb_utf8_is_valid(const char *text, size_t size) {
    return sdb_utf8_prefix(text, size) == size;
}

/* The size of the text without a last character that lacks some of its bytes. */
size_t sdb_utf8_without_cut(const char *text, size_t size);

/* Appends a JSON string. It is escaped as by scn_text_escape. */
void sdb_text_quote(sdb_buffer *out, const char *text, size_t size);

/* True if the text can stand unquoted as a path step or a tag. */
bool sdb_text_is_bare(const char *text);

/* These ignore ASCII letter case, as SQL names do. */
static inline int sdb_fold(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }
bool sdb_text_equal_folded(const char *a, const char *b);

/* Copies like snprintf: cuts to fit, at a character boundary, and returns `size`. */
size_t sdb_text_copy_out(const char *text, size_t size, char *out, size_t capacity);

/* Finds the nearest of several names: start with {.typed = name} and offer each candidate. */
typedef struct sdb_hint {
    const char *typed;
    const char *best; /* NULL while none is near enough */
    size_t distance;
} sdb_hint;

void sdb_hint_offer(sdb_hint *hint, const char *candidate);

#endif
