/* A reference by key means whoever has the key when the batch is done. That is nearly always who
 * has it when the value is written, so it is resolved then, and looked at again at the end. An
 * entity that holds one that has changed since gets its values written a second time. */
#include "query/batch/replay.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "query/batch/order.h"
#include "query/batch/untouched.h"
#include "scenedb/group.h"

#include <string.h>

typedef struct key_reference {
    size_t placeholder; /* its index */
    scn_id found;
    scn_id holder; /* of the value; SCN_SCENE for metadata */
} key_reference;

/* What made a placeholder. */
typedef struct origin {
    sdb_operation_kind kind;
    const scn_key *reference; /* of SDB_OP_KEY_REF */
} origin;

typedef struct replay {
    scn_txn *txn;
    const sdb_recording *recording;
    sdb_outcome *outcome;
    sdb_touches touches;
    SDB_ARRAY(origin) origins;
    SDB_ARRAY(key_reference) references;
    sdb_idset outdated; /* holders of references that have changed */
    scn_id holder;      /* of the value that is being resolved */
    /* The running operation's copies of its arguments. */
    sdb_arena scratch;
    sdb_copier copier;
    scn_error copy_error;
} replay;

/* ---- Placeholders ---- */

/* Each stands for SCN_NO_ID until it is filled in. */
static scn_status add_placeholders(replay *r, const sdb_operation *op, scn_id **out_ids) {
    size_t count = op->has_placeholders ? op->data_count : 0;
    *out_ids = sdb_ids_extend(&r->outcome->placeholders.ids, count);
    origin *origins = sdb_array_extend(&r->origins, count);
    if (!*out_ids || !origins) return sdb_no_memory(&r->txn->error);
    memset(*out_ids, 0, count * sizeof(scn_id));
    const scn_key *keys = op->kind == SDB_OP_KEY_REF ? op->data : NULL;
    for (size_t i = 0; i < count; i++) origins[i] = (origin){op->kind, keys ? &keys[i] : NULL};
    return SCN_OK;
}

/* Gives what an id or a tag key means now, and the key if it is a reference to one. */
static scn_status look_up(replay *r, uint64_t *id, bool is_tag_key, const scn_key **out_reference) {
    *out_reference = NULL;
    if (*id < SDB_LOWEST_PLACEHOLDER) return SCN_OK;
    uint64_t index = *id - r->outcome->placeholders.first;
    SDB_TRY(sdb_placeholder_resolve(&r->outcome->placeholders, id, &r->copy_error));
    origin made_by = r->origins.items[index];
    if (is_tag_key != (made_by.kind == SDB_OP_TAG_ADD_KEYED))
        return sdb_fail(&r->copy_error, SCN_MISUSE, "%s was given the placeholder of %s",
                        is_tag_key ? "a tag key" : "an entity",
                        is_tag_key ? "an entity" : "a tag key");
    *out_reference = made_by.reference;
    if (made_by.reference) *id = sdb_key_find(r->txn, made_by.reference);
    return SCN_OK;
}

/* Passes on a failure to copy or to look up. */
static scn_status copier_status(replay *r) {
    if (r->copy_error.status != SCN_OK) r->txn->error = r->copy_error;
    return r->copy_error.status;
}

/* For an entity at any depth of a value. */
static scn_status resolve_in_value(void *context, scn_id *id) {
    replay *r = context;
    size_t index = (size_t)(*id - r->outcome->placeholders.first);
    const scn_key *key;
    if (look_up(r, id, false, &key) != SCN_OK) return copier_status(r);
    if (key) sdb_array_push(&r->references, (key_reference){index, *id, r->holder});
    return SCN_OK;
}

/* For an entity that an operation works on. Gives SCN_NO_ID for one that is to be skipped. */
static scn_status resolve(replay *r, const sdb_operation *op, scn_id *id) {
    const scn_key *key;
    if (look_up(r, id, false, &key) != SCN_OK) return copier_status(r);
    if (sdb_is_forest(*id) || (key && !*id && op->kind == SDB_OP_DESTROY)) return SCN_OK;
    if (r->recording->skip_missing && !sdb_is_alive(r->txn, *id)) {
        r->outcome->result.skipped++;
        *id = SCN_NO_ID;
        return SCN_OK;
    }
    if (key) return *id ? SCN_OK : scn_entity_find_key(r->txn, key, id);
    SDB_TRY(sdb_require_alive(r->txn, *id));
    sdb_touch(&r->touches, *id);
    return SCN_OK;
}

