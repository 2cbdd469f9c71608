/* Turns unchecked parent and sibling links, as from a loaded file, into a valid ordered forest. It
 * needs no database, may be called from any thread, and takes time and memory in proportion to the
 * number of nodes, whatever their depth. */
#ifndef SCENEDB_SANITIZE_H
#define SCENEDB_SANITIZE_H

#include "scenedb/base.h"

SCN_BEGIN_DECLS

/** One node of the input. The ids are the caller's own numbers; 0 means none. The parent links
 *  decide the shape. The other two give only the order: a parent without a `first_child` has its
 *  children in input order. */
typedef struct scn_node_links {
    uint64_t id;
    uint64_t parent;
    uint64_t first_child;
    uint64_t next_sibling;
} scn_node_links;

#define SCN_NO_PARENT SIZE_MAX

/** One node of the result. */
typedef struct scn_forest_node {
    size_t input;  /* its index in the input */
    size_t parent; /* its parent's index in the result, always lower; SCN_NO_PARENT for a root */
} scn_forest_node;

typedef enum scn_repair_kind {
    SCN_REPAIR_DUPLICATE_ID = 1,   /* the node is kept, but links to its id mean the earlier node */
    SCN_REPAIR_OWN_PARENT = 2,     /* the node becomes a root */
    SCN_REPAIR_MISSING_PARENT = 3, /* the node becomes a root */
    SCN_REPAIR_CYCLE = 4,          /* the cycle's last node in input order becomes a root */
    SCN_REPAIR_FIRST_CHILD = 5,    /* not a child of the node: its stored order is dropped */
    SCN_REPAIR_NEXT_SIBLING = 6,   /* not a sibling, or one already placed: the order ends here */
    SCN_REPAIR_UNREACHED = 7       /* the stored order misses the node, so it follows the others */
} scn_repair_kind;

typedef struct scn_repair {
    scn_repair_kind kind;
    size_t input;  /* the node's index in the input; SCN_NO_PARENT for a bad `first_root` */
    uint64_t link; /* the id that was at fault; the parent for SCN_REPAIR_UNREACHED */
} scn_repair;

/** Fills `out_nodes` with all `count` nodes, depth first: parents before children and siblings in
 *  order, ready for scn_entity_create_many. `first_root` starts the stored order of the roots, or
 *  is 0. The repairs are a list as in base.h; there are at most 4 * count + 1, and
 *  `out_repair_count` may be NULL. No input is refused. */
SCN_API scn_status scn_hierarchy_sanitize(const scn_node_links *links, size_t count,
                                          uint64_t first_root, scn_forest_node *out_nodes,
                                          scn_repair *out_repairs, size_t repair_capacity,
                                          size_t *out_repair_count, scn_error *error);

/** The fault and its repair, as in "is its own parent, so it becomes a root". Static text. */
SCN_API const char *scn_repair_text(scn_repair_kind kind);

SCN_END_DECLS
#endif
