/* Copying entities. The originals are listed once, parents first; copy number c of the original at
 * index i then has the id first + c * count + i. The copies are written a set at a time, so that
 * each column is read once and filled in order. */
#include "db/components/component.h"
#include "db/entities/group.h"
#include "db/entities/hierarchy.h"
#include "db/entities/tag.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH = 256, RESTS_BETWEEN_REPORTS = 512 };

typedef struct copier {
    scn_txn *txn;
    sdb_ids originals;
    sdb_ids parents; /* for each original, its parent's index + 1; 0 if that is not copied */
    sdb_map indexes; /* original -> index */
    sdb_arena arena;
    scn_id first;
    size_t copies;
    uint64_t rests;
    scn_status status; /* SCN_CANCELLED stops the work */
} copier;

static scn_id copy_id(const copier *work, size_t copy, uint64_t index) {
    return work->first + copy * work->originals.count + index;
}

/* The copy of an original; any other id stays as it is. */
static scn_id remap(const copier *work, size_t copy, scn_id id) {
    const uint64_t *index = id ? sdb_map_find(&work->indexes, id) : NULL;
    return index ? copy_id(work, copy, *index) : id;
}

static bool is_going(const copier *work) {
    return work->status == SCN_OK && !sdb_store_failed(&work->txn->store);
}

/* Between two steps: lets the write buffer spill and, now and then, the caller cancel. */
static void rest(copier *work) {
    sdb_store_spill_if_full(&work->txn->store);
    if (++work->rests % RESTS_BETWEEN_REPORTS == 0 && work->status == SCN_OK)
        work->status = sdb_txn_progress(work->txn, work->rests, 0);
}

/* ---- Listing the originals ---- */

static void list_one(copier *work, scn_id id, scn_id parent) {
    const uint64_t *above = parent ? sdb_map_find(&work->indexes, parent) : NULL;
    sdb_ids_push(&work->parents, above ? *above + 1 : 0);
    bool mapped = sdb_map_put(&work->indexes, id, work->originals.count);
    sdb_ids_push(&work->originals, id);
    sdb_txn_check_memory(work->txn, !mapped || work->originals.failed || work->parents.failed);
}

static void list_subtree(copier *work, scn_id top) {
    list_one(work, top, SCN_NO_ID);
    sdb_descent descent = sdb_descent_begin(work->txn, top);
    while (sdb_descent_next(&descent)) list_one(work, descent.id, descent.parent);
    sdb_descent_end(&descent);
}

/* The entity and its group, less those that lie below another of them and come with its subtree. */
static void list_group(copier *work, scn_id entity) {
    sdb_ids members = {0};
    sdb_idset below = {0};
    sdb_group_members(work->txn, entity, &members);
    if (!members.count) list_subtree(work, entity);
    for (size_t at = 0; at < members.count; at++) {
        if (!sdb_idset_has(&below, members.items[at]))
            sdb_descendants_add_to(work->txn, members.items[at], &below);
    }
    for (size_t at = 0; at < members.count && is_going(work); at++) {
        if (!sdb_idset_has(&below, members.items[at])) list_subtree(work, members.items[at]);
    }
    if (!sdb_map_find(&work->indexes, entity))
        sdb_store_damaged(&work->txn->store, "@%" PRIu64 " is not in its own group", entity);
    sdb_idset_free(&below);
    sdb_ids_free(&members);
}

/* ---- Entities ---- */

