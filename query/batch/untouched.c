#include "query/batch/untouched.h"

#include "db/components/component.h"
#include "db/entities/tag.h"
#include "query/engine/match.h"

sdb_touches sdb_touches_begin(scn_txn *txn, const sdb_recording *recording) {
    sdb_touches touches = {txn, sdb_counter_get(txn, SDB_COUNTER_LAST_ID)};
    for (size_t i = 0; i < sdb_recording_count(recording); i++) {
        sdb_operation_kind kind = recording->operations.items[i].kind;
        if (kind == SDB_OP_DESTROY_UNTOUCHED) touches.notes_entities = true;
        if (kind == SDB_OP_REMOVE_UNTOUCHED) touches.notes_writes = true;
    }
    return touches;
}

void sdb_touches_end(sdb_touches *touches) {
    for (size_t slot = 0; slot < touches->writes.capacity; slot++) {
        sdb_idset *given = sdb_map_pointer_at(&touches->writes, slot);
        if (given) sdb_idset_free(given);
        sdb_free(given);
    }
    sdb_map_free(&touches->writes);
    sdb_idset_free(&touches->entities);
    sdb_idset_free(&touches->tag_keys);
    sdb_idset_free(&touches->complete);
    sdb_idset_free(&touches->complete_in_mentioned);
}

/* ---- Noting ---- */

static void add_ids(scn_txn *txn, sdb_idset *set, const scn_id *ids, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (ids[i] != SCN_NO_ID) sdb_idset_add(set, ids[i]);
    if (set->failed) sdb_store_no_memory(&txn->store);
}

void sdb_touch(sdb_touches *touches, scn_id id) {
    if (touches->notes_entities && id <= touches->last_old_id)
        add_ids(touches->txn, &touches->entities, &id, 1);
}

static void note_write(sdb_touches *touches, uint64_t set, const scn_id *ids, size_t count) {
    sdb_idset *given = sdb_map_find_pointer(&touches->writes, set);
    if (!given) {
        given = sdb_calloc(1, sizeof *given);
        if (!given || !sdb_map_put_pointer(&touches->writes, set, given)) {
            sdb_free(given);
            sdb_store_no_memory(&touches->txn->store);
            return;
        }
    }
    add_ids(touches->txn, given, ids, count);
}

scn_status sdb_touches_note(sdb_touches *touches, const sdb_operation *op, const scn_id *made) {
    scn_txn *txn = touches->txn;
    const sdb_type *type;
    if (!touches->notes_writes) return SCN_OK;
    if (op->layout) {
        SDB_TRY(sdb_layout_type(txn, op->layout, &type));
        if (type)
            note_write(touches, sdb_component_set(type->number), op->entities, op->entity_count);
    } else if (op->kind == SDB_OP_FIELD_SET) {
        SDB_TRY(sdb_type_require(txn, op->name, &type));
        note_write(touches, sdb_component_set(type->number), &op->subject, 1);
    } else if (op->kind == SDB_OP_TAG_ADD || op->kind == SDB_OP_TAG_ADD_KEYED) {
        uint64_t tag = sdb_tag_find(txn, op->name);
        if (tag) note_write(touches, sdb_tag_set(tag), op->entities, op->entity_count);
        add_ids(txn, &touches->tag_keys, made, op->data_count);
    } else if (op->kind == SDB_OP_REMOVE_UNTOUCHED) {
        add_ids(txn, op->flags ? &touches->complete_in_mentioned : &touches->complete, op->entities,
                op->entity_count);
    }
    return SCN_OK;
}

/* ---- Taking away ---- */

/* `holders` are in the set, and `given` are those that the batch put there. */
static void remove_from_chunk(sdb_touches *touches, uint64_t set, const sdb_chunk *holders,
                              const sdb_idset *given) {
    scn_txn *txn = touches->txn;
    sdb_chunk stale = *holders;
    const sdb_chunk *kept = given ? sdb_idset_seek(given, holders->number) : NULL;
    if (kept && kept->number == holders->number)
        for (size_t i = 0; i < SDB_CHUNK_WORDS; i++) stale.words[i] &= ~kept->words[i];

    if (sdb_topic_kind(set) == SCN_CHANGE_COMPONENT) {
        const sdb_type *type = sdb_type_of_set(txn, set);
        if (type) sdb_component_remove(txn, type, &stale);
        return;
    }
    /* One that was given the tag may hold old keyed instances of it too. */
    sdb_chunk suspects = *holders;
    sdb_blobs_keep_present(&txn->store, SDB_COLUMN_TAG_INSTANCES, &suspects);
    for (size_t i = 0; i < SDB_CHUNK_WORDS; i++) suspects.words[i] |= stale.words[i];
    SDB_EACH_ID(id, &suspects) {
        sdb_tag_keep_only(txn, id, sdb_topic_subject(set), given && sdb_idset_has(given, id),
                          &touches->tag_keys);
    }
}

static void remove_from_set(sdb_touches *touches, uint64_t set) {
    sdb_store *store = &touches->txn->store;
    const sdb_idset *given = sdb_map_find_pointer(&touches->writes, set);
    const sdb_idset *entities = given ? &touches->complete_in_mentioned : &touches->complete;
    for (size_t i = 0; i < entities->chunk_count; i++) {
        sdb_chunk holders;
        if (sdb_bitmap_intersect(store, set, entities->chunks[i], &holders))
            remove_from_chunk(touches, set, &holders, given);
        sdb_store_spill_if_full(store);
    }
}

void sdb_remove_untouched(sdb_touches *touches) {
    scn_txn *txn = touches->txn;
    if (!touches->notes_writes) return;
    sdb_idset_unite(&touches->complete_in_mentioned, &touches->complete);
    if (!sdb_txn_check_memory(txn, touches->complete_in_mentioned.failed)) return;
    for (uint64_t type = 1; type <= sdb_type_count(txn); type++)
        remove_from_set(touches, sdb_component_set(type));
    for (uint64_t tag = 1; tag <= sdb_counter_get(txn, SDB_COUNTER_TAGS); tag++)
        remove_from_set(touches, sdb_tag_set(tag));
}

scn_status sdb_list_untouched(sdb_touches *touches, const char *selector, sdb_ids *out_ids) {
    scn_txn *txn = touches->txn;
    scn_query *query;
    SDB_TRY(scn_query_prepare_selector(selector, &query, NULL, &txn->error));
    sdb_idset matches = {0};
    scn_status status = sdb_query_match(txn, query, SCN_SCENE, NULL, &matches);
    sdb_idset_subtract(&matches, &touches->entities);
    for (scn_id id = 0; (id = sdb_idset_next(&matches, id)) != 0 && id <= touches->last_old_id;)
        sdb_ids_push(out_ids, id);
    if (matches.failed || out_ids->failed) status = sdb_no_memory(&txn->error);
    sdb_idset_free(&matches);
    scn_query_destroy(query);
    return status;
}
