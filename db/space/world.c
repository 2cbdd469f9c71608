/* The world cache. Matrices lie in pages, one for each chunk of ids, packed in id order; so memory
 * follows the live entities however many ids the file has used up. */
#include "scenedb/world.h"

#include "db/space/motion.h"
#include "db/space/world_solver.h"

#include <stdalign.h>
#include <string.h>

enum { MAX_THREADS = 64, ENTITIES_WORTH_A_THREAD = 16384, MOST_CHUNKS_IN_A_SHARE = 12 };

typedef struct page {
    sdb_chunk ids;
    uint16_t ranks[SDB_CHUNK_WORDS];               /* how many ids come before each word */
    alignas(sizeof(scn_mat4)) scn_mat4 matrices[]; /* each in one cache line */
} page;

struct scn_world {
    sdb_motion motion;
    sdb_idset ids;   /* has a chunk, perhaps an empty one, for each page */
    sdb_map pages;   /* chunk number + 1 -> page */
    sdb_idset moved; /* by the last update */
    uint32_t threads;
};

/* ---- Pages ---- */

static page *page_of(const scn_world *world, uint64_t number) {
    return sdb_map_find_pointer(&world->pages, number + 1);
}

static size_t rank_in(const page *in, scn_id id) {
    size_t word = id % SDB_CHUNK_IDS / 64;
    return in->ranks[word] + sdb_count_bits(in->ids.words[word] & (sdb_bit(id) - 1));
}

/* Steps to the chunk's next run of consecutive ids after `span`. */
static bool next_span(const sdb_chunk *chunk, scn_world_span *span) {
    scn_id first = sdb_chunk_next(chunk, span->count ? span->first + span->count - 1 : 0);
    if (!first) return false;
    size_t start = first % SDB_CHUNK_IDS, word = start / 64;
    uint64_t gaps = ~chunk->words[word] & ~(sdb_bit(start) - 1);
    while (!gaps && ++word < SDB_CHUNK_WORDS) gaps = ~chunk->words[word];
    span->first = first;
    span->count = word * 64 + (gaps ? sdb_lowest_bit(gaps) : 0) - start;
    return true;
}

/* A page for `ids`, with the matrices that `old` has for any of them. */
static page *repack(const page *old, const sdb_chunk *ids) {
    page *made =
        sdb_aligned_alloc(alignof(page), sizeof *made + sdb_chunk_count(ids) * sizeof(scn_mat4));
    if (!made) return NULL;
    made->ids = *ids;
    sdb_chunk kept = *ids;
    unsigned rank = 0;
    for (size_t word = 0; word < SDB_CHUNK_WORDS; word++) {
        made->ranks[word] = (uint16_t)rank;
        rank += sdb_count_bits(ids->words[word]);
        kept.words[word] &= old ? old->ids.words[word] : 0;
    }
    for (scn_world_span span = {0}; old && next_span(&kept, &span);)
        memcpy(&made->matrices[rank_in(made, span.first)], &old->matrices[rank_in(old, span.first)],
               span.count * sizeof(scn_mat4));
    return made;
}

/* Makes a page hold what world->ids has in that chunk. False when out of memory. */
static bool fit_page(scn_world *world, const sdb_chunk *ids) {
    page *old = page_of(world, ids->number);
    if (old && memcmp(&old->ids, ids, sizeof *ids) == 0) return true;
    if (!sdb_chunk_count(ids)) {
        sdb_map_remove(&world->pages, ids->number + 1);
        sdb_aligned_free(old);
        return true;
    }
    page *made = repack(old, ids);
    bool fitted = made && sdb_map_put_pointer(&world->pages, ids->number + 1, made);
    sdb_aligned_free(fitted ? old : made);
    return fitted;
}

