/* Which entities there are, and where. The file says each twice: an entity is in the set of the
 * living and has a link, and its link names the parent that lists it. The better witness wins. */
#include "db/salvage/rescue.h"

#include "db/entities/hierarchy.h"
#include "scenedb/sanitize.h"
#include "scenedb/transform.h"

#include <string.h>

#define LOST_AND_FOUND "lost+found"

typedef struct place {
    scn_id id, parent;
    uint64_t order;
    sdb_trust trust;
} place;

typedef struct hierarchy {
    sdb_rescue *rescue;
    SDB_ARRAY(place) listed; /* what the parents' lists say */
    sdb_map listed_at;       /* entity -> its position there */
    SDB_ARRAY(place) places;
} hierarchy;

static sdb_trust link_trust(sdb_rescue *rescue, scn_id id, sdb_link *out_link) {
    sdb_trust trust;
    const void *row = sdb_rescue_row(rescue, sdb_links(), id, &(sdb_trust){0}, &trust);
    if (row) memcpy(out_link, row, sizeof *out_link);
    return row ? trust : SDB_TRUST_LOST;
}

/* A list is of use only if one of its children has no proven link. */
static void read_list(hierarchy *h, scn_id parent, sdb_ids *children) {
    sdb_rescue *rescue = h->rescue;
    uint64_t count = sdb_child_count(rescue->from, parent);
    children->count = 0;
    if (count <= rescue->ids_left) sdb_children_append_to(rescue->from, parent, children);
    rescue->ids_left -= children->count < rescue->ids_left ? children->count : rescue->ids_left;
    sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_CHILDREN, parent);
    bool is_needed = false;
    for (size_t at = 0; at < children->count && !is_needed; at++)
        is_needed = link_trust(rescue, children->items[at], &(sdb_link){0}) != SDB_TRUST_PROVEN;
    for (size_t at = 0; is_needed && trust != SDB_TRUST_LOST && at < children->count; at++) {
        scn_id id = children->items[at];
        const uint64_t *other = sdb_map_find(&h->listed_at, id);
        if (other && *other < h->listed.count && h->listed.items[*other].trust <= trust) continue;
        sdb_array_push(&h->listed, (place){id, parent, at, trust});
        if (h->listed.failed || !sdb_map_put(&h->listed_at, id, h->listed.count - 1))
            sdb_store_no_memory(&rescue->to->store);
    }
}

static void read_lists(hierarchy *h) {
    sdb_idset parents = {0};
    sdb_ids children = {0};
    sdb_rescue_blob_ids(h->rescue, SDB_COLUMN_CHILDREN, &parents);
    for (scn_id id = sdb_idset_next(&parents, 0); id && sdb_rescue_goes_on(h->rescue);
         id = sdb_idset_next(&parents, id))
        read_list(h, id, &children);
    sdb_ids_free(&children);
    sdb_rescue_free_ids(h->rescue, &parents);
}

static const place *listing_of(const hierarchy *h, scn_id id) {
    const uint64_t *position = sdb_map_find(&h->listed_at, id);
    return position ? &h->listed.items[*position] : NULL;
}

static bool is_alive(const hierarchy *h, scn_id id, sdb_trust *out_trust) {
    sdb_rescue *rescue = h->rescue;
    sdb_trust by_link;
    bool is_in_set = sdb_bitmap_has(&rescue->from->store, SDB_SET_ALIVE, id);
    *out_trust = sdb_rescue_set_trust(rescue, SDB_SET_ALIVE, id);
    bool has_link = sdb_rescue_row(rescue, sdb_links(), id, &by_link, &(sdb_trust){0});
    if (*out_trust != SDB_TRUST_LOST && *out_trust <= by_link) return is_in_set;
    *out_trust = by_link;
    if (by_link != SDB_TRUST_LOST) return has_link;
    const place *listed = listing_of(h, id);
    if (listed) *out_trust = listed->trust;
    return listed != NULL;
}

/* Children that only a link places come after those that a list does. */
static place place_of(const hierarchy *h, scn_id id) {
    sdb_link link = {SCN_NO_ID, id};
    sdb_trust trust = link_trust(h->rescue, id, &link);
    const place *listed = listing_of(h, id);
    if (listed && listed->trust <= trust) return *listed;
    bool is_listed_there = listed && listed->parent == link.parent;
    return (place){id, link.parent, is_listed_there ? listed->order : SCN_SCENE + link.sort, trust};
}

