#include "db/salvage/rescue.h"

sdb_trust sdb_rescue_settle(sdb_rescue *rescue, sdb_trust trust) {
    scn_error *failure = &rescue->from->store.failure;
    if (failure->status == SCN_OK) return trust;
    if (failure->status != SCN_DAMAGED && sdb_rescue_goes_on(rescue))
        rescue->to->store.failure = *failure;
    failure->status = SCN_OK;
    return SDB_TRUST_LOST;
}

sdb_trust sdb_rescue_blob_trust(sdb_rescue *rescue, uint64_t column, uint64_t id) {
    sdb_trust trust = sdb_remains_trust(rescue->remains, sdb_blobs_key(column, id));
    if (sdb_blobs_get(&rescue->from->store, column, id).size > SDB_MAX_SMALL_BLOB)
        trust =
            sdb_worse(trust, sdb_remains_trust(rescue->remains, sdb_large_blob_key(column, id)));
    return sdb_rescue_settle(rescue, trust);
}

sdb_trust sdb_rescue_set_trust(sdb_rescue *rescue, uint64_t set, uint64_t id) {
    sdb_key key = sdb_bitmap_key(set, id / SDB_CHUNK_IDS);
    return sdb_rescue_settle(rescue, sdb_remains_trust(rescue->remains, key));
}

const void *sdb_rescue_row(sdb_rescue *rescue, sdb_column column, uint64_t id, sdb_trust *out_trust,
                           sdb_trust *out_value_trust) {
    sdb_key key = sdb_column_key(column, id);
    sdb_run run = sdb_column_run(&rescue->from->store, column, id);
    *out_trust = *out_value_trust =
        sdb_rescue_settle(rescue, sdb_remains_trust(rescue->remains, key));
    sdb_trust patch = sdb_remains_trust(rescue->remains, sdb_column_patch_key(key));
    if (sdb_column_may_have_patch(column, &run.base))
        *out_value_trust =
            sdb_worse(*out_trust, patch == SDB_TRUST_LOST ? SDB_TRUST_UNPROVEN : patch);
    return sdb_run_row(&run, column, id);
}

bool sdb_rescue_pairs(sdb_rescue *rescue, sdb_column_number column, uint64_t owner, sdb_ids *keys,
                      sdb_ids *values) {
    sdb_pairs set = sdb_pairs_of(rescue->from, column, owner);
    size_t first = keys->count;
    uint64_t count = sdb_pairs_count(set);
    if (count <= rescue->ids_left) {
        rescue->ids_left -= count;
        sdb_pairs_keys(set, keys);
        sdb_pairs_values(set, values);
    }
    if (sdb_rescue_settle(rescue, SDB_TRUST_PROVEN) != SDB_TRUST_LOST &&
        keys->count - first == count)
        return true;
    keys->count = values->count = first;
    return false;
}

/* Moves `*key` on to the next record of its structure. False if there is none. */
static bool next_record(const sdb_rescue *rescue, sdb_key *key, uint64_t ids_per_index) {
    sdb_record record = sdb_record_tree_seek(&rescue->remains->records, *key);
    if (!record.payload.data || record.key.space != key->space) return false;
    *key = record.key;
    return key->index <= SCN_SHELF / ids_per_index;
}

void sdb_rescue_blob_ids(sdb_rescue *rescue, uint64_t column, sdb_idset *ids) {
    for (sdb_key key = sdb_blobs_key(column, 0); next_record(rescue, &key, SDB_BLOB_RUN);
         key.index++) {
        for (uint64_t id = key.index * SDB_BLOB_RUN; id / SDB_BLOB_RUN == key.index; id += 64) {
            uint64_t present = sdb_blobs_present(&rescue->from->store, column, id);
            if (present) sdb_idset_add_bits(ids, id, present);
            sdb_rescue_settle(rescue, SDB_TRUST_PROVEN);
        }
    }
}

void sdb_rescue_row_ids(sdb_rescue *rescue, sdb_column column, sdb_idset *ids) {
    for (sdb_key key = sdb_column_key(column, 0); next_record(rescue, &key, column.run / 2 + 1);
         key.index = (key.index | 1) + 1) {
        sdb_run run = sdb_column_run(&rescue->from->store, column, key.index / 2 * column.run);
        for (uint64_t id = run.first; id < run.first + column.run; id++) {
            if (sdb_run_row(&run, column, id)) sdb_idset_add(ids, id);
        }
        sdb_rescue_settle(rescue, SDB_TRUST_PROVEN);
    }
}

void sdb_rescue_set_ids(sdb_rescue *rescue, uint64_t set, sdb_idset *ids) {
    for (sdb_key key = sdb_bitmap_key(set, 0); next_record(rescue, &key, SDB_CHUNK_IDS);
         key.index++) {
        sdb_chunk chunk;
        if (sdb_bitmap_read(&rescue->from->store, set, key.index, &chunk))
            sdb_idset_add_chunk(ids, &chunk);
        sdb_rescue_settle(rescue, SDB_TRUST_PROVEN);
    }
}

void sdb_rescue_free_ids(sdb_rescue *rescue, sdb_idset *ids) {
    sdb_txn_check_memory(rescue->to, ids->failed);
    sdb_idset_free(ids);
}
