/* A narrow parent's children are one blob: their number, a byte of each one's name hash, so that a
 * lookup reads only the names that are likely to match, and then as signed varints how far each id
 * is from the one before. A parent that outgrows that has a single zero byte there and two pair
 * sets instead, until its last child leaves. */
#include "db/entities/children.h"

#include "db/entities/sort_keys.h"
#include "db/indexes/upkeep.h"
#include "storage/platform/platform.h"
#include "storage/support/encoding.h"
#include "storage/support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NARROW = 100, LONGEST_FAMILY = 1 + MOST_NARROW * (1 + SDB_LONGEST_VARINT), BATCH = 64 };

static const uint64_t ID_BITS = SCN_SCENE - 1;

typedef struct family {
    bool wide;
    size_t count; /* of a narrow family, as are the rest */
    uint8_t hashes[MOST_NARROW];
    scn_id ids[MOST_NARROW];
} family;

static sdb_pairs wide_children(scn_txn *txn, scn_id parent) {
    return sdb_pairs_of(txn, SDB_COLUMN_WIDE_CHILDREN, parent);
}

static sdb_pairs wide_names(scn_txn *txn, scn_id parent) {
    return sdb_pairs_of(txn, SDB_COLUMN_WIDE_NAMES, parent);
}

static void report_damage(scn_txn *txn, scn_id parent) {
    sdb_store_damaged(&txn->store, "the children of @%" PRIu64 " and their links disagree", parent);
}

static sdb_bytes stored_name(scn_txn *txn, scn_id id) {
    return sdb_blobs_get(&txn->store, SDB_COLUMN_NAMES, id);
}

static uint64_t hash_of(sdb_bytes name) {
    return name.size ? sdb_hash(name.data, name.size - 1) : 0;
}

static void read_family(scn_txn *txn, scn_id parent, family *out) {
    sdb_bytes list = sdb_blobs_get(&txn->store, SDB_COLUMN_CHILDREN, parent);
    const uint8_t *bytes = list.data;
    out->count = list.size ? bytes[0] : 0;
    out->wide = list.size && !out->count;
    if (!out->count) return;
    sdb_decoder in = {.failed = true};
    if (out->count <= MOST_NARROW && out->count < list.size)
        in = sdb_decoder_of((sdb_bytes){bytes + 1 + out->count, list.size - 1 - out->count});
    scn_id id = parent;
    for (size_t at = 0; at < out->count && !in.failed; at++) {
        uint64_t distance = sdb_decode_varint(&in);
        out->hashes[at] = bytes[1 + at];
        out->ids[at] = id = (id + (distance >> 1 ^ (0 - (distance & 1)))) & ID_BITS;
        if (!id) sdb_decode_fail(&in);
    }
    if (!in.failed) return;
    report_damage(txn, parent);
    out->count = 0;
}

static size_t encode_family(scn_id parent, const family *children, uint8_t out[LONGEST_FAMILY]) {
    uint8_t *end = out + 1 + children->count;
    out[0] = (uint8_t)children->count;
    memcpy(out + 1, children->hashes, children->count);
    for (size_t at = 0; at < children->count; at++) {
        uint64_t distance = children->ids[at] - (at ? children->ids[at - 1] : parent);
        end += sdb_varint_write(end, distance << 1 ^ (0 - (distance >> 63)));
    }
    return children->count || children->wide ? (size_t)(end - out) : 0;
}

static void write_family(scn_txn *txn, scn_id parent, const family *children) {
    uint8_t bytes[LONGEST_FAMILY];
    sdb_blobs_put(&txn->store, SDB_COLUMN_CHILDREN, parent,
                  (sdb_bytes){bytes, encode_family(parent, children, bytes)});
}

/* Moves a narrow family's children from position `from` on so that they start at `to`. */
static void shift(family *children, size_t from, size_t to) {
    size_t later = children->count - from;
    memmove(children->ids + to, children->ids + from, later * sizeof(scn_id));
    memmove(children->hashes + to, children->hashes + from, later);
    children->count = to + later;
}

