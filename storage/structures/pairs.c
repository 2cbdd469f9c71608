/* The owner's blob is either its pairs or, at 24 bytes, the root of a tree. Leaves hold pairs. A
 * branch holds for each child a pair that none of its pairs sort before, and how many it has; the
 * first child's bound is not used. A node splits when full and goes away when empty, but nodes are
 * never merged: a thin one is a small record. */
#include "storage/structures/pairs.h"

#include "storage/structures/blobs.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_IN_BLOB = SDB_MAX_SMALL_BLOB / sizeof(sdb_pair),
    NODE_SIZE = 4064, /* the most that shares one page with LMDB's header and the checksum */
    MOST_LEVELS = 12
};

typedef struct tree_root {
    uint64_t node;
    uint64_t count;
    uint64_t height; /* 0 if the root is a leaf */
} tree_root;

typedef struct branch {
    sdb_pair bound;
    uint64_t node;
    uint64_t count;
} branch;

typedef SDB_ARRAY(branch) branch_list;

/* A set as its blob describes it: `root.node` is 0 if the pairs are right there. */
typedef struct contents {
    tree_root root;
    sdb_pair_span pairs;
} contents;

/* The way from the root down to a place in a leaf. */
typedef struct trail {
    uint64_t nodes[MOST_LEVELS]; /* by level; the leaf is level 0 */
    size_t slots[MOST_LEVELS];
    sdb_pair_span leaf;
} trail;

static inline bool is_before(sdb_pair a, sdb_pair b) {
    return (a.key < b.key) | ((a.key == b.key) & (a.value < b.value));
}

static bool is_same(sdb_pair a, sdb_pair b) { return a.key == b.key && a.value == b.value; }

static void report_damage(sdb_pairs set) {
    sdb_store_damaged(set.store, "the index of %" PRIu64 " in column %" PRIu64 " is inconsistent",
                      set.owner, set.column);
}

static sdb_key node_key(uint64_t node) { return sdb_key_make(SDB_TABLE_PAIR_NODE, 0, node); }
static size_t item_size(size_t level) { return level ? sizeof(branch) : sizeof(sdb_pair); }

static contents read_contents(sdb_pairs set) {
    sdb_bytes blob = sdb_blobs_get_items(set.store, set.column, set.owner, 8);
    size_t count = blob.size / sizeof(sdb_pair);
    if (blob.size % sizeof(sdb_pair) == 0 && count <= MOST_IN_BLOB)
        return (contents){{.count = count}, {blob.data, count}};
    const tree_root *root = blob.data;
    if (blob.size == sizeof *root && root->node && root->height < MOST_LEVELS - 1)
        return (contents){*root, {0}};
    report_damage(set);
    return (contents){{0}, {0}};
}

static void write_root(sdb_pairs set, tree_root root) {
    sdb_blobs_put(set.store, set.column, set.owner, (sdb_bytes){&root, sizeof root});
}

/* The node's items; after damage there are none. */
static const void *read_node(sdb_pairs set, uint64_t node, size_t level, size_t *out_count) {
    sdb_bytes record = sdb_store_get(set.store, node_key(node));
    *out_count = level ? record.size / sizeof(branch) : record.size / sizeof(sdb_pair);
    if (record.size && record.size <= NODE_SIZE && record.size == *out_count * item_size(level))
        return record.data;
    report_damage(set);
    *out_count = 0;
    return NULL;
}

static uint64_t write_new_node(sdb_pairs set, const void *items, size_t size) {
    uint64_t node = ++set.store->head.last_pair_node;
    if (!node || sdb_store_get(set.store, node_key(node)).size) report_damage(set);
    void *record = sdb_store_edit(set.store, node_key(node), size);
    if (record && items) memcpy(record, items, size);
    return node;
}

/* How many of the items, each `stride` pairs long, start with a pair before `pair`. */
static inline size_t count_before(const sdb_pair *items, size_t count, size_t stride,
                                  sdb_pair pair) {
    size_t low = 0;
    /* Children and ids mostly arrive in order. */
    if (count && is_before(items[(count - 1) * stride], pair)) return count;
    for (size_t half; count; count = half) {
        half = count / 2;
        low += is_before(items[(low + half) * stride], pair) * (count - half);
    }
    return low;
}

