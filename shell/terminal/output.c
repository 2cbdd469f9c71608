#include "shell/terminal/output.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

enum { CHUNK = 64 << 10 };
static const double LONGEST_WAIT = 0.25;

output output_open(int fd) {
    return (output){.fd = fd,
                    .is_terminal = isatty(fd),
                    .colour = terminal_has_colour(fd),
                    .wait_left = LONGEST_WAIT};
}

void output_close(output *out) {
    if (out->fd != STDOUT_FILENO && close(out->fd) != 0 && !out->error) out->error = errno;
    text_free(&out->pending);
}

size_t output_width(const output *out) {
    return out->is_terminal ? larger(terminal_columns(out->fd), 20) : SIZE_MAX;
}

void output_styled(output *out, style chosen, const char *safe) {
    text_add_styled(&out->pending, out->colour, chosen, safe);
}

static bool becomes_writable(output *out, bool without_limit) {
    struct pollfd target = {.fd = out->fd, .events = POLLOUT};
    while (poll(&target, 1, 0) <= 0) {
        if (interrupted() || (!without_limit && out->wait_left <= 0)) return false;
        double start = seconds_now();
        poll(&target, 1, 50);
        out->wait_left -= seconds_now() - start;
    }
    return true;
}

/* Returns how much the reader took. A pipe that polls as writable has room for PIPE_BUF bytes. */
static size_t write_available(output *out, const char *bytes, size_t size, bool without_limit) {
    size_t done = 0;
    if (size) progress_restart();
    while (done < size && !out->error && becomes_writable(out, without_limit)) {
        ssize_t written = write(out->fd, bytes + done, smaller(size - done, PIPE_BUF));
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR && errno != EAGAIN)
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
        if (!out->spool) out->spool = tmpfile();
        if (!out->spool)
            write_available(out, bytes + done, size - done, true);
        else if (fwrite(bytes + done, 1, size - done, out->spool) < size - done)
            out->error = errno;
    }
    text_truncate(&out->pending, 0);
}

void output_probe(output *out) {
    struct pollfd target = {.fd = out->fd};
    if (poll(&target, 1, 0) > 0 && target.revents & (POLLERR | POLLHUP)) out->error = EPIPE;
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
