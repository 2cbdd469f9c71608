#include "shell/terminal/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t interrupt_pending, redraw_pending;

static struct {
    bool possible;
    bool drawn;
    double due;
    unsigned frame;
} bar;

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

static bool understands_escapes(int fd) {
    const char *kind = getenv("TERM");
    return isatty(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_start(bool interactive) {
    /* Both show as a failed write instead, which is reported after cleaning up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_signal(SIGINT, interactive ? SA_RESTART : SA_RESTART | SA_RESETHAND);
    if (interactive) {
        catch_signal(SIGWINCH, SA_RESTART);
        catch_signal(SIGCONT, SA_RESTART);
    }
    bar.possible = understands_escapes(STDERR_FILENO);
    progress_restart();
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

static struct winsize window_size(int fd) {
    struct winsize size = {0};
    if (!isatty(fd)) return size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        size = (struct winsize){.ws_row = 24, .ws_col = 80};
    return size;
}

size_t terminal_columns(int fd) { return window_size(fd).ws_col; }
size_t terminal_rows(int fd) { return window_size(fd).ws_row; }

bool terminal_has_colour(int fd) {
    const char *refusal = getenv("NO_COLOR");
    return understands_escapes(fd) && !(refusal && *refusal);
}

void text_add_style(text *t, bool colour, style chosen) {
    static const char *const codes[] = {"0", "1", "2", "31", "32", "33", "34", "35", "36"};
    if (colour) text_printf(t, "\033[%sm", codes[chosen]);
}

void text_add_styled(text *t, bool colour, style chosen, const char *safe) {
    colour = colour && chosen != STYLE_PLAIN && *safe;
    text_add_style(t, colour, chosen);
    text_add(t, safe);
    text_add_style(t, colour, STYLE_PLAIN);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void say_labelled(style chosen, const char *label, const char *message) {
    text line = {0};
    text_add_styled(&line, terminal_has_colour(STDERR_FILENO), chosen, label);
    text_add_safe_string(&line, message);
    progress_erase();
    fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
}

SDB_VPRINTF(2) static void say_formatted(const char *label, const char *format, va_list list) {
    text message = {0};
    text_vprintf(&message, format, list);
    say_labelled(STYLE_CYAN, label, text_string(&message));
    text_free(&message);
}

void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    say_formatted("", format, list);
    va_end(list);
}

void say_hint(const char *format, ...) {
    va_list list;
    va_start(list, format);
    say_formatted("hint: ", format, list);
    va_end(list);
}

/* Without a total, a block travels along the bar. */
static void draw_bar(uint64_t done, uint64_t total) {
    size_t width = smaller(30, terminal_columns(STDERR_FILENO) / 4), from = 0, to;
    double share = total && done < total ? (double)done / (double)total : 1;
    if (total) {
        to = (size_t)(share * (double)width);
    } else {
        from = bar.frame++ % larger(width, 1);
        to = from + 3;
    }
    text line = {0}, fitted = {0};
    for (size_t i = 0; i < width; i++) text_add(&line, i >= from && i < to ? "█" : "░");
    if (total) text_printf(&line, " %3d%%", (int)(share * 100));
    text_add(&line, "  Ctrl-C cancels");
    text_add_fitted(&fitted, line.data, line.size, terminal_columns(STDERR_FILENO) - 1);
    fprintf(stderr, "\r%s\033[K", text_string(&fitted));
    text_free(&line);
    text_free(&fitted);
    bar.drawn = true;
}

static bool report_progress(void *context, uint64_t done, uint64_t total) {
    (void)context;
    if (bar.possible && seconds_now() >= bar.due) {
        draw_bar(done, total);
        bar.due = seconds_now() + 0.1;
    }
    return !interrupt_pending;
}

const scn_progress shell_progress = {report_progress, NULL};

void progress_restart(void) {
    progress_erase();
    bar.due = seconds_now() + 0.4;
}

void progress_erase(void) {
    if (bar.drawn) fputs("\r\033[K", stderr);
    bar.drawn = false;
}
