/* Stored history: the changeset of each recent commit, kept in the file. See docs/history.md. The
 * rules in base.h apply throughout. */
#ifndef SCENEDB_HISTORY_H
#define SCENEDB_HISTORY_H

#include "scenedb/changeset.h"

SCN_BEGIN_DECLS

/** The oldest commits go when either limit is passed. With neither, the history takes 64 MiB. */
typedef struct scn_history_options {
    size_t struct_size;
    uint64_t max_bytes;
    uint64_t max_commits;
} scn_history_options;

/** From this transaction on, every writer stores its commits. If they do already, this sets the
 *  limits. The file then has format version 2. */
SCN_API scn_status scn_history_start(scn_txn *txn, const scn_history_options *options);

/** Drops the history, if there is one. The file goes back to the version that its scene needs. */
SCN_API scn_status scn_history_stop(scn_txn *txn);

typedef struct scn_history_info {
    size_t struct_size; /* set it before the call */
    bool is_on;         /* if not, the rest is zero */
    uint64_t since;     /* it has each commit after this revision */
    uint64_t bytes;
    uint64_t max_bytes, max_commits; /* 0 for no limit */
} scn_history_info;

SCN_API scn_status scn_history_get_info(scn_txn *txn, scn_history_info *info);

typedef struct scn_history_entry {
    uint64_t revision;
    int64_t time_ms; /* since 1970, UTC */
    const char *origin;
    const char *label;
} scn_history_entry;

/* The rest give SCN_NOT_FOUND for a revision that the history does not reach. */

/** Borrows the description of a commit, and gives what it did. Either result may be NULL. */
SCN_API scn_status scn_history_read(scn_txn *txn, uint64_t revision, scn_history_entry *out_entry,
                                    scn_changeset **out_changeset);

/** What has changed from a revision to what `txn` sees. */
SCN_API scn_status scn_history_since(scn_txn *txn, uint64_t revision,
                                     scn_changeset **out_changeset);

/** Makes the scene what it was at a revision, by ordinary writes. The history goes on. */
SCN_API scn_status scn_history_revert(scn_txn *txn, uint64_t revision);

SCN_END_DECLS
#endif
