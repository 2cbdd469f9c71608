/* The objects of a Unity scene or prefab, which refer to each other by file ids. */
#ifndef SDB_UNITY_H
#define SDB_UNITY_H

#include "db/formats/import/builder.h"

scn_status sdb_unity_import(sdb_builder *builder);

/* ---- What the files of the importer share ---- */

typedef enum sdb_unity_kind {
    SDB_UNITY_IS_GAME_OBJECT,
    SDB_UNITY_IS_INSTANCE,
    SDB_UNITY_IS_TRANSFORM,
    SDB_UNITY_IS_STRIPPED, /* stands for some part of an instance */
    SDB_UNITY_IS_OTHER
} sdb_unity_kind;

/* Part of `sdb_unity.references`. */
typedef struct sdb_unity_list {
    size_t first, count;
} sdb_unity_list;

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
    /* Of a GameObject or an instance. */
    const char *name, *tag;
    int32_t layer;
    bool is_inactive, is_static;
} sdb_unity_object;

typedef struct sdb_unity {
    sdb_builder *builder;
    SDB_ARRAY(sdb_unity_object) objects; /* in the file's order */
    sdb_map by_id;                       /* -> index */
    sdb_ids references;
    sdb_unity_list roots;
    uint64_t roots_line;
    bool ends_in_newline;
    bool is_from_editor; /* it has the fields that Unity always writes */
    bool is_unsorted;    /* the file ids do not rise, as they do in a scene */
} sdb_unity;

/* Fills a struct that has only its builder. */
scn_status sdb_unity_read_objects(sdb_unity *unity);

#endif
