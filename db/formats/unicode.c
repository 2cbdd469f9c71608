#include "db/formats/unicode.h"

#include "storage/support/text.h"

bool sdb_join_surrogates(uint32_t *code, uint32_t next) {
    if (!sdb_is_high_surrogate(*code) || next >> 10 != 0xDC00 >> 10) return false;
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (next & 0x3FF));
    return true;
}

void sdb_utf8_append(sdb_buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) code = 0xFFFD;
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    sdb_buffer_append_byte(out, (uint8_t)(leads[more] | code >> 6 * more));
    while (more--) sdb_buffer_append_byte(out, (uint8_t)(0x80 | (code >> 6 * more & 0x3F)));
}

bool sdb_hex_read(const char *text, const char *end, size_t digits, uint64_t *out_number) {
    *out_number = 0;
    if ((size_t)(end - text) < digits) return false;
    for (size_t at = 0; at < digits; at++) {
        int c = sdb_fold(text[at]);
        int digit = c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
        if (digit < 0) return false;
        *out_number = *out_number << 4 | (unsigned)digit;
    }
    return true;
}

enum { ESCAPE_SIZE = 6 };

static bool read_unit(const char *text, const char *end, uint64_t *out_unit) {
    return end - text >= ESCAPE_SIZE && text[0] == '\\' && text[1] == 'u' &&
           sdb_hex_read(text + 2, end, 4, out_unit);
}

size_t sdb_unicode_escape_read(const char *text, const char *end, uint32_t *out_code) {
    uint64_t unit = 0;
    if (!read_unit(text, end, &unit)) return 0;
    *out_code = (uint32_t)unit;
    bool paired =
        read_unit(text + ESCAPE_SIZE, end, &unit) && sdb_join_surrogates(out_code, (uint32_t)unit);
    return paired ? 2 * ESCAPE_SIZE : ESCAPE_SIZE;
}
