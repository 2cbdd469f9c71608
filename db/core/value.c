/* Values as text: the one walk, and the literals of the language. */
#include "db/core/value.h"

#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST_LIST = 200 };

static const sdb_notation literal_notation = {{"[", NULL, ", ", "]", "[]"},
                                              {"{ ", ": ", ", ", " }", "{}"},
                                              {"{ ", ": ", ", ", " }", "{}"},
                                              true};

static const sdb_notation json_notation = {
    {"[", NULL, ",", "]", "[]"}, {"{", ":", ",", "}", "{}"}, {"[[", ",", "],[", "]]", "[]"}, false};

bool sdb_is_identifier(const char *text, size_t size) {
    for (size_t at = 0; at < size; at++) {
        int c = sdb_fold(text[at]);
        if (!(c >= 'a' && c <= 'z') && c != '_' && !(at && c >= '0' && c <= '9')) return false;
    }
    return size != 0;
}

static int rank_of(const scn_value *key) {
    if (key->kind == SCN_KIND_INT || key->kind == SCN_KIND_UINT)
        return key->kind == SCN_KIND_INT && key->integer < 0 ? 0 : 1;
    return key->kind == SCN_KIND_STRING ? 2 : 3;
}

int sdb_key_order(const scn_value *a, const scn_value *b) {
    if (rank_of(a) != rank_of(b)) return rank_of(a) - rank_of(b);
    if (a->kind != SCN_KIND_STRING) {
        uint64_t left = a->kind ? (uint64_t)a->integer : 0;
        uint64_t right = b->kind ? (uint64_t)b->integer : 0;
        return (left > right) - (left < right);
    }
    size_t shared = a->size < b->size ? a->size : b->size;
    int order = shared ? memcmp(a->data, b->data, shared) : 0;
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static void write_text(const scn_value_writer *writer, const char *text) {
    writer->text(writer->context, text, strlen(text));
}

static const sdb_brackets *brackets_of(const scn_value *value, size_t count,
                                       const sdb_notation *notation) {
    const scn_value *children = value->data;
    if (value->kind == SCN_KIND_LIST) return &notation->list;
    for (size_t at = 0; at < count; at += 2) {
        if (children[at].kind != SCN_KIND_STRING) return &notation->pairs;
    }
    return &notation->object;
}

/* These would read back as values. */
static bool is_bare_name(const scn_value *key) {
    static const char *const literals[] = {"null", "true", "false", "nan", "inf"};
    char name[sizeof "false"] = "";
    if (key->kind != SCN_KIND_STRING || !key->data || !sdb_is_identifier(key->data, key->size))
        return false;
    if (key->size < sizeof name) memcpy(name, key->data, key->size);
    for (size_t at = 0; at < SDB_COUNT(literals); at++) {
        if (sdb_text_equal_folded(name, literals[at])) return false;
    }
    return true;
}

static void write_value(const scn_value *value, const sdb_notation *notation,
                        const scn_value_writer *writer, unsigned depth) {
    if (depth > DEEPEST_LIST || !sdb_value_nests(value)) {
        writer->leaf(writer->context, depth > DEEPEST_LIST ? &(scn_value){SCN_KIND_NULL} : value);
        return;
    }
    const scn_value *children = value->data;
    size_t count = children ? sdb_value_child_count(value) : 0;
    const sdb_brackets *brackets = brackets_of(value, count, notation);
    bool has_names = notation->bare_names && value->kind == SCN_KIND_STRUCT;
    for (size_t at = 0; at < count; at++) {
        bool follows_key = sdb_value_is_keyed(value) && at % 2;
        write_text(writer, follows_key ? brackets->after_key
                           : at        ? brackets->between
                                       : brackets->open);
        if (has_names && !follows_key && is_bare_name(&children[at])) {
            writer->text(writer->context, children[at].data, children[at].size);
        } else {
            write_value(&children[at], notation, writer, depth + 1);
        }
    }
    write_text(writer, count ? brackets->close : brackets->empty);
}

void sdb_value_write(const scn_value *value, const sdb_notation *notation,
                     const scn_value_writer *writer) {
    write_value(value ? value : &(scn_value){SCN_KIND_NULL}, notation, writer, 0);
}

void scn_value_write(const scn_value *value, scn_notation notation,
                     const scn_value_writer *writer) {
    if (!writer || !writer->text || !writer->leaf) return;
    sdb_value_write(value, notation == SCN_NOTATION_JSON ? &json_notation : &literal_notation,
                    writer);
}

void sdb_write_to_buffer(void *buffer, const char *text, size_t size) {
    sdb_buffer_append(buffer, text, size);
}

static void append_bytes(sdb_buffer *out, const uint8_t *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    sdb_buffer_append_text(out, "x\"");
    char *text = sdb_buffer_extend(out, 2 * size);
    for (size_t at = 0; text && at < size; at++) {
        text[2 * at] = digits[bytes[at] >> 4];
        text[2 * at + 1] = digits[bytes[at] & 15];
    }
    sdb_buffer_append_byte(out, '"');
}

static void append_leaf(void *buffer, const scn_value *value) {
    sdb_buffer *out = buffer;
    char number[SDB_NUMBER_TEXT_SIZE];
    size_t size = value->data ? value->size : 0;
    switch (value->kind) {
    case SCN_KIND_BOOL: sdb_buffer_append_text(out, value->integer ? "true" : "false"); break;
    case SCN_KIND_INT: sdb_buffer_printf(out, "%" PRId64, value->integer); break;
    case SCN_KIND_UINT: sdb_buffer_printf(out, "%" PRIu64, (uint64_t)value->integer); break;
    case SCN_KIND_ENTITY: sdb_buffer_printf(out, "@%" PRIu64, (uint64_t)value->integer); break;
    case SCN_KIND_FLOAT: sdb_buffer_append(out, number, sdb_format_f64(value->real, number)); break;
    case SCN_KIND_FLOAT32:
        sdb_buffer_append(out, number, sdb_format_f32((float)value->real, number));
        break;
    case SCN_KIND_STRING: sdb_text_quote(out, value->data, size); break;
    case SCN_KIND_BYTES: append_bytes(out, value->data, size); break;
    default: sdb_buffer_append_text(out, "null");
    }
}

size_t scn_value_format(const scn_value *value, char *out_text, size_t capacity) {
    sdb_buffer text = {0};
    sdb_value_write(value, &literal_notation,
                    &(scn_value_writer){sdb_write_to_buffer, append_leaf, &text});
    size_t length = sdb_text_copy_out(text.data, text.failed ? 0 : text.size, out_text, capacity);
    sdb_buffer_free(&text);
    return length;
}

void sdb_path_append_name(sdb_buffer *path, const char *name, size_t size) {
    bool is_bare = sdb_is_identifier(name, size);
    if (path->size) sdb_buffer_append_byte(path, '.');
    if (!is_bare) sdb_buffer_append_byte(path, '`');
    for (size_t at = 0; at < size; at++) {
        if (name[at] == '`') sdb_buffer_append_byte(path, '`');
        sdb_buffer_append(path, name + at, 1);
    }
    if (!is_bare) sdb_buffer_append_byte(path, '`');
}

void sdb_path_append_subscript(sdb_buffer *path, const scn_value *key) {
    size_t length = scn_value_format(key, NULL, 0);
    sdb_buffer_append_byte(path, '[');
    char *text = sdb_buffer_extend(path, length + 1);
    if (!text) return;
    path->failed |= !length || scn_value_format(key, text, length + 1) != length;
    text[length] = ']';
}
