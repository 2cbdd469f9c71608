/* A parent is looked for in two places. The trail holds the latest results as a stack, which is the
 * path from the root while entities were made parents first. Failing that, a climb composes the
 * missing ancestors and caches them, each once, so that no order of ids is quadratic. */
#include "db/space/world_solver.h"

#include "db/scene/transform.h"
#include "db/schema/schema.h"

#include <stdalign.h>

enum { TRAIL_LENGTH = 16, CACHE_LINE = 64, LONGEST_STRETCH = 64 };

/* A column, and the records of it that were looked up so far. */
typedef struct source {
    sdb_column column;
    bool absent;    /* no entity has a row */
    sdb_run latest; /* all zero if there is none yet */
    sdb_map index;  /* run number + 1 -> position in `runs` */
    SDB_ARRAY(sdb_run) runs;
} source;

enum { LINKS, TRANSFORMS, POSTS, SOURCE_COUNT };

struct sdb_world_solver {
    alignas(CACHE_LINE) sdb_matrix trail[TRAIL_LENGTH];
    scn_id trail_ids[TRAIL_LENGTH];
    size_t trail_top; /* wraps around, dropping the oldest */
    sdb_matrix identity;
    source sources[SOURCE_COUNT];
    sdb_map ancestor_index; /* ancestor -> position in `ancestors` */
    SDB_ARRAY(sdb_matrix) ancestors;
    sdb_ids climb;
    scn_txn *txn;
    sdb_monitor *lock;
    uint64_t edits, entity_count;
    bool failed;
};

static void lock_store(const sdb_world_solver *solver) {
    if (solver->lock) sdb_monitor_enter(solver->lock);
}

static void unlock_store(const sdb_world_solver *solver) {
    if (solver->lock) sdb_monitor_leave(solver->lock);
}

static void forget(sdb_world_solver *solver) {
    for (size_t at = 0; at < SOURCE_COUNT; at++) {
        sdb_map_free(&solver->sources[at].index);
        sdb_array_free(&solver->sources[at].runs);
    }
    sdb_map_free(&solver->ancestor_index);
    sdb_array_free(&solver->ancestors);
    sdb_ids_free(&solver->climb);
}

static source component_source(scn_txn *txn, uint64_t number) {
    const sdb_type *type = sdb_type_get(txn, number);
    if (!type || !sdb_bitmap_chunk_count(&txn->store, sdb_component_set(number)))
        return (source){.absent = true};
    return (source){.column = type->rows};
}

static void start(sdb_world_solver *solver, scn_txn *txn) {
    *solver =
        (sdb_world_solver){.identity = sdb_matrix_identity(),
                           .sources = {[LINKS] = {.column = sdb_links()},
                                       [TRANSFORMS] = component_source(txn, SDB_TYPE_TRANSFORM),
                                       [POSTS] = component_source(txn, SDB_TYPE_POST_TRANSFORM)},
                           .txn = txn,
                           .edits = txn->store.edits,
                           .entity_count = sdb_counter_get(txn, SDB_COUNTER_ENTITIES)};
}

sdb_world_solver *sdb_world_solver_create(scn_txn *txn) {
    sdb_world_solver *solver = sdb_aligned_alloc(alignof(sdb_world_solver), sizeof *solver);
    if (solver) start(solver, txn);
    return solver;
}

void sdb_world_solver_destroy(sdb_world_solver *solver) {
    if (!solver) return;
    forget(solver);
    sdb_aligned_free(solver);
}

void sdb_world_solver_share(sdb_world_solver *solver, sdb_monitor *lock) { solver->lock = lock; }

static void restart_if_written(sdb_world_solver *solver) {
    if (solver->lock || solver->edits == solver->txn->store.edits) return;
    forget(solver);
    start(solver, solver->txn);
}

static const sdb_run *known_run(const source *from, scn_id id) {
    const uint64_t *position = sdb_map_find(&from->index, id / from->column.run + 1);
    return position ? from->runs.items + *position : NULL;
}

/* Without memory to note the record in, it is only looked up again. */
static sdb_run fetch_run(sdb_world_solver *solver, source *from, scn_id id) {
    sdb_run run = sdb_column_run(&solver->txn->store, from->column, id);
    size_t position = from->runs.count;
    sdb_array_push(&from->runs, run);
    if (!from->runs.failed) sdb_map_put(&from->index, id / from->column.run + 1, position);
    return run;
}

