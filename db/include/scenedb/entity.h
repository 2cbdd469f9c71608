/* Entities, the hierarchy and paths. The rules in base.h apply throughout, and an id that is not a
 * live entity gives SCN_NOT_FOUND. A `parent` is an entity, SCN_SCENE or SCN_SHELF. */
#ifndef SCENEDB_ENTITY_H
#define SCENEDB_ENTITY_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

#define SCN_MAX_ENTITY_NAME 4096 /* bytes */

/** Creates an enabled entity as the last child of `parent`. A name that is NULL or empty leaves it
 *  unnamed. SCN_INVALID for a name that is not UTF-8, SCN_LIMIT for one that is too long. */
SCN_API scn_status scn_entity_create(scn_txn *txn, scn_id parent, const char *name, scn_id *out_id);

/** As a parent in scn_entity_create_many: an earlier entity of the same call. */
#define SCN_NEW(index) (((scn_id)1 << 62) + (index))

/** Creates `count` entities, whose ids count up from `*out_first`. `names` may be NULL. */
SCN_API scn_status scn_entity_create_many(scn_txn *txn, const scn_id *parents,
                                          const char *const *names, size_t count,
                                          scn_id *out_first);

/** Any id may be asked about. */
SCN_API scn_status scn_entity_is_alive(scn_txn *txn, scn_id entity, bool *out_alive);

/** True if its root is on the shelf. */
SCN_API scn_status scn_entity_is_shelved(scn_txn *txn, scn_id entity, bool *out_shelved);

/** Borrows the name: "" for an unnamed entity. */
SCN_API scn_status scn_entity_get_name(scn_txn *txn, scn_id entity, const char **out_name);
SCN_API scn_status scn_entity_set_name(scn_txn *txn, scn_id entity, const char *name);

/** Setting also sets the members of the entity's group. Children do not inherit the flag. */
SCN_API scn_status scn_entity_get_enabled(scn_txn *txn, scn_id entity, bool *out_enabled);
SCN_API scn_status scn_entity_set_enabled(scn_txn *txn, scn_id entity, bool enabled);

/** A hint that the entity rarely moves. It never changes a result. */
SCN_API scn_status scn_entity_get_static(scn_txn *txn, scn_id entity, bool *out_static);
SCN_API scn_status scn_entity_set_static(scn_txn *txn, scn_id entity, bool is_static);

/** A program's own identifier for an entity, unique in the file: `text` (up to
 *  SCN_MAX_ENTITY_NAME bytes), or `number` when `text` is NULL. */
typedef struct scn_key {
    const char *text;
    int64_t number;
} scn_key;

/** Borrows the key. SCN_NOT_FOUND if the entity has none. */
SCN_API scn_status scn_entity_get_key(scn_txn *txn, scn_id entity, scn_key *out_key);

/** NULL removes the key. SCN_EXISTS if another entity has it. */
SCN_API scn_status scn_entity_set_key(scn_txn *txn, scn_id entity, const scn_key *key);

/** SCN_NOT_FOUND if no entity has the key. */
SCN_API scn_status scn_entity_find_key(scn_txn *txn, const scn_key *key, scn_id *out_id);

/* ---- Hierarchy ---- */

/** SCN_NOT_FOUND for a root. */
SCN_API scn_status scn_entity_parent(scn_txn *txn, scn_id entity, scn_id *out_parent);

/** The entity's position among its siblings, from 0. */
SCN_API scn_status scn_entity_index(scn_txn *txn, scn_id entity, size_t *out_index);

/** Lists the children in order, starting at position `first`. `*out_count` is the number from there
 *  on. The cost follows `capacity`, not the number of children. */
SCN_API scn_status scn_entity_children(scn_txn *txn, scn_id parent, size_t first, scn_id *out_ids,
                                       size_t capacity, size_t *out_count);

/** Strict: an entity is not its own ancestor. */
SCN_API scn_status scn_entity_is_ancestor(scn_txn *txn, scn_id ancestor, scn_id entity,
                                          bool *out_is_ancestor);

typedef struct scn_attach_options {
    size_t struct_size;
    bool at_position; /* the default is after the last child */
    bool keep_world;  /* the default keeps the local transform */
    size_t position;  /* the index that the first child ends up with; too large means last */
} scn_attach_options;

