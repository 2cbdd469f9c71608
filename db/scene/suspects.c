#include "db/scene/suspects.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"

typedef struct search {
    sdb_store *old, *now;
    sdb_idset found;
} search;

static bool is_same_blob(const search *self, uint64_t column, uint64_t id) {
    return sdb_bytes_equal(sdb_blobs_get(self->old, column, id),
                           sdb_blobs_get(self->now, column, id));
}

static bool is_same_record(const search *self, sdb_key key) {
    return sdb_bytes_equal(sdb_store_get(self->old, key), sdb_store_get(self->now, key));
}

/* Unless the set means the same on both sides, all its members are suspects. */
static void compare_set(search *self, uint64_t set, bool means_the_same) {
    sdb_store *stores[] = {self->old, self->now};
    sdb_chunk members, others = {0};
    for (size_t side = 0; side < 2; side++) {
        SDB_EACH_CHUNK(stores[side], set, &members) {
            if (means_the_same) {
                if (is_same_record(self, sdb_bitmap_key(set, members.number))) continue;
                sdb_bitmap_read(stores[!side], set, members.number, &others);
            }
            for (size_t word = 0; word < SDB_CHUNK_WORDS; word++)
                members.words[word] &= ~others.words[word];
            sdb_idset_add_chunk(&self->found, &members);
        }
    }
}

static void compare_run(search *self, sdb_column column, uint64_t first) {
    sdb_key key = sdb_column_key(column, first);
    if (is_same_record(self, key) && is_same_record(self, sdb_column_patch_key(key))) return;
    sdb_run old = sdb_column_run(self->old, column, first);
    sdb_run now = sdb_column_run(self->now, column, first);
    for (uint64_t id = now.first; id < now.first + column.run; id++) {
        const void *a = sdb_run_row(&old, column, id), *b = sdb_run_row(&now, column, id);
        if (a && b && memcmp(a, b, column.width) != 0) sdb_idset_add(&self->found, id);
    }
}

static void compare_rows(search *self, sdb_column column, const sdb_chunk *holders) {
    for (uint64_t id = sdb_chunk_next(holders, 0); id;
         id = sdb_chunk_next(holders, id - id % column.run + column.run - 1))
        compare_run(self, column, id);
}

static void compare_blobs(search *self, uint64_t column, const sdb_chunk *holders) {
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        uint64_t first = sdb_chunk_word_id(holders, word);
        if (holders->words[word])
            sdb_idset_add_bits(&self->found, first,
                               sdb_blobs_differing(self->old, self->now, column, first));
    }
}

/* A large pair set's blob is only the root of its tree. */
static void compare_pairs(search *self, uint64_t column, sdb_chunk holders) {
    compare_blobs(self, column, &holders);
    sdb_blobs_keep_present(self->now, column, &holders);
    SDB_EACH_ID(id, &holders) {
        if (sdb_pairs_is_tree((sdb_pairs){self->now, column, id})) sdb_idset_add(&self->found, id);
    }
}

static scn_status compare_entities(search *self, scn_txn *txn) {
    sdb_chunk alive;
    compare_set(self, SDB_SET_ALIVE, true);
    compare_set(self, SDB_SET_DISABLED, true);
    compare_set(self, SDB_SET_STATIC, true);
    SDB_EACH_CHUNK(self->now, SDB_SET_ALIVE, &alive) {
        SDB_TRY(sdb_txn_progress(txn, 0, 0));
        compare_rows(self, sdb_links(), &alive);
        compare_blobs(self, SDB_COLUMN_NAMES, &alive);
        compare_blobs(self, SDB_COLUMN_KEYS, &alive);
        compare_pairs(self, SDB_COLUMN_GROUP_MEMBERS, alive);
        compare_pairs(self, SDB_COLUMN_TAG_INSTANCES, alive);
    }
    return SCN_OK;
}

static void compare_values(search *self, const sdb_type *type) {
    sdb_chunk holders;
    SDB_EACH_CHUNK(self->now, sdb_component_set(type->number), &holders) {
        if (type->rows.width) compare_rows(self, type->rows, &holders);
        for (size_t at = 0; at < type->field_count; at++) {
            if (type->fields[at].column) compare_blobs(self, type->fields[at].column, &holders);
        }
    }
}

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static scn_status compare_labels(search *self, scn_txn *old, scn_txn *now) {
    uint64_t tags =
        larger(sdb_counter_get(old, SDB_COUNTER_TAGS), sdb_counter_get(now, SDB_COUNTER_TAGS));
    for (uint64_t tag = 1; tag <= tags; tag++)
        compare_set(self, sdb_tag_set(tag), is_same_blob(self, SDB_COLUMN_TAG_NAMES, tag));

    bool same_named_types = is_same_blob(self, SDB_COLUMN_TYPES, 0);
    for (uint64_t number = 1; number <= larger(sdb_type_count(old), sdb_type_count(now));
         number++) {
        SDB_TRY(sdb_txn_progress(now, 0, 0));
        const sdb_type *type = number <= sdb_type_count(now) ? sdb_type_get(now, number) : NULL;
        bool is_built_in = number <= SDB_TYPE_POST_TRANSFORM;
        bool is_same = type && (is_built_in ||
                                (same_named_types && is_same_blob(self, SDB_COLUMN_TYPES, number)));
        compare_set(self, sdb_component_set(number), is_same);
        if (is_same) compare_values(self, type);
    }
    return SCN_OK;
}

scn_status sdb_find_suspects(scn_txn *old, scn_txn *now, sdb_idset *out_suspects) {
    search self = {&old->store, &now->store};
    scn_status status = compare_entities(&self, now);
    if (status == SCN_OK) status = compare_labels(&self, old, now);
    *out_suspects = self.found;
    SDB_TRY(status);
    return self.found.failed ? sdb_no_memory(&now->error) : SCN_OK;
}
