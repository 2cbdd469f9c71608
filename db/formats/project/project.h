/* The files of a game's project: finding them by id or by path, and parsing each once.
 *
 * Paths are relative to the project's folder, with '/' between their steps. Nothing outside that
 * folder is read. Running out of memory poisons the transaction. */
#ifndef SDB_PROJECT_H
#define SDB_PROJECT_H

#include "db/formats/project/datum.h"

enum { SDB_MAX_ASSET_PATH = 2048 };

typedef struct sdb_file_type {
    const char *extensions; /* each after a dot, and the last before one */
    const char *kind;
    scn_format format; /* SCN_FORMAT_AUTO for a file that is never parsed */
    bool has_nodes;
} sdb_file_type;

/* How much of a file has become objects. */
typedef enum sdb_coverage { SDB_COVERS_NOTHING, SDB_COVERS_RESOURCES, SDB_COVERS_ALL } sdb_coverage;

/* What a file becomes when its instances are expanded. */
typedef struct sdb_bulk {
    uint64_t objects, bytes;
} sdb_bulk;

/* A file or a folder. It need not exist. */
typedef struct sdb_asset {
    const char *path; /* a folder's ends in '/' */
    const char *id;   /* a GUID or a uid, or ""; NULL until it has been read */
    const sdb_file_type *type;
    const char *sidecar; /* the extension of the file beside it that holds its id, or NULL */
    size_t scope;   /* how much of the path leads to its own project, if the folder has several */
    uint64_t stamp; /* of it and its sidecar; 0 until it is asked for */
    bool is_missing;
    bool is_foreign; /* it is outside the project's folder, or in a package or the engine */

    /* Parsing. */
    enum { SDB_UNLOADED, SDB_LOADING, SDB_LOADED } state;
    void *parsed; /* the engine's; NULL unless it loaded */
    void (*free_parsed)(void *parsed);
    scn_status failure;
    const char *error;
    bool is_reported;
    sdb_bulk own, added;
    size_t height;     /* of the instances in it */
    sdb_texts lookups; /* each file that it asked for: see sdb_project_repeat */

    /* The full import. */
    bool is_shown; /* it gets an entity */
    struct sdb_asset *folder;
    sdb_coverage coverage;
    SDB_ARRAY(struct sdb_object) objects; /* see objects.h */
    const uint32_t *slots;
    const struct sdb_earlier *earlier; /* see update.h */
    uint64_t signature;
    uint8_t signed_in; /* the round that worked that out */
    bool is_unchanged;
} sdb_asset;

typedef SDB_ARRAY(sdb_asset *) sdb_assets;

/* The target of a reference. */
typedef struct sdb_asset_part {
    sdb_asset *asset;
    const char *key; /* of an object in it; NULL, or one that it lacks, means the file */
    scn_id entity;   /* once it is known */
} sdb_asset_part;

typedef struct sdb_project {
    sdb_builder *builder;
    sdb_data_pool pool;
    bool is_full, is_update;
    const char *root;   /* absolute, with its last '/'; "" if there is no folder to read */
    const char *wanted; /* the folder that is imported, or NULL */
    sdb_asset *main;    /* the file that is imported, or NULL */
    sdb_input *main_input;
    bool is_marked, is_unity; /* the root is known to be a project's; it has Unity's Assets */
    bool is_listed;
    size_t depth; /* of the files that are being loaded */
    sdb_assets assets, shown;
    sdb_map by_path, by_folded_path, by_id, by_lookup, by_key;
    sdb_map earlier_by_path, earlier_by_id, imported_types; /* see update.h */
    struct sdb_rows *source_rows, *asset_rows, *state_rows;
    sdb_map packages;         /* the key of a scope -> its sdb_packages */
    sdb_map roles;            /* a field's name plus one -> what Unity means by it */
    sdb_map classes, members; /* see forms.h */
    SDB_ARRAY(struct sdb_class *) class_list;
    size_t stored_parts;  /* of the types that classes started from */
    sdb_ids ancestors;    /* by depth: the objects above the next node */
    sdb_arena components; /* of objects; apart from their values, since each pass reads them */
    sdb_buffer text, full_path;
} sdb_project;

/* Finds the project of the builder's input. Close it also when this fails. */
scn_status sdb_project_open(sdb_project *project, sdb_builder *builder, scn_format format);
void sdb_project_close(sdb_project *project);

static inline scn_txn *sdb_project_txn(const sdb_project *project) { return project->builder->txn; }

/* As sdb_builder_rows, but all files share those of one name. */
scn_status sdb_project_rows(sdb_project *project, const scn_layout_desc *desc, sdb_rows **out_rows);

/* ---- Finding files ---- */

typedef enum sdb_lookup_kind {
    SDB_LOOKUP_REFERENCE = 'r',
    SDB_LOOKUP_CODE = 's',   /* a reference to a script or a shader, as packages mostly hold */
    SDB_LOOKUP_CONTENT = 'c' /* what is in the file matters */
} sdb_lookup_kind;

