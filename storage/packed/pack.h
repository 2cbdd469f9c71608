/* Writing a packed save. */
#ifndef SDB_PACK_H
#define SDB_PACK_H

#include "scenedb/stream.h"
#include "storage/memory/record_tree.h"
#include "storage/records/backend.h"

/* Writes `summary`, which has the format record and the head, and then the view's other records,
 * but of the log only the entry of `revision`. The target is checked. The memory needed does not
 * grow with the view, unless the target is a buffer. */
scn_status sdb_pack(sdb_view *view, const sdb_record_tree *summary, uint64_t revision,
                    const scn_target *target, const scn_progress *progress, scn_error *error);

#endif
