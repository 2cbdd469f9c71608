/* Runs the hooks that the registry says are owed. Every function that calls a hook must expect the
 * registry, the snapshot and any instance to have changed when it returns. */
#include "scenedb/runtime.h"

#include "db/components/component.h"
#include "db/entities/hierarchy.h"
#include "db/hooks/registry.h"

/* A hook keeps the snapshot that it was given, even if it commits and the runtime moves on. */
typedef struct snapshot {
    scn_txn *txn;
    size_t holds;
} snapshot;

struct scn_runtime {
    scn_db *db;
    sdb_registry registry;
    snapshot *newest; /* NULL between calls */
    /* Until an agenda's added hooks are done: its entering list, which takes in what hooks add so
     * that all of it begins together. */
    sdb_hook_tasks *held_back;
    unsigned depth; /* how many hooks are running */
    bool simulating;
    bool shutting_down;
    bool runaway;
    bool destroyed;
};

static snapshot *hold(snapshot *held) {
    held->holds++;
    return held;
}

static void let_go(snapshot *held) {
    if (!held || --held->holds) return;
    scn_txn_abort(held->txn);
    sdb_free(held);
}

static scn_status take_snapshot(scn_runtime *runtime, snapshot **out_taken, scn_error *error) {
    snapshot *taken = sdb_calloc(1, sizeof *taken);
    if (!taken) return sdb_no_memory(error);
    scn_status status = scn_txn_begin_read(runtime->db, &taken->txn, error);
    if (status == SCN_OK) {
        *out_taken = hold(taken);
    } else {
        sdb_free(taken);
    }
    return status;
}

/* ---- Calling hooks ---- */

/* Calls `hook`, or with an event the type's receiver, and returns whether that consumed it. */
static bool call(scn_runtime *runtime, const sdb_instance *instance, scn_hook hook,
                 const void *old_value, const scn_event *event) {
    const sdb_hooked_type *type = instance->type;
    if (runtime->destroyed || (!hook && !event)) return false;
    snapshot *seen = hold(runtime->newest);
    scn_hook_call arguments = {
        runtime,   seen->txn, instance->entity, type->desc->name, instance->value->value,
        old_value, event};
    bool consumed = false;
    runtime->depth++;
    if (event) {
        consumed = type->hooks.receive(type->hooks.context, &arguments);
    } else {
        hook(type->hooks.context, &arguments);
    }
    runtime->depth--;
    let_go(seen);
    return consumed;
}

static void step(scn_runtime *runtime, sdb_instance *instance, sdb_phase from, sdb_phase to,
                 scn_hook hook) {
    if (instance->phase != from) return;
    instance->phase = to;
    call(runtime, instance, hook, NULL, NULL);
}

static bool may_begin(const scn_runtime *runtime) {
    return runtime->simulating && !runtime->held_back;
}

static void add(scn_runtime *runtime, sdb_instance *instance) {
    if (!instance->leaving)
        step(runtime, instance, SDB_PHASE_OUTSIDE, SDB_PHASE_ADDED, instance->type->hooks.added);
}

static void begin(scn_runtime *runtime, sdb_instance *instance) {
    if (!instance->leaving && may_begin(runtime))
        step(runtime, instance, SDB_PHASE_ADDED, SDB_PHASE_SIMULATING,
             instance->type->hooks.begin_simulation);
}

static void change(scn_runtime *runtime, sdb_instance *instance) {
    if (instance->leaving || !instance->next) return;
    const void *old_value = instance->value->value;
    sdb_registry_accept_next(&runtime->registry, instance);
    call(runtime, instance, instance->type->hooks.changed, old_value, NULL);
}

static void end(scn_runtime *runtime, sdb_instance *instance) {
    if (instance->leaving || !runtime->simulating)
        step(runtime, instance, SDB_PHASE_SIMULATING, SDB_PHASE_ADDED,
             instance->type->hooks.end_simulation);
}

static void take_out(scn_runtime *runtime, sdb_instance *instance) {
    if (!instance->leaving) return;
    step(runtime, instance, SDB_PHASE_ADDED, SDB_PHASE_OUTSIDE, instance->type->hooks.removing);
    if (instance->leaving) sdb_registry_depart(&runtime->registry, instance);
}

static bool is_behind(const scn_runtime *runtime, const sdb_instance *instance) {
    return !instance->leaving && (instance->phase == SDB_PHASE_OUTSIDE ||
                                  (instance->phase == SDB_PHASE_ADDED && may_begin(runtime)));
}

