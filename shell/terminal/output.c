#include "shell/terminal/output.h"

#include "shell/terminal/files.h"

#include <errno.h>

enum { CHUNK = 64 << 10 };
static const double LONGEST_WAIT = 0.25;

output output_open(int fd) {
    return (output){.fd = fd,
                    .is_terminal = is_terminal(fd),
                    .colour = terminal_has_colour(fd),
                    .wait_left = LONGEST_WAIT};
}

void output_close(output *out) {
    if (out->fd != STANDARD_OUTPUT && !stream_close(out->fd) && !out->error) out->error = errno;
    text_free(&out->pending);
}

size_t output_width(const output *out) {
    return out->is_terminal ? larger(terminal_columns(out->fd), 20) : SIZE_MAX;
}

void output_styled(output *out, style chosen, const char *safe) {
    text_add_styled(&out->pending, out->colour, chosen, safe);
}

static bool becomes_writable(output *out, bool without_limit) {
    room_left left = stream_room(out->fd, 0);
    while (left == ROOM_NONE) {
        if (interrupted() || (!without_limit && out->wait_left <= 0)) return false;
        double start = seconds_now();
        left = stream_room(out->fd, 50);
        out->wait_left -= seconds_now() - start;
    }
    return left == ROOM_SOME || (without_limit && !interrupted());
}

/* Returns how much the reader took. */
static size_t write_available(output *out, const char *bytes, size_t size, bool without_limit) {
    size_t done = 0;
    if (size) progress_restart();
    while (done < size && !out->error && becomes_writable(out, without_limit)) {
        ptrdiff_t written = stream_write(out->fd, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else
            out->error = errno;
    }
    out->cut_short |= done < size && interrupted();
    return done;
}

static void write_or_spool(output *out) {
    const char *bytes = text_string(&out->pending);
    size_t size = out->pending.size,
           done = out->spool ? 0 : write_available(out, bytes, size, out->never_spools);
    if (done < size && !out->error && !out->never_spools) {
        if (!out->spool) out->spool = file_open_spool();
        if (!out->spool)
            write_available(out, bytes + done, size - done, true);
        else if (fwrite(bytes + done, 1, size - done, out->spool) < size - done)
            out->error = errno;
    }
    text_truncate(&out->pending, 0);
}

void output_probe(output *out) {
    if (stream_reader_has_gone(out->fd)) out->error = EPIPE;
}

bool output_step(output *out) {
    if (out->pending.size >= CHUNK) {
        write_or_spool(out);
        if (out->spool) output_probe(out);
    }
    out->cut_short |= interrupted();
    return !out->error && !out->cut_short;
}

static void drain_spool(output *out) {
    char bytes[CHUNK];
    if (fseek(out->spool, 0, SEEK_SET) != 0) out->error = errno;
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, out->spool)) > 0;)
        if (write_available(out, bytes, size, true) < size) break;
    if (ferror(out->spool) && !out->error) out->error = EIO;
    fclose(out->spool);
    out->spool = NULL;
}

void output_drain(output *out) {
    if (out->spool) drain_spool(out);
    write_available(out, text_string(&out->pending), out->pending.size, true);
    text_truncate(&out->pending, 0);
    out->wait_left = LONGEST_WAIT;
}
