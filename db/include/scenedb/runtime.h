/* Hooks and events. A runtime holds one program's behaviour for component types, and runs it for
 * what any thread or process commits. The rules in base.h apply throughout.
 *
 * An update runs hooks for the net difference since the last one, in five passes:
 *
 *     end_simulation, removing     for what left the scene, in the reverse of tree order
 *     added, begin_simulation      for what entered it, in tree order
 *     changed                      for new values, in tree order
 *
 * Within an entity, tree order is the order in which the component types were defined. Hooks run on
 * the calling thread, and may call the library. */
#ifndef SCENEDB_RUNTIME_H
#define SCENEDB_RUNTIME_H

#include "scenedb/component.h"

SCN_BEGIN_DECLS

/** From this many hooks deep, a commit, an event or an scn_runtime_get that would run hooks gives
 *  SCN_LIMIT. Once a commit or event is refused, all further ones are, and the outermost call ends
 *  with SCN_LIMIT too. */
#define SCN_MAX_HOOK_DEPTH 64

/** It holds no snapshot between calls. */
typedef struct scn_runtime scn_runtime;

/** The caller's own message: the runtime passes it on, and neither reads nor copies it. */
typedef struct scn_event {
    const char *name;
    const void *data;
    size_t size;
} scn_event;

/** All of it is borrowed until the hook returns. */
typedef struct scn_hook_call {
    scn_runtime *runtime;
    scn_txn *txn; /* a snapshot of the revision that the runtime has reached; do not end it */
    scn_id entity;
    const char *component;
    const void *value;      /* a struct of the layout; the last one seen, for one that has left */
    const void *old_value;  /* for `changed`; else NULL */
    const scn_event *event; /* for `receive`; else NULL */
} scn_hook_call;

typedef void (*scn_hook)(void *context, const scn_hook_call *call);

/** Any of the functions may be NULL. */
typedef struct scn_hooks {
    size_t struct_size;
    void *context;
    scn_hook added; /* to the scene */
    scn_hook begin_simulation;
    scn_hook changed; /* in a field that the layout covers */
    scn_hook end_simulation;
    scn_hook removing;                                         /* from the scene */
    bool (*receive)(void *context, const scn_hook_call *call); /* true consumes the event */
} scn_hooks;

/** End with scn_runtime_destroy, which runs no hooks, so that a finalizer can call it. Inside a
 *  hook it takes effect when the outermost call returns. */
SCN_API scn_status scn_runtime_create(scn_db *db, scn_runtime **out_runtime, scn_error *error);
SCN_API void scn_runtime_destroy(scn_runtime *runtime);

/** Hooks the layout's component type, which the file need not have yet. Those already in the scene
 *  enter at the next update. SCN_EXISTS if the type has hooks. Not inside a hook. */
SCN_API scn_status scn_runtime_register(scn_runtime *runtime, const scn_layout *layout,
                                        const scn_hooks *hooks, scn_error *error);

/** Runs the hooks for all that was committed since the last update. Fails as scn_component_get
 *  does, and the next update then tries again. */
SCN_API scn_status scn_runtime_update(scn_runtime *runtime, scn_error *error);

/** scn_txn_commit, then an update. `*out_revision` stays 0 unless the commit succeeded; `txn` ends
 *  either way. Inside a hook, what enters is brought only as far as the pass in progress. */
SCN_API scn_status scn_runtime_commit(scn_runtime *runtime, scn_txn *txn, uint64_t *out_revision,
                                      scn_error *error);

/** Both update, then run the begin or end hooks for all that is in the scene. Nothing more happens
 *  if the simulation is that way already. Not inside a hook. */
SCN_API scn_status scn_runtime_start_simulation(scn_runtime *runtime, scn_error *error);
SCN_API scn_status scn_runtime_stop_simulation(scn_runtime *runtime, scn_error *error);
SCN_API bool scn_runtime_is_simulating(const scn_runtime *runtime);

/** Runs the hooks as if everything left the scene, and stops the simulation. A later update starts
 *  afresh. Not inside a hook. */
SCN_API scn_status scn_runtime_shutdown(scn_runtime *runtime, scn_error *error);

/** The revision that the hooks have reached. */
SCN_API uint64_t scn_runtime_revision(const scn_runtime *runtime);

/** Borrows the runtime's value of a hooked component, a struct of the registered layout, until the
 *  calling hook returns or, outside hooks, until the next update. Inside a hook, a component that
 *  is entering is first brought as far as the pass in progress, and one that is leaving is there
 *  until its own `removing` returns. SCN_NOT_FOUND if the runtime has no such component. */
SCN_API scn_status scn_runtime_get(scn_runtime *runtime, scn_id entity, const char *component,
                                   const void **out_value, scn_error *error);

/** Offers the event to the entity's components, then to each child's subtree in order, or to each
 *  ancestor in turn, until one consumes it. Outside a hook, both update first. Only components in
 *  the scene receive events. Down from SCN_SCENE reaches all. `out_consumed` may be NULL. */
SCN_API scn_status scn_runtime_send_down(scn_runtime *runtime, scn_id entity,
                                         const scn_event *event, bool *out_consumed,
                                         scn_error *error);
SCN_API scn_status scn_runtime_send_up(scn_runtime *runtime, scn_id entity, const scn_event *event,
                                       bool *out_consumed, scn_error *error);

SCN_END_DECLS
#endif
