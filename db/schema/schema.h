/* Component types as the file stores them. Fields of fixed size share one row in the type's column;
 * each string, bytes or list field has a blob column of its own. */
#ifndef SDB_SCHEMA_H
#define SDB_SCHEMA_H

#include "db/core/catalog.h"
#include "scenedb/component.h"
#include "scenedb/maths.h"
#include "storage/structures/column.h"

/* Types are numbered from 1 in the order they were defined, and never go away. */
enum { SDB_TYPE_TRANSFORM = 1, SDB_TYPE_POST_TRANSFORM = 2, SDB_BUILT_IN_TYPES = 2 };

typedef struct sdb_field {
    const char *name;
    const char *const *former_names; /* ends with NULL */
    scn_type type;
    uint32_t count;    /* as in scn_field */
    uint32_t offset;   /* in the row, for a plain field; it may be unaligned */
    uint32_t size;     /* in the row; 0 for a field that is not plain */
    uint64_t column;   /* the blob column of a field that is not plain; else 0 */
    sdb_bytes initial; /* the default, as stored */
} sdb_field;

typedef struct sdb_type {
    uint64_t number;
    const char *name;
    const char *const *former_names; /* ends with NULL */
    const sdb_field *fields;
    size_t field_count;
    sdb_column rows; /* of width 0 if no field is plain */
    const void *initial_row;
} sdb_type;

/* A type's memory lasts as long as the transaction, but a change to the schema or a rollback
 * outdates it. */
uint64_t sdb_type_count(const scn_txn *txn);

/* NULL only for a number that is not a type's, or after a failure. */
const sdb_type *sdb_type_get(scn_txn *txn, uint64_t number);

/* The type whose set this is; NULL for a set of another kind. */
const sdb_type *sdb_type_of_set(scn_txn *txn, uint64_t set);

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

bool sdb_names_contain(const char *const *names, const char *name);

extern const sdb_type sdb_built_in_types[SDB_BUILT_IN_TYPES];
extern const scn_transform sdb_identity_transform;
extern const scn_mat4 sdb_identity_post_transform;

/* The field's type as the language spells it, such as "vec3[]". */
typedef struct sdb_type_text {
    char text[24];
} sdb_type_text;

sdb_type_text sdb_field_type_text(const sdb_field *field);

static inline bool sdb_is_integer(scn_type type) { return type >= SCN_I8 && type <= SCN_U64; }
static inline bool sdb_is_unsigned(scn_type type) { return type >= SCN_U8 && type <= SCN_U64; }
static inline bool sdb_is_float(scn_type type) { return type == SCN_F32 || type == SCN_F64; }
static inline bool sdb_is_sized(scn_type type) { return type == SCN_STRING || type == SCN_BYTES; }

static inline bool sdb_is_plain(const sdb_field *field) {
    return !sdb_is_sized(field->type) && field->count != SCN_LIST;
}

/* Bytes that the field takes in a C struct. */
size_t sdb_member_size(const sdb_field *field);
size_t sdb_type_alignment(scn_type type);

/* Bytes in one value of the type in a C struct, and how many floats a vector or matrix has. */
size_t sdb_type_size(scn_type type);
size_t sdb_type_floats(scn_type type);

/* Appends the suffix of the field's nth SQL column: "" if it has one column, "_x" to "_w" for a
 * vector, "_0" to "_15" for a matrix. Arrays and lists are one column. False past the last. */
bool sdb_field_column_suffix(const sdb_field *field, size_t nth, sdb_buffer *out);

#endif
