#include "db/diff/values.h"

#include "db/core/value.h"
#include "db/schema/stored.h"

#include <math.h>

typedef struct part {
    const sdb_datatype *type; /* never optional */
    const scn_value *value;   /* NULL if it is missing */
} part;

/* Without a component, a walk only finds out whether two values are the same. */
typedef struct walk {
    sdb_differ *differ;
    const char *component;
} walk;

static const scn_value null_value;
static const part missing = {&sdb_any_type, NULL};

/* A NULL type is `any`. An optional never holds another. */
static part part_of(const sdb_datatype *type, const scn_value *value) {
    if (!type) return (part){&sdb_any_type, value};
    return (part){type->kind == SCN_OPTIONAL ? type->element : type, value};
}

/* As sdb_value_child_count counts them. */
static part child_of(part whole, size_t index) {
    const sdb_datatype *type = whole.type;
    const scn_value *child = (const scn_value *)whole.value->data + index;
    if (type->kind == SCN_STRUCT) return part_of(type->fields[index / 2].datatype, child);
    return part_of(sdb_part_type(type, index), child);
}

const sdb_field *sdb_counterpart(const sdb_field *field, const sdb_field *others, size_t count) {
    const sdb_field *found = sdb_fields_find(others, count, field->name, strlen(field->name));
    for (const char *const *name = field->former_names; !found && *name; name++)
        found = sdb_fields_find(others, count, *name, strlen(*name));
    return found;
}

/* ---- Leaves ---- */

static bool is_float(const scn_value *value) {
    return value->kind == SCN_KIND_FLOAT || value->kind == SCN_KIND_FLOAT32;
}

/* Two references to nothing are the same, as is one to an entity that was destroyed since. */
static bool is_same_entity(const sdb_pairing *pairing, scn_id old_id, scn_id new_id) {
    if (pairing->match == SCN_DIFF_BY_ID) return old_id == new_id;
    scn_id partner = sdb_partner(pairing, SDB_OLD, old_id);
    return partner ? partner == new_id : !sdb_is_alive(pairing->txns[SDB_NEW], new_id);
}

/* An old enumerator by its name in the new type. Any other value is left as it is. */
static scn_value with_new_name(part old, const sdb_datatype *type) {
    const scn_value *name = old.value;
    if (old.type->kind != SCN_ENUM || type->kind != SCN_ENUM || name->kind != SCN_KIND_STRING)
        return *name;
    const sdb_field *found =
        sdb_fields_find(old.type->fields, old.type->field_count, name->data, name->size);
    if (found) found = sdb_counterpart(found, type->fields, type->field_count);
    return found ? sdb_text_value(found->name) : *name;
}

/* A number that only widened is the same, and so are any two NaNs. */
static bool is_same_leaf(const sdb_differ *differ, part old, part now) {
    const scn_value renamed = with_new_name(old, now.type), *a = &renamed, *b = now.value;
    /* Each import infers its own types, so the same digits may have another. */
    if (differ->pairing.is_project && is_float(a) && b->kind == SCN_KIND_INT)
        return a->real == (double)b->integer;
    if (differ->pairing.is_project && is_float(a) && is_float(b) && a->kind != b->kind &&
        (float)a->real == (float)b->real)
        return true;
    if (is_float(a) && is_float(b)) return a->real == b->real || (isnan(a->real) && isnan(b->real));
    if (a->kind == SCN_KIND_INT && is_float(b)) return (double)a->integer == b->real;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case SCN_KIND_NULL: return true;
    case SCN_KIND_ENTITY:
        return is_same_entity(&differ->pairing, (scn_id)a->integer, (scn_id)b->integer);
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES:
        return a->size == b->size && (!a->size || !memcmp(a->data, b->data, a->size));
    default: return a->integer == b->integer;
    }
}

/* ---- Steps. Each function from here on returns whether the two sides are the same. ---- */

static bool compare(const walk *self, part old, part now);

static bool is_same(sdb_differ *differ, part old, part now) {
    return compare(&(walk){differ}, old, now);
}

static bool report(const walk *self, part old, part now) {
    sdb_differ *differ = self->differ;
    if (self->component)
        sdb_differ_report(differ, SCN_DIFFERENCE_FIELD, self->component,
                          sdb_differ_keep(differ, &differ->path),
                          old.value ? *old.value : null_value, now.value ? *now.value : null_value);
    return false;
}

