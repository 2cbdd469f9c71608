#include "query/batch/replay.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "query/engine/match.h"
#include "scenedb/group.h"

#include <string.h>

typedef struct replay {
    scn_txn *txn;
    const sdb_recording *recording;
    sdb_outcome *outcome;
    scn_id last_old_id; /* the batch made all above it */
    bool tracks_touches;
    sdb_idset touched;
    /* The running operation's copies of its arguments. */
    sdb_arena scratch;
    sdb_copier copier;
    scn_error copy_error;
} replay;

/* Adds a placeholder's meaning for each of `count` entities: SCN_NO_ID until it is filled in. */
static scn_status add_placeholders(replay *r, size_t count, scn_id **out_ids) {
    *out_ids = sdb_ids_extend(&r->outcome->placeholders.ids, count);
    if (!*out_ids) return sdb_no_memory(&r->txn->error);
    memset(*out_ids, 0, count * sizeof(scn_id));
    return SCN_OK;
}

static scn_status copier_status(replay *r) {
    if (r->copy_error.status != SCN_OK) r->txn->error = r->copy_error;
    return r->copy_error.status;
}

static void touch(replay *r, scn_id id) {
    if (r->tracks_touches && id <= r->last_old_id) sdb_idset_add(&r->touched, id);
}

/* Resolves a placeholder. Gives SCN_NO_ID for an entity that is to be skipped. */
static scn_status resolve(replay *r, scn_id *id) {
    SDB_TRY(sdb_placeholder_resolve(&r->outcome->placeholders, id, &r->txn->error));
    if (sdb_is_forest(*id)) return SCN_OK;
    if (r->recording->skip_missing && !sdb_is_alive(r->txn, *id)) {
        r->outcome->result.skipped++;
        *id = SCN_NO_ID;
        return SCN_OK;
    }
    SDB_TRY(sdb_require_alive(r->txn, *id));
    touch(r, *id);
    return SCN_OK;
}

/* Gives the operation a list of resolved entities, less the skipped ones. Where each has a value,
 * those stay in the list as SCN_NO_ID. */
static scn_status resolve_entities(replay *r, sdb_operation *op) {
    scn_id *ids = sdb_copy_array(&r->copier, op->entities, op->entity_count, sizeof *ids);
    SDB_TRY(copier_status(r));
    size_t kept = 0;
    for (size_t i = 0; i < op->entity_count; i++) {
        SDB_TRY(resolve(r, &ids[i]));
        if (ids[i] != SCN_NO_ID || op->layout) ids[kept++] = ids[i];
    }
    op->entities = ids;
    op->entity_count = kept;
    return SCN_OK;
}

/* For a reference at any depth of a component. */
static scn_status resolve_reference(void *context, scn_id *id) {
    replay *r = context;
    return sdb_placeholder_resolve(&r->outcome->placeholders, id, &r->txn->error);
}

static scn_status set_components(replay *r, const sdb_operation *op) {
    sdb_component_values values = {op->data, op->data_count, op->kind == SDB_OP_SET_PACKED,
                                   &(sdb_reference_visitor){resolve_reference, r}};
    if (values.is_packed) values.data = sdb_appended(&r->recording->packed, op->packed_offset).data;
    for (size_t i = 0; i < op->entity_count; i++)
        if (sdb_is_forest(op->entities[i])) SDB_TRY(sdb_require_alive(r->txn, op->entities[i]));
    return sdb_txn_leave_write(
        r->txn, sdb_component_write(r->txn, op->layout, op->entities, op->entity_count, values));
}

static scn_status find_or_create(replay *r, const scn_key *keys, size_t count, scn_id *out_ids) {
    for (size_t i = 0; i < count; i++) {
        out_ids[i] = sdb_key_find(r->txn, &keys[i]);
        if (out_ids[i] == SCN_NO_ID) {
            SDB_TRY(scn_entity_create(r->txn, SCN_SCENE, NULL, &out_ids[i]));
            SDB_TRY(scn_entity_set_key(r->txn, out_ids[i], &keys[i]));
        }
        touch(r, out_ids[i]);
    }
    return SCN_OK;
}