typedef scn_status resolver(replay *r, const sdb_operation *op, scn_id *id);

/* Gives the operation its subject and a list of resolved entities, less the skipped ones. Where
 * each has a value, those stay in the list as SCN_NO_ID. */
static scn_status resolve_entities(replay *r, sdb_operation *op, resolver *resolve_one) {
    sdb_arena_reset(&r->scratch);
    SDB_TRY(resolve_one(r, op, &op->subject));
    scn_id *ids = sdb_copy_array(&r->copier, op->entities, op->entity_count, sizeof *ids);
    SDB_TRY(copier_status(r));
    size_t kept = 0;
    for (size_t i = 0; i < op->entity_count; i++) {
        SDB_TRY(resolve_one(r, op, &ids[i]));
        if (ids[i] != SCN_NO_ID || op->layout) ids[kept++] = ids[i];
    }
    op->entities = ids;
    op->entity_count = kept;
    return SCN_OK;
}

/* ---- Operations. Their entities are resolved. ---- */

static scn_status set_components(replay *r, const sdb_operation *op) {
    sdb_component_values values = {op->data, op->data_count, op->kind == SDB_OP_SET_ENCODED,
                                   r->copier.resolver, &r->holder};
    if (values.is_encoded)
        values.data = sdb_appended(&r->recording->encoded, op->encoded_offset).data;
    for (size_t i = 0; i < op->entity_count; i++)
        if (sdb_is_forest(op->entities[i])) SDB_TRY(sdb_require_alive(r->txn, op->entities[i]));
    /* A selector may name the component before any entity has it. */
    if (r->touches.notes_entities) SDB_TRY(sdb_layout_store(r->txn, op->layout));
    return sdb_txn_leave_write(
        r->txn, sdb_component_write(r->txn, op->layout, op->entities, op->entity_count, values));
}

static scn_status set_values_once(replay *r, const sdb_operation *op, bool trims_strings) {
    bool is_meta = op->kind == SDB_OP_META_SET;
    r->holder = op->subject;
    r->copier.trims_strings = trims_strings;
    const scn_named_value *values =
        sdb_copy_named_values(&r->copier, op->data, is_meta ? 1 : op->data_count);
    SDB_TRY(copier_status(r));
    if (is_meta) return scn_meta_set(r->txn, values->name, &values->value);
    return scn_field_set(r->txn, op->subject, op->name, values, op->data_count);
}

/* A string may be meant for a field of bytes, so it is trimmed only once it has been refused. */
static scn_status set_values(replay *r, const sdb_operation *op) {
    scn_status status = set_values_once(r, op, false);
    return status == SCN_INVALID ? set_values_once(r, op, true) : status;
}

static scn_status find_or_make(replay *r, const sdb_operation *op, scn_id *out_ids) {
    const scn_key *keys = op->data;
    for (size_t i = 0; i < op->data_count; i++) {
        scn_id *id = &out_ids[i];
        *id = sdb_key_find(r->txn, &keys[i]);
        if (*id != SCN_NO_ID) {
            sdb_touch(&r->touches, *id);
            continue;
        }
        if (op->kind == SDB_OP_KEY) SDB_TRY(scn_entity_create(r->txn, SCN_SCENE, NULL, id));
        if (op->entity_count)
            SDB_TRY(scn_prefab_instantiate(r->txn, op->entities[0], op->subject, 1, id));
        if (*id != SCN_NO_ID) SDB_TRY(scn_entity_set_key(r->txn, *id, &keys[i]));
    }
    return SCN_OK;
}

static scn_status find_by_path(replay *r, const sdb_operation *op, scn_id *out_id) {
    scn_status status = scn_entity_find_relative(r->txn, op->subject, op->name, out_id);
    if (status == SCN_OK) sdb_touch(&r->touches, *out_id);
    if (status != SCN_NOT_FOUND || !r->recording->skip_missing) return status;
    r->outcome->result.skipped++;
    return SCN_OK;
}

static scn_status destroy(replay *r, const scn_id *ids, size_t count, uint32_t flags) {
    uint64_t destroyed = 0;
    SDB_TRY(scn_entity_destroy_many(r->txn, ids, count, flags, &destroyed));
    r->outcome->result.destroyed += destroyed;
    return SCN_OK;
}

