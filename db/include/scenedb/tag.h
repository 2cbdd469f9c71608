/* Tags. A tag type is a dotted name and covers its subtypes: "enemy.boss" is an "enemy". An entity
 * holds instances: of each type at most one keyless and any number of keyed ones. The rules in
 * base.h apply throughout. A name is 1 to SCN_MAX_NAME bytes of UTF-8, without the '#'. */
#ifndef SCENEDB_TAG_H
#define SCENEDB_TAG_H

#include "scenedb/database.h"

SCN_BEGIN_DECLS

/** Names one keyed instance for good: a key is never reused. 0 stands for a keyless instance. */
typedef uint64_t scn_tag_key;

typedef struct scn_tag_instance {
    const char *tag;
    scn_tag_key key;
} scn_tag_instance;

typedef struct scn_tag_info {
    const char *tag;
    uint64_t entities; /* that hold exactly this type */
} scn_tag_info;

/** Gives a keyless instance to each of the entities that lacks this exact type. */
SCN_API scn_status scn_tag_add(scn_txn *txn, const char *tag, const scn_id *entities, size_t count);

/** Adds one more instance, whatever the entity holds. */
SCN_API scn_status scn_tag_add_keyed(scn_txn *txn, scn_id entity, const char *tag,
                                     scn_tag_key *out_key);

/** SCN_NOT_FOUND if the entity has no such instance. */
SCN_API scn_status scn_tag_remove_keyed(scn_txn *txn, scn_id entity, scn_tag_key key);

typedef enum scn_tag_match {
    SCN_TAG_FAMILY = 0, /* the type and its subtypes */
    SCN_TAG_EXACT = 1
} scn_tag_match;

/** Removes every instance that matches. SCN_NOT_FOUND if there was none. */
SCN_API scn_status scn_tag_remove(scn_txn *txn, scn_id entity, const char *tag,
                                  scn_tag_match match);

/** Removes every instance that matches none of `tags`. SCN_NOT_FOUND if there was none. */
SCN_API scn_status scn_tag_remove_except(scn_txn *txn, scn_id entity, const char *const *tags,
                                         size_t count, scn_tag_match match);

/** For an empty list, all is true and any is false. */
SCN_API scn_status scn_tag_has(scn_txn *txn, scn_id entity, const char *tag, scn_tag_match match,
                               bool *out_has);
SCN_API scn_status scn_tag_has_all(scn_txn *txn, scn_id entity, const char *const *tags,
                                   size_t count, scn_tag_match match, bool *out_has);
SCN_API scn_status scn_tag_has_any(scn_txn *txn, scn_id entity, const char *const *tags,
                                   size_t count, scn_tag_match match, bool *out_has);

/** Lists the entity's instances by name, then by key. The names are borrowed. */
SCN_API scn_status scn_tag_list(scn_txn *txn, scn_id entity, scn_tag_instance *out_instances,
                                size_t capacity, size_t *out_count);

/** Lists, by name, the types in use whose names start with `prefix`. The names are borrowed. */
SCN_API scn_status scn_tag_list_types(scn_txn *txn, const char *prefix, scn_tag_info *out_types,
                                      size_t capacity, size_t *out_count);

SCN_END_DECLS
#endif
