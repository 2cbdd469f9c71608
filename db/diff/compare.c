#include "db/diff/compare.h"

#include "db/components/component.h"
#include "db/diff/imports.h"
#include "db/diff/values.h"
#include "db/formats/lists.h"

static const scn_value null_value;

static scn_txn *txn_of(const sdb_differ *self, sdb_side side) { return self->pairing.txns[side]; }

static void report_change(sdb_differ *self, scn_difference_kind kind, const char *subject,
                          const scn_value values[2]) {
    if (!sdb_values_are_same(self, values))
        sdb_differ_report(self, kind, subject, "", values[SDB_OLD], values[SDB_NEW]);
}

/* ---- The parts of an entity ---- */

static void compare_place(sdb_differ *self) {
    scn_id parents[2];
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++)
        parents[side] = sdb_link_get(txn_of(self, side), self->ids[side]).parent;
    if (sdb_partner(&self->pairing, SDB_OLD, parents[SDB_OLD]) != parents[SDB_NEW]) {
        sdb_differ_report(self, SCN_DIFFERENCE_MOVED, "", "",
                          sdb_text_value(sdb_differ_locate(self, SDB_OLD, parents[SDB_OLD])),
                          sdb_text_value(sdb_differ_locate(self, SDB_NEW, parents[SDB_NEW])));
    } else if (sdb_idset_has(&self->reordered, self->ids[SDB_NEW]) &&
               (!self->pairing.is_project ||
                sdb_is_imported_node(txn_of(self, SDB_NEW), self->ids[SDB_NEW]))) {
        sdb_differ_report(self, SCN_DIFFERENCE_REORDERED, "", "",
                          sdb_unsigned(sdb_child_index(txn_of(self, SDB_OLD), self->ids[SDB_OLD])),
                          sdb_unsigned(sdb_child_index(txn_of(self, SDB_NEW), self->ids[SDB_NEW])));
    }
}

static scn_value key_value(scn_txn *txn, scn_id id) {
    scn_key key;
    if (!sdb_key_get(txn, id, &key)) return null_value;
    return key.text ? sdb_text_value(key.text) : (scn_value){SCN_KIND_INT, key.number};
}

static void compare_identity(sdb_differ *self) {
    scn_value names[2], keys[2], enabled[2], is_static[2];
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        scn_txn *txn = txn_of(self, side);
        scn_id id = self->ids[side];
        names[side] = sdb_text_value(sdb_name(txn, id));
        keys[side] = key_value(txn, id);
        enabled[side] =
            (scn_value){SCN_KIND_BOOL, !sdb_bitmap_has(&txn->store, SDB_SET_DISABLED, id)};
        is_static[side] =
            (scn_value){SCN_KIND_BOOL, sdb_bitmap_has(&txn->store, SDB_SET_STATIC, id)};
    }
    report_change(self, SCN_DIFFERENCE_RENAMED, "", names);
    /* The importer made up a source file's keys. */
    if (!self->is_source) report_change(self, SCN_DIFFERENCE_KEY, "", keys);
    report_change(self, SCN_DIFFERENCE_ENABLED, "", enabled);
    report_change(self, SCN_DIFFERENCE_STATIC, "", is_static);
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
                      name, (scn_value[]){sdb_unsigned(counts[0]), sdb_unsigned(counts[1])});
    }
}

/* A type may have been renamed on either side, which remembers the former names. */
static const sdb_type *counterpart_type(const sdb_differ *self, sdb_side side,
                                        const sdb_type *type) {
    scn_txn *other = txn_of(self, !side);
    const sdb_type *found = sdb_type_find(other, type->name);
    for (const char *const *name = type->former_names; !found && *name; name++)
        found = sdb_type_find(other, *name);
    if (!found && self->pairing.is_project) found = sdb_type_find_folded(other, type->name);
    return found && sdb_has_component(other, found, self->ids[!side]) ? found : NULL;
}

/* Most fields have not changed, and for a simple type the bytes can show that. */
static bool are_stored_alike(const sdb_differ *self, const sdb_field *const fields[2],
                             const sdb_bytes stored[2]) {
    const sdb_field *old = fields[SDB_OLD], *now = fields[SDB_NEW];
    if (!old || !now || old->type != now->type || old->count != now->count) return false;
    if (!sdb_is_simple(old->type)) return false;
    if (old->type == SCN_ENTITY && self->pairing.match != SCN_DIFF_BY_ID) return false;
    return sdb_bytes_equal(stored[SDB_OLD], stored[SDB_NEW]);
}

