#include "query/sql/values.h"

#include "db/core/value.h"
#include "storage/support/number.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <math.h>

/* SQLite takes a NULL pointer for a null. */
static const void *data_of(const scn_value *value) { return value->size ? value->data : ""; }

static void append_json_float(sdb_buffer *out, const scn_value *value) {
    char text[SDB_NUMBER_TEXT_SIZE];
    if (isnan(value->real))
        sdb_buffer_append_text(out, "null");
    else if (isinf(value->real))
        sdb_buffer_append_text(out, value->real < 0 ? "-9e999" : "9e999");
    else if (value->kind == SCN_KIND_FLOAT32)
        sdb_buffer_append(out, text, sdb_format_f32((float)value->real, text));
    else
        sdb_buffer_append(out, text, sdb_format_f64(value->real, text));
}

/* In capitals, like SQL's hex(). */
static void append_json_bytes(sdb_buffer *out, const uint8_t *bytes, size_t size) {
    static const uint8_t digits[] = "0123456789ABCDEF";
    sdb_buffer_append_byte(out, '"');
    for (size_t i = 0; i < size; i++) {
        sdb_buffer_append_byte(out, digits[bytes[i] / 16]);
        sdb_buffer_append_byte(out, digits[bytes[i] % 16]);
    }
    sdb_buffer_append_byte(out, '"');
}

static void append_json_leaf(void *buffer, const scn_value *value) {
    sdb_buffer *out = buffer;
    switch (value->kind) {
    case SCN_KIND_BOOL: sdb_buffer_append_text(out, value->integer ? "true" : "false"); break;
    case SCN_KIND_INT:
    case SCN_KIND_ENTITY: sdb_buffer_printf(out, "%" PRId64, value->integer); break;
    case SCN_KIND_UINT: sdb_buffer_printf(out, "%" PRIu64, (uint64_t)value->integer); break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: append_json_float(out, value); break;
    case SCN_KIND_STRING: sdb_text_quote(out, data_of(value), value->size); break;
    case SCN_KIND_BYTES: append_json_bytes(out, value->data, value->size); break;
    default: sdb_buffer_append_text(out, "null");
    }
}

/* False when out of memory. */
static bool json_of(const scn_value *value, sdb_buffer *out) {
    *out = (sdb_buffer){0};
    scn_value_write(value, SCN_NOTATION_JSON,
                    &(scn_value_writer){sdb_write_to_buffer, append_json_leaf, out});
    if (!out->failed) return true;
    sdb_buffer_free(out);
    return false;
}

bool sdb_sql_make_json(scn_value *value, sdb_arena *arena) {
    sdb_buffer json;
    if (value->kind == SCN_KIND_NULL || sdb_value_nests(value)) return true;
    if (!json_of(value, &json)) return false;
    *value = (scn_value){SCN_KIND_STRING, .data = sdb_arena_copy(arena, json.data, json.size),
                         .size = json.size};
    sdb_buffer_free(&json);
    return value->data != NULL;
}

int sdb_sql_bind(sqlite3_stmt *statement, int parameter, const scn_value *value) {
    sdb_buffer json;
    switch (value->kind) {
    case SCN_KIND_UINT:
        if (value->integer < 0)
            return sqlite3_bind_double(statement, parameter, (double)(uint64_t)value->integer);
        /* fall through */
    case SCN_KIND_BOOL:
    case SCN_KIND_INT:
    case SCN_KIND_ENTITY: return sqlite3_bind_int64(statement, parameter, value->integer);
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: return sqlite3_bind_double(statement, parameter, value->real);
    case SCN_KIND_STRING:
        return sqlite3_bind_text64(statement, parameter, data_of(value), value->size,
                                   SQLITE_TRANSIENT, SQLITE_UTF8);
    case SCN_KIND_BYTES:
        return sqlite3_bind_blob64(statement, parameter, data_of(value), value->size,
                                   SQLITE_TRANSIENT);
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT:
    case SCN_KIND_LIST:
        if (!json_of(value, &json)) return SQLITE_NOMEM;
        return sqlite3_bind_text64(statement, parameter, json.data, json.size, sdb_free,
                                   SQLITE_UTF8);
    default: return sqlite3_bind_null(statement, parameter);
    }
}

static int result_json(sqlite3_context *result, const scn_value *value) {
    sdb_buffer json;
    if (!json_of(value, &json)) return SQLITE_NOMEM;
    sqlite3_result_text64(result, json.data, json.size, sdb_free, SQLITE_UTF8);
    return SQLITE_OK;
}

int sdb_sql_result(sqlite3_context *result, const scn_value *value) {
    switch (value->kind) {
    case SCN_KIND_NULL: break;
    case SCN_KIND_BOOL:
    case SCN_KIND_INT:
    case SCN_KIND_ENTITY: sqlite3_result_int64(result, value->integer); break;
    case SCN_KIND_UINT: sqlite3_result_double(result, (double)(uint64_t)value->integer); break;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: sqlite3_result_double(result, value->real); break;
    case SCN_KIND_STRING:
        sqlite3_result_text64(result, data_of(value), value->size, SQLITE_STATIC, SQLITE_UTF8);
        break;
    case SCN_KIND_BYTES:
        sqlite3_result_blob64(result, data_of(value), value->size, SQLITE_STATIC);
        break;
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT:
    case SCN_KIND_LIST: return result_json(result, value);
    }
    return SQLITE_OK;
}
