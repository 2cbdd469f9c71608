#include "db/diff/compare.h"

#include "db/components/component.h"
#include "db/core/value.h"
#include "db/formats/lists.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const scn_value null_value;

static scn_txn *txn_of(const sdb_differ *self, sdb_side side) { return self->pairing.txns[side]; }

static scn_value integer_value(uint64_t number) {
    return (scn_value){number > INT64_MAX ? SCN_KIND_UINT : SCN_KIND_INT, (int64_t)number};
}

static scn_value text_value(const char *text) {
    return (scn_value){SCN_KIND_STRING, .data = text, .size = strlen(text)};
}

static void *allocate(sdb_differ *self, size_t count, size_t size) {
    void *memory = sdb_arena_alloc(&self->arena, count, size);
    self->found.failed |= !memory;
    return memory;
}

static const char *locate(sdb_differ *self, sdb_side side, scn_id id) {
    self->text.size = 0;
    if (self->id_locators && !sdb_is_forest(id)) {
        sdb_buffer_printf(&self->text, "@%" PRIu64, id);
    } else {
        sdb_locator_append(txn_of(self, side), id, &self->text);
    }
    const char *copy = sdb_arena_copy(&self->arena, self->text.data, self->text.size);
    self->found.failed |= !copy || self->text.failed;
    return copy ? copy : "";
}

/* ---- Values ---- */

static bool is_float(const scn_value *value) {
    return value->kind == SCN_KIND_FLOAT || value->kind == SCN_KIND_FLOAT32;
}

/* Two references to nothing are the same, as is one to an entity that was destroyed since. */
static bool is_same_entity(const sdb_differ *self, scn_id old_id, scn_id new_id) {
    if (self->pairing.match == SCN_DIFF_BY_ID) return old_id == new_id;
    scn_id partner = sdb_partner(&self->pairing, SDB_OLD, old_id);
    return partner ? partner == new_id : !sdb_is_alive(txn_of(self, SDB_NEW), new_id);
}

/* A number that only widened is the same, and so are any two NaNs. */
static bool is_same(const sdb_differ *self, const scn_value *a, const scn_value *b) {
    if (is_float(a) && is_float(b)) return a->real == b->real || (isnan(a->real) && isnan(b->real));
    if (a->kind == SCN_KIND_INT && is_float(b)) return (double)a->integer == b->real;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case SCN_KIND_NULL: return true;
    case SCN_KIND_ENTITY: return is_same_entity(self, (scn_id)a->integer, (scn_id)b->integer);
    case SCN_KIND_STRING:
    case SCN_KIND_BYTES:
        return a->size == b->size && (!a->size || !memcmp(a->data, b->data, a->size));
    case SCN_KIND_LIST:
    case SCN_KIND_MAP:
    case SCN_KIND_STRUCT:
        for (size_t at = 0; a->size == b->size && at < sdb_value_child_count(a); at++) {
            if (!is_same(self, (const scn_value *)a->data + at, (const scn_value *)b->data + at))
                return false;
        }
        return a->size == b->size;
    default: return a->integer == b->integer;
    }
}

/* The file's ids mean nothing here, so an entity without a partner is shown by its old locator. */
static scn_value translate(sdb_differ *self, scn_value value) {
    if (self->pairing.match == SCN_DIFF_BY_ID) return value;
    if (value.kind == SCN_KIND_ENTITY) {
        scn_id partner = sdb_partner(&self->pairing, SDB_OLD, (scn_id)value.integer);
        return partner ? (scn_value){SCN_KIND_ENTITY, (int64_t)partner}
                       : text_value(locate(self, SDB_OLD, (scn_id)value.integer));
    }
    size_t count = sdb_value_child_count(&value);
    scn_value *copy = count ? allocate(self, count, sizeof *copy) : NULL;
    for (size_t at = 0; copy && at < count; at++)
        copy[at] = translate(self, ((const scn_value *)value.data)[at]);
    if (copy) value.data = copy;
    return value;
}

static void report(sdb_differ *self, scn_difference_kind kind, const char *subject,
                   const char *field, scn_value old_value, scn_value new_value) {
    sdb_side side = self->ids[SDB_NEW] ? SDB_NEW : SDB_OLD;
    if (!self->locator) self->locator = self->ids[side] ? locate(self, side, self->ids[side]) : "";
    scn_difference difference = {kind,  self->ids[SDB_NEW],         self->locator, subject,
                                 field, translate(self, old_value), new_value};
    sdb_array_push(&self->found, difference);
}

static void report_change(sdb_differ *self, scn_difference_kind kind, const char *subject,
                          const char *field, const scn_value values[2]) {
    if (!is_same(self, &values[SDB_OLD], &values[SDB_NEW]))
        report(self, kind, subject, field, values[SDB_OLD], values[SDB_NEW]);
}

/* ---- The parts of an entity ---- */