/* Gives the moved entities a place and takes it from those that are gone. */
static bool fit_pages(scn_world *world, const sdb_idset *gone) {
    const sdb_idset *touched[] = {gone, &world->moved};
    sdb_idset_subtract(&world->ids, gone);
    sdb_idset_unite(&world->ids, &world->moved);
    if (world->ids.failed || gone->failed) return false;
    for (size_t set = 0; set < SDB_COUNT(touched); set++) {
        for (size_t at = 0; at < touched[set]->chunk_count; at++) {
            const sdb_chunk *ids = sdb_idset_seek(&world->ids, touched[set]->chunks[at]->number);
            if (ids && !fit_page(world, ids)) return false;
        }
    }
    return true;
}

static void empty(scn_world *world) {
    for (size_t at = 0; at < world->ids.chunk_count; at++)
        sdb_aligned_free(page_of(world, world->ids.chunks[at]->number));
    sdb_map_free(&world->pages);
    sdb_idset_free(&world->ids);
    sdb_idset_free(&world->moved);
    world->motion.known = false;
}

/* ---- The pass: each worker takes one share of the moved entities after another ---- */

typedef struct pass {
    scn_world *world;
    scn_txn *txn;
    sdb_monitor *lock; /* guards the transaction and what follows */
    size_t chunks_taken;
    scn_status status;
} pass;

typedef struct worker {
    pass *pass;
    sdb_world_solver *solver;
    sdb_thread *thread;
    bool is_caller;
} worker;

/* Returns the position of the first chunk taken. Shares are large while much is left, so that
 * workers seldom meet at the lock, and small at the end, so that they finish together. */
static size_t take_share(const worker *self, size_t *out_end) {
    pass *job = self->pass;
    const sdb_idset *moved = &job->world->moved;
    sdb_monitor_enter(job->lock);
    size_t first = job->chunks_taken, left = moved->chunk_count - first;
    if (self->is_caller && job->status == SCN_OK)
        job->status = sdb_txn_progress(job->txn, first, moved->chunk_count);
    size_t share = job->status == SCN_OK && left ? 1 + left / (4 * job->world->threads) : 0;
    if (share > MOST_CHUNKS_IN_A_SHARE) share = MOST_CHUNKS_IN_A_SHARE;
    *out_end = job->chunks_taken = first + share;
    for (size_t at = first; at < *out_end; at++)
        sdb_world_solver_prefetch(self->solver, moved->chunks[at]);
    sdb_monitor_leave(job->lock);
    return first;
}

static void compose_chunk(const worker *self, const sdb_chunk *chunk) {
    page *into = page_of(self->pass->world, chunk->number);
    for (scn_world_span span = {0}; next_span(chunk, &span);)
        sdb_world_solver_matrices(self->solver, span.first, span.count,
                                  &into->matrices[rank_in(into, span.first)]);
}

static void work(void *context) {
    const worker *self = context;
    for (size_t at, end; (at = take_share(self, &end)) < end;) {
        for (; at < end; at++) compose_chunk(self, self->pass->world->moved.chunks[at]);
    }
}

static scn_status recompute(scn_world *world, scn_txn *txn) {
    uint64_t wanted = 1 + sdb_idset_count(&world->moved) / ENTITIES_WORTH_A_THREAD;
    if (wanted > world->threads) wanted = world->threads;
    pass job = {.world = world, .txn = txn, .lock = sdb_monitor_create()};
    if (!job.lock) return sdb_no_memory(&txn->error);

    /* A worker that cannot be had leaves its share to the others. */
    worker workers[MAX_THREADS];
    size_t count = 0;
    for (sdb_world_solver *solver; count < wanted && (solver = sdb_world_solver_create(txn));
         count++) {
        sdb_world_solver_share(solver, job.lock);
        workers[count] = (worker){.pass = &job, .solver = solver, .is_caller = count == 0};
    }
    for (size_t at = 1; at < count; at++) {
        if (sdb_thread_start(work, &workers[at], &workers[at].thread, NULL) != SCN_OK)
            workers[at].thread = NULL;
    }
    if (count) {
        work(&workers[0]);
    } else {
        job.status = sdb_no_memory(&txn->error);
    }
    for (size_t at = 0; at < count; at++) {
        if (workers[at].thread) sdb_thread_join(workers[at].thread);
        sdb_world_solver_destroy(workers[at].solver);
    }
    sdb_monitor_destroy(job.lock);
    return job.status;
}

