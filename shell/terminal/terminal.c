#include "shell/terminal/terminal.h"

#include <stdlib.h>
#include <string.h>

static struct {
    bool possible;
    bool drawn;
    double due;
    unsigned frame;
} bar;

static bool understands_escapes(int fd) {
    const char *kind = getenv("TERM");
    return is_terminal(fd) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_start(bool interactive) {
    catch_interrupts(interactive);
    bar.possible = understands_escapes(STANDARD_ERROR);
    progress_restart();
}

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

void write_at_once(int fd, const char *safe) {
    ptrdiff_t written = 0;
    for (size_t left = strlen(safe); left && written >= 0; left -= (size_t)written) {
        safe += written;
        written = stream_write(fd, safe, left);
    }
}

void say_labelled(style chosen, const char *label, const char *message) {
    text line = {0};
    text_add_styled(&line, terminal_has_colour(STANDARD_ERROR), chosen, label);
    text_add_safe_string(&line, message);
    text_add(&line, "\n");
    progress_erase();
    write_at_once(STANDARD_ERROR, line.data);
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
    size_t width = smaller(30, terminal_columns(STANDARD_ERROR) / 4), from = 0, to;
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
    text_add(&fitted, "\r");
    text_add_fitted(&fitted, line.data, line.size, terminal_columns(STANDARD_ERROR) - 1);
    text_add(&fitted, "\033[K");
    write_at_once(STANDARD_ERROR, fitted.data);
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
    return !interrupted();
}

const scn_progress shell_progress = {report_progress, NULL};

void progress_restart(void) {
    progress_erase();
    bar.due = seconds_now() + 0.4;
}

void progress_erase(void) {
    if (bar.drawn) write_at_once(STANDARD_ERROR, "\r\033[K");
    bar.drawn = false;
}
