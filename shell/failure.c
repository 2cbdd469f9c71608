/* The report of a failure: its line, its cause, and a caret under the fault. */
#include "shell/hints.h"
#include "shell/run.h"

enum { EXCERPT_WIDTH = 160 /* off a terminal */, MARKER_LENGTH = 7 };

/* Shows the line that holds the fault, or of a long line the part around it, and points at it. */
static void print_caret(const char *statement, size_t offset, size_t length) {
    size_t start = offset, end = offset + strcspn(statement + offset, "\r\n");
    while (start > 0 && statement[start - 1] != '\n') start--;
    text before = {0}, rest = {0}, excerpt = {0};
    text_add_safe(&before, statement + start, offset - start);
    text_add_safe(&rest, statement + offset, smaller(length, end - offset));
    size_t marked = display_width(rest.data, rest.size);
    text_truncate(&rest, 0);
    text_add_safe(&rest, statement + offset, end - offset);

    size_t room = larger(terminal_columns(STANDARD_ERROR), 30) - 4;
    if (!is_terminal(STANDARD_ERROR)) room = EXCERPT_WIDTH;
    size_t kept = suffix_that_fits(text_string(&before), before.size, room * 2 / 3);
    if (kept < before.size) text_add(&excerpt, "…");
    text_add(&excerpt, text_string(&before) + before.size - kept);
    size_t indent = display_width(excerpt.data, excerpt.size);
    text_add_bytes(&excerpt, rest.data, prefix_that_fits(rest.data, rest.size, room - indent));
    say("  %s", text_string(&excerpt));

    text_truncate(&excerpt, 0);
    text_repeat(&excerpt, " ", indent + 2);
    text_repeat(&excerpt, "^", larger(smaller(marked, room - indent), 1));
    say_labelled(STYLE_RED, excerpt.data, "");
    text_free(&before);
    text_free(&rest);
    text_free(&excerpt);
}

static bool is_conflict_marker(const char *line) {
    const char first[] = {line[0], '\0'};
    return line[0] && strchr("<=>|", line[0]) && strspn(line, first) == MARKER_LENGTH;
}

/* The parser stumbles on the marker's line, or SQLite does without saying where. */
static void explain_conflict_marker(const char *statement, scn_error *error) {
    if (error->status != SCN_SYNTAX && error->status != SCN_INVALID) return;
    for (const char *line = statement; *line;) {
        int32_t start = (int32_t)(line - statement), length = (int32_t)strcspn(line, "\n");
        bool at_fault = error->offset < 0
                            ? error->status == SCN_SYNTAX
                            : error->offset >= start && error->offset <= start + length;
        if (at_fault && is_conflict_marker(line)) {
            *error = (scn_error){SCN_SYNTAX, start, MARKER_LENGTH,
                                 "this is a merge conflict marker; resolve the conflict first"};
            return;
        }
        line += length;
        if (*line) line++;
    }
}

static int exit_status_of(const call *c) {
    scn_status status = c->error.status;
    if (!c->bad_file) return EXIT_FAILED;
    if (status == SCN_KEY_NEEDED || status == SCN_WRONG_KEY || status == SCN_NOT_SEALED)
        return EXIT_BAD_SEAL;
    return EXIT_BAD_FILE;
}

void report_failure(const call *c, source_line where) {
    if (c->error.status == SCN_OK) return;
    scn_error explained = c->error;
    if (c->statement) explain_conflict_marker(c->statement, &explained);
    const scn_error *error = &explained;
    text advice = {0};
    advise_on_save(c, &explained, &advice);
    c->shell->exit_status = exit_status_of(c);
    bool placed = c->statement && error->offset >= 0;
    size_t offset = placed ? smaller((size_t)error->offset, strlen(c->statement)) : 0;
    for (size_t i = 0; where.line && i < offset; i++) where.line += c->statement[i] == '\n';

    text message = {0};
    if (where.file) text_printf(&message, "%s, ", where.file);
    if (where.line) text_printf(&message, "line %zu: ", where.line);
    text_add(&message, error->status == SCN_CANCELLED ? "cancelled" : error->message);
    say_labelled(STYLE_RED, "error: ", message.data);
    text_free(&message);
    if (placed && error->status != SCN_CANCELLED)
        print_caret(c->statement, offset, (size_t)error->length);
    if (advice.size) say_hint("%s", advice.data);
    text_free(&advice);
    if (placed && !c->hint.size) hint_at_fault(c->statement, offset, (size_t)error->length);
}
