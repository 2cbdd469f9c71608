/* Writing places and groups, and destroying. */
#include "db/changesets/applier.h"
#include "db/entities/group.h"
#include "db/entities/hierarchy.h"

static sdb_clash clash_with(scn_conflict_kind kind, const sdb_cell *cell, scn_id other) {
    sdb_clash clash = sdb_clash_of(kind, cell, (sdb_bytes){0});
    clash.other = other;
    return clash;
}

/* ---- Creating and moving. An entity goes to its place once the sibling before it and all of its
 * new ancestors are in theirs, so a cycle that shows then is not a passing one. ---- */

typedef struct placer {
    sdb_applier *applier;
    scn_txn *txn;
    sdb_map waiting; /* id -> its cell, until it is on the stack */
    SDB_ARRAY(sdb_cell *) stack;
    sdb_idset unplaced; /* waiting, or on the stack */
    sdb_idset rooted;   /* entities that are in their places, as are all above them */
    sdb_ids climbed;
} placer;

static bool is_waiting(const placer *self, scn_id id) {
    return id && sdb_map_find(&self->waiting, id);
}

/* Climbs from a live `parent` to the first entity that is `id` or is waiting; else SCN_NO_ID. */
static scn_id climb_to_obstacle(placer *self, scn_id id, scn_id parent) {
    bool is_final = true;
    self->climbed.count = 0;
    for (uint64_t steps = 0; !sdb_is_forest(parent) && !sdb_idset_has(&self->rooted, parent);
         parent = sdb_climb(self->txn, parent, &steps)) {
        if (parent == id || is_waiting(self, parent)) return parent;
        is_final &= !sdb_idset_has(&self->unplaced, parent);
        sdb_ids_push(&self->climbed, parent);
    }
    for (size_t at = 0; is_final && at < self->climbed.count; at++)
        sdb_idset_add(&self->rooted, self->climbed.items[at]);
    return SCN_NO_ID;
}

static bool is_anchor(const placer *self, scn_id id, scn_id parent) {
    return sdb_is_alive(self->txn, id) && !sdb_idset_has(&self->unplaced, id) &&
           sdb_link_get(self->txn, id).parent == parent;
}

/* The index that it goes before, while it is still where it was. */
static uint64_t index_for(const placer *self, sdb_position place) {
    if (!place.previous) return 0;
    if (is_anchor(self, place.previous, place.parent))
        return sdb_child_index(self->txn, place.previous) + 1;
    if (is_anchor(self, place.next, place.parent)) return sdb_child_index(self->txn, place.next);
    return place.next ? place.index : sdb_child_count(self->txn, place.parent);
}

static void put(placer *self, scn_id id, sdb_position place) {
    scn_txn *txn = self->txn;
    uint64_t index = index_for(self, place);
    if (!sdb_is_alive(txn, id)) sdb_entities_create(txn, id, &place.parent, &(sdb_bytes){0}, 1);
    if (sdb_link_get(txn, id).parent == place.parent) {
        uint64_t present = sdb_child_index(txn, id);
        index -= present < index;
        if (present == index) return;
    }
    sdb_move(txn, place.parent, index, &id, 1);
}

/* False if the entity is to stay where it is, or not to be made. */
static bool settle_parent(placer *self, const sdb_cell *cell, sdb_position *place) {
    sdb_applier *applier = self->applier;
    if (sdb_is_forest(place->parent) || sdb_is_alive(self->txn, place->parent)) return true;
    bool is_known = sdb_idset_has(&applier->missing, place->parent);
    if (is_known && applier->refused) return false;
    if (!sdb_settle(applier, clash_with(SCN_CONFLICT_ORPHAN, cell, place->parent))) return false;
    if (applier->reviver) applier->reviver->revive(applier->reviver->context, place->parent, NULL);
    if (!sdb_is_alive(self->txn, place->parent)) *place = (sdb_position){SCN_SCENE, cell->id};
    return true;
}

