/* A parent is looked for in two places. The trail holds the latest results as a stack, which is the
 * path from the root while entities were made parents first. Failing that, a climb composes the
 * missing ancestors and memorises them, each once, so that no order of ids is quadratic. */
#include "db/follow/composer.h"

#include "db/schema.h"
#include "db/transform.h"

#include <stdlib.h>

enum { TRAIL_LENGTH = 16 };

/* A column, and the records of it that were looked up so far. */
typedef struct source {
    sdb_column column;
    bool absent;    /* no entity has a row */
    sdb_run latest; /* `present` is NULL if there is none yet */
    sdb_map index;  /* run number + 1 -> position in `runs` */
    sdb_buffer runs;
} source;

enum { LINKS, TRANSFORMS, POSTS, SOURCE_COUNT };

struct sdb_composer {
    sdb_matrix trail[TRAIL_LENGTH];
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
    sdb_composer *composer = malloc(sizeof *composer);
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

static inline const void *row_of(sdb_composer *composer, size_t which, scn_id id) {
    source *from = &composer->sources[which];
    if (from->absent) return NULL;
    if (id - from->latest.first >= from->column.run || !from->latest.present)
        turn_to(composer, from, id);
    return sdb_run_row(&from->latest, from->column, id);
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

static inline scn_id parent_of(sdb_composer *composer, scn_id id) {
    const sdb_link *link = row_of(composer, LINKS, id);
    if (link && link->parent) return link->parent;
    fail(composer, id);
    return SCN_SCENE;
}

static void compose(sdb_composer *composer, scn_id id, const sdb_matrix *restrict parent,
                    sdb_matrix *restrict out) {
    const scn_transform *transform = row_of(composer, TRANSFORMS, id);
    const scn_mat4 *post = row_of(composer, POSTS, id);
    sdb_matrix local = transform ? sdb_matrix_from_transform(transform) : composer->identity;
    if (post) {
        sdb_matrix wide = sdb_matrix_from_mat4(post);
        local = sdb_matrix_multiply(&local, &wide);
    }
    *out = sdb_matrix_multiply(parent, &local);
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
            compose(composer, ancestor, &world, slot);
            world = *slot;
        } else {
            fail(composer, SCN_NO_ID);
        }
    }
    return world;
}

static inline sdb_matrix *push(sdb_composer *composer, scn_id id) {
    composer->trail_top = (composer->trail_top + 1) % TRAIL_LENGTH;
    composer->trail_ids[composer->trail_top] = id;
    return &composer->trail[composer->trail_top];
}

/* Leaves the parent on top of the trail. */
static inline const sdb_matrix *parent_matrix(sdb_composer *composer, scn_id parent) {
    for (size_t depth = 0; depth < TRAIL_LENGTH; depth++) {
        size_t slot = (composer->trail_top - depth) % TRAIL_LENGTH;
        if (composer->trail_ids[slot] != parent) continue;
        composer->trail_top = slot;
        return &composer->trail[slot];
    }
    sdb_matrix *matrix = push(composer, parent);
    *matrix = climb_from(composer, parent);
    return matrix;
}

static inline const sdb_matrix *world_of(sdb_composer *composer, scn_id id) {
    const sdb_matrix *parent = parent_matrix(composer, parent_of(composer, id));
    sdb_matrix *world = push(composer, id);
    compose(composer, id, parent, world);
    return world;
}

void sdb_composer_positions(sdb_composer *composer, const scn_id *ids, size_t count,
                            scn_vec3 *out_positions) {
    restart_if_written(composer);
    for (size_t at = 0; at < count; at++) {
        const double *world = world_of(composer, ids[at])->m;
        out_positions[at] = (scn_vec3){(float)world[12], (float)world[13], (float)world[14]};
    }
}

void sdb_composer_matrices(sdb_composer *composer, scn_id first, size_t count,
                           scn_mat4 *out_matrices) {
    restart_if_written(composer);
    for (size_t at = 0; at < count; at++)
        out_matrices[at] = sdb_matrix_to_mat4(world_of(composer, first + at));
}
