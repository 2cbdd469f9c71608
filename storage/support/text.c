#include "storage/support/text.h"

#include "scenedb/base.h"

#include <stdio.h>
#include <string.h>

/* The length of the well-formed character at `text`, or 0. */
static size_t decode(const uint8_t *text, size_t size, uint32_t *out_code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *out_code = text[0];
    if (text[0] < 0x80) return 1;
    if (text[0] < 0xC0 || text[0] > 0xF4) return 0;
    size_t length = text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    if (length > size) return 0;
    uint32_t code = text[0] & (0x7FU >> length);
    for (size_t at = 1; at < length; at++) {
        if ((text[at] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[at] & 0x3FU);
    }
    *out_code = code;
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

/* Names and keys are mostly this. Reads that overlap take the place of a loop. */
static bool is_short_ascii(const uint8_t *bytes, size_t size) {
    uint32_t fours[4];
    if (size < sizeof *fours || size > sizeof fours) return false;
    size_t last = size - sizeof *fours, step = last < sizeof *fours ? last : sizeof *fours;
    memcpy(&fours[0], bytes, sizeof *fours);
    memcpy(&fours[1], bytes + step, sizeof *fours);
    memcpy(&fours[2], bytes + last - step, sizeof *fours);
    memcpy(&fours[3], bytes + last, sizeof *fours);
    return !((fours[0] | fours[1] | fours[2] | fours[3]) & 0x80808080U);
}

size_t sdb_utf8_prefix(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (is_short_ascii(bytes, size)) return size;
    size_t at = 0;
    while (at < size) {
        uint64_t eight = UINT64_MAX;
        if (size - at >= sizeof eight) memcpy(&eight, bytes + at, sizeof eight);
        if (!(eight & 0x8080808080808080U)) { /* all ASCII */
            at += sizeof eight;
            continue;
        }
        uint32_t code;
        size_t length = bytes[at] < 0x80 ? 1 : decode(bytes + at, size - at, &code);
        if (!length) break;
        at += length;
    }
    return at;
}

size_t sdb_utf8_without_cut(const char *text, size_t size) {
    for (size_t have = 1; have <= 3 && have <= size; have++) {
        uint8_t byte = (uint8_t)text[size - have];
        if (byte < 0x80 || byte > 0xF4) break;
        if (byte < 0xC0) continue;
        size_t needs = byte >= 0xF0 ? 4 : byte >= 0xE0 ? 3 : 2;
        return have < needs ? size - have : size;
    }
    return size;
}

/* Control characters, line separators, the marks that reorder a line, the byte-order mark, and the
 * two characters that XML cannot hold. */
static bool is_unprintable(uint32_t code) {
    if (code < 0xA0) return code < 0x20 || code >= 0x7F;
    return (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

static size_t plain_prefix(const char *text, size_t size, bool for_quotes) {
    size_t at = 0;
    while (at < size) {
        uint32_t code;
        size_t length = decode((const uint8_t *)text + at, size - at, &code);
        if (!length || is_unprintable(code) || (for_quotes && (code == '"' || code == '\\'))) break;
        at += length;
    }
    return at;
}

/* A piece of escaped text: a run that stays as it is, or one character's escape. */
typedef struct piece {
    const char *text;
    size_t size;
    char escape[sizeof "\\uffff"];
} piece;

/* Returns how many bytes of `text` the piece stands for. */
static size_t next_piece(const char *text, size_t size, bool for_quotes, piece *out) {
    out->text = text;
    out->size = plain_prefix(text, size, for_quotes);
    if (out->size) return out->size;

    uint32_t code;
    size_t length = decode((const uint8_t *)text, size, &code);
    switch (length ? code : UINT32_MAX) {
    case UINT32_MAX: out->text = for_quotes ? "\\ufffd" : "\xEF\xBF\xBD"; break;
    case '"': out->text = "\\\""; break;
    case '\\': out->text = "\\\\"; break;
    case '\n': out->text = "\\n"; break;
    case '\r': out->text = "\\r"; break;
    case '\t': out->text = "\\t"; break;
    default:
        snprintf(out->escape, sizeof out->escape, "\\u%04x", (unsigned)(uint16_t)code);
        out->text = out->escape;
    }
    out->size = strlen(out->text);
    return length ? length : 1;
}

void sdb_text_quote(sdb_buffer *out, const char *text, size_t size) {
    sdb_buffer_append_byte(out, '"');
    for (size_t at = 0; at < size;) {
        piece next;
        at += next_piece(text + at, size - at, true, &next);
        sdb_buffer_append(out, next.text, next.size);
    }
    sdb_buffer_append_byte(out, '"');
}

size_t scn_text_escape(const char *text, size_t size, bool for_quotes, char *out_text,
                       size_t capacity) {
    size_t length = sdb_text_copy_out("", 0, out_text, capacity);
    for (size_t at = 0; text && at < size;) {
        piece next;
        at += next_piece(text + at, size - at, for_quotes, &next);
        if (out_text && length < capacity)
            sdb_text_copy_out(next.text, next.size, out_text + length, capacity - length);
        length += next.size;
    }
    return length;
}

static bool is_bare(uint32_t code) {
    if (code >= 0x80) return !is_unprintable(code);
    return ((code | 0x20) >= 'a' && (code | 0x20) <= 'z') || (code >= '0' && code <= '9') ||
           code == '_' || code == '-' || code == '.';
}

bool sdb_text_is_bare(const char *text) {
    size_t size = strlen(text);
    if (!size || !strcmp(text, ".") || !strcmp(text, "..")) return false;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = decode((const uint8_t *)text + at, size - at, &code);
        if (!length || !is_bare(code)) return false;
    }
    return true;
}

bool sdb_text_equal_folded(const char *a, const char *b) {
    for (; *a && sdb_fold(*a) == sdb_fold(*b); a++) b++;
    return *a == *b;
}

size_t sdb_text_copy_out(const char *text, size_t size, char *out, size_t capacity) {
    if (!out || !capacity) return size;
    size_t kept = size < capacity ? size : capacity - 1;
    while (kept && kept < size && ((uint8_t)text[kept] & 0xC0) == 0x80) kept--;
    if (kept) memcpy(out, text, kept);
    out[kept] = '\0';
    return size;
}

enum { LONGEST_HINT = 64 };

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Insertions, deletions, changes and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    size_t rows[3][LONGEST_HINT + 1] = {{0}};
    for (size_t j = 0; j <= b_size; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_size; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_size; j++) {
            row[j] = least(above[j - 1] + (sdb_fold(a[i - 1]) != sdb_fold(b[j - 1])),
                           least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void sdb_hint_offer(sdb_hint *hint, const char *candidate) {
    size_t typed_size = strlen(hint->typed), candidate_size = strlen(candidate);
    if (typed_size > LONGEST_HINT || candidate_size > LONGEST_HINT) return;
    size_t distance = edit_distance(hint->typed, typed_size, candidate, candidate_size);
    if (distance > 1 + typed_size / 4 || (hint->best && distance >= hint->distance)) return;
    hint->best = candidate;
    hint->distance = distance;
}
