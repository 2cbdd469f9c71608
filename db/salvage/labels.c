/* Keys, flags, tags, groups and metadata. */
#include "db/salvage/rescue.h"

#include "db/entities/group.h"
#include "db/entities/tag.h"
#include "db/scene/meta.h"

static void rescue_flag(sdb_rescue *rescue, uint64_t set, const char *what, scn_id id) {
    if (sdb_bitmap_has(&rescue->from->store, set, id)) sdb_flag_put(rescue->to, set, id, true);
    sdb_rescue_note(rescue, sdb_rescue_set_trust(rescue, set, id), what, "", id);
}

void sdb_rescue_keys_and_flags(sdb_rescue *rescue) {
    SDB_EACH_RESCUED(id, rescue) {
        scn_key key;
        bool has_key = sdb_key_get(rescue->from, id, &key);
        sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_KEYS, id);
        if (has_key && !sdb_rescue_wrote(rescue, scn_entity_set_key(rescue->to, id, &key)))
            trust = SDB_TRUST_LOST;
        sdb_rescue_note(rescue, trust, "key", "", id);
        rescue_flag(rescue, SDB_SET_DISABLED, "enabled", id);
        rescue_flag(rescue, SDB_SET_STATIC, "static", id);
    }
}

/* ---- Tags ---- */

/* NULL if it is lost. A tag's name never changes, so an old record of it is as good as a new one.
 */
static const char *tag_name(sdb_rescue *rescue, uint64_t tag) {
    const char *name = sdb_tag_name(rescue->from, tag);
    bool is_read = sdb_rescue_settle(rescue, SDB_TRUST_PROVEN) != SDB_TRUST_LOST;
    return is_read && sdb_check_short_name(NULL, "", name) == SCN_OK ? name : NULL;
}

static void rescue_keyed_tags(sdb_rescue *rescue, scn_id id, sdb_ids *tags, sdb_ids *keys) {
    tags->count = keys->count = 0;
    bool is_read = sdb_rescue_pairs(rescue, SDB_COLUMN_TAG_INSTANCES, id, tags, keys);
    sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_TAG_INSTANCES, id);
    for (size_t at = 0; at < tags->count; at++) {
        const char *name = tag_name(rescue, tags->items[at]);
        is_read &= name && sdb_rescue_reserve(rescue, SDB_COUNTER_LAST_TAG_KEY, keys->items[at]) &&
                   sdb_rescue_wrote(rescue, sdb_tag_add_as(rescue->to, id, name, keys->items[at]));
    }
    sdb_rescue_note(rescue, is_read ? trust : SDB_TRUST_LOST, "tag key", "", id);
}

static void rescue_tag(sdb_rescue *rescue, uint64_t tag, const char *name) {
    for (size_t at = 0; at < rescue->alive.chunk_count && sdb_rescue_goes_on(rescue); at++) {
        const sdb_chunk *alive = rescue->alive.chunks[at];
        sdb_chunk members;
        sdb_bitmap_intersect(&rescue->from->store, sdb_tag_set(tag), alive, &members);
        sdb_trust trust =
            sdb_rescue_set_trust(rescue, sdb_tag_set(tag), sdb_chunk_word_id(alive, 0));
        if (trust != SDB_TRUST_PROVEN) {
            SDB_EACH_ID(id, alive) sdb_rescue_note(rescue, trust, "tag", name, id);
        }
        SDB_EACH_ID(id, &members) sdb_rescue_wrote(rescue, scn_tag_add(rescue->to, name, &id, 1));
    }
}

/* Keyed instances go first: adding a tag to an entity that has them leaves them as they are. */
void sdb_rescue_tags(sdb_rescue *rescue) {
    sdb_ids instance_tags = {0}, keys = {0};
    SDB_EACH_RESCUED(id, rescue) rescue_keyed_tags(rescue, id, &instance_tags, &keys);
    sdb_ids_free(&instance_tags);
    sdb_ids_free(&keys);

    sdb_idset tags = {0};
    uint64_t named = 0;
    sdb_rescue_blob_ids(rescue, SDB_COLUMN_TAG_NAMES, &tags);
    for (uint64_t tag = sdb_idset_next(&tags, 0); tag && tag == sdb_topic_subject(tag);
         tag = sdb_idset_next(&tags, tag)) {
        const char *name = tag_name(rescue, tag);
        if (name) rescue_tag(rescue, tag, name);
        named += name != NULL;
    }
    sdb_rescue_free_ids(rescue, &tags);
    sdb_rescue_count_missing(rescue, "tag", SDB_COUNTER_TAGS, named);
}