/* ---- Reading ---- */

uint64_t sdb_child_count(scn_txn *txn, scn_id parent) {
    sdb_bytes list = sdb_blobs_get(&txn->store, SDB_COLUMN_CHILDREN, parent);
    if (!list.size) return 0;
    uint8_t narrow = *(const uint8_t *)list.data;
    uint64_t count = narrow ? narrow : sdb_pairs_count(wide_children(txn, parent));
    /* Callers allocate and loop by the count. */
    if (count <= sdb_counter_get(txn, SDB_COUNTER_ENTITIES)) return count;
    sdb_store_damaged(&txn->store, "@%" PRIu64 " has more children than there are", parent);
    return 0;
}

size_t sdb_children_read(scn_txn *txn, scn_id parent, uint64_t first, scn_id *out,
                         size_t capacity) {
    family children;
    read_family(txn, parent, &children);
    size_t stored = 0;
    while (stored < capacity && first < children.count) out[stored++] = children.ids[first++];
    while (children.wide && stored < capacity) {
        sdb_pair_span span = sdb_pairs_at(wide_children(txn, parent), first + stored);
        if (!span.count) break;
        for (size_t at = 0; at < span.count && stored < capacity; at++)
            out[stored++] = span.pairs[at].value & ID_BITS;
    }
    return stored;
}

void sdb_children_append_to(scn_txn *txn, scn_id parent, sdb_ids *out) {
    family children;
    read_family(txn, parent, &children);
    if (children.wide) {
        size_t first = out->count;
        sdb_pairs_values(wide_children(txn, parent), out);
        sdb_check_stored_ids(txn, out, first);
    }
    for (size_t at = 0; at < children.count; at++) sdb_ids_push(out, children.ids[at]);
    if (out->failed) sdb_store_no_memory(&txn->store);
}

/* After damage, the number of children. */
static size_t narrow_index(scn_txn *txn, scn_id parent, const family *children, scn_id id) {
    size_t at = 0;
    while (at < children->count && children->ids[at] != id) at++;
    if (at == children->count) report_damage(txn, parent);
    return at;
}

uint64_t sdb_child_index(scn_txn *txn, scn_id id) {
    sdb_link link = sdb_link_get(txn, id);
    family children;
    read_family(txn, link.parent, &children);
    if (!children.wide) return narrow_index(txn, link.parent, &children, id);
    return sdb_pairs_rank(wide_children(txn, link.parent), (sdb_pair){link.sort, id});
}

static bool has_name(scn_txn *txn, scn_id id, const char *name, size_t size) {
    sdb_bytes stored = stored_name(txn, id);
    return stored.size == size + 1 && !memcmp(stored.data, name, size);
}

scn_id sdb_child_named(scn_txn *txn, scn_id parent, const char *name, size_t size, scn_id after) {
    family children;
    read_family(txn, parent, &children);
    uint64_t hash = sdb_hash(name, size);
    while (children.wide && sdb_pairs_find(wide_names(txn, parent), hash, after + 1, &after)) {
        if (has_name(txn, after, name, size) && sdb_check_stored_id(txn, after)) return after;
    }
    scn_id lowest = SCN_NO_ID;
    for (size_t at = 0; at < children.count; at++) {
        scn_id id = children.ids[at];
        if (children.hashes[at] == (uint8_t)hash && id > after && (!lowest || id < lowest) &&
            has_name(txn, id, name, size))
            lowest = id;
    }
    return lowest;
}

