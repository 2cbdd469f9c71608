/* A shape is a type as a program wants it: an sdb_type with no number and no columns. It is matched
 * to the stored type by name, present or former, so that old saves load after a patch and old
 * builds still read new saves. */
#ifndef SDB_SHAPE_H
#define SDB_SHAPE_H

#include "db/schema/codec.h"

/* Checks and copies the names, and gives the fields to fill in before sdb_type_finish. */
scn_status sdb_shape_begin(const sdb_codec *codec, const char *name,
                           const char *const *former_names, size_t field_count, sdb_type *out_shape,
                           sdb_field **out_fields);

/* Checks and copies all of a field but its default. */
scn_status sdb_shape_field(const sdb_codec *codec, const scn_field *given, sdb_field *out_field);

/* Takes the default from what a codec call with that status appended to `stored`, which it frees.
 */
scn_status sdb_shape_default(const sdb_codec *codec, scn_status status, sdb_buffer *stored,
                             sdb_field *field);

/* The stored type that the shape means, or NULL, and for each of the shape's fields the stored one,
 * or NULL. SCN_WRONG_TYPE if two of them do not convert. */
scn_status sdb_shape_match(scn_txn *txn, const sdb_type *shape, const sdb_type **out_type,
                           const sdb_field **out_fields);

/* The narrowest type that holds the values of both, or `stored` if no integer type does. 0 if they
 * do not convert. */
scn_type sdb_type_widen(scn_type stored, scn_type wanted);

/* Brings the stored type up to the shape, or creates it. All or nothing. */
scn_status sdb_shape_define(scn_txn *txn, const sdb_type *shape, bool take_defaults);

#endif
