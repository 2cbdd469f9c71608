/* A file with its instances expanded: an item for each of its own slots, and then a copy of the
 * items of each instance's prefab. */
#ifndef SDB_UNITY_EXPAND_H
#define SDB_UNITY_EXPAND_H

#include "db/formats/unity/unity.h"

#define SDB_UNITY_NO_ITEM UINT32_MAX

/* An instance whose root an item is. */
typedef struct sdb_unity_origin {
    const sdb_unity_object *object;
    const sdb_asset *file;
    const struct sdb_unity_origin *inner; /* if the prefab is a variant */
} sdb_unity_origin;

typedef struct sdb_unity_item {
    uint64_t id;
    /* That declares it. For the two items that stand for an instance that cannot be expanded, it is
     * that instance. NULL for an item that is only another's alias, or nothing. */
    const sdb_unity_object *object;
    const sdb_asset *file;
    const sdb_unity_origin *origin;
    sdb_datum *fields; /* may be NULL */
    int64_t base;      /* of the slots in them */
    int64_t rank;      /* orders siblings, and the components of one object */
    uint32_t alias;    /* itself, if it has an object */
    uint32_t owner, father;
    sdb_unity_kind kind;
    bool is_removed;
    bool is_in_model; /* an unknown part, for which the root of the instance stands */
    sdb_unity_identity identity;
    sdb_parts parts;
} sdb_unity_item;

/* Fills `items`, once. */
scn_status sdb_unity_expand(sdb_unity *unity);

/* Sets properties without changing what other instances share. Start with a zeroed `owned`. */
typedef struct sdb_unity_overrider {
    sdb_unity *unity;
    sdb_map owned; /* the addresses of the items that were copied for this file */
} sdb_unity_overrider;

/* SCN_LIMIT if it makes an array too large. */
scn_status sdb_unity_override(sdb_unity_overrider *overrider, sdb_unity_item *item,
                              const sdb_unity_change *change);

#endif
