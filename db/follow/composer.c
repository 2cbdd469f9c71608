/* A parent is looked for in two places. The trail holds the latest results as a stack, which is the
 * path from the root while entities were made parents first. Failing that, a climb composes the
 * missing ancestors and memorises them, each once, so that no order of ids is quadratic. */
#include "db/follow/composer.h"

#include "db/schema.h"
#include "db/transform.h"

#include <stdalign.h>
#include <stdlib.h>

enum { TRAIL_LENGTH = 16, CACHE_LINE = 64, LONGEST_STRETCH = 64 };

/* A column, and the records of it that were looked up so far. */
typedef struct source {
    sdb_column column;
    bool absent;    /* no entity has a row */
    sdb_run latest; /* all zero if there is none yet */
    sdb_map index;  /* run number + 1 -> position in `runs` */
    sdb_buffer runs;
} source;

enum { LINKS, TRANSFORMS, POSTS, SOURCE_COUNT };

struct sdb_composer {
    alignas(CACHE_LINE) sdb_matrix trail[TRAIL_LENGTH];
    scn_id trail_ids[TRAIL_LENGTH];
    size_t trail_top; /* wraps around, dropping the oldest */
    sdb_matrix identity;
    source sources[SOURCE_COUNT];
    sdb_map memory_index; /* ancestor -> position in `memory` */
    sdb_buffer memory;
    sdb_ids climb;
    scn_txn *txn;
    sdb_monitor *lock;
    uint64_t edits, entity_count;
    bool failed;
};

static void lock_store(const sdb_composer *composer) {
    if (composer->lock) sdb_monitor_enter(composer->lock);
}

static void unlock_store(const sdb_composer *composer) {
    if (composer->lock) sdb_monitor_leave(composer->lock);
}

static void forget(sdb_composer *composer) {
    for (size_t at = 0; at < SOURCE_COUNT; at++) {
        sdb_map_free(&composer->sources[at].index);
        sdb_buffer_free(&composer->sources[at].runs);
    }
    sdb_map_free(&composer->memory_index);
    sdb_buffer_free(&composer->memory);
    sdb_ids_free(&composer->climb);
}

static source component_source(scn_txn *txn, uint64_t number) {
    const sdb_type *type = sdb_type_get(txn, number);
    if (!type || !sdb_bitmap_chunk_count(&txn->store, sdb_component_set(number)))
        return (source){.absent = true};
    return (source){.column = type->rows};
}

static void start(sdb_composer *composer, scn_txn *txn) {
    *composer =
        (sdb_composer){.identity = sdb_matrix_identity(),
                       .sources = {[LINKS] = {.column = sdb_links()},
                                   [TRANSFORMS] = component_source(txn, SDB_TYPE_TRANSFORM),
                                   [POSTS] = component_source(txn, SDB_TYPE_POST_TRANSFORM)},
                       .txn = txn,
                       .edits = txn->store.edits,
                       .entity_count = sdb_counter_get(txn, SDB_COUNTER_ENTITIES)};
}

sdb_composer *sdb_composer_create(scn_txn *txn) {
    sdb_composer *composer = aligned_alloc(alignof(sdb_composer), sizeof *composer);
    if (composer) start(composer, txn);
    return composer;
}

void sdb_composer_destroy(sdb_composer *composer) {
    if (!composer) return;
    forget(composer);
    free(composer);
}

void sdb_composer_share(sdb_composer *composer, sdb_monitor *lock) { composer->lock = lock; }

static void restart_if_written(sdb_composer *composer) {
    if (composer->lock || composer->edits == composer->txn->store.edits) return;
    forget(composer);
    start(composer, composer->txn);
}

static const sdb_run *known_run(const source *from, scn_id id) {
    const uint64_t *position = sdb_map_find(&from->index, id / from->column.run + 1);
    return position ? (const sdb_run *)from->runs.data + *position : NULL;
}

/* Without memory to note the record in, it is only looked up again. */
static sdb_run fetch_run(sdb_composer *composer, source *from, scn_id id) {
    sdb_run run = sdb_column_run(&composer->txn->store, from->column, id);
    size_t position = from->runs.size / sizeof run;
    sdb_buffer_append(&from->runs, &run, sizeof run);
    if (!from->runs.failed) sdb_map_put(&from->index, id / from->column.run + 1, position);
    return run;
}

