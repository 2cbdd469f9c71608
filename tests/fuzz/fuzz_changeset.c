/* Any bytes are refused, or are a changeset that can be listed, inverted, combined and applied
 * under every policy, leaving a valid scene. An input that does not start like a changeset is a
 * script, whose changeset must lead there and back. */
#include "tests/fuzz/fuzz.h"

#include "db/scene/validate.h"
#include "scenedb.h"
#include "storage/support/hash.h"

enum { CHECKSUM_AT = 8, BODY_AT = 16 };

static const char SCENE[] =
    "component Health { hp: i32 = 100, max: u64, armor: f32 }; component Target { entity: entity, "
    "on: bool[2] }\n"
    "enum Stage { idle, done }; struct Item { id: char[8], count: i32 = 1, to: entity, of: Item[] "
    "}\n"
    "component Bag { items: Item[], by: map<Stage, Item?>, grid: u8[][], x: any }\n"
    "create /Level/Goblin #enemy.melee Health { hp: 30 } Transform; create /Level/Troll Health\n"
    "create /Level/Door/Lamp Target { entity: @2 }; link /Level/* to /Level; meta a = { b: [1] }\n"
    "add //Goblin Bag { items: [{ id: 'a', to: @3, of: [{}] }, {}], by: { done: {}, idle: null }, "
    "x: { a: [1, { 2: @2 }] } }\n"
    "prefab /Level/Door as ~/Door";

static void require(bool condition) {
    if (!condition) abort();
}

static scn_txn *begin(void) {
    static scn_db *db;
    scn_txn *txn;
    if (!db) {
        require(scn_db_create_in_memory(NULL, &db, NULL) == SCN_OK);
        require(scn_txn_begin_write(db, NULL, &txn, NULL) == SCN_OK);
        require(scn_txn_execute(txn, SCENE, NULL) == SCN_OK);
        require(scn_txn_commit(txn, NULL, NULL) == SCN_OK);
    }
    require(scn_txn_begin_write(db, NULL, &txn, NULL) == SCN_OK);
    return txn;
}

static void list(const scn_changeset *changeset) {
    scn_listing *listing;
    scn_status status;
    require(scn_listing_open(changeset, &listing, NULL) == SCN_OK);
    for (const scn_difference *row; (status = scn_listing_next(listing, &row, NULL)) == SCN_OK;)
        require(scn_difference_kind_name(row->kind) && scn_value_format(&row->new_value, NULL, 0));
    require(status == SCN_DONE);
    scn_listing_close(listing);
}

/* Whatever the library makes, it also reads. */
static void read_back(const scn_changeset *changeset) {
    scn_changeset *copy;
    size_t size;
    const void *bytes = scn_changeset_bytes(changeset, &size);
    require(scn_changeset_from_bytes(bytes, size, &copy, NULL) == SCN_OK);
    scn_changeset_destroy(copy);
}

static void exercise(const scn_changeset *changeset) {
    scn_changeset *inverse, *both;
    list(changeset);
    require(scn_changeset_inverse(changeset, &inverse, NULL) == SCN_OK);
    require(scn_changeset_combine((const scn_changeset *[]){changeset, inverse}, 2, &both, NULL) ==
            SCN_OK);
    read_back(inverse);
    read_back(both);
    for (scn_resolution policy = 0; policy <= SCN_RESOLUTION_REPLACE; policy++) {
        const scn_changeset *sequence[] = {changeset, changeset, both, inverse};
        scn_txn *txn = begin();
        for (size_t at = 0; at < COUNT_OF(sequence); at++) {
            scn_status status = scn_changeset_apply(
                txn, sequence[at], &(scn_apply_options){sizeof(scn_apply_options), policy});
            require(status == SCN_OK || status == SCN_LIMIT || (status == SCN_CONFLICT && !policy));
            require(sdb_validate(txn) == SCN_OK);
        }
        scn_txn_abort(txn);
    }
    scn_changeset_destroy(inverse);
    scn_changeset_destroy(both);
}

static bool is_still_short(void *context, uint64_t done, uint64_t total) {
    (void)context, (void)total;
    return done < 200;
}

static void require_round_trip(const char *script) {
    scn_changeset *changeset, *inverse, *left;
    scn_txn *txn = begin();
    scn_txn_set_progress(txn, &(scn_progress){is_still_short});
    scn_txn_execute(txn, script, NULL);
    scn_txn_set_progress(txn, NULL);
    require(scn_txn_changeset(txn, &changeset) == SCN_OK);
    require(scn_changeset_inverse(changeset, &inverse, NULL) == SCN_OK);
    require(scn_changeset_apply(txn, inverse, NULL) == SCN_OK);
    require(scn_txn_changeset(txn, &left) == SCN_OK && scn_changeset_is_empty(left));
    require(scn_changeset_apply(txn, changeset, NULL) == SCN_OK);
    scn_txn_abort(txn);
    read_back(changeset);
    exercise(changeset);
    scn_changeset_destroy(changeset);
    scn_changeset_destroy(inverse);
    scn_changeset_destroy(left);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *copy = calloc(size + 1, 1);
    scn_changeset *changeset = NULL;
    if (!copy) return 0;
    if (size) memcpy(copy, data, size);
    if (size < BODY_AT || strncmp(copy, "scnedit", 7) != 0) {
        require_round_trip(copy);
    } else {
        uint64_t checksum = sdb_hash(copy + BODY_AT, size - BODY_AT);
        memcpy(copy + CHECKSUM_AT, &checksum, sizeof checksum);
        if (scn_changeset_from_bytes(copy, size, &changeset, NULL) == SCN_OK) exercise(changeset);
    }
    scn_changeset_destroy(changeset);
    free(copy);
    return 0;
}
