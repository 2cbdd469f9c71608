/* What belongs to the whole process: signals, the terminal, standard error and the progress bar. */
#ifndef SHELL_TERMINAL_H
#define SHELL_TERMINAL_H

#include "scenedb/base.h"
#include "shell/terminal/text.h"

typedef enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_BLUE,
    STYLE_MAGENTA,
    STYLE_CYAN
} style;

/* Without `interactive`, a second Ctrl-C ends the program at once. */
void terminal_start(bool interactive);

/* Whether Ctrl-C was pressed since the last interrupt_clear. */
bool interrupted(void);
void interrupt_clear(void);

typedef enum wake { WAKE_READABLE, WAKE_INTERRUPTED, WAKE_REDRAW, WAKE_TIMEOUT } wake;

/* Sleeps until `fd` can be read, Ctrl-C is pressed, the terminal needs redrawing, or `seconds` have
 * passed; 0 is no limit. */
wake wait_for_input(int fd, int seconds);

/* 0 if `fd` is not a terminal. */
size_t terminal_columns(int fd);
size_t terminal_rows(int fd);
bool terminal_has_colour(int fd);

/* Switches to a style, and with STYLE_PLAIN back. Adds nothing without `colour`. */
void text_add_style(text *t, bool colour, style chosen);
void text_add_styled(text *t, bool colour, style chosen, const char *safe);

double seconds_now(void);

/* Lines for standard error. They may hold users' text. */
SDB_PRINTF(1) void say(const char *format, ...);
SDB_PRINTF(1) void say_hint(const char *format, ...);
void say_labelled(style chosen, const char *label, const char *message);

/* For the library's long calls: it cancels on Ctrl-C, and draws a bar if the work lasts. */
extern const scn_progress shell_progress;
void progress_restart(void);
void progress_erase(void);

#endif
