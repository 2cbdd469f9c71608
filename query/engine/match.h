/* Prepared selectors for the library's own use. The transaction is entered, the query is of kind
 * SCN_QUERY_SELECTOR, and failures are left in the transaction's error. */
#ifndef SDB_MATCH_H
#define SDB_MATCH_H

#include "query/engine/exec.h"

/* Adds the matches to `out`. `candidates` may be NULL; if not, only those ids are considered, dead
 * ones may be among them, and the cost follows their number unless the reach is SDB_REACH_ANY. */
scn_status sdb_query_match(scn_txn *txn, const scn_query *selector, scn_id current,
                           const sdb_idset *candidates, sdb_idset *out);

/* Whose changes can decide whether an entity matches. */
typedef enum sdb_reach {
    SDB_REACH_SELF,
    SDB_REACH_ANCESTORS, /* its own and its ancestors' */
    SDB_REACH_ANY
} sdb_reach;

typedef struct sdb_dependencies {
    sdb_reach reach;
    sdb_ids topics; /* the log topics (sdb_topic) that can change the matches; sorted, each once */
    sdb_ids inherited; /* those of them for which a change to an ancestor matters; likewise */
} sdb_dependencies;

/* What the selector depends on. The topics always include SCN_CHANGE_CREATED, _DESTROYED and
 * _SHELVED. Tags are listed as this snapshot knows them, subtypes included, so ask again for each
 * snapshot; a change to the schema is not listed and may change anything. The caller frees
 * both lists, also after a failure. */
scn_status sdb_query_dependencies(scn_txn *txn, const scn_query *selector, sdb_dependencies *out);

/* Whether a change to other entities cannot alter the expression's value. */
bool sdb_reads_only_itself(sdb_exec *exec, const sdb_expr *expr);

#endif
