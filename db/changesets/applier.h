/* Applying a changeset has two halves. The first only reads: it compares each cell with the scene,
 * and marks it as due if it is to be written. The second writes, in an order in which each step is
 * a valid edit, and meets the conflicts that only the result can show. A refused conflict is taken
 * as SCN_RESOLUTION_KEEP until the end, so that one run finds them all. */
#ifndef SDB_APPLIER_H
#define SDB_APPLIER_H

#include "db/changesets/reading.h"

/* What a merge knows beyond the changeset: how to bring back an entity that is gone, or with
 * `component` one of its components. */
typedef struct sdb_reviver {
    void (*revive)(void *context, scn_id id, const char *component);
    void *context;
} sdb_reviver;

/* Set the first three members, and zero the rest. */
typedef struct sdb_applier {
    scn_txn *txn;
    scn_apply_options options;
    /* Set in a merge. There both sides may have made the same entity, or reordered it. */
    const sdb_reviver *reviver;

    sdb_cells cells;
    sdb_scene_reader reader; /* for values that last until the next entity */
    sdb_arena arena;         /* for those that last */
    sdb_idset missing;       /* entities that have been reported as that, or left unmade */
    uint64_t steps;
    bool is_cancelled;

    uint64_t refused;
    scn_error first_refusal;
    struct {
        scn_id id;
        sdb_aspect aspect;
        char subject[SCN_MAX_NAME + 1];
    } cause; /* of the first refusal: what somebody must have changed */
} sdb_applier;

scn_status sdb_apply_options_read(const scn_apply_options *given, scn_apply_options *out,
                                  scn_error *error);
void sdb_applier_free(sdb_applier *applier);

/* Applies `cells`, all or nothing, and frees what the applier holds. */
scn_status sdb_apply_cells(sdb_applier *applier);

/* The same for a changeset, after it has raised the counters. */
scn_status sdb_apply(sdb_applier *applier, const scn_changeset *changeset);

/* Reports progress now and then. False once there is no point in going on. */
bool sdb_applier_step(sdb_applier *applier);

/* A copy of a packed value that lasts; after a failure, `otherwise`. */
sdb_bytes sdb_applier_keep(sdb_applier *applier, const sdb_buffer *value, sdb_bytes otherwise);

/* Where the cells of one entity end that start at `first`, and those of one of its components. */
sdb_cell *sdb_entity_end(const sdb_cells *cells, sdb_cell *first);
sdb_cell *sdb_component_end(const sdb_cells *cells, sdb_cell *first);

/* Whether the changeset has a cell for the component's type. */
bool sdb_applier_alters(const sdb_applier *applier, const char *component);

/* What a cell's names mean in the scene, or NULL. Former names count, unless the changeset itself
 * alters the component. */
const sdb_type *sdb_applier_type(sdb_applier *applier, const char *component);
const sdb_field *sdb_applier_field(sdb_applier *applier, const sdb_type *type,
                                   const sdb_cell *cell);

/* ---- conflicts.c ---- */

typedef struct sdb_clash {
    scn_conflict_kind kind;
    const sdb_cell *cell;
    sdb_bytes base, ours, theirs;
    const char *path;   /* to the part of the cell that those are; NULL for all of it */
    scn_id other;       /* the entity that is in the way or gone, if it is not the cell's */
    const char *reason; /* of SCN_CONFLICT_TYPE; with SCN_CONFLICT_ID, what `other` was */
} sdb_clash;

/* With the cell's own values. */
sdb_clash sdb_clash_of(scn_conflict_kind kind, const sdb_cell *cell, sdb_bytes ours);

/* Asks the caller. True if the changeset is to have its way. */
bool sdb_settle(sdb_applier *applier, sdb_clash clash);

/* Takes the status of the cell's write. A refusal is a conflict, which is settled. */
bool sdb_settle_write(sdb_applier *applier, const sdb_cell *cell, scn_status status);

/* Whether an entity that the cell needs is alive, after any conflict is settled. */
bool sdb_settle_missing(sdb_applier *applier, const sdb_cell *cell, scn_id needed);

/* ---- The first half: decide.c and blend.c ---- */

void sdb_decide(sdb_applier *applier);

/* For a cell whose value in the scene, `ours`, is neither of its own: a value that has the changes
 * of both, which lasts. */
sdb_bytes sdb_blend(sdb_applier *applier, const sdb_cell *cell, sdb_bytes ours);

/* ---- The second half: structure.c, types.c, fields.c and apply.c ---- */

/* Creates and moves, writes groups, and then destroys. */
void sdb_write_structure(sdb_applier *applier);
void sdb_write_types(sdb_applier *applier);

/* Gives a live entity a component, if it lacks it, with the values of those cells that are due.
 * False if a conflict that was not settled in favour of the changeset has left one out. */
bool sdb_write_component(sdb_applier *applier, sdb_cell *first, sdb_cell *end);

#endif