static scn_status destroy(replay *r, const scn_id *ids, size_t count, uint32_t flags) {
    uint64_t destroyed = 0;
    SDB_TRY(scn_entity_destroy_many(r->txn, ids, count, flags, &destroyed));
    r->outcome->result.destroyed += destroyed;
    return SCN_OK;
}

static scn_status destroy_untouched(replay *r, const sdb_operation *op) {
    scn_query *selector;
    SDB_TRY(scn_query_prepare_selector(op->name, &selector, NULL, &r->txn->error));
    sdb_idset matches = {0};
    sdb_ids doomed = {0};
    scn_status status = sdb_query_match(r->txn, selector, SCN_SCENE, NULL, &matches);
    for (scn_id id = 0; (id = sdb_idset_next(&matches, id)) != 0 && id <= r->last_old_id;)
        if (!sdb_idset_has(&r->touched, id)) sdb_ids_push(&doomed, id);
    if (r->touched.failed || matches.failed || doomed.failed)
        status = sdb_no_memory(&r->txn->error);
    if (status == SCN_OK) status = destroy(r, doomed.items, doomed.count, op->flags);
    sdb_ids_free(&doomed);
    sdb_idset_free(&matches);
    scn_query_destroy(selector);
    return status;
}

static scn_status set_values(replay *r, const sdb_operation *op) {
    bool is_meta = op->kind == SDB_OP_META_SET;
    const scn_named_value *values =
        sdb_copy_named_values(&r->copier, op->data, is_meta ? 1 : op->data_count);
    SDB_TRY(copier_status(r));
    if (is_meta) return scn_meta_set(r->txn, values->name, &values->value);
    return scn_field_set(r->txn, op->subject, op->name, values, op->data_count);
}

/* Whoever records cannot look first, so removing what is not there succeeds. */
static scn_status removed(scn_status status) { return status == SCN_NOT_FOUND ? SCN_OK : status; }

/* The operation's entities are resolved. `made` has room for those that it finds or makes. */
static scn_status perform(replay *r, const sdb_operation *op, scn_id *made) {
    scn_txn *txn = r->txn;
    const scn_id subject = op->subject, *ids = op->entities;
    const size_t count = op->entity_count;
    switch (op->kind) {
    case SDB_OP_KEY: return find_or_create(r, op->data, op->data_count, made);
    case SDB_OP_CREATE: return scn_entity_create(txn, subject, op->name, made);
    case SDB_OP_SET_NAME: return scn_entity_set_name(txn, subject, op->name);
    case SDB_OP_SET_KEY: return scn_entity_set_key(txn, subject, op->data);
    case SDB_OP_SET_ENABLED: return scn_entity_set_enabled(txn, subject, op->flags);
    case SDB_OP_SET_STATIC: return scn_entity_set_static(txn, subject, op->flags);
    case SDB_OP_ATTACH: return scn_entity_attach(txn, subject, ids, count, op->data);
    case SDB_OP_DETACH: return scn_entity_detach(txn, subject);
    case SDB_OP_DESTROY: return destroy(r, ids, count, op->flags);
    case SDB_OP_TAG_ADD: return scn_tag_add(txn, op->name, ids, count);
    case SDB_OP_TAG_REMOVE: return removed(scn_tag_remove(txn, subject, op->name, op->flags));
    case SDB_OP_TAG_REMOVE_EXCEPT:
        return removed(scn_tag_remove_except(txn, subject, op->data, op->data_count, op->flags));
    case SDB_OP_LINK: return scn_group_link(txn, subject, ids, count);
    case SDB_OP_UNLINK: return count ? removed(scn_group_unlink(txn, subject, ids[0])) : SCN_OK;
    case SDB_OP_INSTANTIATE:
        return count ? scn_prefab_instantiate(txn, ids[0], subject, op->data_count, made) : SCN_OK;
    case SDB_OP_DEFINE: return scn_component_define(txn, op->layout);
    case SDB_OP_COMPONENT_SET:
    case SDB_OP_SET_PACKED: return set_components(r, op);
    case SDB_OP_COMPONENT_REMOVE: return removed(scn_component_remove(txn, subject, op->name));
    case SDB_OP_FIELD_SET:
    case SDB_OP_META_SET: return set_values(r, op);
    case SDB_OP_DESTROY_UNTOUCHED: return destroy_untouched(r, op);
    }
    return SCN_OK;
}