static void compare_place(sdb_differ *self) {
    scn_id parents[2];
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++)
        parents[side] = sdb_link_get(txn_of(self, side), self->ids[side]).parent;
    if (sdb_partner(&self->pairing, SDB_OLD, parents[SDB_OLD]) != parents[SDB_NEW]) {
        report(self, SCN_DIFFERENCE_MOVED, "", "",
               text_value(locate(self, SDB_OLD, parents[SDB_OLD])),
               text_value(locate(self, SDB_NEW, parents[SDB_NEW])));
    } else if (sdb_idset_has(&self->reordered, self->ids[SDB_NEW])) {
        report(self, SCN_DIFFERENCE_REORDERED, "", "",
               integer_value(sdb_child_index(txn_of(self, SDB_OLD), self->ids[SDB_OLD])),
               integer_value(sdb_child_index(txn_of(self, SDB_NEW), self->ids[SDB_NEW])));
    }
}

static scn_value key_value(scn_txn *txn, scn_id id) {
    scn_key key;
    if (!sdb_key_get(txn, id, &key)) return null_value;
    return key.text ? text_value(key.text) : (scn_value){SCN_KIND_INT, key.number};
}

static void compare_identity(sdb_differ *self) {
    scn_value names[2], keys[2], enabled[2], is_static[2];
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        scn_txn *txn = txn_of(self, side);
        scn_id id = self->ids[side];
        names[side] = text_value(sdb_name(txn, id));
        keys[side] = key_value(txn, id);
        enabled[side] =
            (scn_value){SCN_KIND_BOOL, !sdb_bitmap_has(&txn->store, SDB_SET_DISABLED, id)};
        is_static[side] =
            (scn_value){SCN_KIND_BOOL, sdb_bitmap_has(&txn->store, SDB_SET_STATIC, id)};
    }
    report_change(self, SCN_DIFFERENCE_RENAMED, "", "", names);
    /* The importer made up a source file's keys. */
    if (!self->is_source) report_change(self, SCN_DIFFERENCE_KEY, "", "", keys);
    report_change(self, SCN_DIFFERENCE_ENABLED, "", "", enabled);
    report_change(self, SCN_DIFFERENCE_STATIC, "", "", is_static);
}

/* Of the next names of two sorted lists, where NULL is a list's end. */
static const char *first_name(const char *a, const char *b) {
    return !a || (b && strcmp(b, a) < 0) ? b : a;
}

static const char *tag_at(const sdb_tag_instances *tags, size_t at) {
    return at < tags->count ? tags->items[at].tag : NULL;
}

static void compare_tags(sdb_differ *self) {
    sdb_tag_instances *tags = self->tags;
    size_t next[2] = {0, 0};
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        tags[side].count = 0;
        sdb_tags_of(txn_of(self, side), self->ids[side], &tags[side]);
        self->found.failed |= tags[side].failed;
    }
    for (const char *name;
         (name = first_name(tag_at(&tags[0], next[0]), tag_at(&tags[1], next[1])));) {
        uint64_t counts[2] = {0, 0};
        for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
            for (const char *tag; (tag = tag_at(&tags[side], next[side])) && !strcmp(tag, name);
                 next[side]++)
                counts[side]++;
        }
        report_change(self,
                      counts[SDB_OLD] < counts[SDB_NEW] ? SCN_DIFFERENCE_TAG_ADDED
                                                        : SCN_DIFFERENCE_TAG_REMOVED,
                      name, "", (scn_value[]){integer_value(counts[0]), integer_value(counts[1])});
    }
}

/* Types and fields may have been renamed on either side, which remembers the former names. */
static const sdb_type *counterpart_type(const sdb_differ *self, sdb_side side,
                                        const sdb_type *type) {
    scn_txn *other = txn_of(self, !side);
    const sdb_type *found = sdb_type_find(other, type->name);
    for (const char *const *name = type->former_names; !found && *name; name++)
        found = sdb_type_find(other, *name);
    return found && sdb_has_component(other, found, self->ids[!side]) ? found : NULL;
}

static const sdb_field *counterpart_field(const sdb_type *other, const sdb_field *field) {
    const sdb_field *found = other ? sdb_field_find(other, field->name) : NULL;
    for (const char *const *name = field->former_names; other && !found && *name; name++)
        found = sdb_field_find(other, *name);
    return found;
}

/* The old side reports only what the new side lacks. */
static void compare_fields(sdb_differ *self, sdb_side side, const sdb_type *type,
                           const sdb_type *other) {
    for (size_t at = 0; at < type->field_count; at++) {
        const sdb_field *field = &type->fields[at], *twin = counterpart_field(other, field);
        scn_value values[2] = {null_value, null_value};
        if (twin && side == SDB_OLD) continue;
        values[side] =
            sdb_field_read(txn_of(self, side), type, field, self->ids[side], &self->arena);
        if (twin)
            values[SDB_OLD] = sdb_field_read(txn_of(self, SDB_OLD), other, twin, self->ids[SDB_OLD],
                                             &self->arena);
        report_change(self, SCN_DIFFERENCE_FIELD, type->name, field->name, values);
    }
}

