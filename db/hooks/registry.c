#include "db/hooks/registry.h"

#include "db/components/component.h"

#include <stdlib.h>
#include <string.h>

/* ---- Types and instances ---- */

bool sdb_registry_add_type(sdb_registry *registry, const scn_layout *layout,
                           const scn_hooks *hooks) {
    sdb_hooked_type **types =
        sdb_realloc(registry->types, (registry->type_count + 1) * sizeof(sdb_hooked_type *));
    if (!types) return false;
    registry->types = types;
    sdb_hooked_type *type = sdb_malloc(sizeof *type);
    if (!type) return false;
    *type = (sdb_hooked_type){sdb_layout_retain(layout), sdb_layout_desc(layout), *hooks};
    types[registry->type_count++] = type;
    registry->current = false;
    return true;
}

sdb_hooked_type *sdb_registry_type(const sdb_registry *registry, const char *name) {
    for (size_t at = 0; at < registry->type_count; at++) {
        const scn_layout_desc *desc = registry->types[at]->desc;
        bool named = strcmp(desc->name, name) == 0;
        for (const char *const *former = desc->former_names; !named && *former; former++)
            named = strcmp(*former, name) == 0;
        if (named) return registry->types[at];
    }
    return NULL;
}

static void retire(sdb_registry *registry, sdb_struct_copy **value) {
    if (!*value) return;
    (*value)->next_retired = registry->retired_values;
    registry->retired_values = *value;
    *value = NULL;
}

void sdb_registry_accept_next(sdb_registry *registry, sdb_instance *instance) {
    retire(registry, &instance->value);
    instance->value = instance->next;
    instance->next = NULL;
}

void sdb_registry_dismiss(sdb_registry *registry, sdb_instance *instance) {
    instance->leaving = true;
    retire(registry, &instance->next);
}

void sdb_registry_depart(sdb_registry *registry, sdb_instance *instance) {
    instance->leaving = false;
    sdb_registry_accept_next(registry, instance);
    if (instance->value) return;
    instance->phase = SDB_PHASE_GONE;
    sdb_map_remove(&instance->type->instances, instance->entity);
    sdb_lineage_drop(&registry->lineage, instance->entity);
    instance->next_retired = registry->retired_instances;
    registry->retired_instances = instance;
}

void sdb_registry_sweep(sdb_registry *registry) {
    for (sdb_struct_copy *value; (value = registry->retired_values); sdb_free(value))
        registry->retired_values = value->next_retired;
    for (sdb_instance *instance; (instance = registry->retired_instances); sdb_free(instance))
        registry->retired_instances = instance->next_retired;
}

void sdb_registry_free(sdb_registry *registry) {
    for (size_t at = 0; at < registry->type_count; at++) {
        sdb_hooked_type *type = registry->types[at];
        for (size_t slot = 0; slot < type->instances.capacity; slot++) {
            sdb_instance *instance = sdb_map_pointer_at(&type->instances, slot);
            if (!instance) continue;
            sdb_free(instance->value);
            sdb_free(instance->next);
            sdb_free(instance);
        }
        sdb_map_free(&type->instances);
        sdb_layout_release(type->layout);
        sdb_free(type);
    }
    sdb_free(registry->types);
    sdb_lineage_free(&registry->lineage);
    sdb_registry_sweep(registry);
}

/* ---- Agendas ---- */

void sdb_agenda_free(sdb_agenda *agenda) {
    sdb_array_free(&agenda->leaving);
    sdb_array_free(&agenda->entering);
    sdb_array_free(&agenda->changed);
}