static scn_status run_operation(replay *r, sdb_operation op) {
    sdb_arena_reset(&r->scratch);
    bool makes = op.kind == SDB_OP_KEY || op.kind == SDB_OP_CREATE || op.kind == SDB_OP_INSTANTIATE;
    scn_id *made;
    SDB_TRY(resolve(r, &op.subject));
    SDB_TRY(resolve_entities(r, &op));
    SDB_TRY(add_placeholders(r, makes ? op.data_count : 0, &made));
    return op.subject == SCN_NO_ID ? SCN_OK : perform(r, &op, made);
}

/* Runs either the operations that destroy what is untouched, or all the others. */
static scn_status run_pass(replay *r, bool sweeping) {
    const sdb_operation *operations = r->recording->operations.items;
    for (size_t i = 0; i < sdb_recording_count(r->recording); i++) {
        if ((operations[i].kind == SDB_OP_DESTROY_UNTOUCHED) != sweeping) continue;
        scn_status status = sdb_txn_leave(r->txn, run_operation(r, operations[i]));
        if (status == SCN_OK) continue;
        scn_error cause = r->txn->error;
        sdb_error_set(&r->txn->error, status, "operation %zu of the batch (%s): %s", i,
                      sdb_operation_name(operations[i].kind), cause.message);
        r->txn->error.offset = cause.offset;
        r->txn->error.length = cause.length;
        r->outcome->result.failed_operation = i;
        return status;
    }
    return SCN_OK;
}

scn_status sdb_recording_replay(scn_txn *txn, const sdb_recording *recording,
                                sdb_outcome *outcome) {
    replay r = {txn, recording, outcome, sdb_counter_get(txn, SDB_COUNTER_LAST_ID)};
    r.copier = (sdb_copier){&r.scratch, &r.copy_error, &outcome->placeholders};
    outcome->placeholders.first = recording->first_placeholder;
    const sdb_operation *operations = recording->operations.items;
    for (size_t i = 0; i < sdb_recording_count(recording); i++)
        if (operations[i].kind == SDB_OP_DESTROY_UNTOUCHED) r.tracks_touches = true;

    size_t savepoint = sdb_txn_atomic_begin(txn);
    scn_status status = run_pass(&r, false);
    if (status == SCN_OK) status = run_pass(&r, true);
    status = sdb_txn_atomic_finish(txn, savepoint, status);
    if (status != SCN_OK) {
        outcome->error = txn->error;
        outcome->result.destroyed = 0;
    }
    sdb_idset_free(&r.touched);
    sdb_arena_free(&r.scratch);
    return status;
}

scn_status scn_batch_apply(scn_txn *txn, const scn_batch *batch, scn_ticket **out_ticket) {
    if (out_ticket) *out_ticket = NULL;
    SDB_TRY(sdb_txn_enter_write(txn));
    SDB_TRY(sdb_batch_check(batch, &txn->error));
    scn_ticket *ticket = sdb_ticket_create(NULL);
    if (!ticket) return sdb_no_memory(&txn->error);
    scn_status status = sdb_recording_replay(txn, &batch->recording, sdb_ticket_outcome(ticket));
    sdb_ticket_finish(ticket);
    if (out_ticket)
        *out_ticket = ticket;
    else
        scn_ticket_close(ticket);
    return status;
}