static scn_status destroy_untouched(replay *r, const sdb_operation *op) {
    sdb_ids doomed = {0};
    scn_status status = sdb_list_untouched(&r->touches, op->name, &doomed);
    if (status == SCN_OK) status = destroy(r, doomed.items, doomed.count, op->flags);
    sdb_ids_free(&doomed);
    return status;
}

/* Whoever records cannot look first, so removing what is not there succeeds. */
static scn_status removed(scn_status status) { return status == SCN_NOT_FOUND ? SCN_OK : status; }

static scn_status remove_keyed_tag(replay *r, const sdb_operation *op) {
    scn_tag_key key = *(const scn_tag_key *)op->data;
    const scn_key *unused;
    if (look_up(r, &key, true, &unused) != SCN_OK) return copier_status(r);
    return removed(scn_tag_remove_keyed(r->txn, op->subject, key));
}

/* `made` has room for the entities that the operation finds or makes. */
static scn_status perform(replay *r, const sdb_operation *op, scn_id *made) {
    scn_txn *txn = r->txn;
    const scn_id subject = op->subject, *ids = op->entities;
    const size_t count = op->entity_count;
    switch (op->kind) {
    case SDB_OP_KEY:
    case SDB_OP_INSTANTIATE_KEYED: return find_or_make(r, op, made);
    case SDB_OP_FIND: return find_by_path(r, op, made);
    case SDB_OP_CREATE: return scn_entity_create(txn, subject, op->name, made);
    case SDB_OP_SET_NAME: return scn_entity_set_name(txn, subject, op->name);
    case SDB_OP_SET_KEY: return scn_entity_set_key(txn, subject, op->data);
    case SDB_OP_SET_ENABLED: return scn_entity_set_enabled(txn, subject, op->flags);
    case SDB_OP_SET_STATIC: return scn_entity_set_static(txn, subject, op->flags);
    case SDB_OP_ATTACH: return scn_entity_attach(txn, subject, ids, count, op->data);
    case SDB_OP_DETACH: return scn_entity_detach(txn, subject);
    case SDB_OP_KEEP_ORDER: return sdb_keep_order(txn, ids, count);
    case SDB_OP_DESTROY: return destroy(r, ids, count, op->flags);
    case SDB_OP_TAG_ADD: return scn_tag_add(txn, op->name, ids, count);
    case SDB_OP_TAG_REMOVE: return removed(scn_tag_remove(txn, subject, op->name, op->flags));
    case SDB_OP_TAG_REMOVE_EXCEPT:
        return removed(scn_tag_remove_except(txn, subject, op->data, op->data_count, op->flags));
    case SDB_OP_TAG_ADD_KEYED: return scn_tag_add_keyed(txn, subject, op->name, made);
    case SDB_OP_TAG_REMOVE_KEYED: return remove_keyed_tag(r, op);
    case SDB_OP_LINK: return scn_group_link(txn, subject, ids, count);
    case SDB_OP_UNLINK: return count ? removed(scn_group_unlink(txn, subject, ids[0])) : SCN_OK;
    case SDB_OP_INSTANTIATE:
        return count ? scn_prefab_instantiate(txn, ids[0], subject, op->data_count, made) : SCN_OK;
    case SDB_OP_DEFINE: return scn_component_define(txn, op->layout);
    case SDB_OP_COMPONENT_SET:
    case SDB_OP_SET_ENCODED: return set_components(r, op);
    case SDB_OP_COMPONENT_REMOVE: return removed(scn_component_remove(txn, subject, op->name));
    case SDB_OP_FIELD_SET:
    case SDB_OP_META_SET: return set_values(r, op);
    case SDB_OP_USER_VERSION_SET: return scn_user_version_set(txn, *(const uint64_t *)op->data);
    case SDB_OP_DESTROY_UNTOUCHED: return destroy_untouched(r, op);
    case SDB_OP_KEY_REF:
    case SDB_OP_REMOVE_UNTOUCHED: break; /* they take effect at the end */
    }
    return SCN_OK;
}

/* ---- Passes over the operations ---- */

static scn_status run_operation(replay *r, sdb_operation op) {
    scn_id *made;
    SDB_TRY(resolve_entities(r, &op, resolve));
    SDB_TRY(add_placeholders(r, &op, &made));
    if (op.subject == SCN_NO_ID) return SCN_OK;
    SDB_TRY(perform(r, &op, made));
    return sdb_touches_note(&r->touches, &op, made);
}

