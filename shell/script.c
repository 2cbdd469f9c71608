/* Cutting text into statements, and reading scripts as people and their editors save them. A
 * statement runs as soon as it is whole, so another program can drive the shell through a pipe. */
#include "shell/run.h"

#include <errno.h>
#include <stdlib.h>

enum { READ_SIZE = 64 << 10, DEEPEST_SCRIPT = 16 };

static void advance(source_line *where, const char *passed, size_t size) {
    for (size_t i = 0; where->line && i < size; i++) where->line += passed[i] == '\n';
}

/* Runs the statements in the first `size` bytes and removes them. With `more_to_come`, one that is
 * not finished stays. */
static bool run_pending(shell *sh, text *pending, size_t size, bool more_to_come,
                        source_line *where) {
    if (!size) return true;
    char cut = pending->data[size];
    pending->data[size] = '\0';
    text statement = {0};
    size_t at = 0;
    bool done = true;
    while (done && !sh->quitting && at < size) {
        scn_statement_span span;
        bool found = scn_statement_split(pending->data + at, &span);
        if (found && !span.finished && more_to_come) break;
        if (!found) span = (scn_statement_span){.start = size - at, .next = size - at};
        advance(where, pending->data + at, span.start);
        text_truncate(&statement, 0);
        text_add_bytes(&statement, pending->data + at + span.start, span.length);
        if (found && sh->out.error == EPIPE) {
            sh->exit_status = EXIT_PIPE_CLOSED;
            done = false;
        }
        if (found && done) done = run_statement(sh, text_string(&statement), *where);
        advance(where, pending->data + at + span.start, span.next - span.start);
        at += span.next;
    }
    text_free(&statement);
    pending->data[size] = cut;
    memmove(pending->data, pending->data + at, pending->size - at);
    text_truncate(pending, pending->size - at);
    return done;
}

bool run_text(shell *sh, const char *statements) {
    text pending = {0};
    text_add(&pending, statements);
    source_line where = {0};
    if (!sh->interactive && strchr(statements, '\n')) where.line = 1;
    bool done = run_pending(sh, &pending, pending.size, false, &where);
    text_free(&pending);
    return done;
}

typedef enum encoding { UNKNOWN, UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct reader {
    int fd;
    encoding encoding;
    text raw;     /* read, and not yet decoded */
    text pending; /* UTF-8 with LF line ends, not yet run */
    bool after_return, ended, met_nul;
} reader;

static size_t detect_encoding(reader *r) {
    const char *bytes = text_string(&r->raw);
    if (r->raw.size < 2 && *bytes & 0x80 && !r->ended) return 0;
    r->encoding = starts_with(bytes, "\xff\xfe")   ? UTF16_LITTLE
                  : starts_with(bytes, "\xfe\xff") ? UTF16_BIG
                                                   : UTF8;
    return r->encoding == UTF8 ? 0 : 2; /* the library skips the mark of UTF-8 */
}

static int32_t utf16_unit(const reader *r, size_t at) {
    const unsigned char *bytes = (const unsigned char *)r->raw.data + at;
    return r->encoding == UTF16_BIG ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
}

/* Gives a byte of UTF-8 or a character of UTF-16. Returns its size, or 0 until more is read. */
static size_t next_unit(const reader *r, size_t at, int32_t *out_unit) {
    size_t left = r->raw.size - at;
    if (r->encoding == UNKNOWN || left < (r->encoding == UTF8 ? 1U : 2U)) return 0;
    *out_unit = r->encoding == UTF8 ? (unsigned char)r->raw.data[at] : utf16_unit(r, at);
    if (r->encoding == UTF8) return 1;
    if ((*out_unit & 0xfc00) != 0xd800) return 2;
    if (left < 4) return 0;
    if ((utf16_unit(r, at + 2) & 0xfc00) != 0xdc00) return 2;
    *out_unit = 0x10000 + ((*out_unit & 0x3ff) << 10 | (utf16_unit(r, at + 2) & 0x3ff));
    return 4;
}

static void decode(reader *r) {
    size_t at = r->encoding == UNKNOWN ? detect_encoding(r) : 0;
    int32_t unit;
    for (size_t size; (size = next_unit(r, at, &unit)) > 0; at += size) {
        r->met_nul = unit == 0;
        if (r->met_nul) break;
        bool repeats_line_end = unit == '\n' && r->after_return;
        r->after_return = unit == '\r';
        if (repeats_line_end) continue;
        if (unit == '\r') unit = '\n';
        if (r->encoding == UTF8)
            *text_extend(&r->pending, 1) = (char)unit;
        else
            text_add_character(&r->pending, unit);
    }
    memmove(r->raw.data, r->raw.data + at, r->raw.size - at);
    text_truncate(&r->raw, r->raw.size - at);
}

/* The more is pending, the more is asked for, so a long statement is not scanned over and over. */
static bool read_more(call *c, reader *r) {
    if (r->met_nul) return fail(c, "this is not text: it holds a NUL byte");
    if (r->raw.size && r->ended) return fail(c, "the text ends in the middle of a character");
    if (r->pending.size > SCN_MAX_STATEMENT + READ_SIZE)
        return fail(c, "the statement is longer than %zu MiB", SCN_MAX_STATEMENT >> 20);

    size_t had = r->raw.size, wanted = larger(READ_SIZE, r->pending.size);
    ptrdiff_t got = stream_read(r->fd, text_extend(&r->raw, wanted), wanted);
    if (got < 0 && interrupted()) return fail(c, "cancelled");
    if (got < 0) return fail(c, "cannot read the script: %s", strerror(errno));
    text_truncate(&r->raw, had + (size_t)got);
    r->ended = got == 0;
    decode(r);
    return true;
}

bool run_script(shell *sh, int fd, const char *file) {
    reader r = {.fd = fd};
    source_line where = {file, 1};
    call c = {.shell = sh};
    bool done = true;
    for (bool last = false; done && !last && !sh->quitting;) {
        done = read_more(&c, &r);
        if (!done) report_failure(&c, where);
        last = r.ended && !r.raw.size;
        size_t whole_lines = r.pending.size;
        while (!last && whole_lines && r.pending.data[whole_lines - 1] != '\n') whole_lines--;
        done = done && run_pending(sh, &r.pending, whole_lines, !last, &where);
    }
    text_free(&r.raw);
    text_free(&r.pending);
    return done;
}

/* A transaction that was open before the script is not the script's to roll back. */
bool command_read(call *c) {
    shell *sh = c->shell;
    const char *path = c->arguments[0].word.data;
    if (sh->script_depth == DEEPEST_SCRIPT)
        return fail(c, "scripts read one another more than %d deep", DEEPEST_SCRIPT);
    int fd = stream_open(path);
    if (fd < 0) return fail(c, "cannot read %s: %s", path, strerror(errno));
    bool had_transaction = open_transaction(sh);
    sh->script_depth++;
    bool done = run_script(sh, fd, path);
    sh->script_depth--;
    stream_close(fd);
    if (!done && !had_transaction) roll_back(sh);
    return done;
}
