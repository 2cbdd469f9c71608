/* Values as the literals of the language. */
#include "scenedb/value.h"

#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>

enum { DEEPEST_LIST = 200 };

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

static void append_value(sdb_buffer *out, const scn_value *value, unsigned depth) {
    char number[SDB_NUMBER_TEXT_SIZE];
    size_t size = value->data ? value->size : 0;
    switch (depth > DEEPEST_LIST ? SCN_KIND_NULL : value->kind) {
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
    case SCN_KIND_LIST:
        sdb_buffer_append_byte(out, '[');
        for (size_t at = 0; at < size; at++) {
            if (at) sdb_buffer_append_text(out, ", ");
            append_value(out, (const scn_value *)value->data + at, depth + 1);
        }
        sdb_buffer_append_byte(out, ']');
        break;
    default: sdb_buffer_append_text(out, "null");
    }
}

size_t scn_value_format(const scn_value *value, char *out_text, size_t capacity) {
    sdb_buffer text = {0};
    append_value(&text, value ? value : &(scn_value){SCN_KIND_NULL}, 0);
    size_t length = sdb_text_copy_out(text.data, text.failed ? 0 : text.size, out_text, capacity);
    sdb_buffer_free(&text);
    return length;
}
