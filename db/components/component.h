/* The values of components. */
#ifndef SDB_COMPONENT_H
#define SDB_COMPONENT_H

#include "db/schema/codec.h"

static inline bool sdb_has_component(scn_txn *txn, const sdb_type *type, scn_id id) {
    return sdb_bitmap_has(&txn->store, sdb_component_set(type->number), id);
}

/* Appends the numbers of the entity's component types, in order. */
void sdb_components_of(scn_txn *txn, scn_id id, sdb_ids *out_types);

/* The value of a field of an entity that has the component. Strings and bytes are borrowed; lists,
 * arrays and vectors are built in `arena`. */
scn_value sdb_field_read(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                         sdb_arena *arena);

/* The same from the field's stored bytes, such as its default or its part of a row. */
scn_value sdb_field_decode(scn_txn *txn, const sdb_field *field, sdb_bytes stored,
                           sdb_arena *arena);

/* SCN_NOT_FOUND, saying that the entity lacks the component. */
scn_status sdb_refuse_absent(scn_txn *txn, scn_id id, const char *component);

/* Gives the component, with these packed rows, to some ids of the word that holds `id`. Its other
 * fields start at their defaults. */
void sdb_rows_put_bits(scn_txn *txn, const sdb_type *type, scn_id id, uint64_t bits,
                       const void *rows);

/* The same for `count` ids from `first`, which share a word. */
static inline void sdb_rows_put(scn_txn *txn, const sdb_type *type, scn_id first, size_t count,
                                const void *rows) {
    sdb_rows_put_bits(txn, type, first, sdb_bit_span(first, count), rows);
}

/* The short way for one id that has a row, and so is alive. False, with nothing done, for any
 * other, and for a type that has an index. */
bool sdb_row_replace(scn_txn *txn, const sdb_type *type, scn_id id, const void *row);

/* Stores a field that is not plain, for an entity that has the component. */
void sdb_blob_put(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                  sdb_bytes stored);

/* The same with a value for each of some ids of the word that holds `id`. */
void sdb_blob_put_bits(scn_txn *txn, const sdb_type *type, const sdb_field *field, scn_id id,
                       uint64_t bits, const sdb_bytes *values);

/* Copies the entity's row, or the defaults if it lacks the component. */
void sdb_row_read(scn_txn *txn, const sdb_type *type, scn_id id, void *out_row);

typedef struct sdb_assignment {
    const sdb_field *field;
    scn_value value;
} sdb_assignment;

/* scn_field_set without the lookups. All or nothing. The values may be borrowed. It may spill the
 * write buffer, like any public write. */
scn_status sdb_fields_write(scn_txn *txn, const sdb_type *type, scn_id id,
                            const sdb_assignment *assignments, size_t count);

/* Removes the component from the ids in `chunk` that have it, and returns how many did. */
size_t sdb_component_remove(scn_txn *txn, const sdb_type *type, const sdb_chunk *chunk);
size_t sdb_component_remove_word(scn_txn *txn, const sdb_type *type, sdb_id_word ids);

/* Layouts are counted: scn_layout_destroy gives up one reference. */
const scn_layout *sdb_layout_retain(const scn_layout *layout);
void sdb_layout_release(const scn_layout *layout);

/* The layout's own copy of its description; `defaults` and `former_names` are never NULL. Its
 * members are among its fields, with the outlines of their types. */
const scn_layout_desc *sdb_layout_desc(const scn_layout *layout);

/* The stored type that the layout reads, or NULL if the file has none. SCN_WRONG_TYPE if their
 * fields do not convert. */
scn_status sdb_layout_type(scn_txn *txn, const scn_layout *layout, const sdb_type **out_type);

/* Brings the stored type up to the layout, as a write through it does. Call it inside a savepoint.
 */
scn_status sdb_layout_store(scn_txn *txn, const scn_layout *layout);

/* scn_component_get for live ids, with what the structs point to built in `arena` where the stored
 * bytes will not do. */
scn_status sdb_component_read(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                              size_t count, void *out_structs, bool *out_found, sdb_arena *arena);

/* The same as encoded bytes, which it appends. */
scn_status sdb_component_read_encoded(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                                      size_t count, sdb_buffer *out, bool *out_found);

/* A value for each id: a layout's structs, or its encoded bytes. */
typedef struct sdb_component_values {
    const void *data;
    size_t encoded_size;
    bool is_encoded;
    const sdb_reference_visitor *resolver; /* sees each reference before it is checked; or NULL */
    scn_id *holder;                        /* tells the resolver whose value it sees; or NULL */
} sdb_component_values;

/* scn_component_set for ids that are live, or SCN_NO_ID to skip a value. All or nothing. */
scn_status sdb_component_write(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                               size_t count, sdb_component_values values);

/* The layout's component, as a type with no number and no columns. */
const sdb_type *sdb_layout_shape(const scn_layout *layout);

/* Whether its structs point to nothing. */
bool sdb_layout_is_flat(const scn_layout *layout);

/* Fills one struct from its encoded bytes. */
scn_status sdb_layout_decode(const sdb_codec *codec, const scn_layout *layout, sdb_bytes encoded,
                             void *out_struct);

/* Encodes many, and checks only what it must to copy. A batch cannot be corrected when it fails, so
 * strings that were cut are trimmed. */
scn_status sdb_layout_encode_for_batch(const scn_layout *layout, const void *structs, size_t count,
                                       sdb_buffer *out, scn_error *error);

/* sdb_column_view of the component's rows, if the layout equals the stored row; else NULL. */
const void *sdb_component_view(scn_txn *txn, const scn_layout *layout, const scn_id *ids,
                               size_t *count, void *scratch);

#endif
