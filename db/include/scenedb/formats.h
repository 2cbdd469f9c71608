/* Import, export and diff. The rules in base.h apply throughout. These calls report to the
 * transaction's progress function, and give SCN_UNSUPPORTED in a build without SCENEDB_FORMATS. */
#ifndef SCENEDB_FORMATS_H
#define SCENEDB_FORMATS_H

#include "scenedb/value.h"

SCN_BEGIN_DECLS

typedef enum scn_format {
    SCN_FORMAT_AUTO = 0,
    SCN_FORMAT_DUMP = 1,  /* .jsonl: everything in the database, in and out */
    SCN_FORMAT_GLTF = 2,  /* .gltf in and out, .glb in */
    SCN_FORMAT_GODOT = 3, /* .tscn and .escn in */
    SCN_FORMAT_UNITY = 4, /* .unity and .prefab in */
    SCN_FORMAT_DOT = 5,   /* .dot or .gv out, for Graphviz */
    SCN_FORMAT_SAVE = 6,  /* a database or a packed save in; scenedb/save.h writes them */
    SCN_FORMAT_FOLDER = 7 /* a Unity or Godot project, or any folder of source files, in */
} scn_format;

/** "dump", "glTF", "Godot", "Unity", "DOT", "save" or "folder"; else NULL. Static text. */
SCN_API const char *scn_format_name(scn_format format);

/* ---- Import ---- */

/** The format of a file, judged by how it starts; an import may still refuse it. Fails with
 *  SCN_NO_FILE, or SCN_BAD_INPUT if it looks like none that can be imported. */
SCN_API scn_status scn_file_format(scn_txn *txn, const char *path, scn_format *out_format);

typedef enum scn_import_flags {
    /* Expands every instance, and makes properties typed fields and references entities. What the
     * file refers to goes on the shelf. A folder is always imported so. */
    SCN_IMPORT_FULL = 1,
    /* A full import that revises what an earlier one with the same parent and key prefix made. */
    SCN_IMPORT_UPDATE = 2
} scn_import_flags;

typedef struct scn_import_options {
    size_t struct_size;
    scn_id parent;   /* of the file's roots: an entity or a forest; default SCN_SCENE */
    const char *tag; /* for every entity that the import creates */
    /* Goes before each of the file's keys, so that a level can be loaded twice. An integer key
     * becomes text: the prefix and its decimal digits. Up to SCN_MAX_NAME bytes; "" is none. */
    const char *key_prefix;
    uint64_t flags;      /* of scn_import_flags */
    const char *project; /* its folder, or one in it; default: the file's own folder */
    /* The file stands for the one at this path from that folder, as an older revision does. */
    const char *path_in_project;
} scn_import_options;

typedef struct scn_import_report {
    size_t struct_size;
    scn_format format;
    uint64_t entities;   /* created */
    uint64_t roots;      /* of those, how many are now the last children of the parent */
    uint64_t warnings;   /* each went to the database's warn function */
    uint64_t files;      /* source files that were parsed */
    uint64_t destroyed;  /* by an update */
    uint64_t unexpanded; /* instances that SCN_IMPORT_FULL would expand, and this import did not */
} scn_import_report;

/** Adds a file's scene or a folder's files, all or nothing. The content tells the format, not the
 * name. `report` may be NULL; else set its struct_size before the call. Fails with SCN_NO_FILE,
 * SCN_LIMIT, SCN_CANCELLED or SCN_BAD_INPUT, whose message has the file, the place and the cause. A
 * save may also fail as it does in scn_db_open. */
SCN_API scn_status scn_file_import(scn_txn *txn, const char *path,
                                   const scn_import_options *options, scn_import_report *report);

/** The same from any source. For one that is not a file, no other file is read unless the
 *  options name a project. */
SCN_API scn_status scn_file_import_from(scn_txn *txn, const scn_source *source,
                                        const scn_import_options *options,
                                        scn_import_report *report);

/* ---- Export ---- */

typedef struct scn_export_options {
    size_t struct_size;
    scn_format format; /* default: by the extension, in any letter case */
    /* Only these entities and their subtrees, in the order given. One that lies below another adds
     * nothing. NULL means the scene, and for a dump the shelf too. */
    const scn_id *roots;
    size_t root_count;
} scn_export_options;

/** Writes a file that replaces its target whole or not at all. `out_entities` may be NULL.
 *  Fails with SCN_INVALID for a format that cannot be written, SCN_NOT_FOUND for a root that is not
 *  alive, SCN_EXISTS if the target is a save, or SCN_CANCELLED. */
SCN_API scn_status scn_file_export(scn_txn *txn, const char *path,
                                   const scn_export_options *options, uint64_t *out_entities);

/* ---- Diff ---- */

