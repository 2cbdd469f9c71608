/* Running one statement: dispatch, results, and the report of a failure. */
#include "shell/commands/arguments.h"
#include "shell/state/target.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXCERPT_WIDTH = 160 }; /* off a terminal */

/* ---- Failures ---- */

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

    size_t room = larger(terminal_columns(STDERR_FILENO), 30) - 4;
    if (!isatty(STDERR_FILENO)) room = EXCERPT_WIDTH;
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

/* Word processors and web pages put these in, and they are hard to see. */
static void name_look_alikes(const char *statement) {
    static const char *const look_alikes[][2] = {{"\u00a0", "a no-break space"},
                                                 {"\u200b", "a zero-width space"},
                                                 {"\u3000", "an ideographic space"},
                                                 {"“", "a curly quote"},
                                                 {"‘", "a curly quote"}};
    for (size_t i = 0; i < COUNT_OF(look_alikes); i++) {
        if (!strstr(statement, look_alikes[i][0])) continue;
        say("note: the statement holds %s, which outside quotes is part of a name",
            look_alikes[i][1]);
        return;
    }
}

void report_failure(const call *c, source_line where) {
    const scn_error *error = &c->error;
    if (error->status == SCN_OK) return;
    c->shell->exit_status = c->bad_file ? EXIT_BAD_FILE : EXIT_FAILED;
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
    if (placed) name_look_alikes(c->statement);
}

/* ---- The library's statements ---- */

/* People get the ids of `find` as they can paste them. */
static bool lists_entities(const call *c, const column *columns, size_t count) {
    return for_people(c) && count == 2 && strcmp(columns[0].name, "id") == 0 &&
           strcmp(columns[1].name, "locator") == 0;
}

static bool print_rows(call *c, scn_rows *rows) {
    size_t count = scn_rows_column_count(rows);
    if (!count) return true;
    const scn_value *values;
    scn_status status = scn_rows_next(rows, &values, &c->error);
    if (status != SCN_OK && status != SCN_DONE) return false;

    column *columns = allocate(count, sizeof *columns);
    for (size_t i = 0; i < count; i++) columns[i].name = scn_rows_column_name(rows, i);
    bool entities = lists_entities(c, columns, count);
    table shown = call_table(c, columns, count);
    for (; status == SCN_OK; status = scn_rows_next(rows, &values, &c->error)) {
        scn_value pair[2];
        if (entities && values[0].kind == SCN_KIND_INT) {
            pair[0] = entity_value((scn_id)values[0].integer);
            pair[1] = values[1];
            values = pair;
        }
        if (!table_add(&shown, values)) break;
    }
    table_end(&shown);
    free(columns);
    return status == SCN_OK || status == SCN_DONE;
}

static void note_changes(call *c, const scn_rows *rows) {
    static const char *const verbs[][2] = {{"create", "created"}, {"instantiate", "created"},
                                           {"prefab", "created"}, {"destroy", "destroyed"},
                                           {"move", "moved"},     {"rename", "renamed"}};
    const char *verb = "changed";
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (starts_with(c->statement, verbs[i][0])) verb = verbs[i][1];
    text_add_entities(&c->note, scn_rows_changed(rows));
    text_printf(&c->note, " %s", verb);
}

static bool run_change(call *c, const scn_query *query) {
    scn_rows *rows = NULL;
    bool done = call_begin(c, NEEDS_TO_WRITE) &&
                ok(c, scn_query_run(c->txn, query, current_entity(c->shell), &rows));
    if (done && scn_query_get_kind(query) == SCN_QUERY_CHANGE) note_changes(c, rows);
    scn_rows_close(rows);
    return call_end(c, done);
}

static bool run_in_session(call *c, const scn_query *query) {
    if (!database_open(c, starts_with(c->statement, "begin"))) return false;
    scn_rows *rows = NULL;
    bool done = scn_session_run(c->shell->session, query, &rows, &c->error) == SCN_OK &&
                print_rows(c, rows);
    scn_rows_close(rows);
    /* Rolling back the first transaction leaves no file either. */
    if (starts_with(c->statement, "rollback")) database_settle(c->shell, false);
    return done;
}

/* ---- Dispatch ---- */

/* A change that was typed for one place must not land in another. */
static bool refuse_after_move(call *c) {
    return fail(c, "not run, because the current entity is no longer the one it was meant for");
}

static bool run_query(call *c, bool moved) {
    scn_query *query = NULL;
    /* A mistyped dot command would pass for a relative path. */
    bool is_dotted = c->statement[0] == '.' && first_word_length(c->statement);
    if (is_dotted || scn_query_prepare(c->statement, &query, NULL, &c->error) != SCN_OK) {
        explain_unknown_word(c);
        return false;
    }
    bool done = !scn_query_writes(query) ? run_in_session(c, query)
                : moved                  ? refuse_after_move(c)
                                         : run_change(c, query);
    c->bad_file |= !done && c->error.status == SCN_DAMAGED;
    scn_query_destroy(query);
    return done;
}

static bool run_command(call *c, const topic *command, bool moved) {
    bool done = arguments_parse(c, command) &&
                (!moved || command->needs != NEEDS_TO_WRITE || refuse_after_move(c)) &&
                call_end(c, call_begin(c, command->needs) && command->run(c));
    c->bad_file |= !done && c->error.status == SCN_DAMAGED && !takes_file(command);
    arguments_free(c);
    return done;
}

static bool dispatch(call *c, const topic *command) {
    bool moved = place_refresh(c->shell);
    if (open_transaction(c->shell))
        scn_txn_set_progress(open_transaction(c->shell), &shell_progress);
    c->out->cut_short = false;
    bool done = command ? run_command(c, command, moved) : run_query(c, moved);
    progress_erase();
    output_drain(c->out);
    return done && (!c->out->cut_short || fail(c, "cancelled"));
}

static bool dispatch_to_file(call *c, const topic *command) {
    text path = c->shell->once;
    c->shell->once = (text){0};
    target file;
    bool done = target_open(c, path.data, &file);
    if (done) {
        c->out = &file.out;
        done = target_close(c, &file, dispatch(c, command));
        c->out = &c->shell->out;
    }
    text_free(&path);
    return done;
}

/* A reader that has gone is no failure of the statement. */
static bool was_written(call *c) {
    int error = c->out->error;
    if (!error || error == EPIPE) return true;
    c->out->error = 0;
    return fail(c, "cannot write the results: %s", strerror(error));
}

bool run_statement(shell *sh, const char *statement, source_line where) {
    call c = {.shell = sh, .statement = statement, .out = &sh->out};
    const topic *command = find_command(statement);
    bool is_setting = command && command->name[0] == '.';
    double start = seconds_now();
    progress_restart();

    bool done = interrupted()                  ? fail(&c, "cancelled")
                : sh->once.size && !is_setting ? dispatch_to_file(&c, command)
                                               : dispatch(&c, command) && was_written(&c);
    if (done && c.note.size) say("%s", c.note.data);
    if (!done) report_failure(&c, where);
    if (sh->timer && !is_setting) say("time: %.3f ms", (seconds_now() - start) * 1000);
    database_settle(sh, done);
    place_refresh(sh);
    text_free(&c.note);
    return done;
}
