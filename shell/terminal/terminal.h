/* What belongs to the whole process: colour, standard error and the progress bar. */
#ifndef SHELL_TERMINAL_H
#define SHELL_TERMINAL_H

#include "scenedb/base.h"
#include "shell/terminal/system.h"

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

void terminal_start(bool interactive);
bool terminal_has_colour(int fd);

/* Switches to a style, and with STYLE_PLAIN back. Adds nothing without `colour`. */
void text_add_style(text *t, bool colour, style chosen);
void text_add_styled(text *t, bool colour, style chosen, const char *safe);

/* For messages and prompts, where nothing can be done about a failure. */
void write_at_once(int fd, const char *safe);

/* Lines for standard error. They may hold users' text. */
SDB_PRINTF(1) void say(const char *format, ...);
SDB_PRINTF(1) void say_hint(const char *format, ...);
void say_labelled(style chosen, const char *label, const char *message);

/* For the library's long calls: it cancels on Ctrl-C, and draws a bar if the work lasts. */
extern const scn_progress shell_progress;
void progress_restart(void);
void progress_erase(void);

#endif
