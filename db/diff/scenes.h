/* The scenes to compare with. Each is a transaction of its own, for the caller to end. Errors and
 * progress go to `txn`. */
#ifndef SDB_SCENES_H
#define SDB_SCENES_H

#include "db/core/txn.h"
#include "scenedb/formats.h"

/* A dump or a source file is imported into a database in memory, so it compares exactly as it would
 * import. */
scn_status sdb_scene_read(scn_txn *txn, const scn_source *source, scn_import_options how,
                          scn_format *out_format, scn_txn **out_scene);

/* A write transaction in memory, on a copy of a snapshot, or on nothing if that is NULL. */
scn_status sdb_scene_copy(scn_txn *txn, scn_txn *snapshot, scn_txn **out_scene);

/* An earlier revision, from the stored history. */
scn_status sdb_scene_at(scn_txn *txn, uint64_t revision, scn_txn **out_scene);

/* Makes a failure of the scene's the caller's. */
scn_status sdb_scene_status(scn_txn *txn, const scn_txn *scene, scn_status status);

#endif
