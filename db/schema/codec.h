/* A field's value has three forms: stored bytes, an scn_value, and a member of a C struct.
 *
 * Stored, a value of fixed size is its C representation, and an array or list of those is the
 * elements side by side. A string or bytes value is its bytes. In an array or list of those, each
 * comes after its size as a varint. */
#ifndef SDB_CODEC_H
#define SDB_CODEC_H

#include "db/schema/schema.h"

typedef struct sdb_codec {
    const char *component; /* for messages */
    scn_error *error;
    sdb_arena *arena; /* for what results point to */
    bool copy;        /* results may not point into the stored bytes */
    scn_id last_id;   /* the highest that an entity field may hold */
} sdb_codec;

sdb_codec sdb_codec_for(scn_txn *txn, const char *component, sdb_arena *arena);

/* Passes a codec's status on, poisoning the transaction for damage or lack of memory. */
scn_status sdb_codec_status(scn_txn *txn, scn_status status);

scn_status sdb_value_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                 scn_value *out_value);
scn_status sdb_member_from_stored(const sdb_codec *codec, const sdb_field *field, sdb_bytes stored,
                                  void *out_member);

/* These check the value and append its stored form. */
scn_status sdb_value_to_stored(const sdb_codec *codec, const sdb_field *field,
                               const scn_value *value, sdb_buffer *out);
scn_status sdb_member_to_stored(const sdb_codec *codec, const sdb_field *field, const void *member,
                                sdb_buffer *out);
scn_status sdb_stored_convert(const sdb_codec *codec, const sdb_field *from, sdb_bytes stored,
                              const sdb_field *to, sdb_buffer *out);

/* Appends the stored form of zero, or of the identity for a rotation. */
void sdb_stored_zero(const sdb_field *field, sdb_buffer *out);

#endif