/* ---- Groups. The owner lists its members, and each member its owners. ---- */

typedef struct membership {
    scn_id owner;
    uint64_t order;
    scn_id member;
} membership;

typedef struct groups {
    SDB_ARRAY(membership) memberships;
    sdb_idset unlisted; /* owners whose own list is lost */
    sdb_ids keys, values;
} groups;

static bool read_memberships(sdb_rescue *rescue, groups *g, sdb_column_number column, scn_id id) {
    g->keys.count = g->values.count = 0;
    return sdb_rescue_pairs(rescue, column, id, &g->keys, &g->values);
}

static void collect_memberships(sdb_rescue *rescue, groups *g) {
    SDB_EACH_RESCUED(id, rescue) {
        bool is_read = read_memberships(rescue, g, SDB_COLUMN_GROUP_MEMBERS, id);
        sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_GROUP_MEMBERS, id);
        if (!is_read || trust == SDB_TRUST_LOST)
            sdb_idset_add(&g->unlisted, id);
        else
            sdb_rescue_note(rescue, trust, "group", "", id);
        for (size_t at = 0; at < g->keys.count; at++)
            sdb_array_push(&g->memberships,
                           (membership){id, g->keys.items[at], g->values.items[at]});
    }
    if (!g->unlisted.chunk_count) return;
    SDB_EACH_RESCUED(id, rescue) {
        bool is_read = read_memberships(rescue, g, SDB_COLUMN_GROUP_OWNERS, id);
        sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_GROUP_OWNERS, id);
        sdb_rescue_note(rescue, is_read ? trust : SDB_TRUST_LOST, "group", "", id);
        for (size_t at = 0; at < g->keys.count; at++) {
            if (sdb_idset_has(&g->unlisted, g->keys.items[at]))
                sdb_array_push(&g->memberships,
                               (membership){g->keys.items[at], g->values.items[at], id});
        }
    }
}

static int by_owner_and_order(const void *left, const void *right) {
    const membership *a = left, *b = right;
    if (a->owner != b->owner) return a->owner < b->owner ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void sdb_rescue_groups(sdb_rescue *rescue) {
    groups g = {0};
    collect_memberships(rescue, &g);
    sdb_array_sort(&g.memberships, by_owner_and_order);
    for (size_t at = 0;
         sdb_txn_check_memory(rescue->to, g.memberships.failed) && at < g.memberships.count; at++) {
        membership found = g.memberships.items[at];
        if (!sdb_rescue_wrote(rescue, scn_group_link(rescue->to, found.owner, &found.member, 1)))
            sdb_rescue_note(rescue, SDB_TRUST_LOST, "group", "", found.owner);
    }
    sdb_array_free(&g.memberships);
    sdb_rescue_free_ids(rescue, &g.unlisted);
    sdb_ids_free(&g.keys);
    sdb_ids_free(&g.values);
}

/* ---- Metadata ---- */

void sdb_rescue_metadata(sdb_rescue *rescue) {
    sdb_idset slots = {0};
    sdb_rescue_blob_ids(rescue, SDB_COLUMN_META, &slots);
    for (uint64_t slot = sdb_idset_next(&slots, 0); slot; slot = sdb_idset_next(&slots, slot)) {
        scn_named_value found = sdb_meta_read_slot(rescue->from, slot);
        sdb_trust trust = sdb_rescue_blob_trust(rescue, SDB_COLUMN_META, slot);
        if (trust != SDB_TRUST_LOST &&
            sdb_rescue_wrote(rescue, scn_meta_set(rescue->to, found.name, &found.value)))
            sdb_report_loss(rescue->report, trust, "metadata", found.name, SCN_NO_ID, 1);
    }
    sdb_rescue_free_ids(rescue, &slots);
    if (rescue->head_trust == SDB_TRUST_LOST ||
        sdb_counter_get(rescue->to, SDB_COUNTER_META_BYTES) <
            rescue->head.counters[SDB_COUNTER_META_BYTES])
        sdb_report_loss(rescue->report, SDB_TRUST_LOST, "metadata", "", SCN_NO_ID, 0);
    sdb_report_loss(rescue->report, rescue->head_trust, "user version", "", SCN_NO_ID, 1);
    scn_user_version_set(rescue->to, rescue->head.counters[SDB_COUNTER_USER_VERSION]);
}
