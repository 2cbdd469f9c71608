#include "db/diff/differ.h"

#include "db/core/value.h"

#include <inttypes.h>

void *sdb_differ_alloc(sdb_differ *self, size_t count, size_t size) {
    void *memory = sdb_arena_alloc(&self->arena, count, size);
    self->found.failed |= !memory;
    return memory;
}

const char *sdb_differ_keep(sdb_differ *self, const sdb_buffer *text) {
    const char *copy = sdb_arena_copy(&self->arena, text->data, text->size);
    self->found.failed |= !copy || text->failed;
    return copy ? copy : "";
}

const char *sdb_differ_locate(sdb_differ *self, sdb_side side, scn_id id) {
    self->text.size = 0;
    if (self->id_locators && !sdb_is_forest(id)) {
        sdb_buffer_printf(&self->text, "@%" PRIu64, id);
    } else {
        sdb_locator_append(self->pairing.txns[side], id, &self->text);
    }
    return sdb_differ_keep(self, &self->text);
}

scn_value sdb_differ_translate(sdb_differ *self, scn_value value) {
    if (self->pairing.match == SCN_DIFF_BY_ID) return value;
    if (value.kind == SCN_KIND_ENTITY) {
        scn_id partner = sdb_partner(&self->pairing, SDB_OLD, (scn_id)value.integer);
        return partner ? (scn_value){SCN_KIND_ENTITY, (int64_t)partner}
                       : sdb_text_value(sdb_differ_locate(self, SDB_OLD, (scn_id)value.integer));
    }
    size_t count = sdb_value_child_count(&value);
    scn_value *copy = count ? sdb_differ_alloc(self, count, sizeof *copy) : NULL;
    for (size_t at = 0; copy && at < count; at++)
        copy[at] = sdb_differ_translate(self, ((const scn_value *)value.data)[at]);
    if (copy) value.data = copy;
    return value;
}

void sdb_differ_report(sdb_differ *self, scn_difference_kind kind, const char *subject,
                       const char *field, scn_value old_value, scn_value new_value) {
    sdb_side side = self->ids[SDB_NEW] ? SDB_NEW : SDB_OLD;
    if (!self->locator)
        self->locator = self->ids[side] ? sdb_differ_locate(self, side, self->ids[side]) : "";
    old_value = sdb_differ_translate(self, old_value);
    scn_difference difference = {kind,  self->ids[SDB_NEW], self->locator, subject,
                                 field, old_value,          new_value};
    sdb_array_push(&self->found, difference);
}

void sdb_differ_free(sdb_differ *self) {
    sdb_pairing_free(&self->pairing);
    sdb_idset_free(&self->reordered);
    sdb_array_free(&self->found);
    sdb_buffer_free(&self->text);
    sdb_buffer_free(&self->path);
    sdb_arena_free(&self->arena);
    for (sdb_side side = SDB_OLD; side <= SDB_NEW; side++) {
        sdb_array_free(&self->tags[side]);
        sdb_ids_free(&self->lists[side]);
    }
}
