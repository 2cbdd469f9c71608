/* Selectors inside expressions, which are asked about once for each entity. An absolute one is
 * matched once. `id` is where a relative one starts. */
#ifndef SDB_NESTED_H
#define SDB_NESTED_H

#include "query/engine/exec.h"

/* A relative selector's matches go into `own`, which the caller frees. */
const sdb_idset *sdb_nested_matches(sdb_exec *exec, const sdb_selector *selector, scn_id id,
                                    sdb_idset *own);

bool sdb_nested_any(sdb_exec *exec, const sdb_selector *selector, scn_id id);
uint64_t sdb_nested_count(sdb_exec *exec, const sdb_selector *selector, scn_id id);
bool sdb_nested_includes(sdb_exec *exec, const sdb_selector *selector, scn_id id, scn_id member);

/* SCN_NO_ID for no match; several fail the run. */
scn_id sdb_nested_only(sdb_exec *exec, const sdb_selector *selector, scn_id id);

/* Counts, or finds one of, the matches of a relative selector whose paths only lead down, at a cost
 * that stays linear over all starts together (subtree_count.c). A path's first `skipped` steps are
 * taken already. False if the selector is of another form. */
bool sdb_subtree_count(sdb_exec *exec, const sdb_selector *selector, size_t skipped, scn_id start,
                       bool just_one, uint64_t *out_count);

/* Keeps a result in the selector's memo, if it took much effort since `effort_before`. */
void sdb_memo_keep(sdb_exec *exec, sdb_memo *memo, uint64_t key, uint64_t value,
                   uint64_t effort_before);

#endif
