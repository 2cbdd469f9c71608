/* Entity keys. One is stored as a letter for its kind, then eight bytes or text with a NUL. */
#include "db/entities/entity.h"
#include "db/entities/hierarchy.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

enum { NUMBER = 'n', TEXT = 't' };

static sdb_pairs index_of(scn_txn *txn, const scn_key *key) {
    return sdb_pairs_of(txn, SDB_COLUMN_INDEXES,
                        key->text ? SDB_INDEX_TEXT_KEYS : SDB_INDEX_NUMBER_KEYS);
}

static uint64_t index_key(const scn_key *key) {
    return key->text ? sdb_hash(key->text, strlen(key->text)) : (uint64_t)key->number;
}

static size_t stored_size(const scn_key *key) {
    return 1 + (key->text ? strlen(key->text) + 1 : sizeof key->number);
}

static size_t encode(const scn_key *key, char *out) {
    size_t size = stored_size(key);
    out[0] = key->text ? TEXT : NUMBER;
    memcpy(out + 1, key->text ? (const void *)key->text : &key->number, size - 1);
    return size;
}

bool sdb_key_get(scn_txn *txn, scn_id id, scn_key *out_key) {
    sdb_bytes stored = sdb_blobs_get(&txn->store, SDB_COLUMN_KEYS, id);
    const char *bytes = stored.data;
    *out_key = (scn_key){0};
    if (stored.size == 1 + sizeof out_key->number && bytes[0] == NUMBER) {
        memcpy(&out_key->number, bytes + 1, sizeof out_key->number);
        return true;
    }
    if (stored.size > 1 && bytes[0] == TEXT && !bytes[stored.size - 1]) {
        out_key->text = bytes + 1;
        return true;
    }
    if (stored.size) sdb_store_damaged(&txn->store, "the key of @%" PRIu64 " is malformed", id);
    return false;
}

scn_id sdb_key_find(scn_txn *txn, const scn_key *key) {
    uint64_t sought = index_key(key);
    for (scn_id id = SCN_NO_ID; sdb_pairs_find(index_of(txn, key), sought, id + 1, &id);) {
        scn_key held;
        if (!key->text ||
            (sdb_key_get(txn, id, &held) && held.text && !strcmp(held.text, key->text)))
            return sdb_check_stored_id(txn, id) ? id : SCN_NO_ID;
    }
    return SCN_NO_ID;
}

static void unindex(scn_txn *txn, scn_id id) {
    scn_key key;
    if (sdb_key_get(txn, id, &key))
        sdb_pairs_remove(index_of(txn, &key), (sdb_pair){index_key(&key), id});
}

void sdb_keys_remove(scn_txn *txn, sdb_id_word ids) {
    sdb_id_word keyed = sdb_blobs_holders(&txn->store, SDB_COLUMN_KEYS, ids);
    SDB_EACH_ID_IN_WORD(id, keyed) unindex(txn, id);
    sdb_blobs_remove(&txn->store, SDB_COLUMN_KEYS, keyed);
}

static scn_status fail_about(scn_txn *txn, scn_status status, const scn_key *key, scn_id holder) {
    sdb_buffer text = {0};
    if (key->text) {
        sdb_text_quote(&text, key->text, strlen(key->text));
    } else {
        sdb_buffer_printf(&text, "%" PRId64, key->number);
    }
    sdb_error_set(&txn->error, status, "%s%s has the key %s", holder ? "keys are unique, and " : "",
                  holder ? sdb_label_of(txn, holder).text : "no entity", sdb_buffer_text(&text));
    sdb_buffer_free(&text);
    return sdb_txn_leave(txn, status);
}

scn_status scn_entity_get_key(scn_txn *txn, scn_id entity, scn_key *out_key) {
    SDB_TRY(sdb_txn_enter_entity(txn, entity));
    SDB_REQUIRE(txn, out_key);
    if (!sdb_key_get(txn, entity, out_key))
        return sdb_txn_leave(txn,
                             sdb_txn_fail(txn, SCN_NOT_FOUND, "@%" PRIu64 " has no key", entity));
    if (out_key->text) out_key->text = sdb_txn_lend_text(txn, out_key->text);
    return sdb_txn_leave(txn, SCN_OK);
}

scn_status scn_entity_set_key(scn_txn *txn, scn_id entity, const scn_key *key) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    char stored[SCN_MAX_ENTITY_NAME + 2];
    size_t size = 0;
    if (key) {
        if (key->text)
            SDB_TRY(sdb_check_text(&txn->error, "a key", key->text, SCN_MAX_ENTITY_NAME));
        scn_id holder = sdb_key_find(txn, key);
        if (holder == entity) return sdb_txn_leave(txn, SCN_OK);
        if (holder) return fail_about(txn, SCN_EXISTS, key, holder);
        size = encode(key, stored);
    }
    unindex(txn, entity);
    if (key) sdb_pairs_insert(index_of(txn, key), (sdb_pair){index_key(key), entity});
    if (sdb_blobs_put(&txn->store, SDB_COLUMN_KEYS, entity, (sdb_bytes){stored, size}))
        sdb_note(txn, SCN_CHANGE_KEY, 0, entity);
    return sdb_txn_leave_write(txn, SCN_OK);
}

