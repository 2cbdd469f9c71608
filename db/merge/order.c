/* The order of children that both sides have changed. The children that neither side has moved stay
 * in order, and each side has put a *run* of others after some of them. Two runs in one gap go by
 * the names of their first entities, so that it does not matter which side is ours. */
#include "db/changesets/moves.h"
#include "db/entities/hierarchy.h"
#include "db/merge/merger.h"
#include "db/scene/suspects.h"

typedef struct orderer {
    sdb_merger *merger;
    sdb_idset moved_by_us, moved_by_them; /* each in its own side's ids */
} orderer;

/* Ids up to the base's last mean the same on both sides. */
static bool is_old_and_in(const orderer *self, const sdb_idset *moved, scn_id id) {
    return id <= self->merger->base_last[SDB_COUNTER_LAST_ID] && sdb_idset_has(moved, id);
}

/* In our ids. `place` is in theirs, but for its parent. */
static scn_id sibling_to_follow(const orderer *self, scn_id id, sdb_position place) {
    scn_txn *ours = self->merger->ours, *theirs = self->merger->theirs;
    scn_id anchor = place.previous, last = SCN_NO_ID, next = SCN_NO_ID;
    while (anchor && !sdb_idset_has(&self->moved_by_them, anchor) &&
           is_old_and_in(self, &self->moved_by_us, anchor))
        anchor = sdb_position_of(theirs, anchor).previous;
    if (anchor && sdb_idset_has(&self->moved_by_them, anchor))
        return sdb_merger_our_id(self->merger, anchor);
    if (anchor && !sdb_is_alive(ours, anchor)) return anchor;
    for (uint64_t at = anchor ? sdb_child_index(ours, anchor) + 1 : 0;
         sdb_children_read(ours, place.parent, at, &next, 1); at++) {
        if (is_old_and_in(self, &self->moved_by_them, next)) continue;
        if (!sdb_idset_has(&self->moved_by_us, next) ||
            (!last && strcmp(sdb_name(ours, next), sdb_name(theirs, id)) > 0))
            break;
        last = next;
    }
    return last ? last : anchor;
}

static scn_status find_our_moves(orderer *self) {
    scn_txn *const scenes[] = {self->merger->base, self->merger->ours};
    sdb_idset suspects;
    sdb_moves moves = {0};
    scn_status status = sdb_find_suspects(scenes[SDB_BEFORE], scenes[SDB_AFTER], &suspects);
    if (status == SCN_OK) sdb_moves_find(scenes, &suspects, &moves);
    self->moved_by_us = moves.moved;
    sdb_idset_free(&moves.bystanders);
    sdb_idset_free(&suspects);
    return status;
}

scn_status sdb_merger_anchor(sdb_merger *merger) {
    orderer self = {merger};
    const sdb_cells *cells = &merger->applier.cells;
    sdb_buffer packed = {0};
    for (size_t at = 0; at < cells->count; at++) {
        if (cells->items[at].aspect == SDB_ASPECT_PLACE && cells->items[at].number)
            sdb_idset_add(&self.moved_by_them, cells->items[at].id);
    }
    scn_status status = self.moved_by_them.chunk_count ? find_our_moves(&self) : SCN_OK;
    for (size_t at = 0; status == SCN_OK && at < cells->count &&
                        sdb_txn_check_memory(merger->ours, self.moved_by_them.failed);
         at++) {
        sdb_cell *cell = &cells->items[at];
        if (cell->aspect != SDB_ASPECT_PLACE || !cell->number || sdb_cell_removes(cell)) continue;
        sdb_position place = sdb_position_unpack(cell->values[SDB_AFTER]);
        place.parent = sdb_merger_our_id(merger, place.parent);
        place.previous = sibling_to_follow(&self, cell->id, place);
        place.next = sdb_merger_our_id(merger, place.next);
        packed.size = 0;
        sdb_position_pack(place, &packed);
        cell->values[SDB_AFTER] =
            sdb_applier_keep(&merger->applier, &packed, cell->values[SDB_AFTER]);
    }
    sdb_buffer_free(&packed);
    sdb_idset_free(&self.moved_by_us);
    sdb_idset_free(&self.moved_by_them);
    return status;
}