/* The same for a leaf whose keys lie between two others. Hashes and counters spread evenly, so the
 * place can be guessed, and a search that would wait for memory six times mostly waits once. */
static size_t place_in_leaf(sdb_pair_span leaf, uint64_t lowest, uint64_t highest, sdb_pair pair) {
    enum { WINDOW = 24, PAIRS_IN_LINE = 4 };
    if (leaf.count > 2 * WINDOW && pair.key >= lowest && pair.key < highest) {
        double share = (double)(pair.key - lowest) / (double)(highest - lowest);
        size_t guess = (size_t)(share * (double)leaf.count), last = leaf.count - WINDOW;
        size_t start = guess < WINDOW / 2          ? 0
                       : guess - WINDOW / 2 < last ? guess - WINDOW / 2
                                                   : last;
        for (size_t at = 0; at <= WINDOW; at += PAIRS_IN_LINE)
            sdb_prefetch(leaf.pairs + start + at);
        size_t before = count_before(leaf.pairs + start, WINDOW, 1, pair);
        if ((before || !start) && (before < WINDOW || start == last)) return start + before;
    }
    return count_before(leaf.pairs, leaf.count, 1, pair);
}

/* Finds where `pair` is or would go. False after damage. */
static bool descend(sdb_pairs set, const contents *top, sdb_pair pair, trail *out) {
    uint64_t node = top->root.node, lowest = 0, highest = UINT64_MAX;
    for (size_t level = top->root.height; level; level--) {
        size_t count;
        const branch *branches = read_node(set, node, level, &count);
        if (!branches) return false;
        size_t slot = count_before(&branches->bound + 2, count - 1, 2, pair);
        if (slot + 1 < count && is_same(branches[slot + 1].bound, pair)) slot++;
        if (slot) lowest = branches[slot].bound.key;
        if (slot + 1 < count) highest = branches[slot + 1].bound.key;
        out->nodes[level] = node;
        out->slots[level] = slot;
        node = branches[slot].node;
    }
    out->leaf = top->pairs;
    if (top->root.node) out->leaf.pairs = read_node(set, node, 0, &out->leaf.count);
    out->nodes[0] = node;
    out->slots[0] = place_in_leaf(out->leaf, lowest, highest, pair);
    return !sdb_store_failed(set.store);
}

static bool ends_at(const trail *way, sdb_pair pair) {
    return way->slots[0] < way->leaf.count && is_same(way->leaf.pairs[way->slots[0]], pair);
}

/* ---- Reading ---- */

bool sdb_pairs_is_tree(sdb_pairs set) { return read_contents(set).root.node; }

uint64_t sdb_pairs_count(sdb_pairs set) { return read_contents(set).root.count; }

uint64_t sdb_pairs_rank(sdb_pairs set, sdb_pair pair) {
    contents top = read_contents(set);
    trail way;
    if (!descend(set, &top, pair, &way)) return 0;
    uint64_t rank = way.slots[0];
    for (size_t level = top.root.height; level; level--) {
        size_t count;
        const branch *branches = read_node(set, way.nodes[level], level, &count);
        for (size_t at = 0; at < way.slots[level] && at < count; at++) rank += branches[at].count;
    }
    return rank;
}

sdb_pair_span sdb_pairs_at(sdb_pairs set, uint64_t position) {
    contents top = read_contents(set);
    if (position >= top.root.count) return (sdb_pair_span){0};
    uint64_t node = top.root.node;
    for (size_t level = top.root.height; level; level--) {
        size_t count, slot = 0;
        const branch *branches = read_node(set, node, level, &count);
        if (!branches) return (sdb_pair_span){0};
        while (slot + 1 < count && position >= branches[slot].count)
            position -= branches[slot++].count;
        node = branches[slot].node;
    }
    sdb_pair_span leaf = top.pairs;
    if (top.root.node) leaf.pairs = read_node(set, node, 0, &leaf.count);
    if (position < leaf.count) return (sdb_pair_span){leaf.pairs + position, leaf.count - position};
    report_damage(set);
    return (sdb_pair_span){0};
}

