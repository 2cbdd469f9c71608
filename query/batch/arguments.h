/* Deep copies of a batch's arguments. Recording copies everything that the caller owns. Running
 * copies only what may hold placeholders, and resolves them in the copy. */
#ifndef SDB_ARGUMENTS_H
#define SDB_ARGUMENTS_H

#include "db/schema/stored.h"
#include "scenedb/batch.h"
#include "storage/support/arena.h"
#include "storage/support/buffer.h"

/* Placeholders lie far above all ids, and a batch's own count up from its first. */
#define SDB_LOWEST_PLACEHOLDER SCN_NEW(0)
#define SDB_MAX_PLACEHOLDERS UINT32_MAX

typedef struct sdb_placeholders {
    scn_id first;
    sdb_ids ids; /* what they stand for, as far as the batch has run */
} sdb_placeholders;

/* Leaves an id that is no placeholder alone. SCN_MISUSE for one of another batch. */
scn_status sdb_placeholder_resolve(const sdb_placeholders *placeholders, scn_id *id,
                                   scn_error *error);

/* Failure is sticky: the first stays in `error`, whose status starts as SCN_OK, and copies then
 * give NULL. */
typedef struct sdb_copier {
    sdb_arena *arena;
    scn_error *error;
    const sdb_reference_visitor *resolver; /* NULL while recording; it fails into `error` */
    bool trims_strings;                    /* a string value loses a last character that was cut */
} sdb_copier;

/* NULL for no items. */
void *sdb_copy_array(const sdb_copier *copier, const void *items, size_t count, size_t size);

/* NULL for NULL. */
const char *sdb_copy_text(const sdb_copier *copier, const char *text);

/* These three also leave out a last character that was cut. */
const char *sdb_copy_name(const sdb_copier *copier, const char *name);
const char *const *sdb_copy_names(const sdb_copier *copier, const char *const *names, size_t count);
const scn_key *sdb_copy_keys(const sdb_copier *copier, const scn_key *keys, size_t count);

const scn_named_value *sdb_copy_named_values(const sdb_copier *copier,
                                             const scn_named_value *values, size_t count);

#endif
