#include "shell/terminal/text.h"

#include "scenedb/base.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static void *or_exit(void *memory) {
    if (memory) return memory;
    fputs("error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size) { return or_exit(calloc(larger(count, 1), size)); }

void *resize(void *items, size_t count, size_t size) {
    return or_exit(count > SIZE_MAX / size ? NULL : realloc(items, larger(count, 1) * size));
}

void *reserve(void *items, size_t *capacity, size_t count, size_t size) {
    if (items && count <= *capacity) return items;
    *capacity = larger(larger(count, 16), *capacity * 2);
    return resize(items, *capacity, size);
}

char *text_extend(text *t, size_t size) {
    t->data = reserve(t->data, &t->capacity, t->size + size + 1, 1);
    t->size += size;
    t->data[t->size] = '\0';
    return t->data + t->size - size;
}

void text_add(text *t, const char *string) { text_add_bytes(t, string, strlen(string)); }

void text_add_bytes(text *t, const char *bytes, size_t size) {
    if (size) memcpy(text_extend(t, size), bytes, size);
}

void text_add_character(text *t, int32_t character) {
    utf8proc_uint8_t bytes[4];
    text_add_bytes(t, (char *)bytes, (size_t)utf8proc_encode_char(character, bytes));
}

void text_repeat(text *t, const char *string, size_t times) {
    size_t size = strlen(string);
    while (times--) text_add_bytes(t, string, size);
}

void text_vprintf(text *t, const char *format, va_list list) {
    char small[128];
    va_list again;
    va_copy(again, list);
    size_t size = (size_t)vsnprintf(small, sizeof small, format, list);
    if (size < sizeof small)
        text_add_bytes(t, small, size);
    else
        vsnprintf(text_extend(t, size), size + 1, format, again);
    va_end(again);
}

void text_printf(text *t, const char *format, ...) {
    va_list list;
    va_start(list, format);
    text_vprintf(t, format, list);
    va_end(list);
}

void text_truncate(text *t, size_t size) {
    t->size = size;
    if (t->data) t->data[size] = '\0';
}

void text_free(text *t) {
    free(t->data);
    *t = (text){0};
}

void text_add_count(text *t, uint64_t count, const char *one, const char *many) {
    text_printf(t, "%" PRIu64 " %s", count, count == 1 ? one : many);
}

void text_add_size(text *t, uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes / 1024;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++) size /= 1024;
    text_printf(t, "%" PRIu64 " (%.1f %s)", bytes, size, units[unit]);
}

void text_add_entities(text *t, uint64_t count) { text_add_count(t, count, "entity", "entities"); }

/* Reads one character and returns its size. A byte that is not UTF-8 gives -1 and a size of 1. */
static size_t next_character(const char *bytes, size_t size, int32_t *out_character) {
    *out_character = (unsigned char)bytes[0];
    if (*out_character < 0x80) return 1;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)size, out_character);
    return length > 0 ? (size_t)length : 1;
}

static void add_escaped(text *t, const char *bytes, size_t size, bool for_quotes) {
    if (!size) return;
    /* Escapes only make text longer, and most text has none. */
    size_t start = t->size;
    size_t length = scn_text_escape(bytes, size, for_quotes, text_extend(t, size), size + 1);
    if (length == size) return;
    text_truncate(t, start);
    scn_text_escape(bytes, size, for_quotes, text_extend(t, length), length + 1);
}

void text_add_safe(text *t, const char *bytes, size_t size) { add_escaped(t, bytes, size, false); }

void text_add_safe_string(text *t, const char *string) { text_add_safe(t, string, strlen(string)); }

void text_add_quoted(text *t, const char *bytes, size_t size) {
    text_add(t, "\"");
    add_escaped(t, bytes, size, true);
    text_add(t, "\"");
}

static size_t character_width(int32_t c) { return c < 0x80 ? 1 : (size_t)utf8proc_charwidth(c); }

size_t display_width(const char *safe, size_t size) {
    size_t width = 0;
    for (size_t at = 0; at < size;) {
        int32_t c;
        at += next_character(safe + at, size - at, &c);
        width += character_width(c);
    }
    return width;
}

size_t prefix_that_fits(const char *safe, size_t size, size_t width) {
    size_t at = 0;
    while (at < size) {
        int32_t c;
        size_t length = next_character(safe + at, size - at, &c);
        if (character_width(c) > width) break;
        width -= character_width(c);
        at += length;
    }
    return at;
}

size_t suffix_that_fits(const char *safe, size_t size, size_t width) {
    size_t start = size;
    while (start > 0) {
        size_t before = start - 1;
        while (before > 0 && (safe[before] & 0xc0) == 0x80) before--;
        size_t needed = display_width(safe + before, start - before);
        if (needed > width) break;
        width -= needed;
        start = before;
    }
    return size - start;
}

size_t text_add_fitted(text *t, const char *safe, size_t size, size_t width) {
    size_t start = t->size;
    if (prefix_that_fits(safe, size, width) == size) {
        text_add_bytes(t, safe, size);
    } else if (width > 0) {
        size_t tail_width = safe[0] == '/' || safe[0] == '~' ? (width - 1) * 2 / 3 : 0;
        size_t tail = tail_width ? suffix_that_fits(safe, size, tail_width) : 0;
        text_add_bytes(t, safe, prefix_that_fits(safe, size, width - 1 - tail_width));
        text_add(t, "…");
        text_add_bytes(t, safe + size - tail, tail);
    }
    return display_width(text_string(t) + start, t->size - start);
}

void text_add_replaced(text *t, const char *string, const replacement *pairs) {
    while (*string) {
        const replacement *entry = pairs;
        while (entry->from && !starts_with(string, entry->from)) entry++;
        if (entry->from) {
            text_add(t, entry->to);
            string += strlen(entry->from);
        } else {
            text_add_bytes(t, string++, 1);
        }
    }
}

void text_replace(text *t, const replacement *pairs) {
    text replaced = {0};
    text_add_replaced(&replaced, text_string(t), pairs);
    text_free(t);
    *t = replaced;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

bool starts_in_any_case(const char *string, const char *prefix) {
    while (*prefix && lower_case(*string++) == lower_case(*prefix)) prefix++;
    return !*prefix;
}

bool equal_in_any_case(const char *a, const char *b) {
    return strlen(a) == strlen(b) && starts_in_any_case(a, b);
}
