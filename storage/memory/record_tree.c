/* A crit-bit tree: a branch splits its keys at the highest bit in which they differ. So it needs no
 * balancing, and no path is longer than a key has bits, whatever keys a file chooses.
 *
 * Nodes count their holders. One with a single holder, reached through such nodes alone, belongs to
 * one tree and is changed in place; any other is copied first. */
#include "storage/memory/record_tree.h"

#include <stdatomic.h>
#include <string.h>

enum { KEY_BITS = 128 };

typedef struct sdb_record_node {
    atomic_uint holders;
    unsigned bit; /* that a branch splits at, from the top; KEY_BITS in a leaf */
    sdb_key key;  /* a leaf's; a branch's has the bits before `bit` that all below it share */
    union {
        struct sdb_record_node *children[2];
        size_t size; /* of a leaf's payload, which follows the node */
    };
} node;

static bool is_leaf(const node *at) { return at->bit == KEY_BITS; }

static size_t side_of(sdb_key key, unsigned bit) {
    return (bit < 64 ? key.space : key.index) >> (63 - bit % 64) & 1;
}

/* KEY_BITS for equal keys. */
static unsigned first_difference(sdb_key a, sdb_key b) {
    if (a.space != b.space) return 63 - sdb_highest_bit(a.space ^ b.space);
    return a.index != b.index ? 127 - sdb_highest_bit(a.index ^ b.index) : KEY_BITS;
}

static bool belongs_below(const node *at, sdb_key key) {
    return first_difference(at->key, key) >= at->bit;
}

/* A record costs its leaf and one branch. */
static uint64_t cost_of(const node *leaf) { return 2 * sizeof *leaf + leaf->size; }

static node *hold(node *at) {
    if (at) atomic_fetch_add_explicit(&at->holders, 1, memory_order_relaxed);
    return at;
}

static void release(node *at) {
    if (!at || atomic_fetch_sub(&at->holders, 1) > 1) return;
    if (!is_leaf(at)) {
        release(at->children[0]);
        release(at->children[1]);
    }
    sdb_free(at);
}

sdb_record_tree sdb_record_tree_copy(const sdb_record_tree *tree) {
    return (sdb_record_tree){hold(tree->root), tree->count, tree->bytes};
}

void sdb_record_tree_free(sdb_record_tree *tree) {
    release(tree->root);
    *tree = (sdb_record_tree){0};
}

/* ---- Reading ---- */

sdb_record sdb_record_tree_seek(const sdb_record_tree *tree, sdb_key key) {
    const node *at = tree->root, *later = NULL;
    while (at && !is_leaf(at) && belongs_below(at, key)) {
        size_t side = side_of(key, at->bit);
        if (side == 0) later = at->children[1];
        at = at->children[side];
    }
    if (at && sdb_key_compare(at->key, key) < 0) at = later;
    if (!at) return (sdb_record){0};
    while (!is_leaf(at)) at = at->children[0];
    return (sdb_record){at->key, {at + 1, at->size}};
}

sdb_bytes sdb_record_tree_get(const sdb_record_tree *tree, sdb_key key) {
    const node *at = tree->root;
    while (at && !is_leaf(at)) at = at->children[side_of(key, at->bit)];
    if (!at || sdb_key_compare(at->key, key) != 0) return (sdb_bytes){0};
    return (sdb_bytes){at + 1, at->size};
}

/* ---- Changing ---- */

static node *new_node(sdb_key key, unsigned bit, size_t payload_size) {
    node *made = sdb_malloc(sizeof *made + payload_size);
    if (!made) return NULL;
    atomic_init(&made->holders, 1);
    made->bit = bit;
    made->key = key;
    return made;
}

static bool make_own(node **link) {
    node *shared = *link;
    if (atomic_load(&shared->holders) == 1) return true;
    node *copy = new_node(shared->key, shared->bit, 0);
    if (!copy) return false;
    copy->children[0] = hold(shared->children[0]);
    copy->children[1] = hold(shared->children[1]);
    *link = copy;
    release(shared);
    return true;
}

/* Makes the branches above `key` the tree's own. Returns the link to the first node that is not
 * such a branch, and gives the link to the last that is; NULL when out of memory. */
static node **descend_to_change(sdb_record_tree *tree, sdb_key key, node ***out_above) {
    node **link = &tree->root;
    *out_above = NULL;
    while (*link && !is_leaf(*link) && belongs_below(*link, key)) {
        if (!make_own(link)) return NULL;
        *out_above = link;
        link = &(*link)->children[side_of(key, (*link)->bit)];
    }
    return link;
}

static void forget(sdb_record_tree *tree, const node *leaf) {
    tree->count--;
    tree->bytes -= cost_of(leaf);
}

bool sdb_record_tree_put(sdb_record_tree *tree, sdb_record record) {
    node **above, **link = descend_to_change(tree, record.key, &above);
    node *leaf = link ? new_node(record.key, KEY_BITS, record.payload.size) : NULL;
    if (!leaf) return false;
    leaf->size = record.payload.size;
    memcpy(leaf + 1, record.payload.data, leaf->size);

    node *present = *link;
    unsigned bit = present ? first_difference(present->key, record.key) : KEY_BITS;
    if (bit == KEY_BITS) {
        if (present) forget(tree, present);
        release(present);
        *link = leaf;
    } else {
        node *branch = new_node(record.key, bit, 0);
        if (!branch) {
            sdb_free(leaf);
            return false;
        }
        branch->children[side_of(record.key, bit)] = leaf;
        branch->children[!side_of(record.key, bit)] = present;
        *link = branch;
    }
    tree->count++;
    tree->bytes += cost_of(leaf);
    return true;
}

bool sdb_record_tree_remove(sdb_record_tree *tree, sdb_key key) {
    if (!sdb_record_tree_get(tree, key).data) return true;
    node **above, **link = descend_to_change(tree, key, &above);
    if (!link) return false;
    forget(tree, *link);
    if (!above) {
        sdb_record_tree_free(tree);
        return true;
    }
    node *branch = *above;
    *above = hold(branch->children[!side_of(key, branch->bit)]);
    release(branch);
    return true;
}
