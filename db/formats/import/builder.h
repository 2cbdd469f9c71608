/* How every importer makes entities: one at a time, parents first. They are written in batches.
 *
 * The functions that return nothing cannot be refused: the caller has checked its text with
 * sdb_builder_check, while it still knew the place. If memory runs out they poison the transaction.
 */
#ifndef SDB_BUILDER_H
#define SDB_BUILDER_H

#include "db/entities/entity.h"
#include "db/formats/input/input.h"
#include "db/formats/pose.h"
#include "scenedb/component.h"
#include "scenedb/entity.h"
#include "scenedb/formats.h"
#include "scenedb/sanitize.h"
#include "scenedb/tag.h"
#include "storage/support/idset.h"

#include <string.h>

/* The pending values of one component type. */
typedef struct sdb_rows {
    const scn_layout *layout;
    const scn_layout_desc *desc;
    sdb_ids ids;
    sdb_buffer structs;            /* each of desc->size bytes */
    struct sdb_rows *older;        /* of all types */
    struct sdb_rows *next_pending; /* of those that have values */
} sdb_rows;

typedef struct sdb_pending_tag {
    scn_id id;
    scn_tag_instance instance;
} sdb_pending_tag;

typedef struct sdb_builder {
    scn_txn *txn;
    sdb_input *input;
    scn_import_options options; /* checked, and with their defaults */
    uint64_t entities, roots, warnings, keys_taken, files, destroyed, unexpanded;
    sdb_arena import_arena; /* for the importer, until the end */
    sdb_rows *transforms, *post_transforms;
    sdb_staged_keys staged_keys;
    size_t staged_key_count;

    /* The batch. */
    scn_id current, highest;
    bool is_scattered; /* its ids do not rise */
    size_t pending_bytes;
    sdb_arena batch_arena;
    sdb_ids ids, parents, keyed;
    SDB_ARRAY(sdb_bytes) names; /* as stored: with the NUL, or empty */
    SDB_ARRAY(scn_key) keys;
    SDB_ARRAY(sdb_pending_tag) tags;
    sdb_rows *newest_rows, *first_pending, *last_pending;
} sdb_builder;

/* Set the first three members before. End it also when this fails. */
scn_status sdb_builder_begin(sdb_builder *builder);
void sdb_builder_end(sdb_builder *builder);

/* Writes the batch. Finishing also indexes the keys, and is the last step of an import. */
scn_status sdb_builder_flush(sdb_builder *builder);
scn_status sdb_builder_finish(sdb_builder *builder);

/* Puts the path before the message. */
SDB_PRINTF(2) void sdb_builder_warn(sdb_builder *builder, const char *format, ...);

/* Refuses text that is too long, is not UTF-8 or holds a NUL. `what` is like "a name". */
scn_status sdb_builder_check(sdb_builder *builder, const char *what, const char *text, size_t size,
                             size_t limit);

/* A copy with a NUL after it that lasts until the end; "" after a failure. */
const char *sdb_builder_keep(sdb_builder *builder, const void *data, size_t size);

/* Zeroed memory that lasts until the current entity is written, or NULL. */
void *sdb_builder_alloc(sdb_builder *builder, size_t count, size_t size);

/* A string for a field of the current entity, which lasts as long. */
scn_slice sdb_builder_copy(sdb_builder *builder, const void *data, size_t size);

static inline scn_slice sdb_slice_of(const char *text) { return (scn_slice){text, strlen(text)}; }

/* Lasts until the end. The type is stored once an entity has it. */
scn_status sdb_builder_rows(sdb_builder *builder, const scn_layout_desc *desc, sdb_rows **out_rows);

/* The same, taking over one reference to a layout. */
scn_status sdb_builder_layout_rows(sdb_builder *builder, const scn_layout *layout,
                                   sdb_rows **out_rows);

/* Starts the entity that the next calls describe. Its id is reserved and unused, and its parent is
 * alive, a forest or an earlier entity. */
scn_status sdb_builder_add(sdb_builder *builder, scn_id id, scn_id parent, const char *name);

/* Makes an entity that exists the one whose components the next calls give. */
scn_status sdb_builder_revisit(sdb_builder *builder, scn_id id);

/* It gets the prefix, for which it must have room. One that is taken is left out and counted. */
void sdb_builder_key(sdb_builder *builder, scn_key key);

/* The same for a text that has the prefix already. */
void sdb_builder_whole_key(sdb_builder *builder, const char *text, size_t size);

void sdb_builder_flags(sdb_builder *builder, bool enabled, bool is_static);

/* `key` is 0 for the keyless instance, or reserved. */
void sdb_builder_tag(sdb_builder *builder, const char *tag, scn_tag_key key);

/* Copies the struct but not what it points to, which must last until the entity is written. Returns
 * the copy, which may be changed until the next call, or NULL. */
void *sdb_builder_component(sdb_builder *builder, sdb_rows *rows, const void *value);
void sdb_builder_pose(sdb_builder *builder, const sdb_pose *pose);

/* ---- The nodes of a source file ---- */

typedef struct sdb_source {
    const scn_node_links *links;
    size_t count;
    void *context;
    const char *(*name)(void *context, size_t node);
    /* Describes the current entity. Depth first, with 0 as a root's depth. */
    scn_status (*describe)(void *context, size_t node, size_t depth);
} sdb_source;

/* Sanitizes the links, with a warning for each repair, and adds an entity for each node. */
scn_status sdb_builder_add_source(sdb_builder *builder, const sdb_source *source);

/* The same, but it only describes the nodes. */
scn_status sdb_builder_walk_source(sdb_builder *builder, const sdb_source *source);

/* Gives the current entity the key "PREFIX" + number. */
void sdb_builder_numbered_key(sdb_builder *builder, const char *prefix, int64_t number);

#endif
