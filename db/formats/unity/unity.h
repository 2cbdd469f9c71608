/* The objects of a Unity scene or prefab, which refer to each other by file ids. */
#ifndef SDB_UNITY_H
#define SDB_UNITY_H

#include "db/formats/import/builder.h"
#include "db/formats/input/json_tree.h"

scn_status sdb_unity_import(sdb_builder *builder);

/* ---- What the files of the importer share ---- */

typedef enum sdb_unity_kind {
    SDB_UNITY_IS_GAME_OBJECT,
    SDB_UNITY_IS_INSTANCE,
    SDB_UNITY_IS_TRANSFORM,
    SDB_UNITY_IS_STRIPPED, /* stands for some part of an instance */
    SDB_UNITY_IS_OTHER
} sdb_unity_kind;

/* Part of one of the arrays of sdb_unity. */
typedef struct sdb_unity_list {
    size_t first, count;
} sdb_unity_list;

/* The fields of a GameObject that its entity takes. */
typedef struct sdb_unity_identity {
    const char *name, *tag;
    int32_t layer;
    bool is_inactive, is_static;
} sdb_unity_identity;

/* An object in a prefab. */
typedef struct sdb_unity_source {
    int64_t file_id;
    uint64_t hash; /* of the file id and the prefab's GUID; 0 for none */
} sdb_unity_source;

/* What an instance overrides in one object of its prefab. */
typedef struct sdb_unity_target {
    sdb_unity_source source;
    sdb_unity_identity identity;
    sdb_parts parts;
    int64_t root_order;
    uint8_t position_axes, rotation_axes, scale_axes; /* a bit for each that is overridden */
    bool has_name, has_flags, has_root_order;
} sdb_unity_target;

/* File ids are kept as unsigned numbers, with 0 for none. */
typedef struct sdb_unity_object {
    sdb_unity_kind kind;
    uint64_t id, line;
    const char *class_name;
    const char *guid;    /* of an instance's prefab, or of a script; else "" */
    uint64_t owner;      /* a component's GameObject, or a stripped object's instance */
    sdb_unity_list list; /* a GameObject's components, or a transform's children */
    /* Of a transform or an instance. */
    uint64_t father;
    int64_t root_order;
    sdb_parts parts;
    sdb_unity_identity identity; /* of a GameObject or an instance */
    sdb_unity_list targets;      /* of an instance */
    /* What a stripped object stands for; for an instance, its root's Transform, if the file says.
     */
    sdb_unity_source source;
} sdb_unity_object;

typedef struct sdb_unity {
    sdb_builder *builder;
    SDB_ARRAY(sdb_unity_object) objects; /* in the file's order */
    sdb_map by_id;                       /* -> index */
    sdb_ids references;                  /* the objects' lists, and `roots` */
    SDB_ARRAY(sdb_unity_target) targets;
    sdb_ids added_children; /* the transforms that instances list as added to them */
    bool has_decimal_comma;
    sdb_unity_list roots;
    uint64_t roots_line;
    bool ends_in_newline;
    bool is_from_editor; /* it has the fields that Unity always writes */
    bool is_unsorted;    /* the file ids do not rise, as they do in a scene */
} sdb_unity;

/* NULL if the file has no such object. */
static inline sdb_unity_object *sdb_unity_find(const sdb_unity *unity, uint64_t id) {
    const uint64_t *index = id ? sdb_map_find(&unity->by_id, id) : NULL;
    return index ? &unity->objects.items[*index] : NULL;
}

/* Fills a struct that has only its builder. */
scn_status sdb_unity_read_objects(sdb_unity *unity);

/* Keeps what an instance's m_Modifications say of names, flags and transforms. */
scn_status sdb_unity_read_overrides(sdb_unity *unity, const sdb_json *overrides,
                                    sdb_unity_object *instance);

/* Once all objects are read, gives each instance the overrides of its prefab's root. */
void sdb_unity_resolve_instances(sdb_unity *unity);

#endif
