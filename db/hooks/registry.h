/* The hooked components that a runtime knows, and the hooks that each is owed.
 *
 * What is owed follows from an instance's own state, and an agenda only puts it in order. So a
 * hook may commit, and have a second agenda run inside the first, and still nothing fires twice;
 * and after a failure, one look at every instance finds the work that was lost. */
#ifndef SDB_REGISTRY_H
#define SDB_REGISTRY_H

#include "db/follow/history.h"
#include "db/hooks/lineage.h"
#include "db/hooks/struct_copy.h"
#include "scenedb/runtime.h"

typedef struct sdb_hooked_type {
    const scn_layout *layout;
    const scn_layout_desc *desc;
    scn_hooks hooks;
    uint64_t number;   /* of the stored type; 0 while the file has none */
    sdb_map instances; /* entity -> sdb_instance */
} sdb_hooked_type;

typedef enum sdb_phase {
    SDB_PHASE_GONE, /* out of the registry, and waiting to be freed */
    SDB_PHASE_OUTSIDE,
    SDB_PHASE_ADDED,
    SDB_PHASE_SIMULATING
} sdb_phase;

typedef struct sdb_instance {
    sdb_hooked_type *type;
    scn_id entity;
    sdb_phase phase; /* moves just before the hook that marks the step */
    bool leaving;
    sdb_struct_copy *value; /* what the hooks know */
    sdb_struct_copy *next;  /* a value they are owed; for one that is leaving, to come back with */
    struct sdb_instance *next_retired;
} sdb_instance;

typedef struct sdb_hook_task {
    sdb_instance *instance;
    uint64_t rank;
} sdb_hook_task;

typedef SDB_ARRAY(sdb_hook_task) sdb_hook_tasks;

/* Each list is in tree order. A zeroed struct is empty. */
typedef struct sdb_agenda {
    sdb_hook_tasks leaving, entering, changed;
} sdb_agenda;

void sdb_agenda_free(sdb_agenda *agenda);

/* A zeroed struct is empty. Functions that return a bool give false when out of memory. */
typedef struct sdb_registry {
    sdb_hooked_type **types; /* in the order they were defined */
    size_t type_count;
    sdb_lineage lineage;
    sdb_place place;
    bool current; /* at `place`, with all that is owed on some agenda */
    /* Hooks that are running may still point at these. */
    sdb_struct_copy *retired_values;
    sdb_instance *retired_instances;
} sdb_registry;

bool sdb_registry_add_type(sdb_registry *registry, const scn_layout *layout,
                           const scn_hooks *hooks);
sdb_hooked_type *sdb_registry_type(const sdb_registry *registry, const char *name);

static inline sdb_instance *sdb_instance_of(const sdb_hooked_type *type, scn_id entity) {
    return sdb_map_find_pointer(&type->instances, entity);
}

/* Brings the registry to the snapshot, and fills the agenda with what that makes due. */
scn_status sdb_registry_reconcile(sdb_registry *registry, scn_txn *txn, sdb_agenda *agenda);

/* Fills an empty list with every instance, in tree order. */
bool sdb_registry_list(sdb_registry *registry, sdb_hook_tasks *list);
bool sdb_registry_order(sdb_registry *registry, sdb_hook_tasks *list);

/* Makes `next` the value. */
void sdb_registry_accept_next(sdb_registry *registry, sdb_instance *instance);

/* Marks an instance as leaving, for good unless a later snapshot has it. */
void sdb_registry_dismiss(sdb_registry *registry, sdb_instance *instance);

/* For an instance that has had its last hook: takes it out of the registry, or lets it start again.
 */
void sdb_registry_depart(sdb_registry *registry, sdb_instance *instance);

/* Frees what was retired. No hook may be running, and no agenda be left. */
void sdb_registry_sweep(sdb_registry *registry);
void sdb_registry_free(sdb_registry *registry);

#endif
