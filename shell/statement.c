/* Running one statement, and printing its results. */
#include "shell/commands/arguments.h"
#include "shell/hints.h"
#include "shell/run.h"
#include "shell/state/output_file.h"

#include <errno.h>
#include <stdlib.h>

/* ---- The library's statements ---- */

/* People get the ids of `find` as they can paste them. */
static bool lists_entities(const call *c, const column *columns, size_t count) {
    return for_people(c) && count == 2 && strcmp(columns[0].name, "id") == 0 &&
           strcmp(columns[1].name, "locator") == 0;
}

/* What `count` and the other aggregates give for no matches. */
static bool is_nothing(const scn_value *value) {
    return value->kind == SCN_KIND_NULL || (value->kind == SCN_KIND_INT && !value->integer);
}

static bool print_rows(call *c, scn_rows *rows) {
    size_t count = scn_rows_column_count(rows);
    if (!count) return true;
    const scn_value *values;
    scn_status status = scn_rows_next(rows, &values, &c->error);
    if (status != SCN_OK && status != SCN_DONE) return false;

    c->maybe_unmatched = status == SCN_DONE || is_nothing(&values[0]);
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
    if (shown.shown > 1) c->maybe_unmatched = false;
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
    c->maybe_unmatched = !scn_rows_changed(rows);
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
    if (starts_with(c->statement, "rollback")) database_keep_or_remove(c->shell, false);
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
    bool done;
    if (!scn_query_writes(query))
        done = run_in_session(c, query);
    else
        done = moved ? refuse_after_move(c) : run_change(c, query);
    c->bad_file |= !done && c->error.status == SCN_DAMAGED;
    if (scn_query_get_kind(query) == SCN_QUERY_SQL) c->maybe_unmatched = false;
    scn_query_destroy(query);
    return done;
}

static bool run_command(call *c, const topic *command, bool moved) {
    bool done = arguments_parse(c, command) &&
                (!moved || command->needs != NEEDS_TO_WRITE || refuse_after_move(c)) &&
                call_end(c, call_begin(c, command->needs) && command->run(c));
    c->bad_file |= !done && c->error.status == SCN_DAMAGED && !c->refused_file.size;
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
    output_file file;
    bool done = output_file_open(c, path.data, &file);
    if (done) {
        c->out = &file.out;
        done = output_file_close(c, &file, dispatch(c, command));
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

static bool run_with_output(call *c, const topic *command, bool is_setting) {
    if (interrupted()) return fail(c, "cancelled");
    if (c->shell->once.size && !is_setting) return dispatch_to_file(c, command);
    return dispatch(c, command) && was_written(c);
}

/* Other things are not found as well, such as components. Their errors offer the nearest name. */
static bool may_have_missed(const call *c, bool done) {
    if (done) return c->maybe_unmatched;
    if (c->error.status == SCN_OK || c->error.offset < 0) return false;
    return c->maybe_unmatched ||
           (c->error.status == SCN_NOT_FOUND && strstr(c->error.message, "matches nothing"));
}

bool run_statement(shell *sh, const char *statement, source_line where) {
    call c = {.shell = sh, .statement = statement, .out = &sh->out};
    const topic *command = find_command(statement);
    bool is_setting = command && command->name[0] == '.';
    double start = seconds_now();
    progress_restart();

    if (command && takes_file(command)) prepare_file_hint(statement, command, &c.hint);

    bool done = run_with_output(&c, command, is_setting);
    if (done && c.note.size) say("%s", c.note.data);
    if (!done) report_failure(&c, where);
    if (sh->timer && !is_setting) say("time: %.3f ms", (seconds_now() - start) * 1000);
    if (c.hint.size) say_hint("%s", c.hint.data);
    if (may_have_missed(&c, done)) hint_at_near_miss(&c, done);
    database_keep_or_remove(sh, done);
    place_refresh(sh);
    text_free(&c.hint);
    text_free(&c.refused_file);
    text_free(&c.note);
    return done;
}