/** Makes the entities children of `parent`, side by side and in the order given. Attaching to
 *  SCN_SHELF shelves a subtree; attaching it in the scene brings it back. Fails with SCN_CYCLE,
 *  or SCN_INVALID for an entity listed twice or for keep_world under a zero scale. */
SCN_API scn_status scn_entity_attach(scn_txn *txn, scn_id parent, const scn_id *children,
                                     size_t count, const scn_attach_options *options);

/** Makes the entity the last root of its forest. Nothing happens to a root. */
SCN_API scn_status scn_entity_detach(scn_txn *txn, scn_id entity);

typedef enum scn_walk_kind {
    SCN_WALK_CHILDREN = 0,
    SCN_WALK_DESCENDANTS = 1, /* depth first, parents before children */
    SCN_WALK_ANCESTORS = 2    /* nearest first */
} scn_walk_kind;

typedef struct scn_walk_options {
    size_t struct_size;
    scn_walk_kind kind;
    bool include_start;
    const char *tag;       /* only entities with this tag or a subtype of it */
    const char *component; /* only entities with this component */
} scn_walk_options;

typedef struct scn_walk scn_walk;

/** Walks the entities that are there now, so the caller may attach, detach and destroy as it goes:
 *  an entity that has since been destroyed, or a child or descendant that has since been given
 *  another parent, is left out. End with scn_walk_close. */
SCN_API scn_status scn_walk_open(scn_txn *txn, scn_id start, const scn_walk_options *options,
                                 scn_walk **out_walk);

/** SCN_DONE after the last entity. */
SCN_API scn_status scn_walk_next(scn_walk *walk, scn_id *out_id);
SCN_API void scn_walk_close(scn_walk *walk);

/* ---- Destroying ---- */

typedef enum scn_destroy_flags {
    SCN_DESTROY_TREE = 1,         /* add the subtrees */
    SCN_DESTROY_WITH_GROUPS = 2,  /* then add the members of groups that the set's entities own */
    SCN_DESTROY_UNLINK = 4,       /* let destroyed members leave groups that live on */
    SCN_DESTROY_KEEP_CHILDREN = 8 /* let surviving children become roots */
} scn_destroy_flags;

/** Destroys a set of entities, as a destroy by query does. Without the flag that allows it, taking
 *  part of a linked group is SCN_SPLITS_GROUP and leaving a child behind is SCN_ORPHANS_CHILD.
 *  `flags` are scn_destroy_flags. `out_destroyed` may be NULL. */
SCN_API scn_status scn_entity_destroy_many(scn_txn *txn, const scn_id *entities, size_t count,
                                           uint32_t flags, uint64_t *out_destroyed);

/** One entity with the members of its group; never refused. The second adds its subtree. */
SCN_API scn_status scn_entity_destroy(scn_txn *txn, scn_id entity);
SCN_API scn_status scn_entity_destroy_tree(scn_txn *txn, scn_id entity);

/* ---- Paths ----
 * A plain path is names split at '/', with no quoting and no wildcards. Among siblings of one name
 * the lowest id wins. A path that leads nowhere, or to a forest, gives SCN_NOT_FOUND. */

SCN_API scn_status scn_entity_find_child(scn_txn *txn, scn_id parent, const char *name,
                                         scn_id *out_id);

/** `path` starts with "/" or "~/"; any other is SCN_INVALID. */
SCN_API scn_status scn_entity_find(scn_txn *txn, const char *path, scn_id *out_id);

/** `start` is an entity or a forest. An absolute path ignores it. */
SCN_API scn_status scn_entity_find_relative(scn_txn *txn, scn_id start, const char *path,
                                            scn_id *out_id);

/** Writes the plain path like snprintf. SCN_INVALID if the entity or an ancestor is unnamed, is
 *  named "." or "..", or has a '/' in its name. `out_length` may be NULL. */
SCN_API scn_status scn_entity_path(scn_txn *txn, scn_id entity, char *out_text, size_t capacity,
                                   size_t *out_length);

/** Writes, like snprintf, a selector that matches exactly this entity or forest, such as
 *  /Level/"Door (1)"/Lamp@57/@58. It holds no control characters. `out_length` may be NULL. */
SCN_API scn_status scn_entity_locator(scn_txn *txn, scn_id entity, char *out_text, size_t capacity,
                                      size_t *out_length);

SCN_END_DECLS
#endif
