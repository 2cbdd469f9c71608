/* Both sides have handed out the same new ids and tag keys. */
#include "db/entities/entity.h"
#include "db/merge/merger.h"

static scn_status take_numbers(sdb_merger *merger, sdb_counter counter) {
    scn_txn *txn = merger->ours;
    uint64_t last = merger->base_last[counter] = sdb_counter_get(merger->base, counter), first;
    uint64_t theirs = merger->their_last[counter] = sdb_counter_get(merger->theirs, counter);
    SDB_TRY(sdb_counter_raise(txn, counter, last));
    if (theirs <= last) return SCN_OK;
    if (sdb_counter_get(txn, counter) + (theirs - last) > SDB_MOST_BORROWED)
        return sdb_txn_fail(txn, SCN_LIMIT,
                            "the merge would use up more than 2^52 ids or tag keys");
    SDB_TRY(sdb_counter_take(txn, counter, theirs - last, &first));
    merger->shifts[counter] = first - 1 - last;
    return SCN_OK;
}

scn_status sdb_merger_number(sdb_merger *merger) {
    SDB_TRY(sdb_counters_check_borrowed(merger->ours, &merger->base->store.head));
    SDB_TRY(take_numbers(merger, SDB_COUNTER_LAST_ID));
    SDB_TRY(take_numbers(merger, SDB_COUNTER_LAST_TAG_KEY));
    scn_id last = merger->base_last[SDB_COUNTER_LAST_ID];
    const sdb_cells *cells = &merger->applier.cells;
    for (size_t at = 0; at < cells->count; at++) {
        scn_id id = cells->items[at].id;
        scn_key key;
        if (cells->items[at].aspect != SDB_ASPECT_KEY || id <= last ||
            !sdb_key_get(merger->theirs, id, &key))
            continue;
        scn_id twin = sdb_key_find(merger->ours, &key);
        if (twin > last && !sdb_map_put(&merger->twins, id, twin))
            return sdb_txn_no_memory(merger->ours);
    }
    return SCN_OK;
}

static uint64_t shifted(const sdb_merger *merger, sdb_counter counter, uint64_t number) {
    bool is_new = number > merger->base_last[counter] && number <= merger->their_last[counter];
    return is_new ? number + merger->shifts[counter] : number;
}

scn_id sdb_merger_our_id(const sdb_merger *merger, scn_id their_id) {
    const uint64_t *twin = their_id ? sdb_map_find(&merger->twins, their_id) : NULL;
    return twin ? *twin : shifted(merger, SDB_COUNTER_LAST_ID, their_id);
}

/* A packed value is its heads in a row, so no walk is needed. */
static void renumber_value(sdb_merger *merger, sdb_bytes *value, sdb_buffer *scratch) {
    scratch->size = 0;
    for (sdb_decoder in = sdb_decoder_of(*value); in.left;) {
        scn_value head = sdb_head_unpack(&in);
        if (head.kind == SCN_KIND_ENTITY)
            head = sdb_entity_value(sdb_merger_our_id(merger, (scn_id)head.integer));
        sdb_head_pack(head, scratch);
    }
    if (!sdb_bytes_equal(*value, sdb_appended(scratch, 0)))
        *value = sdb_applier_keep(&merger->applier, scratch, *value);
}

void sdb_merger_renumber(sdb_merger *merger) {
    sdb_cells *cells = &merger->applier.cells;
    sdb_buffer scratch = {0};
    for (size_t at = 0; at < cells->count; at++) {
        sdb_cell *cell = &cells->items[at];
        cell->id = sdb_merger_our_id(merger, cell->id);
        if (cell->aspect == SDB_ASPECT_TAG)
            cell->number = shifted(merger, SDB_COUNTER_LAST_TAG_KEY, cell->number);
        if (cell->aspect != SDB_ASPECT_PLACE)
            renumber_value(merger, &cell->values[SDB_AFTER], &scratch);
    }
    sdb_buffer_free(&scratch);
    if (merger->twins.count) sdb_array_sort(cells, sdb_cell_order);
}
