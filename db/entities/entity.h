/* Entities: existence, names, keys and flags. */
#ifndef SDB_ENTITY_H
#define SDB_ENTITY_H

#include "db/core/catalog.h"
#include "db/core/text_checks.h"
#include "scenedb/component.h"
#include "scenedb/entity.h"

static inline bool sdb_is_forest(scn_id id) { return id == SCN_SCENE || id == SCN_SHELF; }

/* Any id may be asked about. */
static inline bool sdb_is_alive(scn_txn *txn, scn_id id) {
    return sdb_bitmap_has(&txn->store, SDB_SET_ALIVE, id);
}

/* Of an entity or a forest. */
static inline bool sdb_is_shelved(scn_txn *txn, scn_id id) {
    return id == SCN_SHELF || sdb_bitmap_has(&txn->store, SDB_SET_SHELVED, id);
}

static inline scn_id sdb_forest_of(scn_txn *txn, scn_id id) {
    return sdb_is_shelved(txn, id) ? SCN_SHELF : SCN_SCENE;
}

/* For ids from the file, under which callers go on to read and write: one that cannot be an
 * entity's is damage. The first gives false for it, and the second drops all from `first` on. */
bool sdb_check_stored_id(scn_txn *txn, scn_id id);
void sdb_check_stored_ids(scn_txn *txn, sdb_ids *ids, size_t first);

/* SCN_NOT_FOUND unless the id is alive; for a parent, unless it is alive or a forest. */
scn_status sdb_require_alive(scn_txn *txn, scn_id id);
scn_status sdb_require_all_alive(scn_txn *txn, const scn_id *ids, size_t count);
scn_status sdb_require_parent(scn_txn *txn, scn_id id);

/* Enter a call about one entity, which must be alive. */
static inline scn_status sdb_txn_enter_entity(scn_txn *txn, scn_id id) {
    SDB_TRY(sdb_txn_enter(txn));
    return sdb_require_alive(txn, id);
}

static inline scn_status sdb_txn_enter_write_entity(scn_txn *txn, scn_id id) {
    SDB_TRY(sdb_txn_enter_write(txn));
    return sdb_require_alive(txn, id);
}

/* Borrowed; "" for an unnamed entity. */
const char *sdb_name(scn_txn *txn, scn_id id);

/* Borrowed. False if the entity has no key. */
bool sdb_key_get(scn_txn *txn, scn_id id, scn_key *out_key);

/* SCN_NO_ID if no entity has the key. */
scn_id sdb_key_find(scn_txn *txn, const scn_key *key);
void sdb_keys_remove(scn_txn *txn, sdb_id_word ids);

typedef SDB_ARRAY(sdb_pair) sdb_staged_pairs;

/* Keys for many entities: stage them, then index them all at once, in the index's own order. Until
 * then nothing else may find, set or remove a key. A zeroed struct is empty. */
typedef struct sdb_staged_keys {
    sdb_staged_pairs numbers, texts;
} sdb_staged_keys;

/* Stores valid keys for live entities that have none. */
void sdb_keys_stage(scn_txn *txn, sdb_staged_keys *staged, const scn_id *ids, const scn_key *keys,
                    size_t count);

/* Takes back each key that another entity has, or that was staged before, and returns how many that
 * was. It frees `staged`, also after a failure. */
uint64_t sdb_keys_index(scn_txn *txn, sdb_staged_keys *staged);

/* Reports damage unless the keys and their indexes agree. */
void sdb_keys_validate(scn_txn *txn);

/* Creates an entity under an id of the caller's choice, which the same transaction has reserved
 * with sdb_counter_take or sdb_counter_raise. SCN_EXISTS if it is alive. */
scn_status sdb_entity_create_as(scn_txn *txn, scn_id id, scn_id parent, const char *name);

/* Creates entities from `first` up, already checked: reserved ids, names as sdb_check_name
 * gives them, and parents that exist or come earlier. */
void sdb_entities_create(scn_txn *txn, scn_id first, const scn_id *parents, const sdb_bytes *names,
                         size_t count);

/* A name's length and checks, as in scn_entity_create. NULL is the empty name. */
scn_status sdb_check_name(scn_txn *txn, const char *name, sdb_bytes *out_stored);

/* Puts one entity in or out of SDB_SET_DISABLED or SDB_SET_STATIC; its group is not followed. */
void sdb_flag_put(scn_txn *txn, uint64_t set, scn_id id, bool member);

#endif
