/* The objects of a Unity scene or prefab, which refer to each other by file ids. */
#ifndef SDB_UNITY_H
#define SDB_UNITY_H

#include "db/formats/input/json_tree.h"
#include "db/formats/project/project.h"

/* Parses the builder's input, and the prefabs that it instances. The other two then make its
 * entities, or its objects. */
scn_status sdb_unity_load(sdb_project *project, sdb_asset *asset);
scn_status sdb_unity_import(sdb_project *project, sdb_asset *asset);
scn_status sdb_unity_make_objects(sdb_project *project, sdb_asset *asset);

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

static inline bool sdb_unity_is_tagged(const sdb_unity_identity *identity) {
    return *identity->tag && strcmp(identity->tag, "Untagged") != 0;
}

/* The component UnityObject. */
typedef struct sdb_unity_facts {
    int32_t layer;
    scn_slice components, scripts, prefab;
} sdb_unity_facts;

scn_status sdb_unity_facts_rows(sdb_project *project, sdb_rows **out_rows);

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
    uint8_t identity_fields;                          /* of sdb_unity_identity_field */
    bool has_root_order;
} sdb_unity_target;

/* One change that an instance makes to an object of its prefab, for the full import. */
typedef struct sdb_unity_change {
    enum { SDB_UNITY_SETS, SDB_UNITY_REMOVES, SDB_UNITY_ADDS } kind;
    uint64_t target;  /* in the prefab; or, if it is added, in this file */
    const char *path; /* of the property that is set */
    sdb_datum value;  /* its text or its reference; or where the object is inserted */
} sdb_unity_change;

/* The root of a prefab, under the file ids that its instances know it by. */
typedef struct sdb_unity_root {
    uint64_t object, transform;
} sdb_unity_root;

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
    struct sdb_unity_instance *instance; /* of an instance */
    sdb_datum *fields;                   /* in a full import */
} sdb_unity_object;

typedef struct sdb_unity_instance {
    sdb_asset *source;        /* NULL if it names none */
    struct sdb_unity *prefab; /* NULL unless that is a prefab with a root, and was read */
    sdb_unity_root root;
    sdb_unity_list changes;
    bool is_copied; /* the file holds its objects, as those of Unity 4 do */
} sdb_unity_instance;

typedef struct sdb_unity {
    sdb_builder *builder;
    sdb_project *project;
    sdb_asset *asset;
    SDB_ARRAY(sdb_unity_object) objects; /* in the file's order */
    sdb_map by_id;                       /* -> index */
    sdb_ids references;                  /* the objects' lists, and `roots` */
    SDB_ARRAY(sdb_unity_target) targets;
    sdb_ids added_children; /* the transforms that instances list as added to them */
    bool has_decimal_comma;
    sdb_unity_list roots;
    uint64_t roots_line;
    bool ends_in_newline;
    bool is_from_editor;         /* it has the fields that Unity always writes */
    bool is_unsorted;            /* the file ids do not rise, as they do in a scene */
    const sdb_unity_object *top; /* the first GameObject or instance without a parent, or NULL */
    sdb_parts top_parts;
    sdb_unity_root root; /* of `top` */
    /* For the full import. */
    SDB_ARRAY(sdb_unity_change) changes;
    sdb_ids copied;   /* the instances that own a GameObject of this file */
    sdb_map slots;    /* each file id that is declared or referred to -> its place in `items` */
    uint64_t main_id; /* of the object that an asset file stands for */
    struct sdb_unity_item *items; /* see expand.h */
    size_t item_count;
    sdb_map items_by_id;
    uint32_t root_item;
    bool configures_package; /* it is an asset whose script is in one */
    bool has_models;         /* or other instances that are not expanded */
} sdb_unity;

/* The file id of a prefab's object in a file that instances it. */
static inline uint64_t sdb_unity_nested_id(uint64_t instance, uint64_t source) {
    return (instance ^ source) & INT64_MAX;
}

/* NULL if the file has no such object. */
static inline sdb_unity_object *sdb_unity_find(const sdb_unity *unity, uint64_t id) {
    const uint64_t *index = id ? sdb_map_find(&unity->by_id, id) : NULL;
    return index ? &unity->objects.items[*index] : NULL;
}

/* Fills a struct that has only its first three members. */
scn_status sdb_unity_read_objects(sdb_unity *unity);

/* Keeps what an instance's m_Modifications say of names, flags and transforms. */
scn_status sdb_unity_read_overrides(sdb_unity *unity, const sdb_json *overrides,
                                    sdb_unity_object *instance);

/* Puts what is overridden in place of what these have. */
void sdb_unity_apply_target(const sdb_unity_target *target, sdb_unity_identity *identity,
                            sdb_parts *parts);

/* Once the prefabs are loaded, gives each instance the identity and the place of its root. */
void sdb_unity_resolve_instances(sdb_unity *unity);

#endif
