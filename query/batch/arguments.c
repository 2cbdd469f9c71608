#include "query/batch/arguments.h"

#include "db/core/value.h"
#include "scenedb/query.h"
#include "storage/support/text.h"

#include <string.h>

scn_status sdb_placeholder_resolve(const sdb_placeholders *placeholders, scn_id *id,
                                   scn_error *error) {
    if (*id < SDB_LOWEST_PLACEHOLDER) return SCN_OK;
    uint64_t index = *id - placeholders->first;
    if (index >= placeholders->ids.count)
        return sdb_fail(error, SCN_MISUSE,
                        "a placeholder is from another batch, or from before this one was last "
                        "submitted or cleared");
    *id = placeholders->ids.items[index];
    return SCN_OK;
}

static bool has_failed(const sdb_copier *copier) { return copier->error->status != SCN_OK; }

static void *refuse(const sdb_copier *copier, scn_status status, const char *message) {
    if (!has_failed(copier)) sdb_error_set(copier->error, status, "%s", message);
    return NULL;
}

void *sdb_copy_array(const sdb_copier *copier, const void *items, size_t count, size_t size) {
    if (count == 0 || has_failed(copier)) return NULL;
    if (!items) return refuse(copier, SCN_MISUSE, "a pointer is NULL but its count is not 0");
    uint64_t total;
    void *copy = sdb_multiply_overflows(count, size, &total)
                     ? NULL
                     : sdb_arena_copy(copier->arena, items, total);
    return copy ? copy : refuse(copier, SCN_NO_MEMORY, "out of memory");
}

const char *sdb_copy_text(const sdb_copier *copier, const char *text) {
    if (!text || copier->resolver) return text;
    return sdb_copy_array(copier, text, strlen(text) + 1, 1);
}

const char *sdb_copy_name(const sdb_copier *copier, const char *name) {
    if (!name) return NULL;
    size_t size = sdb_utf8_without_cut(name, strlen(name));
    char *copy = sdb_copy_array(copier, name, size + 1, 1);
    if (copy) copy[size] = '\0';
    return copy;
}

const char *const *sdb_copy_names(const sdb_copier *copier, const char *const *names,
                                  size_t count) {
    const char **copies = sdb_copy_array(copier, names, count, sizeof *names);
    for (size_t i = 0; copies && i < count; i++) copies[i] = sdb_copy_name(copier, names[i]);
    return copies;
}

const scn_key *sdb_copy_keys(const sdb_copier *copier, const scn_key *keys, size_t count) {
    scn_key *copies = sdb_copy_array(copier, keys, count, sizeof *keys);
    for (size_t i = 0; copies && i < count; i++)
        if (keys[i].text) copies[i].text = sdb_copy_name(copier, keys[i].text);
    return copies;
}

/* The contents of one string, bytes or list value. */
static void *copy_contents(const sdb_copier *copier, const void *items, size_t count, size_t size) {
    if (count <= SCN_MAX_VALUE_SIZE) return sdb_copy_array(copier, items, count, size);
    return refuse(copier, SCN_LIMIT, "a string, bytes or list value is over the limit of 64 MiB");
}

/* ---- Values ---- */

static void deepen_value(const sdb_copier *copier, scn_value *value, unsigned depth) {
    if (value->kind == SCN_KIND_ENTITY) {
        scn_id id = (scn_id)value->integer;
        if (copier->resolver && !has_failed(copier))
            copier->resolver->visit(copier->resolver->context, &id);
        if (id == SCN_NO_ID && value->integer && depth == 0) value->kind = SCN_KIND_NULL;
        value->integer = (int64_t)id;
    } else if (value->kind == SCN_KIND_STRING || value->kind == SCN_KIND_BYTES) {
        if (!copier->resolver) value->data = copy_contents(copier, value->data, value->size, 1);
        if (copier->trims_strings && value->kind == SCN_KIND_STRING)
            value->size = sdb_utf8_without_cut(value->data, value->size);
    } else if (sdb_value_nests(value)) {
        size_t count = sdb_value_child_count(value);
        if (depth == SCN_MAX_NESTING && !has_failed(copier))
            sdb_error_set(copier->error, SCN_LIMIT, "lists nest past the limit of %d",
                          SCN_MAX_NESTING);
        scn_value *items = copy_contents(copier, value->data, count, sizeof *items);
        for (size_t i = 0; items && i < count; i++) deepen_value(copier, &items[i], depth + 1);
        value->data = items;
    }
}

const scn_named_value *sdb_copy_named_values(const sdb_copier *copier,
                                             const scn_named_value *values, size_t count) {
    scn_named_value *copies = sdb_copy_array(copier, values, count, sizeof *values);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i].name = sdb_copy_text(copier, values[i].name);
        deepen_value(copier, &copies[i].value, 0);
    }
    return copies;
}