scn_status scn_entity_find_key(scn_txn *txn, const scn_key *key, scn_id *out_id) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, key);
    SDB_REQUIRE(txn, out_id);
    *out_id = sdb_key_find(txn, key);
    return *out_id ? sdb_txn_leave(txn, SCN_OK) : fail_about(txn, SCN_NOT_FOUND, key, SCN_NO_ID);
}

void sdb_keys_stage(scn_txn *txn, sdb_staged_keys *staged, const scn_id *ids, const scn_key *keys,
                    size_t count) {
    sdb_arena arena = {0};
    for (size_t done = 0, span; done < count; done += span) {
        sdb_bytes stored[64];
        size_t most = sdb_span_in_word(ids[done], count - done);
        for (span = 0; span < most && ids[done + span] == ids[done] + span; span++) {
            const scn_key *key = &keys[done + span];
            char *bytes = sdb_txn_alloc(txn, &arena, 1, stored_size(key));
            stored[span] = (sdb_bytes){bytes, bytes ? encode(key, bytes) : 0};
            sdb_staged_pairs *pairs = key->text ? &staged->texts : &staged->numbers;
            sdb_array_push(pairs, (sdb_pair){index_key(key), ids[done + span]});
        }
        sdb_blobs_append(&txn->store, SDB_COLUMN_KEYS, ids[done], stored, span);
        sdb_log_note(&txn->store, sdb_topic(SCN_CHANGE_KEY, 0), ids[done],
                     sdb_bit_span(ids[done], span));
        sdb_arena_reset(&arena);
    }
    sdb_arena_free(&arena);
}

/* A stable radix sort by key, in an even number of passes between `pairs` and `spare`. */
static void sort_pairs(sdb_pair *pairs, sdb_pair *spare, size_t count) {
    enum { BITS = 11, DIGITS = 1 << BITS };
    for (unsigned shift = 0; shift < 64; shift += BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t at = 0; at < count; at++) starts[(pairs[at].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
        for (size_t at = 0; at < count; at++)
            spare[starts[(pairs[at].key >> shift) % DIGITS]++] = pairs[at];
        sdb_pair *sorted = spare;
        spare = pairs;
        pairs = sorted;
    }
}

static uint64_t index_staged(scn_txn *txn, sdb_index which, sdb_staged_pairs *staged) {
    sdb_pairs index = sdb_pairs_of(txn, SDB_COLUMN_INDEXES, which);
    size_t count = staged->count, distinct = 1;
    sdb_pair *spare = count ? sdb_array_extend(staged, count) : NULL, *pairs = staged->items;
    if (!sdb_txn_check_memory(txn, staged->failed) || !spare) return 0;
    sort_pairs(pairs, spare, count);
    while (distinct < count && pairs[distinct - 1].key != pairs[distinct].key) distinct++;
    if (distinct == count && !sdb_pairs_count(index)) {
        sdb_pairs_fill(index, pairs, count);
        return 0;
    }
    sdb_idset refused = {0};
    for (size_t at = 0; at < count; at++) {
        uint64_t holder;
        scn_key key;
        bool is_taken = sdb_pairs_find(index, pairs[at].key, 0, &holder) &&
                        sdb_key_get(txn, pairs[at].value, &key) && sdb_key_find(txn, &key);
        if (is_taken) {
            sdb_idset_add(&refused, pairs[at].value);
        } else {
            sdb_pairs_insert(index, pairs[at]);
        }
        sdb_store_spill_if_full(&txn->store);
    }
    for (size_t at = 0; at < refused.chunk_count; at++) {
        SDB_EACH_WORD_BACKWARDS(ids, refused.chunks[at]) {
            sdb_blobs_remove(&txn->store, SDB_COLUMN_KEYS, ids);
        }
        sdb_store_spill_if_full(&txn->store);
    }
    uint64_t taken = sdb_idset_count(&refused);
    sdb_txn_check_memory(txn, refused.failed);
    sdb_idset_free(&refused);
    return taken;
}

uint64_t sdb_keys_index(scn_txn *txn, sdb_staged_keys *staged) {
    uint64_t taken = index_staged(txn, SDB_INDEX_NUMBER_KEYS, &staged->numbers);
    taken += index_staged(txn, SDB_INDEX_TEXT_KEYS, &staged->texts);
    sdb_array_free(&staged->numbers);
    sdb_array_free(&staged->texts);
    return taken;
}

void sdb_keys_validate(scn_txn *txn) {
    sdb_pairs numbers = sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_NUMBER_KEYS);
    sdb_pairs texts = sdb_pairs_of(txn, SDB_COLUMN_INDEXES, SDB_INDEX_TEXT_KEYS);
    sdb_pairs_validate(numbers);
    sdb_pairs_validate(texts);
    uint64_t count = 0;
    sdb_chunk keyed;
    SDB_EACH_CHUNK(&txn->store, SDB_SET_ALIVE, &keyed) {
        sdb_blobs_keep_present(&txn->store, SDB_COLUMN_KEYS, &keyed);
        SDB_EACH_ID(id, &keyed) {
            scn_key key;
            if (!sdb_key_get(txn, id, &key) || sdb_key_find(txn, &key) != id ||
                (key.text && sdb_check_text(NULL, "", key.text, SCN_MAX_ENTITY_NAME) != SCN_OK))
                sdb_store_damaged(&txn->store, "the key of @%" PRIu64 " does not find it", id);
            count++;
        }
    }
    if (count != sdb_pairs_count(numbers) + sdb_pairs_count(texts))
        sdb_store_damaged(&txn->store, "the index of keys has keys that no entity has");
}