static scn_status run_unless_last(replay *r, sdb_operation op) {
    return op.kind == SDB_OP_DESTROY_UNTOUCHED ? SCN_OK : run_operation(r, op);
}

static scn_status run_if_last(replay *r, sdb_operation op) {
    return op.kind == SDB_OP_DESTROY_UNTOUCHED ? run_operation(r, op) : SCN_OK;
}

static scn_status resolve_if_outdated(replay *r, const sdb_operation *op, scn_id *id) {
    const scn_key *unused;
    if (*id == SCN_SCENE && op->kind != SDB_OP_META_SET) return SCN_OK;
    if (look_up(r, id, false, &unused) != SCN_OK) return copier_status(r);
    if (!sdb_idset_has(&r->outdated, *id)) *id = SCN_NO_ID;
    return SCN_OK;
}

/* Writes to the components that can hold references end the same when they are all repeated. */
static scn_status repeat_write(replay *r, sdb_operation op) {
    const sdb_type *type = NULL;
    if (op.kind == SDB_OP_COMPONENT_SET || op.kind == SDB_OP_SET_ENCODED)
        SDB_TRY(sdb_layout_type(r->txn, op.layout, &type));
    if (op.kind == SDB_OP_FIELD_SET || op.kind == SDB_OP_COMPONENT_REMOVE)
        type = sdb_type_find(r->txn, op.name);
    bool repeats = op.kind == SDB_OP_META_SET;
    for (size_t i = 0; type && i < type->field_count; i++)
        if (type->fields[i].datatype->holds & SDB_HOLDS_REFERENCE) repeats = true;
    if (!repeats) return SCN_OK;
    SDB_TRY(resolve_entities(r, &op, resolve_if_outdated));
    return op.subject == SCN_NO_ID ? SCN_OK : perform(r, &op, &(scn_id){SCN_NO_ID});
}

static scn_status run_pass(replay *r, scn_status (*run)(replay *r, sdb_operation op)) {
    const sdb_operation *operations = r->recording->operations.items;
    for (size_t i = 0; i < sdb_recording_count(r->recording); i++) {
        scn_status status = sdb_txn_leave(r->txn, run(r, operations[i]));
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

static scn_status settle_references(replay *r) {
    scn_id *ids = r->outcome->placeholders.ids.items;
    for (size_t i = 0; i < r->origins.count; i++) {
        const scn_key *key = r->origins.items[i].reference;
        if (key) ids[i] = sdb_key_find(r->txn, key);
    }
    for (size_t i = 0; i < r->references.count; i++) {
        key_reference used = r->references.items[i];
        if (used.found != ids[used.placeholder] &&
            (used.holder == SCN_SCENE || sdb_is_alive(r->txn, used.holder)))
            sdb_idset_add(&r->outdated, used.holder);
    }
    if (r->references.failed || r->outdated.failed) return sdb_no_memory(&r->txn->error);
    return r->outdated.chunk_count ? run_pass(r, repeat_write) : SCN_OK;
}

static scn_status run_passes(replay *r) {
    SDB_TRY(run_pass(r, run_unless_last));
    sdb_remove_untouched(&r->touches);
    SDB_TRY(sdb_txn_leave_write(r->txn, SCN_OK));
    SDB_TRY(run_pass(r, run_if_last));
    return settle_references(r);
}

scn_status sdb_recording_replay(scn_txn *txn, const sdb_recording *recording,
                                sdb_outcome *outcome) {
    replay r = {txn, recording, outcome, sdb_touches_begin(txn, recording)};
    sdb_reference_visitor in_values = {resolve_in_value, &r};
    r.copier = (sdb_copier){&r.scratch, &r.copy_error, &in_values};
    outcome->placeholders.first = recording->first_placeholder;

    size_t savepoint = sdb_txn_atomic_begin(txn);
    scn_status status = sdb_txn_atomic_finish(txn, savepoint, run_passes(&r));
    if (status != SCN_OK) {
        outcome->error = txn->error;
        outcome->result.destroyed = 0;
    }
    sdb_touches_end(&r.touches);
    sdb_array_free(&r.origins);
    sdb_array_free(&r.references);
    sdb_idset_free(&r.outdated);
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
