/* Component types as the file stores them. Fields of fixed size share one row in the type's column;
 * each other field has a blob column of its own. */
#ifndef SDB_SCHEMA_H
#define SDB_SCHEMA_H

#include "db/core/catalog.h"
#include "db/schema/datatype.h"
#include "scenedb/maths.h"
#include "storage/structures/column.h"

/* Types are numbered from 1 in the order they were defined, and keep their numbers. */
enum { SDB_TYPE_TRANSFORM = 1, SDB_TYPE_POST_TRANSFORM = 2, SDB_BUILT_IN_TYPES = 2 };

/* The first format that has the types past SCN_ENTITY, dropped components and maps in metadata. */
enum { SDB_NESTED_FORMAT = 2 };

typedef struct sdb_type {
    uint64_t number;
    const char *name;
    const char *const *former_names; /* ends with NULL */
    const sdb_field *fields;
    size_t field_count;
    sdb_column rows; /* of width 0 if no field is plain */
    const void *initial_row;
    bool dropped; /* it has no fields or entities, and keeps its name only for the log */
} sdb_type;

/* A type's memory lasts as long as the transaction, but a change to the schema or a rollback
 * outdates it. */
uint64_t sdb_type_count(const scn_txn *txn);

/* NULL only for a number that is not a type's, or after a failure. The log's subject 0, which
 * stands for the structs and enums, gives a dropped type with an empty name. */
const sdb_type *sdb_type_get(scn_txn *txn, uint64_t number);

/* The type whose set this is; NULL for a set of another kind. */
const sdb_type *sdb_type_of_set(scn_txn *txn, uint64_t set);

/* The field's bytes as stored, for an entity that has the component. */
sdb_bytes sdb_field_stored(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id);

/* By present or former name; NULL if there is none. */
const sdb_type *sdb_type_find(scn_txn *txn, const char *name);
const sdb_field *sdb_field_find(const sdb_type *type, const char *name);

/* The same, failing with SCN_NOT_FOUND and a message that offers the nearest name. */
scn_status sdb_type_require(scn_txn *txn, const char *name, const sdb_type **out_type);
scn_status sdb_field_require(scn_txn *txn, const sdb_type *type, const char *name,
                             const sdb_field **out_field);

/* Works out the row of a type whose fields have their names, types and defaults, and refuses names
 * that collide. */
scn_status sdb_type_finish(sdb_type *type, sdb_field *fields, sdb_arena *arena, scn_error *error);

scn_status sdb_check_field_count(const char *component, size_t count, scn_error *error);

/* Stores a finished type under its number, with its names in the index. False if that is what the
 * file held already. */
bool sdb_type_store(scn_txn *txn, const sdb_type *type);

/* The type whose present name differs from this one at most in letter case, or NULL. */
const sdb_type *sdb_type_find_folded(scn_txn *txn, const char *name);

/* The file's structs and enums, which last as a type does. NULL after a failure. */
const sdb_type_set *sdb_named_types(scn_txn *txn);

/* By present or former name; SCN_NOT_FOUND offers the nearest. */
scn_status sdb_named_type_require(scn_txn *txn, const char *name, const sdb_datatype **out_type);

/* Whether two versions of a struct or enum are stored alike. Sets `scratch->failed` if it must. */
bool sdb_named_types_equal(const sdb_datatype *a, const sdb_datatype *b, sdb_buffer *scratch);

/* Replaces the file's by a finished set, in which those that it had keep their places. */
void sdb_named_types_store(scn_txn *txn, const sdb_type_set *types);

/* Whether a definition needs SDB_NESTED_FORMAT. */
bool sdb_type_is_nested(const sdb_type *type);

extern const sdb_type sdb_built_in_types[SDB_BUILT_IN_TYPES];
extern const scn_transform sdb_identity_transform;
extern const scn_mat4 sdb_identity_post_transform;

/* Appends the suffix of the field's nth SQL column: "" if it has one column, "_x" to "_w" for a
 * vector, "_0" to "_15" for a matrix. Arrays and lists are one column. False past the last. */
bool sdb_field_column_suffix(const sdb_field *field, size_t nth, sdb_buffer *out);

#endif
