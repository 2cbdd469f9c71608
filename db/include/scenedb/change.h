/* What the change log says about a commit. It tells what changed, never the old values. */
#ifndef SCENEDB_CHANGE_H
#define SCENEDB_CHANGE_H

#include "scenedb/base.h"

SCN_BEGIN_DECLS

/** These numbers are stored in the file. A follower should skip a kind that it does not know. */
typedef enum scn_change_kind {
    SCN_CHANGE_CREATED = 1,
    SCN_CHANGE_DESTROYED = 2,
    SCN_CHANGE_MOVED = 3,     /* got another parent */
    SCN_CHANGE_REORDERED = 4, /* got another sort key under the same parent */
    SCN_CHANGE_RENAMED = 5,
    SCN_CHANGE_SHELVED = 6, /* came to the shelf or left it, in any way; lists whole subtrees */
    SCN_CHANGE_KEY = 7,
    SCN_CHANGE_ENABLED = 8,
    SCN_CHANGE_STATIC = 9,
    SCN_CHANGE_TAG = 10,       /* gained or lost an instance, also by being created or destroyed */
    SCN_CHANGE_COMPONENT = 11, /* gained, lost or changed it, also by being created or destroyed */
    SCN_CHANGE_GROUP = 12,     /* owns a group that began, changed or ended */
    SCN_CHANGE_SCHEMA = 13,    /* a component type was defined or altered; lists no entity */
    SCN_CHANGE_META = 14       /* metadata or the user version changed; lists no entity */
} scn_change_kind;

SCN_END_DECLS
#endif
