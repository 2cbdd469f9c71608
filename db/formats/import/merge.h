/* The rules for adding another database's scene to this one, whether it comes as a dump or a save.
 * *Foreign* ids and tag keys are that database's. */
#ifndef SDB_MERGE_H
#define SDB_MERGE_H

#include "db/formats/import/builder.h"
#include "db/schema/shape.h"

/* Set the first three members, and zero the rest. */
typedef struct sdb_merge {
    sdb_builder *builder;
    const char *kind;               /* "dump" or "save", for messages */
    sdb_default_reader defaults;    /* of the members in the descriptions of types */
    uint64_t last_id, last_tag_key; /* foreign */
    bool is_exact;  /* the database had handed out no ids, so it takes the foreign ones */
    uint64_t shift; /* added to foreign ids, unless they are sparse */
    bool is_sparse;
    sdb_map blocks;    /* of sparse ids: a block's number plus one -> its first new id */
    sdb_buffer stored; /* for sdb_merge_field */
} sdb_merge;

/* Once `last_id` and `last_tag_key` are set. `size` is about how many bytes the scene takes. */
scn_status sdb_merge_begin(sdb_merge *merge, uint64_t user_version, uint64_t size);
void sdb_merge_end(sdb_merge *merge);

/* These replace a foreign id, from 1 to `last_id`, or a foreign tag key by the one it has here. */
scn_status sdb_merge_id(sdb_merge *merge, scn_id *id);
scn_status sdb_merge_tag_key(sdb_merge *merge, scn_tag_key *key);

/* Gives the current entity a valid key. SCN_LIMIT if the prefix makes it too long. */
scn_status sdb_merge_key(sdb_merge *merge, scn_key key);

/* Whether the foreign metadata value of that name is to be set. */
scn_status sdb_merge_takes_meta(sdb_merge *merge, const char *name, bool *out_takes);

/* Store structs and enums, and then each component. One that the database has keeps its defaults.
 */
scn_status sdb_merge_types(sdb_merge *merge, const scn_types *types);
scn_status sdb_merge_component(sdb_merge *merge, const scn_struct_desc *component,
                               const scn_types *types, sdb_rows **out_rows);

/* Normalises `stored`, and puts it into the struct as a field of the rows' layout. `resolver` may
 * be NULL. What the field points to is the builder's. */
scn_status sdb_merge_field(sdb_merge *merge, const sdb_rows *rows, const sdb_field *field,
                           const sdb_reference_visitor *resolver, void *out_struct);

/* Of entities that were added, the owner first. */
scn_status sdb_merge_group(sdb_merge *merge, const sdb_ids *members);

#endif
