/* Linked groups. Each membership is stored twice: with the owner, and with the member. */
#ifndef SDB_GROUP_H
#define SDB_GROUP_H

#include "db/entities/entity.h"
#include "scenedb/group.h"

/* Appends the owner's group in order; nothing if it owns none. */
void sdb_group_members(scn_txn *txn, scn_id owner, sdb_ids *out);

/* 0 if it owns no group. */
uint64_t sdb_group_size(scn_txn *txn, scn_id owner);

/* Appends, by id, the owners of the groups that the entity is in. */
void sdb_group_owners(scn_txn *txn, scn_id member, sdb_ids *out);

/* Gives members[0], which owns no group, the group of these distinct entities. */
void sdb_group_create(scn_txn *txn, const scn_id *members, size_t count);

/* Takes some entities of `destroyed` out of their groups, and ends their own. */
void sdb_groups_forget(scn_txn *txn, const sdb_idset *destroyed, sdb_id_word ids);

/* Reports damage unless both sides of every membership agree and are alive. */
void sdb_groups_validate(scn_txn *txn);

#endif
