/* The scene model once more, in memory and as plainly as possible, for the random test to compare
 * with. It shares no logic with the library. Whatever a scene points to is never changed and lasts
 * until oracle_forget, so a copy of the structs is a snapshot. */
#ifndef ORACLE_H
#define ORACLE_H

#include "scenedb/component.h"
#include "scenedb/entity.h"
#include "scenedb/maths.h"
#include "scenedb/tag.h"
#include "tests/support/test.h"

enum { TRANSFORM, POST_TRANSFORM, BUILT_INS, TYPES = 7, FIELDS = 5, METAS = 4 };

/* The statuses that a call may be refused with, a bit each; 0 if it must succeed. */
typedef uint64_t refusals;
#define REFUSAL(status) ((refusals)1 << (status))

typedef struct id_list {
    scn_id *ids;
    size_t count;
} id_list;

typedef struct row {
    scn_value fields[FIELDS];
} row;

typedef struct entity {
    bool alive, existed, disabled, is_static;
    scn_id parent, first, last, previous, next;
    const char *name;
    const scn_key *key;
    const scn_tag_instance *tags; /* by name, then key */
    size_t tag_count;
    id_list group;
    const row *components[TYPES];
} entity;

/* The fields and types that may come to exist are in `catalog`; these say which do. */
typedef struct stored_field {
    unsigned rank; /* orders the fields; 0 if it is not stored */
    bool renamed, widened;
} stored_field;

typedef struct stored_type {
    unsigned rank;
    bool renamed;
    stored_field fields[FIELDS];
    row defaults;
} stored_type;

typedef struct scene {
    entity *entities; /* by id */
    scn_id last_id;
    entity forests[2];
    stored_type types[TYPES];
    unsigned last_rank;
    scn_tag_key last_tag_key;
    scn_value meta[METAS];
    uint64_t user_version;
} scene;

typedef struct catalog_field {
    const char *name, *later_name;
    scn_type type, later_type;
    uint32_t count;
} catalog_field;

typedef struct catalog_type {
    const char *name, *later_name;
    catalog_field fields[FIELDS]; /* those past the last have no name */
} catalog_type;

extern const catalog_type catalog[TYPES];
extern const char *const meta_names[METAS];

/* Zeroed memory, and copies, that last until oracle_forget. */
void *lasting(size_t count, size_t size);
void *lasting_copy(const void *data, size_t size);
void oracle_forget(void);

id_list list_with_room(size_t count);
bool list_has(id_list list, scn_id id);

scene oracle_new(void);
scene oracle_copy(const scene *s);
void oracle_free(scene *s);

/* Of an entity, a forest or any other id, which is not alive. */
entity *at(const scene *s, scn_id id);
bool is_forest(scn_id id);
scn_id forest_of(const scene *s, scn_id id);
bool is_ancestor(const scene *s, scn_id ancestor, scn_id id);
id_list children_of(const scene *s, scn_id parent);

/* Depth first, starting with `root`. */
id_list subtree_of(const scene *s, scn_id root);
scn_id child_named(const scene *s, scn_id parent, const char *name);
scn_id holder_of_key(const scene *s, const scn_key *key);
bool keys_equal(const scn_key *a, const scn_key *b);

/* NULL if it has none. */
const char *path_of(const scene *s, scn_id id);
scn_mat4 world_of(const scene *s, scn_id id);
bool has_zero_scale(const scene *s, scn_id id);

/* Creating does this too; once for many entities is faster. */
void oracle_make_room(scene *s, scn_id last_id);
void oracle_create(scene *s, scn_id id, scn_id parent, const char *name);

/* `before` is a sibling, or SCN_NO_ID for last. */
void oracle_move(scene *s, scn_id id, scn_id parent, scn_id before);
void oracle_attach(scene *s, scn_id parent, id_list children, size_t position);

/* Applies steps 1 and 2 of destroying to the list, and gives the refusal of steps 3 and 4. */
refusals oracle_plan_destroy(const scene *s, id_list *doomed, uint32_t flags);
void oracle_destroy(scene *s, id_list doomed);

/* `copy_of` maps each id to its copy, or to 0. Fills in the copy of `id`, which exists already. */
void oracle_copy_contents(scene *s, scn_id id, const scn_id *copy_of);

bool tag_covers(const char *type, const char *tag, scn_tag_match match);
bool has_tag(const entity *e, const char *tag, scn_tag_match match);
void add_tag(entity *e, const char *tag, scn_tag_key key);

/* Keeps the instances whose flag is set, and tells whether any went. */
bool keep_tags(entity *e, const bool *keep);

const char *type_name(const scene *s, size_t type);
const char *field_name(const scene *s, size_t type, size_t field);
scn_type field_type(const scene *s, size_t type, size_t field);
void set_field(entity *e, const scene *s, size_t type, size_t field, scn_value value);
bool values_equal(scn_value a, scn_value b);

#endif
