#include "shell/terminal/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupt_pending, redraw_pending;

char **system_start(char **arguments) {
    /* With one of them closed, the database would get its number, and results would go into it. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd) return NULL;
    return arguments;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* ---- Signals ---- */

static void note_signal(int number) {
    if (number == SIGINT)
        interrupt_pending = 1;
    else
        redraw_pending = 1;
}

static void catch_signal(int number, unsigned flags) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)flags};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void catch_interrupts(bool interactive) {
    /* Both show as a failed write instead, which is reported after cleaning up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGINT, interactive ? SA_RESTART : SA_RESTART | SA_RESETHAND);
    if (interactive) {
        catch_signal(SIGWINCH, SA_RESTART);
        catch_signal(SIGCONT, SA_RESTART);
    }
}

bool interrupted(void) { return interrupt_pending; }
void interrupt_clear(void) { interrupt_pending = 0; }

wake wait_for_input(int fd, int seconds) {
    if (fd >= FD_SETSIZE) {
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, seconds ? seconds * 1000 : -1);
        return interrupt_pending ? WAKE_INTERRUPTED : WAKE_READABLE;
    }
    /* Signals arrive only inside pselect, so none slips in between the test and the sleep. */
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGWINCH);
    sigaddset(&signals, SIGCONT);
    sigprocmask(SIG_BLOCK, &signals, &before);
    int ready = -1;
    while (ready < 0 && !interrupt_pending && !redraw_pending) {
        fd_set readable;
        FD_ZERO(&readable);
        FD_SET(fd, &readable);
        struct timespec limit = {.tv_sec = seconds};
        ready = pselect(fd + 1, &readable, NULL, NULL, seconds ? &limit : NULL, &before);
        if (ready < 0 && errno != EINTR) ready = 1; /* the read will say what is wrong */
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (interrupt_pending) return WAKE_INTERRUPTED;
    if (ready >= 0) return ready ? WAKE_READABLE : WAKE_TIMEOUT;
    redraw_pending = 0;
    return WAKE_REDRAW;
}

void wait_for_commit(int64_t descriptor) { wait_for_input((int)descriptor, 1); }

/* ---- Streams ---- */

ptrdiff_t stream_read(int stream, char *out_bytes, size_t size) {
    for (wake reason; (reason = wait_for_input(stream, 0)) != WAKE_INTERRUPTED;) {
        if (reason != WAKE_READABLE) continue;
        ssize_t count = read(stream, out_bytes, size);
        if (count >= 0 || errno != EAGAIN) return count;
    }
    return -1;
}

room_left stream_room(int stream, int wait_ms) {
    struct pollfd target = {.fd = stream, .events = POLLOUT};
    return poll(&target, 1, wait_ms) > 0 ? ROOM_SOME : ROOM_NONE;
}

/* A pipe that polls as writable has room for PIPE_BUF bytes. */
ptrdiff_t stream_write(int stream, const char *bytes, size_t size) {
    ssize_t count = write(stream, bytes, smaller(size, PIPE_BUF));
    return count < 0 && (errno == EINTR || errno == EAGAIN) ? 0 : count;
}

bool stream_reader_has_gone(int stream) {
    struct pollfd target = {.fd = stream};
    return poll(&target, 1, 0) > 0 && target.revents & (POLLERR | POLLHUP);
}

bool stream_sync(int stream) { return fsync(stream) == 0; }
bool stream_close(int stream) { return close(stream) == 0; }

/* ---- Terminals ---- */

static struct winsize window_size(int stream) {
    struct winsize size = {0};
    if (!isatty(stream)) return size;
    if (ioctl(stream, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

size_t terminal_columns(int stream) { return window_size(stream).ws_col; }
size_t terminal_rows(int stream) { return window_size(stream).ws_row; }
bool is_terminal(int stream) { return isatty(stream); }