static void create_copies(copier *work, scn_id parent, const sdb_bytes *first_name) {
    scn_txn *txn = work->txn;
    size_t count = work->originals.count, total = count * work->copies;
    sdb_bytes *names = sdb_txn_alloc(txn, &work->arena, count, sizeof *names);
    for (size_t at = 0; names && at < count; at++) {
        sdb_bytes name = sdb_blobs_get(&txn->store, SDB_COLUMN_NAMES, work->originals.items[at]);
        if (!at && first_name) name = *first_name;
        names[at] = (sdb_bytes){sdb_txn_lend(txn, &work->arena, name.data, name.size), name.size};
    }
    for (size_t done = 0, index = 0, span; names && done < total && is_going(work); done += span) {
        scn_id parents[BATCH];
        sdb_bytes batch_names[BATCH];
        for (span = 0; span < BATCH && done + span < total; span++) {
            uint64_t above = work->parents.items[index];
            parents[span] = above ? work->first + done + span - index + above - 1 : parent;
            batch_names[span] = names[index];
            if (++index == count) index = 0;
        }
        sdb_entities_create(txn, work->first + done, parents, batch_names, span);
        rest(work);
    }
}

/* ---- Tags, flags and components. `holders` are the indexes of the originals in a set. ---- */

/* How many holders from the `at`th on have neighbouring copies that share a word. */
static size_t neighbours(const sdb_ids *holders, size_t at, scn_id first_copy) {
    size_t span = 1, most = sdb_span_in_word(first_copy, holders->count - at);
    while (span < most && holders->items[at + span] == holders->items[at] + span) span++;
    return span;
}

typedef struct one_copy {
    const copier *work;
    size_t number;
} one_copy;

static scn_status remap_reference(void *context, scn_id *id) {
    const one_copy *copy = context;
    *id = remap(copy->work, copy->number, *id);
    return SCN_OK;
}

static void remap_field(const copier *work, size_t copy, const sdb_type *type,
                        const sdb_field *field, void *stored, size_t size) {
    sdb_codec codec = {type->name, &work->txn->error, .last_id = UINT64_MAX, .field = field};
    sdb_reference_visitor visitor = {remap_reference, &(one_copy){work, copy}};
    scn_status status = sdb_stored_remap(&codec, field->datatype, stored, size, &visitor);
    if (status != SCN_OK)
        sdb_codec_status(work->txn, status == SCN_NO_MEMORY ? status : SCN_DAMAGED);
}

static bool has_references(const sdb_field *field) {
    return field->datatype->holds & SDB_HOLDS_REFERENCE;
}

static void remap_rows(const copier *work, const sdb_type *type, size_t copy, uint8_t *rows,
                       size_t count) {
    for (size_t field = 0; field < type->field_count; field++) {
        const sdb_field *each = &type->fields[field];
        for (size_t at = 0; each->size && has_references(each) && at < count; at++)
            remap_field(work, copy, type, each, rows + at * type->rows.width + each->offset,
                        each->size);
    }
}

static void copy_blobs(copier *work, const sdb_type *type, const sdb_field *field,
                       const sdb_ids *holders) {
    sdb_buffer value = {0};
    for (size_t copy = 0; copy < work->copies && is_going(work); copy++) {
        for (size_t at = 0; at < holders->count; at++) {
            uint64_t index = holders->items[at];
            sdb_bytes stored =
                sdb_field_stored(work->txn, type, field, work->originals.items[index]);
            value.size = 0;
            sdb_buffer_append(&value, stored.data, stored.size);
            sdb_txn_check_memory(work->txn, value.failed);
            if (value.size && has_references(field))
                remap_field(work, copy, type, field, value.data, value.size);
            sdb_blob_put(work->txn, type, field, copy_id(work, copy, index),
                         (sdb_bytes){value.data, value.size});
            rest(work);
        }
    }
    sdb_buffer_free(&value);
}

static void copy_component(copier *work, const sdb_type *type, const sdb_ids *holders) {
    scn_txn *txn = work->txn;
    size_t width = type->rows.width;
    sdb_arena arena = {0};
    uint8_t *originals = sdb_txn_alloc(txn, &arena, holders->count, width);
    uint8_t *rows = sdb_txn_alloc(txn, &arena, holders->count < 64 ? holders->count : 64, width);
    for (size_t at = 0; originals && at < holders->count; at++)
        sdb_row_read(txn, type, work->originals.items[holders->items[at]], originals + at * width);
    for (size_t copy = 0; originals && rows && copy < work->copies && is_going(work); copy++) {
        for (size_t at = 0, span; at < holders->count; at += span) {
            scn_id id = copy_id(work, copy, holders->items[at]);
            span = neighbours(holders, at, id);
            remap_rows(work, type, copy, memcpy(rows, originals + at * width, span * width), span);
            sdb_rows_put(txn, type, id, span, rows);
            rest(work);
        }
    }
    sdb_arena_free(&arena);
    for (size_t at = 0; at < type->field_count; at++) {
        if (type->fields[at].column) copy_blobs(work, type, &type->fields[at], holders);
    }
}

