/* What an import leaves on each file's entity, and how the next one uses it.
 *
 * A file's signature covers its stamp, where each of its lookups led, and the signatures of the
 * files whose content it used. An update repeats the stored lookups, which reads no file, and
 * leaves a file alone if its signature is the same. */
#ifndef SDB_UPDATE_H
#define SDB_UPDATE_H

#include "db/formats/project/objects.h"

/* A file as the database has it. */
typedef struct sdb_earlier {
    scn_id entity;
    const char *path, *id;
    uint64_t stamp, signature;
    sdb_coverage coverage;
    bool has_error;
    scn_slice lookups, components; /* of texts, each with a NUL after it */
} sdb_earlier;

/* Defines Source, Asset and ImportState, and reads the last two. */
scn_status sdb_update_begin(sdb_project *project);

/* NULL unless this is an update, and the database has that file. */
const sdb_earlier *sdb_earlier_at(const sdb_project *project, const char *path);

/* Whether an import gave some entity that component. */
bool sdb_is_imported_type(const sdb_project *project, const char *name);

/* Sets `is_unchanged`, and then shows the files that the asset refers to. True if the database
 * covers as much of it as is needed. */
bool sdb_update_spares(sdb_project *project, sdb_asset *asset, sdb_coverage needed);

/* Whether the entities that the database has of the asset stay as they are. Those of a file that
 * cannot be read do, lest a merge conflict cost them their ids. */
static inline bool sdb_asset_is_kept(const sdb_asset *asset) {
    return asset->failure ||
           (asset->is_unchanged && asset->earlier && asset->earlier->coverage >= asset->coverage);
}

/* Once all files are read, gives a file's object its Asset and ImportState. */
void sdb_update_describe(sdb_project *project, sdb_asset *asset);

/* Gives the builder's current entity its Source. */
void sdb_update_add_source(sdb_project *project, const sdb_object *object);

/* Takes from an entity the tags and components that an import gave it and the object lacks. */
scn_status sdb_update_strip(sdb_project *project, const sdb_asset *asset, const sdb_object *object);

/* Whether the entity lies below the import's parent. */
bool sdb_import_holds(sdb_project *project, scn_id id);

/* Destroys what the files no longer have, and the folders that this empties. `parents` has those
 * that an entity was moved out of. */
scn_status sdb_update_sweep(sdb_project *project, const sdb_idset *written, sdb_ids *parents);

/* Whether the database has one. If just one file was imported on its own, this gives its path, and
 * else NULL. */
bool sdb_has_full_import(scn_txn *txn, sdb_arena *arena, const char **out_path);

#endif
