/* What a batch holds: operations, and copies of their arguments. Nothing is looked up or checked
 * against a file until they run, so recording costs little more than the copying. */
#ifndef SDB_RECORDING_H
#define SDB_RECORDING_H

#include "scenedb/batch.h"
#include "storage/support/arena.h"
#include "storage/support/buffer.h"

/* The public function's name after scn_batch_, and the members of sdb_operation that it uses. */
#define SDB_OPERATION_LIST(X)                                                                      \
    X(KEY, key)                             /* data: data_count keys */                            \
    X(KEY_REF, key_ref)                     /* the same */                                         \
    X(FIND, entity_find_relative)           /* subject: the start; name: the path */               \
    X(CREATE, entity_create)                /* subject: the parent; name */                        \
    X(SET_NAME, entity_set_name)            /* subject, name */                                    \
    X(SET_KEY, entity_set_key)              /* subject; data: a key or NULL */                     \
    X(SET_ENABLED, entity_set_enabled)      /* subject, flags */                                   \
    X(SET_STATIC, entity_set_static)        /* subject, flags */                                   \
    X(ATTACH, entity_attach)                /* subject: the parent; entities; data: options */     \
    X(DETACH, entity_detach)                /* subject */                                          \
    X(KEEP_ORDER, keep_order)               /* entities */                                         \
    X(DESTROY, entity_destroy)              /* entities, flags */                                  \
    X(TAG_ADD, tag_add)                     /* entities, name */                                   \
    X(TAG_REMOVE, tag_remove)               /* subject, name, flags */                             \
    X(TAG_REMOVE_EXCEPT, tag_remove_except) /* subject, flags; data: data_count names */           \
    X(TAG_ADD_KEYED, tag_add_keyed)         /* subject, name */                                    \
    X(TAG_REMOVE_KEYED, tag_remove_keyed)   /* subject; data: a tag key */                         \
    X(LINK, group_link)                     /* subject, entities */                                \
    X(UNLINK, group_unlink)                 /* subject, one entity */                              \
    X(INSTANTIATE, prefab_instantiate)      /* subject: the parent; one entity; data_count */      \
    X(INSTANTIATE_KEYED, prefab_instantiate_keyed) /* the same; data: the keys */                  \
    X(DEFINE, component_define)                    /* layout */                                    \
    X(COMPONENT_SET, component_set)                /* entities, layout; data: a struct for each */ \
    X(SET_ENCODED, component_set)           /* entities, layout; encoded_offset, data_count */     \
    X(COMPONENT_REMOVE, component_remove)   /* subject, name */                                    \
    X(FIELD_SET, field_set)                 /* subject, name; data: data_count named values */     \
    X(META_SET, meta_set)                   /* data: a named value */                              \
    X(USER_VERSION_SET, user_version_set)   /* data: the version */                                \
    X(REMOVE_UNTOUCHED, remove_untouched)   /* entities, flags */                                  \
    X(DESTROY_UNTOUCHED, destroy_untouched) /* name: the selector; flags */

typedef enum sdb_operation_kind {
#define SDB_OPERATION_ENUMERATOR(kind, function) SDB_OP_##kind,
    SDB_OPERATION_LIST(SDB_OPERATION_ENUMERATOR)
#undef SDB_OPERATION_ENUMERATOR
} sdb_operation_kind;

typedef struct sdb_operation {
    sdb_operation_kind kind;
    uint32_t flags;
    scn_id subject; /* without it the whole operation is skipped; SCN_SCENE if there is none */
    const scn_id *entities; /* skipped one by one */
    size_t entity_count;
    const char *name;
    const scn_layout *layout;
    const void *data;
    size_t data_count;
    size_t encoded_offset; /* in the recording's `encoded`, where it has data_count bytes */
    bool has_placeholders; /* data_count of them, for what it finds or makes */
} sdb_operation;

/* A zeroed struct is empty. */
typedef struct sdb_recording {
    SDB_ARRAY(sdb_operation) operations;
    sdb_buffer encoded; /* structs that point to more, and so cannot be copied as they are */
    sdb_arena arena;
    scn_id first_placeholder; /* random, so that another batch's placeholder is noticed */
    size_t placeholder_count;
    bool skip_missing;
} sdb_recording;

struct scn_batch {
    sdb_recording recording;
    scn_error error;
};

static inline size_t sdb_recording_count(const sdb_recording *recording) {
    return recording->operations.count;
}

const char *sdb_operation_name(sdb_operation_kind kind);

/* Clearing keeps memory for the next operations. */
void sdb_recording_clear(sdb_recording *recording);
void sdb_recording_free(sdb_recording *recording);

/* SCN_MISUSE for NULL, or the failure that recording met. */
scn_status sdb_batch_check(const scn_batch *batch, scn_error *error);

/* Moves the operations into an empty recording, whose memory the batch gets in exchange. */
void sdb_batch_take(scn_batch *batch, sdb_recording *empty);

#endif
