#include "query/statements/prepared.h"

#include "query/engine/functions.h"
#include "query/parse/parser.h"
#include "query/values/rows.h"

#include <string.h>

/* Takes over the program, also when it fails. */
static scn_status query_create(sdb_program *program, scn_query **out_query, scn_error *error) {
    scn_query *query = sdb_calloc(1, sizeof *query);
    if (!query) {
        sdb_program_release(program);
        return sdb_no_memory(error);
    }
    query->program = program;
    for (uint32_t at = 0; at < program->parameter_count; at++)
        sdb_array_push(&query->arguments, (sdb_argument){0});
    if (query->arguments.failed) {
        scn_query_destroy(query);
        return sdb_no_memory(error);
    }
    *out_query = query;
    return SCN_OK;
}

static scn_status finish(sdb_parser *parser, scn_query **out_query) {
    sdb_program *program;
    SDB_TRY(sdb_parser_finish(parser, &program));
    return query_create(program, out_query, parser->error);
}

/* Prepares the statement that `span` found. */
static scn_status prepare_span(const char *text, const scn_statement_span *span,
                               scn_query **out_query, scn_error *error) {
    sdb_parser parser;
    if (sdb_parser_begin(&parser, sdb_function_at, text, span->start, span->length, error))
        sdb_parse_statement(&parser);
    return finish(&parser, out_query);
}

static scn_status refuse_at(scn_error *error, size_t offset, size_t length, const char *message) {
    sdb_error_set(error, SCN_SYNTAX, "%s", message);
    if (error && offset + length <= INT32_MAX) {
        error->offset = (int32_t)offset;
        error->length = (int32_t)length;
    }
    return SCN_SYNTAX;
}

scn_status scn_query_prepare(const char *text, scn_query **out_query, size_t *out_consumed,
                             scn_error *error) {
    if (out_query) *out_query = NULL;
    if (!text || !out_query)
        return sdb_fail(error, SCN_MISUSE, "scn_query_prepare: text or out_query is NULL");
    scn_statement_span span, second;
    bool found = scn_statement_split(text, &span);
    if (out_consumed) *out_consumed = span.next;
    if (!found && out_consumed) return sdb_fail(error, SCN_DONE, "no statement is left");
    if (!found) return refuse_at(error, span.start, 0, "expected a statement, but the text ends");
    SDB_TRY(prepare_span(text, &span, out_query, error));
    if (out_consumed || !scn_statement_split(text + span.next, &second)) return SCN_OK;
    scn_query_destroy(*out_query);
    *out_query = NULL;
    return refuse_at(error, span.next + second.start, second.length,
                     "a second statement starts here, where only one is taken");
}

scn_status scn_query_prepare_selector(const char *text, scn_query **out_query, size_t *out_consumed,
                                      scn_error *error) {
    if (out_query) *out_query = NULL;
    if (!text || !out_query)
        return sdb_fail(error, SCN_MISUSE, "scn_query_prepare_selector: text or out_query is NULL");
    scn_statement_span span;
    scn_statement_split(text, &span);
    size_t size = out_consumed ? span.length : strlen(text + span.start);
    sdb_parser parser;
    if (sdb_parser_begin(&parser, sdb_function_at, text, span.start, size, error)) {
        sdb_parse_bare_selector(&parser);
        if (!out_consumed) sdb_expect_end(&parser, "the end of the selector");
    }
    if (out_consumed) *out_consumed = span.start + parser.at;
    return finish(&parser, out_query);
}

void scn_query_destroy(scn_query *query) {
    if (!query) return;
    scn_query_unbind(query);
    sdb_array_free(&query->arguments);
    sdb_program_release(query->program);
    sdb_free(query);
}

scn_query_kind scn_query_get_kind(const scn_query *query) {
    return query ? query->program->statement.kind : SCN_QUERY_READ;
}

bool scn_query_writes(const scn_query *query) {
    scn_query_kind kind = scn_query_get_kind(query);
    return kind == SCN_QUERY_CHANGE || kind == SCN_QUERY_DEFINE;
}

/* ---- Scripts ---- */

static scn_status run_script(const char *text, sdb_script_step *step, void *context,
                             scn_rows **out_rows, scn_error *error) {
    scn_statement_span span;
    bool more = scn_statement_split(text, &span);
    if (!more && out_rows) return sdb_rows_create((sdb_row_source){0}, NULL, 0, out_rows, error);
    while (more) {
        scn_query *query;
        SDB_TRY(prepare_span(text, &span, &query, error));
        size_t rest = span.next;
        more = scn_statement_split(text + rest, &span);
        span.start += rest;
        span.next += rest;
        scn_status status = step(context, query, more ? NULL : out_rows);
        scn_query_destroy(query);
        SDB_TRY(status);
    }
    return SCN_OK;
}

/* The text may be borrowed from the transaction, and so end with the first statement that writes.
 */
scn_status sdb_script_run(const char *text, sdb_script_step *step, void *context,
                          scn_rows **out_rows, scn_error *error) {
    size_t size = strlen(text) + 1;
    char *copy = sdb_malloc(size);
    if (!copy) return sdb_no_memory(error);
    scn_status status = run_script(memcpy(copy, text, size), step, context, out_rows, error);
    sdb_free(copy);
    return status;
}