void sdb_warn_if_roots_collide(scn_txn *txn, scn_id forest, const char *name, size_t size) {
    scn_db *db = txn->db;
    if (!db->warn || !size || !sdb_is_forest(forest)) return;
    scn_id winner = sdb_child_named(txn, forest, name, size, SCN_NO_ID);
    if (!winner || !sdb_child_named(txn, forest, name, size, winner)) return;
    uint64_t hash = sdb_hash(name, size) | 1;
    sdb_monitor_enter(db->warned_lock);
    bool first = !sdb_map_find(&db->warned_roots, hash) && sdb_map_put(&db->warned_roots, hash, 1);
    sdb_monitor_leave(db->warned_lock);
    if (!first) return;
    sdb_buffer quoted = {0};
    sdb_text_quote(&quoted, name, size);
    sdb_db_warn(db, "several roots are named %s; a plain path finds the lowest id, @%" PRIu64,
                sdb_buffer_text(&quoted), winner);
    sdb_buffer_free(&quoted);
}

/* ---- Changing ---- */

static void add_to_wide(scn_txn *txn, scn_id parent, scn_id id, uint64_t sort, sdb_bytes name) {
    sdb_pair named = {hash_of(name), id};
    sdb_pairs_insert(wide_children(txn, parent), (sdb_pair){sort, id});
    if (name.size) sdb_pairs_insert(wide_names(txn, parent), named);
}

static void widen(scn_txn *txn, scn_id parent, family *children) {
    for (size_t at = 0; at < children->count; at++) {
        scn_id id = children->ids[at];
        add_to_wide(txn, parent, id, sdb_link_get(txn, id).sort, stored_name(txn, id));
    }
    children->wide = true;
    children->count = 0;
    write_family(txn, parent, children);
}

/* The ids get the keys from the `first`th on. Neighbouring ids are written together. */
static void write_links(scn_txn *txn, scn_id parent, const scn_id *ids, size_t count,
                        sdb_sort_keys keys, uint64_t first) {
    sdb_link links[BATCH];
    for (size_t done = 0, span; done < count; done += span) {
        for (span = 0; span < BATCH && done + span < count && ids[done + span] == ids[done] + span;
             span++)
            links[span] = (sdb_link){parent, sdb_sort_key(keys, first + done + span)};
        sdb_column_put(&txn->store, sdb_links(), ids[done], span, links);
    }
}

/* Gives the siblings around a gap of `count` children at `position` their new keys. */
static void spread(scn_txn *txn, scn_id parent, bool wide, uint64_t position, size_t count,
                   sdb_sort_keys keys) {
    sdb_ids moved = {0};
    size_t wanted = keys.end - keys.start;
    bool fits = sdb_txn_check_memory(txn, !sdb_ids_extend(&moved, wanted));
    moved.count = fits ? sdb_children_read(txn, parent, keys.start, moved.items, wanted) : 0;
    for (size_t at = 0; at < moved.count; at++) {
        scn_id id = moved.items[at];
        uint64_t nth = keys.start + at < position ? at : at + count;
        if (wide) {
            sdb_pairs_remove(wide_children(txn, parent),
                             (sdb_pair){sdb_link_get(txn, id).sort, id});
            sdb_pairs_insert(wide_children(txn, parent), (sdb_pair){sdb_sort_key(keys, nth), id});
        }
        write_links(txn, parent, &id, 1, keys, nth);
        sdb_note(txn, SCN_CHANGE_REORDERED, 0, id);
    }
    sdb_ids_free(&moved);
}

/* The short way for what spawning does: one more at the end of a wide family. False if the last
 * sort key leaves too little room, or the family is damaged. */
static bool append_to_wide(scn_txn *txn, scn_id parent, scn_id id, sdb_bytes name) {
    sdb_pair last;
    uint64_t count = sdb_pairs_last(wide_children(txn, parent), &last);
    if (!count || count > sdb_counter_get(txn, SDB_COUNTER_ENTITIES) ||
        last.key > 2 * (SDB_FIRST_SORT - SDB_SORT_STEP))
        return false;
    sdb_link link = {parent, last.key + SDB_SORT_STEP};
    sdb_column_put_one(&txn->store, sdb_links(), id, &link);
    add_to_wide(txn, parent, id, link.sort, name);
    return true;
}

