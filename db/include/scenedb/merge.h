/* Changesets between files, and the three-way merge. See docs/history.md. The rules in base.h apply
 * throughout. These calls report to the transaction's progress function, and give SCN_UNSUPPORTED
 * in a build without SCENEDB_FORMATS. */
#ifndef SCENEDB_MERGE_H
#define SCENEDB_MERGE_H

#include "scenedb/changeset.h"

SCN_BEGIN_DECLS

/** The changeset from a diff's old side to its new one. SCN_INVALID unless it pairs by id. */
SCN_API scn_status scn_diff_changeset(scn_diff *diff, scn_changeset **out_changeset);

/** Makes the changes that lead from `base` to `theirs`, all or nothing. Each is a save or a dump,
 * and `base` is the one that both this database and `theirs` came from; NULL for an empty scene.
 * Their new entities get fresh ids, unless a new one of ours has the same key. Fails as
 * scn_diff_open_from and scn_changeset_apply do, and with SCN_INVALID for another format. */
SCN_API scn_status scn_txn_merge(scn_txn *txn, const scn_source *theirs, const scn_source *base,
                                 const scn_apply_options *options);

SCN_END_DECLS
#endif
