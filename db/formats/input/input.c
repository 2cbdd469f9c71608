#include "db/formats/input/input.h"

#include "db/formats/unicode.h"
#include "db/saves/sources.h"
#include "storage/packed/unpack.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

scn_status sdb_input_open_source(scn_txn *txn, const scn_source *source, sdb_input *input) {
    scn_error *error = &txn->error;
    *input = (sdb_input){.txn = txn};
    SDB_TRY(sdb_source_check(source, &input->source, error));
    input->is_folder = input->source.path && sdb_path_is_folder(input->source.path);
    if (input->is_folder) return sdb_source_allow_unsealed(&input->source, error);
    SDB_TRY(sdb_reader_open_source(&input->source, &input->reader, error));
    SDB_TRY(sdb_source_is_save(input->reader, &input->is_save, error));
    if (input->is_save) return SCN_OK;
    SDB_TRY(sdb_source_allow_unsealed(&input->source, error));
    SDB_TRY(sdb_reader_receive_all(input->reader, error));
    return sdb_input_select(input, 0, sdb_reader_size(input->reader));
}

scn_status sdb_input_open(scn_txn *txn, const char *path, sdb_input *input) {
    return sdb_input_open_source(txn, &(scn_source){sizeof(scn_source), path}, input);
}

scn_status sdb_input_begin_save(sdb_input *input, const scn_progress *progress, scn_txn **out_txn) {
    return sdb_source_begin(&input->source, input->reader, progress, out_txn, &input->txn->error);
}

void sdb_input_close(sdb_input *input) {
    if (input->reader) sdb_reader_close(input->reader);
    input->reader = NULL;
    sdb_buffer_free(&input->piece);
    sdb_buffer_free(&input->wide);
}

scn_status sdb_input_bytes(sdb_input *input, uint64_t offset, void *out, size_t size) {
    size_t got = 0;
    memset(out, 0, size);
    return sdb_reader_read(input->reader, offset, out, size, &got, &input->txn->error);
}

scn_status sdb_input_select(sdb_input *input, uint64_t start, uint64_t end) {
    char mark[3];
    SDB_TRY(sdb_input_bytes(input, start, mark, sizeof mark));
    size_t size = end - start < sizeof mark ? (size_t)(end - start) : sizeof mark;
    input->encoding = sdb_starts_with(mark, size, "\xFF\xFE")   ? SDB_UTF16_LITTLE
                      : sdb_starts_with(mark, size, "\xFE\xFF") ? SDB_UTF16_BIG
                                                                : SDB_UTF8;
    if (input->encoding != SDB_UTF8) start += 2;
    if (sdb_starts_with(mark, size, "\xEF\xBB\xBF")) start += 3;
    input->start = start;
    input->end = end;
    sdb_input_rewind(input);
    return SCN_OK;
}

static uint32_t wide_unit(const sdb_input *input, size_t at) {
    const uint8_t *bytes = (const uint8_t *)input->wide.data + at;
    bool big = input->encoding == SDB_UTF16_BIG;
    return (uint32_t)bytes[big] | (uint32_t)bytes[!big] << 8;
}

static void convert_wide(sdb_input *input) {
    size_t size = input->wide.size & ~(size_t)1;
    if (size > 2 && input->position < input->end &&
        sdb_is_high_surrogate(wide_unit(input, size - 2))) {
        /* Leave half a pair to the next piece. */
        size -= 2;
        input->position -= 2;
    }
    for (size_t at = 0; at < size; at += 2) {
        uint32_t code = wide_unit(input, at);
        if (at + 2 < size && sdb_join_surrogates(&code, wide_unit(input, at + 2))) at += 2;
        sdb_utf8_append(&input->piece, code);
    }
}

/* CRLF and a lone CR become LF. */
static void convert_line_ends(sdb_input *input) {
    char *text = input->piece.data;
    size_t size = input->piece.size, kept = 0;
    if (!size || (!input->is_after_cr && !memchr(text, '\r', size))) return;
    for (size_t at = 0; at < size; at++) {
        char c = text[at];
        if (c == '\r') {
            text[kept++] = '\n';
        } else if (c != '\n' || !input->is_after_cr) {
            text[kept++] = c;
        }
        input->is_after_cr = c == '\r';
    }
    input->piece.size = kept;
}

static scn_status read_piece(sdb_input *input, size_t wanted) {
    sdb_buffer *target = input->encoding == SDB_UTF8 ? &input->piece : &input->wide;
    uint64_t left = input->end - input->position;
    size_t size = left < wanted ? (size_t)left : wanted;
    input->piece.size = input->wide.size = 0;
    void *bytes = sdb_buffer_extend(target, size);
    if (!bytes) return sdb_no_memory(&input->txn->error);
    SDB_TRY(sdb_reader_read(input->reader, input->position, bytes, size, &target->size,
                            &input->txn->error));
    input->position += target->size;
    if (target == &input->wide) convert_wide(input);
    convert_line_ends(input);
    return input->piece.failed ? sdb_no_memory(&input->txn->error) : SCN_OK;
}