/* After a climb that met the entity: the branch with its new parent takes the place beside it. */
static bool settle_cycle(placer *self, const sdb_cell *cell, scn_id parent) {
    if (!sdb_settle(self->applier, clash_with(SCN_CONFLICT_CYCLE, cell, parent)) ||
        !self->climbed.count || self->climbed.failed)
        return false;
    sdb_position beside = sdb_position_of(self->txn, cell->id);
    sdb_move(self->txn, beside.parent, beside.index, sdb_array_last(&self->climbed), 1);
    return true;
}

/* Places the cell's entity, or else gives the one that must go first. */
static scn_id try_to_place(placer *self, const sdb_cell *cell) {
    sdb_position place = sdb_position_unpack(cell->values[SDB_AFTER]);
    scn_id id = cell->id, obstacle = SCN_NO_ID;
    if (is_waiting(self, place.previous)) return place.previous;
    if (is_waiting(self, place.parent)) return place.parent;
    if (!settle_parent(self, cell, &place)) {
        if (!sdb_is_alive(self->txn, id)) sdb_idset_add(&self->applier->missing, id);
        return SCN_NO_ID;
    }
    /* A leaf is nobody's ancestor. */
    if (place.parent == id || sdb_child_count(self->txn, id))
        obstacle = climb_to_obstacle(self, id, place.parent);
    if (obstacle && obstacle != id) return obstacle;
    if (!obstacle || settle_cycle(self, cell, place.parent)) put(self, id, place);
    return SCN_NO_ID;
}

static void begin_placing(placer *self, scn_id id) {
    sdb_array_push(&self->stack, sdb_map_find_pointer(&self->waiting, id));
    sdb_map_remove(&self->waiting, id);
}

static void write_places(sdb_applier *applier) {
    placer self = {applier, applier->txn};
    const sdb_cells *cells = &applier->cells;
    for (size_t at = 0; at < cells->count; at++) {
        sdb_cell *cell = &cells->items[at];
        if (!cell->is_due || cell->aspect != SDB_ASPECT_PLACE || sdb_cell_removes(cell)) continue;
        sdb_idset_add(&self.unplaced, cell->id);
        sdb_txn_check_memory(self.txn, !sdb_map_put_pointer(&self.waiting, cell->id, cell) ||
                                           self.unplaced.failed);
    }
    for (size_t at = 0; self.waiting.count && at < cells->count; at++) {
        if (is_waiting(&self, cells->items[at].id)) begin_placing(&self, cells->items[at].id);
        while (sdb_txn_check_memory(self.txn, self.stack.failed || self.climbed.failed ||
                                                  self.rooted.failed) &&
               self.stack.count && sdb_applier_step(applier)) {
            const sdb_cell *cell = *sdb_array_last(&self.stack);
            scn_id first = try_to_place(&self, cell);
            if (first) {
                begin_placing(&self, first);
            } else {
                sdb_idset_remove(&self.unplaced, cell->id);
                self.stack.count--;
            }
        }
    }
    sdb_map_free(&self.waiting);
    sdb_array_free(&self.stack);
    sdb_idset_free(&self.unplaced);
    sdb_idset_free(&self.rooted);
    sdb_ids_free(&self.climbed);
}

/* ---- Groups ---- */

static void write_group(sdb_applier *applier, const sdb_cell *cell) {
    scn_txn *txn = applier->txn;
    sdb_packed_parts listed = {0};
    sdb_ids members = {0};
    sdb_packed_split(cell->values[SDB_AFTER], &listed);
    for (size_t at = 0; at < listed.count; at++) {
        scn_id id = (scn_id)sdb_packed_head(listed.items[at]).integer;
        if (id && sdb_settle_missing(applier, cell, id)) sdb_ids_push(&members, id);
    }
    if (sdb_group_size(txn, cell->id)) scn_group_unlink(txn, cell->id, cell->id);
    if (sdb_txn_check_memory(txn, listed.failed || members.failed) && members.count)
        scn_group_link(txn, cell->id, members.items, members.count);
    sdb_array_free(&listed);
    sdb_ids_free(&members);
}