uint64_t sdb_pairs_last(sdb_pairs set, sdb_pair *out_pair) {
    contents top = read_contents(set);
    trail way;
    if (!descend(set, &top, (sdb_pair){UINT64_MAX, UINT64_MAX}, &way) || !way.leaf.count) return 0;
    *out_pair = way.leaf.pairs[way.leaf.count - 1];
    return top.root.count;
}

sdb_pair_span sdb_pairs_seek(sdb_pairs set, sdb_pair pair) {
    contents top = read_contents(set);
    trail way;
    if (!descend(set, &top, pair, &way)) return (sdb_pair_span){0};
    sdb_pair_span rest = {0};
    if (way.slots[0] < way.leaf.count) {
        rest = (sdb_pair_span){way.leaf.pairs + way.slots[0], way.leaf.count - way.slots[0]};
    } else if (top.root.height) {
        rest = sdb_pairs_at(set, sdb_pairs_rank(set, pair));
    }
    /* Callers seek from one past the last find, so a step back would never end. */
    if (!rest.count || !is_before(rest.pairs[0], pair)) return rest;
    report_damage(set);
    return (sdb_pair_span){0};
}

bool sdb_pairs_has(sdb_pairs set, sdb_pair pair) {
    contents top = read_contents(set);
    trail way;
    return descend(set, &top, pair, &way) && ends_at(&way, pair);
}

bool sdb_pairs_find(sdb_pairs set, uint64_t key, uint64_t from, uint64_t *out_value) {
    sdb_pair_span rest = sdb_pairs_seek(set, (sdb_pair){key, from});
    if (!rest.count || rest.pairs[0].key != key) return false;
    *out_value = rest.pairs[0].value;
    if (*out_value == UINT64_MAX) report_damage(set);
    return *out_value != UINT64_MAX;
}

static void collect(sdb_pairs set, bool values, sdb_ids *out) {
    sdb_pair previous = {0};
    sdb_pair_span span;
    for (uint64_t done = 0; (span = sdb_pairs_at(set, done)).count; done += span.count) {
        /* This keeps a tree that names one node many times from filling the memory. */
        if (done && !is_before(previous, span.pairs[span.count - 1])) report_damage(set);
        previous = span.pairs[span.count - 1];
        uint64_t *items = sdb_ids_extend(out, span.count);
        if (!items) {
            sdb_store_no_memory(set.store);
            return;
        }
        for (size_t at = 0; at < span.count; at++)
            items[at] = values ? span.pairs[at].value : span.pairs[at].key;
    }
}

void sdb_pairs_keys(sdb_pairs set, sdb_ids *out) { collect(set, false, out); }
void sdb_pairs_values(sdb_pairs set, sdb_ids *out) { collect(set, true, out); }

/* ---- Changing ---- */

static uint64_t pairs_under(const void *items, size_t count, size_t level) {
    if (!level) return count;
    uint64_t total = 0;
    for (size_t at = 0; at < count; at++) total += ((const branch *)items)[at].count;
    return total;
}

static void adjust_count(sdb_pairs set, const trail *way, size_t level, uint64_t difference) {
    size_t count;
    if (!read_node(set, way->nodes[level], level, &count)) return;
    branch *branches =
        sdb_store_edit(set.store, node_key(way->nodes[level]), count * sizeof(branch));
    if (branches && way->slots[level] < count) branches[way->slots[level]].count += difference;
}

/* Inserts an item. If the node overflows, returns the new node that follows it. */
static branch insert_item(sdb_pairs set, uint64_t node, size_t level, size_t slot,
                          const void *item) {
    size_t count, size = item_size(level);
    if (!read_node(set, node, level, &count) || slot > count) return (branch){{0}};
    uint8_t *items = sdb_store_edit(set.store, node_key(node), ++count * size);
    if (!items) return (branch){{0}};
    memmove(items + (slot + 1) * size, items + slot * size, (count - 1 - slot) * size);
    memcpy(items + slot * size, item, size);
    if (count * size <= NODE_SIZE) return (branch){{0}};
    /* Pairs that arrive in order leave full nodes behind. */
    size_t kept = slot == count - 1 ? slot : count / 2;
    const void *moved = items + kept * size;
    branch sibling = {*(const sdb_pair *)moved, write_new_node(set, moved, (count - kept) * size),
                      pairs_under(moved, count - kept, level)};
    sdb_store_edit(set.store, node_key(node), kept * size);
    return sibling;
}

