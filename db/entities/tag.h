/* Tag types are numbered from 1 as they first appear, supertypes first, and never go away. */
#ifndef SDB_TAG_H
#define SDB_TAG_H

#include "db/core/catalog.h"
#include "scenedb/tag.h"

/* 0 if the file has never seen the name. */
uint64_t sdb_tag_find(scn_txn *txn, const char *name);

/* Borrowed. */
const char *sdb_tag_name(scn_txn *txn, uint64_t tag);

/* Appends the tag and, for SCN_TAG_FAMILY, its subtypes, in order. Nothing for an unknown name. */
void sdb_tag_family(scn_txn *txn, const char *name, scn_tag_match match, sdb_ids *out_tags);

bool sdb_has_tag(scn_txn *txn, scn_id id, const char *name, scn_tag_match match);

typedef SDB_ARRAY(scn_tag_instance) sdb_tag_instances;

/* Appends the entity's scn_tag_instance structs, by name and then key. */
void sdb_tags_of(scn_txn *txn, scn_id id, sdb_tag_instances *out_instances);

/* Adds an instance under a reserved key of the caller's choice, as a dump asks; key 0 adds the
 * keyless one even beside keyed ones. */
scn_status sdb_tag_add_as(scn_txn *txn, scn_id id, const char *name, scn_tag_key key);

/* These take a key of 0 for the keyless instance. */
bool sdb_has_tag_instance(scn_txn *txn, scn_id id, const char *name, scn_tag_key key);
void sdb_tag_remove_instance(scn_txn *txn, scn_id id, const char *name, scn_tag_key key);

/* Gives `copy`, which has the tags of `source`, the same keyed instances under new keys. */
void sdb_tag_instances_copy(scn_txn *txn, scn_id source, scn_id copy);

/* Of the instances of a tag that the entity holds, leaves the keyed ones that are in `keys`, and a
 * keyless one exactly if `keyless`. */
void sdb_tag_keep_only(scn_txn *txn, scn_id id, uint64_t tag, bool keyless, const sdb_idset *keys);

/* Reports damage unless tag names, families and instances agree. */
void sdb_tags_validate(scn_txn *txn);

#endif