static void find_entities(hierarchy *h) {
    sdb_rescue *rescue = h->rescue;
    sdb_idset candidates = {0};
    sdb_rescue_set_ids(rescue, SDB_SET_ALIVE, &candidates);
    sdb_rescue_row_ids(rescue, sdb_links(), &candidates);
    sdb_idset_add_keys(&candidates, &h->listed_at);
    /* A real entity takes more than a byte, but a crafted set holds eight to a byte. */
    for (scn_id id = sdb_idset_next(&candidates, 0);
         id && h->places.count < rescue->remains->records.bytes;
         id = sdb_idset_next(&candidates, id)) {
        sdb_trust trust;
        if (!is_alive(h, id, &trust) || !sdb_rescue_reserve(rescue, SDB_COUNTER_LAST_ID, id))
            continue;
        sdb_rescue_note(rescue, trust, "entity", "", id);
        sdb_idset_add(&rescue->alive, id);
        place found = place_of(h, id);
        sdb_array_push(&h->places, found);
    }
    sdb_txn_check_memory(rescue->to, h->places.failed || rescue->alive.failed);
    sdb_rescue_free_ids(rescue, &candidates);
}

static int in_order(const void *left, const void *right) {
    const place *a = left, *b = right;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void create(sdb_rescue *rescue, const place *entity, bool is_orphan) {
    scn_id id = entity->id, parent = is_orphan ? SCN_SCENE : entity->parent;
    sdb_rescue_note(rescue, is_orphan ? SDB_TRUST_LOST : entity->trust, "parent", "", id);
    if (is_orphan) sdb_ids_push(&rescue->orphans, id);
    const char *name = sdb_name(rescue->from, id);
    sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_NAMES, id);
    if (sdb_check_text(NULL, "", name, SCN_MAX_ENTITY_NAME) != SCN_OK) trust = SDB_TRUST_LOST;
    sdb_rescue_note(rescue, trust, "name", "", id);
    sdb_rescue_wrote(
        rescue, sdb_entity_create_as(rescue->to, id, parent, trust == SDB_TRUST_LOST ? "" : name));
}

/* The forests go to the sanitizer as nodes, so any other root that it gives is an orphan. */
static void create_entities(hierarchy *h) {
    scn_txn *to = h->rescue->to;
    sdb_array_sort(&h->places, in_order);
    sdb_array_push(&h->places, (place){SCN_SCENE});
    sdb_array_push(&h->places, (place){SCN_SHELF});
    size_t count = h->places.count;
    scn_node_links *links = sdb_calloc(count, sizeof *links);
    scn_forest_node *nodes = sdb_calloc(count, sizeof *nodes);
    bool has_memory = links && nodes && !h->places.failed;
    for (size_t at = 0; has_memory && at < count; at++)
        links[at] = (scn_node_links){h->places.items[at].id, h->places.items[at].parent};
    has_memory =
        has_memory && scn_hierarchy_sanitize(links, count, 0, nodes, NULL, 0, NULL, NULL) == SCN_OK;
    for (size_t at = 0; sdb_txn_check_memory(to, !has_memory) && has_memory && at < count; at++) {
        const place *entity = &h->places.items[nodes[at].input];
        if (!sdb_is_forest(entity->id))
            create(h->rescue, entity, nodes[at].parent == SCN_NO_PARENT);
    }
    sdb_free(links);
    sdb_free(nodes);
}

void sdb_rescue_hierarchy(sdb_rescue *rescue) {
    hierarchy h = {rescue};
    read_lists(&h);
    find_entities(&h);
    sdb_rescue_count_missing(rescue, "entity", SDB_COUNTER_ENTITIES, h.places.count);
    create_entities(&h);
    sdb_array_free(&h.listed);
    sdb_array_free(&h.places);
    sdb_map_free(&h.listed_at);
}

/* This comes last, so that the new root's id is above every reference. */
void sdb_rescue_orphans(sdb_rescue *rescue) {
    scn_txn *to = rescue->to;
    sdb_ids *orphans = &rescue->orphans;
    if (!sdb_txn_check_memory(to, orphans->failed) || !orphans->count) return;
    scn_id root;
    if (!sdb_rescue_wrote(rescue, scn_entity_create(to, SCN_SCENE, LOST_AND_FOUND, &root))) return;
    sdb_ids_sort(orphans);
    sdb_rescue_wrote(rescue, scn_entity_attach(to, root, orphans->items, orphans->count, NULL));
}
