/* A value has three forms: stored bytes, an scn_value, and a member of a C struct. These go between
 * the first and the other two. */
#ifndef SDB_CODEC_H
#define SDB_CODEC_H

#include "db/schema/schema.h"
#include "db/schema/stored.h"

sdb_codec sdb_codec_for(scn_txn *txn, const char *component, sdb_arena *arena);

/* Passes a codec's status on, poisoning the transaction for damage or lack of memory. */
scn_status sdb_codec_status(scn_txn *txn, scn_status status);

/* ---- As an scn_value ---- */

scn_status sdb_value_from_part(const sdb_codec *codec, sdb_part part, scn_value *out_value);

/* Checks the value and appends its normalised form. */
scn_status sdb_value_to_part(const sdb_codec *codec, const sdb_datatype *type,
                             const scn_value *value, sdb_buffer *out);

/* The same two for a whole field, which their messages name. */
scn_status sdb_value_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                 scn_value *out_value);
scn_status sdb_value_to_stored(const sdb_codec *codec, const sdb_field *field,
                               const scn_value *value, sdb_buffer *out);

/* Appends a bool, integer or float, or an entity. */
scn_status sdb_number_to_stored(const sdb_codec *codec, const sdb_datatype *type,
                                const scn_value *value, sdb_buffer *out);

/* A component's fields as a struct, to go between a value and the packed form. */
sdb_datatype sdb_fields_as_struct(const sdb_type *type);

/* ---- As a member of a C struct, which may be unaligned ---- */

scn_status sdb_member_from_stored(const sdb_codec *codec, sdb_part part, void *out_member);

/* Appends the member, and checks no more than it takes to copy it: normalise it before use. */
scn_status sdb_member_to_stored(const sdb_codec *codec, const sdb_datatype *type,
                                const void *member, sdb_buffer *out);

#endif
