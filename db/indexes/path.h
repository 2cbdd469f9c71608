/* What an index is on, and the keys that it gives an entity. */
#ifndef SDB_INDEX_PATH_H
#define SDB_INDEX_PATH_H

#include "db/schema/codec.h"
#include "storage/structures/number_range.h"

/* In place of a component type's number, for the index of the entities' names. */
enum { SDB_NAMES_TYPE = 0 };

/* A component's name, a field's name and the steps into the field: a name, a key or a position, or
 * null for each element. An empty one stands for the entities' names. */
typedef struct sdb_address {
    const scn_value *steps;
    size_t count;
} sdb_address;

enum { SDB_FIRST_INNER_STEP = 2, SDB_LONGEST_ADDRESS = SDB_FIRST_INNER_STEP + SCN_MAX_VALUE_DEPTH };

typedef struct sdb_index_path {
    sdb_address address;  /* with present names, and a position for an axis */
    const sdb_type *type; /* NULL for the names, as is `field` */
    const sdb_field *field;
    const sdb_datatype *leaf; /* a number, an enum, an entity or text */
    bool is_many;             /* it takes each element of something */
    bool may_be_null;         /* for an entity that has the component */
} sdb_index_path;

/* Refuses an address that leads to nothing that has keys. A list at its end stands for each of its
 * elements. The path is made in `arena`, and `error` may be NULL. */
scn_status sdb_index_path_resolve(const sdb_type *type, sdb_address address, sdb_arena *arena,
                                  sdb_index_path *out, scn_error *error);

/* Resolves a path in a type that replaces its own, and where a rename may have been taken back. */
scn_status sdb_index_path_follow(const sdb_index_path *old, const sdb_type *type, sdb_arena *arena,
                                 sdb_index_path *out);

bool sdb_addresses_equal(sdb_address a, sdb_address b);

/* Appends it as the language has it: Bag.items[*].id */
void sdb_index_path_spell(const sdb_index_path *path, sdb_buffer *out);

/* Appends (key, id) for each value of the entities that `bits` picks from the word that holds `id`,
 * in order of id and then key. Null and empty text have no key. */
typedef SDB_ARRAY(sdb_pair) sdb_pair_list;
void sdb_index_path_keys(scn_txn *txn, const sdb_index_path *path, scn_id id, uint64_t bits,
                         sdb_pair_list *out);

/* Of a leaf that is not text. Equal numbers have one key, and NaN has the highest. */
sdb_number_coding sdb_coding_of(const sdb_datatype *type);

/* The first four bytes, and then a hash of all. Texts that share a key may still differ. */
uint64_t sdb_index_text_key(sdb_bytes text);

/* The keys of all that starts with a text. */
sdb_number_range sdb_prefix_keys(sdb_bytes prefix);

#endif
