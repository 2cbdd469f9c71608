#include "query/statements/prepared.h"

#include "query/engine/match.h"
#include "query/parse/parser.h"
#include "query/values/rows.h"
#include "query/values/values.h"
#include "storage/support/text.h"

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
        sdb_buffer_append(&query->arguments, &(sdb_argument){0}, sizeof(sdb_argument));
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
    if (sdb_parser_begin(&parser, text, span->start, span->length, error))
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
    if (sdb_parser_begin(&parser, text, span.start, size, error)) {
        sdb_parse_bare_selector(&parser);
        if (!out_consumed) sdb_expect_end(&parser, "the end of the selector");
    }
    if (out_consumed) *out_consumed = span.start + parser.at;
    return finish(&parser, out_query);
}

void scn_query_destroy(scn_query *query) {
    if (!query) return;
    scn_query_unbind(query);
    sdb_buffer_free(&query->arguments);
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

/* ---- Parameters ---- */

size_t scn_query_parameters(const scn_query *query, const char **out_names, size_t capacity) {
    size_t count = query ? query->program->parameter_count : 0;
    for (size_t at = 0; out_names && at < count && at < capacity; at++)
        out_names[at] = query->program->parameters[at].name;
    return count;
}

static scn_status copy_list(const scn_value *list, size_t depth, sdb_arena *arena, scn_value *out,
                            scn_error *error);

/* Checks a caller's value, and copies it in the form that the engine relies on. */
static scn_status copy_value(const scn_value *value, size_t depth, sdb_arena *arena, scn_value *out,
                             scn_error *error) {
    *out = sdb_null();
    switch (value->kind) {
    case SCN_KIND_NULL: return SCN_OK;
    case SCN_KIND_BOOL: *out = sdb_bool(value->integer != 0); return SCN_OK;
    case SCN_KIND_INT: *out = sdb_signed(value->integer); return SCN_OK;
    case SCN_KIND_UINT: *out = sdb_unsigned((uint64_t)value->integer); return SCN_OK;
    case SCN_KIND_FLOAT: *out = sdb_float(value->real); return SCN_OK;
    case SCN_KIND_FLOAT32: *out = sdb_float32((float)value->real); return SCN_OK;
    case SCN_KIND_ENTITY:
        if (value->integer) *out = sdb_entity_value((scn_id)value->integer);
        return SCN_OK;
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES:
    case SCN_KIND_LIST: break;
    default:
        return sdb_fail(error, SCN_MISUSE, "a value has the unknown kind %d", (int)value->kind);
    }
    if (value->size && !value->data)
        return sdb_fail(error, SCN_MISUSE, "a value has a size but no data");
    if (value->size > SCN_MAX_VALUE_SIZE)
        return sdb_fail(error, SCN_LIMIT, "a value is larger than the limit of %zu MiB",
                        SCN_MAX_VALUE_SIZE >> 20);
    if (value->kind == SCN_KIND_LIST) return copy_list(value, depth + 1, arena, out, error);
    if (value->kind == SCN_KIND_STRING && !sdb_utf8_is_valid(value->data, value->size))
        return sdb_fail(error, SCN_INVALID, "a string is not UTF-8");
    *out = (scn_value){value->kind, .data = value->data, .size = value->size};
    return sdb_value_keep(out, arena) ? SCN_OK : sdb_no_memory(error);
}

static scn_status copy_list(const scn_value *list, size_t depth, sdb_arena *arena, scn_value *out,
                            scn_error *error) {
    if (depth > SCN_MAX_NESTING)
        return sdb_fail(error, SCN_LIMIT, "lists nest deeper than the limit of %d",
                        SCN_MAX_NESTING);
    scn_value *items = sdb_arena_alloc(arena, list->size, sizeof *items);
    if (!items) return sdb_no_memory(error);
    for (size_t at = 0; at < list->size; at++)
        SDB_TRY(copy_value((const scn_value *)list->data + at, depth, arena, &items[at], error));
    *out = sdb_list(items, list->size);
    return SCN_OK;
}

/* Only SQLite knows the parameters of SQL, so each new name gets a place. */
static sdb_argument *sql_argument(scn_query *query, const char *name) {
    for (size_t at = 0; at < sdb_argument_count(query); at++) {
        sdb_argument *argument = sdb_argument_at(query, at);
        if (!argument->named.name || !strcmp(argument->named.name, name)) return argument;
    }
    sdb_argument *added = sdb_buffer_extend(&query->arguments, sizeof *added);
    if (added) *added = (sdb_argument){0};
    query->arguments.failed = false;
    return added;
}

scn_status scn_query_bind(scn_query *query, const char *name, const scn_value *value,
                          scn_error *error) {
    if (!query || !name || !value)
        return sdb_fail(error, SCN_MISUSE, "scn_query_bind: query, name or value is NULL");
    bool sql = scn_query_get_kind(query) == SCN_QUERY_SQL;
    name += *name == '$';
    uint32_t number = sdb_program_find_parameter(query->program, name);
    if (!number && !sql)
        return sdb_fail(error, SCN_NOT_FOUND, "the query has no parameter $%s", name);

    sdb_argument fresh = {0},
                 *place = sql ? sql_argument(query, name) : sdb_argument_at(query, number - 1);
    fresh.named.name =
        sql ? sdb_arena_copy_text(&fresh.arena, name) : query->program->parameters[number - 1].name;
    if (!place || !fresh.named.name) {
        sdb_arena_free(&fresh.arena);
        return sdb_no_memory(error);
    }
    scn_status status = copy_value(value, 0, &fresh.arena, &fresh.named.value, error);
    sdb_arena_free(status == SCN_OK ? &place->arena : &fresh.arena);
    if (status == SCN_OK) *place = fresh;
    return status;
}

void scn_query_unbind(scn_query *query) {
    for (size_t at = 0; query && at < sdb_argument_count(query); at++) {
        sdb_arena_free(&sdb_argument_at(query, at)->arena);
        *sdb_argument_at(query, at) = (sdb_argument){0};
    }
}

scn_status sdb_query_require_bound(const scn_query *query, scn_error *error) {
    const sdb_program *program = query->program;
    for (uint32_t at = 0; at < program->parameter_count; at++) {
        if (sdb_argument_at(query, at)->named.name) continue;
        sdb_error_set(error, SCN_INVALID, "$%s has no value", program->parameters[at].name);
        sdb_program_point_at(program, program->parameters[at].at, error);
        return SCN_INVALID;
    }
    return SCN_OK;
}

scn_status sdb_query_require_selector(const scn_query *query, scn_error *error) {
    if (!query) return sdb_fail(error, SCN_MISUSE, "the selector is NULL");
    if (scn_query_get_kind(query) != SCN_QUERY_SELECTOR)
        return sdb_fail(error, SCN_INVALID, "a selector is needed here, not a whole statement");
    return sdb_query_require_bound(query, error);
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
