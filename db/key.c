/* Entity keys. One is stored as a letter for its kind, then eight bytes or text with a NUL. */
#include "db/entity.h"
#include "db/hierarchy.h"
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
            return id;
    }
    return SCN_NO_ID;
}

static void unindex(scn_txn *txn, scn_id id) {
    scn_key key;
    if (sdb_key_get(txn, id, &key))
        sdb_pairs_remove(index_of(txn, &key), (sdb_pair){index_key(&key), id});
}

void sdb_keys_remove(scn_txn *txn, const sdb_chunk *chunk) {
    sdb_chunk keyed = *chunk;
    sdb_blobs_keep_present(&txn->store, SDB_COLUMN_KEYS, &keyed);
    SDB_EACH_ID(id, &keyed) unindex(txn, id);
    sdb_blobs_remove(&txn->store, SDB_COLUMN_KEYS, &keyed);
}

static scn_status fail_about(scn_txn *txn, scn_status status, const scn_key *key, scn_id holder) {
    sdb_buffer text = {0};
    if (key->text) {
        sdb_text_quote(&text, key->text, strlen(key->text));
    } else {
        sdb_buffer_printf(&text, "%" PRId64, key->number);
    }
    sdb_error_set(&txn->error, status, "%s has the key %s",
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
        size = 1 + (key->text ? strlen(key->text) + 1 : sizeof key->number);
        stored[0] = key->text ? TEXT : NUMBER;
        memcpy(stored + 1, key->text ? (const void *)key->text : &key->number, size - 1);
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