/* The arrays are by side. A side that lacks the field has NULL for it. */
static void compare_field(sdb_differ *self, const char *component, const sdb_type *const types[2],
                          const sdb_field *const fields[2]) {
    sdb_bytes stored[2] = {{0}};
    scn_value values[2] = {null_value, null_value};
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        if (fields[side])
            stored[side] =
                sdb_field_stored(txn_of(self, side), types[side], fields[side], self->ids[side]);
    }
    if (are_stored_alike(self, fields, stored)) return;
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        if (fields[side])
            values[side] =
                sdb_field_decode(txn_of(self, side), fields[side], stored[side], &self->arena);
    }
    if (self->pairing.is_project) sdb_align_spilled(self, types, fields, values);
    sdb_compare_field(self, component, fields, values);
}

/* The old side reports only what the new side lacks. */
static void compare_fields(sdb_differ *self, sdb_side side, const sdb_type *type,
                           const sdb_type *other) {
    const sdb_type *types[2];
    const sdb_field *fields[2];
    types[side] = type;
    types[!side] = other;
    for (size_t at = 0; at < type->field_count; at++) {
        fields[side] = &type->fields[at];
        fields[!side] =
            other ? sdb_counterpart(fields[side], other->fields, other->field_count) : NULL;
        if (self->pairing.is_project && sdb_is_bookkeeping(type->name, fields[side]->name))
            continue;
        if (side == SDB_NEW || !fields[SDB_NEW]) compare_field(self, type->name, types, fields);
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
        if (!other && !(self->pairing.is_project && sdb_is_bookkeeping(type->name, NULL)))
            sdb_differ_report(self,
                              side == SDB_NEW ? SCN_DIFFERENCE_COMPONENT_ADDED
                                              : SCN_DIFFERENCE_COMPONENT_REMOVED,
                              type->name, "", null_value, null_value);
        compare_fields(self, side, type, other);
    }
}

/* Moves a failure of the file's transaction to the caller's. */
static scn_status own_failure(const sdb_differ *self, sdb_side side, scn_status status) {
    if (status != SCN_OK && side == SDB_OLD)
        sdb_error_set(&txn_of(self, SDB_NEW)->error, status, "the file to compare with: %s",
                      txn_of(self, SDB_OLD)->error.message);
    return status;
}

static scn_status compare_group(sdb_differ *self) {
    scn_value groups[2] = {null_value, null_value};
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        sdb_ids *ids = &self->lists[side];
        SDB_TRY(own_failure(self, side, sdb_owned_group(txn_of(self, side), self->ids[side], ids)));
        scn_value *members =
            ids->count ? sdb_differ_alloc(self, ids->count, sizeof *members) : NULL;
        for (size_t at = 0; members && at < ids->count; at++)
            members[at] = (scn_value){SCN_KIND_ENTITY, (int64_t)ids->items[at]};
        if (members) groups[side] = (scn_value){SCN_KIND_LIST, .data = members, .size = ids->count};
    }
    report_change(self, SCN_DIFFERENCE_GROUP, "", groups);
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
        if (self->pairing.is_project && sdb_is_brought_along(self, side, id)) return finish(self);
        sdb_differ_report(self, side == SDB_NEW ? SCN_DIFFERENCE_CREATED : SCN_DIFFERENCE_DESTROYED,
                          "", "", null_value, null_value);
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
        values[side] = sdb_unsigned(sdb_counter_get(txn, SDB_COUNTER_USER_VERSION));
    }
    report_change(self, SCN_DIFFERENCE_USER_VERSION, "", values);
    for (const char *name;
         (name = first_name(left[0] ? named[0]->name : NULL, left[1] ? named[1]->name : NULL));) {
        for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
            bool has = left[side] && !strcmp(named[side]->name, name);
            values[side] = has ? named[side]->value : null_value;
            named[side] += has;
            left[side] -= has;
        }
        report_change(self, SCN_DIFFERENCE_META, name, values);
    }
    return finish(self);
}
