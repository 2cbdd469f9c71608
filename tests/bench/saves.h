/* Saving transforms, as work that other workloads build on. */
#ifndef BENCH_SAVES_H
#define BENCH_SAVES_H

#include "scenedb/batch.h"
#include "workloads.h"

typedef struct saving {
    bench_scene *scene;
    scn_db *db;
    size_t count;
    bool scattered;
    uint64_t seed;
    scn_id *ids; /* ascending, which suits both sides */
    scn_transform *values;
    sqlite3_stmt *begin, *update, *commit;
    scn_batch *batch;
    scn_committer *committer;
    scn_ticket *ticket;
    scn_id *copied_ids;
    scn_transform *copied_values;
} saving;

/* Opens the scene in both databases. */
saving saving_begin(bench_scene *scene, size_t count, bool scattered);
void saving_end(saving *work);

/* Each of these takes a `saving`. The first takes neighbours from a random place, or a uniform
 * sample of the whole scene, and moves them. Reading gives the digest of what is stored for them.
 */
void move_entities(void *context);
uint64_t save_sqlite(void *context);
uint64_t read_scenedb(void *context);
uint64_t read_sqlite(void *context);

uint64_t digest_transforms(const scn_id *ids, const scn_transform *values, size_t count);

#endif
