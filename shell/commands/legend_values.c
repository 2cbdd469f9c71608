/* The legend of `map ... by EXPRESSION`. */
#include "shell/commands/arguments.h"
#include "shell/commands/legend.h"
#include "shell/state/lookup.h"

#include <math.h>
#include <stdlib.h>

scn_rows *values_open(call *c, const picture *p, const argument *expression) {
    scn_value *entities = allocate(p->count, sizeof *entities),
              list = list_value(entities, p->count);
    for (size_t i = 0; i < p->count; i++) entities[i] = entity_value(p->marks[i].id);
    scn_rows *rows = NULL;
    if (scn_query_bind(expression->selector, EXPRESSION_SUBJECTS, &list, &c->error) == SCN_OK &&
        !ok(c, scn_query_run(c->txn, expression->selector, current_entity(c->shell), &rows)))
        fail_in_expression(c, expression);
    free(entities);
    return rows;
}

const scn_value *values_next(call *c, scn_rows *values, const argument *expression) {
    const scn_value *value;
    scn_status status = scn_rows_next(values, &value, &c->error);
    if (status == SCN_OK) return value;
    if (status == SCN_DONE)
        fail_at(c, expression->offset, expression->length,
                "this sums up all entities, and the map needs a value for each");
    else
        fail_in_expression(c, expression);
    return NULL;
}

typedef struct sample {
    mark *mark;
    double number; /* NaN for what is no number */
    text shown;
} sample;

/* Neighbours among the sorted samples. */
typedef struct bunch {
    const sample *first;
    size_t count;
} bunch;

static double number_of(const scn_value *value) {
    switch (value->kind) {
    case SCN_KIND_INT: return (double)value->integer;
    case SCN_KIND_UINT: return (double)(uint64_t)value->integer;
    case SCN_KIND_FLOAT:
    case SCN_KIND_FLOAT32: return value->real;
    default: return NAN;
    }
}

/* Null has an entry of its own, and gives no sample. */
static bool take_samples(call *c, picture *p, const argument *expression, sample *samples,
                         size_t *count) {
    scn_rows *values = values_open(c, p, expression);
    bool taken = values;
    for (mark *m = p->marks; taken && m < p->marks + p->count; m++) {
        const scn_value *value = values_next(c, values, expression);
        taken = value;
        if (!taken || value->kind == SCN_KIND_NULL) continue;
        sample *s = &samples[(*count)++];
        *s = (sample){m, number_of(value)};
        text locator = {0};
        if (value->kind == SCN_KIND_ENTITY) {
            taken = add_any_locator(c, &locator, (scn_id)value->integer);
            text_add_safe_string(&s->shown, text_string(&locator));
        } else {
            text_add_display(&s->shown, value);
        }
        text_free(&locator);
    }
    scn_rows_close(values);
    return taken;
}

/* Numbers come first. */
static int by_value(const void *left, const void *right) {
    const sample *a = left, *b = right;
    if (isnan(a->number) && isnan(b->number))
        return strcmp(text_string(&a->shown), text_string(&b->shown));
    if (isnan(a->number) || isnan(b->number)) return isnan(a->number) ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

static int largest_first(const void *left, const void *right) {
    const bunch *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

/* A bunch has at least `least` samples, and equal values stay together. */
static size_t make_bunches(const sample *samples, size_t count, size_t least, bunch *out_bunches) {
    size_t made = 0;
    for (size_t start = 0, end; start < count; start = end) {
        end = smaller(start + least, count);
        while (end < count && !by_value(&samples[end - 1], &samples[end])) end++;
        out_bunches[made++] = (bunch){&samples[start], end - start};
    }
    return made;
}

static void name_bunch(text *name, const bunch *b) {
    const sample *last = b->first + b->count - 1;
    if (by_value(b->first, last))
        text_printf(name, "%.4g to %.4g", b->first->number, last->number);
    else if (b->first->shown.size)
        text_add_fitted(name, b->first->shown.data, b->first->shown.size, WIDEST_LABEL);
    else
        text_add(name, "\"\"");
}

static void assign_entries(picture *p, sample *samples, size_t count) {
    bunch *bunches = allocate(count, sizeof *bunches);
    qsort(samples, count, sizeof *samples, by_value);
    size_t made = make_bunches(samples, count, 1, bunches);
    p->is_graded = count && !isnan(samples[count - 1].number);
    if (!p->is_graded)
        qsort(bunches, made, sizeof *bunches, largest_first);
    else if (made > LEGEND_TAGS)
        made = make_bunches(samples, count, (count + LEGEND_TAGS - 1) / LEGEND_TAGS, bunches);
    for (size_t i = 0; i < made; i++) {
        /* A few grades use the whole scale of colours. */
        size_t spread = p->is_graded && made > 1 ? i * (LEGEND_TAGS - 1) / (made - 1) : i;
        uint8_t entry = (uint8_t)smaller(spread, OTHER_TAGS);
        if (entry != OTHER_TAGS) name_bunch(&p->legend[entry].name, &bunches[i]);
        for (size_t at = 0; at < bunches[i].count; at++) bunches[i].first[at].mark->entry = entry;
    }
    free(bunches);
}

bool legend_by_value(call *c, picture *p, const argument *expression) {
    sample *samples = allocate(p->count, sizeof *samples);
    size_t count = 0;
    bool made = take_samples(c, p, expression, samples, &count);
    if (made) assign_entries(p, samples, count);
    text_add(&p->legend[OTHER_TAGS].name, "other values");
    text_add(&p->legend[UNTAGGED].name, "null");
    for (size_t i = 0; i < p->count; i++) p->legend[p->marks[i].entry].count++;
    for (size_t i = 0; i < count; i++) text_free(&samples[i].shown);
    free(samples);
    return made;
}