void sdb_world_solver_prefetch(sdb_world_solver *solver, const sdb_chunk *chunk) {
    for (source *from = solver->sources; from < solver->sources + SOURCE_COUNT; from++) {
        if (from->absent) continue;
        for (scn_id id = sdb_chunk_next(chunk, 0); id;) {
            if (!known_run(from, id)) fetch_run(solver, from, id);
            id = sdb_chunk_next(chunk, id - id % from->column.run + from->column.run - 1);
        }
    }
}

static void turn_to(sdb_world_solver *solver, source *from, scn_id id) {
    const sdb_run *run = known_run(from, id);
    if (run) {
        from->latest = *run;
        return;
    }
    lock_store(solver);
    from->latest = fetch_run(solver, from, id);
    unlock_store(solver);
}

/* The packed rows of the ids from `id` on, or NULL if it has none. Cuts `*count` to the ids for
 * which that holds, and to LONGEST_STRETCH. */
static const void *rows_from(sdb_world_solver *solver, size_t which, scn_id id, size_t *count) {
    source *from = &solver->sources[which];
    if (from->absent) return NULL;
    if (id - from->latest.first >= from->column.run || !from->latest.base.present)
        turn_to(solver, from, id);
    return sdb_run_stretch(&from->latest, from->column, id, count);
}

static const void *row_of(sdb_world_solver *solver, size_t which, scn_id id) {
    return rows_from(solver, which, id, &(size_t){1});
}

/* Reports damage at `id`, or with SCN_NO_ID a lack of memory. */
static void fail(sdb_world_solver *solver, scn_id id) {
    solver->failed = true;
    lock_store(solver);
    if (id) {
        sdb_store_damaged(&solver->txn->store, "the ancestors of @%llu do not lead to a root",
                          (unsigned long long)id);
    } else {
        sdb_store_no_memory(&solver->txn->store);
    }
    unlock_store(solver);
}

static scn_id parent_of(sdb_world_solver *solver, scn_id id) {
    const sdb_link *link = row_of(solver, LINKS, id);
    if (link && link->parent) return link->parent;
    fail(solver, id);
    return SCN_SCENE;
}

static const sdb_matrix *cached_ancestor(const sdb_world_solver *solver, scn_id id) {
    if (sdb_is_forest(id)) return &solver->identity;
    const uint64_t *position = sdb_map_find(&solver->ancestor_index, id);
    return position ? solver->ancestors.items + *position : NULL;
}

static sdb_matrix climb_from(sdb_world_solver *solver, scn_id id) {
    sdb_ids *climb = &solver->climb;
    climb->count = 0;
    const sdb_matrix *known;
    for (; !(known = cached_ancestor(solver, id)); id = parent_of(solver, id)) {
        sdb_ids_push(climb, id);
        if (climb->failed) fail(solver, SCN_NO_ID);
        if (climb->count > solver->entity_count) fail(solver, id);
        if (solver->failed) return solver->identity;
    }
    sdb_matrix world = *known;
    while (climb->count && !solver->failed) {
        scn_id ancestor = climb->items[--climb->count];
        size_t position = solver->ancestors.count;
        sdb_matrix *slot = sdb_array_extend(&solver->ancestors, 1);
        if (slot && sdb_map_put(&solver->ancestor_index, ancestor, position)) {
            sdb_world_step(&world, row_of(solver, TRANSFORMS, ancestor),
                           row_of(solver, POSTS, ancestor), slot);
            world = *slot;
        } else {
            fail(solver, SCN_NO_ID);
        }
    }
    return world;
}

/* The parent's slot in the trail, whose top is at `top`. */
static size_t find_parent(sdb_world_solver *solver, scn_id parent, size_t top) {
    for (size_t depth = 0; depth < TRAIL_LENGTH; depth++) {
        size_t slot = (top - depth) % TRAIL_LENGTH;
        if (solver->trail_ids[slot] == parent) return slot;
    }
    size_t slot = (top + 1) % TRAIL_LENGTH;
    solver->trail[slot] = climb_from(solver, parent);
    solver->trail_ids[slot] = parent;
    return slot;
}

/* Puts the entity on the trail, above its parent, and returns the parent's matrix. */
static inline const sdb_matrix *push(sdb_world_solver *solver, scn_id id, scn_id parent,
                                     size_t *top) {
    size_t below = (*top - 1) % TRAIL_LENGTH;    /* right for a sibling of the last one */
    if (!parent) parent = parent_of(solver, id); /* reports the damage */
    if (solver->trail_ids[below] != parent) below = find_parent(solver, parent, *top);
    *top = (below + 1) % TRAIL_LENGTH;
    solver->trail_ids[*top] = id;
    return &solver->trail[below];
}