void sdb_composer_prefetch(sdb_composer *composer, const sdb_chunk *chunk) {
    for (source *from = composer->sources; from < composer->sources + SOURCE_COUNT; from++) {
        if (from->absent) continue;
        for (scn_id id = sdb_chunk_next(chunk, 0); id;) {
            if (!known_run(from, id)) fetch_run(composer, from, id);
            id = sdb_chunk_next(chunk, id - id % from->column.run + from->column.run - 1);
        }
    }
}

static void turn_to(sdb_composer *composer, source *from, scn_id id) {
    const sdb_run *run = known_run(from, id);
    if (run) {
        from->latest = *run;
        return;
    }
    lock_store(composer);
    from->latest = fetch_run(composer, from, id);
    unlock_store(composer);
}

/* The packed rows of the ids from `id` on, or NULL if it has none. Cuts `*count` to the ids for
 * which that holds, and to LONGEST_STRETCH. */
static const void *rows_from(sdb_composer *composer, size_t which, scn_id id, size_t *count) {
    source *from = &composer->sources[which];
    if (from->absent) return NULL;
    if (id - from->latest.first >= from->column.run || !from->latest.base.present)
        turn_to(composer, from, id);
    return sdb_run_stretch(&from->latest, from->column, id, count);
}

static const void *row_of(sdb_composer *composer, size_t which, scn_id id) {
    return rows_from(composer, which, id, &(size_t){1});
}

/* Reports damage at `id`, or with SCN_NO_ID a lack of memory. */
static void fail(sdb_composer *composer, scn_id id) {
    composer->failed = true;
    lock_store(composer);
    if (id) {
        sdb_store_damaged(&composer->txn->store, "the ancestors of @%llu do not lead to a root",
                          (unsigned long long)id);
    } else {
        sdb_store_no_memory(&composer->txn->store);
    }
    unlock_store(composer);
}

static scn_id parent_of(sdb_composer *composer, scn_id id) {
    const sdb_link *link = row_of(composer, LINKS, id);
    if (link && link->parent) return link->parent;
    fail(composer, id);
    return SCN_SCENE;
}

static const sdb_matrix *memorised(const sdb_composer *composer, scn_id id) {
    if (sdb_is_forest(id)) return &composer->identity;
    const uint64_t *position = sdb_map_find(&composer->memory_index, id);
    return position ? (const sdb_matrix *)composer->memory.data + *position : NULL;
}

static sdb_matrix climb_from(sdb_composer *composer, scn_id id) {
    sdb_ids *climb = &composer->climb;
    climb->count = 0;
    const sdb_matrix *known;
    for (; !(known = memorised(composer, id)); id = parent_of(composer, id)) {
        sdb_ids_push(climb, id);
        if (climb->failed) fail(composer, SCN_NO_ID);
        if (climb->count > composer->entity_count) fail(composer, id);
        if (composer->failed) return composer->identity;
    }
    sdb_matrix world = *known;
    while (climb->count && !composer->failed) {
        scn_id ancestor = climb->items[--climb->count];
        size_t position = composer->memory.size / sizeof world;
        sdb_matrix *slot = sdb_buffer_extend(&composer->memory, sizeof world);
        if (slot && sdb_map_put(&composer->memory_index, ancestor, position)) {
            sdb_world_step(&world, row_of(composer, TRANSFORMS, ancestor),
                           row_of(composer, POSTS, ancestor), slot);
            world = *slot;
        } else {
            fail(composer, SCN_NO_ID);
        }
    }
    return world;
}

/* The parent's slot in the trail, whose top is at `top`. */
static size_t find_parent(sdb_composer *composer, scn_id parent, size_t top) {
    for (size_t depth = 0; depth < TRAIL_LENGTH; depth++) {
        size_t slot = (top - depth) % TRAIL_LENGTH;
        if (composer->trail_ids[slot] == parent) return slot;
    }
    size_t slot = (top + 1) % TRAIL_LENGTH;
    composer->trail[slot] = climb_from(composer, parent);
    composer->trail_ids[slot] = parent;
    return slot;
}

/* Puts the entity on the trail, above its parent, and returns the parent's matrix. */
static inline const sdb_matrix *push(sdb_composer *composer, scn_id id, scn_id parent,
                                     size_t *top) {
    size_t below = (*top - 1) % TRAIL_LENGTH;      /* right for a sibling of the last one */
    if (!parent) parent = parent_of(composer, id); /* reports the damage */
    if (composer->trail_ids[below] != parent) below = find_parent(composer, parent, *top);
    *top = (below + 1) % TRAIL_LENGTH;
    composer->trail_ids[*top] = id;
    return &composer->trail[below];
}