static void insert(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *ids,
                   const sdb_bytes *names, size_t count) {
    family children;
    read_family(txn, parent, &children);
    if (children.wide && position == UINT64_MAX && count == 1 && names &&
        append_to_wide(txn, parent, *ids, *names))
        return;
    uint64_t present = children.wide ? sdb_child_count(txn, parent) : children.count;
    if (position > present) position = present;
    if (!children.wide && present + count > MOST_NARROW) widen(txn, parent, &children);

    sdb_sort_keys keys = sdb_sort_keys_for(txn, parent, present, position, count);
    if (keys.end > keys.start) spread(txn, parent, children.wide, position, count, keys);
    uint64_t first = position - keys.start;
    write_links(txn, parent, ids, count, keys, first);
    if (!children.wide) shift(&children, position, position + count);
    for (size_t at = 0; at < count; at++) {
        sdb_bytes name = names ? names[at] : stored_name(txn, ids[at]);
        if (children.wide) {
            add_to_wide(txn, parent, ids[at], sdb_sort_key(keys, first + at), name);
            sdb_store_spill_if_full(&txn->store);
        } else {
            children.ids[position + at] = ids[at];
            children.hashes[position + at] = (uint8_t)hash_of(name);
        }
    }
    if (!children.wide) write_family(txn, parent, &children);
}

void sdb_children_insert(scn_txn *txn, scn_id parent, uint64_t position, const scn_id *ids,
                         const sdb_bytes *names, size_t count) {
    insert(txn, parent, position, ids, names, count);
    for (size_t at = 0; sdb_is_forest(parent) && txn->db->warn && at < count; at++) {
        const char *name = sdb_name(txn, ids[at]);
        sdb_warn_if_roots_collide(txn, parent, name, strlen(name));
    }
}

void sdb_children_found(scn_txn *txn, scn_id first, const scn_id *parents, const sdb_bytes *names,
                        size_t count) {
    _Static_assert((int)SDB_MOST_FOUNDED <= (int)MOST_NARROW, "these families must be narrow");
    /* For each entity, the index of its first child and of its next sibling; 0 for none. */
    uint8_t eldest[SDB_MOST_FOUNDED] = {0}, younger[SDB_MOST_FOUNDED];
    sdb_link links[SDB_MOST_FOUNDED];
    for (size_t at = count; at--;) {
        links[at] = (sdb_link){parents[at], SDB_FIRST_SORT};
        if (parents[at] - first >= at) continue;
        younger[at] = eldest[parents[at] - first];
        eldest[parents[at] - first] = (uint8_t)at;
    }
    uint8_t bytes[LONGEST_FAMILY + SDB_MOST_FOUNDED * 3], *next = bytes;
    sdb_bytes families[SDB_MOST_FOUNDED];
    family children;
    for (size_t at = 0; at < count; at++) {
        children.wide = false;
        children.count = 0;
        for (size_t child = eldest[at]; child; child = younger[child], children.count++) {
            links[child].sort += children.count * SDB_SORT_STEP;
            children.ids[children.count] = first + child;
            children.hashes[children.count] = (uint8_t)hash_of(names[child]);
        }
        families[at] =
            (sdb_bytes){next, children.count ? encode_family(first + at, &children, next) : 0};
        next += families[at].size;
    }
    sdb_column_put(&txn->store, sdb_links(), first, count, links);
    sdb_blobs_append(&txn->store, SDB_COLUMN_CHILDREN, first, families, count);
}