bool sdb_pairs_insert(sdb_pairs set, sdb_pair pair) {
    contents top = read_contents(set);
    trail way = {{0}};
    if (!descend(set, &top, pair, &way) || ends_at(&way, pair)) return false;
    tree_root root = top.root;
    if (!root.node && root.count < MOST_IN_BLOB) {
        sdb_blobs_splice(set.store, set.column, set.owner, way.slots[0] * sizeof pair, 0,
                         (sdb_bytes){&pair, sizeof pair});
        return true;
    }
    if (!root.node)
        root.node = way.nodes[0] = write_new_node(set, top.pairs.pairs, root.count * sizeof pair);
    root.count++;
    branch sibling = insert_item(set, way.nodes[0], 0, way.slots[0], &pair);
    for (size_t level = 1; level <= root.height; level++) {
        adjust_count(set, &way, level, 1 - sibling.count);
        if (sibling.node)
            sibling = insert_item(set, way.nodes[level], level, way.slots[level] + 1, &sibling);
    }
    if (sibling.node) {
        branch halves[] = {{{0}, root.node, root.count - sibling.count}, sibling};
        root.node = write_new_node(set, halves, sizeof halves);
        root.height++;
    }
    write_root(set, root);
    return true;
}

/* True if the node was left empty, and is gone. */
static bool remove_item(sdb_pairs set, uint64_t node, size_t level, size_t slot) {
    size_t count, size = item_size(level);
    if (!read_node(set, node, level, &count) || slot >= count) return false;
    if (count == 1) {
        sdb_store_delete(set.store, node_key(node));
        return true;
    }
    uint8_t *items = sdb_store_edit(set.store, node_key(node), count * size);
    if (items) memmove(items + slot * size, items + (slot + 1) * size, (count - 1 - slot) * size);
    sdb_store_edit(set.store, node_key(node), (count - 1) * size);
    return false;
}

/* Drops roots of one child, and moves a few pairs back into the blob. */
static void shrink(sdb_pairs set, tree_root root) {
    size_t count;
    const void *items;
    while ((items = read_node(set, root.node, root.height, &count)) && root.height && count == 1) {
        uint64_t child = ((const branch *)items)->node;
        sdb_store_delete(set.store, node_key(root.node));
        root = (tree_root){child, root.count, root.height - 1};
    }
    if (items && !root.height && count <= MOST_IN_BLOB / 2) {
        sdb_blobs_put(set.store, set.column, set.owner,
                      (sdb_bytes){items, count * sizeof(sdb_pair)});
        sdb_store_delete(set.store, node_key(root.node));
    } else {
        write_root(set, root);
    }
}

bool sdb_pairs_remove(sdb_pairs set, sdb_pair pair) {
    contents top = read_contents(set);
    trail way = {{0}};
    if (!descend(set, &top, pair, &way) || !ends_at(&way, pair)) return false;
    if (!top.root.node) {
        sdb_blobs_splice(set.store, set.column, set.owner, way.slots[0] * sizeof pair, sizeof pair,
                         (sdb_bytes){0});
        return true;
    }
    bool emptied = remove_item(set, way.nodes[0], 0, way.slots[0]);
    for (size_t level = 1; level <= top.root.height; level++) {
        if (emptied) {
            emptied = remove_item(set, way.nodes[level], level, way.slots[level]);
        } else {
            adjust_count(set, &way, level, (uint64_t)-1);
        }
    }
    top.root.count--;
    if (emptied) {
        sdb_blobs_put(set.store, set.column, set.owner, (sdb_bytes){0});
    } else {
        shrink(set, top.root);
    }
    return true;
}