/** How an entity in the file is paired with one in the database. */
typedef enum scn_diff_match {
    SCN_DIFF_AUTO = 0, /* by id against a save or a dump, by key against a source file */
    SCN_DIFF_BY_ID = 1,
    SCN_DIFF_BY_KEY = 2, /* entities that have no key are paired by path */
    SCN_DIFF_BY_PATH = 3 /* siblings of one name are paired in their order */
} scn_diff_match;

typedef enum scn_diff_flags {
    /* Every entity's locator, also in a "moved", is "@id", with the id of its own side. A whole
     * locator is as long as its entity is deep, so those of a deep chain take quadratic time. */
    SCN_DIFF_ID_LOCATORS = 1
} scn_diff_flags;

typedef struct scn_diff_options {
    size_t struct_size;
    scn_diff_match match;
    uint64_t flags;      /* of scn_diff_flags */
    const char *project; /* for a source file, as in scn_import_options */
} scn_diff_options;

/** The comments give the name, then what the old and new values hold if they are not null. */
typedef enum scn_difference_kind {
    SCN_DIFFERENCE_CREATED = 1,            /* "created" */
    SCN_DIFFERENCE_DESTROYED = 2,          /* "destroyed" */
    SCN_DIFFERENCE_MOVED = 3,              /* "moved": the parent's locator */
    SCN_DIFFERENCE_REORDERED = 4,          /* "reordered": the position among its siblings */
    SCN_DIFFERENCE_RENAMED = 5,            /* "renamed": the name */
    SCN_DIFFERENCE_KEY = 6,                /* "key": the key, or null */
    SCN_DIFFERENCE_ENABLED = 7,            /* "enabled": the flag */
    SCN_DIFFERENCE_STATIC = 8,             /* "static": the flag */
    SCN_DIFFERENCE_TAG_ADDED = 9,          /* "tag added": the number of instances */
    SCN_DIFFERENCE_TAG_REMOVED = 10,       /* "tag removed": the number of instances */
    SCN_DIFFERENCE_COMPONENT_ADDED = 11,   /* "component added"; its fields follow, from null */
    SCN_DIFFERENCE_COMPONENT_REMOVED = 12, /* "component removed"; its fields follow, to null */
    SCN_DIFFERENCE_FIELD = 13,             /* "field": the value */
    SCN_DIFFERENCE_GROUP = 14,             /* "group": the members of the group it owns, or null */
    SCN_DIFFERENCE_META = 15,              /* "meta": the value, or null */
    SCN_DIFFERENCE_USER_VERSION = 16,      /* "user version": the number */
    SCN_DIFFERENCE_TYPE = 17 /* "type", only in a changeset: a part of its definition, or null */
} scn_difference_kind;

/** Old is the file and new is the database. Later releases may add members at the end. */
typedef struct scn_difference {
    scn_difference_kind kind;
    scn_id entity; /* in the database; SCN_NO_ID if destroyed, and for META and USER_VERSION */
    const char *locator; /* of that entity; where it was in the file if destroyed; else "" */
    const char *subject; /* the tag, component or metadata name; else "" */
    const char *field;   /* for FIELD: its name, or a path such as items[1].count; else "" */
    scn_value old_value; /* entities in it have the database's id where they are paired */
    scn_value new_value;
} scn_difference;

/** The name in the comments above; NULL if there is no such kind. Static text. */
SCN_API const char *scn_difference_kind_name(scn_difference_kind kind);

typedef struct scn_diff scn_diff;

/** Compares a save, a dump, a source file or a folder with what `txn` sees. End with
 * scn_diff_close. If the database has a full import, a source file is imported so too. Fails as
 * scn_db_open or scn_file_import does. */
SCN_API scn_status scn_diff_open(scn_txn *txn, const char *path, const scn_diff_options *options,
                                 scn_diff **out_diff);

/** The same with any source, which is not used after the call. */
SCN_API scn_status scn_diff_open_from(scn_txn *txn, const scn_source *source,
                                      const scn_diff_options *options, scn_diff **out_diff);

/** The same with an earlier revision, which it builds in memory from the stored history. Fails as
 *  scn_history_since does. */
SCN_API scn_status scn_diff_open_revision(scn_txn *txn, uint64_t revision,
                                          const scn_diff_options *options, scn_diff **out_diff);

/** Borrows the next difference until the next call on `diff`: metadata first, then the database's
 *  entities in tree order, then the destroyed ones. SCN_DONE after the last, and SCN_MISUSE once
 *  the transaction has written or ended. */
SCN_API scn_status scn_diff_next(scn_diff *diff, const scn_difference **out_difference);
SCN_API void scn_diff_close(scn_diff *diff);

SCN_END_DECLS
#endif