static void copy_membership(copier *work, uint64_t set, const sdb_ids *holders) {
    for (size_t copy = 0; copy < work->copies && is_going(work); copy++) {
        for (size_t at = 0, span; at < holders->count; at += span) {
            scn_id id = copy_id(work, copy, holders->items[at]);
            span = neighbours(holders, at, id);
            sdb_set_add_range(work->txn, set, id, span);
        }
        rest(work);
    }
}

/* ---- Groups ---- */

static void create_groups(copier *work, const sdb_ids *indexes) {
    sdb_ids members = {0};
    bool fits = sdb_txn_check_memory(work->txn, !sdb_ids_extend(&members, indexes->count));
    for (size_t copy = 0; fits && indexes->count && copy < work->copies && is_going(work); copy++) {
        for (size_t at = 0; at < indexes->count; at++)
            members.items[at] = copy_id(work, copy, indexes->items[at]);
        sdb_group_create(work->txn, members.items, members.count);
        rest(work);
    }
    sdb_ids_free(&members);
}

static void copy_group(copier *work, scn_id owner) {
    sdb_ids members = {0};
    sdb_group_members(work->txn, owner, &members);
    size_t kept = 0;
    for (size_t at = 0; at < members.count; at++) {
        const uint64_t *index = sdb_map_find(&work->indexes, members.items[at]);
        if (index) members.items[kept++] = *index;
    }
    members.count = kept;
    create_groups(work, &members);
    sdb_ids_free(&members);
}

static void group_everything(copier *work) {
    sdb_ids indexes = {0};
    for (size_t at = 0; at < work->originals.count; at++) sdb_ids_push(&indexes, at);
    if (sdb_txn_check_memory(work->txn, indexes.failed)) create_groups(work, &indexes);
    sdb_ids_free(&indexes);
}

/* ---- All of it ---- */

/* Maps each set that an original is in to its holders, and lists those sets in order. */
static void sort_into_sets(copier *work, sdb_map *holdings, sdb_ids *out_sets) {
    sdb_store *store = &work->txn->store;
    sdb_ids near = {0};
    for (size_t index = 0; index < work->originals.count && is_going(work); index++) {
        scn_id id = work->originals.items[index];
        near.count = 0;
        sdb_bitmap_sets_near(store, id, &near);
        for (size_t at = 0; at < near.count; at++) {
            uint64_t set = near.items[at];
            if (set <= SDB_SET_SHELVED || !sdb_bitmap_has(store, set, id)) continue;
            sdb_ids *holders = sdb_map_find_pointer(holdings, set);
            if (!holders) {
                holders = sdb_arena_alloc(&work->arena, 1, sizeof *holders);
                if (holders && !sdb_map_put_pointer(holdings, set, holders)) holders = NULL;
                sdb_ids_push(out_sets, set);
            }
            if (holders) sdb_ids_push(holders, index);
            sdb_txn_check_memory(work->txn, !holders || holders->failed || out_sets->failed);
        }
    }
    sdb_ids_sort(out_sets);
    sdb_ids_free(&near);
}

static void copy_set(copier *work, uint64_t set, const sdb_ids *holders, bool regroup) {
    const sdb_type *type = sdb_type_of_set(work->txn, set);
    if (type) {
        copy_component(work, type, holders);
    } else if (set != SDB_SET_GROUP_OWNERS) {
        copy_membership(work, set, holders);
    } else {
        for (size_t at = regroup && !holders->items[0]; at < holders->count; at++)
            copy_group(work, work->originals.items[holders->items[at]]);
    }
}