static void catch_up(scn_runtime *runtime, sdb_instance *instance) {
    add(runtime, instance);
    begin(runtime, instance);
}

/* ---- Passes ---- */

typedef void (*action)(scn_runtime *runtime, sdb_instance *instance);

/* The list may grow meanwhile. */
static void parents_first(scn_runtime *runtime, const sdb_hook_tasks *list, action act) {
    for (size_t at = 0; at < list->count; at++) act(runtime, list->items[at].instance);
}

static void children_first(scn_runtime *runtime, const sdb_hook_tasks *list, action act) {
    for (size_t at = list->count; at--;) act(runtime, list->items[at].instance);
}

static scn_status run_agenda(scn_runtime *runtime, sdb_agenda *agenda, scn_error *error) {
    sdb_hook_tasks *outer = runtime->held_back;
    size_t planned = agenda->entering.count;
    if (!outer) runtime->held_back = &agenda->entering;
    children_first(runtime, &agenda->leaving, end);
    children_first(runtime, &agenda->leaving, take_out);
    parents_first(runtime, &agenda->entering, add);
    runtime->held_back = outer;

    bool whole = !agenda->entering.failed;
    if (outer && planned) {
        for (size_t at = 0; at < planned; at++) sdb_array_push(outer, agenda->entering.items[at]);
    } else if (runtime->simulating) {
        if (agenda->entering.count > planned)
            whole = sdb_registry_order(&runtime->registry, &agenda->entering);
        parents_first(runtime, &agenda->entering, begin);
    }
    parents_first(runtime, &agenda->changed, change);
    if (whole) return SCN_OK;
    runtime->registry.current = false;
    return sdb_no_memory(error);
}

static scn_status update(scn_runtime *runtime, scn_error *error) {
    if (runtime->shutting_down || runtime->destroyed) return SCN_OK;
    snapshot *taken;
    SDB_TRY(take_snapshot(runtime, &taken, error));
    sdb_agenda agenda = {0};
    scn_status status = sdb_registry_reconcile(&runtime->registry, taken->txn, &agenda);
    if (status == SCN_OK) {
        let_go(runtime->newest);
        runtime->newest = taken;
        status = run_agenda(runtime, &agenda, error);
    } else {
        if (error) *error = taken->txn->error;
        let_go(taken);
    }
    sdb_agenda_free(&agenda);
    return status;
}

/* ---- The frame around each public call ---- */

static scn_status enter(const scn_runtime *runtime, const char *function, scn_error *error) {
    if (!runtime) return sdb_fail(error, SCN_MISUSE, "%s: runtime is NULL", function);
    return sdb_db_enter(runtime->db, error);
}

static scn_status enter_outside_hooks(const scn_runtime *runtime, const char *function,
                                      scn_error *error) {
    SDB_TRY(enter(runtime, function, error));
    if (runtime->depth) return sdb_fail(error, SCN_MISUSE, "%s: not inside a hook", function);
    return SCN_OK;
}

static scn_status too_deep(scn_error *error) {
    return sdb_fail(error, SCN_LIMIT, "hooks kept causing hooks, to the limit of %d deep",
                    SCN_MAX_HOOK_DEPTH);
}

/* The refusal lasts, or hooks that each cause two more would go on for ages below the limit. */
static scn_status refuse_runaway(scn_runtime *runtime, scn_error *error) {
    runtime->runaway |= runtime->depth >= SCN_MAX_HOOK_DEPTH;
    return runtime->runaway ? too_deep(error) : SCN_OK;
}

static scn_status leave(scn_runtime *runtime, scn_status status, scn_error *error) {
    if (runtime->depth) return status;
    if (status == SCN_OK && runtime->runaway) status = too_deep(error);
    runtime->runaway = false;
    let_go(runtime->newest);
    runtime->newest = NULL;
    sdb_registry_sweep(&runtime->registry);
    if (runtime->destroyed) scn_runtime_destroy(runtime);
    return status;
}

/* ---- Public calls ---- */

scn_status scn_runtime_create(scn_db *db, scn_runtime **out_runtime, scn_error *error) {
    if (!out_runtime) return sdb_fail(error, SCN_MISUSE, "%s: out_runtime is NULL", __func__);
    *out_runtime = NULL;
    SDB_TRY(sdb_db_enter(db, error));
    *out_runtime = sdb_calloc(1, sizeof **out_runtime);
    if (!*out_runtime) return sdb_no_memory(error);
    (*out_runtime)->db = sdb_db_retain(db);
    return SCN_OK;
}

