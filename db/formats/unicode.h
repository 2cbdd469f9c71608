/* Scanning the text of source files: prefixes, code points and escapes. */
#ifndef SDB_UNICODE_H
#define SDB_UNICODE_H

#include "storage/support/buffer.h"

static inline bool sdb_starts_with(const char *text, size_t size, const char *prefix) {
    for (; *prefix && size && *text == *prefix; size--) text++, prefix++;
    return !*prefix;
}

static inline bool sdb_is_high_surrogate(uint32_t code) { return code >> 10 == 0xD800 >> 10; }

/* If `*code` and `next` are the halves of a UTF-16 pair, puts their character in `*code`. */
bool sdb_join_surrogates(uint32_t *code, uint32_t next);

/* Half a pair, or a number that is no character, becomes U+FFFD. */
void sdb_utf8_append(sdb_buffer *out, uint32_t code);

/* Reads `digits` hexadecimal digits, if there are that many before `end`. */
bool sdb_hex_read(const char *text, const char *end, size_t digits, uint64_t *out_number);

/* Reads the character of the \uXXXX at `text`, or of two that are a pair. Returns how many bytes
 * it read: 0 if there is no such escape. */
size_t sdb_unicode_escape_read(const char *text, const char *end, uint32_t *out_code);

#endif