/* The step is a struct's field, or else an index or a key. */
static bool compare_at(const walk *self, const sdb_field *field, scn_value key, part old,
                       part now) {
    if (!self->component) return compare(self, old, now);
    sdb_buffer *path = &self->differ->path;
    size_t size = path->size;
    if (field) {
        sdb_path_append_name(path, field->name, strlen(field->name));
    } else {
        sdb_path_append_subscript(path, &key);
    }
    bool same = compare(self, old, now);
    path->size = size;
    return same;
}

/* ---- Structs ---- */

/* A field that one side lacks is null there, as a component's is. */
static part field_of(part whole, const sdb_field *field) {
    if (!field) return (part){&sdb_any_type, &null_value};
    return child_of(whole, 2 * (size_t)(field - whole.type->fields) + 1);
}

static const sdb_field *twin_in(const sdb_datatype *other, const sdb_datatype *own, size_t at) {
    if (at < other->field_count && !strcmp(other->fields[at].name, own->fields[at].name))
        return &other->fields[at];
    return sdb_counterpart(&own->fields[at], other->fields, other->field_count);
}

static bool compare_structs(const walk *self, part old, part now) {
    bool same = true;
    for (size_t at = 0; at < now.type->field_count; at++) {
        const sdb_field *field = &now.type->fields[at], *twin = twin_in(old.type, now.type, at);
        same &= compare_at(self, field, null_value, field_of(old, twin), field_of(now, field));
    }
    for (size_t at = 0; at < old.type->field_count; at++) {
        const sdb_field *field = &old.type->fields[at];
        if (twin_in(now.type, old.type, at)) continue;
        same &= compare_at(self, field, null_value, field_of(old, field), field_of(now, NULL));
    }
    return same;
}

/* ---- Lists ---- */

/* Setting aside what both begin and end with makes one insertion or removal one difference. The
 * elements between are paired in order. */
static bool compare_lists(const walk *self, part old, part now) {
    size_t first = 0, old_end = old.value->size, new_end = now.value->size;
    while (first < old_end && first < new_end &&
           is_same(self->differ, child_of(old, first), child_of(now, first)))
        first++;
    if (first == old_end && first == new_end) return true;
    if (!self->component || sdb_is_vector(old.type->kind) || sdb_is_vector(now.type->kind))
        return report(self, old, now);
    while (first < old_end && first < new_end &&
           is_same(self->differ, child_of(old, old_end - 1), child_of(now, new_end - 1))) {
        old_end--;
        new_end--;
    }
    for (size_t at = first; at < old_end || at < new_end; at++)
        compare_at(self, NULL, (scn_value){SCN_KIND_INT, (int64_t)at},
                   at < old_end ? child_of(old, at) : missing,
                   at < new_end ? child_of(now, at) : missing);
    return false;
}

/* ---- Maps ---- */

typedef struct entry {
    scn_value key; /* in terms that both sides share */
    size_t index;
} entry;

static int compare_entries(const void *left, const void *right) {
    return sdb_key_order(&((const entry *)left)->key, &((const entry *)right)->key);
}

/* Keys that lead to no entity of the new scene are paired in their order. */
static scn_id shared_id(const sdb_pairing *pairing, sdb_side side, scn_id id, scn_id *last_dead) {
    if (pairing->match == SCN_DIFF_BY_ID) return id;
    if (side == SDB_OLD) id = sdb_partner(pairing, SDB_OLD, id);
    return sdb_is_alive(pairing->txns[SDB_NEW], id) ? id : ++*last_dead;
}

/* NULL when out of memory. */
static const entry *sorted_entries(sdb_differ *differ, sdb_side side, part map, part now) {
    entry *entries = sdb_differ_alloc(differ, map.value->size, sizeof *entries);
    if (!entries) return NULL;
    scn_id last_dead = SCN_SHELF;
    for (size_t at = 0; at < map.value->size; at++) {
        part given = child_of(map, 2 * at);
        scn_value key = *given.value;
        if (side == SDB_OLD && now.type->key) key = with_new_name(given, now.type->key);
        if (key.kind == SCN_KIND_ENTITY)
            key.integer =
                (int64_t)shared_id(&differ->pairing, side, (scn_id)key.integer, &last_dead);
        entries[at] = (entry){key, 2 * at};
    }
    sdb_sort(entries, map.value->size, sizeof *entries, compare_entries);
    return entries;
}

