#include "db/diff/pairing.h"

#include "db/entities/sort_keys.h"

#include <string.h>

enum { PROGRESS_STEP = 1024 };

scn_id sdb_traversal_next(sdb_traversal *traversal) {
    if (traversal->forest && sdb_descent_next(&traversal->descent)) return traversal->descent.id;
    if (traversal->forest == SCN_SHELF) return SCN_NO_ID;
    sdb_traversal_end(traversal);
    traversal->forest = traversal->forest ? SCN_SHELF : SCN_SCENE;
    traversal->descent = sdb_descent_begin(traversal->txn, traversal->forest);
    return traversal->forest;
}

void sdb_traversal_end(sdb_traversal *traversal) {
    if (traversal->forest) sdb_descent_end(&traversal->descent);
}

scn_status sdb_pairing_step(sdb_pairing *pairing) {
    if (pairing->steps++ % PROGRESS_STEP) return SCN_OK;
    return sdb_txn_progress(pairing->txns[SDB_NEW], pairing->steps, 0);
}

scn_id sdb_partner(const sdb_pairing *pairing, sdb_side side, scn_id id) {
    if (sdb_is_forest(id)) return id;
    if (pairing->match == SCN_DIFF_BY_ID)
        return sdb_is_alive(pairing->txns[!side], id) ? id : SCN_NO_ID;
    const uint64_t *partner = sdb_map_find(&pairing->partners[side], id);
    return partner ? *partner : SCN_NO_ID;
}

static scn_status no_memory(const sdb_pairing *pairing) {
    return sdb_no_memory(&pairing->txns[SDB_NEW]->error);
}

static scn_status pair(sdb_pairing *pairing, scn_id old_id, scn_id new_id) {
    bool is_kept = sdb_map_put(&pairing->partners[SDB_OLD], old_id, new_id) &&
                   sdb_map_put(&pairing->partners[SDB_NEW], new_id, old_id);
    return is_kept ? SCN_OK : no_memory(pairing);
}

static scn_status pair_by_key(sdb_pairing *pairing, scn_id id) {
    scn_key key;
    if (sdb_is_forest(id) || !sdb_key_get(pairing->txns[SDB_NEW], id, &key)) return SCN_OK;
    scn_id old_id = sdb_key_find(pairing->txns[SDB_OLD], &key);
    return old_id ? pair(pairing, old_id, id) : SCN_OK;
}

typedef struct candidate {
    const char *name;
    size_t position;
    scn_id id;
} candidate;

typedef SDB_ARRAY(candidate) candidates;

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* The children that may be paired by name, sorted by name and then position. */
static void list_candidates(const sdb_pairing *pairing, sdb_side side, scn_id parent,
                            candidates *out) {
    scn_txn *txn = pairing->txns[side];
    sdb_ids children = {0};
    scn_key key;
    sdb_children_append_to(txn, parent, &children);
    for (size_t at = 0; at < children.count; at++) {
        scn_id id = children.items[at];
        /* An engine may give a node another id, or its first. */
        if (pairing->is_project ? sdb_partner(pairing, side, id) != SCN_NO_ID
                                : pairing->match == SCN_DIFF_BY_KEY && sdb_key_get(txn, id, &key))
            continue;
        sdb_array_push(out, (candidate){sdb_name(txn, id), at, id});
    }
    out->failed |= children.failed;
    sdb_ids_free(&children);
    sdb_array_sort(out, compare_candidates);
}

static scn_status pair_children_by_name(sdb_pairing *pairing, scn_id parent) {
    scn_id old_parent = sdb_partner(pairing, SDB_NEW, parent);
    if (!old_parent || !sdb_child_count(pairing->txns[SDB_NEW], parent)) return SCN_OK;
    candidates olds = {0}, news = {0};
    list_candidates(pairing, SDB_OLD, old_parent, &olds);
    list_candidates(pairing, SDB_NEW, parent, &news);
    const candidate *a = olds.items, *b = news.items;
    scn_status status = olds.failed || news.failed ? no_memory(pairing) : SCN_OK;
    for (size_t i = 0, j = 0; status == SCN_OK && i < olds.count && j < news.count;) {
        int order = strcmp(a[i].name, b[j].name);
        if (!order) status = pair(pairing, a[i].id, b[j].id);
        i += order <= 0;
        j += order >= 0;
    }
    sdb_array_free(&olds);
    sdb_array_free(&news);
    return status;
}

static scn_status visit_new(sdb_pairing *pairing, scn_status (*visit)(sdb_pairing *, scn_id)) {
    sdb_traversal traversal = {pairing->txns[SDB_NEW]};
    scn_status status = SCN_OK;
    for (scn_id id; status == SCN_OK && (id = sdb_traversal_next(&traversal));) {
        status = sdb_pairing_step(pairing);
        if (status == SCN_OK) status = visit(pairing, id);
    }
    sdb_traversal_end(&traversal);
    return status;
}

scn_status sdb_pairing_make(sdb_pairing *pairing) {
    if (pairing->match == SCN_DIFF_BY_ID) return SCN_OK;
    if (pairing->match != SCN_DIFF_BY_PATH) SDB_TRY(visit_new(pairing, pair_by_key));
    if (pairing->match == SCN_DIFF_AUTO)
        pairing->match = pairing->partners[SDB_NEW].count ? SCN_DIFF_BY_KEY : SCN_DIFF_BY_PATH;
    return visit_new(pairing, pair_children_by_name);
}

void sdb_pairing_free(sdb_pairing *pairing) {
    sdb_map_free(&pairing->partners[SDB_OLD]);
    sdb_map_free(&pairing->partners[SDB_NEW]);
}

scn_status sdb_find_reordered(const sdb_pairing *pairing, scn_id parent, sdb_idset *out) {
    scn_id old_parent = sdb_partner(pairing, SDB_NEW, parent);
    if (sdb_child_count(pairing->txns[SDB_NEW], parent) < 2) return SCN_OK;
    sdb_ids ids = {0}, numbers = {0};
    sdb_children_append_to(pairing->txns[SDB_NEW], parent, &ids);
    uint64_t *sorts = sdb_ids_extend(&numbers, 3 * ids.count);
    size_t stayed = 0;
    for (size_t at = 0; sorts && at < ids.count; at++) {
        scn_id old_id = sdb_partner(pairing, SDB_NEW, ids.items[at]);
        sdb_link link = old_id ? sdb_link_get(pairing->txns[SDB_OLD], old_id) : (sdb_link){0};
        if (link.parent != old_parent) continue;
        sorts[stayed] = link.sort;
        ids.items[stayed++] = ids.items[at];
    }
    if (sorts) sdb_clear_longest_rise(sorts, ids.items, stayed, sorts + stayed);
    for (size_t at = 0; at < stayed; at++) {
        if (ids.items[at]) sdb_idset_add(out, ids.items[at]);
    }
    bool failed = ids.failed || numbers.failed || out->failed;
    sdb_ids_free(&ids);
    sdb_ids_free(&numbers);
    return failed ? no_memory(pairing) : SCN_OK;
}