/* Before a name, it makes the id of an asset that is built into the engine. */
#define SDB_BUILT_IN "builtin "

/* The file that `from` means by an id, or else by a path that it gives as "res://a" or "../a".
 * Either may be "". One that is not there is an asset too. NULL when out of memory. */
sdb_asset *sdb_project_find(sdb_project *project, sdb_asset *from, sdb_lookup_kind kind,
                            const char *id, const char *path);

/* What one of the asset's `lookups`, also from an earlier import, finds now. It leaves no trace. */
sdb_asset *sdb_project_repeat(sdb_project *project, sdb_asset *from, const char *lookup);

/* Gives the asset and its folders entities. */
void sdb_project_show(sdb_project *project, sdb_asset *asset);

sdb_datum sdb_project_reference(sdb_project *project, sdb_asset *asset, const char *key);

/* The last step of the path, without its extension. */
scn_slice sdb_asset_stem(const sdb_asset *asset);

static inline bool sdb_asset_is_readable(const sdb_asset *asset) {
    return !asset->is_missing && !asset->is_foreign;
}

/* ---- Parsing ---- */

/* Works on one file, which is the builder's input meanwhile. */
typedef scn_status sdb_asset_task(void *context, sdb_asset *asset);

/* Runs `parse` unless that has been done. It sets `parsed`, `free_parsed` and `own`. A fault in the
 * file is kept in `failure` and `error`, and is returned each time. */
scn_status sdb_project_load(sdb_project *project, sdb_asset *asset, sdb_asset_task *parse,
                            void *context);

/* Runs a task that only needs the file's name, for its messages. */
scn_status sdb_project_work_on(sdb_project *project, sdb_asset *asset, sdb_asset_task *task,
                               void *context);

/* Loads what the file that is being parsed instances, and adds its bulk. That refuses a scene that
 * would explode before any of it is expanded. In a full import, a fault in `inner` is only a
 * warning, and leaves its `parsed` NULL. `written` names it in messages. */
typedef struct sdb_instancing {
    sdb_asset *outer, *inner;
    const char *written;
    sdb_asset_task *parse;
    void *context;
} sdb_instancing;

scn_status sdb_project_instance(sdb_project *project, const sdb_instancing *instancing);

/* Adds to what the asset expands into. SCN_LIMIT if that is too much. */
scn_status sdb_project_add_bulk(sdb_project *project, sdb_asset *asset, sdb_bulk more);

/* Makes the fault of a file that was just returned a warning, once. Returns any other failure. */
scn_status sdb_project_tolerate(sdb_project *project, sdb_asset *asset, scn_status status);

/* The text of the asset's sidecar, up to `limit` bytes, until the project is next used. Empty if it
 * cannot be read. */
const char *sdb_project_read_sidecar(sdb_project *project, const sdb_asset *asset, size_t limit);

/* ---- What the files of this folder share ---- */

void sdb_asset_unload(sdb_asset *asset);

/* The asset at that path, made if it is new. NULL when out of memory. */
sdb_asset *sdb_project_asset(sdb_project *project, const char *path, size_t size);

/* The length of the folder that holds the first `size` bytes of a path. */
static inline size_t sdb_folder_size(const char *path, size_t size) {
    if (size) size--;
    while (size && path[size - 1] != '/') size--;
    return size;
}

/* Where a path leads from a file, or from the root if that is NULL, without ".." steps. It is "" if
 * that is outside, and lasts until `text` is next used. */
const char *sdb_project_join(sdb_project *project, const sdb_asset *from, const char *written);

/* Absolute; until the next call. */
const char *sdb_project_full_path(sdb_project *project, const char *path, const char *suffix);

/* Makes an asset of each file in a folder and below it, and reads their ids. */
void sdb_project_list(sdb_project *project, const char *folder);

/* The same for the whole project, once. */
void sdb_project_list_all(sdb_project *project);

/* The asset of a file that is in the folder, found without listing that; else NULL. */
sdb_asset *sdb_project_probe(sdb_project *project, const char *path, size_t scope,
                             bool *out_is_outside);

/* What can be known of the packages of a Unity project that are not among its files. */
typedef enum sdb_packages {
    SDB_PACKAGES_NONE,
    SDB_PACKAGES_CACHED, /* their files are assets now */
    SDB_PACKAGES_UNKNOWN
} sdb_packages;

/* Of the project that the file is in. */
sdb_packages sdb_project_packages(sdb_project *project, const sdb_asset *file);

uint64_t sdb_asset_stamp(sdb_project *project, sdb_asset *asset);

/* Keys for the maps. */
uint64_t sdb_text_key(const char *text, size_t size, uint64_t salt);
uint64_t sdb_folded_key(const char *text, size_t size);
uint64_t sdb_id_key(const sdb_asset *scope, const char *id);
void sdb_project_put(sdb_project *project, sdb_map *map, uint64_t key, void *value);

#endif
