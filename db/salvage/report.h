/* Collecting the losses of a salvage. */
#ifndef SDB_SALVAGE_REPORT_H
#define SDB_SALVAGE_REPORT_H

#include "scenedb/salvage.h"
#include "storage/salvage/remains.h"
#include "storage/support/arena.h"
#include "storage/support/map.h"

/* A zeroed struct is empty. Running out of memory sets `losses.failed`. */
typedef struct sdb_salvage_report {
    scn_salvage_report public;
    SDB_ARRAY(scn_loss) losses;
    sdb_map places; /* hash of what a loss is about -> its place in the list */
    sdb_arena subjects;
} sdb_salvage_report;

/* Counts `count` things, or the one entity unless `id` is SCN_NO_ID. What is proven is no loss.
 * `what` is static text. */
void sdb_report_loss(sdb_salvage_report *report, sdb_trust trust, const char *what,
                     const char *subject, scn_id id, uint64_t count);

#endif