/* Consecutive ids whose rows lie side by side. A NULL array stands for no rows. */
typedef struct stretch {
    scn_id first;
    size_t count;
    const sdb_link *links;
    const scn_transform *transforms;
    const scn_mat4 *posts;
} stretch;

static void compose_any(sdb_composer *composer, stretch ids, scn_mat4 *out) {
    size_t *top = &composer->trail_top;
    for (size_t at = 0; at < ids.count; at++) {
        const sdb_matrix *parent =
            push(composer, ids.first + at, ids.links ? ids.links[at].parent : SCN_NO_ID, top);
        sdb_world_step(parent, ids.transforms ? &ids.transforms[at] : NULL,
                       ids.posts ? &ids.posts[at] : NULL, &composer->trail[*top]);
        out[at] = sdb_matrix_to_mat4(&composer->trail[*top]);
    }
}

/* The same arithmetic for the usual case, a Transform and no PostTransform. The local matrices come
 * first, element by element, so that a vector instruction works on several entities. */
static inline void compose_plain(sdb_composer *composer, stretch ids, scn_mat4 *restrict out) {
    enum { VARYING = 12 }; /* all elements but the last row */
    double locals[VARYING][LONGEST_STRETCH];
    for (size_t at = 0; at < ids.count; at++) {
        sdb_matrix local = sdb_matrix_from_transform(&ids.transforms[at]);
#pragma GCC unroll 12
        for (size_t i = 0; i < VARYING; i++) locals[i][at] = local.m[i + i / 3];
    }
    size_t top = composer->trail_top;
    for (size_t at = 0; at < ids.count; at++) {
        __builtin_prefetch(ids.transforms + at + LONGEST_STRETCH); /* for the next stretch */
        __builtin_prefetch(out + at + LONGEST_STRETCH / 2, 1);
        const sdb_matrix *parent = push(composer, ids.first + at, ids.links[at].parent, &top);
        sdb_matrix local;
#pragma GCC unroll 12
        for (size_t i = 0; i < VARYING; i++) local.m[i + i / 3] = locals[i][at];
        sdb_matrix_multiply_affine(parent, &local, &composer->trail[top]);
        out[at] = sdb_matrix_to_mat4(&composer->trail[top]);
    }
    composer->trail_top = top;
}

#if defined(__x86_64__)
/* Without fused multiply-add, which would round differently. */
__attribute__((target("avx2"), flatten)) static void
compose_plain_avx2(sdb_composer *composer, stretch ids, scn_mat4 *out) {
    compose_plain(composer, ids, out);
}
#endif

static void compose(sdb_composer *composer, stretch ids, scn_mat4 *out) {
    if (!ids.links || !ids.transforms || ids.posts) {
        compose_any(composer, ids, out);
#if defined(__x86_64__)
    } else if (__builtin_cpu_supports("avx2")) {
        compose_plain_avx2(composer, ids, out);
#endif
    } else {
        compose_plain(composer, ids, out);
    }
}

void sdb_composer_matrices(sdb_composer *composer, scn_id first, size_t count,
                           scn_mat4 *out_matrices) {
    restart_if_written(composer);
    for (size_t done = 0; done < count;) {
        stretch ids = {first + done, count - done};
        ids.links = rows_from(composer, LINKS, ids.first, &ids.count);
        ids.transforms = rows_from(composer, TRANSFORMS, ids.first, &ids.count);
        ids.posts = rows_from(composer, POSTS, ids.first, &ids.count);
        compose(composer, ids, out_matrices + done);
        done += ids.count;
    }
}

void sdb_composer_positions(sdb_composer *composer, const scn_id *ids, size_t count,
                            scn_vec3 *out_positions) {
    scn_mat4 worlds[LONGEST_STRETCH];
    for (size_t done = 0, span; done < count; done += span) {
        for (span = 1; span < SDB_COUNT(worlds) && done + span < count; span++) {
            if (ids[done + span] != ids[done] + span) break;
        }
        sdb_composer_matrices(composer, ids[done], span, worlds);
        for (size_t at = 0; at < span; at++)
            out_positions[done + at] =
                (scn_vec3){worlds[at].m[12], worlds[at].m[13], worlds[at].m[14]};
    }
}