/* Writes the items as full nodes of one level, and appends a branch for each. */
static void fill_level(sdb_pairs set, const void *items, size_t count, size_t level,
                       branch_list *branches) {
    size_t size = item_size(level), most = NODE_SIZE / size;
    for (size_t done = 0; done < count; done += most) {
        const void *part = (const uint8_t *)items + done * size;
        size_t taken = count - done < most ? count - done : most;
        branch above = {*(const sdb_pair *)part, write_new_node(set, part, taken * size),
                        pairs_under(part, taken, level)};
        sdb_array_push(branches, above);
    }
}

void sdb_pairs_fill(sdb_pairs set, const sdb_pair *pairs, size_t count) {
    if (count <= MOST_IN_BLOB) {
        sdb_blobs_put(set.store, set.column, set.owner, (sdb_bytes){pairs, count * sizeof *pairs});
        return;
    }
    branch_list branches = {0};
    size_t height = 0;
    fill_level(set, pairs, count, 0, &branches);
    while (!branches.failed && branches.count > 1) {
        branch_list below = branches;
        branches = (branch_list){0};
        fill_level(set, below.items, below.count, ++height, &branches);
        sdb_array_free(&below);
    }
    if (branches.failed || !branches.items) {
        sdb_store_no_memory(set.store);
    } else {
        write_root(set, (tree_root){branches.items->node, count, height});
    }
    sdb_array_free(&branches);
}

static void delete_node(sdb_pairs set, uint64_t node, size_t level) {
    size_t count;
    /* The node is read again for each child: in a damaged tree it may be its own descendant. */
    for (size_t at = 0; level; at++) {
        const branch *branches = read_node(set, node, level, &count);
        if (at >= count) break;
        delete_node(set, branches[at].node, level - 1);
    }
    if (read_node(set, node, level, &count)) sdb_store_delete(set.store, node_key(node));
}

void sdb_pairs_clear(sdb_pairs set) {
    contents top = read_contents(set);
    if (top.root.node) delete_node(set, top.root.node, top.root.height);
    sdb_blobs_put(set.store, set.column, set.owner, (sdb_bytes){0});
}

void sdb_pairs_clear_all(sdb_store *store, uint64_t column, sdb_id_word ids) {
    sdb_id_word owners = sdb_blobs_holders(store, column, ids);
    SDB_EACH_ID_IN_WORD(owner, owners) {
        sdb_pairs set = {store, column, owner};
        if (read_contents(set).root.node) sdb_pairs_clear(set);
    }
    sdb_blobs_remove(store, column, owners);
}

/* ---- Validating ---- */

typedef struct audit {
    sdb_pairs set;
    uint64_t seen;
    sdb_pair last;
} audit;

static void audit_pairs(audit *state, sdb_pair_span span) {
    for (size_t at = 0; at < span.count; at++) {
        if (state->seen++ && !is_before(state->last, span.pairs[at])) report_damage(state->set);
        state->last = span.pairs[at];
    }
}

/* Returns the node's first pair. */
static sdb_pair audit_node(audit *state, uint64_t node, size_t level) {
    size_t count;
    const void *items = read_node(state->set, node, level, &count);
    if (node > state->set.store->head.last_pair_node) report_damage(state->set);
    if (!items) return (sdb_pair){0};
    if (!level) {
        audit_pairs(state, (sdb_pair_span){items, count});
        return *(const sdb_pair *)items;
    }
    const branch *branches = items;
    sdb_pair first = {0};
    for (size_t at = 0; at < count; at++) {
        audit before = *state;
        sdb_pair lowest = audit_node(state, branches[at].node, level - 1);
        if (!at) first = lowest;
        bool bounded = !at || (is_before(before.last, branches[at].bound) &&
                               !is_before(lowest, branches[at].bound));
        if (!bounded || state->seen - before.seen != branches[at].count) report_damage(state->set);
    }
    return first;
}

void sdb_pairs_validate(sdb_pairs set) {
    contents top = read_contents(set);
    audit state = {.set = set};
    audit_pairs(&state, top.pairs);
    if (top.root.node) audit_node(&state, top.root.node, top.root.height);
    if (state.seen != top.root.count) report_damage(set);
}
