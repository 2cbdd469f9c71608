/* One small JSON or YAML value in memory. Its items lie side by side, each before its members. */
#ifndef SDB_TREE_H
#define SDB_TREE_H

#include "storage/support/arena.h"
#include "storage/support/buffer.h"

#include <string.h>

enum { SDB_MAX_TREE_DEPTH = 256 };

typedef enum sdb_item_kind {
    SDB_ITEM_NULL,
    SDB_ITEM_BOOL,
    SDB_ITEM_NUMBER,
    SDB_ITEM_STRING, /* also every YAML scalar */
    SDB_ITEM_ARRAY,
    SDB_ITEM_OBJECT
} sdb_item_kind;

typedef struct sdb_item {
    sdb_item_kind kind;
    size_t span;     /* items in it, itself included */
    const char *key; /* "" outside an object */
    size_t key_size;
    const char *text; /* of a scalar, as written but for escapes; it may not be UTF-8 */
    size_t size;      /* bytes of text, or members */
} sdb_item;

#define SDB_EACH_MEMBER(member, container)                                                         \
    for (const sdb_item *(member) = (container) + 1; (member) < (container) + (container)->span;   \
         (member) += (member)->span)

static inline bool sdb_item_is(const sdb_item *item, sdb_item_kind kind) {
    return item && item->kind == kind;
}

static inline bool sdb_item_has_key(const sdb_item *item, const char *key) {
    return item->key_size == strlen(key) && !memcmp(item->key, key, strlen(key));
}

/* NULL if `object` is NULL or no object, or if the member is absent or null. */
static inline const sdb_item *sdb_item_get(const sdb_item *object, const char *key) {
    if (!sdb_item_is(object, SDB_ITEM_OBJECT)) return NULL;
    SDB_EACH_MEMBER(member, object) {
        if (sdb_item_has_key(member, key)) return member->kind == SDB_ITEM_NULL ? NULL : member;
    }
    return NULL;
}

/* These read a number or a string, and give false for NULL or if it does not spell one that fits.
 */
bool sdb_item_real(const sdb_item *item, double *out_number);
bool sdb_item_unsigned(const sdb_item *item, uint64_t *out_number);
bool sdb_item_signed(const sdb_item *item, int64_t *out_number);

/* Appends compact JSON. */
void sdb_item_append_json(const sdb_item *item, sdb_buffer *out);

/* A zeroed struct is an empty tree. */
typedef struct sdb_tree {
    sdb_buffer items;
    sdb_arena texts;
    const char *key; /* of the next item, or NULL */
    size_t key_size;
    size_t depth;
    size_t open[SDB_MAX_TREE_DEPTH]; /* the containers' indexes */
} sdb_tree;

scn_status sdb_tree_key(sdb_tree *tree, const void *key, size_t size, scn_error *error);

/* Adds a scalar, or opens a container. SCN_LIMIT past SDB_MAX_TREE_DEPTH. */
scn_status sdb_tree_add(sdb_tree *tree, sdb_item_kind kind, const void *text, size_t size,
                        scn_error *error);
void sdb_tree_close(sdb_tree *tree);

/* True inside an object, between members. */
bool sdb_tree_wants_key(const sdb_tree *tree);

/* Once every container is closed. NULL if the tree is empty. */
static inline const sdb_item *sdb_tree_root(const sdb_tree *tree) {
    return tree->items.size ? tree->items.data : NULL;
}

void sdb_tree_clear(sdb_tree *tree);
void sdb_tree_free(sdb_tree *tree);

#endif
