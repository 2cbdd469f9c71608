/* One small JSON or YAML value in memory. Its items lie side by side, each before its members. */
#ifndef SDB_JSON_TREE_H
#define SDB_JSON_TREE_H

#include "storage/support/arena.h"
#include "storage/support/buffer.h"

#include <string.h>

enum { SDB_MAX_JSON_DEPTH = 256 };

typedef enum sdb_json_kind {
    SDB_JSON_NULL,
    SDB_JSON_BOOL,
    SDB_JSON_NUMBER,
    SDB_JSON_STRING, /* also every YAML scalar */
    SDB_JSON_ARRAY,
    SDB_JSON_OBJECT
} sdb_json_kind;

typedef struct sdb_json {
    sdb_json_kind kind;
    size_t span;     /* items in it, itself included */
    const char *key; /* "" outside an object */
    size_t key_size;
    const char *text; /* of a scalar, as written but for escapes; it may not be UTF-8 */
    size_t size;      /* bytes of text, or members */
} sdb_json;

#define SDB_EACH_MEMBER(member, container)                                                         \
    for (const sdb_json *(member) = (container) + 1; (member) < (container) + (container)->span;   \
         (member) += (member)->span)

static inline bool sdb_json_is(const sdb_json *item, sdb_json_kind kind) {
    return item && item->kind == kind;
}

static inline bool sdb_json_has_key(const sdb_json *item, const char *key) {
    return item->key_size == strlen(key) && !memcmp(item->key, key, strlen(key));
}

/* NULL if `object` is NULL or no object, or if the member is absent or null. */
static inline const sdb_json *sdb_json_get(const sdb_json *object, const char *key) {
    if (!sdb_json_is(object, SDB_JSON_OBJECT)) return NULL;
    SDB_EACH_MEMBER(member, object) {
        if (sdb_json_has_key(member, key)) return member->kind == SDB_JSON_NULL ? NULL : member;
    }
    return NULL;
}

/* These read a number or a string, and give false for NULL or if it does not spell one that fits.
 */
bool sdb_json_real(const sdb_json *item, double *out_number);
bool sdb_json_unsigned(const sdb_json *item, uint64_t *out_number);
bool sdb_json_signed(const sdb_json *item, int64_t *out_number);

/* Appends compact JSON. */
void sdb_json_append_json(const sdb_json *item, sdb_buffer *out);

/* A zeroed struct is an empty tree. */
typedef struct sdb_json_tree {
    SDB_ARRAY(sdb_json) values;
    sdb_arena texts;
    const char *key; /* of the next item, or NULL */
    size_t key_size;
    size_t depth;
    size_t open[SDB_MAX_JSON_DEPTH]; /* the containers' indexes */
} sdb_json_tree;

scn_status sdb_json_tree_key(sdb_json_tree *tree, const void *key, size_t size, scn_error *error);

/* Adds a scalar, or opens a container. SCN_LIMIT past SDB_MAX_JSON_DEPTH. */
scn_status sdb_json_tree_add(sdb_json_tree *tree, sdb_json_kind kind, const void *text, size_t size,
                             scn_error *error);
void sdb_json_tree_close(sdb_json_tree *tree);

/* True inside an object, between members. */
bool sdb_json_tree_wants_key(const sdb_json_tree *tree);

/* Once every container is closed. NULL if the tree is empty. */
static inline const sdb_json *sdb_json_tree_root(const sdb_json_tree *tree) {
    return tree->values.count ? tree->values.items : NULL;
}

void sdb_json_tree_clear(sdb_json_tree *tree);
void sdb_json_tree_free(sdb_json_tree *tree);

#endif
