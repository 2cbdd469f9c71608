/* A text file, read in pieces, and messages that name a place in it. The text is UTF-8 without a
 * byte-order mark, and each line ends in LF. Offsets count the bytes of that text. */
#ifndef SDB_INPUT_H
#define SDB_INPUT_H

#include "db/core/txn.h"
#include "db/formats/unicode.h"
#include "storage/platform/platform.h"

enum { SDB_INPUT_PIECE = 64 << 10 };

typedef enum sdb_text_encoding { SDB_UTF8, SDB_UTF16_LITTLE, SDB_UTF16_BIG } sdb_text_encoding;

typedef struct sdb_input {
    scn_txn *txn;
    scn_source source; /* checked; what it points to is borrowed */
    sdb_reader *reader;
    bool is_save, is_folder; /* so it has no text */
    sdb_text_encoding encoding;
    uint64_t start, position, end; /* in the file */
    uint64_t progress_total;       /* reading reports `furthest` of this, unless it is 0 */
    uint64_t furthest;             /* keeps progress from going back after a rewind */
    bool is_after_cr;              /* the last piece ended in a CR */
    sdb_buffer piece, wide;
} sdb_input;

/* Close it also when these fail. */
scn_status sdb_input_open_source(scn_txn *txn, const scn_source *source, sdb_input *input);
scn_status sdb_input_open(scn_txn *txn, const char *path, sdb_input *input);
void sdb_input_close(sdb_input *input);

/* Checks a save and begins a read transaction on it. */
scn_status sdb_input_begin_save(sdb_input *input, const scn_progress *progress, scn_txn **out_txn);

/* Narrows the text to a part of the file. */
scn_status sdb_input_select(sdb_input *input, uint64_t start, uint64_t end);

static inline void sdb_input_rewind(sdb_input *input) {
    input->position = input->start;
    input->is_after_cr = false;
}

/* Borrows the text of about the next `wanted` bytes, until the next call. Empty only at the end. */
scn_status sdb_input_next(sdb_input *input, size_t wanted, sdb_bytes *out_piece);

/* Fills `out` with the file's own bytes, and with zeros past its end. */
scn_status sdb_input_bytes(sdb_input *input, uint64_t offset, void *out, size_t size);

/* Fills `out` with the text from `offset` on, and with zeros past its end. It moves the position.
 */
scn_status sdb_input_text(sdb_input *input, uint64_t offset, char *out, size_t size);

typedef struct sdb_input_place {
    uint64_t line;
    uint64_t column; /* 0 unless the line is so long that its number is no help */
    char head[8];    /* how the line starts, padded with zeros */
} sdb_input_place;

/* It moves the position. */
scn_status sdb_input_find_place(sdb_input *input, uint64_t offset, sdb_input_place *out_place);

/* How many bytes a message should quote of a text that ends in NUL: a few words of one line. */
int sdb_excerpt_size(const char *text);

/* Sets the transaction's error to "PATH: line N: ...". Line 0 leaves the line out. */
SDB_PRINTF(4)
void sdb_input_error(const sdb_input *input, scn_status status, uint64_t line, const char *format,
                     ...);

#define sdb_input_fail(input, line, ...)                                                           \
    (sdb_input_error((input), SCN_BAD_INPUT, (line), __VA_ARGS__), SCN_BAD_INPUT)

/* Puts the path and the line of `offset` before the transaction's message, and returns `status`. If
 * that line is a merge-conflict marker, the message says so instead. It moves the position. */
scn_status sdb_input_locate(sdb_input *input, uint64_t offset, scn_status status);

/* The same for a known line, if the status tells of a fault in the file and not in the system. */
scn_status sdb_input_locate_line(const sdb_input *input, uint64_t line, scn_status status);

/* Fails if the line that starts at `text` is a merge-conflict marker. */
scn_status sdb_input_check_conflict(const sdb_input *input, uint64_t line, const char *text,
                                    size_t size);

/* In any letter case. `extension` has its dot. */
bool sdb_path_has_extension(const char *path, const char *extension);

#endif