/* ---- Public calls ---- */

scn_status scn_world_create(const scn_world_options *options, scn_world **out_world,
                            scn_error *error) {
    if (!out_world) return sdb_fail(error, SCN_MISUSE, "%s: out_world is NULL", __func__);
    *out_world = NULL;
    scn_world_options chosen;
    SDB_TRY(sdb_options_read(options, &chosen, sizeof chosen, error));
    scn_world *world = sdb_calloc(1, sizeof *world);
    if (!world) return sdb_no_memory(error);
    world->threads = chosen.threads ? chosen.threads : sdb_processor_count();
    if (world->threads > MAX_THREADS) world->threads = MAX_THREADS;
    *out_world = world;
    return SCN_OK;
}

void scn_world_destroy(scn_world *world) {
    if (!world) return;
    empty(world);
    sdb_motion_free(&world->motion);
    sdb_free(world);
}

scn_status scn_world_update(scn_world *world, scn_txn *txn) {
    SDB_TRY(sdb_txn_enter(txn));
    SDB_REQUIRE(txn, world);
    sdb_idset gone = {0};
    sdb_idset_free(&world->moved);
    if (sdb_motion_advance(&world->motion, txn, &world->moved, &gone))
        sdb_idset_unite(&gone, &world->ids);
    scn_status status = sdb_txn_leave(txn, SCN_OK);
    if (status == SCN_OK && !fit_pages(world, &gone)) status = sdb_no_memory(&txn->error);
    sdb_idset_free(&gone);
    if (status == SCN_OK && world->moved.chunk_count)
        status = sdb_txn_leave(txn, recompute(world, txn));
    if (status != SCN_OK) empty(world);
    return status;
}

void scn_world_invalidate(scn_world *world) {
    if (world) world->motion.known = false;
}

scn_status scn_world_get(const scn_world *world, const scn_id *entities, size_t count,
                         scn_mat4 *out_matrices, scn_error *error) {
    if (!world || (count && (!entities || !out_matrices)))
        return sdb_fail(error, SCN_MISUSE, "%s: an argument is NULL", __func__);
    for (size_t at = 0; at < count; at++) {
        scn_id id = entities[at];
        const page *in = page_of(world, id / SDB_CHUNK_IDS);
        if (!in || !(in->ids.words[id % SDB_CHUNK_IDS / 64] & sdb_bit(id)))
            return sdb_fail(error, SCN_NOT_FOUND, "the world cache has no entity @%llu",
                            (unsigned long long)id);
        out_matrices[at] = in->matrices[rank_in(in, id)];
    }
    return SCN_OK;
}

scn_status scn_world_next(const scn_world *world, scn_world_span *span, scn_error *error) {
    if (!world || !span) return sdb_fail(error, SCN_MISUSE, "%s: world or span is NULL", __func__);
    scn_id first = sdb_idset_next(&world->ids, span->count ? span->first + span->count - 1 : 0);
    if (!first) return SCN_DONE;
    const page *in = page_of(world, first / SDB_CHUNK_IDS);
    next_span(&in->ids, span);
    span->matrices = &in->matrices[rank_in(in, first)];
    return SCN_OK;
}

scn_status scn_world_moved(const scn_world *world, scn_id *out_ids, size_t capacity,
                           size_t *out_count, scn_error *error) {
    if (!world || !out_count || (capacity && !out_ids))
        return sdb_fail(error, SCN_MISUSE, "%s: an argument is NULL", __func__);
    *out_count = sdb_idset_list(&world->moved, out_ids, capacity);
    return SCN_OK;
}