/* ---- Destroying ---- */

/* The first of `ids` that is to live on, or SCN_NO_ID. It empties the list. */
static scn_id first_survivor(sdb_ids *ids, const sdb_idset *doomed) {
    size_t count = ids->count;
    ids->count = 0;
    for (size_t at = 0; at < count; at++) {
        if (!sdb_idset_has(doomed, ids->items[at])) return ids->items[at];
    }
    return SCN_NO_ID;
}

static bool may_destroy(sdb_applier *applier, scn_id id, const sdb_idset *doomed,
                        sdb_ids *scratch) {
    sdb_children_append_to(applier->txn, id, scratch);
    scn_id child = first_survivor(scratch, doomed);
    sdb_group_owners(applier->txn, id, scratch);
    scn_id owner = first_survivor(scratch, doomed);
    if (!child && !owner) return true;
    const sdb_cell *cell = sdb_cells_find(
        &applier->cells, (sdb_cell){id, SDB_ASPECT_PLACE, .subject = "", .field = ""});
    return (!child || sdb_settle(applier, clash_with(SCN_CONFLICT_ORPHAN, cell, child))) &&
           (!owner || sdb_settle(applier, clash_with(SCN_CONFLICT_GROUP, cell, owner)));
}

/* One that is spared keeps its parent and the members of its group, which is no further conflict.
 */
static void spare(scn_txn *txn, sdb_ids *spared, sdb_idset *doomed) {
    while (spared->count && sdb_txn_check_memory(txn, spared->failed)) {
        scn_id id = spared->items[--spared->count];
        size_t kept = spared->count;
        sdb_group_members(txn, id, spared);
        sdb_ids_push(spared, sdb_link_get(txn, id).parent);
        for (size_t at = kept; at < spared->count; at++) {
            if (!sdb_idset_has(doomed, spared->items[at])) continue;
            sdb_idset_remove(doomed, spared->items[at]);
            spared->items[kept++] = spared->items[at];
        }
        spared->count = kept;
    }
}

static void destroy(sdb_applier *applier) {
    scn_txn *txn = applier->txn;
    sdb_idset doomed = {0};
    sdb_ids spared = {0}, scratch = {0};
    for (size_t at = 0; at < applier->cells.count; at++) {
        const sdb_cell *cell = &applier->cells.items[at];
        if (cell->aspect != SDB_ASPECT_PLACE || !sdb_cell_removes(cell) ||
            !sdb_is_alive(txn, cell->id))
            continue;
        if (cell->is_due) sdb_idset_add(&doomed, cell->id);
        if (!cell->is_due) sdb_ids_push(&spared, cell->id);
    }
    spare(txn, &spared, &doomed);
    for (scn_id id = 0; (id = sdb_idset_next(&doomed, id)) && sdb_applier_step(applier);) {
        if (may_destroy(applier, id, &doomed, &scratch)) continue;
        sdb_idset_remove(&doomed, id);
        sdb_ids_push(&spared, id);
        spare(txn, &spared, &doomed);
    }
    if (sdb_txn_check_memory(txn, doomed.failed || spared.failed) && sdb_idset_count(&doomed))
        sdb_destroy(txn, &doomed, SCN_DESTROY_UNLINK | SCN_DESTROY_KEEP_CHILDREN, NULL);
    sdb_idset_free(&doomed);
    sdb_ids_free(&spared);
    sdb_ids_free(&scratch);
}

void sdb_write_structure(sdb_applier *applier) {
    write_places(applier);
    for (size_t at = 0; at < applier->cells.count; at++) {
        const sdb_cell *cell = &applier->cells.items[at];
        if (cell->is_due && cell->aspect == SDB_ASPECT_GROUP &&
            sdb_is_alive(applier->txn, cell->id) && sdb_applier_step(applier))
            write_group(applier, cell);
    }
    destroy(applier);
}
