/* A shape is a component or some structs and enums as a program wants them, with no numbers and no
 * columns. It is matched to what is stored by name, present or former, so that old saves load after
 * a patch and old builds still read new saves. */
#ifndef SDB_SHAPE_H
#define SDB_SHAPE_H

#include "db/schema/codec.h"
#include "db/schema/convert.h"

/* Appends the stored form of a member's `default_value`, which is then the reader's own kind of
 * thing. It may pass SDB_DEFAULT_PENDING on. */
typedef struct sdb_default_reader {
    scn_status (*read)(void *context, const sdb_codec *codec, const void *given, sdb_buffer *out);
    void *context;
} sdb_default_reader;

/* Any of the pointers may be NULL. */
typedef struct sdb_shape_source {
    const scn_struct_desc *component;
    const scn_types *types;
    bool takes_all_types; /* also those that the component does not use */
    scn_txn *txn;         /* whose structs and enums may be named too */
    const sdb_default_reader *reader;
    const char *const *first_types; /* names of those to take first, in order; ends with NULL */
} sdb_shape_source;

typedef struct sdb_shape {
    const sdb_type *component; /* or NULL */
    size_t c_size, c_alignment;
    sdb_type_set types;
} sdb_shape;

/* Checks and copies a program's descriptions. */
scn_status sdb_shape_build(const sdb_shape_source *source, sdb_arena *arena, sdb_shape **out_shape,
                           scn_error *error);

/* The same field as a member, with its type spelled in the codec's arena. */
scn_status sdb_member_of_field(const sdb_codec *codec, const scn_field *field, scn_member *out);

/* The other way, for callers to read. */
scn_status sdb_members_describe(const sdb_codec *codec, const sdb_field *fields, size_t count,
                                bool with_defaults, const scn_member **out_members);

/* Appends the default of the codec's field, which is the `index`th of `owner`: a struct, or NULL
 * for a component. */
typedef struct sdb_default_maker {
    scn_status (*make)(void *context, const sdb_codec *codec, const sdb_datatype *owner,
                       size_t index, sdb_buffer *out);
    void *context;
} sdb_default_maker;

/* Gives the fields of a finished set's structs their defaults, each after those that it needs. Then
 * the second does the same for a component's. */
scn_status sdb_struct_defaults_make(const sdb_codec *codec, const sdb_type_set *types,
                                    sdb_default_maker maker);
scn_status sdb_component_defaults_make(const sdb_codec *codec, const char *component,
                                       sdb_field *fields, size_t count, sdb_default_maker maker);

/* The stored type that the component means, or NULL; and then for each of its fields the stored
 * one, or NULL. */
const sdb_type *sdb_shape_match(scn_txn *txn, const sdb_type *component,
                                const sdb_field **out_fields);

#endif
