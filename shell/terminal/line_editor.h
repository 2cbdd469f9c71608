/* Reads lines from a terminal, with editing and a history. */
#ifndef SHELL_LINE_EDITOR_H
#define SHELL_LINE_EDITOR_H

#include "shell/terminal/text.h"

enum { HISTORY_SIZE = 2000 };

/* What Tab does. The editor frees the texts. */
typedef struct tab_answer {
    bool found;
    size_t erased; /* how many bytes before the cursor make way for `inserted` */
    text inserted;
    text list; /* lines to show above the prompt */
} tab_answer;

typedef struct line_editor_options {
    int screen;         /* standard output or standard error */
    bool saves_history; /* an earlier one is loaded in any case */
    tab_answer (*on_tab)(void *context, const char *before_cursor);
    void *context;
} line_editor_options;

typedef struct line_editor line_editor;

/* NULL if it cannot start. */
line_editor *line_editor_open(const line_editor_options *options);
void line_editor_close(line_editor *editor);

typedef enum line_end { LINE_ENTERED, LINE_CANCELLED, LINE_NO_MORE } line_end;

/* Appends the line that is entered, with its line feed. */
line_end line_editor_read(line_editor *editor, const char *prompt, text *lines);
void line_editor_remember(line_editor *editor, const char *entry);

#endif
