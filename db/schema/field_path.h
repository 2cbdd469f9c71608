/* Paths inside a field. A step is a value: a field's name, an index or a map's key. An optional
 * takes no step of its own. */
#ifndef SDB_FIELD_PATH_H
#define SDB_FIELD_PATH_H

#include "db/schema/stored.h"

/* The type that a step leads to, whatever the value: for checking a statement, and for completion.
 * A NULL step stands for any element of a list or value of a map. Inside `any` all is `any`. */
scn_status sdb_datatype_step(const sdb_codec *codec, const sdb_datatype *type,
                             const scn_value *step, const sdb_datatype **out_type);

/* The same, which also turns the step into the key that a decoded value has for it. */
scn_status sdb_datatype_step_key(const sdb_codec *codec, const sdb_datatype *type, scn_value *step,
                                 const sdb_datatype **out_type);

/* Where a part of a plain field lies in the component's row, for filters and columns. Its type is
 * NULL if the field is not plain or the path leads nowhere. */
typedef struct sdb_row_place {
    const sdb_datatype *type;
    size_t offset;
} sdb_row_place;

sdb_row_place sdb_field_place(const sdb_field *field, const scn_value *path, size_t depth);

/* Takes a step in stored bytes, decoding nothing else. The part's type is NULL if it is missing. */
scn_status sdb_part_step(const sdb_codec *codec, sdb_part whole, const scn_value *step,
                         sdb_part *out_part);

/* The same in a value; NULL if it is missing or the step does not apply. */
const scn_value *sdb_value_step(const scn_value *whole, const scn_value *step);

/* Decodes just what the path leads to, or gives null. */
scn_status sdb_path_read(const sdb_codec *codec, sdb_part whole, const scn_value *path,
                         size_t depth, scn_value *out_value);

/* Makes `*whole` a value with that part replaced, or removed if `value` is NULL. What it pointed to
 * is left alone, and the copies come from the codec. See scn_field_set_at. */
scn_status sdb_path_edit(const sdb_codec *codec, const sdb_datatype *type, scn_value *whole,
                         const scn_value *path, size_t depth, const scn_value *value);

#endif