/* With `regroup`, the first original's own group gives way to one of the whole copy. */
static void copy_sets(copier *work, bool regroup) {
    sdb_map holdings = {0};
    sdb_ids sets = {0};
    sort_into_sets(work, &holdings, &sets);
    for (size_t at = 0; at < sets.count && is_going(work); at++)
        copy_set(work, sets.items[at], sdb_map_find_pointer(&holdings, sets.items[at]), regroup);
    if (regroup) group_everything(work);
    for (size_t slot = 0; slot < holdings.capacity; slot++) {
        sdb_ids *holders = sdb_map_pointer_at(&holdings, slot);
        if (holders) sdb_ids_free(holders);
    }
    sdb_map_free(&holdings);
    sdb_ids_free(&sets);
}

static void copy_tag_instances(copier *work) {
    scn_txn *txn = work->txn;
    for (size_t index = 0; index < work->originals.count; index++) {
        scn_id original = work->originals.items[index];
        if (!sdb_pairs_count(sdb_pairs_of(txn, SDB_COLUMN_TAG_INSTANCES, original))) continue;
        for (size_t copy = 0; copy < work->copies && is_going(work); copy++) {
            sdb_tag_instances_copy(txn, original, copy_id(work, copy, index));
            rest(work);
        }
    }
}

/* Makes the copies of what is listed, and frees the lists. */
static scn_status copy_listed(copier *work, scn_id entity, scn_id parent, const sdb_bytes *name,
                              bool regroup, scn_id *out_roots) {
    scn_txn *txn = work->txn;
    size_t count = work->originals.count;
    uint64_t total = count && work->copies > SCN_SCENE / count ? SCN_SCENE : count * work->copies;
    scn_status status = sdb_counter_take(txn, SDB_COUNTER_LAST_ID, total, &work->first);
    if (status == SCN_OK && total && is_going(work)) {
        size_t savepoint = txn->progress.report ? sdb_txn_atomic_begin(txn) : 0;
        create_copies(work, parent, name);
        copy_sets(work, regroup);
        copy_tag_instances(work);
        if (savepoint) status = sdb_txn_atomic_finish(txn, savepoint, work->status);
        for (size_t copy = 0; out_roots && copy < work->copies; copy++)
            out_roots[copy] = remap(work, copy, entity);
    }
    sdb_ids_free(&work->originals);
    sdb_ids_free(&work->parents);
    sdb_map_free(&work->indexes);
    sdb_arena_free(&work->arena);
    return sdb_txn_leave_write(txn, status);
}

scn_status scn_prefab_create(scn_txn *txn, scn_id entity, scn_id parent, const char *name,
                             scn_id *out_prefab) {
    sdb_bytes stored;
    SDB_TRY(sdb_txn_enter_write_entity(txn, entity));
    SDB_TRY(sdb_require_parent(txn, parent));
    SDB_TRY(sdb_check_name(txn, name, &stored));
    if (!sdb_is_shelved(txn, parent))
        return sdb_txn_leave(txn, sdb_txn_fail(txn, SCN_INVALID,
                                               "a prefab goes on the shelf, and %s is in the scene",
                                               sdb_label_of(txn, parent).text));
    copier work = {txn, .copies = 1};
    list_subtree(&work, entity);
    return copy_listed(&work, entity, parent, name ? &stored : NULL, true, out_prefab);
}

scn_status scn_prefab_instantiate(scn_txn *txn, scn_id prefab, scn_id parent, size_t count,
                                  scn_id *out_roots) {
    SDB_TRY(sdb_txn_enter_write_entity(txn, prefab));
    SDB_TRY(sdb_require_parent(txn, parent));
    copier work = {txn, .copies = count};
    list_group(&work, prefab);
    return copy_listed(&work, prefab, parent, NULL, false, out_roots);
}
