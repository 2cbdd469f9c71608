#include "shell/commands/references.h"

#include "shell/state/lookup.h"
#include "shell/state/named_types.h"

#include <inttypes.h>
#include <stdlib.h>

/* Up to this many, the query itself looks for the targets, which is faster than reading each row.
 */
enum { FEW_TARGETS = 10 };

static int compare_references(const void *a, const void *b) {
    const reference *left = a, *right = b;
    if (left->to != right->to) return compare_ids(&left->to, &right->to);
    return (left->order > right->order) - (left->order < right->order);
}

static bool is_nested(const scn_field_info *field) { return field->type > SCN_ENTITY; }

static void add_statement(text *statement, const char *component, const scn_field_info *field,
                          const ids *targets) {
    text name = {0}, test = {0};
    text_add_backticked(&name, component);
    text_add(&name, ".");
    text_add_backticked(&name, field->name);
    if (targets->count > FEW_TARGETS || is_nested(field)) {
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

/* One way down through a value. */
typedef struct step {
    const struct step *before;
    const scn_value *whole;
    size_t index;
} step;

typedef struct search {
    const ids *targets; /* sorted */
    references *found;
    reference next; /* all but `to` and `steps` */
    bool notes_steps;
} search;

static void add_steps(text *t, const step *last) {
    if (!last) return;
    add_steps(t, last->before);
    text_add_step(t, last->whole, last->index);
}

/* The recursion ends within SCN_MAX_VALUE_DEPTH. */
static void search_value(const search *s, const scn_value *value, const step *way) {
    for (size_t i = 0; has_parts(value) && i < value->size; i++) {
        step down = {way, value, i};
        if (value->kind == SCN_KIND_MAP)
            search_value(s, &((const scn_entry *)value->data)[i].key, &down);
        search_value(s, part_of(value, i), &down);
    }
    if (value->kind != SCN_KIND_ENTITY) return;
    reference added = s->next;
    added.to = (scn_id)value->integer;
    if (!bsearch(&added.to, s->targets->items, s->targets->count, sizeof added.to, compare_ids))
        return;
    references *found = s->found;
    added.order = found->count;
    if (s->notes_steps) add_steps(&added.steps, way);
    found->items = reserve(found->items, &found->capacity, found->count + 1, sizeof added);
    found->items[found->count++] = added;
}

/* `targets` are sorted. */
static bool read_field(call *c, const char *component, const scn_field_info *field,
                       const ids *targets, references *found) {
    text statement = {0};
    add_statement(&statement, component, field, targets);
    search s = {targets, found, {.component = component, .field = field->name}, is_nested(field)};
    scn_rows *rows = NULL;
    const scn_value *row;
    scn_status status = scn_txn_execute(c->txn, statement.data, &rows);
    ok(c, status);
    while (status == SCN_OK && (status = scn_rows_next(rows, &row, &c->error)) == SCN_OK) {
        s.next.from = (scn_id)row[0].integer;
        search_value(&s, &row[1], NULL);
    }
    c->error.offset = -1; /* the statement is not the user's */
    scn_rows_close(rows);
    text_free(&statement);
    return status == SCN_DONE;
}

static bool read_component(call *c, const char *name, const ids *targets, references *found) {
    scn_component_info info;
    scn_struct_desc spelled;
    bool read = ok(c, scn_schema_get(c->txn, name, &info)) &&
                ok(c, scn_schema_describe(c->txn, name, &spelled));
    for (size_t i = 0; read && i < info.field_count; i++) {
        const scn_field_info *field = &info.fields[i];
        type_set used = {.can_refer = field->type == SCN_ENTITY};
        if (is_nested(field))
            read = type_set_open(c, &used) && type_set_add(c, &used, spelled.members[i].type);
        if (read && used.can_refer) read = read_field(c, info.name, field, targets, found);
        type_set_free(&used);
    }
    return read;
}

/* A field that holds a target twice is one referrer. */
static void sort_references(references *found) {
    if (!found->count) return;
    qsort(found->items, found->count, sizeof *found->items, compare_references);
    size_t count = 1;
    for (size_t i = 1; i < found->count; i++) {
        reference *next = &found->items[i];
        const reference *kept = &found->items[count - 1];
        if (next->to == kept->to && next->from == kept->from && next->field == kept->field &&
            next->component == kept->component)
            text_free(&next->steps);
        else
            found->items[count++] = *next;
    }
    found->count = count;
}

void references_free(references *found) {
    for (size_t i = 0; i < found->count; i++) text_free(&found->items[i].steps);
    free(found->items);
}

bool references_find(call *c, const ids *targets, references *found) {
    ids sorted = {0};
    for (size_t i = 0; i < targets->count; i++) ids_push(&sorted, targets->items[i]);
    if (!sorted.count) return true;
    ids_sort(&sorted);
    size_t count;
    const char **names = list_schema(c, &count);
    bool read = names != NULL;
    for (size_t i = 0; read && i < count; i++) read = read_component(c, names[i], &sorted, found);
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