scn_status sdb_input_next(sdb_input *input, size_t wanted, sdb_bytes *out_piece) {
    *out_piece = (sdb_bytes){"", 0};
    if (input->position > input->furthest) input->furthest = input->position;
    if (input->progress_total)
        SDB_TRY(sdb_txn_progress(input->txn, input->furthest, input->progress_total));
    SDB_TRY(read_piece(input, wanted));
    if (input->piece.size) *out_piece = (sdb_bytes){input->piece.data, input->piece.size};
    return SCN_OK;
}

scn_status sdb_input_text(sdb_input *input, uint64_t offset, char *out, size_t size) {
    memset(out, 0, size);
    sdb_input_rewind(input);
    do {
        SDB_TRY(read_piece(input, SDB_INPUT_PIECE));
        const char *text = input->piece.data;
        size_t skipped = offset < input->piece.size ? (size_t)offset : input->piece.size;
        offset -= skipped;
        for (size_t at = skipped; at < input->piece.size && size; at++, size--) *out++ = text[at];
    } while (input->piece.size && size);
    return SCN_OK;
}

/* ---- Messages ---- */

int sdb_excerpt_size(const char *text) {
    enum { MAX_EXCERPT_SIZE = 40 };
    size_t size = 0;
    while (size < MAX_EXCERPT_SIZE && ((uint8_t)text[size] >= ' ' || text[size] == '\t')) size++;
    return (int)sdb_utf8_prefix(text, size);
}

void sdb_input_error(const sdb_input *input, scn_status status, uint64_t line, const char *format,
                     ...) {
    scn_error *error = &input->txn->error;
    char place[32] = "";
    va_list arguments;
    va_start(arguments, format);
    sdb_error_set_va(error, status, format, arguments);
    va_end(arguments);
    if (line) (void)snprintf(place, sizeof place, "line %" PRIu64 ": ", line);
    sdb_error_set(error, status, "%s: %s%s", input->source.name, place, error->message);
}

scn_status sdb_input_check_conflict(const sdb_input *input, uint64_t line, const char *text,
                                    size_t size) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    for (size_t at = 0; at < SDB_COUNT(markers); at++) {
        if (sdb_starts_with(text, size, markers[at]))
            return sdb_input_fail(
                input, line, "a merge-conflict marker (%s); finish the merge first", markers[at]);
    }
    return SCN_OK;
}

static bool is_fault_of_file(scn_status status) {
    switch (status) {
    case SCN_BAD_INPUT:
    case SCN_LIMIT:
    case SCN_INVALID:
    case SCN_EXISTS:
    case SCN_NOT_FOUND:
    case SCN_WRONG_TYPE:
    case SCN_OUT_OF_RANGE: return true;
    default: return false;
    }
}

scn_status sdb_input_locate_line(const sdb_input *input, uint64_t line, scn_status status) {
    if (!is_fault_of_file(status)) return status;
    if (status != SCN_LIMIT && status != SCN_WRONG_TYPE) status = SCN_BAD_INPUT;
    sdb_input_error(input, status, line, "%s", input->txn->error.message);
    return status;
}

scn_status sdb_input_find_place(sdb_input *input, uint64_t offset, sdb_input_place *out_place) {
    enum { LONG_LINE = 1000 }; /* as in minified JSON */
    sdb_input_place place = {.line = 1};
    uint64_t line_start = 0, seen = 0;
    sdb_input_rewind(input);
    do {
        SDB_TRY(read_piece(input, SDB_INPUT_PIECE));
        const char *text = input->piece.data;
        for (size_t at = 0; at < input->piece.size && seen < offset; at++, seen++) {
            if (text[at] != '\n') continue;
            place.line++;
            line_start = seen + 1;
        }
    } while (input->piece.size && seen < offset);
    if (seen == offset && offset - line_start >= LONG_LINE) place.column = offset - line_start + 1;
    *out_place = place;
    return sdb_input_text(input, line_start, out_place->head, sizeof out_place->head);
}

scn_status sdb_input_locate(sdb_input *input, uint64_t offset, scn_status status) {
    scn_error *error = &input->txn->error;
    sdb_input_place place;
    if (!is_fault_of_file(status)) return status;
    SDB_TRY(sdb_input_find_place(input, offset, &place));
    SDB_TRY(sdb_input_check_conflict(input, place.line, place.head, sizeof place.head));
    if (place.column)
        sdb_error_set(error, status, "column %" PRIu64 ": %s", place.column, error->message);
    return sdb_input_locate_line(input, place.line, status);
}

bool sdb_path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && sdb_text_equal_folded(dot, extension);
}
