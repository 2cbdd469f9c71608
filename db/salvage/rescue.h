/* Building a sound scene from the remains of a file. It reads only what a reader of the format
 * needs, and an index only where that stands in for something lost. Writing goes through the scene
 * model, which makes every index anew. */
#ifndef SDB_RESCUE_H
#define SDB_RESCUE_H

#include "db/core/catalog.h"
#include "db/salvage/report.h"
#include "storage/structures/column.h"

typedef struct sdb_rescue {
    const sdb_remains *remains;
    scn_txn *from; /* reads the remains, and goes on after damage */
    scn_txn *to;   /* a failure of either ends up here */
    sdb_head head; /* as found; zero if it is lost */
    sdb_trust head_trust;
    sdb_idset alive;
    sdb_ids orphans;
    uint64_t ids_left; /* to read from lists, which in a crafted file can share one long tree */
    sdb_salvage_report *report;
} sdb_rescue;

#define SDB_EACH_RESCUED(id, rescue)                                                               \
    for (scn_id id = sdb_idset_next(&(rescue)->alive, 0); (id) && sdb_rescue_goes_on(rescue);      \
         (id) = sdb_idset_next(&(rescue)->alive, (id)))

static inline bool sdb_rescue_goes_on(const sdb_rescue *rescue) {
    return !sdb_store_failed(&rescue->to->store);
}

static inline sdb_trust sdb_worse(sdb_trust a, sdb_trust b) { return a > b ? a : b; }

/* Reports something about one entity. */
static inline void sdb_rescue_note(sdb_rescue *rescue, sdb_trust trust, const char *what,
                                   const char *subject, scn_id id) {
    sdb_report_loss(rescue->report, trust, what, subject, id, 1);
}

/* ---- Reading the remains (reading.c) ---- */

/* Call it after each read. It gives SDB_TRUST_LOST in place of `trust` if the read met damage. */
sdb_trust sdb_rescue_settle(sdb_rescue *rescue, sdb_trust trust);

/* How far what was just read of an id can be trusted. These settle the read. */
sdb_trust sdb_rescue_blob_trust(sdb_rescue *rescue, uint64_t column, uint64_t id);
sdb_trust sdb_rescue_set_trust(sdb_rescue *rescue, uint64_t set, uint64_t id);

/* An id's row. `out_trust` speaks of whether it has one; a lost patch makes only its values stale.
 */
const void *sdb_rescue_row(sdb_rescue *rescue, sdb_column column, uint64_t id, sdb_trust *out_trust,
                           sdb_trust *out_value_trust);

/* Appends the keys and the values of a pair set. False, with nothing appended, after damage. */
bool sdb_rescue_pairs(sdb_rescue *rescue, sdb_column_number column, uint64_t owner, sdb_ids *keys,
                      sdb_ids *values);

/* Add the ids that have a value in a blob column, a row, or a place in a set. */
void sdb_rescue_blob_ids(sdb_rescue *rescue, uint64_t column, sdb_idset *ids);
void sdb_rescue_row_ids(sdb_rescue *rescue, sdb_column column, sdb_idset *ids);
void sdb_rescue_set_ids(sdb_rescue *rescue, uint64_t set, sdb_idset *ids);

/* Frees a set, and fails the rescue if it ran out of memory. */
void sdb_rescue_free_ids(sdb_rescue *rescue, sdb_idset *ids);

/* ---- Writing ---- */

/* Takes the status of a write. False if the model refused what the file held. */
bool sdb_rescue_wrote(sdb_rescue *rescue, scn_status status);

/* Makes sure that the id or tag key counts as handed out. False if it is too high to be real. */
bool sdb_rescue_reserve(sdb_rescue *rescue, sdb_counter counter, uint64_t number);

/* Reports how many fewer than the head counts were found, or that there is no head to tell. */
void sdb_rescue_count_missing(sdb_rescue *rescue, const char *what, sdb_counter counter,
                              uint64_t found);

/* The steps, in this order. */
void sdb_rescue_hierarchy(sdb_rescue *rescue);
void sdb_rescue_keys_and_flags(sdb_rescue *rescue);
void sdb_rescue_tags(sdb_rescue *rescue);
void sdb_rescue_groups(sdb_rescue *rescue);
void sdb_rescue_components(sdb_rescue *rescue);
void sdb_rescue_metadata(sdb_rescue *rescue);
void sdb_rescue_orphans(sdb_rescue *rescue);
void sdb_rescue_indexes(sdb_rescue *rescue);

#endif
