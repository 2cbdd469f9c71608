/* The public walks. Each lists its entities when it opens, and checks them again as it goes. */
#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"

struct scn_walk {
    scn_txn *txn;
    sdb_ids stops; /* an entity, then the parent that it must still have, or SCN_NO_ID for any */
    size_t next;
};

typedef struct walk_filter {
    const char *tag;
    const sdb_type *component;
} walk_filter;

static void offer(scn_walk *walk, walk_filter filter, scn_id id, scn_id parent) {
    if (filter.component && !sdb_has_component(walk->txn, filter.component, id)) return;
    if (filter.tag && !sdb_has_tag(walk->txn, id, filter.tag, SCN_TAG_FAMILY)) return;
    sdb_ids_push(&walk->stops, id);
    sdb_ids_push(&walk->stops, parent);
}

static void list_stops(scn_walk *walk, scn_id start, const scn_walk_options *options) {
    scn_txn *txn = walk->txn;
    walk_filter filter = {options->tag, NULL};
    if (options->component && !(filter.component = sdb_type_find(txn, options->component))) return;
    if (options->include_start && !sdb_is_forest(start)) offer(walk, filter, start, SCN_NO_ID);
    if (options->kind == SCN_WALK_ANCESTORS) {
        uint64_t steps = 0;
        for (scn_id id = start; !sdb_is_forest(id); id = sdb_climb(txn, id, &steps)) {
            if (steps) offer(walk, filter, id, SCN_NO_ID);
        }
        return;
    }
    sdb_descent descent = sdb_descent_begin(txn, start);
    while (sdb_descent_next(&descent)) {
        offer(walk, filter, descent.id, descent.parent);
        descent.skip = options->kind == SCN_WALK_CHILDREN;
    }
    sdb_descent_end(&descent);
}

scn_status scn_walk_open(scn_txn *txn, scn_id start, const scn_walk_options *options,
                         scn_walk **out_walk) {
    scn_walk_options known;
    if (out_walk) *out_walk = NULL;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_walk);
    SDB_TRY(sdb_options_read(options, &known, sizeof known, &txn->error));
    if ((unsigned)known.kind > SCN_WALK_ANCESTORS)
        return sdb_txn_fail(txn, SCN_INVALID, "there is no walk of kind %d", (int)known.kind);
    SDB_TRY(sdb_require_parent(txn, start));
    scn_walk *walk = sdb_calloc(1, sizeof *walk);
    if (!walk) return sdb_txn_no_memory(txn);
    walk->txn = sdb_txn_retain(txn);
    list_stops(walk, start, &known);
    bool listed = sdb_txn_check_memory(txn, walk->stops.failed);
    scn_status status = sdb_txn_leave(txn, SCN_OK);
    if (listed) {
        *out_walk = walk;
    } else {
        scn_walk_close(walk);
    }
    return status;
}

scn_status scn_walk_next(scn_walk *walk, scn_id *out_id) {
    if (!walk) return SCN_MISUSE;
    scn_txn *txn = walk->txn;
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, out_id);
    while (walk->next < walk->stops.count) {
        scn_id id = walk->stops.items[walk->next++], parent = walk->stops.items[walk->next++];
        if (txn->store.writable &&
            (!sdb_is_alive(txn, id) || (parent && sdb_link_get(txn, id).parent != parent)))
            continue;
        *out_id = id;
        return sdb_txn_leave(txn, SCN_OK);
    }
    *out_id = SCN_NO_ID;
    return sdb_txn_leave(txn, SCN_DONE);
}

void scn_walk_close(scn_walk *walk) {
    if (!walk) return;
    sdb_txn_release(walk->txn);
    sdb_ids_free(&walk->stops);
    sdb_free(walk);
}