/* Consecutive ids whose rows lie side by side. A NULL array stands for no rows. */
typedef struct stretch {
    scn_id first;
    size_t count;
    const sdb_link *links;
    const scn_transform *transforms;
    const scn_mat4 *posts;
} stretch;

static void compose_any(sdb_world_solver *solver, stretch ids, scn_mat4 *out) {
    size_t *top = &solver->trail_top;
    for (size_t at = 0; at < ids.count; at++) {
        const sdb_matrix *parent =
            push(solver, ids.first + at, ids.links ? ids.links[at].parent : SCN_NO_ID, top);
        sdb_world_step(parent, ids.transforms ? &ids.transforms[at] : NULL,
                       ids.posts ? &ids.posts[at] : NULL, &solver->trail[*top]);
        out[at] = sdb_matrix_to_mat4(&solver->trail[*top]);
    }
}

/* The same arithmetic for the usual case, a Transform and no PostTransform. The local matrices come
 * first, element by element, so that a vector instruction works on several entities. */
static inline void compose_plain(sdb_world_solver *solver, stretch ids, scn_mat4 *restrict out) {
    enum { VARYING = 12 }; /* all elements but the last row */
    double locals[VARYING][LONGEST_STRETCH];
    for (size_t at = 0; at < ids.count; at++) {
        sdb_matrix local = sdb_matrix_from_transform(&ids.transforms[at]);
        SDB_UNROLL(12)
        for (size_t i = 0; i < VARYING; i++) locals[i][at] = local.m[i + i / 3];
    }
    size_t top = solver->trail_top;
    for (size_t at = 0; at < ids.count; at++) {
        sdb_prefetch(ids.transforms + at + LONGEST_STRETCH); /* for the next stretch */
        sdb_prefetch_to_write(out + at + LONGEST_STRETCH / 2);
        const sdb_matrix *parent = push(solver, ids.first + at, ids.links[at].parent, &top);
        sdb_matrix local;
        SDB_UNROLL(12)
        for (size_t i = 0; i < VARYING; i++) local.m[i + i / 3] = locals[i][at];
        sdb_matrix_multiply_affine(parent, &local, &solver->trail[top]);
        out[at] = sdb_matrix_to_mat4(&solver->trail[top]);
    }
    solver->trail_top = top;
}

#if SDB_X86_EXTENSIONS
/* Without fused multiply-add, which would round differently. */
SDB_TARGET_WITH_CALLEES("avx2")
static void compose_plain_avx2(sdb_world_solver *solver, stretch ids, scn_mat4 *out) {
    compose_plain(solver, ids, out);
}
#endif

static void compose(sdb_world_solver *solver, stretch ids, scn_mat4 *out) {
    if (!ids.links || !ids.transforms || ids.posts) {
        compose_any(solver, ids, out);
#if SDB_X86_EXTENSIONS
    } else if (sdb_processor_has("avx2")) {
        compose_plain_avx2(solver, ids, out);
#endif
    } else {
        compose_plain(solver, ids, out);
    }
}

void sdb_world_solver_matrices(sdb_world_solver *solver, scn_id first, size_t count,
                               scn_mat4 *out_matrices) {
    restart_if_written(solver);
    for (size_t done = 0; done < count;) {
        stretch ids = {first + done, count - done};
        ids.links = rows_from(solver, LINKS, ids.first, &ids.count);
        ids.transforms = rows_from(solver, TRANSFORMS, ids.first, &ids.count);
        ids.posts = rows_from(solver, POSTS, ids.first, &ids.count);
        compose(solver, ids, out_matrices + done);
        done += ids.count;
    }
}

void sdb_world_solver_positions(sdb_world_solver *solver, const scn_id *ids, size_t count,
                                scn_vec3 *out_positions) {
    scn_mat4 worlds[LONGEST_STRETCH];
    for (size_t done = 0, span; done < count; done += span) {
        for (span = 1; span < SDB_COUNT(worlds) && done + span < count; span++) {
            if (ids[done + span] != ids[done] + span) break;
        }
        sdb_world_solver_matrices(solver, ids[done], span, worlds);
        for (size_t at = 0; at < span; at++)
            out_positions[done + at] =
                (scn_vec3){worlds[at].m[12], worlds[at].m[13], worlds[at].m[14]};
    }
}