static void schedule(sdb_hook_tasks *list, sdb_instance *instance) {
    sdb_array_push(list, (sdb_hook_task){instance, 0});
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

static int in_tree_order(const void *left, const void *right) {
    const sdb_hook_task *a = left, *b = right;
    return a->rank != b->rank ? compare(a->rank, b->rank)
                              : compare(a->instance->type->number, b->instance->type->number);
}

bool sdb_registry_order(sdb_registry *registry, sdb_hook_tasks *list) {
    size_t count = list->count;
    if (list->failed || count < 2) return !list->failed;
    sdb_hook_task *tasks = list->items;
    uint64_t *ranks = sdb_malloc(count * sizeof *ranks);
    if (!ranks) return false;
    for (size_t at = 0; at < count; at++) ranks[at] = tasks[at].instance->entity;
    bool ranked = sdb_lineage_rank(&registry->lineage, ranks, count);
    for (size_t at = 0; at < count; at++) tasks[at].rank = ranks[at];
    if (ranked) qsort(tasks, count, sizeof *tasks, in_tree_order);
    sdb_free(ranks);
    return ranked;
}

bool sdb_registry_list(sdb_registry *registry, sdb_hook_tasks *list) {
    for (size_t at = 0; at < registry->type_count; at++) {
        const sdb_map *instances = &registry->types[at]->instances;
        for (size_t slot = 0; slot < instances->capacity; slot++) {
            sdb_instance *instance = sdb_map_pointer_at(instances, slot);
            if (instance) schedule(list, instance);
        }
    }
    return sdb_registry_order(registry, list);
}

/* ---- Reconciling ---- */

typedef struct reconciler {
    sdb_registry *registry;
    scn_txn *txn;
    sdb_agenda *agenda;
    bool everything;   /* the log does not say where to look */
    sdb_idset shelved; /* left or entered the scene */
    sdb_idset moved;
    sdb_idset *suspects; /* for each type */
} reconciler;

static sdb_instance *enrol(const reconciler *job, sdb_hooked_type *type, scn_id entity,
                           const sdb_bytes *value) {
    sdb_instance *instance = sdb_malloc(sizeof *instance);
    sdb_struct_copy *copy = sdb_struct_copy_create(type->layout, *value);
    if (instance && copy && sdb_lineage_hold(&job->registry->lineage, job->txn, entity)) {
        *instance = (sdb_instance){type, entity, SDB_PHASE_OUTSIDE, .value = copy};
        if (sdb_map_put_pointer(&type->instances, entity, instance)) return instance;
        sdb_lineage_drop(&job->registry->lineage, entity);
    }
    sdb_free(copy);
    sdb_free(instance);
    return NULL;
}

static bool revalue(const reconciler *job, sdb_instance *instance, const sdb_bytes *value) {
    retire(job->registry, &instance->next);
    if (!instance->leaving && sdb_struct_copy_equals(instance->value, *value)) return true;
    instance->next = sdb_struct_copy_create(instance->type->layout, *value);
    if (!instance->next) return false;
    /* No hook has seen the old value yet. */
    if (!instance->leaving && instance->phase == SDB_PHASE_OUTSIDE)
        sdb_registry_accept_next(job->registry, instance);
    return true;
}

/* `value` is NULL if the scene does not have the component. */
static bool reconcile_one(const reconciler *job, sdb_hooked_type *type, scn_id entity,
                          const sdb_bytes *value) {
    sdb_instance *instance = sdb_instance_of(type, entity);
    bool known = instance != NULL;
    if (!value && !known) return true;
    if (!value) {
        sdb_registry_dismiss(job->registry, instance);
    } else if (known ? !revalue(job, instance, value)
                     : !(instance = enrol(job, type, entity, value))) {
        return false;
    }
    if (instance->leaving) schedule(&job->agenda->leaving, instance);
    if (value && (!known || instance->leaving || job->everything))
        schedule(&job->agenda->entering, instance);
    if (instance->next && !instance->leaving) schedule(&job->agenda->changed, instance);
    return true;
}

static scn_status reconcile_type(const reconciler *job, sdb_hooked_type *type,
                                 const sdb_idset *suspects) {
    scn_txn *txn = job->txn;
    sdb_buffer encoded = {0};
    scn_status status = suspects->failed ? sdb_no_memory(&txn->error) : SCN_OK;
    for (scn_id id = 0; status == SCN_OK && (id = sdb_idset_next(suspects, id));) {
        bool present = type->number &&
                       sdb_bitmap_has(&txn->store, sdb_component_set(type->number), id) &&
                       !sdb_bitmap_has(&txn->store, SDB_SET_SHELVED, id);
        encoded.size = 0;
        if (present) status = sdb_component_read_encoded(txn, type->layout, &id, 1, &encoded, NULL);
        sdb_bytes value = sdb_appended(&encoded, 0);
        status = sdb_txn_leave(txn, status);
        if (status == SCN_OK && !reconcile_one(job, type, id, present ? &value : NULL))
            status = sdb_no_memory(&txn->error);
    }
    sdb_buffer_free(&encoded);
    return status;
}

static int by_number(const void *left, const void *right) {
    return compare((*(sdb_hooked_type *const *)left)->number,
                   (*(sdb_hooked_type *const *)right)->number);
}

static scn_status resolve_types(sdb_registry *registry, scn_txn *txn) {
    for (size_t at = 0; at < registry->type_count; at++) {
        const sdb_type *stored;
        SDB_TRY(sdb_layout_type(txn, registry->types[at]->layout, &stored));
        registry->types[at]->number = stored ? stored->number : 0;
    }
    if (registry->type_count)
        qsort(registry->types, registry->type_count, sizeof(sdb_hooked_type *), by_number);
    return SCN_OK;
}

static void suspect_all(const reconciler *job, size_t index) {
    const sdb_hooked_type *type = job->registry->types[index];
    sdb_idset_add_keys(&job->suspects[index], &type->instances);
    sdb_chunk chunk;
    if (!type->number) return;
    SDB_EACH_CHUNK(&job->txn->store, sdb_component_set(type->number), &chunk) {
        sdb_idset_add_chunk(&job->suspects[index], &chunk);
    }
}

static bool schema_changed(const reconciler *job) {
    sdb_history history =
        sdb_history_between(job->txn, job->registry->place.revision, scn_txn_revision(job->txn));
    for (sdb_log_range range; sdb_history_next(&history, &range);) {
        if (sdb_topic_kind(range.topic) == SCN_CHANGE_SCHEMA) return true;
    }
    return false;
}

static void suspect_logged(reconciler *job) {
    const sdb_registry *registry = job->registry;
    sdb_history history =
        sdb_history_between(job->txn, registry->place.revision, scn_txn_revision(job->txn));
    for (sdb_log_range range; sdb_history_next(&history, &range);) {
        scn_change_kind kind = sdb_topic_kind(range.topic);
        if (kind == SCN_CHANGE_SHELVED)
            sdb_idset_add_range(&job->shelved, range.first, range.count);
        if (kind == SCN_CHANGE_MOVED || kind == SCN_CHANGE_REORDERED)
            sdb_idset_add_range(&job->moved, range.first, range.count);
        if (kind != SCN_CHANGE_COMPONENT && kind != SCN_CHANGE_SCHEMA) continue;
        for (size_t at = 0; at < registry->type_count; at++) {
            if (registry->types[at]->number != sdb_topic_subject(range.topic)) continue;
            if (kind == SCN_CHANGE_SCHEMA) {
                suspect_all(job, at);
            } else {
                sdb_idset_add_range(&job->suspects[at], range.first, range.count);
            }
        }
    }
}

static scn_status reconcile_all(reconciler *job) {
    sdb_registry *registry = job->registry;
    if (job->everything || schema_changed(job)) SDB_TRY(resolve_types(registry, job->txn));
    if (!job->everything) suspect_logged(job);
    for (size_t at = 0; at < registry->type_count; at++) {
        if (job->everything) suspect_all(job, at);
        sdb_idset_unite(&job->suspects[at], &job->shelved);
        SDB_TRY(reconcile_type(job, registry->types[at], &job->suspects[at]));
    }
    /* What leaves is ordered by where it was, and the rest by where it is now. */
    bool whole =
        sdb_registry_order(registry, &job->agenda->leaving) &&
        sdb_lineage_refresh(&registry->lineage, job->txn, job->everything ? NULL : &job->moved) &&
        sdb_registry_order(registry, &job->agenda->entering) &&
        sdb_registry_order(registry, &job->agenda->changed);
    return whole ? SCN_OK : sdb_no_memory(&job->txn->error);
}

scn_status sdb_registry_reconcile(sdb_registry *registry, scn_txn *txn, sdb_agenda *agenda) {
    if (registry->current && sdb_place_equal(registry->place, sdb_place_of(txn))) return SCN_OK;
    reconciler job = {registry, txn, agenda,
                      .everything = !registry->current || !sdb_place_leads_to(registry->place, txn),
                      .suspects = sdb_calloc(registry->type_count + 1, sizeof(sdb_idset))};
    if (!job.suspects) return sdb_no_memory(&txn->error);
    scn_status status = sdb_txn_leave(txn, reconcile_all(&job));
    for (size_t at = 0; at < registry->type_count; at++) sdb_idset_free(&job.suspects[at]);
    sdb_free(job.suspects);
    sdb_idset_free(&job.shelved);
    sdb_idset_free(&job.moved);
    registry->current = status == SCN_OK;
    if (registry->current) registry->place = sdb_place_of(txn);
    return status;
}
