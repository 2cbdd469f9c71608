/* A commit that does not sync survives its process, since the system has its pages. A power cut can
 * leave any mix of them, and old pages have good checksums. So the first such commit is preceded by
 * a durable *mark* that names the running boot, and a file that bears another boot's is refused. */
#ifndef SDB_UNSYNCED_H
#define SDB_UNSYNCED_H

#include "storage/platform/handle.h"

/* In the first page, and in a sector that LMDB never writes again. */
enum { SDB_UNSYNCED_MARK_AT = 512 };

typedef struct sdb_unsynced_mark {
    char magic[8];
    uint64_t boot;
    uint64_t is_durable; /* written after the sync, which a killed writer may not have reached */
} sdb_unsynced_mark;

/* SCN_DAMAGED if the machine stopped while the file was marked. */
scn_status sdb_unsynced_verify(sdb_reader *reader, scn_error *error);

/* Marks the file, or syncs it and takes the mark away; nothing if it is so already. The caller is
 * the writer, or the file's only user. Marking needs a boot id. */
scn_status sdb_unsynced_set(sdb_handle *file, bool is_unsynced, scn_error *error);

#endif