void sdb_children_remove(scn_txn *txn, scn_id id) {
    sdb_link link = sdb_link_get(txn, id);
    family children;
    read_family(txn, link.parent, &children);
    if (children.wide) {
        sdb_bytes name = stored_name(txn, id);
        if (name.size)
            sdb_pairs_remove(wide_names(txn, link.parent), (sdb_pair){hash_of(name), id});
        if (!sdb_pairs_remove(wide_children(txn, link.parent), (sdb_pair){link.sort, id}))
            report_damage(txn, link.parent);
        if (sdb_pairs_count(wide_children(txn, link.parent))) return;
        children.wide = false;
    } else {
        size_t at = narrow_index(txn, link.parent, &children, id);
        if (at < children.count) shift(&children, at + 1, at);
    }
    write_family(txn, link.parent, &children);
}

void sdb_children_clear(scn_txn *txn, sdb_id_word ids) {
    sdb_id_word parents = sdb_blobs_holders(&txn->store, SDB_COLUMN_CHILDREN, ids);
    if (!parents.bits) return;
    sdb_blobs_remove(&txn->store, SDB_COLUMN_CHILDREN, parents);
    sdb_pairs_clear_all(&txn->store, SDB_COLUMN_WIDE_CHILDREN, parents);
    sdb_pairs_clear_all(&txn->store, SDB_COLUMN_WIDE_NAMES, parents);
}

void sdb_children_rename(scn_txn *txn, scn_id id, sdb_bytes name) {
    scn_id parent = sdb_link_get(txn, id).parent;
    uint64_t old_hash = hash_of(stored_name(txn, id));
    sdb_reindexing indexes;
    sdb_reindex_begin(txn, &indexes, SDB_NAMES_TYPE, 0, id, sdb_bit(id));
    bool changed = sdb_blobs_put(&txn->store, SDB_COLUMN_NAMES, id, name);
    sdb_reindex_end(txn, &indexes);
    if (!changed) return;
    family children;
    read_family(txn, parent, &children);
    if (children.wide) {
        sdb_pairs_remove(wide_names(txn, parent), (sdb_pair){old_hash, id});
        if (name.size) sdb_pairs_insert(wide_names(txn, parent), (sdb_pair){hash_of(name), id});
    } else {
        size_t at = narrow_index(txn, parent, &children, id);
        if (at < children.count) children.hashes[at] = (uint8_t)hash_of(name);
        write_family(txn, parent, &children);
    }
    sdb_note(txn, SCN_CHANGE_RENAMED, 0, id);
    if (name.size) sdb_warn_if_roots_collide(txn, parent, name.data, name.size - 1);
}

/* ---- Validating ---- */

void sdb_children_validate(scn_txn *txn, scn_id parent) {
    family children;
    read_family(txn, parent, &children);
    sdb_pairs_validate(wide_children(txn, parent));
    sdb_pairs_validate(wide_names(txn, parent));
    sdb_ids ids = {0};
    sdb_children_append_to(txn, parent, &ids);
    uint64_t last_sort = 0, indexed = 0;
    bool sound = !children.wide || ids.count;
    for (size_t at = 0; at < ids.count && sound; at++) {
        scn_id id = ids.items[at];
        sdb_link link = sdb_link_get(txn, id);
        sdb_bytes name = stored_name(txn, id);
        sound = link.parent == parent && link.sort > last_sort && link.sort < 2 * SDB_FIRST_SORT;
        last_sort = link.sort;
        if (children.wide) {
            indexed += name.size != 0;
            sound = sound && sdb_pairs_has(wide_children(txn, parent), (sdb_pair){link.sort, id}) &&
                    (!name.size ||
                     sdb_pairs_has(wide_names(txn, parent), (sdb_pair){hash_of(name), id}));
        } else {
            sound = sound && at < children.count && children.hashes[at] == (uint8_t)hash_of(name);
        }
    }
    if (!sound || sdb_pairs_count(wide_names(txn, parent)) != indexed ||
        sdb_pairs_count(wide_children(txn, parent)) != (children.wide ? ids.count : 0))
        report_damage(txn, parent);
    sdb_ids_free(&ids);
}
