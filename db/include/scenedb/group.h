/* Linked groups and prefabs. An entity may own one group: an ordered list of live entities that
 * starts with the owner. A destroy by query takes a group whole or not at all. Groups do not depend
 * on the hierarchy and are not followed recursively. The rules in base.h apply throughout. */
#ifndef SCENEDB_GROUP_H
#define SCENEDB_GROUP_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** Appends to the owner's group, starting it if need be. Present members keep their place. */
SCN_API scn_status scn_group_link(scn_txn *txn, scn_id owner, const scn_id *members, size_t count);

/** Takes a member out; taking the owner out ends the group. SCN_NOT_FOUND if it is not in it. */
SCN_API scn_status scn_group_unlink(scn_txn *txn, scn_id owner, scn_id member);

/** Lists the group in order, the owner first; nothing if the entity owns none. */
SCN_API scn_status scn_group_members(scn_txn *txn, scn_id owner, scn_id *out_ids, size_t capacity,
                                     size_t *out_count);

/** Lists, by id, the owners of the groups that the entity is in, itself included if it owns one. */
SCN_API scn_status scn_group_owners(scn_txn *txn, scn_id member, scn_id *out_ids, size_t capacity,
                                    size_t *out_count);

/** Copies a subtree under `parent`, which is SCN_SHELF or a shelved entity, and gives the copy's
 *  root a group of the whole copy. A NULL `name` keeps the entity's. */
SCN_API scn_status scn_prefab_create(scn_txn *txn, scn_id entity, scn_id parent, const char *name,
                                     scn_id *out_prefab);

/** Copies the entity, the members of its group and their subtrees under `parent`, `count` times.
 *  Parents, references and group members inside the copied set point at the copies; references
 *  outside it are kept and group members outside it dropped. Copies have no keys. `out_roots`,
 *  which may be NULL, gets each copy of `prefab`. */
SCN_API scn_status scn_prefab_instantiate(scn_txn *txn, scn_id prefab, scn_id parent, size_t count,
                                          scn_id *out_roots);

SCN_END_DECLS
#endif