void scn_runtime_destroy(scn_runtime *runtime) {
    if (!runtime) return;
    runtime->destroyed = true;
    if (runtime->depth) return;
    sdb_registry_free(&runtime->registry);
    sdb_db_release(runtime->db);
    sdb_free(runtime);
}

scn_status scn_runtime_register(scn_runtime *runtime, const scn_layout *layout,
                                const scn_hooks *hooks, scn_error *error) {
    SDB_TRY(enter_outside_hooks(runtime, __func__, error));
    if (!layout) return sdb_fail(error, SCN_MISUSE, "%s: layout is NULL", __func__);
    scn_hooks chosen;
    SDB_TRY(sdb_options_read(hooks, &chosen, sizeof chosen, error));
    const char *name = sdb_layout_desc(layout)->name;
    if (sdb_registry_type(&runtime->registry, name))
        return sdb_fail(error, SCN_EXISTS, "%s has hooks already", name);
    return sdb_registry_add_type(&runtime->registry, layout, &chosen) ? SCN_OK
                                                                      : sdb_no_memory(error);
}

scn_status scn_runtime_update(scn_runtime *runtime, scn_error *error) {
    SDB_TRY(enter(runtime, __func__, error));
    SDB_TRY(refuse_runaway(runtime, error));
    return leave(runtime, update(runtime, error), error);
}

scn_status scn_runtime_commit(scn_runtime *runtime, scn_txn *txn, uint64_t *out_revision,
                              scn_error *error) {
    if (out_revision) *out_revision = 0;
    scn_status status = enter(runtime, __func__, error);
    if (status == SCN_OK) status = refuse_runaway(runtime, error);
    if (status != SCN_OK) {
        scn_txn_abort(txn);
        return status;
    }
    SDB_TRY(scn_txn_commit(txn, out_revision, error));
    return leave(runtime, update(runtime, error), error);
}

static scn_status set_simulating(scn_runtime *runtime, bool simulating, scn_error *error) {
    SDB_TRY(update(runtime, error));
    if (runtime->simulating == simulating) return SCN_OK;
    sdb_hook_tasks all = {0};
    bool listed = sdb_registry_list(&runtime->registry, &all);
    if (listed) runtime->simulating = simulating;
    if (listed && simulating) parents_first(runtime, &all, begin);
    if (listed && !simulating) children_first(runtime, &all, end);
    sdb_array_free(&all);
    return listed ? SCN_OK : sdb_no_memory(error);
}

scn_status scn_runtime_start_simulation(scn_runtime *runtime, scn_error *error) {
    SDB_TRY(enter_outside_hooks(runtime, __func__, error));
    return leave(runtime, set_simulating(runtime, true, error), error);
}

scn_status scn_runtime_stop_simulation(scn_runtime *runtime, scn_error *error) {
    SDB_TRY(enter_outside_hooks(runtime, __func__, error));
    return leave(runtime, set_simulating(runtime, false, error), error);
}

bool scn_runtime_is_simulating(const scn_runtime *runtime) {
    return runtime && runtime->simulating;
}

uint64_t scn_runtime_revision(const scn_runtime *runtime) {
    return runtime ? runtime->registry.place.revision : 0;
}

static void dismiss(scn_runtime *runtime, sdb_instance *instance) {
    sdb_registry_dismiss(&runtime->registry, instance);
}

scn_status scn_runtime_shutdown(scn_runtime *runtime, scn_error *error) {
    SDB_TRY(enter_outside_hooks(runtime, __func__, error));
    SDB_TRY(take_snapshot(runtime, &runtime->newest, error));
    sdb_agenda agenda = {0};
    scn_status status;
    if (sdb_registry_list(&runtime->registry, &agenda.leaving)) {
        parents_first(runtime, &agenda.leaving, dismiss);
        runtime->simulating = runtime->registry.current = false;
        runtime->shutting_down = true;
        status = run_agenda(runtime, &agenda, error);
        runtime->shutting_down = false;
    } else {
        status = sdb_no_memory(error);
    }
    sdb_agenda_free(&agenda);
    return leave(runtime, status, error);
}

