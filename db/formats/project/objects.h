/* What a full import makes of each file: objects, which become entities once all files are read.
 * Running out of memory poisons the transaction. */
#ifndef SDB_OBJECTS_H
#define SDB_OBJECTS_H

#include "db/formats/project/forms.h"

#define SDB_NO_OBJECT UINT32_MAX

/* Objects may share the end of their lists. */
typedef struct sdb_component {
    const struct sdb_component *next;
    sdb_class *class; /* NULL for one of the importer's own structs */
    union {
        struct {
            sdb_datum *fields; /* a record */
            int64_t base;      /* is added to each slot in it, to index the asset's `slots` */
        };
        struct {
            sdb_rows *rows;
            const void *value;
        };
    };
} sdb_component;

/* An asset's first object is the file itself, and the others follow their parents. */
typedef struct sdb_object {
    const char *name;
    const char *key;       /* within the file */
    const sdb_asset *file; /* that declares it; NULL for a file that is no resource */
    uint32_t line;
    uint32_t parent;
    bool is_resource, is_disabled, is_static;
    bool is_key_unique; /* for certain, and no reference gives it, so it needs no index */
    bool is_new;
    uint32_t tag_count;
    scn_slice *tags;
    const sdb_component *components;
    scn_id entity, last_child;
} sdb_object;

/* A key that starts with this is made even when only the file's resources are. */
#define SDB_RESOURCE_KEY_MARK ':'

/* Copies the key, and makes it unique and short enough. With a NULL key, it describes the file's
 * own object. Returns the index, or SDB_NO_OBJECT. */
uint32_t sdb_object_add(sdb_project *project, sdb_asset *asset, const sdb_object *object);

/* The same for the nodes of a scene, which come depth first. It sets the parent. */
uint32_t sdb_object_add_node(sdb_project *project, sdb_asset *asset, sdb_object node, size_t depth);

/* A key for the next node at that depth, from its parent's and its name. Until `text` is next used.
 */
const char *sdb_object_key_by_name(sdb_project *project, const sdb_asset *asset, const char *name,
                                   size_t depth);

/* NULL for SDB_NO_OBJECT. The functions below accept that. */
static inline sdb_object *sdb_object_at(const sdb_asset *asset, uint32_t index) {
    return index < asset->objects.count ? &asset->objects.items[index] : NULL;
}

/* The texts, and what the fields and the struct point to, must last until the import ends. */
void sdb_object_tag(sdb_project *project, sdb_object *object, const char *tag);
void sdb_object_own_tag(sdb_project *project, sdb_object *object, const char *tag);
void sdb_object_fields(sdb_project *project, sdb_object *object, sdb_class *class,
                       sdb_datum *fields, int64_t base);
void sdb_object_struct(sdb_project *project, sdb_object *object, sdb_rows *rows, const void *value);
void sdb_object_pose(sdb_project *project, sdb_object *object, const sdb_pose *pose);

/* As sdb_object_struct, for a struct that lasts itself. */
void sdb_object_lasting_struct(sdb_project *project, sdb_object *object, sdb_rows *rows,
                               const void *value);

/* Gives it a record of what was pushed since the pool's stack had `start` items. Returns the
 * record, or NULL. */
sdb_datum *sdb_object_close_fields(sdb_project *project, sdb_object *object, sdb_class *class,
                                   size_t start);

/* The first source is what the object instances, and each is built on the next. */
void sdb_object_instance(sdb_project *project, sdb_object *object, sdb_asset *const *sources,
                         size_t count, bool is_expanded);

/* Gives the asset `count` slots, each SDB_NO_OBJECT. NULL when out of memory. */
uint32_t *sdb_asset_make_slots(sdb_project *project, sdb_asset *asset, size_t count);

/* ---- Writing ---- */

scn_status sdb_project_write(sdb_project *project);

/* Until `text` is next used. `key` is "" for the file itself. */
const char *sdb_entity_key(sdb_project *project, const char *path, const char *key);

/* Once the objects have their entities. */
scn_id sdb_part_entity(sdb_project *project, sdb_asset_part *part);

static inline scn_id sdb_slot_entity(const sdb_asset *asset, int64_t slot) {
    const sdb_object *object = sdb_object_at(asset, asset->slots[slot]);
    return object ? object->entity : SCN_NO_ID;
}

#endif
