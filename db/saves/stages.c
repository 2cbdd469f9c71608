#include "db/saves/stages.h"

static bool report(void *context, uint64_t done, uint64_t total) {
    const uint64_t steps = 1000;
    const sdb_stages *stages = context;
    uint64_t part = done < total ? (uint64_t)((double)done / (double)total * (double)steps) : steps;
    return stages->whole->report(stages->whole->context,
                                 stages->finished * steps + (total ? part : 0),
                                 stages->count * steps);
}

scn_progress sdb_stages_progress(sdb_stages *stages) {
    return (scn_progress){stages->whole && stages->whole->report ? report : NULL, stages};
}
