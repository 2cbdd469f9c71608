/* What is left of a damaged file: the records whose checksums hold, and for every key how far its
 * record, or its having none, can be trusted. */
#ifndef SDB_REMAINS_H
#define SDB_REMAINS_H

#include "storage/memory/record_tree.h"

/* From the best to the worst. */
typedef enum sdb_trust {
    SDB_TRUST_PROVEN,   /* it belongs to the newest commit */
    SDB_TRUST_UNPROVEN, /* nothing says which commit it belongs to */
    SDB_TRUST_OUTDATED, /* it comes from a page that a later commit replaced */
    SDB_TRUST_LOST
} sdb_trust;

/* A zeroed struct knows nothing. Running out of memory sets `failed`. */
typedef struct sdb_remains {
    sdb_record_tree records;
    sdb_record_tree ranges;  /* of keys that are accounted for, each under its last key */
    sdb_record_tree damaged; /* keys that are known to have had a record */
    sdb_trust best;          /* that any record can have */
    bool has_versions;       /* of some record, so the records are of several commits */
    bool failed;
} sdb_remains;

#define SDB_LAST_KEY ((sdb_key){UINT64_MAX, UINT64_MAX})

sdb_trust sdb_remains_trust(const sdb_remains *remains, sdb_key key);

/* Finds the first stretch of keys from `*first` on that nothing accounts for. False if none. */
bool sdb_remains_next_gap(const sdb_remains *remains, sdb_key *first, sdb_key *out_last);
void sdb_remains_free(sdb_remains *remains);

/* ---- Finding. What was said first of a key stands, so the best evidence must come first. ---- */

/* Takes a verified record, unless its key is accounted for. */
void sdb_remains_offer(sdb_remains *remains, sdb_record record, sdb_trust trust);

/* Says that all records with keys from `first` to `last` have been offered. */
void sdb_remains_cover(sdb_remains *remains, sdb_key first, sdb_key last, sdb_trust trust);
void sdb_remains_note_damaged(sdb_remains *remains, sdb_key key);

static inline sdb_key sdb_key_before(sdb_key key) {
    return (sdb_key){key.space - (key.index == 0), key.index - 1};
}

#endif
