/* SceneDBMirror keeps a database like a tree of nodes, and can take a node's state back from it.
 *
 * A *pass* walks the tree, in one go or over several frames, and records a batch for the committer.
 * A pass for a save writes every persistent node whole, so it depends on no earlier one. A *live*
 * pass covers all nodes, and writes only what differs from their *marks*, which are hashes of what
 * the file has. Marks also tell which values someone else has changed there. */
#ifndef GODOT_MIRROR_H
#define GODOT_MIRROR_H

#include "classes.h"
#include "pose.h"
#include "tracker.h"

/* ---- Plans: what is stored of one kind of node. internal/planner.gd makes them. ---- */

enum field_flags {
    FIELD_TYPED = 1,    /* as in `declared` */
    FIELD_EXPORTED = 2, /* may be set before the node is ready */
    FIELD_OPTIONAL = 4, /* null means that this node did not store it */
    FIELD_STATE = 8     /* goes through _save_state and _load_state */
};

typedef struct field {
    const char *component, *name; /* fields of one component stand together, and share its text */
    handle property;
    declared as;
    int64_t flags;
} field;

typedef struct plan {
    uint64_t script; /* an instance id, or 0 */
    bool has_state;
    const char *type, *script_path;
    space space;
    field *fields;
    size_t field_count;
} plan;

/* ---- Marks ---- */

typedef struct mark {
    uint64_t committed, recorded; /* 0 if unknown */
} mark;

/* One for each field follows. A turn's two forms each have one, since converting rounds. */
enum {
    MARK_PARENT,
    MARK_NAME,
    MARK_GROUPS,
    MARK_CHILDREN,
    MARK_KIND,
    MARK_POSITION,
    MARK_TURN,
    MARK_PLACEMENT,
    FIXED_MARKS
};

/* Give `txn` for a stored value. One that is being recorded has an entity's key as its `size`. */
uint64_t hash_value(const scn_value *value, scn_txn *txn);
static inline uint64_t hash_parent(const record *parent) {
    return hash_number(0, parent ? (uint64_t)parent->key : 0);
}

/* ---- The add-on's own components ---- */

typedef struct stored_node {
    scn_slice type, script, instance;
} stored_node;

typedef struct stored_origin {
    scn_slice scene, part;
    scn_id home;
    int32_t index, children;
    bool saved;
    scn_slice freed, left; /* of scn_slice */
} stored_origin;

#define COMMIT_ORIGIN "SceneLink " /* and a random number */

typedef struct mirror {
    tracker tree;
    bool is_live;
    char origin[32];
    variant database, hooks;
    scn_layout *node_layout, *origin_layout, *pose_layout;
    scn_committer *committer;
    scn_subscription *subscription; /* if it is live */
    list tickets;                   /* of scn_ticket *, oldest first */

    table plans;
    arena plan_memory;

    /* The pass. */
    uint64_t pass;
    bool is_passing, is_out_of_order;
    scn_batch *batch;
    list to_visit; /* of instance ids */
    list placed;   /* whose order is to be kept */
    list changed;  /* of record *, until the commit has finished */
    arena scratch;
    scn_error error;
} mirror;

void fail(mirror *self, scn_status status, const char *message);
scn_status make_layouts(mirror *self, scn_error *error); /* unless it has them */

/* plans.c. NULL after a failure. */
const plan *plan_of(mirror *self, record *of, object *node, bool with_state);
void forget_plans(mirror *self);
void forget_marks(record *of);

/* Makes the marks say what the file has, after the commit or, with NULL, after its failure. */
void settle_marks(mirror *self, scn_ticket *committed);

/* pass.c. A step is true once the walk is over. */
void begin_pass(mirror *self);
bool step_pass(mirror *self, uint64_t budget_us);
void finish_pass(mirror *self);

/* restore.c */
void restore_field(mirror *self, object *target, const field *of, const scn_value *stored,
                   bool is_ready);

/* Reads an entity's tags into the scratch memory, and gives their mark. */
uint64_t hash_tags(mirror *self, scn_txn *txn, scn_id entity, groups *out);
void restore_groups(mirror *self, scn_txn *txn, record *of, const groups *stored);

/* edits.c: gives the game what others have committed. False if there was nothing. */
bool take_edits(mirror *self);

#endif
