#include "shell/render/values.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

static void add_formatted(text *t, const scn_value *value) {
    char small[256];
    size_t size = scn_value_format(value, small, sizeof small);
    if (size < sizeof small)
        text_add_bytes(t, small, size);
    else
        scn_value_format(value, text_extend(t, size), size + 1);
}

static void add_punctuation(void *t, const char *piece, size_t size) {
    text_add_bytes(t, piece, size);
}

static void add_literal_leaf(void *t, const scn_value *value) {
    if (value->kind == SCN_KIND_STRING)
        text_add_quoted(t, value->data, value->size);
    else
        add_formatted(t, value);
}

void text_add_literal(text *t, const scn_value *value) {
    scn_value_write(value, SCN_NOTATION_LITERAL,
                    &(scn_value_writer){add_punctuation, add_literal_leaf, t});
}

void text_add_display(text *t, const scn_value *value) {
    if (value->kind == SCN_KIND_STRING)
        text_add_safe(t, value->data, value->size);
    else
        text_add_literal(t, value);
}

static void add_json_integer(text *t, const scn_value *value) {
    const int64_t exact = (int64_t)1 << 53;
    bool quoted =
        value->integer > exact || value->integer < (value->kind == SCN_KIND_UINT ? 0 : -exact);
    if (quoted) text_add(t, "\"");
    add_formatted(t, value);
    if (quoted) text_add(t, "\"");
}

static void add_json_float(text *t, const scn_value *value) {
    if (isfinite(value->real))
        add_formatted(t, value);
    else if (isnan(value->real))
        text_add(t, "\"NaN\"");
    else
        text_add(t, value->real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

static void add_json_bytes(text *t, const unsigned char *bytes, size_t size) {
    text_add(t, "\"");
    char *digits = text_extend(t, size * 2);
    for (size_t i = 0; i < size; i++) {
        digits[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
        digits[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
    }
    text_add(t, "\"");
}

static void add_json_leaf(void *t, const scn_value *value) {
    switch (value->kind) {
    case SCN_KIND_INT:
    case SCN_KIND_UINT: add_json_integer(t, value); break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: add_json_float(t, value); break;
    case SCN_KIND_BYTES: add_json_bytes(t, value->data, value->size); break;
    case SCN_KIND_ENTITY: text_printf(t, "%" PRId64, value->integer); break;
    default: add_literal_leaf(t, value);
    }
}

void text_add_json(text *t, const scn_value *value) {
    scn_value_write(value, SCN_NOTATION_JSON,
                    &(scn_value_writer){add_punctuation, add_json_leaf, t});
}

void text_add_json_key(text *t, const char *key) {
    if (t->data[t->size - 1] != '{') text_add(t, ",");
    text_add_quoted(t, key, strlen(key));
    text_add(t, ":");
}

/* Whether the name holds only letters, digits, '_', the `others`, and safe non-ASCII. */
static bool is_bare(const char *name, const char *others) {
    for (const char *at = name; *at; at++) {
        bool letter = (*at | 0x20) >= 'a' && (*at | 0x20) <= 'z', digit = *at >= '0' && *at <= '9';
        if (!letter && !digit && *at != '_' && !(*at & 0x80) && !strchr(others, *at)) return false;
    }
    text safe = {0};
    text_add_safe_string(&safe, name);
    bool unchanged = safe.size == strlen(name);
    text_free(&safe);
    return *name && unchanged;
}

void text_add_tag(text *t, const char *tag) {
    text_add(t, "#");
    if (is_bare(tag, "-."))
        text_add(t, tag);
    else
        text_add_quoted(t, tag, strlen(tag));
}

void text_add_backticked(text *t, const char *name) {
    text_add(t, "`");
    for (; *name; name++) {
        if (*name == '`') text_add(t, "`");
        text_add_bytes(t, name, 1);
    }
    text_add(t, "`");
}

void text_add_identifier(text *t, const char *name) {
    if (is_bare(name, "") && !(*name >= '0' && *name <= '9')) {
        text_add(t, name);
        return;
    }
    text quoted = {0};
    text_add_backticked(&quoted, name);
    text_add_safe(t, quoted.data, quoted.size);
    text_free(&quoted);
}

void text_add_step(text *t, const scn_value *whole, size_t index) {
    const scn_entry *entries = whole->data;
    if (whole->kind == SCN_KIND_LIST) {
        text_printf(t, "[%zu]", index);
    } else if (whole->kind == SCN_KIND_MAP) {
        text_add(t, "[");
        text_add_literal(t, &entries[index].key);
        text_add(t, "]");
    } else {
        text name = {0};
        text_add_bytes(&name, entries[index].key.data, entries[index].key.size);
        text_add(t, ".");
        text_add_identifier(t, text_string(&name));
        text_free(&name);
    }
}

void text_add_time(text *t, int64_t milliseconds, bool local) {
    time_t seconds = (time_t)(milliseconds / 1000);
    const struct tm *parts = milliseconds < 0 ? NULL : (local ? localtime : gmtime)(&seconds);
    char spelled[64];
    if (!parts) return;
    strftime(spelled, sizeof spelled, local ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%dT%H:%M:%S", parts);
    text_add(t, spelled);
    if (!local) text_printf(t, ".%03dZ", (int)(milliseconds % 1000));
}
