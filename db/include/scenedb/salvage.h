/* Recovering what can be trusted from a damaged save. The rules in base.h apply. */
#ifndef SCENEDB_SALVAGE_H
#define SCENEDB_SALVAGE_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** One kind of thing that did not come through for certain. Where the damage hides whether an
 *  entity had such a thing at all, the entity is counted too. */
typedef struct scn_loss {
    bool is_stale; /* it was recovered, but may be from an earlier commit; else it is left out */
    /* "entity", "parent", "name", "key", "enabled", "static", "tag", "tag key", "group",
     * "component", "component type", "index", "metadata" or "user version" */
    const char *what;
    const char *subject; /* the tag, component or metadata name if that is known; else "" */
    uint64_t count;      /* of entities, or else of such things; 0 if that is not known */
    scn_id first, last;  /* those entities lie between these ids; else SCN_NO_ID */
} scn_loss;

/** Later releases may add members at the end. */
typedef struct scn_salvage_report {
    uint64_t entities; /* recovered */
    const scn_loss *losses;
    size_t loss_count; /* 0 means that the scene is whole and the newest */
} scn_salvage_report;

/** Fills an empty database from a damaged save of either kind, which is only read. Entities keep
 *  their ids, and one whose parent is lost goes under a root named "lost+found". No value is made
 *  up: a component that lacks a field is left out. The result passes scn_db_check.
 *  `out_report` may be NULL; end it with scn_salvage_report_destroy. It reports to the
 *  transaction's progress function. Fails with SCN_EXISTS if the database is not empty,
 *  SCN_NOT_A_DATABASE if nothing is found, and as scn_source says. */
SCN_API scn_status scn_txn_salvage(scn_txn *txn, const scn_source *source,
                                   scn_salvage_report **out_report);
SCN_API void scn_salvage_report_destroy(scn_salvage_report *report);

SCN_END_DECLS
#endif