scn_status scn_runtime_get(scn_runtime *runtime, scn_id entity, const char *component,
                           const void **out_value, scn_error *error) {
    SDB_TRY(enter(runtime, __func__, error));
    if (!component || !out_value)
        return sdb_fail(error, SCN_MISUSE, "%s: component or out_value is NULL", __func__);
    *out_value = NULL;
    const sdb_hooked_type *type = sdb_registry_type(&runtime->registry, component);
    if (!type) return sdb_fail(error, SCN_NOT_FOUND, "%s has no hooks in this runtime", component);
    sdb_instance *instance = sdb_instance_of(type, entity);
    if (instance && runtime->depth && is_behind(runtime, instance)) {
        if (runtime->depth >= SCN_MAX_HOOK_DEPTH) return too_deep(error);
        catch_up(runtime, instance);
    }
    if (!instance || instance->phase == SDB_PHASE_GONE)
        return sdb_fail(error, SCN_NOT_FOUND, "@%llu has no %s in the scene",
                        (unsigned long long)entity, component);
    *out_value = (instance->next && !instance->leaving ? instance->next : instance->value)->value;
    return SCN_OK;
}

/* ---- Events ---- */

/* True if a component consumed the event. A handler's commit can reorder the types, so the place in
 * them is found again after each. */
static bool deliver(scn_runtime *runtime, scn_id entity, const scn_event *event) {
    const sdb_registry *registry = &runtime->registry;
    for (size_t at = 0; at < registry->type_count; at++) {
        const sdb_hooked_type *type = registry->types[at];
        sdb_instance *instance = type->hooks.receive ? sdb_instance_of(type, entity) : NULL;
        if (!instance) continue;
        catch_up(runtime, instance);
        bool in_scene = !instance->leaving && instance->phase >= SDB_PHASE_ADDED;
        if (in_scene && call(runtime, instance, NULL, NULL, event)) return true;
        for (at = 0; registry->types[at] != type;) at++;
    }
    return false;
}

static bool send_down(scn_runtime *runtime, scn_txn *txn, scn_id start, const scn_event *event) {
    bool consumed = deliver(runtime, start, event);
    sdb_descent descent = sdb_descent_begin(txn, start);
    while (!consumed && sdb_descent_next(&descent)) consumed = deliver(runtime, descent.id, event);
    sdb_descent_end(&descent);
    return consumed;
}

static bool send_up(scn_runtime *runtime, scn_txn *txn, scn_id start, const scn_event *event) {
    uint64_t steps = 0;
    for (scn_id id = start; !sdb_is_forest(id); id = sdb_climb(txn, id, &steps)) {
        if (deliver(runtime, id, event)) return true;
    }
    return false;
}

typedef bool (*route)(scn_runtime *runtime, scn_txn *txn, scn_id start, const scn_event *event);

/* The event follows the hierarchy as it is now, whatever its handlers commit. */
static scn_status dispatch(scn_runtime *runtime, route follow, scn_id start, const scn_event *event,
                           bool *out_consumed, scn_error *error) {
    if (!event) return sdb_fail(error, SCN_MISUSE, "the event to send is NULL");
    SDB_TRY(refuse_runaway(runtime, error));
    if (!runtime->depth) SDB_TRY(update(runtime, error));
    snapshot *seen = hold(runtime->newest);
    scn_status status = sdb_require_parent(seen->txn, start);
    bool consumed = status == SCN_OK && follow(runtime, seen->txn, start, event);
    status = sdb_txn_leave(seen->txn, status);
    if (status != SCN_OK && error) *error = seen->txn->error;
    if (out_consumed) *out_consumed = consumed;
    let_go(seen);
    return status;
}

scn_status scn_runtime_send_down(scn_runtime *runtime, scn_id entity, const scn_event *event,
                                 bool *out_consumed, scn_error *error) {
    if (out_consumed) *out_consumed = false;
    SDB_TRY(enter(runtime, __func__, error));
    return leave(runtime, dispatch(runtime, send_down, entity, event, out_consumed, error), error);
}

scn_status scn_runtime_send_up(scn_runtime *runtime, scn_id entity, const scn_event *event,
                               bool *out_consumed, scn_error *error) {
    if (out_consumed) *out_consumed = false;
    SDB_TRY(enter(runtime, __func__, error));
    return leave(runtime, dispatch(runtime, send_up, entity, event, out_consumed, error), error);
}
