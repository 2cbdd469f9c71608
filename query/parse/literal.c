/* From the tokens of numbers, strings, bytes and ids to their values. */
#include "query/parse/parser.h"

#include "query/values/values.h"
#include "storage/support/number.h"

#include <string.h>

/* 16 for what is not a digit. */
static uint32_t digit_value(char c) {
    if (c >= '0' && c <= '9') return (uint32_t)(c - '0');
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (uint32_t)((c | 0x20) - 'a' + 10) : 16;
}

static uint64_t read_integer(sdb_parser *parser, sdb_extent at, uint32_t first) {
    const char *text = parser->program->text;
    uint64_t number = 0, base = at.end - first > 2 && text[first + 1] == 'x' ? 16 : 10;
    for (uint32_t next = base == 16 ? first + 2 : first; next < at.end; next++) {
        uint64_t digit = digit_value(text[next]);
        if (number > (UINT64_MAX - digit) / base) {
            sdb_parser_fail(parser, SCN_OUT_OF_RANGE, at, "this integer does not fit in 64 bits");
            return 0;
        }
        number = number * base + digit;
    }
    return number;
}

/* The code of a \uXXXX escape, or UINT32_MAX. */
static uint32_t read_code_unit(const char *text) {
    if (text[0] != '\\' || text[1] != 'u') return UINT32_MAX;
    uint32_t code = 0;
    for (size_t at = 2; at < 6; at++) {
        if (digit_value(text[at]) > 15) return UINT32_MAX;
        code = code * 16 + digit_value(text[at]);
    }
    return code;
}

static char *put_character(char *out, uint32_t code) {
    static const uint32_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    uint32_t more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* Returns how many bytes the escape takes, or 0 if it is none. */
static uint32_t read_escape(const char *text, uint32_t *out_code) {
    static const char escapes[] = "\"'\\/bfnrt", meanings[] = "\"'\\/\b\f\n\r\t";
    const char *known = strchr(escapes, text[1]);
    *out_code = known ? (uint32_t)meanings[known - escapes] : read_code_unit(text);
    if (known) return 2;
    if (*out_code < 0xD800 || (*out_code >= 0xE000 && *out_code <= 0xFFFF)) return 6;
    if (*out_code >= 0xDC00) return 0;
    uint32_t low = read_code_unit(text + 6);
    if (low < 0xDC00 || low > 0xDFFF) return 0;
    *out_code = 0x10000 + ((*out_code - 0xD800) << 10) + (low - 0xDC00);
    return 12;
}

/* Zeroed room for what a quoted token holds, which is never longer than the token. */
static char *room_for(sdb_parser *parser, sdb_extent at) {
    return sdb_parser_allocate(parser, at.end - at.start, NULL);
}

static scn_value read_string(sdb_parser *parser, sdb_extent at) {
    const char *text = parser->program->text;
    char *data = room_for(parser, at), *out = data;
    if (!data) return sdb_null();
    for (uint32_t next = at.start + 1; next < at.end - 1;) {
        if (text[next] != '\\') {
            *out++ = text[next++];
            continue;
        }
        uint32_t code, size = read_escape(text + next, &code);
        if (!size) {
            sdb_parser_fail(parser, SCN_SYNTAX,
                            (sdb_extent){next, next + 1 + !(text[next + 1] & 0x80)},
                            text[next + 1] == 'u'
                                ? "\\u takes four hex digits, and a surrogate needs its partner"
                                : "unknown escape; a backslash is written \\\\");
            return sdb_null();
        }
        out = put_character(out, code);
        next += size;
    }
    return sdb_string(data, (size_t)(out - data));
}

static scn_value read_bytes(sdb_parser *parser, sdb_extent at) {
    const char *text = parser->program->text;
    char *data = room_for(parser, at);
    size_t size = 0;
    if (!data) return sdb_null();
    for (uint32_t next = at.start + 2; next < at.end - 1; next += 2) {
        uint32_t high = digit_value(text[next]), low = digit_value(text[next + 1]);
        if (high > 15 || low > 15) {
            sdb_parser_fail(parser, SCN_SYNTAX, at, "bytes are written as pairs of hex digits");
            return sdb_null();
        }
        data[size++] = (char)(high << 4 | low);
    }
    return (scn_value){.kind = SCN_KIND_BYTES, .data = data, .size = size};
}

static scn_value read_id(sdb_parser *parser, sdb_extent at) {
    scn_id id = read_integer(parser, at, at.start + 1);
    if (id < SCN_SCENE) return sdb_entity_value(id);
    sdb_parser_fail(parser, SCN_OUT_OF_RANGE, at, "ids stay under 2^53");
    return sdb_null();
}

scn_value sdb_take_literal(sdb_parser *parser, sdb_token token) {
    sdb_extent at = token.at;
    sdb_take(parser, token);
    switch (token.kind) {
    case SDB_TOKEN_INTEGER: return sdb_unsigned(read_integer(parser, at, at.start));
    case SDB_TOKEN_ID: return read_id(parser, at);
    case SDB_TOKEN_STRING: return read_string(parser, at);
    case SDB_TOKEN_BYTES: return read_bytes(parser, at);
    default: break;
    }
    double real = 0;
    if (!sdb_parse_f64(parser->program->text + at.start, at.end - at.start, &real))
        sdb_parser_fail(parser, SCN_SYNTAX, at, "\"%.*s\" is not a number",
                        SDB_SHOWN(parser->program, at));
    return sdb_float(real);
}