static void compare_components(sdb_differ *self, sdb_side side) {
    sdb_ids *numbers = &self->lists[side];
    numbers->count = 0;
    sdb_components_of(txn_of(self, side), self->ids[side], numbers);
    self->found.failed |= numbers->failed;
    for (size_t at = 0; at < numbers->count; at++) {
        const sdb_type *type = sdb_type_get(txn_of(self, side), numbers->items[at]);
        if (!type) return;
        const sdb_type *other = counterpart_type(self, side, type);
        if (!other)
            report(self,
                   side == SDB_NEW ? SCN_DIFFERENCE_COMPONENT_ADDED
                                   : SCN_DIFFERENCE_COMPONENT_REMOVED,
                   type->name, "", null_value, null_value);
        compare_fields(self, side, type, other);
    }
}

/* Moves a failure of the file's transaction to the caller's. */
static scn_status own_failure(const sdb_differ *self, sdb_side side, scn_status status) {
    if (status != SCN_OK && side == SDB_OLD)
        txn_of(self, SDB_NEW)->error = txn_of(self, SDB_OLD)->error;
    return status;
}

static scn_status compare_group(sdb_differ *self) {
    scn_value groups[2] = {null_value, null_value};
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        sdb_ids *ids = &self->lists[side];
        SDB_TRY(own_failure(self, side, sdb_owned_group(txn_of(self, side), self->ids[side], ids)));
        scn_value *members = ids->count ? allocate(self, ids->count, sizeof *members) : NULL;
        for (size_t at = 0; members && at < ids->count; at++)
            members[at] = (scn_value){SCN_KIND_ENTITY, (int64_t)ids->items[at]};
        if (members) groups[side] = (scn_value){SCN_KIND_LIST, .data = members, .size = ids->count};
    }
    report_change(self, SCN_DIFFERENCE_GROUP, "", "", groups);
    return SCN_OK;
}

/* ---- Whole steps ---- */

static void begin(sdb_differ *self) {
    self->found.count = 0;
    self->locator = NULL;
    self->ids[SDB_OLD] = self->ids[SDB_NEW] = SCN_NO_ID;
    sdb_arena_reset(&self->arena);
}

static scn_status finish(sdb_differ *self) {
    SDB_TRY(own_failure(self, SDB_OLD, sdb_txn_leave(txn_of(self, SDB_OLD), SCN_OK)));
    return self->found.failed ? sdb_no_memory(&txn_of(self, SDB_NEW)->error) : SCN_OK;
}

scn_status sdb_compare_entity(sdb_differ *self, sdb_side side, scn_id id) {
    begin(self);
    SDB_TRY(sdb_pairing_step(&self->pairing));
    self->ids[side] = id;
    self->ids[!side] = sdb_partner(&self->pairing, side, id);
    if (!self->ids[!side]) {
        report(self, side == SDB_NEW ? SCN_DIFFERENCE_CREATED : SCN_DIFFERENCE_DESTROYED, "", "",
               null_value, null_value);
    } else if (side == SDB_NEW) {
        SDB_TRY(sdb_find_reordered(&self->pairing, id, &self->reordered));
        if (sdb_is_forest(id)) return finish(self);
        compare_place(self);
        compare_identity(self);
        compare_tags(self);
        compare_components(self, SDB_NEW);
        compare_components(self, SDB_OLD);
        SDB_TRY(compare_group(self));
    }
    return finish(self);
}

scn_status sdb_compare_metadata(sdb_differ *self) {
    const scn_named_value *named[2];
    size_t left[2];
    scn_value values[2];
    begin(self);
    if (self->is_source) return SCN_OK;
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        scn_txn *txn = txn_of(self, side);
        SDB_TRY(
            own_failure(self, side, sdb_meta_values(txn, &self->arena, &named[side], &left[side])));
        values[side] = integer_value(sdb_counter_get(txn, SDB_COUNTER_USER_VERSION));
    }
    report_change(self, SCN_DIFFERENCE_USER_VERSION, "", "", values);
    for (const char *name;
         (name = first_name(left[0] ? named[0]->name : NULL, left[1] ? named[1]->name : NULL));) {
        for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
            bool has = left[side] && !strcmp(named[side]->name, name);
            values[side] = has ? named[side]->value : null_value;
            named[side] += has;
            left[side] -= has;
        }
        report_change(self, SCN_DIFFERENCE_META, name, "", values);
    }
    return finish(self);
}

void sdb_differ_free(sdb_differ *self) {
    sdb_pairing_free(&self->pairing);
    sdb_idset_free(&self->reordered);
    sdb_array_free(&self->found);
    sdb_buffer_free(&self->text);
    sdb_arena_free(&self->arena);
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        sdb_array_free(&self->tags[side]);
        sdb_ids_free(&self->lists[side]);
    }
}