static bool compare_maps(const walk *self, part old, part now) {
    size_t old_count = old.value->size, new_count = now.value->size;
    if (!old_count && !new_count) return true;
    /* An import's record may be a struct, where null is absence, or else a map. */
    bool is_record = self->differ->pairing.is_project && old.value->kind != now.value->kind;
    part absent = is_record ? part_of(NULL, &null_value) : missing;
    if (!self->component && old_count != new_count && !is_record) return false;
    const entry *olds = sorted_entries(self->differ, SDB_OLD, old, now);
    const entry *news = sorted_entries(self->differ, SDB_NEW, now, now);
    bool same = true;
    for (size_t i = 0, j = 0; olds && news && (i < old_count || j < new_count);) {
        int order = i == old_count ? 1 : j == new_count ? -1 : compare_entries(&olds[i], &news[j]);
        scn_value key =
            order < 0 ? sdb_differ_translate(self->differ, *child_of(old, olds[i].index).value)
                      : *child_of(now, news[j].index).value;
        part old_value = order <= 0 ? child_of(old, olds[i++].index + 1) : absent;
        part new_value = order >= 0 ? child_of(now, news[j++].index + 1) : absent;
        same &= compare_at(self, NULL, key, old_value, new_value);
    }
    return same;
}

/* ---- Any value ---- */

/* In an import's `any`, a vector is a map of its axes. */
static bool is_same_vector(const sdb_differ *differ, part vector, const scn_value *map) {
    if (!sdb_is_vector(vector.type->kind) || vector.value->kind != SCN_KIND_LIST ||
        map->kind != SCN_KIND_MAP || map->size != vector.value->size)
        return false;
    const scn_value *key = map->data;
    for (size_t at = 0; at < map->size; at++, key += 2) {
        size_t axis = key->kind == SCN_KIND_STRING && key->size == 1
                          ? (size_t)(*(const char *)key->data - 'x') & 3
                          : SIZE_MAX;
        if (axis >= map->size ||
            !is_same_leaf(differ, child_of(vector, axis), part_of(NULL, key + 1)))
            return false;
    }
    return true;
}

static bool compare(const walk *self, part old, part now) {
    if (!old.value || !now.value) return report(self, old, now);
    if (self->differ->pairing.is_project && old.value->kind != now.value->kind) {
        if (sdb_value_is_keyed(old.value) && sdb_value_is_keyed(now.value))
            return compare_maps(self, old, now);
        if (is_same_vector(self->differ, old, now.value) ||
            is_same_vector(self->differ, now, old.value))
            return true;
    }
    scn_kind kind = now.value->kind;
    if (old.value->kind != kind || !sdb_value_nests(now.value))
        return is_same_leaf(self->differ, old, now) || report(self, old, now);
    if (kind == SCN_KIND_LIST) return compare_lists(self, old, now);
    if (old.type->kind == SCN_STRUCT && now.type->kind == SCN_STRUCT)
        return compare_structs(self, old, now);
    return compare_maps(self, old, now);
}

bool sdb_values_are_same(sdb_differ *self, const scn_value values[2]) {
    return is_same(self, (part){&sdb_any_type, &values[SDB_OLD]},
                   (part){&sdb_any_type, &values[SDB_NEW]});
}

void sdb_compare_field(sdb_differ *self, const char *component, const sdb_field *const fields[2],
                       const scn_value values[2]) {
    part parts[2];
    const char *name = ""; /* the new one, if there is one */
    bool is_nested = false;
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        parts[side] = part_of(fields[side] ? fields[side]->datatype : NULL, &values[side]);
        if (!fields[side]) continue;
        name = fields[side]->name;
        is_nested |= !sdb_is_simple(fields[side]->type) || self->pairing.is_project;
    }
    if (is_same(self, parts[SDB_OLD], parts[SDB_NEW])) return;
    if (is_nested) {
        self->path.size = 0;
        sdb_path_append_name(&self->path, name, strlen(name));
        compare(&(walk){self, component}, parts[SDB_OLD], parts[SDB_NEW]);
    } else {
        /* Programs rely on one row with the whole value, also for a list of a simple type. */
        sdb_differ_report(self, SCN_DIFFERENCE_FIELD, component, name, values[SDB_OLD],
                          values[SDB_NEW]);
    }
}
