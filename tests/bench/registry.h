/* The reference scene in EnTT, the peer that keeps everything in memory. It has components and tags
 * there, and no names, hierarchy or transactions. */
#ifndef BENCH_REGISTRY_H
#define BENCH_REGISTRY_H

#include "scenedb/transform.h"

SCN_BEGIN_DECLS

typedef struct registry registry;

/* The ids count from 1. The transforms must outlast it. */
registry *registry_create(const scn_transform *transforms, size_t count);
void registry_add_health(registry *peer, scn_id id, int32_t hp, int32_t max);
void registry_add_enemy(registry *peer, scn_id id);
void registry_destroy(registry *peer);

/* The sum of every position's x. */
double registry_scan(registry *peer);

/* Stores the ids of the enemies that have fewer hit points, and gives their number. */
size_t registry_filter(registry *peer, int32_t hp, scn_id *out_ids);

/* What singles.c does in scenedb, with the same answers. Only the run is timed. */
typedef enum registry_work {
    REGISTRY_GET,
    REGISTRY_SET,
    REGISTRY_CREATE,
    REGISTRY_DESTROY_HALF
} registry_work;

void registry_prepare(registry *peer, registry_work work, const scn_id *ids, size_t count,
                      const scn_transform *value);
uint64_t registry_run(registry *peer);
uint64_t registry_roll_back(registry *peer);

SCN_END_DECLS
#endif
