#include "query/engine/parameters.h"

#include "query/values/values.h"
#include "storage/support/text.h"

#include <string.h>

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
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT:
    case SCN_KIND_LIST: break;
    default:
        return sdb_fail(error, SCN_MISUSE, "a value has the unknown kind %d", (int)value->kind);
    }
    if (value->size && !value->data)
        return sdb_fail(error, SCN_MISUSE, "a value has a size but no data");
    if (value->size > SCN_MAX_VALUE_SIZE)
        return sdb_fail(error, SCN_LIMIT, "a value is larger than the limit of %zu MiB",
                        SCN_MAX_VALUE_SIZE >> 20);
    if (sdb_value_nests(value)) return copy_list(value, depth + 1, arena, out, error);
    if (value->kind == SCN_KIND_STRING && !sdb_utf8_is_valid(value->data, value->size))
        return sdb_fail(error, SCN_INVALID, "a string is not UTF-8");
    *out = (scn_value){value->kind, .data = value->data, .size = value->size};
    return sdb_value_keep(out, arena) ? SCN_OK : sdb_no_memory(error);
}

static scn_status copy_list(const scn_value *list, size_t depth, sdb_arena *arena, scn_value *out,
                            scn_error *error) {
    if (depth > SCN_MAX_NESTING)
        return sdb_fail(error, SCN_LIMIT, "values nest deeper than the limit of %d",
                        SCN_MAX_NESTING);
    size_t count = sdb_value_child_count(list);
    scn_value *items = sdb_arena_alloc(arena, count, sizeof *items);
    if (!items) return sdb_no_memory(error);
    for (size_t at = 0; at < count; at++)
        SDB_TRY(copy_value((const scn_value *)list->data + at, depth, arena, &items[at], error));
    *out = (scn_value){list->kind, .data = items, .size = list->size};
    return sdb_value_is_keyed(out) ? sdb_entries_settle(out, error) : SCN_OK;
}

/* Only SQLite knows the parameters of SQL, so each new name gets a place. */
static sdb_argument *sql_argument(scn_query *query, const char *name) {
    for (size_t at = 0; at < query->arguments.count; at++) {
        sdb_argument *argument = &query->arguments.items[at];
        if (!argument->named.name || !strcmp(argument->named.name, name)) return argument;
    }
    sdb_argument *added = sdb_array_extend(&query->arguments, 1);
    if (added) *added = (sdb_argument){0};
    query->arguments.failed = false;
    return added;
}

scn_status scn_query_bind(scn_query *query, const char *name, const scn_value *value,
                          scn_error *error) {
    if (!query || !name || !value)
        return sdb_fail(error, SCN_MISUSE, "scn_query_bind: query, name or value is NULL");
    bool sql = query->program->statement.kind == SCN_QUERY_SQL;
    name += *name == '$';
    uint32_t number = sdb_program_find_parameter(query->program, name);
    if (!number && !sql)
        return sdb_fail(error, SCN_NOT_FOUND, "the query has no parameter $%s", name);

    sdb_argument fresh = {0},
                 *place = sql ? sql_argument(query, name) : &query->arguments.items[number - 1];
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
    for (size_t at = 0; query && at < query->arguments.count; at++) {
        sdb_arena_free(&query->arguments.items[at].arena);
        query->arguments.items[at] = (sdb_argument){0};
    }
}

scn_status sdb_query_require_bound(const scn_query *query, scn_error *error) {
    const sdb_program *program = query->program;
    for (uint32_t at = 0; at < program->parameter_count; at++) {
        if (query->arguments.items[at].named.name) continue;
        sdb_error_set(error, SCN_INVALID, "$%s has no value", program->parameters[at].name);
        sdb_program_point_at(program, program->parameters[at].at, error);
        return SCN_INVALID;
    }
    return SCN_OK;
}

scn_status sdb_query_require_selector(const scn_query *query, scn_error *error) {
    if (!query) return sdb_fail(error, SCN_MISUSE, "the selector is NULL");
    if (query->program->statement.kind != SCN_QUERY_SELECTOR)
        return sdb_fail(error, SCN_INVALID, "a selector is needed here, not a whole statement");
    return sdb_query_require_bound(query, error);
}
