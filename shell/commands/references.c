#include "shell/commands/references.h"

#include "shell/state/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

/* Up to this many, the query itself looks for the targets, which is faster than reading each row.
 */
enum { FEW_TARGETS = 10 };

static int compare_ids(const void *a, const void *b) {
    scn_id left = *(const scn_id *)a, right = *(const scn_id *)b;
    return (left > right) - (left < right);
}

static int compare_references(const void *a, const void *b) {
    const reference *left = a, *right = b;
    if (left->to != right->to) return compare_ids(&left->to, &right->to);
    return (left->order > right->order) - (left->order < right->order);
}

static void add_statement(text *statement, const char *component, const scn_field_info *field,
                          const ids *targets) {
    text name = {0}, test = {0};
    text_add_backticked(&name, component);
    text_add(&name, ".");
    text_add_backticked(&name, field->name);
    if (targets->count > FEW_TARGETS) {
        text_add_backticked(&test, component);
    } else {
        for (size_t i = 0; i < targets->count; i++)
            text_printf(&test, "%s@%" PRIu64 " %s %s", i ? " or " : "", targets->items[i],
                        field->count ? "in" : "=", name.data);
    }
    text_printf(statement, "find //*[%s] union ~//*[%s] select id(), %s", text_string(&test),
                text_string(&test), name.data);
    text_free(&name);
    text_free(&test);
}

static void add_references(references *found, const ids *targets, reference added,
                           const scn_value *value) {
    bool is_list = value->kind == SCN_KIND_LIST;
    const scn_value *items = is_list ? value->data : value;
    for (size_t i = 0; i < (is_list ? value->size : 1); i++) {
        if (items[i].kind != SCN_KIND_ENTITY) continue;
        added.to = (scn_id)items[i].integer;
        if (!bsearch(&added.to, targets->items, targets->count, sizeof added.to, compare_ids))
            continue;
        found->items = reserve(found->items, &found->capacity, found->count + 1, sizeof added);
        found->items[found->count++] = added;
    }
}

/* `targets` are sorted. */
static bool read_field(call *c, const char *component, const scn_field_info *field,
                       const ids *targets, references *found) {
    text statement = {0};
    add_statement(&statement, component, field, targets);
    scn_rows *rows = NULL;
    const scn_value *row;
    scn_status status = scn_txn_execute(c->txn, statement.data, &rows);
    ok(c, status);
    while (status == SCN_OK && (status = scn_rows_next(rows, &row, &c->error)) == SCN_OK) {
        reference added = {.from = (scn_id)row[0].integer,
                           .component = component,
                           .field = field->name,
                           .order = found->count};
        add_references(found, targets, added, &row[1]);
    }
    c->error.offset = -1; /* the statement is not the user's */
    scn_rows_close(rows);
    text_free(&statement);
    return status == SCN_DONE;
}

/* A list that holds a target twice is one referrer. */
static void sort_references(references *found) {
    if (!found->count) return;
    qsort(found->items, found->count, sizeof *found->items, compare_references);
    size_t count = 1;
    for (size_t i = 1; i < found->count; i++)
        if (compare_references(&found->items[i], &found->items[count - 1]) != 0)
            found->items[count++] = found->items[i];
    found->count = count;
}

bool references_find(call *c, const ids *targets, references *found) {
    ids sorted = {0};
    for (size_t i = 0; i < targets->count; i++) ids_push(&sorted, targets->items[i]);
    if (!sorted.count) return true;
    qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_ids);
    size_t count;
    const char **names = list_schema(c, &count);
    bool read = names != NULL;
    for (size_t i = 0; read && i < count; i++) {
        scn_component_info info;
        read = ok(c, scn_schema_get(c->txn, names[i], &info));
        for (size_t f = 0; read && f < info.field_count; f++)
            if (info.fields[f].type == SCN_ENTITY)
                read = read_field(c, info.name, &info.fields[f], &sorted, found);
    }
    sort_references(found);
    free(names);
    free(sorted.items);
    return read;
}

static size_t count_below(const references *found, scn_id target) {
    size_t low = 0, high = found->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (found->items[middle].to < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const reference *references_to(const references *found, scn_id target, size_t *out_count) {
    size_t first = count_below(found, target);
    *out_count = count_below(found, target + 1) - first;
    return *out_count ? &found->items[first] : NULL;
}
