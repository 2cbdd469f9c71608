/* Who is who in the tree, whatever has been moved, renamed or freed since.
 *
 * A node is first seen as it enters the tree. One that has an owner came from a scene file. It is
 * a *part* of its *home*, the nearest ancestor that code made, and is known by its path from there
 * at that moment. Any other node is known only by its key. */
#ifndef GODOT_TRACKER_H
#define GODOT_TRACKER_H

#include "support.h"

/* A node's groups, less the engine's own and those too long for a tag. It lasts as long as the
 * tracker. */
typedef struct groups {
    uint64_t hash; /* the sum of hash_text(0, name) */
    size_t count;
    const char **names;
    handle engine_array;
} groups;

typedef struct record {
    uint64_t node;              /* its instance id; 0 for a part that a save says was freed */
    int64_t key;                /* of its entity */
    uint64_t home;              /* an instance id; 0 for a part that has lost it */
    const char *instance;       /* the scene file that the node is the root of, or "" */
    const char *scene;          /* the home's; "" unless it is a part */
    const groups *first_groups; /* as it entered the tree, if it was persistent then */
    bool was_persistent, has_left;

    /* The mirror's. */
    scn_id entity, placeholder;
    const struct plan *plan;
    uint64_t visited, introduced, keyed, changed, reordered; /* the last pass that did so */
    struct mark *marks;
    bool is_published;

    char part[]; /* "" unless it is one */
} record;

typedef struct tracker {
    uint64_t base;  /* the node whose children are the roots */
    handle group;   /* of the persistent nodes */
    uint64_t seed;  /* of keys */
    list records;   /* of record * */
    size_t settled; /* how many there were after the last sweep */
    table by_node, by_key, by_part, by_entity;
    table texts, group_sets;
    arena lasting, scratch;
    bool failed;
} tracker;

void tracker_end(tracker *tree);
bool tracker_has_failed(const tracker *tree);

/* Forgets freed nodes that nothing needs, once enough have gathered. */
void tracker_sweep(tracker *tree);

/* Tracks the node and its ancestors if need be. NULL if it is not below the base. */
record *track(tracker *tree, object *node);

/* For a part that was cut from another copy of its scene. `home` and `node` may be NULL. */
record *track_as_part(tracker *tree, object *node, object *home, const char *scene,
                      const char *part);

/* For a node outside the tree that was just made as the model's was, which saves asking it. */
record *track_twin(tracker *tree, object *node, const record *model, int64_t key);

record *find_record(const tracker *tree, object *node);
record *find_part(const tracker *tree, object *home, const char *part);
void set_key(tracker *tree, record *of, int64_t key);
void set_entity(tracker *tree, record *of, scn_id entity);

/* NULL if it was freed, or is about to be. */
object *node_of(const record *of);

void note_leaving(const tracker *tree, object *node);

/* A persistent part that is out of the tree. A save must say so, or a load would take it for new.
 */
static inline bool is_lost(const record *of) {
    return of->has_left && of->was_persistent && of->home;
}

const groups *groups_of(tracker *tree, object *node);
bool has_name(const char *const *names, size_t count, const char *name);

#endif
