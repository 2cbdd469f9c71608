/* The stored history's records. See "Stored history" in docs/format.md. */
#ifndef SDB_ARCHIVE_H
#define SDB_ARCHIVE_H

#include "db/changesets/cells.h"
#include "scenedb/history.h"

typedef struct sdb_archive {
    uint64_t max_bytes, max_commits; /* 0 for no limit */
    uint64_t since;                  /* each later revision has an entry */
    uint64_t bytes;                  /* of the entries */
} sdb_archive;

/* False if the file keeps no history. */
bool sdb_archive_get(scn_txn *txn, sdb_archive *out_archive);

/* What a commit was to an undo stack. These numbers are the format. */
typedef enum sdb_role {
    SDB_ROLE_STEP,
    SDB_ROLE_MORE_OF_STEP,
    SDB_ROLE_UNDO,
    SDB_ROLE_REDO
} sdb_role;

typedef struct sdb_purpose {
    sdb_role role;
    sdb_bytes steps; /* the first revision of each step that it concerns, as varints */
} sdb_purpose;

typedef struct sdb_archive_entry {
    scn_history_entry commit;
    sdb_purpose purpose;
    sdb_bytes changeset;
} sdb_archive_entry;

/* Borrows a revision's entry. False after reporting damage. */
bool sdb_archive_read(scn_txn *txn, uint64_t revision, sdb_archive_entry *out_entry);
scn_status sdb_archive_changeset(scn_txn *txn, const sdb_archive_entry *entry,
                                 scn_changeset **out_changeset);

/* The largest changeset that is worth recording for it. */
size_t sdb_archive_room(const sdb_archive *archive);

/* Stores the revision that the transaction has just logged. Without a changeset, or with one that
 * is too large, the history starts again after it. */
void sdb_archive_append(scn_txn *txn, sdb_archive archive, sdb_purpose purpose,
                        const scn_changeset *changeset);

/* The format version that the file would have without its history. */
uint64_t sdb_scene_format(scn_txn *txn);

/* Reports damage unless every entry is sound and they add up. */
void sdb_archive_validate(scn_txn *txn);

#endif
