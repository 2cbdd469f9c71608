/* Changesets: what some commits did, with the old and the new values. See docs/history.md. The
 * rules in base.h apply throughout. */
#ifndef SCENEDB_CHANGESET_H
#define SCENEDB_CHANGESET_H

#include "scenedb/formats.h"

SCN_BEGIN_DECLS

/** It belongs to no database and never changes, so many threads may use it at once. Whatever gives
 *  one gives a new one: end it with scn_changeset_destroy. */
typedef struct scn_changeset scn_changeset;

/** What a write transaction has changed so far. It needs no preparation, and its cost follows the
 *  size of the change; after a restore, that of the scene. */
SCN_API scn_status scn_txn_changeset(scn_txn *txn, scn_changeset **out_changeset);
SCN_API void scn_changeset_destroy(scn_changeset *changeset);

SCN_API bool scn_changeset_is_empty(const scn_changeset *changeset);

/** The changeset that takes this one back. */
SCN_API scn_status scn_changeset_inverse(const scn_changeset *changeset,
                                         scn_changeset **out_changeset, scn_error *error);

/** One changeset that does what these do in turn. */
SCN_API scn_status scn_changeset_combine(const scn_changeset *const *changesets, size_t count,
                                         scn_changeset **out_changeset, scn_error *error);

/** Borrows the bytes, which every later release reads, for as long as the changeset lasts. */
SCN_API const void *scn_changeset_bytes(const scn_changeset *changeset, size_t *out_size);

/** Checks and copies them. Fails with SCN_BAD_INPUT or SCN_NEWER_FORMAT. */
SCN_API scn_status scn_changeset_from_bytes(const void *data, size_t size,
                                            scn_changeset **out_changeset, scn_error *error);

/* ---- Listing ---- */

typedef struct scn_listing scn_listing;

/** Lists the changes as a diff with SCN_DIFF_ID_LOCATORS does: types and metadata, then entities by
 *  id. It says more than a diff. A created or destroyed entity keeps its id, has its parent as the
 *  value, and is followed by all that it holds. Each instance of a tag has a row, whose value is
 *  its key if it has one. The changeset must outlast the listing. End with scn_listing_close. */
SCN_API scn_status scn_listing_open(const scn_changeset *changeset, scn_listing **out_listing,
                                    scn_error *error);

/** Borrows the next change until the next call. SCN_DONE after the last. */
SCN_API scn_status scn_listing_next(scn_listing *listing, const scn_difference **out_difference,
                                    scn_error *error);
SCN_API void scn_listing_close(scn_listing *listing);

/* ---- Applying ---- */

/** The comments give the name, the cause, and what SCN_RESOLUTION_REPLACE does about it. */
typedef enum scn_conflict_kind {
    SCN_CONFLICT_VALUE = 1,   /* "value": it is not the expected one. The change is made anyway. */
    SCN_CONFLICT_MISSING = 2, /* "missing": the entity or component is gone. A component is added,
                                 and a merge brings back either. */
    SCN_CONFLICT_ID = 3,      /* "taken id": an id means another entity too. That one is changed. */
    SCN_CONFLICT_KEY = 4,     /* "taken key": another entity has the key. That one loses it. */
    SCN_CONFLICT_CYCLE = 5,   /* "cycle": the new parent is a descendant. Its branch moves out. */
    SCN_CONFLICT_ORPHAN = 6,  /* "orphan": a child would have no parent. It becomes a root. */
    SCN_CONFLICT_GROUP = 7,   /* "split group": a group would lose a member. The member leaves. */
    SCN_CONFLICT_TYPE = 8     /* "type": a value and its type no longer fit. The value is lost. */
} scn_conflict_kind;

/** The name in the comments above; NULL if there is no such kind. Static text. */
SCN_API const char *scn_conflict_kind_name(scn_conflict_kind kind);

/** A row that describes one conflict. Later releases may add members at the end. */
typedef struct scn_conflict {
    scn_conflict_kind kind;
    scn_difference_kind change; /* that could not be made */
    scn_id entity;              /* this and the next three are as in scn_difference */
    const char *locator;
    const char *subject;
    const char *field;
    scn_value base;      /* what the changeset expected; each of these is null for nothing */
    scn_value ours;      /* what the database has */
    scn_value theirs;    /* what the changeset wants */
    const char *message; /* all of that as a sentence */
} scn_conflict;

typedef enum scn_resolution {
    SCN_RESOLUTION_REFUSE = 0, /* fail, once all other conflicts have been found too */
    SCN_RESOLUTION_KEEP = 1,   /* leave that one change out: prefer ours */
    SCN_RESOLUTION_REPLACE = 2 /* prefer theirs */
} scn_resolution;

typedef struct scn_apply_options {
    size_t struct_size;
    scn_resolution policy; /* for every conflict, unless there is a function */
    /* Borrows each conflict, and returns an scn_resolution. It must not use the database. */
    scn_resolution (*resolve)(void *context, const scn_conflict *conflict);
    void *context;
} scn_apply_options;

/** Makes the changes, all or nothing, as ordinary writes. Entities are named by id, so `txn` must
 *  be on the database that they were recorded in, or on a copy that has made no entities of its
 *  own; scn_txn_merge is for the rest. Fails with SCN_CONFLICT, whose message has the first refused
 *  conflict, or with SCN_CANCELLED. */
SCN_API scn_status scn_changeset_apply(scn_txn *txn, const scn_changeset *changeset,
                                       const scn_apply_options *options);

SCN_END_DECLS
#endif
